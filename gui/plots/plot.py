"""The base of every figure: themed axes, plain-text labels, a key, and copying or saving."""

import html
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QBuffer, QEvent, QIODevice, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QImage,
    QMouseEvent,
    QPaintDevice,
    QPainter,
    QPainterPath,
    QPen,
    QResizeEvent,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QFrame, QGraphicsTextItem, QMenu, QToolButton, QWidget

from estimation.errors import InputError
from estimation.files import replacing
from estimation.values import Interval
from gui.plots.axis import Axis
from gui.theme import Colours, colours, faded
from gui.widgets.basics import add_action, column, tool, with_menu
from gui.widgets.prompts import ask_save_file, show_problem
from gui.widgets.text import shortened, wrapped
from gui.widgets.veil import Veil, is_out_of_date

SOLID, DASHED, DOTTED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine
PRINT_SCALE = 3
_RIGHT_MARGIN = 16

pg.setConfigOptions(antialias=True)


class Plot(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._canvas_colours: Colours | None = None
        self.fixed_colours: Colours | None = None  # in place of the theme’s
        self.canvas = pg.PlotWidget(self, enableMenu=False, axisItems={side: Axis(side) for side in ("left", "bottom")})
        self.canvas.setAccessibleName(name)
        self.canvas.setFrameShape(QFrame.Shape.NoFrame)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setAntialiasing(True)
        self.item = self.canvas.getPlotItem()
        self.item.hideButtons()
        self.item.setMouseEnabled(False, False)
        self.item.disableAutoRange()
        self.item.getAxis("bottom").setStyle(hideOverlappingLabels=_RIGHT_MARGIN)  # or the last one is left out
        self._key = QGraphicsTextItem(self.item)
        self._key.setPos(0, -3)
        self._key_entries: list[str] = []
        self.setLayout(column(self.canvas))
        self.setMinimumSize(160, 120)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._open_menu)
        self.veil = Veil(self)
        self._apply_colours()

    @property
    def colours(self) -> Colours:
        return self.fixed_colours or colours()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self._canvas_colours:
            self._apply_colours()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_key()

    def begin(self, x_title: str, y_title: str, x_suffix: str = "", y_suffix: str = "") -> None:
        """Start a new drawing."""
        self.item.clear()
        self._key_entries = []
        self._apply_colours()
        for side, title, suffix in (("bottom", x_title, x_suffix), ("left", y_title, y_suffix)):
            axis = self.item.getAxis(side)
            if axis.suffix != suffix:
                axis.suffix, axis.picture = suffix, None
            axis.show_title(title, self.colours.ink)

    def finish(self, x_range: Interval, y_range: Interval, padding: float = 0.03) -> None:
        self.item.vb.setRange(xRange=x_range, yRange=y_range, padding=padding)
        self._key.setDefaultTextColor(self.colours.muted)
        self._key.setHtml("&nbsp;&nbsp; ".join(self._key_entries))
        self._fit_key()

    def name_rows(self, names: Sequence[str]) -> None:
        """At the left, at heights of 0, −1 and so on."""
        metrics, axis = self.fontMetrics(), self.item.getAxis("left")
        self.setMinimumHeight((len(names) + 5) * metrics.lineSpacing())
        most = max(min((self.height() // metrics.lineSpacing() - 5) // len(names), 3), 1)
        texts = [wrapped(name, metrics, self.width() / 3, most) for name in names]
        axis.setStyle(textFillLimits=[(0, 9)])
        axis.setTicks([[(-place, "\n".join(lines)) for place, lines in enumerate(texts)]])
        axis.setWidth(max(metrics.horizontalAdvance(line) for lines in texts for line in lines) + 14)

    def add(self, item: Any) -> Any:
        self.item.addItem(item, ignoreBounds=True)
        return item

    def key(self, symbol: str, colour: QColor, text: str) -> None:
        self._key_entries.append(key_entry(symbol, colour, text))

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: QColor,
        width: float = 1.6,
        style: Qt.PenStyle = SOLID,
        pairs: bool = False,
    ) -> Any:
        connect = "pairs" if pairs else "finite"
        return self.add(
            pg.PlotCurveItem(
                np.asarray(x, float), np.asarray(y, float), pen=self._pen(colour, width, style), connect=connect
            )
        )

    def points(
        self, x: ArrayLike, y: ArrayLike, colour: QColor, size: float = 7, symbol: str | QPainterPath = "o"
    ) -> Any:
        edge = pg.mkPen(self.colours.paper) if size > 6 else None
        known = np.isfinite(x) & np.isfinite(y)  # what cannot be estimated has no marker
        across, up = np.asarray(x, float)[known], np.asarray(y, float)[known]
        return self.add(pg.ScatterPlotItem(across, up, brush=colour, pen=edge, size=size, symbol=symbol))

    def rings(self, x: ArrayLike, y: ArrayLike, colour: QColor) -> None:
        """For what was observed, as against what the model says."""
        ring = QPainterPath()  # filled, as an outline would grow faint in a saved picture
        for radius in (0.5, 0.32):
            ring.addEllipse(QPointF(), radius, radius)
        self.points(x, y, colour, size=8, symbol=ring).setPen(None)

    def rule(
        self, at: float, colour: QColor, vertical: bool = True, width: float = 1.2, style: Qt.PenStyle = SOLID
    ) -> Any:
        return self.add(pg.InfiniteLine(at, 90 if vertical else 0, pen=self._pen(colour, width, style)))

    def area(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: QColor, opacity: float = 0.2) -> None:
        along, lower, upper = np.broadcast_arrays(np.asarray(x, float), low, high)
        shape = pg.QtWidgets.QGraphicsPathItem(pg.arrayToQPath(np.r_[along, along[::-1]], np.r_[lower, upper[::-1]]))
        shape.setPen(QPen(Qt.PenStyle.NoPen))
        shape.setBrush(faded(colour, opacity))
        self.add(shape)

    def text(self, x: float, y: float, text: str, colour: QColor, anchor: tuple[float, float] = (0.5, 0.5)) -> None:
        self.add(pg.TextItem(text, colour, anchor=anchor)).setPos(x, y)

    def data_position(self, scene_position: QPointF) -> tuple[float, float] | None:
        if not self.item.vb.sceneBoundingRect().contains(scene_position):
            return None
        point = self.item.vb.mapSceneToView(scene_position)
        return point.x(), point.y()

    def dragged_to(self, event: QEvent) -> tuple[float, float] | None:
        """Where the pointer is, if this event of the canvas's viewport presses or drags it."""
        is_drag = event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick, QEvent.Type.MouseMove)
        if not (is_drag and isinstance(event, QMouseEvent) and event.buttons() == Qt.MouseButton.LeftButton):
            return None
        point = self.item.vb.mapSceneToView(self.canvas.mapToScene(event.position().toPoint()))
        return point.x(), point.y()

    def menu_button(self) -> QToolButton:
        return with_menu(tool(f"Copy or save: {self.accessibleName()}", picture="more"), self.fill_menu)

    def fill_menu(self, menu: QMenu) -> None:
        for text, chosen in (("Copy picture", self.copy), ("Save as PNG or SVG…", self._ask_and_save)):
            add_action(menu, text, chosen).setEnabled(not is_out_of_date(self))

    def image(self) -> QImage:
        image = QImage(self.canvas.size() * PRINT_SCALE, QImage.Format.Format_RGB32)
        self._paint_on(image)
        image.setDotsPerMeterX(round(96 * PRINT_SCALE / 0.0254))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return image

    def copy(self) -> None:
        QApplication.clipboard().setImage(self.image())

    def save(self, path: Path) -> None:
        buffer = QBuffer()
        buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        if path.suffix.lower() == ".svg":
            drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
            drawing.setOutputDevice(buffer)
            drawing.setResolution(self.logicalDpiX())
            drawing.setSize(self.canvas.size())
            drawing.setViewBox(self.canvas.rect())
            drawing.setTitle(self.accessibleName())
            self._paint_on(drawing)
        else:
            buffer.write(png_bytes(self.image()))
        with replacing(path) as stream:
            stream.write(buffer.data().data())

    def _paint_on(self, device: QPaintDevice) -> None:
        """Lines and markers have widths in screen pixels, so they are widened by hand for a larger picture."""
        target = QRectF(0, 0, device.width(), device.height())
        scale = device.width() / self.canvas.width()
        scene = self.canvas.scene()
        self.item.layout.activate()
        exportable = [item for item in scene.items() if hasattr(item, "setExportMode")]
        pens = {item: item.opts["pen"] for item in scene.items() if isinstance(item, pg.PlotCurveItem)}
        pens |= {item: item.pen for item in scene.items() if isinstance(item, pg.InfiniteLine)}
        for item in exportable:
            item.setExportMode(True, {"antialias": True, "resolutionScale": scale})
        for item, pen in pens.items():
            item.setPen(pg.mkPen(pen.color(), width=pen.widthF() * scale / self.devicePixelRatioF(), style=pen.style()))
        with QPainter(device) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(target, self.colours.paper)
            scene.prepareForPaint()
            scene.render(painter, target, QRectF(self.canvas.rect()))
        for item, pen in pens.items():
            item.setPen(pen)
        for item in exportable:
            item.setExportMode(False)

    def _pen(self, colour: QColor, width: float, style: Qt.PenStyle) -> Any:
        """Qt counts these widths in the screen's own pixels, which are smaller on a dense screen."""
        return pg.mkPen(colour, width=width * self.devicePixelRatioF(), style=style)

    def _fit_key(self) -> None:
        self._key.setTextWidth(self.width())
        top = self._key.boundingRect().height() - 2 if self._key_entries else 6
        self.item.layout.setContentsMargins(0, top, _RIGHT_MARGIN, 0)

    def _apply_colours(self) -> None:
        if self._canvas_colours == self.colours:
            return
        self._canvas_colours = self.colours
        self.canvas.setBackground(self.colours.paper)
        for side in ("left", "bottom", "right"):
            axis = self.item.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(faded(self.colours.ink, 0.35))
            axis.setTextPen(self.colours.muted)
            axis.setStyle(maxTickLevel=0, tickLength=4, tickTextOffset=3)
            axis.setTickDensity(1.3)

    def _open_menu(self, position: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fill_menu(menu)
        menu.popup(self.mapToGlobal(position))

    def _ask_and_save(self) -> None:
        kinds = {"PNG picture": ".png", "SVG drawing": ".svg"}
        if path := ask_save_file(self, "Save the plot", self.objectName() or "plot", kinds):
            try:
                self.save(path)
            except InputError as error:
                show_problem(self, str(error))


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def key_entry(symbol: str, colour: QColor, text: str) -> str:
    """Rich text that is never broken across lines."""
    words = html.escape(shortened(text, QFontMetrics(QApplication.font()), 200))
    return f'<nobr><span style="color:{colour.name()}"><b>{symbol}</b></span> {words}</nobr>'

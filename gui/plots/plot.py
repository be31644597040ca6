"""The base of every figure: themed axes, plain-text labels, a key, and its menu."""

import html
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, Protocol, runtime_checkable

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QMouseEvent,
    QPainterPath,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QFrame, QGraphicsTextItem, QMenu, QToolButton, QWidget

from estimation.report.figures import Figure
from estimation.values import Floats, Interval
from gui.drawing.canvas import SOLID, RowKind, Side
from gui.drawing.figures import draw
from gui.drawing.ticks import Ticks, apart, log_ticks
from gui.plots.axis import Axis
from gui.theme import Colours, colours, faded
from gui.widgets.basics import add_action, column, tool, with_menu
from gui.widgets.text import cut_short, shortened, wrapped
from gui.widgets.veil import Veil, is_out_of_date

_RIGHT_MARGIN = 16

pg.setConfigOptions(antialias=True)


@runtime_checkable
class Publisher(Protocol):
    """The window, which knows how the user wants figures to look on paper."""

    def copy_figure(self, figure: Figure) -> None: ...

    def save_figure(self, figure: Figure) -> None: ...


class Plot(QWidget):
    is_page, grows_with_rows = False, True

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._canvas_colours: Colours | None = None
        self.figure: Figure | None = None
        self._ticks: dict[str, Ticks] = {}
        self._widths: dict[str, int] = {}
        self._in_powers: Side | None = None
        self._has_ticks = False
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
        return colours()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self._canvas_colours:
            self._apply_colours()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_key()

    def show_figure(self, figure: Figure) -> None:
        draw(self, figure)
        self.figure = figure

    def begin(self, x_title: str, y_title: str, x_suffix: str = "", y_suffix: str = "") -> None:
        """Start a new drawing."""
        self.item.clear()
        self.figure, self._key_entries, self._ticks, self._widths, self._in_powers = None, [], {}, {}, None
        self._apply_colours()
        for side, title, suffix in (("bottom", x_title, x_suffix), ("left", y_title, y_suffix)):
            axis = self.item.getAxis(side)
            if axis.suffix != suffix:
                axis.suffix, axis.picture = suffix, None
            axis.show_title(title, self.colours.ink)

    def finish(self, x_range: Interval, y_range: Interval, padding: float = 0.03) -> None:
        metrics = self.fontMetrics()
        if self._in_powers == "bottom":
            across = (self.width() - sum(self._widths.values()) - 24) / (x_range[1] - x_range[0])
            self._ticks["bottom"] = apart(log_ticks(*x_range), across, metrics.horizontalAdvance)
        elif self._in_powers:
            self._ticks["left"] = apart(
                log_ticks(*y_range), 0.8 * self.height() / (y_range[1] - y_range[0]), lambda _: metrics.height()
            )
        for side in dict.fromkeys(("bottom", "left", *self._ticks)):
            axis = self.item.getAxis(side)
            if side in self._ticks or self._has_ticks:
                axis.setTicks([self._ticks[side]] if side in self._ticks else None)
            if side != "bottom" and axis.fixedWidth != self._widths.get(side):
                axis.setWidth(self._widths.get(side))
        self._has_ticks = bool(self._ticks)
        self.item.vb.setRange(xRange=x_range, yRange=y_range, padding=padding)
        self._key.setDefaultTextColor(self.colours.muted)
        self._key.setHtml("&nbsp;&nbsp; ".join(self._key_entries))
        self._fit_key()

    def ticks(self, side: Side, ticks: Sequence[tuple[float, str]]) -> None:
        self._ticks[side] = list(ticks)

    def as_powers(self, side: Side, usual: Interval) -> Interval:
        self._in_powers = side
        return usual

    def room_for(self, names: Sequence[str]) -> Literal["below", "beside", "none"]:
        metrics = self.fontMetrics()
        line = metrics.lineSpacing()
        if all(metrics.horizontalAdvance(name) + 6 <= (self.width() - 4 * line) / len(names) for name in names):
            return "below"
        return "beside" if self.height() - 4 * line >= line * len(names) else "none"

    def name_rows(
        self, names: Sequence[str], kinds: Sequence[RowKind] = (), columns: Mapping[str, Sequence[str]] | None = None
    ) -> tuple[Floats, Interval]:
        metrics, heights = self.fontMetrics(), -np.arange(len(names), dtype=float)
        if self.grows_with_rows:
            self.setMinimumHeight((len(names) + 5) * metrics.lineSpacing())
        most = max(min((self.height() // metrics.lineSpacing() - 4) // len(names), 3), 1)
        self.list_along("left", heights, [wrapped(name, metrics, self.width() * 0.42, most) for name in names])
        return heights, (0.5 - len(names), 0.5)

    def list_along(self, side: str, heights: Floats, texts: list[list[str]], indent: int = 2) -> None:
        self.item.getAxis(side).setStyle(textFillLimits=[(0, 9)])  # or rows of text are thinned out like crowded ticks
        self._ticks[side] = list(zip(heights.tolist(), map("\n".join, texts), strict=True))
        widths = (self.fontMetrics().horizontalAdvance(line) for lines in texts for line in lines)
        self._widths[side] = max(widths, default=0) + 10 + indent

    def bars(self, counts: Floats, edges: Floats, place: int, opacity: float) -> None:
        brush, pen = faded(self.colours.series(place), opacity), pg.mkPen(self.colours.paper, width=0.5)
        self.add(pg.BarGraphItem(x0=edges[:-1], x1=edges[1:], height=counts, brush=brush, pen=pen))

    def shade(self, x: Floats, y: Floats, depths: Floats, deepest: float, stops: Sequence[QColor], title: str) -> None:
        raise TypeError("Only the plot of a likelihood has a colour scale.")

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
        ring = QPainterPath()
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
        self.add(pg.TextItem(cut_short(text, self.fontMetrics(), 160), colour, anchor=anchor)).setPos(x, y)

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
        """A lesson's plot is no figure, and is copied as it stands."""
        window, figure = self.window(), self.figure
        items: dict[str, Callable[[], object]] = {
            "Copy picture": lambda: QApplication.clipboard().setPixmap(self.grab())
        }
        if figure and isinstance(window, Publisher):
            items = {
                "Copy picture": partial(window.copy_figure, figure),
                "Save the figure…": partial(window.save_figure, figure),
            }
        for text, chosen in items.items():
            add_action(menu, text, chosen).setEnabled(not is_out_of_date(self))

    def _pen(self, colour: QColor, width: float, style: Qt.PenStyle) -> Any:
        """Qt counts these widths in the screen's own pixels, which are smaller on a dense screen."""
        return pg.mkPen(colour, width=width * self.devicePixelRatioF(), style=style)

    def _fit_key(self) -> None:
        self._key.setTextWidth(self.width())
        top = self._key.boundingRect().height() - 2 if self._key_entries else 6
        self.item.layout.setContentsMargins(0, top, _RIGHT_MARGIN, 3)  # the last is for the title's underscores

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


def key_entry(symbol: str, colour: QColor, text: str) -> str:
    """Rich text that is never broken across lines."""
    symbol = symbol.replace("▇", "■")
    words = html.escape(shortened(text, QFontMetrics(QApplication.font()), 200))
    return f'<nobr><span style="color:{colour.name()}"><b>{symbol}</b></span> {words}</nobr>'

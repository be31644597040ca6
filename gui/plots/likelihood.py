"""The likelihood on the screen, where it can be zoomed, moved and pointed at."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter

from estimation.analysis.likelihood.interpolation import DEPTH
from estimation.analysis.profile_curve import ProfileCurve
from estimation.analysis.surface import Surface
from estimation.report.figures import CurveFigure, Figure, SurfaceFigure
from estimation.report.numbers import number
from estimation.values import Floats, Interval
from gui.plots.plot import Plot

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}


class _SmoothImage(pg.ImageItem):  # type: ignore[misc]
    def paint(self, painter: QPainter, *arguments: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        super().paint(painter, *arguments)


class LikelihoodPlot(Plot):
    zoomed = Signal(object)  # (x range, y range), or None for the whole
    pointed = Signal(object)  # the read-out

    def __init__(self) -> None:
        super().__init__("Likelihood surface")
        self.setObjectName("likelihood-surface")
        self.setAccessibleDescription("Scroll or press + and − to zoom; drag or use the arrow keys to move; 0 resets.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.shown: Surface | ProfileCurve | None = None
        self._has_map = False
        self._scale = pg.ColorBarItem((-1, 0), width=9, interactive=False, colorMapMenu=False)
        self.item.layout.addItem(self._scale, 2, 5)
        self.item.layout.setColumnFixedWidth(4, 6)
        self._scale.hide()
        self._settle = QTimer(self, singleShot=True, interval=200)
        self._settle.timeout.connect(lambda: self.zoomed.emit(tuple(map(tuple, self.item.vb.viewRange()))))
        self.item.vb.sigRangeChangedManually.connect(lambda _: self._settle.start())
        self.canvas.scene().sigMouseMoved.connect(self._read_out)

    def show_figure(self, figure: Figure) -> None:
        view = self.item.vb.viewRange()
        super().show_figure(figure)
        self.shown = (
            figure.surface
            if isinstance(figure, SurfaceFigure)
            else figure.curve
            if isinstance(figure, CurveFigure)
            else None
        )
        if self._settle.isActive():  # the user is still zooming
            self.item.vb.setRange(xRange=view[0], yRange=view[1], padding=0)

    def begin(self, x_title: str, y_title: str, x_suffix: str = "", y_suffix: str = "") -> None:
        super().begin(x_title, y_title, x_suffix, y_suffix)
        self.shown, self._has_map = None, False

    def finish(self, x_range: Interval, y_range: Interval, padding: float = 0.03) -> None:
        self.item.setMouseEnabled(self._has_map, self._has_map)
        self._scale.setVisible(self._has_map)
        self._scale.setMaximumWidth(70 if self._has_map else 0)
        super().finish(x_range, y_range, padding)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        factors = {"+": 0.7, "=": 0.7, "-": 1 / 0.7}
        box = self.item.vb
        if not isinstance(self.shown, Surface):
            super().keyPressEvent(event)
        elif event.text() == "0":
            self.zoomed.emit(None)
        elif event.text() in factors:
            box.scaleBy((factors[event.text()],) * 2)
            self._settle.start()
        elif move := ARROWS.get(Qt.Key(event.key())):
            box.translateBy(np.multiply(move, np.diff(box.viewRange())[:, 0]) / 8)
            self._settle.start()
        else:
            super().keyPressEvent(event)

    def shade(self, x: Floats, y: Floats, depths: Floats, deepest: float, stops: Sequence[QColor], title: str) -> None:
        scale = pg.ColorMap(np.linspace(0, 1, len(stops)), list(stops))
        image = _SmoothImage(-np.minimum(depths, deepest), levels=(-deepest, 0))
        image.setLookupTable(scale.getLookupTable(nPts=256))
        width, height = x[1] - x[0], y[1] - y[0]
        image.setRect(QRectF(x[0] - width / 2, y[0] - height / 2, width * len(x), height * len(y)))
        self.add(image)
        self._has_map, axis, metrics = True, self._scale.axis, self.fontMetrics()
        self._scale.setColorMap(scale)
        axis.setTicks([[(-share, number(-share * deepest, 0, 1)) for share in (0, 0.5, 1)]])
        axis.setPen(self.colours.rule)
        axis.setTextPen(self.colours.muted)
        is_tall = metrics.horizontalAdvance(title) < self.height() - 4 * metrics.height()
        axis.setLabel(title if is_tall else "Below peak", color=self.colours.muted.name())
        axis.setWidth(3 * metrics.height())
        axis.resizeEvent()  # centres the new title

    def _read_out(self, position: QPointF) -> None:
        place, shown, text = self.data_position(position), self.shown, ""
        if (
            place
            and isinstance(shown, Surface)
            and shown.x[0] <= place[0] <= shown.x[-1]
            and shown.y[0] <= place[1] <= shown.y[-1]
        ):
            column, line = np.abs(shown.x - place[0]).argmin(), np.abs(shown.y - place[1]).argmin()
            drop = shown.drops[column, line]
            height = (
                f"log-likelihood {number(shown.maximum - drop, 2)}, {drop:.2f} below the peak"
                if drop <= DEPTH
                else "far below the peak"
            )
            text = f"x {number(shown.x[column])}, y {number(shown.y[line])}: {height}"
        elif place and isinstance(shown, ProfileCurve):
            nearest = np.abs(shown.values - place[0]).argmin()
            text = f"At {number(shown.values[nearest])}: {abs(shown.profile[nearest]):.2f} below the peak"
        self.pointed.emit(text)

"""The likelihood as a colour map over two coefficients, or as a curve over one."""

from dataclasses import dataclass

import contourpy
import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter

from estimation.analysis.likelihood.interpolation import DEPTH
from estimation.analysis.profile_curve import ProfileCurve
from estimation.analysis.surface import Surface, region_depth
from estimation.model.design.encoding import SPREAD
from estimation.report.figures import CurveFigure, SurfaceFigure
from estimation.report.labels import coefficient_labels
from estimation.report.numbers import level, number
from estimation.values import Floats, Interval
from gui.plots.plot import DASHED, DOTTED, Plot
from gui.theme import faded, mixed

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
_COLOURED_DROP = 10
_MOST_DRAWS_SHOWN = 1000


@dataclass(frozen=True)
class Overlays:
    ellipse: bool = False
    path: bool = False
    draws: Floats | None = None


NO_OVERLAYS = Overlays()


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
        self._scale = pg.ColorBarItem((-_COLOURED_DROP, 0), width=9, interactive=False, colorMapMenu=False)
        self.item.layout.addItem(self._scale, 2, 5)
        self.item.layout.setColumnFixedWidth(4, 6)
        self._scale.hide()
        self._settle = QTimer(self, singleShot=True, interval=200)
        self._settle.timeout.connect(lambda: self.zoomed.emit(tuple(map(tuple, self.item.vb.viewRange()))))
        self.item.vb.sigRangeChangedManually.connect(lambda _: self._settle.start())
        self.canvas.scene().sigMouseMoved.connect(self._read_out)

    def show_surface(self, figure: SurfaceFigure, overlays: Overlays = NO_OVERLAYS) -> None:
        surface, confidence = figure.surface, figure.confidence
        has_regions = surface.fit.inference.offers("profiles")
        fit, shades, labels = surface.fit, self.colours, coefficient_labels(surface.fit)
        self._start(surface, *(labels[name] if name == SPREAD else f"β: {labels[name]}" for name in surface.names))
        self._colour_map(surface)
        if has_regions:
            self._regions(surface, confidence)
        if overlays.draws is not None:
            self.points(*_axes(surface.project(overlays.draws[:_MOST_DRAWS_SHOWN])), faded(shades.ink, 0.3), size=2.5)
        if overlays.ellipse or not has_regions:
            self.line(*_axes(surface.wald_ellipse(confidence)), shades.second, style=DASHED)
            self.key("╍", shades.second, "Wald" if has_regions else f"{level(confidence)} Wald ellipse")
        if overlays.path:
            path = surface.project(np.array([*fit.point.path, fit.beta]))
            self.line(*_axes(path), shades.series(2))
            self.points(*_axes(path), shades.series(2), size=6)
            self.key("•", shades.series(2), "path")
        self.points(*_axes(surface.project(fit.beta[None])), shades.ink, size=8)
        self.key("●", shades.ink, fit.inference.words.tagged("estimate"))
        if figure.truth is not None:
            self.points(*_axes(surface.project(figure.truth[None])), shades.truth, size=12, symbol="d")
            self.key("◆", shades.truth, "truth")
        view = [(surface.x[0], surface.x[-1]), (surface.y[0], surface.y[-1])]
        if self._settle.isActive():  # the user is still zooming
            view = self.item.vb.viewRange()
        self.finish(view[0], view[1], padding=0)

    def show_curve(self, figure: CurveFigure, as_logarithm: bool = True, ends: Interval | None = None) -> None:
        """With `ends`, the axes stay as they are whatever the data."""
        curve, confidence, truth, shades = figure.curve, figure.confidence, figure.truth, self.colours
        self._start(curve, figure.axis, "Log-lik. less peak" if as_logarithm else "Likelihood ÷ peak")
        floor = 2.6 * curve.cutoff if ends else max(2.6 * curve.cutoff, float(np.nanmin(curve.profile)))

        def heights(logarithms: Floats | float) -> Floats:
            return np.asarray(np.maximum(logarithms, 10 * floor) if as_logarithm else np.exp(logarithms))

        bottom, top = (floor, -floor / 25) if as_logarithm else (0, 1.04)
        has_interval = not np.isnan(curve.interval).any()
        if has_interval:
            low, high = np.clip(curve.interval, curve.values[0], curve.values[-1])
            inside = np.linspace(low, high, 101)
            self.area(inside, 2 * bottom, heights(np.interp(inside, curve.values, curve.profile)), shades.accent, 0.2)
            self.rule(float(heights(curve.cutoff)), shades.muted, vertical=False, style=DOTTED)
        self.line(curve.values, heights(curve.profile), shades.accent, 2.4).setZValue(1)
        self.key("━", shades.accent, figure.objective)
        if curve.quadratic is not None:
            self.line(curve.values, heights(curve.quadratic), shades.second, 1.2, style=DASHED)
            self.key("╍", shades.second, "quadratic" if as_logarithm else "normal curve")
        if has_interval:
            self.key("■", mixed(shades.paper, shades.accent, 0.3), f"{level(confidence)} interval")
        self.points([curve.estimate], [heights(0.0)], shades.ink, size=8).setZValue(2)
        marks = [curve.values[0], curve.values[-1]]
        if truth is not None:
            self.rule(truth, shades.truth, width=1.6, style=DASHED)
            self.key("┆", shades.truth, "truth")
            marks.append(truth)
        self.finish(ends or (min(marks), max(marks)), (bottom, top))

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

    def _start(self, shown: Surface | ProfileCurve | None, x_title: str, y_title: str) -> None:
        self.shown, is_surface = shown, isinstance(shown, Surface)
        self.begin(x_title, y_title)
        self.item.setMouseEnabled(is_surface, is_surface)
        self._scale.setVisible(is_surface)
        self._scale.setMaximumWidth(70 if is_surface else 0)

    def _colour_map(self, surface: Surface) -> None:
        peak = QColor("#1d6fa5" if self.colours.is_dark else "#4a9fd8")
        scale = pg.ColorMap([0, 0.55, 1], [self.colours.paper, mixed(self.colours.paper, peak, 0.35), peak])
        image = _SmoothImage(-np.minimum(surface.drops, _COLOURED_DROP), levels=(-_COLOURED_DROP, 0))
        image.setLookupTable(scale.getLookupTable(nPts=256))
        width, height = surface.x[1] - surface.x[0], surface.y[1] - surface.y[0]
        image.setRect(
            QRectF(
                surface.x[0] - width / 2,
                surface.y[0] - height / 2,
                width * len(surface.x),
                height * len(surface.y),
            )
        )
        self.add(image)
        self._scale.setColorMap(scale)
        axis = self._scale.axis
        axis.setTicks([[(-drop, number(-drop, 0, 1)) for drop in (0, 5, 10)]])
        axis.setPen(self.colours.rule)
        axis.setTextPen(self.colours.muted)
        title = "Penalised log-lik. less peak" if surface.fit.inference.tests == "penalised" else "Log-lik. less peak"
        is_tall = self.fontMetrics().horizontalAdvance(title) < self.height() - 4 * self.fontMetrics().height()
        axis.setLabel(title if is_tall else "Below peak", color=self.colours.muted.name())
        axis.setWidth(3 * self.fontMetrics().height())
        axis.resizeEvent()  # centres the new title

    def _regions(self, surface: Surface, confidence: float) -> None:
        tracer = contourpy.contour_generator(surface.x, surface.y, surface.drops.T, line_type="ChunkCombinedNan")
        others = sorted({0.5, 0.99} - {confidence})
        for share in (*others, confidence):
            points = tracer.lines(region_depth(share))[0][0]
            if points is not None:
                colour, width = (self.colours.ink, 1.6) if share == confidence else (faded(self.colours.ink, 0.35), 1)
                self.line(*_axes(np.asarray(points)), colour, width)
        kind = "region" if surface.kind == "profile" or len(surface.fit.beta) == 2 else "contour"
        self.key("━", self.colours.ink, f"{level(confidence)} {kind}")
        self.key("─", self.colours.muted, ", ".join(map(level, others)))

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


def _axes(points: Floats) -> tuple[Floats, Floats]:
    return points[:, 0], points[:, 1]

"""The plots of the lessons. What moves is kept apart from what does not, so that a drag redraws little."""

from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent

from estimation.analysis.method.curvature import Curvature
from estimation.analysis.method.scenes import Scene
from estimation.analysis.predictions import spell_value
from estimation.model.estimates import Estimates
from estimation.report.figures import SurfaceFigure
from estimation.values import Floats, Interval
from gui.drawing.canvas import DASHED, DOTTED
from gui.drawing.histogram import binned
from gui.plots.likelihood import ARROWS, LikelihoodPlot
from gui.plots.plot import Plot
from gui.theme import faded
from gui.widgets.text import wrapped

_MOST_NUMBERED = 30


class TerrainPlot(LikelihoodPlot):
    """The surface, or the curve over one axis, with the points that a lesson puts on it."""

    chosen = Signal(object)  # a place on the axes

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("lesson-likelihood")
        self.setAccessibleName("Likelihood to explore")
        self.setAccessibleDescription("Drag, or use the arrow keys, to move the point.")
        self.canvas.viewport().installEventFilter(self)
        self.canvas.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self._home = np.array([[0.0, 1.0], [0.0, 1.0]])
        self._curve: tuple[Floats, Floats] | None = None
        self._last = np.zeros(2)
        self._marks: list[Any] = []

    def show_map(self, figure: SurfaceFigure) -> None:
        self.show_figure(figure)
        self._curve = None
        self._settle_in()

    def show_hill(self, axis: str, values: Floats, drops: Floats, peak: float) -> None:
        self.begin(axis, "Log-lik. less peak")
        inner = np.abs(values - values[[0, -1]].mean()) <= 0.47 * np.ptp(values)  # the very ends may be infinitely low
        floor = -max(float(drops[inner].max()), 1)
        self._curve = values, np.maximum(-drops, 2 * floor)
        self.line(*self._curve, self.colours.accent, 2.4)
        self.points([peak], [0], self.colours.ink, size=8)
        self.key("●", self.colours.ink, "estimate")
        self.finish((values[0], values[-1]), (floor, -floor / 12), padding=0)
        self._settle_in()

    def show_curvature(self, axis: str, found: Curvature) -> None:
        shades, values = self.colours, np.linspace(found.values[0], found.values[-1], 101)
        self.begin(axis, "Log-lik. less peak")
        self.line(found.values, np.maximum(found.heights, -50), shades.accent, 2.4)
        self.line(values, found.parabola(values), shades.second, 1.8, DASHED)
        ends = found.peak + found.error * np.array([-1, 0, 1])
        self.rule(-0.5, shades.muted, vertical=False, style=DOTTED)
        self.line(ends, [-0.5] * 3, shades.ink, 2)
        self.line([found.peak] * 2, [0, -0.5], shades.ink, 1)
        self.points(ends, [-0.5, 0, -0.5], shades.ink, size=8)
        for side in (0, 1):
            self.text(ends[side : side + 2].mean(), -0.5, "1 SE", shades.ink, (0.5, 0))
        self.key("━", shades.accent, "log-likelihood")
        self.key("╍", shades.second, "parabola of equal curvature")
        self.finish((values[0], values[-1]), (-4.5, 0.3), padding=0)
        self._settle_in()

    def mark(self, places: Floats, is_path: bool = False, bracket: Floats | None = None) -> None:
        """The last place stands out. A path is numbered, and the axes widen to keep it in view."""
        for item in self._marks:
            self.item.removeItem(item)
        shades, before, self._marks = self.colours, len(self.item.items), []
        points = self._on_the_plot(places)
        if bracket is not None:
            self.area(bracket, self._home[1, 0], self._home[1, 1], shades.second, 0.12)
        if len(points):
            self._last, (x, y) = points[-1], points.T
            if is_path and not self._curve:
                self.line(x, y, shades.second, 1.6)
            self.points(
                x[:-1], y[:-1], shades.second if is_path else faded(shades.ink, 0.4), size=7 if is_path else 3.5
            )
            self.points(x[-1:], y[-1:], shades.second, size=13)
        if is_path:
            self._number(points, first=1 if self._curve else 0)
        low, high = self._home.T
        if is_path and len(points) and not self._curve:
            margin = (high - low) * 0.06
            low, high = np.minimum(low, points.min(axis=0) - margin), np.maximum(high, points.max(axis=0) + margin)
        self.item.vb.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0)
        self._marks = self.item.items[before:]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if point := self.dragged_to(event):
            self._choose(np.array(point))
        return point is not None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if move := ARROWS.get(Qt.Key(event.key())):
            self._choose(self._last + np.multiply(move, np.diff(self._home)[:, 0]) / 40)
        else:
            event.ignore()

    def _choose(self, point: Floats) -> None:
        self._last = np.clip(point, *self._home.T)
        self.chosen.emit(self._last[:1] if self._curve else self._last)

    def _settle_in(self) -> None:
        self.item.setMouseEnabled(False, False)
        self._home, self._marks = np.array(self.item.vb.viewRange()), []

    def _on_the_plot(self, places: Floats) -> Floats:
        if self._curve is None:
            return places
        return np.column_stack([places[:, 0], np.maximum(np.interp(places[:, 0], *self._curve), self._home[1, 0])])

    def _number(self, points: Floats, first: int) -> None:
        """From the last one back; a number that would overprint a later one is left out."""
        scale = np.array([self.item.vb.width(), self.item.vb.height()]) / np.diff(self._home)[:, 0]
        taken: list[Floats] = []
        for place in range(len(points))[::-1][:_MOST_NUMBERED]:
            if all(np.abs((points[place] - other) * scale).max() > self.fontMetrics().height() for other in taken):
                taken.append(points[place])
                self.text(points[place, 0], points[place, 1], str(place + first), self.colours.ink, (-0.1, 0.9))


def _top_of(scene: Scene, best: Floats) -> float:
    """In percent. Where events are rare, an axis up to 100 would flatten every curve."""
    if scene.observed is None:
        return 100
    highest = 100 * np.nanmax([*scene.chances(best), *scene.observed.shares])
    return next((top for top in (0.1, 0.5, 2, 5, 10, 20, 50) if 1.6 * highest < top), 100)


class ScenePlot(Plot):
    """The observed 0s and 1s against one predictor, under the curves of some coefficients."""

    def __init__(self) -> None:
        super().__init__("Curve over the observations")
        self._scene: Scene | None = None

    def show_scene(self, scene: Scene, fit: Estimates | None, best: Floats, own: str) -> None:
        self._scene, shades, x = scene, self.colours, scene.values
        self.begin(fit.outline.title(scene.name) if fit and scene.name else "Observation", "", y_suffix="%")
        # Equal observations would hide each other.
        across, up = np.random.default_rng(0).uniform(-1, 1, (2, len(scene.dots)))
        dots = scene.dots + (0.25 * across if scene.is_discrete else 0)
        top = _top_of(scene, best)
        self.points(dots, top * (scene.outcomes + (0.025 * up if scene.name else 0)), faded(shades.ink, 0.35), size=4)
        if seen := scene.observed:
            self.rings(seen.places, 100 * seen.shares, shades.muted)
        self._others = self.line([], [], faded(shades.second, 0.25), 1)
        self.line(*self._traced(best[None]), shades.accent, 2)
        self.current, self._spot = self.line([], [], shades.second, 2.6), self.points([], [], shades.second, size=11)
        self.key("━", shades.second, own)
        self.key("━", shades.accent, "the estimate")
        self.key("•", shades.muted, "0s and 1s" if top == 100 else "0s, and 1s at the top")
        if seen:
            self.key("○", shades.muted, "observed share")
        ticks = None
        if fit and scene.name and scene.is_discrete:
            names = [spell_value(fit.variables[scene.name], at) for at in x]
            metrics, room = self.fontMetrics(), (max(self.width(), 400) - 70) / len(names) - 8
            texts = (
                ["\n".join(wrapped(name, metrics, room, 2)) for name in names] if room > 2 * metrics.height() else []
            )
            ticks = [list(zip(x, texts, strict=False))]
        axis, has_two_lines = self.item.getAxis("bottom"), any("\n" in text for _, text in (ticks or [[]])[0])
        if ticks:
            self.ticks("bottom", ticks[0])
        axis.setHeight(4 * self.fontMetrics().height() if has_two_lines else None)
        margin = 0.5 if scene.is_discrete else 0
        self.finish((x[0] - margin, x[-1] + margin), (-0.03 * top, 1.03 * top), padding=0.02)

    def show_curves(self, betas: Floats, others: Floats | None = None, spot: Interval | None = None) -> None:
        self.current.setData(*self._traced(betas), connect="finite")
        self._others.setData(*self._traced(betas[:0] if others is None else others), connect="finite")
        self._spot.setData(*([[spot[0]], [100 * spot[1]]] if spot else [[], []]))

    def _traced(self, betas: Floats) -> tuple[Floats, Floats]:
        """Several curves as one, with gaps between them. A level's chance is a short bar."""
        assert self._scene
        x, chances = self._scene.values, 100 * self._scene.chances(betas)
        if self._scene.is_discrete:
            x, chances = (x[:, None] + [-0.35, 0.35, np.nan]).ravel(), chances.repeat(3, axis=1)
        return np.tile(np.append(x, np.nan), len(betas)), np.pad(chances, ((0, 0), (0, 1))).ravel()


class GrowingHistogram(Plot):
    def __init__(self) -> None:
        super().__init__("Histogram of the draws so far")
        self.counts = np.zeros(0)

    def show_first(self, chances: Floats, count: int, axis: str) -> None:
        """The bins are those of all the draws, so that the bars only ever grow."""
        _, edges = binned(100 * chances)
        self.counts = np.histogram(100 * chances[:count], edges)[0].astype(float)
        self.begin(axis, "Draws", x_suffix="%")
        self.bars(self.counts, edges, 0, 0.6)
        if count:
            self.rule(100 * chances[count - 1], self.colours.second, width=2)
        self.finish((edges[0], edges[-1]), (0, max(10, 1.1 * self.counts.max())))

"""The likelihood as a colour map over two coefficients, or as a curve over one."""

import contourpy
import numpy as np
from PySide6.QtGui import QColor

from estimation.analysis.surface import Surface, region_depth
from estimation.model.design.encoding import SPREAD
from estimation.report.figures import CurveFigure, SurfaceFigure
from estimation.report.labels import coefficient_labels
from estimation.report.numbers import level
from estimation.values import Floats
from gui.drawing.canvas import DASHED, DOTTED, Canvas
from gui.theme import faded, mixed

_COLOURED_DROP = 10
_MOST_DRAWS_SHOWN = 1000


def _height_title(plot: Canvas) -> str:
    return "Log-likelihood less its peak" if plot.is_page else "Log-lik. less peak"


def draw_surface(plot: Canvas, figure: SurfaceFigure) -> None:
    surface, confidence, overlays = figure.surface, figure.confidence, figure.overlays
    fit, shades, labels = surface.fit, plot.colours, coefficient_labels(surface.fit)
    has_regions, lead = fit.inference.offers("profiles"), "Coefficient of " if plot.is_page else "β: "
    across, up = (labels[name] if name == SPREAD else lead + labels[name] for name in surface.names)
    plot.begin(across, up)
    peak = QColor("#909090" if shades.is_grey else "#1d6fa5" if shades.is_dark else "#4a9fd8")
    title = f"Penalised l{_height_title(plot)[1:]}" if fit.inference.tests == "penalised" else _height_title(plot)
    plot.shade(
        surface.x,
        surface.y,
        surface.drops,
        _COLOURED_DROP,
        [shades.paper, mixed(shades.paper, peak, 0.32), peak],
        title,
    )
    if has_regions:
        _regions(plot, surface, confidence)
    if overlays.draws is not None:
        plot.points(*_axes(surface.project(overlays.draws[:_MOST_DRAWS_SHOWN])), faded(shades.ink, 0.3), size=2.5)
    if overlays.ellipse or not has_regions:
        plot.line(*_axes(surface.wald_ellipse(confidence)), shades.second, style=DASHED)
        plot.key("╍", shades.second, "Wald" if has_regions else f"{level(confidence)} Wald ellipse")
    if overlays.path:
        path = surface.project(np.array([*fit.point.path, fit.beta]))
        plot.line(*_axes(path), shades.series(2))
        plot.points(*_axes(path), shades.series(2), size=6)
        plot.key("•", shades.series(2), "path")
    plot.points(*_axes(surface.project(fit.beta[None])), shades.ink, size=8)
    plot.key("●", shades.ink, fit.inference.words.tagged("estimate"))
    if figure.truth is not None:
        plot.points(*_axes(surface.project(figure.truth[None])), shades.truth, size=12, symbol="d")
        plot.key("◆", shades.truth, "truth")
    plot.finish((surface.x[0], surface.x[-1]), (surface.y[0], surface.y[-1]), padding=0)


def _regions(plot: Canvas, surface: Surface, confidence: float) -> None:
    tracer = contourpy.contour_generator(surface.x, surface.y, surface.drops.T, line_type="ChunkCombinedNan")
    others = sorted({0.5, 0.99} - {confidence})
    for share in (*others, confidence):
        points = tracer.lines(region_depth(share))[0][0]
        if points is not None:
            colour, width = (plot.colours.ink, 1.6) if share == confidence else (faded(plot.colours.ink, 0.35), 1)
            plot.line(*_axes(np.asarray(points)), colour, width)
    kind = "region" if surface.kind == "profile" or len(surface.fit.beta) == 2 else "contour"
    plot.key("━", plot.colours.ink, f"{level(confidence)} {kind}")
    plot.key("─", plot.colours.muted, ", ".join(map(level, others)))


def draw_curve(plot: Canvas, figure: CurveFigure) -> None:
    curve, confidence, truth, shades = figure.curve, figure.confidence, figure.truth, plot.colours
    as_logarithm, ends = figure.as_logarithm, figure.ends
    plot.begin(figure.axis, _height_title(plot) if as_logarithm else "Likelihood ÷ peak")
    floor = 2.6 * curve.cutoff if ends else max(2.6 * curve.cutoff, float(np.nanmin(curve.profile)))

    def heights(logarithms: Floats | float) -> Floats:
        return np.asarray(np.maximum(logarithms, 10 * floor) if as_logarithm else np.exp(logarithms))

    bottom, top = (floor, -floor / 25) if as_logarithm else (0, 1.04)
    has_interval = not np.isnan(curve.interval).any()
    if has_interval:
        low, high = np.clip(curve.interval, curve.values[0], curve.values[-1])
        inside = np.linspace(low, high, 101)
        plot.area(inside, 2 * bottom, heights(np.interp(inside, curve.values, curve.profile)), shades.accent, 0.2)
        plot.rule(float(heights(curve.cutoff)), shades.muted, vertical=False, style=DOTTED)
    plot.line(curve.values, heights(curve.profile), shades.accent, 2.4)
    plot.key("━", shades.accent, figure.objective)
    if curve.quadratic is not None:
        plot.line(curve.values, heights(curve.quadratic), shades.second, 1.2, style=DASHED)
        plot.key("╍", shades.second, "quadratic" if as_logarithm else "normal curve")
    if has_interval:
        plot.key("▇", mixed(shades.paper, shades.accent, 0.3), f"{level(confidence)} interval")
    plot.points([curve.estimate], [heights(0.0)], shades.ink, size=8)
    marks = [curve.values[0], curve.values[-1]]
    if truth is not None:
        plot.rule(truth, shades.truth, width=1.6, style=DASHED)
        plot.key("┆", shades.truth, "truth")
        marks.append(truth)
    plot.finish(ends or (min(marks), max(marks)), (bottom, top))


def _axes(points: Floats) -> tuple[Floats, Floats]:
    return points[:, 0], points[:, 1]

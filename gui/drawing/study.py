"""The plots of a simulation study."""

import numpy as np

from estimation.report.figures import CoverageFigure, IntervalsFigure, PowerFigure, SamplingFigure
from estimation.report.study import METHOD_NAMES
from gui.drawing.canvas import DASHED, DOTTED, Canvas, look_of
from gui.drawing.histogram import bars_sign, binned
from gui.theme import faded

_INTERVALS_SHOWN = 100


def draw_sampling_distribution(plot: Canvas, figure: SamplingFigure) -> None:
    by_method = figure.by_method
    plot.begin(f"Estimate: {figure.axis}", "Samples")
    shades, top = plot.colours, 1.0
    ends: list[float] = []
    for place, (method, each) in enumerate(by_method.items()):
        counts, edges = binned(each.figures[:, 0], trim=0.002)
        plot.bars(counts, edges, place, 0.6 if len(by_method) == 1 else 0.42)
        plot.key(bars_sign(plot, place), faded(shades.series(place), 0.6), METHOD_NAMES[method])
        top, ends = max(top, counts.max()), [*ends, edges[0], edges[-1], each.truth]
    for each in list(by_method.values())[:1]:
        # What the table's standard errors promise: a normal curve around the truth.
        x, error = np.linspace(min(ends), max(ends), 200), max(float(np.median(each.figures[:, 1])), 1e-100)
        width = np.diff(binned(each.figures[:, 0], trim=0.002)[1])[0]
        heights = (
            len(each.figures) * width / (error * np.sqrt(2 * np.pi)) * np.exp(-(((x - each.truth) / error) ** 2) / 2)
        )
        plot.line(x, heights, shades.ink, 1.6)
        plot.key("━", shades.ink, "normal approximation")
        plot.rule(each.truth, shades.truth, width=1.6, style=DASHED)
        plot.key("┆", shades.truth, "truth")
        top = max(top, min(heights.max(), 2 * top))
    plot.finish((min(ends, default=0), max(ends, default=1)), (0, top))


def draw_intervals(plot: Canvas, figure: IntervalsFigure) -> None:
    by_method = figure.by_method
    plot.begin("The first hundred samples", figure.axis)
    shades, reach = plot.colours, [0.0, 1.0]
    for place, (method, each) in enumerate(by_method.items()):
        ends = each.figures[:_INTERVALS_SHOWN, 2:]
        x, missed = np.arange(1, len(ends) + 1) + 0.4 * place, (ends[:, 0] > each.truth) | (ends[:, 1] < each.truth)
        plot.line(
            x[~missed].repeat(2),
            ends[~missed].ravel(),
            faded(shades.series(place), 0.6),
            1.4,
            look_of(shades, place).style,
            pairs=True,
        )
        plot.line(x[missed].repeat(2), ends[missed].ravel(), shades.ink, 2.2, pairs=True)
        plot.key(
            look_of(shades, place).line_sign,
            faded(shades.series(place), 0.6),
            f"{METHOD_NAMES[method]}: {len(ends) - missed.sum()} hold the truth",
        )
        if not place:
            plot.rule(each.truth, shades.truth, vertical=False, width=1.6, style=DASHED)
            reach = [
                min(float(np.nanquantile(ends, 0.005)), each.truth),
                max(float(np.nanquantile(ends, 0.995)), each.truth),
            ]
    plot.key("━", shades.ink, "misses")
    plot.key("╍", shades.truth, "truth")
    plot.finish((0, _INTERVALS_SHOWN + 1), (reach[0], reach[1]))


def draw_power(plot: Canvas, figure: PowerFigure) -> None:
    curve = figure.curve
    plot.begin("Rows", "Power", y_suffix="%")
    shades = plot.colours
    plot.rule(100 * curve.target, shades.muted, vertical=False, style=DOTTED)
    if len(curve.sizes):
        ends = 100 * (curve.powers + np.outer([-2, 2], curve.errors))
        plot.line(curve.sizes.repeat(2), ends.T.ravel(), shades.accent, 1.6, pairs=True)
        plot.line(curve.sizes, 100 * curve.powers, shades.accent, 2)
        plot.points(curve.sizes, 100 * curve.powers, shades.accent, size=9)
        plot.key("●", shades.accent, "simulated")
    plot.line(curve.smooth_sizes, 100 * curve.approximation, shades.second, 1.4, DASHED)
    plot.key("╍", shades.second, "normal approximation")
    if curve.needed and np.isfinite(curve.needed.value):
        plot.rule(curve.needed.value, shades.ink)
        plot.key("┃", shades.ink, "rows needed")
    plot.finish((0, curve.smooth_sizes[-1]), (0, 100))


def draw_coverage(plot: Canvas, figure: CoverageFigure) -> None:
    found, name = figure.found, figure.interval
    plot.begin("True chance (π)", "Coverage", "%", "%")
    colour = plot.colours.series(list(found.coverages).index(name))
    plot.rule(100 * found.confidence, plot.colours.ink, vertical=False, style=DOTTED)
    plot.line(100 * found.chances, 100 * found.coverages[name], colour, 1.4)
    if plot.is_page:
        plot.key("━", colour, "coverage")
        plot.key("┄", plot.colours.ink, "intended")
    plot.finish((0, 100), (max(100 - 300 * (1 - found.confidence), 0), 100))

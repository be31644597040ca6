"""Histograms of draws, each with its estimate and interval."""

import numpy as np

from estimation.report.figures import DrawsFigure
from estimation.values import Floats
from gui.drawing.canvas import DASHED, DOTTED, Canvas, look_of


def binned(values: Floats, trim: float = 0.0) -> tuple[Floats, Floats]:
    """Counts and edges. `trim` leaves that share out of view at each end, for draws with long tails."""
    low, high = np.quantile(values, [trim, 1 - trim])
    width = max(high - low, 1e-9 * abs(high), 1e-200)
    edges = np.linspace(low, low + width, int(np.clip(np.sqrt(len(values)), 8, 40)) + 1)
    return np.histogram(values, edges)[0].astype(float), edges


def bars_sign(plot: Canvas, place: int) -> str:
    """Without colour, all bars but the first are only outlined."""
    return look_of(plot.colours, place).line_sign if plot.colours.is_grey and place else "▇"


def draw_draws(plot: Canvas, figure: DrawsFigure) -> None:
    series, percent, null, interval_name = figure.series, figure.in_percent, figure.null, figure.interval_name
    shades, unit = plot.colours, 100 if percent else 1
    plot.begin(figure.axis, "Draws", x_suffix="%" if percent and null is None else "")
    histograms = [
        binned(each.draws * unit, 0 if percent else 0.005)
        if len(each.draws)
        else (np.zeros(1), np.full(2, each.estimate * unit))
        for each in series
    ]
    top = max([1, *(counts.max() for counts, _ in histograms)])
    marks = [end for _, edges in histograms for end in (edges[0], edges[-1])]
    for number, (each, (counts, edges)) in enumerate(zip(series, histograms, strict=True)):
        colour, height = (
            shades.ink if len(series) == 1 else shades.series(each.place),
            top * (1.07 + 0.06 * number),
        )
        plot.bars(counts, edges, each.place, 0.6 if len(series) == 1 else 0.42)
        plot.line([each.estimate * unit] * 2, [0, height], colour, 1.2)
        if each.interval and np.isfinite(each.interval).all():
            marks += [end * unit for end in each.interval]
            plot.line(marks[-2:], [height] * 2, colour, 2.4)
        plot.points([each.estimate * unit], [height], colour, size=9)
        if len(series) > 1:
            plot.key(bars_sign(plot, each.place), colour, each.name)
        if each.truth is not None:
            marks.append(each.truth * unit)
            plot.rule(marks[-1], shades.truth, width=1.6, style=DASHED)
    if len(series) == 1:
        plot.key("●", shades.ink, "estimate")
        plot.key("━", shades.ink, interval_name)
    elif plot.is_page:
        plot.key("━●", shades.muted, f"estimate, with its {interval_name}")
    if any(each.truth is not None for each in series):
        plot.key("┆", shades.truth, "truth")
    if null is not None:
        plot.rule(null, shades.muted, style=DOTTED)
    plot.finish((min(marks, default=0), max(marks, default=unit)), (0, top * (1.08 + 0.06 * len(series))))

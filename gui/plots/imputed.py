"""Imputed values beside those that were seen, and the chains that drew them."""

import numpy as np

from estimation.report.figures import ImputedFigure
from gui.plots.plot import DASHED, SOLID, Plot
from gui.theme import faded
from gui.widgets.text import cut_short


def draw_imputed(plot: Plot, figure: ImputedFigure) -> None:
    column, shades = figure.column, plot.colours
    shares, places = 100 * column.shares, np.arange(len(column.levels))
    plot.begin(figure.axis, "Share of the values", y_suffix="%")
    room = (plot.width() - 80) // max(len(places), 1) - 6
    names = [(at, cut_short(level, plot.fontMetrics(), room)) for at, level in enumerate(column.levels)]
    plot.item.getAxis("bottom").setTicks([names] if names else None)
    for own, side, colour, style, symbol, mark, name in (
        (shares[0], -0.12, shades.accent, SOLID, "o", "●━", "seen"),
        (shares[1], 0.12, shades.second, DASHED, "d", "◆╍", "imputed"),
    ):
        if column.levels:
            plot.line((places + side).repeat(2), np.column_stack([0 * own, own]).ravel(), colour, 2, pairs=True)
            plot.points(places + side, own, colour, size=9, symbol=symbol)
        else:
            plot.line(column.edges.repeat(2), np.r_[0, own.repeat(2), 0], colour, 1.8, style)
        plot.key(mark[not column.levels], colour, name)
    plot.finish(
        (-0.5, len(places) - 0.5) if column.levels else (column.edges[0], column.edges[-1]), (0, 1.05 * shares.max())
    )


def draw_chains(plot: Plot, figure: ImputedFigure) -> None:
    trace, shades = figure.column.trace, plot.colours
    sweeps = np.arange(1, trace.shape[1] + 1)
    plot.begin("Iteration", "Share of one level" if figure.column.levels else "Mean imputed")
    plot.item.getAxis("bottom").setTicks([[(at, str(at)) for at in sweeps[len(sweeps) // 11 :: len(sweeps) // 11 + 1]]])
    for chain in trace:
        plot.line(sweeps, chain, faded(shades.accent, 0.5), 1.2)
    plot.line(sweeps, trace.mean(axis=0), shades.ink, 2.2)
    plot.key("─", shades.accent, "a chain")
    plot.key("━", shades.ink, "their mean")
    plot.finish((1, sweeps[-1]), (trace.min() - 1e-9, trace.max() + 1e-9), padding=0.05)

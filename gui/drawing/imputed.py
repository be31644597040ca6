"""Imputed values beside those that were seen, and the chains that drew them."""

import numpy as np

from estimation.report.figures import ImputedFigure
from gui.drawing.canvas import DASHED, SOLID, Canvas, look_of
from gui.theme import faded


def draw_imputed(plot: Canvas, figure: ImputedFigure) -> None:
    column, shades = figure.column, plot.colours
    shares, places = 100 * column.shares, np.arange(len(column.levels))
    plot.begin(figure.axis, "Share of the values", y_suffix="%")
    if column.levels and plot.room_for(column.levels) != "below":
        _draw_levels_beside(plot, figure)
        return
    if column.levels:
        plot.ticks("bottom", list(enumerate(column.levels)))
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


def _draw_levels_beside(plot: Canvas, figure: ImputedFigure) -> None:
    shares = 100 * figure.column.shares
    plot.begin("Share of the values", figure.axis, "%")
    heights, span = plot.name_rows(figure.column.levels)
    for place, name in enumerate(("seen", "imputed")):
        look = look_of(plot.colours, place)
        plot.points(shares[place], heights + 0.15 - 0.3 * place, look.colour, size=9, symbol=look.symbol)
        plot.key(look.marker_sign, look.colour, name)
    plot.finish((0, 1.05 * shares.max()), span)


def draw_chains(plot: Canvas, figure: ImputedFigure) -> None:
    trace, shades = figure.column.trace, plot.colours
    sweeps = np.arange(1, trace.shape[1] + 1)
    plot.begin("Iteration", "Share of one level" if figure.column.levels else "Mean imputed")
    plot.ticks("bottom", [(at, str(at)) for at in sweeps[len(sweeps) // 11 :: len(sweeps) // 11 + 1]])
    for chain in trace:
        plot.line(sweeps, chain, faded(shades.accent, 0.5), 1.2)
    plot.line(sweeps, trace.mean(axis=0), shades.ink, 2.2)
    plot.key("─", shades.accent, "a chain")
    plot.key("━", shades.ink, "their mean")
    plot.finish((1, sweeps[-1]), (trace.min() - 1e-9, trace.max() + 1e-9), padding=0.05)

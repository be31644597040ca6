"""Odds ratios with their intervals on a logarithmic axis."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from estimation.report.figures import ForestFigure
from estimation.report.labels import Effect
from gui.drawing.canvas import DOTTED, Canvas, RowKind
from gui.drawing.ticks import WIDEST_POWER


def _rows(effects: Sequence[Effect]) -> Iterator[tuple[str, RowKind, Effect | None]]:
    for group, members in groupby(effects, lambda each: each.group):
        if group:
            yield group, "heading", None
        for each in members:
            yield (each.brief or each.label, "member", each) if group else (each.short_label, "plain", each)


def draw_forest(plot: Canvas, figure: ForestFigure) -> None:
    effects, shades = figure.effects, plot.colours
    plot.begin(figure.axis, "")
    names, kinds, own = zip(*_rows(effects), strict=True)
    columns = (
        {"Events/N": [each.counts if each else "" for each in own]} if any(each.counts for each in effects) else {}
    )
    columns[figure.heading] = [str(each.odds_ratio or "1 (reference)") if each else "" for each in own]
    middles, span = plot.name_rows(names, kinds, columns)
    heights = middles[np.array([each is not None for each in own])]
    known = np.array([each.odds_ratio is not None for each in effects], dtype=bool)
    values = [(each.odds_ratio.estimate, *each.odds_ratio.interval) for each in effects if each.odds_ratio]
    with np.errstate(divide="ignore"):
        powers = np.log10(np.reshape(values, (-1, 3)))
    # An odds ratio of 0 or infinity runs off the edge, and takes no room from the others.
    finite = np.clip(powers[np.isfinite(powers)], -WIDEST_POWER, WIDEST_POWER)
    low, high = finite.min(initial=0), finite.max(initial=0)
    low, high = (low, high) if high - low > 1e-12 else (-0.3, 0.3)
    extra = 0.12 * (high - low)
    low, high = low - (extra if (powers == -np.inf).any() else 0), high + (extra if (powers == np.inf).any() else 0)
    low, high = plot.as_powers("bottom", (low, high))
    plot.rule(0, shades.muted, style=DOTTED)
    plot.line(np.clip(powers[:, 1:], low, high).ravel(), heights[known].repeat(2), shades.accent, 2, pairs=True)
    centres = powers[:, 0]
    marks = {"s": (centres >= low) & (centres <= high), "t3": centres < low, "t2": centres > high}
    for symbol, chosen in marks.items():  # an arrowhead stands for an estimate off the scale
        plot.points(np.clip(centres[chosen], low, high), heights[known][chosen], shades.accent, size=9, symbol=symbol)
    is_cut = np.array([powers[:, 1] < low, powers[:, 2] > high])
    for symbol, end, chosen in zip(("t3", "t2"), (low, high), is_cut, strict=True):
        plot.points(np.full(chosen.sum(), end), heights[known][chosen], shades.accent, size=7, symbol=symbol)
    plot.points(np.zeros((~known).sum()), heights[~known], shades.muted, size=7)
    if plot.is_page:
        plot.key("━■", shades.accent, "odds ratio, with its interval")
        if not known.all():
            plot.key("●", shades.muted, "reference")
        if is_cut.any() or not marks["s"].all():
            plot.key("◀▶", shades.accent, "off the scale")
    margin = 0.03 * (high - low)
    plot.finish((low - margin, high + margin), span, padding=0)

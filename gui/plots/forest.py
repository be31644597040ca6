"""Odds ratios with their intervals on a logarithmic axis."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from PySide6.QtGui import QFontMetrics

from estimation.report.figures import ForestFigure
from estimation.report.labels import Effect
from estimation.report.numbers import short
from gui.plots.plot import DOTTED, Plot
from gui.widgets.result_cells import INDENT
from gui.widgets.text import wrapped

_MOST_LINES = 4
_WIDEST_POWER = 6  # intervals that reach past a million run off the edge


def log_ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Round values between two powers of ten."""
    if high - low < 0.7:
        step = 10 ** np.floor(np.log10(10**high - 10**low) - 0.3)
        step *= next(size for size in (1, 2, 5) if (10**high - 10**low) / (size * step) <= 8)
        values = np.arange(np.ceil(10**low / step), 10**high / step + 1e-9) * step
        return [(float(np.log10(value)), f"{value:.12g}") for value in values]
    leads = (1, 2, 5) if high - low < 3 else (1,)
    powers = range(-_WIDEST_POWER, _WIDEST_POWER + 1, 1 if high - low < 7 else 2)
    return [
        (power + float(np.log10(lead)), short(lead * 10.0**power).replace(".00e", "e"))
        for power in powers
        for lead in leads
    ]


def _apart(ticks: list[tuple[float, str]], scale: float, metrics: QFontMetrics) -> list[tuple[float, str]]:
    """From 1 outwards, those that run into no other. `scale` is in pixels for a power of ten."""
    kept: list[tuple[float, str]] = []
    for place, text in sorted(ticks, key=lambda tick: abs(tick[0])):
        if all(abs(place - at) * scale > metrics.horizontalAdvance(text + other) / 2 + 6 for at, other in kept):
            kept.append((place, text))
    return kept


def _names(effects: Sequence[Effect]) -> Iterator[tuple[str, str]]:
    """Each line at the left, and whether it is plain, a heading or a member under one."""
    for group, members in groupby(effects, lambda each: each.group):
        if group:
            yield group, "heading"
        yield from ((each.brief or each.label, "member") if group else (each.label, "plain") for each in members)


class ForestPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Forest plot")
        self.setObjectName("forest-plot")
        self.effects: Sequence[Effect] = ()
        self.item.showAxis("right")

    def show_effects(self, figure: ForestFigure) -> None:
        effects = figure.effects
        self.effects, shades, metrics = effects, self.colours, self.fontMetrics()
        self.begin(figure.axis, "")
        room = max(16 * metrics.height(), self.width() * 2 // 5)
        names = list(_names(effects))
        labels = [wrapped(text, metrics, room, _MOST_LINES) for text, _ in names]
        sizes = np.array([len(lines) + 0.25 for lines in labels])
        middles = sizes / 2 - np.cumsum(sizes)
        heights = middles[np.array([kind != "heading" for _, kind in names])]
        indents = {
            "\n".join(lines): INDENT * (kind == "member") for lines, (_, kind) in zip(labels, names, strict=True)
        }
        self.item.getAxis("left").indents = indents
        self.setMinimumHeight(round((sizes.sum() + 3.5) * metrics.lineSpacing()))
        self.setMaximumHeight(2 * self.minimumHeight())
        known = np.array([each.odds_ratio is not None for each in effects], dtype=bool)
        values = [(each.odds_ratio.estimate, *each.odds_ratio.interval) for each in effects if each.odds_ratio]
        with np.errstate(divide="ignore"):
            powers = np.log10(np.reshape(values, (-1, 3)))
        # An odds ratio of 0 or infinity runs off the edge, and takes no room from the others.
        finite = np.clip(powers[np.isfinite(powers)], -_WIDEST_POWER, _WIDEST_POWER)
        low, high = finite.min(initial=0), finite.max(initial=0)
        low, high = (low, high) if high - low > 1e-12 else (-0.3, 0.3)
        extra = 0.12 * (high - low)
        low, high = low - (extra if (powers == -np.inf).any() else 0), high + (extra if (powers == np.inf).any() else 0)
        self.rule(0, shades.muted, style=DOTTED)
        self.line(np.clip(powers[:, 1:], low, high).ravel(), heights[known].repeat(2), shades.accent, 2, pairs=True)
        centres = powers[:, 0]
        kinds = {"s": (centres >= low) & (centres <= high), "t3": centres < low, "t2": centres > high}
        for symbol, chosen in kinds.items():  # an arrowhead stands for an estimate off the scale
            self.points(
                np.clip(centres[chosen], low, high), heights[known][chosen], shades.accent, size=9, symbol=symbol
            )
        self.points(np.zeros((~known).sum()), heights[~known], shades.muted, size=7)
        results = [[str(each.odds_ratio or "1 (reference)")] for each in effects]
        for side, places, texts in (("left", middles, labels), ("right", heights, results)):
            axis = self.item.getAxis(side)
            axis.setStyle(textFillLimits=[(0, 9)])  # or rows of text are thinned out like crowded ticks
            axis.setTicks([list(zip(places, map("\n".join, texts), strict=True))])
            axis.setWidth(
                max((metrics.horizontalAdvance(line) for lines in texts for line in lines), default=0) + 10 + INDENT
            )
            axis.setPen(shades.paper)
            axis.setTextPen(shades.ink)
        across = self.width() - sum(self.item.getAxis(side).fixedWidth for side in ("left", "right")) - 24
        self.item.getAxis("bottom").setTicks([_apart(log_ticks(low, high), across / (high - low), metrics)])
        margin = 0.03 * (high - low)
        self.finish((low - margin, high + margin), (-sizes.sum() - 0.1, 0.1), padding=0)

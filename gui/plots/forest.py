"""Odds ratios with their intervals on a logarithmic axis."""

from collections.abc import Sequence

import numpy as np

from estimation.report.labels import Effect
from estimation.report.numbers import short
from gui.plots.plot import DOTTED, Plot
from gui.widgets.basics import shortened

_WIDEST_POWER = 6  # intervals that reach past a million run off the edge


def _log_ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Round values between two powers of ten."""
    if high - low < 0.7:
        step = 10 ** np.floor(np.log10(10**high - 10**low) - 0.3)
        step *= next(size for size in (1, 2, 5) if (10**high - 10**low) / (size * step) <= 8)
        values = np.arange(np.ceil(10**low / step), 10**high / step) * step
        return [(float(np.log10(value)), f"{value:.12g}") for value in values]
    leads = (1, 2, 5) if high - low < 3 else (1,)
    powers = range(-_WIDEST_POWER, _WIDEST_POWER + 1, 1 if high - low < 7 else 2)
    return [
        (power + float(np.log10(lead)), short(lead * 10.0**power).replace(".00e", "e"))
        for power in powers
        for lead in leads
    ]


class ForestPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Forest plot")
        self.setObjectName("forest-plot")
        self.effects: Sequence[Effect] = ()
        self.item.showAxis("right")

    def show_effects(self, effects: Sequence[Effect], title: str) -> None:
        self.effects, shades, metrics = effects, self.colours, self.fontMetrics()
        self.begin(title, "")
        self.setMinimumHeight((len(effects) + 3) * (metrics.height() + 2))
        self.setMaximumHeight(2 * self.minimumHeight())
        heights = -np.arange(len(effects), dtype=float)
        known = np.array([each.odds_ratio is not None for each in effects], dtype=bool)
        values = [(each.odds_ratio.estimate, *each.odds_ratio.interval) for each in effects if each.odds_ratio]
        powers = np.log10(np.clip(np.reshape(values, (-1, 3)), 1e-9, 1e9))
        self.rule(0, shades.muted, style=DOTTED)
        self.line(powers[:, 1:].ravel(), heights[known].repeat(2), shades.accent, 2, pairs=True)
        beyond, centres = np.sign(powers[:, 0]) * (np.abs(powers[:, 0]) > _WIDEST_POWER), powers[:, 0]
        for direction, symbol in ((0, "s"), (-1, "t3"), (1, "t2")):  # an arrowhead stands for an estimate off the scale
            at = np.clip(centres[beyond == direction], -_WIDEST_POWER, _WIDEST_POWER)
            self.points(at, heights[known][beyond == direction], shades.accent, size=9, symbol=symbol)
        self.points(np.zeros((~known).sum()), heights[~known], shades.muted, size=7)
        low, high = np.clip([np.nanmin(powers, initial=0), np.nanmax(powers, initial=0)], -_WIDEST_POWER, _WIDEST_POWER)
        low, high = (low, high) if high - low > 1e-12 else (-0.3, 0.3)
        self.item.getAxis("bottom").setTicks([_log_ticks(low, high)])
        room = max(300, self.width() * 2 // 5)
        labels = [shortened(each.label, metrics, room) for each in effects]
        results = [str(each.odds_ratio or "1 (reference)") for each in effects]
        for side, texts in (("left", labels), ("right", results)):
            axis = self.item.getAxis(side)
            axis.setTicks([list(zip(heights, texts, strict=True))])
            axis.setWidth(max(map(metrics.horizontalAdvance, texts), default=0) + 16)
            axis.setPen(shades.paper)
            axis.setTextPen(shades.ink)
        margin = 0.03 * (high - low)
        self.finish((low - margin, high + margin), (-len(effects) + 0.4, 0.6), padding=0)

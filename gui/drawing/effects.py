"""One predictor's curve of probability. Levels whose names do not fit under it stand beside it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from estimation.analysis.curves import Curve
from estimation.analysis.predictions import spell_value
from estimation.model.design.variables import Variable
from estimation.phrases import capitalised
from estimation.report.event import chance_phrase
from estimation.report.figures import EffectFigure
from estimation.report.labels import value_text
from estimation.values import Floats
from gui.drawing.canvas import DASHED, Canvas, Look, look_of
from gui.theme import faded


def split_names(variable: Variable, curves: Sequence[Curve]) -> list[str]:
    values = (line.split_value for line in max((curve.lines for curve in curves), key=len))
    return [value_text(variable, value) for value in values if value is not None]


def _common_top(curves: Sequence[Curve]) -> float:
    """One round upper limit for all the plots, so that their slopes can be compared."""
    highest = max(np.nanmax(line.chances[0], initial=0) for curve in curves for line in curve.lines)
    return next((top for top in (0.001, 0.005, 0.02, 0.1, 0.25, 0.5) if highest * 1.3 < top), 1.0)


def draw_effect(plot: Canvas, figure: EffectFigure) -> None:
    _Effect(plot, figure).draw()


class _Effect:
    def __init__(self, plot: Canvas, figure: EffectFigure) -> None:
        self._plot, self._figure, self._curve = plot, figure, figure.curve
        fit, curve = figure.among.fit, figure.curve
        variable, title = fit.variables[curve.name], fit.outline.title(curve.name)
        names = [spell_value(variable, at) for at in curve.values] if curve.discrete else []
        room, chance = plot.room_for(names) if names else "", capitalised(chance_phrase(fit.outline)) * plot.is_page
        self._is_sideways = room == "beside"
        if self._is_sideways:
            plot.begin(chance or title, title * plot.is_page, "%")
            plot.name_rows(names)
            return
        if room == "none":
            title += (
                f": {len(names):,} levels, in order" if plot.is_page else f": {spell_value(variable, curve.current)}"
            )
        plot.begin(title, chance, "", "%")
        if names:
            plot.ticks("bottom", list(zip(curve.values, names, strict=True)) if room == "below" else [])

    def draw(self) -> None:
        """The plot of the predictor that splits the others is grey, as no colour of the key applies to it."""
        plot, figure, curve, shades = self._plot, self._figure, self._curve, self._plot.colours
        top, is_split = _common_top(figure.among.each), curve.name == figure.among.split_by
        if not plot.is_page:
            self._draw_cursor()
        if not curve.discrete:
            marks = np.unique(curve.rug)
            plot.line(marks.repeat(2), np.tile([0, 3 * top], len(marks)), faded(shades.ink, 0.35), 1, pairs=True)
        for place, line in enumerate(curve.lines):
            look = look_of(shades, place)
            self._draw_line(place, 100 * line.chances, look._replace(colour=shades.muted) if is_split else look)
        if figure.averaged is not None:
            self._draw_averaged(figure.averaged)
            top = max(top, min(1.1 * float(np.nanmax(figure.averaged[1], initial=0)), 1))
        if seen := figure.observed:
            plot.rings(*self._at(seen.places + (0.3 if curve.discrete else 0), 100 * seen.shares), shades.muted)
            top = max(top, min(1.05 * float(np.nanmax(seen.shares, initial=0)), 1))
        if plot.is_page:
            self._add_key(is_split)
        margin = 0.5 if curve.discrete else 0
        across, up = self._at((curve.values[0] - margin, curve.values[-1] + margin), (0, 100 * top))
        plot.finish((across[0], across[1]), (up.min(), up.max()), padding=0.02)

    def _at(self, along: ArrayLike, chance: ArrayLike) -> tuple[Floats, Floats]:
        first, second = np.asarray(along, float), np.asarray(chance, float)
        return (second, -first) if self._is_sideways else (first, second)

    def _draw_cursor(self) -> None:
        plot, curve = self._plot, self._curve
        if curve.discrete:
            across, (low, high) = self._at((curve.current - 0.4, curve.current + 0.4), (0, 100))
            plot.area(across, low, high, plot.colours.ink, 0.05)
        else:
            plot.rule(curve.current, faded(plot.colours.ink, 0.3), width=1)

    def _add_key(self, is_split: bool) -> None:
        plot, among, shades = self._plot, self._figure.among, self._plot.colours
        names = ["for the scenario" if len(among.fit.predictors) > 1 else "fitted"]
        if among.split_by and not is_split:
            first, *others = split_names(among.fit.variables[among.split_by], among.each)
            names = [f"{among.fit.outline.title(among.split_by)}: {first}", *others]
        for place, name in enumerate(names):
            look = look_of(shades, place)
            plot.key(
                look.marker_sign if self._curve.discrete else look.line_sign,
                shades.muted if is_split else look.colour,
                name,
            )
        if self._figure.averaged is not None:
            plot.key("◆" if self._curve.discrete else "╍", shades.second, "averaged over the sample")
        if self._figure.observed:
            plot.key("○", shades.muted, "observed")

    def _draw_averaged(self, averaged: Floats) -> None:
        plot, x, (estimate, low, high), colour = self._plot, averaged[0], 100 * averaged[1:], self._plot.colours.second
        if self._curve.discrete:
            ends = np.column_stack([low, high]).ravel()
            plot.line(*self._at((x - 0.22).repeat(2), ends), faded(colour, 0.6), 1.4, pairs=True)
            plot.points(*self._at(x - 0.22, estimate), colour, size=9, symbol="d")
        else:
            known = np.isfinite(low)
            plot.area(x[known], low[known], high[known], colour, 0.08)
            plot.line(x, estimate, colour, 1.6, DASHED)

    def _draw_line(self, place: int, chances: Floats, look: Look) -> None:
        plot, curve, (estimate, low, high) = self._plot, self._curve, chances
        x, known = curve.values, np.isfinite(estimate)
        if curve.discrete:
            at = x[known] + 0.5 * (place - (len(curve.lines) - 1) / 2) / len(curve.lines)
            ends = np.column_stack([low, high])[known].ravel()
            plot.line(*self._at(at.repeat(2), ends), faded(look.colour, 0.6), 2, pairs=True)
            plot.points(*self._at(at, estimate[known]), look.colour, 8 if len(x) < 20 else 5, look.symbol)
            return
        plot.area(x[known], low[known], high[known], look.colour, 0.16)
        plot.line(x, estimate, look.colour, 2, look.style)
        if not plot.is_page:
            plot.points([curve.current], [np.interp(curve.current, x, estimate, np.nan, np.nan)], look.colour, size=8)

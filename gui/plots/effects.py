"""One predictor's curve of probability, on which its value can be dragged."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QResizeEvent

from estimation.analysis.curves import Curve
from estimation.analysis.predictions import spell_value
from estimation.model.design.variables import Factor, Variable
from estimation.report.figures import EffectFigure
from estimation.report.numbers import short
from estimation.values import Floats
from gui.plots.plot import DASHED, Plot, key_entry
from gui.theme import colours, faded
from gui.widgets.text import wrapped

Pair = TypeVar("Pair")


def _split_names(variable: Variable, curves: Sequence[Curve]) -> list[str]:
    values = (line.split_value for line in max((curve.lines for curve in curves), key=len))
    return [
        spell_value(variable, value) if isinstance(variable, Factor) else short(value)
        for value in values
        if value is not None
    ]


def split_key(variable: Variable, curves: Sequence[Curve]) -> str:
    """Rich text that says which colour stands for which value of the second predictor."""
    names = _split_names(variable, curves)
    entries = [key_entry("●", colours().series(place), name) for place, name in enumerate(names)]
    if isinstance(variable, Factor) and 0 < len(names) < len(variable.levels):
        entries.append(f"({len(names)} of {len(variable.levels):,} levels)")
    return "&nbsp;&nbsp; ".join(entries)


def _common_top(curves: Sequence[Curve]) -> float:
    """One round upper limit for all the plots, so that their slopes can be compared."""
    highest = max(np.nanmax(line.chances[0], initial=0) for curve in curves for line in curve.lines)
    return next((top for top in (0.001, 0.005, 0.02, 0.1, 0.25, 0.5) if highest * 1.3 < top), 1.0)


class EffectPlot(Plot):
    """Levels whose names do not fit under the plot stand beside it, and the plot lies on its side."""

    dragged = Signal(object)  # (the predictor, the place on its axis)

    def __init__(self) -> None:
        super().__init__("Effect curve")
        self.curve: Curve | None = None
        self.is_sideways = False
        self.setMinimumSize(13 * self.fontMetrics().height(), 11 * self.fontMetrics().height())
        self._shown: tuple[EffectFigure, bool] | None = None
        self.canvas.viewport().installEventFilter(self)

    def show_curve(self, figure: EffectFigure, with_key: bool = False) -> None:
        """The plot of the predictor that splits the others is grey, as no colour of the key applies to it."""
        self._shown = figure, with_key
        curve, fit, curves, split_by = figure.curve, figure.among.fit, figure.among.each, figure.among.split_by
        self.curve, shades, x = curve, self.colours, curve.values
        top, is_split = _common_top(curves), curve.name == split_by
        self._begin_axes(figure)
        if curve.discrete:
            across, (low, high) = self._turned((curve.current - 0.4, curve.current + 0.4), (0, 100))
            self.area(across, low, high, shades.ink, 0.05)
        else:
            self.rule(curve.current, faded(shades.ink, 0.3), width=1)
            marks = np.unique(curve.rug)
            self.line(marks.repeat(2), np.tile([0, 3 * top], len(marks)), faded(shades.ink, 0.35), 1, pairs=True)
        for place, line in enumerate(curve.lines):
            self._draw_line(curve, place, 100 * line.chances, shades.muted if is_split else shades.series(place))
        if figure.averaged is not None:
            self._draw_averaged(curve, figure.averaged)
            top = max(top, min(1.1 * float(np.nanmax(figure.averaged[1], initial=0)), 1))
        if seen := figure.observed:
            beside = seen.places + (0.3 if curve.discrete else 0)
            self.rings(*self._turned(beside, 100 * seen.shares), shades.muted)
            top = max(top, min(1.05 * float(np.nanmax(seen.shares, initial=0)), 1))
        if with_key and split_by and not is_split:
            for place, name in enumerate(_split_names(fit.variables[split_by], curves)):
                self.key("●", shades.series(place), name if place else f"{split_by}: {name}")
        margin = 0.5 if curve.discrete else 0
        self.finish(*self._turned((x[0] - margin, x[-1] + margin), (0, 100 * top)), padding=0.02)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._shown and self._shown[0].curve.discrete:
            self.show_curve(*self._shown)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self.curve and (point := self.dragged_to(event)):
            place = self._turned(*point)[0]
            self.dragged.emit((self.curve.name, float(np.clip(place, self.curve.values[0], self.curve.values[-1]))))
            return True
        return False

    def _turned(self, along: Pair, chance: Pair) -> tuple[Pair, Pair]:
        return (chance, along) if self.is_sideways else (along, chance)

    def _begin_axes(self, figure: EffectFigure) -> None:
        curve, fit = figure.curve, figure.among.fit
        variable, title = fit.variables[curve.name], fit.outline.title(curve.name)
        names = [spell_value(variable, at) for at in curve.values] if curve.discrete else []
        texts, self.is_sideways = level_names(names, self.fontMetrics(), self.size())
        if curve.discrete and not texts:  # then only the chosen level is named
            title = f"{title}: {spell_value(variable, curve.current)}"
        self.begin(title, "", *self._turned("", "%"))
        self.item.vb.invertY(self.is_sideways)
        ticks = [list(zip(curve.values, texts, strict=False))] if curve.discrete else None
        for side, own in zip(("bottom", "left"), self._turned(ticks, None), strict=True):
            self.item.getAxis(side).setTicks(own)
        advance = self.fontMetrics().horizontalAdvance
        widest = max((advance(line) for text in texts for line in text.split("\n")), default=0)
        self.item.getAxis("left").setWidth(widest + 12 if self.is_sideways else None)
        self.canvas.viewport().setCursor(
            Qt.CursorShape.SizeVerCursor if self.is_sideways else Qt.CursorShape.SizeHorCursor
        )

    def _draw_averaged(self, curve: Curve, averaged: Floats) -> None:
        x, (estimate, low, high), colour = averaged[0], 100 * averaged[1:], self.colours.second
        if curve.discrete:
            self.line(
                *self._turned((x - 0.22).repeat(2), np.column_stack([low, high]).ravel()),
                faded(colour, 0.6),
                1.4,
                pairs=True,
            )
            self.points(*self._turned(x - 0.22, estimate), colour, size=9, symbol="d")
        else:
            known = np.isfinite(low)
            self.area(x[known], low[known], high[known], colour, 0.08)
            self.line(x, estimate, colour, 1.6, DASHED)

    def _draw_line(self, curve: Curve, place: int, chances: Floats, colour: QColor) -> None:
        x, (estimate, low, high) = curve.values, chances
        known = np.isfinite(estimate)
        if curve.discrete:
            at = x[known] + 0.5 * (place - (len(curve.lines) - 1) / 2) / len(curve.lines)
            ends = np.column_stack([low, high])[known].ravel()
            self.line(*self._turned(at.repeat(2), ends), faded(colour, 0.6), 2, pairs=True)
            self.points(*self._turned(at, estimate[known]), colour, size=8 if len(x) < 20 else 5)
        else:
            self.area(x[known], low[known], high[known], colour, 0.16)
            self.line(x, estimate, colour, 2)
            self.points([curve.current], [np.interp(curve.current, x, estimate, np.nan, np.nan)], colour, size=8)


def level_names(names: list[str], metrics: QFontMetrics, size: QSize) -> tuple[list[str], bool]:
    """The names as they fit, and whether they need the plot on its side. None if they fit neither way."""
    line = metrics.lineSpacing()
    if all(metrics.horizontalAdvance(name) + 6 <= (size.width() - 4 * line) / len(names) for name in names):
        return names, False
    if (lines := min((size.height() - 4 * line) // (line * len(names)), 3)) < 1:
        return [], False
    return ["\n".join(wrapped(name, metrics, size.width() * 0.48, lines)) for name in names], True

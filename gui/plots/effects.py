"""One predictor's curve of probability, on which its value can be dragged."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent

from estimation.analysis.curves import Curve
from estimation.analysis.predictions import spell_value
from estimation.model.design.variables import Factor, Variable
from estimation.report.figures import EffectFigure
from estimation.report.numbers import short
from gui.plots.plot import Plot, key_entry
from gui.theme import colours, faded

_NARROWEST_LEVEL = 30  # pixels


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
    dragged = Signal(object)  # (the predictor, the place on its axis)

    def __init__(self) -> None:
        super().__init__("Effect curve")
        self.curve: Curve | None = None
        self.canvas.viewport().installEventFilter(self)
        self.canvas.viewport().setCursor(Qt.CursorShape.SizeHorCursor)

    def show_curve(self, figure: EffectFigure, with_key: bool = False) -> None:
        """The plot of the predictor that splits the others is grey, as no colour of the key applies to it."""
        curve, fit, curves, split_by = figure.curve, figure.among.fit, figure.among.each, figure.among.split_by
        self.curve, shades, x = curve, self.colours, curve.values
        variable, title = fit.variables[curve.name], fit.outline.title(curve.name)
        top, is_split = _common_top(curves), curve.name == split_by
        room = max(self.width() - 60, 100) // len(x)
        is_crowded = curve.discrete and room < _NARROWEST_LEVEL  # then only the chosen level is named
        self.begin(f"{title}: {spell_value(variable, curve.current)}" if is_crowded else title, "", y_suffix="%")
        if curve.discrete:
            self.area([curve.current - 0.4, curve.current + 0.4], 0, 100, shades.ink, 0.05)
        else:
            self.rule(curve.current, faded(shades.ink, 0.3), width=1)
        for place, line in enumerate(curve.lines):
            colour = shades.muted if is_split else shades.series(place)
            estimate, low, high = 100 * line.chances
            known = np.isfinite(estimate)
            if curve.discrete:
                at = x[known] + 0.5 * (place - (len(curve.lines) - 1) / 2) / len(curve.lines)
                self.line(at.repeat(2), np.column_stack([low, high])[known].ravel(), faded(colour, 0.6), 2, pairs=True)
                self.points(at, estimate[known], colour, size=8 if len(x) < 20 else 5)
            else:
                self.area(x[known], low[known], high[known], colour, 0.16)
                self.line(x, estimate, colour, 2)
                self.points([curve.current], [np.interp(curve.current, x, estimate, np.nan, np.nan)], colour, size=8)
        if with_key and split_by and not is_split:
            for place, name in enumerate(_split_names(fit.variables[split_by], curves)):
                self.key("●", shades.series(place), name if place else f"{split_by}: {name}")
        axis = self.item.getAxis("bottom")
        if is_crowded:
            axis.setTicks([[(curve.current, "")]])
        elif curve.discrete:
            elided = self.fontMetrics().elidedText
            axis.setTicks(
                [[(at, elided(spell_value(variable, at), Qt.TextElideMode.ElideMiddle, room - 4)) for at in x]]
            )
        else:
            axis.setTicks(None)
            marks = np.unique(curve.rug)
            self.line(marks.repeat(2), np.tile([0, 3 * top], len(marks)), faded(shades.ink, 0.35), 1, pairs=True)
        margin = 0.5 if curve.discrete else 0
        self.finish((x[0] - margin, x[-1] + margin), (0, 100 * top), padding=0.02)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_drag = event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseMove)
        if self.curve and is_drag and isinstance(event, QMouseEvent) and event.buttons() == Qt.MouseButton.LeftButton:
            place = self.item.vb.mapSceneToView(self.canvas.mapToScene(event.position().toPoint())).x()
            self.dragged.emit((self.curve.name, float(np.clip(place, self.curve.values[0], self.curve.values[-1]))))
            return True
        return False

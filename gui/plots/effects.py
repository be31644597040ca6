"""The plot of one predictor's curve, on which its value can be dragged."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QResizeEvent

from estimation.analysis.curves import Curve
from estimation.model.design.variables import Factor, Variable
from estimation.report.figures import EffectFigure, Figure
from estimation.values import Floats, Interval
from gui.drawing.canvas import RowKind, look_of
from gui.drawing.effects import split_names
from gui.plots.plot import Plot, key_entry
from gui.theme import colours


def split_key(variable: Variable, curves: Sequence[Curve]) -> str:
    """Rich text that says which colour stands for which value of the second predictor."""
    names = split_names(variable, curves)
    looks = (look_of(colours(), place) for place in range(len(names)))
    entries = [key_entry(look.marker_sign, look.colour, name) for look, name in zip(looks, names, strict=True)]
    if isinstance(variable, Factor) and 0 < len(names) < len(variable.levels):
        entries.append(f"({len(names)} of {len(variable.levels):,} levels)")
    return "&nbsp;&nbsp; ".join(entries)


class EffectPlot(Plot):
    dragged = Signal(object)  # (the predictor, the place on its axis)
    grows_with_rows = False

    def __init__(self) -> None:
        super().__init__("Effect curve")
        self.is_sideways = False
        self.setMinimumSize(13 * self.fontMetrics().height(), 11 * self.fontMetrics().height())
        self.canvas.viewport().installEventFilter(self)

    @property
    def curve(self) -> Curve | None:
        return self.figure.curve if isinstance(self.figure, EffectFigure) else None

    def show_figure(self, figure: Figure) -> None:
        self.is_sideways = False
        super().show_figure(figure)
        shapes = Qt.CursorShape
        self.canvas.viewport().setCursor(shapes.SizeVerCursor if self.is_sideways else shapes.SizeHorCursor)

    def name_rows(
        self, names: Sequence[str], kinds: Sequence[RowKind] = (), columns: Mapping[str, Sequence[str]] | None = None
    ) -> tuple[Floats, Interval]:
        self.is_sideways = True
        return super().name_rows(names)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.figure and self.curve and self.curve.discrete:
            self.show_figure(self.figure)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (point := self.dragged_to(event)) and self.curve:
            place = -point[1] if self.is_sideways else point[0]
            self.dragged.emit((self.curve.name, float(np.clip(place, self.curve.values[0], self.curve.values[-1]))))
            return True
        return False

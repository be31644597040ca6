"""One control for each predictor's value."""

import math

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QBoxLayout, QSlider, QWidget

from estimation.analysis.curves import is_discrete
from estimation.model.design.variables import Factor, Variable
from estimation.model.estimates import Estimates
from estimation.values import Interval
from gui.widgets.basics import ElidedLabel, column, holding, row, scrolling
from gui.widgets.fields import NumberField, Picker

_NOTCHES = 200


def rounded_for(value: float, extent: Interval) -> float:
    """A value picked with the pointer, to the digits that the pointer can tell apart."""
    low, high = extent
    if high <= low:
        return value
    digits = 1 - math.floor(math.log10((high - low) / 2))
    return min(
        max(round(value, min(digits, 0) if low % 1 == high % 1 == 0 and high - low > 9 else digits), low),
        high,
    )


class Slider(QSlider):
    """Scrolling past it changes nothing."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class _NumberControl(QWidget):
    changed = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._extent = (0.0, 1.0)
        self.field = NumberField(name, live=True)
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 8)
        self.slider = Slider(Qt.Orientation.Horizontal)
        self.slider.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # Tab goes straight from value to value
        self.slider.setRange(0, _NOTCHES)
        self.slider.setSingleStep(_NOTCHES // 40)
        self.slider.setPageStep(_NOTCHES // 10)
        self.slider.setAccessibleName(f"{name} slider")
        self.field.entered.connect(self.changed)
        self.slider.valueChanged.connect(self._slide)
        self.title = ElidedLabel(name)
        self.setLayout(column(row((self.title, 1), self.field), self.slider, spacing=0))

    def show_value(self, variable: Variable, value: float) -> None:
        assert not isinstance(variable, Factor)
        low, high = self._extent = variable.extent
        self.field.show_value(float(f"{value:.{max(6, len(f'{abs(value):.0f}'))}g}"))
        if not self.slider.isSliderDown() and rounded_for(self._at_slider(), self._extent) != value:
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(min(max((value - low) / (high - low or 1), 0), 1) * _NOTCHES))

    def _at_slider(self) -> float:
        low, high = self._extent
        return low + (high - low) * self.slider.value() / _NOTCHES

    def _slide(self) -> None:
        self.field.setModified(False)
        self.changed.emit(rounded_for(self._at_slider(), self._extent))


class _LevelControl(QWidget):
    changed = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.picker = Picker(name, letters=5)
        self.picker.picked.connect(self.changed)
        self.title = ElidedLabel(name)
        self._box = row((self.title, 1), (self.picker, 1), spacing=2)
        self.setLayout(self._box)

    def show_value(self, variable: Variable, value: float) -> None:
        if isinstance(variable, Factor):
            self.picker.show_options([(level, level) for level in variable.levels], variable.levels[int(value)])
        else:
            # With as many zeros as ones, the median is a half.
            self.picker.show_options([(f"{each:g}", each) for each in sorted({0.0, 1.0, value})], value)
        advance = self.fontMetrics().horizontalAdvance
        longest = max(variable.levels, key=len) if isinstance(variable, Factor) else ""
        fits_a_line = advance(self.title.text()) <= advance("0" * 12) and advance(longest) <= advance("0" * 8)
        self._box.setDirection(QBoxLayout.Direction.LeftToRight if fits_a_line else QBoxLayout.Direction.TopToBottom)


class ScenarioEditor(QWidget):
    value_changed = Signal(object)  # (the predictor, its value)

    def __init__(self) -> None:
        super().__init__()
        self._controls: dict[tuple[str, bool], _NumberControl | _LevelControl] = {}
        self._list = column(spacing=3)
        content = holding(column(self._list, None))
        content.setContentsMargins(0, 0, 4, 0)
        self.setLayout(column(scrolling(content)))

    def show_values(self, fit: Estimates, values: dict[str, float]) -> None:
        variables = [fit.variables[name] for name in fit.predictors]
        keys = [(name, is_discrete(fit, name)) for name in fit.predictors]
        gone = [control for key, control in self._controls.items() if key not in keys]
        if keys != list(self._controls):
            for control in self._controls.values():
                self._list.removeWidget(control)
            self._controls = {key: self._controls.get(key) or self._make(*key) for key in keys}
            for control in self._controls.values():
                self._list.addWidget(control)
        for variable, control in zip(variables, self._controls.values(), strict=True):
            control.title.setText(fit.outline.title(variable.name))
            control.show_value(variable, values[variable.name])
        for control in gone:  # last, as hiding a field enters what was typed in it, and that leads back here
            control.hide()
            control.deleteLater()

    def _make(self, name: str, has_levels: bool) -> _NumberControl | _LevelControl:
        control = _LevelControl(name) if has_levels else _NumberControl(name)
        control.changed.connect(lambda value: self.value_changed.emit((name, value)))
        return control

"""Choosing the truth from which data are simulated."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget
from scipy.special import expit

from estimation.data.simulate import MOST_ROWS, Predictor, Simulation, check_simulation
from estimation.data.table import spell_number
from estimation.report.numbers import percent
from gui.widgets.basics import column, holding, label, named, row, scrolling, tip, tool
from gui.widgets.fields import NumberField, Picker, typed_number
from gui.widgets.form import FormDialog

_PARAMETERS = {
    "normal": {"mean": "mean", "sd": "SD"},
    "uniform": {"low": "from", "high": "to"},
    "binary": {"probability": "share of 1s"},
    "categorical": {},
}
_LIMITS = {"sd": (1e-30, 1e30), "probability": (1e-6, 1 - 1e-6)}
_WIDTHS = (110, 120, 220, 130)


class _PredictorRow(QWidget):
    def __init__(self, predictor: Predictor, remove: Callable[["_PredictorRow"], None]) -> None:
        super().__init__()
        self.name = named(QLineEdit(predictor.name), "Name")
        self.distribution = Picker("Distribution", [(name.capitalize(), name) for name in _PARAMETERS])
        self.distribution.show_value(predictor.distribution)
        self.distribution.picked.connect(self._show_parameters)
        self.coefficient = QLineEdit("; ".join(spell_number(float(each)) for each in predictor.coefficients))
        self.coefficient.setAccessibleName("True coefficient")
        self._fields: dict[str, NumberField] = {}
        self._groups: dict[str, QWidget] = {}
        for distribution, parameters in _PARAMETERS.items():
            parts = row(*[label("levels A, B, …: one coefficient each from B", "muted", wrap=True)] * (not parameters))
            for key, title in parameters.items():
                self._fields[key] = NumberField(title, getattr(predictor, key), _LIMITS.get(key, (-1e30, 1e30)))
                parts.addWidget(label(title, "muted"))
                parts.addWidget(self._fields[key])
            self._groups[distribution] = holding(parts)
        cells = (self.name, self.distribution, holding(row(*self._groups.values())), self.coefficient)
        for cell, width in zip(cells, _WIDTHS, strict=True):
            cell.setFixedWidth(width)
        self.setLayout(row(*cells, tool("Remove this predictor", lambda: remove(self), "remove"), None, spacing=10))
        self._show_parameters()

    def predictor(self) -> Predictor:
        distribution = self.distribution.value
        numbers = tuple(typed_number(part) for part in self.coefficient.text().replace(", ", ";").split(";"))
        parameters = {key: self._fields[key].number() for key in _PARAMETERS[distribution]}
        return Predictor(
            self.name.text().strip(), distribution, numbers if len(numbers) > 1 else numbers[0], **parameters
        )

    def _show_parameters(self) -> None:
        for distribution, group in self._groups.items():
            group.setVisible(distribution == self.distribution.value)
        first, *rest = self.coefficient.text().split(";")
        if self.distribution.value != "categorical":
            self.coefficient.setText(first)
        elif not rest and self.isVisible():
            self.coefficient.setText(f"{first}; 0")
        self.coefficient.setToolTip(
            tip("The change in log-odds for one unit more. For categories, one for each level after A: 0.5; 1")
        )


class SimulateDialog(FormDialog):
    def __init__(self, parent: QWidget, start: Simulation, presets: dict[str, Simulation]) -> None:
        about = "Rows are drawn from a logistic model that you set. The truth is then marked beside the estimates."
        super().__init__(parent, "Simulate data", about, "Simulate")
        self.preset = self.add("Start from", Picker("Preset", list(presets.items())))
        self.preset.setPlaceholderText("Choose a preset…")
        self.preset.picked.connect(self._show)
        self.rows = self.add("Rows", NumberField("Rows", limits=(1, MOST_ROWS), whole=True))
        self.seed = self.add("Seed", NumberField("Seed", limits=(0, 10**9), whole=True))
        self.intercept = NumberField("Intercept", live=True)
        self._baseline = label(role="muted")
        self.intercept.entered.connect(self._show_baseline)
        self.form.addRow(label("Intercept"), row(self.intercept, (self._baseline, 1)))
        for control in (self.preset, self.rows, self.seed, self.intercept):
            control.setFixedWidth(170)
        headings = [label(text, "heading") for text in ("Predictor", "Distribution", "", "True coefficient")]
        for heading, width in zip(headings, _WIDTHS, strict=True):
            heading.setFixedWidth(width)
        self.predictors: list[_PredictorRow] = []
        self._list = column(spacing=4)
        add = tool("Add a predictor", self._add_new)
        self.body.addLayout(row(*headings, None, spacing=10))
        self.body.addWidget(scrolling(holding(column(self._list, row(add, None), None))), 1)
        self.resize(sum(_WIDTHS) + 130, 470)
        self._show(start)
        self.preset.show_value(start)

    def simulation(self) -> Simulation:
        predictors = tuple(each.predictor() for each in self.predictors)
        simulation = Simulation(int(self.rows.number()), int(self.seed.number()), self.intercept.number(), predictors)
        check_simulation(simulation)
        return simulation

    def _show(self, simulation: Simulation) -> None:
        self.rows.show_value(simulation.rows)
        self.seed.show_value(simulation.seed)
        self.intercept.show_value(simulation.intercept)
        self._show_baseline(simulation.intercept)
        for each in list(self.predictors):
            self._remove(each)
        for predictor in simulation.predictors:
            self._add(predictor)

    def _show_baseline(self, intercept: float) -> None:
        self._baseline.setText(f"a chance of {percent(float(expit(intercept)))} when every predictor is 0")

    def _add_new(self) -> None:
        taken = {each.name.text() for each in self.predictors}
        self._add(Predictor(next(f"x{n}" for n in range(1, len(taken) + 2) if f"x{n}" not in taken), coefficient=1.0))

    def _add(self, predictor: Predictor) -> None:
        self.predictors.append(_PredictorRow(predictor, self._remove))
        self._list.addWidget(self.predictors[-1])

    def _remove(self, predictor: _PredictorRow) -> None:
        self.predictors.remove(predictor)
        predictor.hide()
        predictor.deleteLater()

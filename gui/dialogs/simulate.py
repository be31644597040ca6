"""Choosing the truth from which data are simulated."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from estimation.data.simulate import Pair, Predictor, Simulation, check_simulation
from estimation.data.table import MOST_ROWS
from estimation.errors import InputError
from estimation.report.numbers import percent
from estimation.special import expit
from gui.widgets.basics import column, holding, label, named, row, scrolling, tip, tool
from gui.widgets.fields import NumberField, Picker, typable, typed_number
from gui.widgets.form import FormDialog

_PARAMETERS = {
    "normal": {"mean": "mean", "sd": "SD"},
    "uniform": {"low": "from", "high": "to"},
    "binary": {"probability": "share of 1s"},
    "categorical": {},
}
_LIMITS = {"sd": (1e-30, 1e30), "probability": (1e-6, 1 - 1e-6)}
CORRELATION, INTERACTION = "Correlation", "Interaction"
_WIDTHS = (110, 120, 220, 130)


class _PredictorRow(QWidget):
    def __init__(self, predictor: Predictor, remove: Callable[["_PredictorRow"], None]) -> None:
        super().__init__()
        self.name = named(QLineEdit(predictor.name), "Name")
        self.distribution = Picker("Distribution", [(name.capitalize(), name) for name in _PARAMETERS])
        self.distribution.show_value(predictor.distribution)
        self.distribution.picked.connect(self._show_parameters)
        self.coefficient = QLineEdit("; ".join(typable(each) for each in predictor.coefficients))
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


class _PairRow(QWidget):
    """A correlation or an interaction of two predictors."""

    def __init__(self, kind: str, pair: Pair, names: list[str], remove: Callable[["_PairRow"], None]) -> None:
        super().__init__()
        self.kind = kind
        self.columns = [Picker(f"{kind}: {side} predictor") for side in ("first", "second")]
        for picker, name in zip(self.columns, pair.columns, strict=True):
            picker.show_options([(each, each) for each in names], name)
        self.value = NumberField(kind, pair.value, (-0.999, 0.999) if kind == CORRELATION else (-1e30, 1e30))
        cells = (
            label(kind),
            holding(row((self.columns[0], 1), label("with", "muted"), (self.columns[1], 1))),
            self.value,
        )
        for cell, width in zip(cells, (_WIDTHS[0], _WIDTHS[1] + _WIDTHS[2] + 10, _WIDTHS[3]), strict=True):
            cell.setFixedWidth(width)
        self.setLayout(
            row(*cells, tool(f"Remove this {kind.lower()}", lambda: remove(self), "remove"), None, spacing=10)
        )

    def offer(self, names: list[str]) -> None:
        """A renamed predictor keeps its place."""
        for picker in self.columns:
            same_place = names[picker.currentIndex()] if len(names) == picker.count() and picker.value else None
            picker.show_options([(each, each) for each in names], picker.value if picker.value in names else same_place)

    def pair(self) -> Pair:
        return Pair((self.columns[0].value or "?", self.columns[1].value or "?"), self.value.number())


class SimulateDialog(FormDialog):
    def __init__(self, parent: QWidget, start: Simulation, presets: dict[str, Simulation]) -> None:
        about = "Rows are drawn from a logistic model that you set. The truth is then marked beside the estimates."
        super().__init__(parent, "Simulate data", about, "Simulate")
        self.preset = self.add("Start from", Picker("Start from", list(presets.items())))
        self.preset.setPlaceholderText("Choose a preset…")
        self.preset.picked.connect(self._show)
        self.rows = self.add("Rows", NumberField("Rows", limits=(1, MOST_ROWS), whole=True))
        self.seed = self.add("Seed", NumberField("Seed", limits=(0, 10**9), whole=True))
        self.level_kind = Picker("How the level is set", [("Intercept", False), ("Event rate (%)", True)], letters=11)
        self.level_kind.picked.connect(self._switch_level)
        self.level = NumberField("Intercept or event rate", live=True)
        self._baseline = label(role="muted")
        self.level.entered.connect(self._show_baseline)
        self.form.addRow(self.level_kind, row(self.level, (self._baseline, 1)))
        for control in (self.preset, self.rows, self.seed, self.level):
            control.setFixedWidth(170)
        headings = [label(text, "heading") for text in ("Predictor", "Distribution", "", "True coefficient")]
        for heading, width in zip(headings, _WIDTHS, strict=True):
            heading.setFixedWidth(width)
        self.predictors: list[_PredictorRow] = []
        self.pairs: list[_PairRow] = []
        self._predictor_list, self._pair_list = column(spacing=4), column(spacing=4)
        adders = row(
            tool("Add a predictor", self._add_new),
            tool("Add a correlation", partial(self._add_new_pair, CORRELATION)),
            tool(
                "Add an interaction",
                partial(self._add_new_pair, INTERACTION),
                help="A categorical predictor counts as 0 at A and 1 elsewhere",
            ),
            None,
        )
        self.body.addLayout(row(*headings, None, spacing=10))
        self.body.addWidget(scrolling(holding(column(self._predictor_list, self._pair_list, adders, None))), 1)
        self.resize(sum(_WIDTHS) + 130, 470)
        self._show(start)
        self.preset.show_value(start)
        self.preset.setFocus()

    def offer_likeness(self, chosen: Callable[[], None]) -> None:
        like = tool("Or simulate data like my fitted model…", self.reject)
        like.clicked.connect(lambda: chosen())
        self.body.addLayout(row(like, None))

    def simulation(self) -> Simulation:
        level, as_rate = self.level.number(), self.level_kind.value
        if as_rate and not 0 < level < 100:
            raise InputError("The event rate must be between 0 and 100 percent.")
        simulation = Simulation(
            rows=int(self.rows.number()),
            seed=int(self.seed.number()),
            intercept=0.0 if as_rate else level,
            predictors=tuple(each.predictor() for each in self.predictors),
            event_rate=level / 100 if as_rate else None,
            correlations=tuple(each.pair() for each in self.pairs if each.kind == CORRELATION),
            interactions=tuple(each.pair() for each in self.pairs if each.kind == INTERACTION),
        )
        check_simulation(simulation)
        return simulation

    @property
    def _names(self) -> list[str]:
        return [each.name.text().strip() for each in self.predictors]

    def _show(self, simulation: Simulation) -> None:
        self.rows.show_value(simulation.rows)
        self.seed.show_value(simulation.seed)
        self.level_kind.show_value(simulation.event_rate is not None)
        self.level.show_value(100 * simulation.event_rate if simulation.event_rate else simulation.intercept)
        self._show_baseline(simulation.intercept)
        for each in [*self.pairs, *self.predictors]:
            self._remove(each)
        for predictor in simulation.predictors:
            self._add(predictor)
        for kind, pairs in ((CORRELATION, simulation.correlations), (INTERACTION, simulation.interactions)):
            for pair in pairs:
                self._add_pair(kind, pair)

    def _switch_level(self, as_rate: bool) -> None:
        self.level.show_value(50 if as_rate else 0)
        self._show_baseline(0)

    def _show_baseline(self, intercept: float) -> None:
        at_zero = f"a chance of {percent(float(expit(intercept)))} when every predictor is 0"
        self._baseline.setText("of all rows, on average" if self.level_kind.value else at_zero)

    def _add_new(self) -> None:
        taken = self._names
        self._add(Predictor(next(f"x{n}" for n in range(1, len(taken) + 2) if f"x{n}" not in taken), coefficient=1.0))

    def _add(self, predictor: Predictor) -> None:
        self.predictors.append(_PredictorRow(predictor, self._remove))
        self.predictors[-1].name.textEdited.connect(self._offer_names)
        self._predictor_list.addWidget(self.predictors[-1])
        self._offer_names()

    def _add_new_pair(self, kind: str) -> None:
        while len(self.predictors) < 2:
            self._add_new()
        self._add_pair(kind, Pair((self._names[0], self._names[1]), 0.5))

    def _add_pair(self, kind: str, pair: Pair) -> None:
        self.pairs.append(_PairRow(kind, pair, self._names, self._remove))
        self._pair_list.addWidget(self.pairs[-1])

    def _offer_names(self) -> None:
        for each in self.pairs:
            each.offer(self._names)

    def _remove(self, line: QWidget) -> None:
        self.predictors = [each for each in self.predictors if each is not line]
        self.pairs = [each for each in self.pairs if each is not line]
        line.hide()
        line.deleteLater()
        self._offer_names()

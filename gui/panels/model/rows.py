"""What a row of the data stands for, and the columns that the answer needs."""

import re
from functools import partial
from typing import Any, Literal

from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFormLayout, QWidget

from estimation.analysis.describe import ColumnFacts
from estimation.model.edits import as_single_cases, set_design, set_roles, without_design
from estimation.model.spec import ByOutcome, Cluster, Model, Survey
from gui.session import Session
from gui.widgets.basics import column, label, named, tip
from gui.widgets.fields import NumberField, Picker, column_options

Kind = Literal["cases", "counts", "totals", "groups", "survey", "matched", "by_outcome", "robust"]

_KINDS: dict[Kind, tuple[str, str]] = {
    "cases": ("One per case", "Each row is one person, order or visit, unrelated to the others."),
    "counts": ("Counts of identical cases", "A column says how many identical cases each row stands for."),
    "totals": ("Events out of a total", "The outcome counts events, such as sales, out of a total, such as visits."),
    "groups": ("Several per person or site", "Rows that share a patient, customer, shop or school are alike."),
    "survey": ("A survey sample", "Each row represents others through a sampling weight."),
    "matched": ("Matched pairs or sets", "Each case is compared only with the controls that were matched to it."),
    "by_outcome": ("Sampled by outcome", "A case–control study: cases and controls were chosen apart."),
    "robust": ("One per case, robust errors", "Standard errors that hold even if the model is only roughly right."),
}
_FIRST_COLUMN: dict[Kind, str] = {
    "counts": "Count",
    "totals": "Total",
    "groups": "Group",
    "survey": "Weight",
    "matched": "Set",
}
_LATER_CONTROLS: dict[Kind, tuple[str, ...]] = {
    "counts": ("Errors",),
    "totals": ("Count", "Errors"),
    "groups": ("Model",),
    "survey": ("Strata", "Cluster"),
    "by_outcome": ("Count", "Prevalence, %"),
}
_HELP = {
    "Total": "How many trials each row’s events are out of",
    "Count": "How many identical cases, or identical groups, each row stands for",
    "Group": "The person or site that each row belongs to",
    "Model": "Clustered errors compare the population as a whole; a random intercept compares cases within a group",
    "Errors": "Automatic is robust only for totals that vary more than chance allows",
    "Weight": "The sampling weight. Its scale makes no difference",
    "Strata": "The parts of the population that were sampled apart",
    "Cluster": "The units that were drawn first (primary sampling units)",
    "Set": "The pair or set that each row belongs to",
}
_WEIGHT_NAME = re.compile(r"weight|wg?t|\b[ps]?w\b", re.IGNORECASE)
_RANDOM = "random intercept"


def kind_of(model: Model) -> Kind:
    tests: dict[Kind, object] = {
        "survey": model.survey,
        "matched": model.matched,
        "totals": model.trials,
        "by_outcome": model.sampled_by_outcome,
        "counts": model.weights,
        "groups": model.group,
        "robust": model.asks_robust or None,
    }
    return next((kind for kind, found in tests.items() if found is not None), "cases")


class RowsChooser(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._facts: dict[str, ColumnFacts] = {}
        self._shown: Model | None = None
        self._awaited: Kind | None = None  # chosen, but its column is not
        self._last_survey: Survey | None = None
        self.kind = Picker("Rows", [(text, kind) for kind, (text, _) in _KINDS.items()])
        self.kind.picked.connect(self._choose_kind)
        self._form = QFormLayout()
        self._form.setVerticalSpacing(4)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.addRow(label("Rows", "heading"), self.kind)
        self._pickers = {name: Picker(name) for name in _HELP}
        for name, picker in self._pickers.items():
            picker.setPlaceholderText("Choose a column…")
            picker.setToolTip(tip(_HELP[name]))
            picker.picked.connect(partial(self._choose, name))
            self._form.addRow(label(name), picker)
        self.prevalence = named(NumberField("Prevalence", limits=(0.0001, 99.9999)), "Prevalence, %")
        self.prevalence.setPlaceholderText("not known")
        self.prevalence.setToolTip(
            tip("How common the event is in the population. Without it there are no probabilities")
        )
        self.prevalence.entered.connect(lambda percent: self._choose("Prevalence", percent / 100))
        self.prevalence.editingFinished.connect(self._clear_prevalence)
        self._form.addRow(label("Prevalence, %"), self.prevalence)
        self._hint = label(role="muted", wrap=True)
        self.setLayout(column(self._form, self._hint, spacing=4))

    def show_model(self, facts: dict[str, ColumnFacts], model: Model | None) -> None:
        if model is None or self._shown is None or kind_of(model) != kind_of(self._shown):
            self._awaited = None
        self._facts, self._shown = facts, model
        self._last_survey = (model and model.survey) or self._last_survey
        self.setEnabled(model is not None)
        kind = self._awaited or (kind_of(model) if model else "cases")
        self.kind.show_value(kind)
        self.kind.setToolTip(tip(_KINDS[kind][1]))
        more = "; strata and clusters come next" * (kind == "survey")
        self._hint.setText(f"{_KINDS[kind][1]} Choose its column to see the results{more}.")
        unfinished = f"Under Rows, choose the {_FIRST_COLUMN[kind]} column first." if self._awaited else ""
        if unfinished != self._session.unfinished:
            self._session.unfinished = unfinished
            QTimer.singleShot(0, self, self._session.advance)  # the results were served before this panel
        self._hint.setVisible(self._awaited is not None)
        wanted = {_FIRST_COLUMN.get(kind), *(() if self._awaited else _LATER_CONTROLS.get(kind, ()))}
        for control in (*self._pickers.values(), self.prevalence):
            self._form.setRowVisible(control, control.accessibleName() in wanted)
        if model and wanted != {None}:
            self._show_columns(model, kind, wanted)

    def _show_columns(self, model: Model, kind: Kind, wanted: set[str | None]) -> None:
        others = [each for name, each in self._facts.items() if name != model.outcome]
        numbers = column_options(each.column for each in others if each.kind == "number")
        anything, survey = column_options(each.column for each in others), model.survey or Survey()
        errors: list[tuple[str, Any]] = [("Automatic", "auto"), ("From the model", "model"), ("Robust", "robust")]
        errors += [(f"Grouped by {text}", Cluster(name or "")) for text, name in anything]
        errors += [(f"Random intercept for {text}", (_RANDOM, name)) for text, name in anything]
        shown: dict[str, tuple[list[tuple[str, Any]], object]] = {
            "Total": (numbers, model.trials),
            "Count": ([*[("Each row once", None)] * (kind != "counts"), *numbers], model.weights),
            "Group": (anything, model.group),
            "Model": ([("Clustered errors", False), ("Random intercept", True)], model.random_intercept is not None),
            "Errors": (errors, (_RANDOM, model.random_intercept) if model.random_intercept else model.covariance),
            "Weight": (
                [*sorted(numbers, key=lambda each: not _WEIGHT_NAME.search(each[0])), ("None: all the same", None)],
                survey.weights if model.survey else "",
            ),
            "Strata": ([("None", None), *anything], survey.strata),
            "Cluster": ([("None", None), *anything], survey.cluster),
            "Set": (anything, model.matched),
        }
        for name in wanted.intersection(shown):
            self._pickers[name or ""].show_options(*shown[name or ""])
        if model.prevalence:
            self.prevalence.show_value(round(100 * model.prevalence, 10))
        else:
            self.prevalence.clear()

    def _choose_kind(self, kind: Kind) -> None:
        assert self._shown
        self._awaited = kind if kind in _FIRST_COLUMN and kind != kind_of(self._shown) else None
        plain = as_single_cases(self._shown)
        if kind == "cases":
            self._session.apply(plain)
        elif kind == "survey" and self._last_survey:
            self._session.apply(set_design(plain, survey=self._last_survey))
        elif kind == "robust":
            self._session.apply(set_design(plain, covariance="robust"))
        elif kind == "by_outcome" != kind_of(self._shown):
            self._session.apply(replace(plain, weights=self._shown.weights, sampled_by_outcome=ByOutcome()))
        self.show_model(self._facts, self._session.analysis.model)

    def _choose(self, control: str, value: Any) -> None:
        """The column of a new kind takes the place of the old kind's. Groups that were named stay named."""
        assert self._shown
        old = self._shown
        model = as_single_cases(old) if self._awaited else old
        if self._awaited in ("counts", "totals"):
            model = replace(model, covariance=old.covariance, random_intercept=old.random_intercept)
        self._session.apply(_with_choice(model, control, value))

    def _clear_prevalence(self) -> None:
        if self._shown and self._shown.prevalence and not self.prevalence.text().strip():
            self._choose("Prevalence", None)


def _with_choice(model: Model, control: str, value: Any) -> Model:
    def grouped(name: str | None, is_random: bool) -> Model:
        return (
            set_design(model, random_intercept=name) if is_random else set_design(model, covariance=Cluster(name or ""))
        )

    match control:
        case "Total":
            return set_roles(model, trials=value, event=None)
        case "Count":
            return set_roles(model, weights=value)
        case "Group":
            return grouped(value, model.random_intercept is not None)
        case "Model":
            return grouped(model.group, value)
        case "Errors" if value in ("auto", "model"):
            return replace(without_design(model), covariance=value)
        case "Errors":
            return grouped(value[1], True) if isinstance(value, tuple) else set_design(model, covariance=value)
        case "Set":
            return set_design(model, matched=value)
        case "Prevalence":
            return replace(model, sampled_by_outcome=ByOutcome(value))
    key = "weights" if control == "Weight" else control.lower()
    return set_design(model, survey=replace(model.survey or Survey(), **{key: value}))

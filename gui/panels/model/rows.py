"""What a row of the data stands for, and the columns that the answer needs."""

from typing import Any, Literal

from msgspec.structs import replace
from PySide6.QtWidgets import QFormLayout, QWidget

from estimation.analysis.describe import ColumnFacts
from estimation.model.edits import set_counts
from estimation.model.inference import chosen_inference
from estimation.model.sample.outcome import NO_SURVEYS
from estimation.model.spec import Cluster, Model
from gui.session import Session
from gui.widgets.basics import column, label, tip
from gui.widgets.fields import Picker, column_options
from gui.widgets.prompts import show_problem

Kind = Literal["cases", "counts", "totals", "groups", "robust", "survey"]

_KINDS: dict[Kind, tuple[str, str]] = {
    "cases": ("One per case", "Each row is one person, order or visit, unrelated to the others."),
    "counts": ("Counts of identical cases", "A column says how many identical cases each row stands for."),
    "totals": ("Events out of a total", "The outcome counts events, such as sales, out of a total, such as visits."),
    "groups": ("Several per person or site", "Rows that share a customer, shop or school get clustered errors."),
    "robust": ("One per case, robust errors", "Standard errors that hold even if the model is only roughly right."),
    "survey": ("A survey sample", "Each row represents others through a sampling weight."),
}


def kind_of(model: Model) -> Kind:
    if model.trials is not None:
        return "totals"
    if model.weights is not None:
        return "counts"
    return "groups" if isinstance(model.covariance, Cluster) else "robust" if model.asks_robust else "cases"


class RowsChooser(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._facts: dict[str, ColumnFacts] = {}
        self._shown: Model | None = None
        self._awaited: Kind | None = None  # chosen, but its column is not
        self.kind = Picker("Rows", [(text, kind) for kind, (text, _) in _KINDS.items()])
        self.kind.picked.connect(self._choose_kind)
        self.total, self.count, self.group, self.errors = map(Picker, ("Total", "Count", "Group", "Errors"))
        self.total.picked.connect(lambda name: self._change(trials=name, event=None))
        self.count.picked.connect(lambda name: self._change(weights=name))
        self.group.picked.connect(lambda name: self._change(covariance=Cluster(name)))
        self.errors.picked.connect(lambda kind: self._change(covariance=kind))
        self.count.setToolTip(tip("How many identical cases, or identical groups, each row stands for"))
        self.errors.setToolTip(tip("Automatic is robust only for totals that vary more than chance allows"))
        self._form = QFormLayout()
        self._form.setVerticalSpacing(4)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.addRow(label("Rows", "heading"), self.kind)
        for picker in (self.total, self.count, self.group, self.errors):
            picker.setPlaceholderText("Choose a column…")
            self._form.addRow(label(picker.accessibleName()), picker)
        self._hint = label(role="muted", wrap=True)
        self.setLayout(column(self._form, self._hint, spacing=4))

    def show_model(self, facts: dict[str, ColumnFacts], model: Model | None) -> None:
        if model is None or self._shown is None or kind_of(model) != kind_of(self._shown):
            self._awaited = None
        self._facts, self._shown = facts, model
        self.setEnabled(model is not None)
        kind = self._awaited or (kind_of(model) if model else "cases")
        self.kind.show_value(kind)
        self.kind.setToolTip(tip(_KINDS[kind][1]))
        self._hint.setText(f"{_KINDS[kind][1]} The results change once you choose the column.")
        self._hint.setVisible(self._awaited is not None)
        is_settled = self._awaited is None
        for picker, is_shown in (
            (self.total, kind == "totals"),
            (self.count, kind == "counts" or (kind == "totals" and is_settled)),
            (self.group, kind == "groups"),
            (self.errors, kind in ("counts", "totals") and is_settled),
        ):
            self._form.setRowVisible(picker, is_shown)
        if model:
            self._show_columns(model, kind)

    def _show_columns(self, model: Model, kind: Kind) -> None:
        no_robust = chosen_inference(model).why_not("robust_errors")
        for each in ("groups", "robust"):
            self.kind.forbid(each, no_robust)
        if kind in ("cases", "robust"):
            return
        others = [each for name, each in self._facts.items() if name != model.outcome]
        numbers = column_options(each.column for each in others if each.kind == "number")
        groups, cluster = column_options(each.column for each in others), model.covariance
        self.total.show_options(numbers, model.trials)
        once = [("Each row once", None)] if kind == "totals" else []
        self.count.show_options([*once, *numbers], model.weights)
        self.group.show_options(groups, cluster.cluster if isinstance(cluster, Cluster) else None)
        kinds: list[tuple[str, Any]] = [("Automatic", "auto"), ("From the model", "model"), ("Robust", "robust")]
        self.errors.show_options(
            [*kinds, *((f"Grouped by {text}", Cluster(name or "")) for text, name in groups)], cluster
        )
        self.errors.setEnabled(not no_robust)

    def _choose_kind(self, kind: Kind) -> None:
        assert self._shown
        needs_column = kind in ("counts", "totals", "groups") and kind != kind_of(self._shown)
        self._awaited = kind if needs_column else None
        if kind == "survey":
            show_problem(self, NO_SURVEYS)
        elif kind in ("cases", "robust"):
            covariance: Literal["auto", "robust"] = "robust" if kind == "robust" else "auto"
            self._session.apply(replace(self._shown, weights=None, trials=None, covariance=covariance))
        self.show_model(self._facts, self._session.analysis.model)

    def _change(self, **choices: Any) -> None:
        """The column of a new kind takes the place of the old kind's. Groups that were named stay named."""
        assert self._shown
        model = replace(self._shown, weights=None, trials=None) if self._awaited else self._shown
        counts = {role: choices.pop(role) for role in ("weights", "trials") if role in choices}
        self._session.apply(replace(set_counts(model, **counts), **choices))

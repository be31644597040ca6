"""Choosing the rows that are kept from the fit."""

from PySide6.QtWidgets import QWidget

from estimation.analysis.describe import ColumnFacts
from estimation.data.preparing.steps import Condition
from gui.dialogs.prepare.conditions import ConditionEditor
from gui.widgets.fields import NumberField, Picker
from gui.widgets.form import FormDialog

_USUAL_SHARE = 0.3


class HoldOutDialog(FormDialog):
    def __init__(self, parent: QWidget, facts: dict[str, ColumnFacts], rule: Condition | float | None) -> None:
        about = "The model is fitted without these rows, in every view, and is then judged on them."
        super().__init__(parent, "Hold rows out", about, "Hold them out")
        self.setMinimumWidth(560)
        self._by_share = self.add(
            "Hold out", Picker("Hold out", [("A share, at random", True), ("Those that meet a condition", False)])
        )
        self._by_share.show_value(not isinstance(rule, Condition))
        share = rule if isinstance(rule, float) else _USUAL_SHARE
        self._share = self.add("Percent", NumberField("Percent", round(100 * share, 8), (1, 99)))
        dates = (name for name, each in facts.items() if each.kind == "date")
        self._condition = ConditionEditor(facts, next(dates, next(iter(facts))))
        if isinstance(rule, Condition):
            self._condition.show_condition(rule)
        self.form.addRow(self._condition)
        self._by_share.picked.connect(self._show_kind)
        self._show_kind()

    def rule(self) -> Condition | float:
        return self._share.number() / 100 if self._by_share.value else self._condition.condition()

    def _show_kind(self) -> None:
        self.form.setRowVisible(self._share, self._by_share.value)
        self.form.setRowVisible(self._condition, not self._by_share.value)

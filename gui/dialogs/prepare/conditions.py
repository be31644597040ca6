"""Conditions built from controls, for a filter and for a yes/no column."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from PySide6.QtWidgets import QLineEdit, QWidget

from estimation.analysis.describe import ColumnFacts
from estimation.data.levels import find_level
from estimation.data.preparing.conditions import holds
from estimation.data.preparing.steps import TEST_WORDS, Condition, Filter, Step, Test, YesNo
from estimation.data.table import find_name
from estimation.errors import InputError
from estimation.phrases import quoted
from gui.dialogs.prepare.step_dialog import Setting, StepDialog
from gui.widgets.basics import column, holding, label, named, row, scrolling, tool
from gui.widgets.fields import Picker, column_options, typable, typed_number
from gui.widgets.name_ticks import NameTicks

_FOR_LEVELS: tuple[Test, ...] = ("is", "is_not", "missing", "not_missing")


def among_levels(values: Sequence[str | float], levels: tuple[str, ...]) -> set[str]:
    return {levels[place] for value in values if (place := find_level(value, levels)) is not None}


def as_typed(value: str | float) -> str:
    return value if isinstance(value, str) else typable(value)


class ConditionEditor(QWidget):
    def __init__(self, facts: dict[str, ColumnFacts], name: str) -> None:
        super().__init__()
        self._facts = facts
        self.column = Picker("Column", column_options(each.column for each in facts.values()), letters=16)
        self.column.show_value(name)
        self.test = Picker("Test", letters=11)
        self.levels = NameTicks("Levels")
        self.first, self.second = named(QLineEdit(), "Value"), named(QLineEdit(), "Upper value")
        self._and = label("and")
        values = column(row(self.first, self._and, self.second), self.levels, None, spacing=0)
        self.setLayout(row(column(self.column, None), column(self.test, None), (values, 1)))
        self.column.picked.connect(self._show_tests)
        self.test.picked.connect(self._show_values)
        self._show_tests()

    @property
    def _chosen(self) -> ColumnFacts:
        return self._facts[self.column.value]

    @property
    def _levels(self) -> tuple[str, ...]:
        return self._chosen.levels or () if self._chosen.kind == "categories" else ()

    def show_condition(self, condition: Condition) -> None:
        """If its column has gone, the rest stays as it is, for the user to choose another."""
        names = list(self._facts)
        if (place := find_name(condition.column, names)) is None:
            return
        self.column.show_value(names[place])
        self._show_tests()
        self.test.show_value(condition.test)
        self.levels.show_names(self._levels, among_levels(condition.values, self._levels))
        texts = list(map(as_typed, condition.values))
        self.first.setText("".join(texts[:1]) if condition.test == "between" else "; ".join(texts))
        self.second.setText("".join(texts[1:2]) if condition.test == "between" else "")
        self._show_values()

    def condition(self) -> Condition:
        name, test, kind = self.column.value, self.test.value, self._chosen.kind
        values: tuple[str | float, ...] = ()
        if not self.levels.isHidden():
            values = self.levels.ticked()
            if not values:
                raise InputError(f"Tick at least one level of {quoted(name)}.")
        elif not self.first.isHidden():
            fields = [field for field in (self.first, self.second) if not field.isHidden()]
            texts = [part.strip() for field in fields for part in field.text().split(";")]
            values = tuple(map(typed_number, texts)) if kind == "number" else tuple(texts)
        condition = Condition(name, test or "is", values)
        holds(condition, self._chosen.column.take(np.arange(1)))  # refuses a date that is not one
        return condition

    def focus_value(self) -> None:
        (self.first if self.levels.isHidden() else self.levels).setFocus()

    def _show_tests(self) -> None:
        facts = self._chosen
        tests = _FOR_LEVELS if facts.kind == "categories" else tuple(TEST_WORDS)
        few = facts.kind == "categories" or len(facts.levels or "many") < 3
        self.test.show_options([(TEST_WORDS[test], test) for test in tests], "is" if few else ">=")
        self.levels.show_names(self._levels)
        for field in (self.first, self.second):
            field.setPlaceholderText("2024-12-31" if facts.kind == "date" else "")
        self._show_values()

    def _show_values(self) -> None:
        needed = self.test.value not in ("missing", "not_missing")
        self.levels.setVisible(needed and bool(self._levels))
        self.first.setVisible(needed and not self._levels)
        for part in (self._and, self.second):
            part.setVisible(self.test.value == "between")


def _conditions(
    dialog: StepDialog, title: str, step: Filter | YesNo | None
) -> Callable[[], tuple[tuple[Condition, ...], Literal["all", "any"]]]:
    match = dialog.add(title, Picker("Match", [("all of these", "all"), ("any of these", "any")]))
    match.show_value(step.match if step else "all")
    editors: list[ConditionEditor] = []
    lines = column()

    def add() -> ConditionEditor:
        def remove() -> None:
            editors.remove(editor)
            line.deleteLater()

        editor = ConditionEditor(dialog.setting.facts, dialog.setting.name)
        line = holding(row((editor, 1), column(tool("Remove this condition", remove, "remove"), None)))
        editors.append(editor)
        lines.addWidget(line)
        editor.column.setFocus()
        return editor

    def read() -> tuple[tuple[Condition, ...], Literal["all", "any"]]:
        if not editors:
            raise InputError("Add at least one condition.")
        return tuple(editor.condition() for editor in editors), match.value

    for condition in step.conditions if step else ():
        add().show_condition(condition)
    first = editors[0] if editors else add()
    dialog.body.addWidget(scrolling(holding(column(lines, row(tool("Add a condition", add), None), None))), 1)
    dialog.resize(680, 400)
    first.focus_value()
    return read


def ask_filter(setting: Setting, step: Filter | None = None) -> None:
    about = "A row with a missing value passes no test except “is missing”. The file itself is not changed."
    dialog = StepDialog(setting, "Filter rows", about, "Filter")
    conditions = _conditions(dialog, "Keep rows that meet", step)
    dialog.ask_step(lambda: Filter(*conditions()))


def ask_yes_no(setting: Setting, step: YesNo | None = None) -> None:
    about = "Other rows get “no”. A row stays missing where a missing value could change the answer."
    dialog = StepDialog(setting, "Make a yes/no column", about, "Make it")
    into = dialog.new_name(step.into if step else f"{setting.name}_yes")
    conditions = _conditions(dialog, "Yes where a row meets", step)

    def read() -> Step:
        (first, *more), match = conditions()
        return YesNo(into(), first, tuple(more), match)

    dialog.ask_step(read)

"""Conditions built from controls, for a filter and for a yes/no column."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QTreeWidgetItem, QWidget

from estimation.analysis.describe import ColumnFacts
from estimation.data.preparing.conditions import holds
from estimation.data.preparing.prepare import check_new_name
from estimation.data.preparing.steps import TEST_WORDS, Condition, Filter, Step, Test, YesNo
from estimation.errors import InputError
from estimation.phrases import quoted
from gui.widgets.basics import column, holding, label, named, row, scrolling, tip, tool
from gui.widgets.fields import Picker, column_options, typed_number
from gui.widgets.form import FormDialog
from gui.widgets.search import FEWEST_TO_SEARCH, SearchBox
from gui.widgets.tick_list import TickList, is_ticked, set_ticked

Facts = dict[str, ColumnFacts]
_FOR_LEVELS: tuple[Test, ...] = ("is", "is_not", "missing", "not_missing")


class LevelTicks(TickList):
    def __init__(self) -> None:
        super().__init__("Levels")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._items: dict[str, QTreeWidgetItem] = {}
        self.search = SearchBox("Search the levels", self._filter)

    def show_levels(self, levels: tuple[str, ...]) -> None:
        self.search.clear()
        self.clear()
        self._items = {level: QTreeWidgetItem(self, [level]) for level in levels}
        for level, item in self._items.items():
            set_ticked(item, False)
            item.setToolTip(0, tip(level))
        self.setFixedHeight(min(max(len(levels), 2), 9) * max(self.sizeHintForRow(0), 18) + 6)

    def ticked(self) -> tuple[str, ...]:
        return tuple(level for level, item in self._items.items() if is_ticked(item))

    def _filter(self) -> None:
        for level, item in self._items.items():
            item.setHidden(not (is_ticked(item) or self.search.finds(level)))


class ConditionEditor(QWidget):
    def __init__(self, facts: Facts, name: str) -> None:
        super().__init__()
        self._facts = facts
        self.column = Picker("Column", column_options(each.column for each in facts.values()), letters=16)
        self.column.show_value(name)
        self.test = Picker("Test", letters=11)
        self.levels = LevelTicks()
        self.first, self.second = named(QLineEdit(), "Value"), named(QLineEdit(), "Upper value")
        self._and = label("and")
        values = column(row(self.first, self._and, self.second), self.levels.search, self.levels, None, spacing=0)
        self.setLayout(row(column(self.column, None), column(self.test, None), (values, 1)))
        self.column.picked.connect(self._show_tests)
        self.test.picked.connect(self._show_values)
        self._show_tests()

    @property
    def _chosen(self) -> ColumnFacts:
        return self._facts[self.column.value]

    def condition(self) -> Condition:
        name, test, kind = self.column.value, self.test.value, self._chosen.kind
        values: tuple[str | float, ...] = ()
        if not self.levels.isHidden():
            values = self.levels.ticked()
            if not values:
                raise InputError(f"Tick at least one level of {quoted(name)}.")
        elif not self.first.isHidden():
            texts = [field.text().strip() for field in (self.first, self.second) if not field.isHidden()]
            values = tuple(map(typed_number, texts)) if kind == "number" else tuple(texts)
        condition = Condition(name, test, values)
        holds(condition, self._chosen.column.take(np.arange(1)))  # refuses a date that is not one
        return condition

    def focus_value(self) -> None:
        (self.first if self.levels.isHidden() else self.levels).setFocus()

    def _show_tests(self) -> None:
        facts = self._chosen
        tests = _FOR_LEVELS if facts.kind == "categories" else tuple(TEST_WORDS)
        few = facts.kind == "categories" or len(facts.levels or "many") < 3
        self.test.show_options([(TEST_WORDS[test], test) for test in tests], "is" if few else ">=")
        self.levels.show_levels(facts.levels or () if facts.kind == "categories" else ())
        for field in (self.first, self.second):
            field.setPlaceholderText("2024-12-31" if facts.kind == "date" else "")
        self._show_values()

    def _show_values(self) -> None:
        test = self.test.value
        needed, ticking = test not in ("missing", "not_missing"), self.levels.topLevelItemCount() > 0
        self.levels.setVisible(needed and ticking)
        self.levels.search.setVisible(needed and self.levels.topLevelItemCount() >= FEWEST_TO_SEARCH)
        self.first.setVisible(needed and not ticking)
        for part in (self._and, self.second):
            part.setVisible(test == "between")


def ask_filter(parent: QWidget, facts: Facts, name: str, use: Callable[[Step], None]) -> None:
    about = "A row with a missing value passes no test except “is missing”. The file itself is not changed."
    dialog = FormDialog(parent, "Filter rows", about, "Filter")
    match = dialog.add("Keep rows that meet", Picker("Match", [("all of these", "all"), ("any of these", "any")]))
    editors: list[ConditionEditor] = []
    lines = column()

    def add() -> None:
        def remove() -> None:
            editors.remove(editor)
            line.deleteLater()

        editor = ConditionEditor(facts, name)
        line = holding(row((editor, 1), column(tool("Remove this condition", remove, "remove"), None)))
        editors.append(editor)
        lines.addWidget(line)
        editor.column.setFocus()

    def read() -> Step:
        if not editors:
            raise InputError("Add at least one condition.")
        return Filter(tuple(editor.condition() for editor in editors), match.value)

    add()
    dialog.body.addWidget(scrolling(holding(column(lines, row(tool("Add a condition", add), None), None))), 1)
    dialog.resize(680, 380)
    editors[0].focus_value()
    dialog.ask(read, use)


def ask_yes_no(parent: QWidget, facts: Facts, name: str, use: Callable[[Step], None]) -> None:
    dialog = FormDialog(
        parent, "Make a yes/no column", "Other rows get “no”, and missing values stay missing.", "Make it"
    )
    into = new_name_field(dialog, facts, f"{name}_yes")
    editor = dialog.add("Yes where", ConditionEditor(facts, name))
    dialog.resize(680, 220)
    editor.focus_value()
    dialog.ask(lambda: YesNo(into(), editor.condition()), use)


def new_name_field(dialog: FormDialog, taken: Facts, suggestion: str, title: str = "New column") -> Callable[[], str]:
    field = dialog.add(title, QLineEdit(suggestion))
    field.selectAll()

    def read() -> str:
        check_new_name(field.text().strip(), list(taken))
        return field.text().strip()

    return read

"""The editor of a formula column: columns and functions by click, a preview, and the place of an error."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QLineEdit, QMenu

from estimation.data.preparing.formula_syntax import LONGEST, FormulaError, parse, spelled_name
from estimation.data.preparing.formulas import FUNCTIONS, calculate
from estimation.data.preparing.steps import Formula, Step
from estimation.data.table import Column, NumberColumn, Table
from estimation.report.numbers import short
from estimation.report.table import Cell, Heading, ResultTable
from gui.dialogs.prepare.step_dialog import Setting, StepDialog
from gui.widgets.basics import add_action, label, row, tool, with_menu
from gui.widgets.fields import Picker, column_options
from gui.widgets.result_view import ResultView

_ROWS_SHOWN, _COLUMNS_SHOWN = 6, 4


class FormulaDialog(StepDialog):
    def __init__(self, setting: Setting, step: Formula | None = None) -> None:
        about = (
            'As in a spreadsheet: weight / (height / 100)^2, or IF(smoker = "yes", packs, 0). Missing gives missing.'
        )
        super().__init__(setting, "Calculate a column", about, "Make it")
        first_rows = np.arange(min(len(setting.table), _ROWS_SHOWN))
        self._head = Table(tuple(each.take(first_rows) for each in setting.table.columns))
        self._into = self.new_name(step.into if step else "")
        self.formula = self.add("Formula", QLineEdit(maxLength=LONGEST + 1))
        self.formula.textChanged.connect(self._preview)
        columns = Picker("Insert a column", [("Insert a column…", None), *column_options(self._head.columns)], 18)
        columns.picked.connect(partial(self._insert_column, columns))
        self.form.addRow("", row(columns, with_menu(tool("Insert a function ▾"), self._offer_functions), None))
        self.hint, self.preview = label(role="muted", wrap=True), ResultView("Preview")
        policy = self.preview.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # or the controls would jump at each keystroke
        self.preview.setSizePolicy(policy)
        self.body.addWidget(self.hint)
        self.body.addWidget(self.preview, 1)
        self.resize(680, 400)
        self.formula.setText(step.formula if step else "")
        self.ask_step(self._step)

    def _insert_column(self, picker: Picker, name: str | None) -> None:
        picker.show_value(None)
        if name is not None:
            self._insert(spelled_name(name))

    def _offer_functions(self, menu: QMenu) -> None:
        for name, function in FUNCTIONS.items():
            add_action(menu, function.usage, partial(self._insert, f"{name}()", 1))

    def _insert(self, text: str, back: int = 0) -> None:
        self.formula.insert(text)
        self.formula.cursorBackward(False, back)
        self.formula.setFocus()

    def _preview(self) -> None:
        try:
            tree = parse(self.formula.text())
            result, _ = calculate(tree, self._head, "Result")
        except FormulaError as error:
            self.hint.setText(str(error) if self.formula.text().strip() else "")
            self.preview.hide()
            return
        used = list(dict.fromkeys(self._head.column(each.text) for each in tree.columns()))
        columns = [*used[:_COLUMNS_SHOWN], result]
        rows = tuple(tuple(_cell(each, at) for each in columns) for at in range(len(self._head)))
        self.hint.setText("The first rows:")
        self.notices.show_notices([])
        self.preview.show()
        self.preview.show_table(ResultTable("Preview", tuple(Heading(each.name) for each in columns), rows))

    def _step(self) -> Step:
        try:
            calculate(parse(self.formula.text()), self._head, "")
        except FormulaError as error:
            self.formula.setFocus()
            self.formula.setSelection(min(error.place, max(len(self.formula.text()) - 1, 0)), 1)
            raise
        return Formula(self._into(), self.formula.text().strip())


def _cell(column: Column, row: int) -> Cell:
    if column.missing()[row]:
        return Cell("missing")
    return Cell(short(float(column.values[row])) if isinstance(column, NumberColumn) else column.cell(row))


def ask_ratio(setting: Setting) -> None:
    dialog = StepDialog(setting, "Make a ratio", "Dividing by zero gives a missing value.", "Make it")
    above, below = _two_columns(dialog, "number", "Divide", "By")
    factors = [("Nothing", ""), ("100, for a percentage", " * 100"), ("1,000", " * 1000")]
    powers = [
        ("As it is", "{}"),
        ("Squared, as metres are for BMI", "{}^2"),
        ("From cm to metres, squared", "({} / 100)^2"),
    ]
    power = dialog.add("Taken", Picker("Taken", powers))
    factor = dialog.add("Multiply by", Picker("Multiply by", factors))
    into = dialog.new_name(f"{setting.name}_ratio")
    dialog.ask_step(lambda: Formula(into(), f"{above()} / {power.value.format(below())}{factor.value}"))


def ask_time_between(setting: Setting) -> None:
    about = "A year has 365.25 days, and a month a twelfth of that. Fractions are kept."
    dialog = StepDialog(setting, "Time between two dates", about, "Make it")
    start, end = _two_columns(dialog, "date", "From", "To")
    units = [("Days", "{}"), ("Weeks", "({}) / 7"), ("Months", "({}) / 30.4375"), ("Years", "({}) / 365.25")]
    unit = dialog.add("In", Picker("In", [*units, ("Hours", "({}) * 24")]))
    into = dialog.new_name("time_between")
    dialog.ask_step(lambda: Formula(into(), unit.value.format(f"{end()} - {start()}")))


def _two_columns(dialog: StepDialog, kind: str, *titles: str) -> list[Callable[[], str]]:
    """Each as a formula spells it. The first starts as the chosen column, and the second as the one after it."""
    names = dialog.setting.names_of(kind)
    pickers = [Picker(title, column_options(map(dialog.setting.table.column, names)), 20) for title in titles]
    for place, picker in enumerate(pickers, names.index(dialog.setting.name)):
        dialog.add(picker.accessibleName(), picker).show_value(names[place % len(names)])
    return [partial(lambda picker: spelled_name(picker.value), picker) for picker in pickers]

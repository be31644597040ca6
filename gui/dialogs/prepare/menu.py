"""The changes that can be made to one column, and the short dialogs that most of them need."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from estimation.data.preparing import steps
from estimation.data.preparing.steps import Step
from estimation.errors import InputError
from gui.dialogs.prepare.conditions import Facts, LevelTicks, ask_filter, ask_yes_no, new_name_field
from gui.dialogs.prepare.formula import FormulaDialog
from gui.dialogs.prepare.levels import LevelsDialog
from gui.widgets.basics import add_action
from gui.widgets.fields import NumberField, Picker, typed_number
from gui.widgets.form import FormDialog


def _typed_list(field: QLineEdit) -> list[str]:
    """Split at semicolons, and at commas with a space, so that 2,5 stays one number."""
    parts = [part.strip() for part in re.split(r";|,\s", field.text()) if part.strip()]
    if not parts:
        raise InputError("Type at least one value.")
    return parts


class ColumnChanges:
    def __init__(self, parent: QWidget, facts: Facts, name: str, use: Callable[[Step], None]) -> None:
        self._parent, self._all, self._name, self._use = parent, facts, name, use
        self._facts = facts[name]

    def offer(self, menu: QMenu) -> None:
        name, kind, levels, use = self._name, self._facts.kind, self._facts.levels, self._use
        add_action(menu, "Filter rows…", partial(ask_filter, self._parent, self._all, name, use))
        add_action(menu, "Treat values as missing…", self._set_missing)
        if levels and kind != "date":
            add_action(menu, "Merge, rename or order levels…", lambda: LevelsDialog(self._parent, name, levels, use))
        menu.addSeparator()
        add_action(menu, "Calculate a column…", lambda: FormulaDialog(self._parent, self._all, use))
        add_action(menu, "Make a yes/no column…", partial(ask_yes_no, self._parent, self._all, name, use))
        if kind == "number":
            add_action(menu, "Cut into bands…", self._cut)
            add_action(menu, "Centre or rescale…", self._rescale)
        if kind == "date":
            for part in ("year", "month"):
                add_action(menu, f"Take the {part}", partial(use, steps.DatePart(name, f"{name}_{part}", part)))
        menu.addSeparator()
        types = menu.addMenu("Read as")
        if kind == "categories":
            add_action(types, "Numbers with a decimal point", partial(use, steps.AsNumbers(name, ".")))
            add_action(types, "Numbers with a decimal comma", partial(use, steps.AsNumbers(name, ",")))
        else:
            add_action(types, "Categories", partial(use, steps.AsCategories(name)))
        if kind != "date":
            add_action(types, "Dates…", self._read_dates)
        add_action(menu, "Rename…", self._rename)
        add_action(menu, "Label…", self._label)

    def _dialog(self, title: str, about: str = "") -> FormDialog:
        return FormDialog(self._parent, f"{title}: {self._name}", about, "Apply")

    def _rename(self) -> None:
        dialog = self._dialog("Rename")
        name = new_name_field(dialog, self._all, self._name, "Name")
        dialog.ask(lambda: steps.Rename(self._name, name()), self._use)

    def _label(self) -> None:
        dialog = self._dialog("Label", "Tables and plots show the label in place of the name.")
        field = dialog.add("Label", QLineEdit(self._facts.column.label))
        dialog.ask(lambda: steps.Label(self._name, field.text().strip()), self._use)

    def _set_missing(self) -> None:
        dialog = self._dialog("Missing values", "Codes such as 999 or “refused” that stand for no answer.")
        if self._facts.kind == "categories" and self._facts.levels:
            ticks = dialog.add("Levels", LevelTicks())
            ticks.show_levels(self._facts.levels)
            values: Callable[[], tuple[str | float, ...]] = ticks.ticked
        else:
            field = dialog.add("Values", QLineEdit(placeholderText="999; -1"))

            def values() -> tuple[str | float, ...]:
                return tuple(map(self._as_value, _typed_list(field)))

        def read() -> Step:
            if not values():
                raise InputError("Tick at least one level.")
            return steps.SetMissing(self._name, values())

        dialog.ask(read, self._use)

    def _as_value(self, text: str) -> str | float:
        """A word in a column of numbers names a stray cell."""
        is_numeric = self._facts.kind == "number" and re.fullmatch(r"[-+−\d.,\s]*\d[\d.,\s]*", text)
        return typed_number(text) if is_numeric else text

    def _cut(self) -> None:
        dialog = self._dialog(
            "Cut into bands",
            "Each value starts a band: 30; 50 gives under 30, 30 to under 50, and 50 and over.",
        )
        cuts = dialog.add("Cut at", QLineEdit(placeholderText="30; 50"))
        into = new_name_field(dialog, self._all, f"{self._name}_band")
        dialog.ask(lambda: steps.Bands(self._name, into(), tuple(map(typed_number, _typed_list(cuts)))), self._use)

    def _rescale(self) -> None:
        dialog = self._dialog(
            "Centre or rescale",
            "The mean and standard deviation are those of the rows left by earlier steps.",
        )

        def amount(title: str, options: list[tuple[str, str | float]], start: float) -> Callable[[], Any]:
            picker = dialog.add(title, Picker(title, [*options, ("This number:", None)]))
            field = dialog.add("", NumberField(f"{title} this number", start))
            dialog.form.setRowVisible(field, False)
            picker.picked.connect(lambda value: dialog.form.setRowVisible(field, value is None))
            return lambda: field.number() if picker.value is None else picker.value

        subtract = amount("Subtract", [("The mean", "mean"), ("Nothing", 0.0)], 0)
        divide = amount("Divide by", [("Nothing", 1.0), ("The standard deviation", "sd")], 10)
        into = new_name_field(dialog, self._all, f"{self._name}_scaled")
        dialog.ask(lambda: steps.Rescale(self._name, into(), subtract(), divide()), self._use)

    def _read_dates(self) -> None:
        from estimation.data.reading.types.dates import DATE_FORMATS

        column = self._facts.column
        cells = dict.fromkeys(filter(None, map(column.cell, range(min(len(column), 200)))))
        about = f"The column holds {'; '.join(list(cells)[:3])}. How would it write 31 January 2024?"
        dialog = self._dialog("Read as dates", about)
        picker = dialog.add("Format", Picker("Format", list(DATE_FORMATS.items())))
        picker.setPlaceholderText("Choose…")
        picker.show_value(None)

        def read() -> Step:
            if picker.value is None:
                raise InputError("Choose a format. LogitLab never guesses between day and month.")
            return steps.AsDates(self._name, picker.value)

        dialog.ask(read, self._use)

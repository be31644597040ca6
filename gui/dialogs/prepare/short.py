"""The steps that need only a control or two."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit

from estimation.data.preparing import steps
from estimation.data.preparing.rows import repeats
from estimation.data.preparing.steps import Step
from estimation.errors import InputError
from estimation.phrases import counted
from gui.dialogs.prepare.conditions import among_levels, as_typed
from gui.dialogs.prepare.step_dialog import Setting, StepDialog
from gui.widgets.basics import label
from gui.widgets.fields import NumberField, Picker, typed_number
from gui.widgets.name_ticks import NameTicks


def _dialog(setting: Setting, title: str, about: str = "") -> StepDialog:
    return StepDialog(setting, f"{title}: {setting.name}", about)


def _list_field(values: tuple[str | float, ...], example: str) -> QLineEdit:
    return QLineEdit("; ".join(map(as_typed, values)), placeholderText=example)


def _typed_list(field: QLineEdit) -> list[str]:
    """Split at semicolons, and at commas with a space, so that 2,5 stays one number."""
    parts = [part.strip() for part in re.split(r";|,\s", field.text()) if part.strip()]
    if not parts:
        raise InputError("Type at least one value.")
    return parts


def _picker(dialog: StepDialog, title: str, options: list[tuple[str, Any]], current: Any) -> Picker:
    picker = dialog.add(title, Picker(title, options))
    picker.show_value(current)
    return picker


def _or_typed(dialog: StepDialog, picker: Picker, field: QLineEdit, title: str = "") -> None:
    """The field shows while the picker's value is None."""
    dialog.add(title, field)
    dialog.form.setRowVisible(field, picker.value is None)
    picker.picked.connect(lambda value: dialog.form.setRowVisible(field, value is None))


def ask_rename(setting: Setting, step: steps.Rename | None = None) -> None:
    dialog = _dialog(setting, "Rename")
    name = dialog.new_name(step.name if step else setting.name, "Name")
    dialog.ask_step(lambda: steps.Rename(setting.name, name()))


def ask_label(setting: Setting, step: steps.Label | None = None) -> None:
    dialog = _dialog(setting, "Label", "Tables and plots show the label in place of the name.")
    field = dialog.add("Label", QLineEdit(step.label if step else setting.chosen.column.label))
    dialog.ask_step(lambda: steps.Label(setting.name, field.text().strip()))


def ask_missing(setting: Setting, step: steps.SetMissing | None = None) -> None:
    dialog = _dialog(setting, "Missing values", "Codes such as 999 or “refused” that stand for no answer.")
    facts, earlier = setting.chosen, step.values if step else ()

    def as_value(text: str) -> str | float:
        """A word in a column of numbers names a stray cell."""
        is_numeric = facts.kind == "number" and re.fullmatch(r"[-+−\d.,\s]*\d[\d.,\s]*", text)
        return typed_number(text) if is_numeric else text

    def read() -> Step:
        values = ticks.ticked() if ticks else tuple(map(as_value, _typed_list(field)))
        if not values:
            raise InputError("Tick at least one level.")
        return steps.SetMissing(setting.name, values, also=others())

    ticks = None
    if facts.kind == "categories" and facts.levels:
        absent = tuple(as_typed(value) for value in earlier if not among_levels([value], facts.levels))
        levels = (*facts.levels, *absent)
        ticks = dialog.add("Levels", NameTicks("Levels", levels, among_levels(earlier, levels)))
    else:
        field = dialog.add("Values", _list_field(earlier, "999; -1"))
    others = dialog.other_columns(step, *(["date"] if facts.kind == "date" else ["number", "categories"]))
    dialog.ask_step(read)


def ask_missing_level(setting: Setting, step: steps.MissingAsLevel | None = None) -> None:
    about = (
        "Rows without a value then stay in the model. This suits prediction, and an answer that was declined; "
        "for a confounder it can bias the other odds ratios."
    )
    dialog = _dialog(setting, "Missing as a level", about)
    field = dialog.add("Name of the level", QLineEdit((step or steps.MissingAsLevel("")).level))
    others = dialog.other_columns(step, setting.chosen.kind)
    dialog.ask_step(lambda: steps.MissingAsLevel(setting.name, field.text().strip(), also=others()))


def ask_bands(setting: Setting, step: steps.Bands | None = None) -> None:
    about = "Each cut starts a band: 30; 50 gives under 30, 30 to under 50, and 50 and over. Equal values share a band."
    dialog, groups = _dialog(setting, "Cut into bands", about), step.groups if step else None
    names = {2: "the median", 3: "tertiles", 4: "quartiles", 5: "quintiles", 10: "deciles"}
    options = [(f"{count} of equal size, at {names.get(count, 'quantiles')}", count) for count in {groups or 2, *names}]
    how = _picker(
        dialog, "Bands", [("At values that I type", None), *sorted(options, key=lambda each: each[1])], groups
    )
    _or_typed(dialog, how, cuts := _list_field(step.cuts if step else (), "30; 50"), "Cut at")
    into = dialog.new_name(step.into if step else f"{setting.name}_band")
    cuts.setFocus()

    def read() -> Step:
        typed = () if how.value else tuple(map(typed_number, _typed_list(cuts)))
        return steps.Bands(setting.name, into(), typed, how.value)

    dialog.ask_step(read)


def ask_rescale(setting: Setting, step: steps.Rescale | None = None) -> None:
    about = "The mean and standard deviation are those of the rows left by earlier steps."
    dialog = _dialog(setting, "Centre or rescale", about)
    step = step or steps.Rescale(setting.name, f"{setting.name}_scaled", "mean")

    def amount(title: str, options: dict[str, str | float], now: str | float, start: float) -> Callable[[], Any]:
        is_typed = now not in options.values()
        picker = _picker(dialog, title, [*options.items(), ("This number:", None)], None if is_typed else now)
        _or_typed(dialog, picker, field := NumberField(f"{title} this number", float(now) if is_typed else start))
        return lambda: field.number() if picker.value is None else picker.value

    subtract = amount("Subtract", {"The mean": "mean", "Nothing": 0.0}, step.subtract, 0)
    divide = amount("Divide by", {"Nothing": 1.0, "The standard deviation": "sd"}, step.divide, 10)
    into = dialog.new_name(step.into)
    dialog.ask_step(lambda: steps.Rescale(setting.name, into(), subtract(), divide()))


def ask_date_part(setting: Setting, step: steps.DatePart) -> None:
    dialog = _dialog(setting, "Part of a date")
    part = _picker(dialog, "Take", [("The year", "year"), ("The month", "month")], step.part)
    into = dialog.new_name(step.into)
    dialog.ask_step(lambda: steps.DatePart(setting.name, into(), part.value))


def ask_type(setting: Setting, step: steps.AsNumbers | steps.AsCategories | None = None) -> None:
    dialog = _dialog(setting, "Read as")
    options = [("Categories", None), ("Numbers with a decimal point", "."), ("Numbers with a decimal comma", ",")]
    is_text = setting.chosen.kind == "categories"
    mark = _picker(dialog, "Read as", options, getattr(step, "decimal", None) if step else "." if is_text else None)
    others = dialog.other_columns(step, "number", "categories", "date", unfolded=True)

    def read() -> Step:
        kind = steps.AsCategories if mark.value is None else partial(steps.AsNumbers, decimal=mark.value)
        return kind(setting.name, also=others())

    dialog.ask_step(read)


def ask_dates(setting: Setting, step: steps.AsDates | None = None) -> None:
    from estimation.data.reading.types.dates import DATE_FORMATS

    column = setting.chosen.column
    cells = dict.fromkeys(filter(None, map(column.cell, range(min(len(column), 200)))))
    about = f"The column holds {'; '.join(list(cells)[:3])}. How would it write 31 January 2024?"
    dialog = _dialog(setting, "Read as dates", about)
    picker = dialog.add("Format", Picker("Format", list(DATE_FORMATS.items())))
    picker.setPlaceholderText("Choose…")
    picker.show_value(step and step.format)
    others = dialog.other_columns(step, "number", "categories")

    def read() -> Step:
        if picker.value is None:
            raise InputError("Choose a format. LogitLab never guesses between day and month.")
        is_lenient = bool(step and step.others_missing and step.format == picker.value)
        return steps.AsDates(setting.name, picker.value, is_lenient, also=others())

    dialog.ask_step(read)


def ask_duplicates(setting: Setting, step: steps.Distinct | None = None) -> None:
    about = (
        "The first of each stays. Tick the columns that tell cases apart, such as an ID, or none to compare every "
        "column. Without an ID, different cases can agree by chance."
    )
    dialog = StepDialog(setting, "Remove duplicate rows", about, "Remove them")
    ticks = NameTicks("Columns to compare", setting.table.names, setting.spelled(step.columns if step else ()))
    count = label(wrap=True)

    def preview() -> None:
        asked = steps.Distinct(ticks.ticked())
        dialog.work_out(
            lambda: f"This removes {repeats(setting.table, asked).sum():,} of {counted(len(setting.table), 'row')}.",
            lambda found: count.setText(str(found)),
        )

    for part in (ticks, count):
        dialog.body.addWidget(part)
    ticks.changed.connect(preview)
    preview()
    dialog.ask_step(lambda: steps.Distinct(ticks.ticked()))

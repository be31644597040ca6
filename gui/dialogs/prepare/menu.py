"""The changes that can be made from one column, and the dialog in which each kind of step is edited."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu

from estimation.data.preparing import steps
from gui.dialogs.prepare import short
from gui.dialogs.prepare.conditions import ask_filter, ask_yes_no
from gui.dialogs.prepare.formula import FormulaDialog, ask_ratio, ask_time_between
from gui.dialogs.prepare.levels import LevelsDialog
from gui.dialogs.prepare.rare_levels import RareLevelsDialog
from gui.dialogs.prepare.scale import ScaleDialog
from gui.dialogs.prepare.step_dialog import Setting
from gui.widgets.basics import add_action

# The other steps answer a question, and have nothing to change.
EDITORS: dict[type, Callable[[Setting, Any], object]] = {
    steps.Filter: ask_filter,
    steps.Distinct: short.ask_duplicates,
    steps.YesNo: ask_yes_no,
    steps.Rename: short.ask_rename,
    steps.Label: short.ask_label,
    steps.SetMissing: short.ask_missing,
    steps.MissingAsLevel: short.ask_missing_level,
    steps.GroupRare: RareLevelsDialog,
    steps.Levels: LevelsDialog,
    steps.AsNumbers: short.ask_type,
    steps.AsCategories: short.ask_type,
    steps.AsDates: short.ask_dates,
    steps.Bands: short.ask_bands,
    steps.Rescale: short.ask_rescale,
    steps.DatePart: short.ask_date_part,
    steps.Formula: FormulaDialog,
    steps.Scale: ScaleDialog,
}


def offer_changes(menu: QMenu, setting: Setting) -> None:
    name, facts, use = setting.name, setting.chosen, setting.use
    kind = facts.kind

    def offer(text: str, ask: Callable[[Setting], object], applies: object = True, within: QMenu = menu) -> None:
        if applies:
            add_action(within, text, partial(ask, setting))

    offer("Filter rows…", ask_filter)
    offer("Remove duplicate rows…", short.ask_duplicates)
    menu.addSeparator()
    offer("Treat values as missing…", short.ask_missing)
    has_levels = kind == "categories" or (kind == "number" and facts.levels)
    offer("Make missing a level…", short.ask_missing_level, has_levels and facts.column.missing_count)
    offer("Merge, rename or order levels…", LevelsDialog, facts.levels and kind != "date")
    offer("Group rare levels…", RareLevelsDialog, kind != "date")
    menu.addSeparator()
    offer("Calculate a column…", FormulaDialog)
    offer("Make a yes/no column…", ask_yes_no)
    offer("Make a scale from items…", ScaleDialog, kind != "date")
    offer("Make a ratio…", ask_ratio, kind == "number")
    offer("Cut into bands…", short.ask_bands, kind == "number")
    offer("Centre or rescale…", short.ask_rescale, kind == "number")
    offer("Time between two dates…", ask_time_between, kind == "date")
    for part in ("year", "month") if kind == "date" else ():
        add_action(menu, f"Take the {part}", partial(use, steps.DatePart(name, f"{name}_{part}", part)))
    menu.addSeparator()
    types = menu.addMenu("Read as")
    if kind == "categories":
        add_action(types, "Numbers with a decimal point", partial(use, steps.AsNumbers(name, ".")))
        add_action(types, "Numbers with a decimal comma", partial(use, steps.AsNumbers(name, ",")))
    else:
        add_action(types, "Categories", partial(use, steps.AsCategories(name)))
    offer("Dates…", short.ask_dates, kind != "date", types)
    offer("Several columns at once…", short.ask_type, within=types)
    offer("Rename…", short.ask_rename)
    offer("Label…", short.ask_label)

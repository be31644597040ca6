"""Table 1, with the controls that say what it describes and by what."""

from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox

from estimation.analysis.table_one import MOST_GROUPS, TableOneChoice
from estimation.project import stages
from estimation.project.views.view import View
from gui.page import BlockPage
from gui.session import Session
from gui.widgets.basics import holding, label, row
from gui.widgets.fields import Picker, column_options
from gui.widgets.tick_menu import tick_menu


class TableOnePage(BlockPage):
    def __init__(self, session: Session, view: View) -> None:
        self.by, self.tests = Picker("Table 1 by", letters=16), QCheckBox("p-values")
        columns = tick_menu("Columns described", self._offer_columns, lambda names: self._set(columns=names))
        columns.setText("Columns ▾")
        medians = tick_menu(
            "Medians", self._offer_medians, lambda names: self._set(medians=names), "The numbers that show their median"
        )
        super().__init__(
            session,
            view,
            top=holding(row(label("By", "muted"), self.by, columns, medians, self.tests, None, spacing=10)),
        )
        self.by.picked.connect(lambda name: self._set(by=name))
        self.tests.clicked.connect(lambda on: self._set(tests=on))

    @property
    def _choice(self) -> TableOneChoice:
        return self.session.analysis.table_one or TableOneChoice()

    def show_controls(self) -> None:
        found, model = self.session.value(stages.TABLE_ONE), self.session.analysis.model
        options = [
            ("The outcome", model and model.outcome),
            *column_options(self.session.columns_with_levels(MOST_GROUPS)),
        ]
        self.by.show_options(options, found.grouping.name if found else self._choice.by)
        self.tests.setChecked(self._choice.tests)

    def _offer_columns(self) -> tuple[list[str], list[str]]:
        facts, sample = self.session.value(stages.COLUMNS) or {}, self.session.value(stages.SAMPLE)
        usable = [
            name for name, each in facts.items() if each.kind == "number" or (each.levels and each.kind != "date")
        ]
        return list(dict.fromkeys([*usable, *self._choice.columns])), list(
            self._choice.columns or (sample.variables if sample else ())
        )

    def _offer_medians(self) -> tuple[list[str], tuple[str, ...]]:
        found = self.session.value(stages.TABLE_ONE)
        return [each.name for each in found.rows if each.spreads] if found else [], self._choice.medians

    def _set(self, **choices: Any) -> None:
        self.session.set(table_one=replace(self._choice, **choices))

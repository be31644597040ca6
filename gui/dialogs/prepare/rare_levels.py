"""Grouping rare levels, with the rows and events of each in view."""

from PySide6.QtWidgets import QLineEdit

from estimation.analysis.level_sizes import level_sizes
from estimation.data.preparing.steps import GroupRare
from estimation.data.table import Table
from estimation.errors import InputError
from gui.dialogs.prepare.step_dialog import Setting, StepDialog
from gui.widgets.basics import label
from gui.widgets.data_grid import DataGrid
from gui.widgets.fields import NumberField, Picker


class RareLevelsDialog(StepDialog):
    def __init__(self, setting: Setting, step: GroupRare | None = None) -> None:
        about = "In a file that is scored later, levels not seen here join the group too."
        super().__init__(setting, f"Group rare levels: {setting.name}", about)
        step = step or GroupRare(setting.name, least=20)
        rules = [("Levels with at least this many rows", False), ("This many of the commonest levels", True)]
        self.rule = self.add("Keep", Picker("Keep", rules))
        self.rule.show_value(step.most is not None)
        self.number = self.add("Number", NumberField("Number", step.most or step.least, (1, 1e9), whole=True))
        self.other = self.add("Call the rest", QLineEdit(step.level))
        self.summary, self.grid = label(role="muted", wrap=True), DataGrid("Levels and their rows")
        self.body.addWidget(self.summary)
        self.body.addWidget(self.grid, 1)
        for signal in (self.rule.picked, self.number.textChanged, self.other.textChanged):
            signal.connect(self._preview)
        self._preview()
        self.resize(560, 540)
        self.ask_step(self._step)

    def _step(self) -> GroupRare:
        number, name = int(self.number.number()), self.other.text().strip()
        if not name:
            raise InputError("The group needs a name.")
        least, most = (1, number) if self.rule.value else (number, None)
        return GroupRare(self.setting.name, least, most, level=name)

    def _preview(self) -> None:
        try:
            step, table, model = self._step(), self.setting.table, self.setting.model
        except InputError as error:
            self._show(error)
            return
        self.work_out(lambda: level_sizes(table, step, model), self._show)

    def _show(self, found: tuple[str, Table] | InputError) -> None:
        summary, table = (str(found), None) if isinstance(found, InputError) else found
        self.summary.setText(summary)
        self.grid.show_table(table)

"""Changes to the analysis that need a dialog."""

from msgspec.structs import replace
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from estimation.analysis.describe import ColumnFacts, describe_columns
from estimation.data.preparing.prepare import prepare
from estimation.data.preparing.sequence import place_for
from estimation.data.preparing.steps import Step, StepEdit
from estimation.data.table import Table
from estimation.model.spec import Model
from estimation.project import stages
from estimation.project.edits import with_event_fixed
from gui.dialogs.prepare.conditions import ask_filter
from gui.dialogs.prepare.menu import EDITORS, offer_changes
from gui.dialogs.prepare.short import ask_label
from gui.dialogs.prepare.step_dialog import Setting
from gui.dialogs.truth import TruthDialog
from gui.session import Session


class Editing:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session

    def ask_filter(self, name: str) -> None:
        if setting := self._at_the_end(name):
            ask_filter(setting)

    def ask_label(self, name: str) -> None:
        if setting := self._at_the_end(name):
            ask_label(setting)

    def offer_changes(self, menu: QMenu, name: str) -> None:
        if setting := self._at_the_end(name):
            offer_changes(menu, setting)

    def can_edit(self, step: Step) -> bool:
        return type(step) in EDITORS

    def edit_step(self, place: int) -> None:
        """Its dialog offers the columns and levels as they are before that step."""
        project = self._session.project
        earlier, step = project.analysis.prepare[:place], project.analysis.prepare[place]

        def before() -> tuple[Table, dict[str, ColumnFacts], str]:
            table = prepare(project.source.table, earlier)
            return table, describe_columns(table), table.column(getattr(step, "column", table.names[0])).name

        def use(new: Step) -> None:
            self._session.apply(StepEdit((new,), place, 1))

        def ask(found: tuple[Table, dict[str, ColumnFacts], str]) -> None:
            if self._session.project is project and QApplication.activeModalWidget() is None:
                EDITORS[type(step)](Setting(self._window, *found, self._model(), use), step)

        self._session.errands.run(before, ask, kind="step")

    def ask_study_truth(self) -> None:
        study = stages.study_of(self._session.analysis)
        if world := self._session.value(stages.BASE_WORLD):
            dialog = TruthDialog(self._window, "The truth for the study", "Apply", world, study.truth)
            dialog.ask(dialog.truth, lambda truth: self._session.set(study=replace(study, truth=truth)))

    def _model(self) -> Model | None:
        sample, analysis = self._session.value(stages.SAMPLE), self._session.analysis
        return (with_event_fixed(analysis, sample) if sample else analysis).model

    def _at_the_end(self, name: str) -> Setting | None:
        table, facts = self._session.value(stages.TABLE), self._session.value(stages.COLUMNS)
        if table is None or facts is None:
            return None
        return Setting(self._window, table, facts, name, self._model(), self._add_step)

    def _add_step(self, step: Step) -> None:
        self._session.apply(StepEdit((step,), place_for(step, self._session.analysis.prepare)))

"""Changes to the analysis that need a dialog."""

from msgspec.structs import replace
from PySide6.QtWidgets import QMenu, QWidget

from estimation.data.preparing.steps import Step, StepEdit
from estimation.project import stages
from gui.dialogs.prepare.conditions import ask_filter
from gui.dialogs.prepare.menu import ColumnChanges
from gui.dialogs.truth import TruthDialog
from gui.session import Session


class Editing:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session

    def ask_filter(self, name: str) -> None:
        if facts := self._session.value(stages.COLUMNS):
            ask_filter(self._window, facts, name, self._add_step)

    def offer_changes(self, menu: QMenu, name: str) -> None:
        if facts := self._session.value(stages.COLUMNS):
            ColumnChanges(self._window, facts, name, self._add_step).offer(menu)

    def ask_study_truth(self) -> None:
        study = stages.study_of(self._session.analysis)
        if world := self._session.value(stages.BASE_WORLD):
            dialog = TruthDialog(self._window, "The truth for the study", "Apply", world, study.truth)
            dialog.ask(dialog.truth, lambda truth: self._session.set(study=replace(study, truth=truth)))

    def _add_step(self, step: Step) -> None:
        self._session.apply(StepEdit((step,)))

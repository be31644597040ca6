"""Choosing what the model is judged on."""

import dataclasses
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from estimation.analysis.validation.bootstrap import USUAL_SAMPLES
from estimation.analysis.validation.judgement import Way
from estimation.data.dataset import Dataset
from estimation.errors import ImportOptionsError, InputError
from estimation.phrases import quoted
from estimation.project import sources, stages
from estimation.project.analysis import DataSource, Judging
from gui.dialogs.import_options import ImportDialog
from gui.dialogs.prepare.hold_out import HoldOutDialog
from gui.session import Session
from gui.widgets.fields import NumberField
from gui.widgets.form import FormDialog
from gui.widgets.prompts import ask_data_file, show_problem


class Judge(QObject):
    began = Signal()  # on another file

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session

    def ask(self, way: Way) -> None:
        session, judging = self._session, self._session.analysis.judging
        if way == "cross_validation":
            session.set(validation=None)
        elif way == "bootstrap" and judging.bootstrap:
            form = FormDialog(self._window, "Bootstrap", "More samples make the correction steadier, and take longer.")
            count = form.add("Samples", NumberField("Samples", judging.bootstrap, (10, 100_000), whole=True))
            form.ask(lambda: replace(judging, bootstrap=int(count.number())), session.apply)
        elif way == "bootstrap":
            session.apply(Judging(bootstrap=USUAL_SAMPLES))
        elif way == "held_out" and (facts := session.value(stages.COLUMNS)):
            dialog = HoldOutDialog(self._window, facts, judging.hold_out)
            dialog.ask(lambda: Judging(hold_out=dialog.rule()), session.apply)
        elif way == "file" and (path := ask_data_file(self._window, "Choose the file to judge the model on")):
            self._read(DataSource(path=str(path)))

    def offer(self, source: DataSource, other: Dataset) -> None:
        """For a file that was scored, and has the outcome too."""
        text = f"{quoted(source.title)} also holds the outcome. Judge the model on it?"
        box = QMessageBox(QMessageBox.Icon.Question, "LogitLab", text, parent=self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.addButton("Judge the model", QMessageBox.ButtonRole.AcceptRole).clicked.connect(
            lambda: self._use(source, other)
        )
        box.addButton("Not now", QMessageBox.ButtonRole.RejectRole)
        box.open()

    def _read(self, source: DataSource) -> None:
        history = self._session.history

        def use(other: Dataset) -> None:
            if self._session.history is history:  # other work may have opened since
                self._use(source, other)

        def refuse(error: InputError) -> None:
            if isinstance(error, ImportOptionsError):
                dialog = ImportDialog(self._window, source, error)
                dialog.ask(dialog.source, self._read)
            else:
                show_problem(self._window, str(error))

        self._session.errands.run(partial(sources.load, source), use, refuse, kind="step")

    def _use(self, source: DataSource, other: Dataset) -> None:
        project = self._session.project
        analysis = replace(project.analysis, validation=Judging.of_file(source))
        self._session.continue_with(dataclasses.replace(project, analysis=analysis, other=other))
        self.began.emit()

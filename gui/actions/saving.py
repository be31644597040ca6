"""Saving the project, and writing everything else that leaves the window as a file."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox, QWidget

from estimation.analysis.handover.equation import Equation
from estimation.analysis.scoring import score_rows
from estimation.data.dataset import Dataset
from estimation.data.table import Table
from estimation.errors import ImportOptionsError, InputError
from estimation.project import edits, other_file, sources, stages
from estimation.project.analysis import Analysis, DataSource, write_analysis
from estimation.project.archive import SUFFIX, write_project
from estimation.project.imputed import donors_of
from estimation.project.reporting import build_document
from estimation.project.stage import Results
from estimation.report.document import REPORT_KINDS
from estimation.report.figures import Figure
from estimation.report.looks import FigureStyle, FigureTexts
from estimation.report.sentences import scoring_sentence
from estimation.report.writers.calculators.files import CALCULATOR_KINDS, write_calculator
from estimation.report.writers.data import save_table
from estimation.report.writers.scripts.files import SCRIPT_KINDS, write_script
from gui.dialogs.import_options import ImportDialog
from gui.session import Session
from gui.widgets.basics import add_action
from gui.widgets.fields import enter_typed_number
from gui.widgets.prompts import ask_data_file, ask_save_file, remember_file, show_problem

_TABLE_KINDS = {"CSV file": ".csv", "Excel workbook": ".xlsx"}
Button = QMessageBox.StandardButton


def _as_shown(analysis: Analysis, results: Results) -> Analysis:
    try:
        return edits.as_shown(analysis, results.get(stages.FIT, analysis))
    except InputError:  # unfinished work is saved as it stands
        emptied = replace(analysis, scenarios=tuple({} for _ in analysis.scenarios))  # a proportion has no values
        return emptied if analysis.is_proportion else analysis


class Saving(QObject):
    def __init__(self, window: QWidget, session: Session, offer_judging: Callable[[DataSource, Dataset], None]) -> None:
        super().__init__(window)
        self._window, self._session, self._offer_judging = window, session, offer_judging
        session.errands.failed.connect(lambda error: show_problem(window, str(error)))

    @property
    def _stem(self) -> str:
        return Path(self._session.path or self._session.analysis.data.path or "analysis").stem

    def offer(self, menu: QMenu) -> None:
        session = self._session
        add_action(menu, "Save project", self.save_project, help="The data and every choice, in one file")
        add_action(menu, "Save project as…", partial(self.save_project, ask=True))
        menu.addSeparator()
        data = add_action(menu, "Save the data…", self.save_data, help="The rows as prepared, as CSV or Excel")
        data.setEnabled(session.value(stages.TABLE) is not None)
        scoring = menu.addMenu("Save predicted probabilities")
        scoring.setEnabled(session.can_score)
        self.offer_scoring(scoring)
        calculators = menu.addMenu("Save a calculator")
        calculators.setEnabled(scoring.isEnabled())
        self.offer_calculators(calculators)
        fit = None if session.unfinished else session.value(stages.FIT)
        for kind in SCRIPT_KINDS:
            help = "A short program that repeats the fit, with its data beside it"
            reason = fit.inference.why_not("python_script") if fit and SCRIPT_KINDS[kind] == ".py" else ""
            action = add_action(menu, f"Save as {kind}…", partial(self.save_script, kind), help=reason or help)
            action.setEnabled(bool(fit) and not reason)
        add_action(
            menu,
            "Save the choices alone…",
            self.save_analysis,
            help="An analysis file without the data, to rerun from a terminal",
        )

    def save_project(self, ask: bool = False, then: Callable[[], object] | None = None) -> None:
        enter_typed_number(self._window)
        session, history = self._session, self._session.history
        path = None if ask else session.path
        path = path or ask_save_file(self._window, "Save the project", self._stem, {"LogitLab project": SUFFIX})
        if path is None or session.history is not history:  # other work may have opened behind the dialog
            return
        project, results, files = session.project, session.snapshot(), session.writing.files

        def write() -> None:
            write_project(
                project.with_analysis(_as_shown(project.analysis, results)),
                path,
                known=files,
                donors=donors_of(project.analysis, results),
            )

        def saved() -> None:
            session.mark_saved(project, path)
            remember_file(path)
            if then:
                then()

        session.writing.save(path, write, saved, kind="project")

    def before_discarding(self, proceed: Callable[[], object]) -> None:
        """Go on once unsaved work has been saved or given up."""
        enter_typed_number(self._window)
        if not self._session.has_unsaved_changes:
            proceed()
            return
        box = QMessageBox(
            QMessageBox.Icon.Question, "LogitLab", "Save your work as a project first?", parent=self._window
        )
        box.setInformativeText("Otherwise your changes since the last save are lost.")
        box.setStandardButtons(Button.Save | Button.Discard | Button.Cancel)
        box.button(Button.Discard).setText("Don’t save")
        asked_about = self._session.project

        def answered() -> None:
            answer = box.standardButton(box.clickedButton())
            box.deleteLater()
            # Changes made since the question, or during the save, get a question of their own.
            if answer == Button.Save:
                self.save_project(then=partial(self.before_discarding, proceed))
            elif answer == Button.Discard and self._session.project == asked_about:
                proceed()
            elif answer == Button.Discard:
                self.before_discarding(proceed)

        box.finished.connect(answered)
        box.open()

    def save_analysis(self) -> None:
        enter_typed_number(self._window)
        analysis, results, files = self._session.analysis, self._session.snapshot(), self._session.writing.files
        remark = "The pasted data are not in it." if analysis.data.pasted else ""
        if path := ask_save_file(self._window, "Save the choices", self._stem, {"LogitLab analysis": ".json"}):
            self._session.writing.save(
                path, lambda: write_analysis(_as_shown(analysis, results), path, known=files), remark=remark
            )

    def save_data(self) -> None:
        table = self._session.value(stages.TABLE)
        if table is not None and (
            path := ask_save_file(self._window, "Save the data", f"{self._stem}-prepared", _TABLE_KINDS)
        ):
            self._session.writing.save(path, partial(save_table, table, path))

    def save_script(self, kind: str) -> None:
        analysis, fit = self._session.analysis, self._session.value(stages.FIT)
        if fit and (path := ask_save_file(self._window, f"Save as {kind}", self._stem, {kind: SCRIPT_KINDS[kind]})):
            self._session.writing.save(
                path,
                lambda: f"Its rows are in {write_script(fit, analysis.confidence, path, analysis.data.path).name}.",
            )

    def ask_report(self) -> None:
        from gui.dialogs.report import ReportDialog  # with the drawings, which the empty window does without

        def chosen(analysis: Analysis) -> None:
            kind = dialog.kind.value
            self._session.edit(analysis)
            if path := ask_save_file(self._window, "Save the report", self._stem, {kind: REPORT_KINDS[kind]}):
                self.save_report(path)

        enter_typed_number(self._window)
        if self._session.unfinished:
            show_problem(self._window, self._session.unfinished)
            return
        dialog = ReportDialog(self._window, self._session.analysis, self._session.snapshot())
        dialog.finished.connect(partial(self._adopt, dialog.results))
        dialog.ask(dialog.analysis, chosen)

    def _adopt(self, results: Results, _: int) -> None:
        self._session.adopt(results)

    def save_report(self, path: Path) -> None:
        from gui.exporting import write_report

        analysis, results = self._session.analysis, self._session.snapshot()
        self._session.writing.save(
            path,
            lambda: write_report(build_document(analysis, results), path),
            partial(self._session.adopt, results),
            kind="report",
        )

    def copy_figure(self, figure: Figure) -> None:
        from gui.paper.figures import figure_page, image_of

        style, texts = self._session.analysis.figure_style, self._session.analysis.figure_texts
        try:
            QApplication.clipboard().setImage(
                image_of(figure_page(figure, style, texts.get(figure.name, FigureTexts())), 300)
            )
        except InputError as error:
            show_problem(self._window, str(error))

    def ask_figure(self, figure: Figure) -> None:
        from gui.dialogs.figure import FigureDialog
        from gui.paper.figures import FIGURE_KINDS, save_figure

        def chosen(looks: tuple[FigureStyle, FigureTexts]) -> None:
            kind, texts = dialog.kind.value, session.analysis.figure_texts | {figure.name: looks[1]}
            session.set(
                figure_style=looks[0],
                figure_texts={name: each for name, each in texts.items() if each != FigureTexts()},
            )
            if path := ask_save_file(
                self._window,
                "Save the figure",
                "-".join([self._stem, *re.findall(r"\w+", figure.name.lower())[:5]]),
                {kind: FIGURE_KINDS[kind]},
            ):
                session.writing.save(path, partial(save_figure, figure, *looks, path))

        session = self._session
        texts = session.analysis.figure_texts.get(figure.name, FigureTexts())
        dialog = FigureDialog(self._window, figure, session.analysis.figure_style, texts)
        dialog.ask(dialog.looks, chosen)

    def offer_calculators(self, menu: QMenu) -> None:
        for kind in CALCULATOR_KINDS:
            add_action(menu, f"{kind}…", partial(self.save_calculator, kind))

    def save_calculator(self, kind: str) -> None:
        def save(equation: Equation) -> None:
            if path := ask_save_file(
                self._window, "Save the calculator", f"{self._stem}-calculator", {kind: CALCULATOR_KINDS[kind]}
            ):
                self._session.writing.save(
                    path, partial(write_calculator, equation, self._session.analysis.wording, path)
                )

        self._session.errands.run(
            partial(self._session.snapshot().get, stages.EQUATION, self._session.analysis), save, kind="export"
        )

    def offer_scoring(self, menu: QMenu) -> None:
        add_action(menu, "Score these rows…", self.score)
        add_action(menu, "Score another file…", self.score_file)

    def score_file(self) -> None:
        if path := ask_data_file(self._window, "Choose the file to score"):
            self.score(DataSource(path=str(path)))

    def score(self, source: DataSource | None = None) -> None:
        session, project, results = self._session, self._session.project, self._session.snapshot()
        analysis, history = project.analysis, session.history

        def scored() -> tuple[Table, Dataset | None]:
            """Also the other file, if the model could be judged on it."""
            fit = results.get(stages.PREDICTOR, analysis)
            if source is None:
                return score_rows(fit, fit.sample.table, fit.sample.table, analysis.confidence), None
            other = sources.load(source)
            table = other_file.score_file(fit, analysis, project.source.table, other.table)
            return table, other if other_file.has_outcome(fit, analysis, project.source.table, other.table) else None

        def save(found: tuple[Table, Dataset | None]) -> None:
            (table, other), stem = found, Path(source.path).stem if source and source.path else self._stem
            path = ask_save_file(self._window, "Save the scored rows", f"{stem}-scored", _TABLE_KINDS)
            if path and session.writing.may_write(path, source):
                session.writing.save(path, partial(save_table, table, path), remark=scoring_sentence(table))
            if source and other and session.history is history and source != session.analysis.judging.source:
                self._offer_judging(source, other)

        def refuse(error: InputError) -> None:
            if source and isinstance(error, ImportOptionsError):
                dialog = ImportDialog(self._window, source, error)
                dialog.ask(dialog.source, self.score)
            else:
                show_problem(self._window, str(error))

        session.errands.run(scored, save, refuse, kind="export")

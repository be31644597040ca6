"""What the toolbar and the menus do: each asks for what it needs, then hands a new state to the session."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from estimation.analysis.scoring import score_rows
from estimation.analysis.study.world import Likeness, World
from estimation.data.simulate import MOST_ROWS, Simulation
from estimation.data.steps import Step, StepEdit
from estimation.data.table import Table
from estimation.errors import ImportOptionsError, InputError
from estimation.project import edits, sources, stages
from estimation.project.analysis import Analysis, DataSource, read_analysis, write_analysis
from estimation.report.data_files import save_table
from gui.dialogs.import_options import ImportDialog
from gui.dialogs.prepare.conditions import ask_filter
from gui.dialogs.prepare.menu import ColumnChanges
from gui.dialogs.simulate import SimulateDialog
from gui.dialogs.truth import TruthDialog
from gui.session import Session
from gui.widgets.basics import add_action
from gui.widgets.fields import NumberField
from gui.widgets.prompts import ask_data_file, ask_save_file, show_problem
from resources.examples import PRESETS, REAL, Example

TABLE_KINDS = {"CSV file": ".csv", "Excel workbook": ".xlsx"}


class Actions(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        session.open_failed.connect(self._explain_failure)
        session.errand_failed.connect(lambda error: show_problem(window, str(error)))

    def open_path(self, path: Path) -> None:
        try:
            is_analysis = path.suffix.lower() == ".json"
            self._session.open(read_analysis(path) if is_analysis else Analysis(DataSource(path=str(path.absolute()))))
        except InputError as error:
            show_problem(self._window, str(error))

    def open_file(self) -> None:
        if path := ask_data_file(self._window, "Open", analyses=True):
            self.open_path(path)

    def open_example(self, example: Example) -> None:
        self.open_path(example.path)

    def offer_examples(self, menu: QMenu) -> None:
        for group in (REAL, PRESETS):
            for example in group:
                add_action(
                    menu,
                    example.title,
                    partial(self.open_example, example),
                    help=f"{example.about}. {example.credit}",
                )
            menu.addSeparator()

    def paste(self) -> None:
        self._session.open(Analysis(DataSource(pasted=QApplication.clipboard().text())))

    def simulate(self) -> None:
        presets = {example.title: read_analysis(example.path) for example in PRESETS}
        simulations = {title: each.data.simulate or Simulation() for title, each in presets.items()}
        current = self._session.analysis if self._session.has_data else None
        start = (current and current.data.simulate) or simulations[PRESETS[-1].title]

        def use(simulation: Simulation) -> None:
            fresh = edits.simulated(simulation)
            # A new seed or size keeps the scenarios and options that go with these predictors.
            for known in (*filter(None, [current]), *presets.values()):
                if known.data.simulate and _columns(known.data.simulate) == _columns(simulation):
                    fresh = replace(known, data=fresh.data, surface=None)
                    break
            self._session.open(fresh)

        dialog = SimulateDialog(self._window, start, simulations)
        if self._session.value(stages.FIT) and not (current and current.data.simulate):
            dialog.offer_likeness(self.simulate_like)
        dialog.ask(dialog.simulation, use)

    def simulate_like(self) -> None:
        analysis, fit = self._session.analysis, self._session.value(stages.FIT)
        known = self._session.value(stages.ORIGIN)
        if fit is None:
            return
        pool = known.pool if known else fit
        like = analysis.like or Likeness(fit.sample.model, min(fit.sample.observations, MOST_ROWS))
        dialog = TruthDialog(
            self._window, "Simulate data like the fitted model", "Simulate", World(pool, pool.beta), like.truth
        )
        rows = dialog.add("Rows", NumberField("Rows", like.rows, (2, MOST_ROWS), whole=True))
        seed = dialog.add("Seed", NumberField("Seed", like.seed, (0, 10**9), whole=True))
        dialog.ask(
            lambda: Likeness(like.model, int(rows.number()), int(seed.number()), dialog.truth()),
            lambda likeness: self._session.edit(edits.simulated_like(analysis, likeness)),
        )

    def ask_study_truth(self) -> None:
        study = stages.study_of(self._session.analysis)
        if world := self._session.value(stages.BASE_WORLD):
            dialog = TruthDialog(self._window, "The truth for the study", "Apply", world, study.truth)
            dialog.ask(dialog.truth, lambda truth: self._session.set(study=replace(study, truth=truth)))

    def offer_scoring(self, menu: QMenu) -> None:
        add_action(menu, "Score these rows…", self.score)
        add_action(menu, "Score another file…", self.score_file)

    def score_file(self) -> None:
        if path := ask_data_file(self._window, "Choose the file to score"):
            self.score(DataSource(path=str(path)))

    def score(self, source: DataSource | None = None) -> None:
        session = self._session
        analysis, fit, original = session.analysis, session.value(stages.FIT), session.value(stages.SOURCE)
        if fit is None or original is None:
            return

        def scored() -> Table:
            if source:
                return sources.score_file(fit, analysis, original.table, source)
            return score_rows(fit, fit.sample.table, fit.sample.table, analysis.confidence)

        def save(table: Table) -> None:
            if path := ask_save_file(self._window, "Save the scored rows", "scored", TABLE_KINDS):
                session.save(path, partial(save_table, table, path), also_keep=source.path if source else None)

        def refuse(error: InputError) -> None:
            if source and isinstance(error, ImportOptionsError):
                dialog = ImportDialog(self._window, source, error)
                dialog.ask(dialog.source, self.score)
            else:
                show_problem(self._window, str(error))

        session.run_errand(scored, save, refuse)

    def offer_saving(self, menu: QMenu) -> None:
        add_action(
            menu,
            "Save the analysis…",
            self.save_analysis,
            help="Your choices, to reopen or rerun. The data stay in their file.",
        )
        data = add_action(menu, "Save the data…", self.save_data, help="The rows as prepared, as CSV or Excel")
        data.setEnabled(self._session.value(stages.TABLE) is not None)

    def save_analysis(self) -> None:
        analysis, fit = self._session.analysis, self._session.value(stages.FIT)
        if path := ask_save_file(self._window, "Save the analysis", "analysis", {"LogitLab analysis": ".json"}):
            self._session.save(path, partial(write_analysis, edits.as_shown(analysis, fit) if fit else analysis, path))

    def save_data(self) -> None:
        table = self._session.value(stages.TABLE)
        if table is not None and (path := ask_save_file(self._window, "Save the data", "data", TABLE_KINDS)):
            self._session.save(path, partial(save_table, table, path))

    def offer_source(self, menu: QMenu) -> None:
        analysis = self._session.analysis
        if analysis.like:
            add_action(menu, "Back to the real data", partial(self._session.edit, edits.back_to_the_data(analysis)))
            add_action(menu, "Change the simulation…", self.simulate_like)
        elif analysis.data.simulate:
            add_action(menu, "Change the simulation…", self.simulate)
        add_action(menu, "Read the file again", partial(self._session.open, analysis)).setEnabled(
            bool(analysis.data.path)
        )
        add_action(menu, "Use another file, with the same steps and model…", self.replace_file)

    def replace_file(self) -> None:
        if path := ask_data_file(self._window, "Use another file"):
            analysis = self._session.analysis
            same_kind = path.suffix == Path(analysis.data.path or "").suffix
            source = replace(analysis.data, path=str(path)) if same_kind else DataSource(path=str(path))
            self._session.open(replace(analysis, data=source))

    def ask_import_options(self, analysis: Analysis | None = None, problem: InputError | None = None) -> None:
        chosen = analysis or self._session.analysis
        dialog = ImportDialog(self._window, chosen.data, problem)
        dialog.ask(dialog.source, lambda source: self._session.open(replace(chosen, data=source)))

    def ask_filter(self, name: str) -> None:
        if facts := self._session.value(stages.COLUMNS):
            ask_filter(self._window, facts, name, self._add_step)

    def offer_changes(self, menu: QMenu, name: str) -> None:
        if facts := self._session.value(stages.COLUMNS):
            ColumnChanges(self._window, facts, name, self._add_step).offer(menu)

    def _add_step(self, step: Step) -> None:
        self._session.apply(StepEdit((step,)))

    def _explain_failure(self, failure: tuple[Analysis, InputError]) -> None:
        analysis, error = failure
        if isinstance(error, ImportOptionsError):
            self.ask_import_options(analysis, error)
        else:
            show_problem(self._window, str(error))


def _columns(simulation: Simulation) -> list[object]:
    predictors = [(each.name, each.distribution, len(each.coefficients)) for each in simulation.predictors]
    return [*predictors, *(pair.columns for pair in simulation.interactions)]

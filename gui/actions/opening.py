"""Getting data into the window: files, projects, examples, the clipboard and simulation."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QWidget

from estimation.analysis.study.world import Likeness, World
from estimation.data.simulate import Simulation
from estimation.data.table import MOST_ROWS
from estimation.errors import ImportOptionsError, InputError
from estimation.files import KnownFiles, stamp_of
from estimation.project import edits, stages
from estimation.project.analysis import Analysis, DataSource, read_analysis
from estimation.project.archive import SUFFIX, read_project
from estimation.project.counts import typed_count
from estimation.project.project import Project
from estimation.project.sources import load_project, respelled
from gui.dialogs.import_options import ImportDialog
from gui.dialogs.simulate import SimulateDialog
from gui.dialogs.truth import TruthDialog
from gui.dialogs.typed_groups import GroupsDialog
from gui.session import Session
from gui.widgets.basics import add_action
from gui.widgets.fields import NumberField
from gui.widgets.form import FormDialog
from gui.widgets.prompts import ask_data_file, recent_files, remember_file, show_problem
from resources.examples import PRESETS, REAL, Example


class Opening(QObject):
    """Data are read first; only when that has worked is the user asked about the work that they would replace."""

    def __init__(
        self, window: QWidget, session: Session, before_discarding: Callable[[Callable[[], object]], None]
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._before_discarding = window, session, before_discarding

    def open_path(self, path: Path, remember: bool = True) -> None:
        path = path.absolute()
        then = partial(remember_file, path) if remember else None
        if path.suffix.lower() == SUFFIX:
            self.start(partial(read_project, path), then, path, files=KnownFiles(path))
        elif path.suffix.lower() == ".json":
            self._open_choices(path, then)
        else:
            self.load(Analysis(DataSource(path=str(path))), True, then)

    def start(
        self,
        read: Callable[[], Project],
        then: Callable[[], object] | None = None,
        path: Path | None = None,
        refused: Callable[[InputError], None] | None = None,
        files: KnownFiles | None = None,
    ) -> None:
        def begin(project: Project) -> None:
            if path and files and files.has_changed(path):  # such as by the save that was just asked for
                self.start(read, then, path, refused, KnownFiles(path))
                return
            self._session.begin(project, path, files)
            if then:
                then()

        self._session.read(
            read, lambda project: self._before_discarding(partial(begin, project)), refused or self._refuse
        )

    def load(
        self,
        analysis: Analysis,
        is_new: bool,
        then: Callable[[], object] | None = None,
        files: KnownFiles | None = None,
    ) -> None:
        """Read an analysis's data, as new work or as one more step of the current work."""

        def refused(error: InputError) -> None:
            if isinstance(error, ImportOptionsError):
                dialog = ImportDialog(self._window, analysis.data, error)
                dialog.ask(dialog.source, lambda source: self.load(replace(analysis, data=source), is_new, then, files))
            else:
                self._refuse(error)

        def go_on(before: Analysis, project: Project) -> None:
            """Choices made while only the data were being read again are kept."""
            if replace(analysis, data=before.data) == before:
                now = self._session.project
                project = respelled(Project(replace(now.analysis, data=analysis.data), project.source, now.other))
            self._session.continue_with(project)

        if is_new:
            self.start(partial(load_project, analysis), then, None, refused, files)
        else:
            self._session.read(partial(load_project, analysis), partial(go_on, self._session.analysis), refused)

    def open_file(self) -> None:
        if path := ask_data_file(self._window, "Open", own_kinds=True):
            self.open_path(path)

    def offer_recent(self, menu: QMenu) -> None:
        for path in recent_files():
            add_action(menu, path.name, partial(self.open_path, path), help=str(path))
        if menu.isEmpty():
            menu.addAction("No recent files").setEnabled(False)

    def open_example(self, example: Example) -> None:
        self.open_path(example.path, remember=False)

    def offer_examples(self, menu: QMenu) -> None:
        for group in (REAL, PRESETS):
            for example in group:
                add_action(
                    menu, example.title, partial(self.open_example, example), help=f"{example.about}. {example.credit}"
                )
            menu.addSeparator()

    def paste(self) -> None:
        self.load(Analysis(DataSource(pasted=QApplication.clipboard().text())), is_new=True)

    def open_count(self, text: str) -> None:
        try:
            self.load(typed_count(text), is_new=True)
        except InputError as error:
            self._refuse(error)

    def ask_count(self) -> None:
        dialog = FormDialog(self._window, "Type a count", "How many events, out of how many?", "Estimate the chance")
        field = dialog.add("Events of a total", QLineEdit(placeholderText="7 of 10"))
        dialog.ask(lambda: typed_count(field.text()), partial(self.load, is_new=True))

    def ask_groups(self) -> None:
        dialog = GroupsDialog(self._window)
        dialog.ask(dialog.analysis, partial(self.load, is_new=True))

    def simulate(self) -> None:
        presets = {example.title: read_analysis(example.path) for example in PRESETS}
        simulations = {title: each.data.simulate or Simulation() for title, each in presets.items()}
        current = self._session.analysis if self._session.has_data else None
        running = current.data.simulate if current else None

        def use(simulation: Simulation) -> None:
            fresh = edits.simulated(simulation)
            # A new seed or size keeps the scenarios and options that go with these predictors.
            for known in (*filter(None, [current]), *presets.values()):
                if known.data.simulate and _columns(known.data.simulate) == _columns(simulation):
                    fresh = replace(known, data=fresh.data, surface=None)
                    break
            self.load(fresh, is_new=running is None)

        dialog = SimulateDialog(self._window, running or simulations[PRESETS[-1].title], simulations)
        if running is None and self._session.value(stages.FIT) is not None and self._session.offers("simulation"):
            dialog.offer_likeness(self.simulate_like)
        dialog.ask(dialog.simulation, use)

    def simulate_like(self) -> None:
        analysis, fit, known = (
            self._session.analysis,
            self._session.value(stages.FIT),
            self._session.value(stages.ORIGIN),
        )
        pool = known.pool if known else fit
        if pool is None:
            return
        like = analysis.like or Likeness(pool.sample.model, min(pool.sample.observations, MOST_ROWS))
        dialog = TruthDialog(
            self._window, "Simulate data like the fitted model", "Simulate", World(pool, pool.beta), like.truth
        )
        rows = dialog.add("Rows", NumberField("Rows", like.rows, (2, MOST_ROWS), whole=True))
        seed = dialog.add("Seed", NumberField("Seed", like.seed, (0, 10**9), whole=True))
        dialog.ask(
            lambda: Likeness(like.model, int(rows.number()), int(seed.number()), dialog.truth()),
            lambda likeness: self._session.edit(edits.simulated_like(analysis, likeness)),
        )

    def offer_source(self, menu: QMenu) -> None:
        analysis = self._session.analysis
        if analysis.like:
            add_action(menu, "Back to the real data", partial(self._session.edit, edits.back_to_the_data(analysis)))
        if analysis.like or analysis.data.simulate:
            add_action(menu, "Change the simulation…", self.simulate_like if analysis.like else self.simulate)
        add_action(menu, "Read the file again", self.read_again).setEnabled(bool(analysis.data.path))
        add_action(menu, "Use another file, with the same steps and model…", self.replace_file)

    def read_again(self) -> None:
        if source := self._found_source():
            self._read_anew(source)

    def replace_file(self) -> None:
        if path := ask_data_file(self._window, "Use another file"):
            analysis = self._session.analysis
            same_kind = path.suffix == Path(analysis.data.path or "").suffix
            source = replace(analysis.data, path=str(path)) if same_kind else DataSource(path=str(path))
            self._read_anew(source)

    def ask_import_options(self) -> None:
        if found := self._found_source():
            self._ask_how_to_read(found)

    def _read_anew(self, source: DataSource) -> None:
        """The data may no longer end at the row that was chosen as the last, so that is shown first."""
        if source.last_row:
            self._ask_how_to_read(source)
        else:
            self.load(replace(self._session.analysis, data=source), is_new=False)

    def _ask_how_to_read(self, source: DataSource) -> None:
        analysis, dialog = self._session.analysis, ImportDialog(self._window, source)
        dialog.ask(dialog.source, lambda source: self.load(replace(analysis, data=source), is_new=False))

    def _found_source(self) -> DataSource | None:
        """A project knows the way only to a file that is beside or below it, so the user may have to show it."""
        source = self._session.analysis.data
        if source.path is None or stamp_of(Path(source.path)):
            return source
        path = ask_data_file(self._window, f"Where is {source.title}?")
        return replace(source, path=str(path)) if path else None

    def _open_choices(self, path: Path, then: Callable[[], object] | None) -> None:
        files = KnownFiles(path)
        try:
            analysis = read_analysis(path)
        except InputError as error:
            self._refuse(error)
            return
        if not analysis.data.is_left_out:
            self.load(analysis, True, then, files)
        elif data := ask_data_file(self._window, f"{path.name} holds no data. Choose the data file"):
            self.load(
                replace(analysis, data=DataSource(path=str(data), missing=analysis.data.missing)), True, then, files
            )

    def _refuse(self, error: InputError) -> None:
        show_problem(self._window, str(error))


def _columns(simulation: Simulation) -> list[object]:
    predictors = [(each.name, each.distribution, len(each.coefficients)) for each in simulation.predictors]
    return [*predictors, *(pair.columns for pair in simulation.interactions)]

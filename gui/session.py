"""The current analysis, its results and its history. Starts whatever job the visible panels need next."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from estimation.analysis.draws import KEPT_DRAWS
from estimation.data.table import Column
from estimation.errors import InputError
from estimation.files import KnownFiles
from estimation.model.inference import Feature, chosen_inference
from estimation.phrases import WORDING, Wording
from estimation.project import edits, stages
from estimation.project.analysis import Analysis
from estimation.project.counts import is_coin
from estimation.project.history import History
from estimation.project.project import Project
from estimation.project.sources import respelled
from estimation.project.stage import Result, Results, Stage, Task
from estimation.values import Choice
from gui.errands import Errands
from gui.jobs import Worker
from gui.writing import Writing

Value = TypeVar("Value")


class Session(QObject):
    changed = Signal()
    opened = Signal()  # other work has taken the place of the last
    data_replaced = Signal(object)  # by other rows; (whether the rest of the work stays)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker, self.errands = Worker(self), Errands(self)
        self.lessons = Worker(self)  # for points and climbs that are tried, which are no part of the analysis
        self.worker.previewed.connect(self._keep_preview)
        self.paused = False
        self.unfinished = ""  # what must still be chosen before the results are those that the user asked for
        self.path: Path | None = None  # of the project
        self.writing = Writing(self.errands, lambda: (self.analysis.data, self.analysis.judging.source))
        self._data: tuple[object, ...] | None = None  # what the panels have been showing results of
        self._is_coin = False
        self._history: History | None = None
        self._last_saved: Project | None = None
        self._results = Results()
        self._asked_of: Project | None = None
        self._answers: dict[Stage[Any], Result | Task] = {}
        self._task: Task | None = None
        self._preview: tuple[Task, Any] | None = None
        self._wishes: list[Callable[[], Sequence[Stage[Any]]]] = []
        self._closed = False

    @property
    def has_data(self) -> bool:
        return self._history is not None

    @property
    def history(self) -> History:
        assert self._history
        return self._history

    @property
    def project(self) -> Project:
        return self.history.current

    @property
    def analysis(self) -> Analysis:
        return self.history.current.analysis

    @property
    def has_unsaved_changes(self) -> bool:
        return self.has_data and self.project != self._last_saved

    def offers(self, feature: Feature) -> bool:
        """Whether the design that is chosen allows it."""
        model = self.analysis.model if self.has_data else None
        return model is None or chosen_inference(model).offers(feature)

    @property
    def can_score(self) -> bool:
        fit = self.value(stages.FIT)
        return bool(fit and fit.predictors) and self.offers("probabilities") and not self.unfinished

    def columns_with_levels(self, most: int) -> list[Column]:
        """Those that could divide the rows into groups."""
        facts, model = self.value(stages.COLUMNS) or {}, self.analysis.model
        taken = (model.outcome, model.weights, model.trials) if model else ()
        return [each.column for name, each in facts.items() if 1 < len(each.levels or ()) <= most and name not in taken]

    def snapshot(self) -> Results:
        """What is known so far, for another thread to go on from."""
        return self._results.copy()

    def adopt(self, results: Results) -> None:
        """Take over what another thread has worked out from a snapshot, as far as it still holds."""
        self._results.adopt(results, self.analysis)
        self._asked_of = None
        self.advance()

    def result(self, stage: Stage[Any]) -> Result | None:
        """The result for the analysis as it is now, if it has arrived."""
        found = self._status(stage) if self.has_data else None
        return found if isinstance(found, Result) else None

    def value(self, stage: Stage[Value]) -> Value | None:
        found = self.result(stage)
        return found.value if found else None

    def so_far(self, stage: Stage[Value]) -> Value | None:
        """The value, or else the part of it that a running or cancelled job has shown."""
        found = self._status(stage)
        if isinstance(found, Result):
            return self.value(stage)
        return self._preview[1] if self._preview and self._preview[0].same_as(found) else None

    def error(self, stage: Stage[Any]) -> InputError | None:
        found = self.result(stage)
        return found.error if found else None

    def edit(self, analysis: Analysis, gesture: Hashable = None) -> None:
        self.continue_with(self.project.with_analysis(analysis), gesture)

    def set(self, gesture: Hashable = None, **choices: Any) -> None:
        self.edit(replace(self.analysis, **choices), gesture)

    def apply(self, change: Choice) -> None:
        self.edit(edits.apply(self.analysis, change))

    def undo(self) -> None:
        self.history.move(-1)
        self.resume()

    def redo(self) -> None:
        self.history.move(1)
        self.resume()

    def set_scenario_value(self, name: str, value: str | float) -> None:
        self.edit(edits.set_scenario_value(self.analysis, name, value), (self.analysis.scenario_place, name))

    def add_scenario(self, values: dict[str, str | float], name: str | None = None) -> None:
        self.edit(edits.add_scenario(self.analysis, values, name))

    def mark_saved(self, project: Project | None, path: Path | None) -> None:
        """A save that ends after other work was opened says nothing about that work."""
        if project is None or self.history.has_data_of(project):
            self._last_saved, self.path = project, path
        self.changed.emit()

    def read(
        self, work: Callable[[], Project], done: Callable[[Project], None], refused: Callable[[InputError], None]
    ) -> None:
        """Load data ahead of the stages. The current work stays as it is."""

        def deliver(project: Project) -> None:
            done(project)
            self.advance()

        def fail(error: Exception) -> None:
            self.advance()
            if not isinstance(error, InputError):
                raise error
            refused(error)

        self._task = None
        self.worker.start(lambda: respelled(work()), deliver, fail)
        self.changed.emit()

    def begin(self, project: Project, path: Path | None, files: KnownFiles | None = None) -> None:
        self._history, self._results = History(project), Results()
        self._last_saved, self.path, self.writing.files = project, path, files or KnownFiles()
        self.resume(is_same_work=False)
        self.opened.emit()

    def continue_with(self, project: Project, gesture: Hashable = None) -> None:
        if project != self.project and (shown := self.value(stages.SAMPLE)):
            project = project.with_analysis(edits.with_event_fixed(project.analysis, shown))
        self.history.add(project, gesture)
        self.resume()

    def watch(self, wishes: Callable[[], Sequence[Stage[Any]]]) -> None:
        """`wishes` is asked, after each change, which stages it needs."""
        self._wishes.append(wishes)

    def unwatch(self, wishes: Callable[[], Sequence[Stage[Any]]]) -> None:
        self._wishes.remove(wishes)

    def cancel(self) -> None:
        self.errands.cancel(spare_saves=self.worker.busy)
        self.paused = self._task is not None
        self._task = None
        self.worker.cancel()
        self.advance()

    def resume(self, *, is_same_work: bool = True) -> None:
        self.paused = False
        if self.has_data:
            WORDING.set(self.analysis.wording)  # for the window's thread
            stages.supply(self._results, self.project)
            self._asked_of = None
            before, self._data = self._data, (self.project.source, self.analysis.like)
            was_coin, self._is_coin = self._is_coin, is_coin(self.analysis)
            # A coin's sliders must outlive the flips that they replace.
            if before and before != self._data and not (is_same_work and was_coin and self._is_coin):
                self._preview = None
                self.data_replaced.emit(is_same_work)
        self.advance()

    def close(self) -> None:
        self._closed = True
        WORDING.set(Wording())
        self.worker.close()
        self.lessons.close()
        self.errands.close()

    def advance(self) -> None:
        """Finish what takes no time, keep or replace the running job, and tell the panels."""
        if self._closed:
            return
        while quick := next((task for task in self._tasks() if self._is_instant(task) or task.inherited_error), None):
            self._keep(quick.run())
        tasks, running = list(self._tasks()), self._task
        is_reading = self.worker.busy and running is None
        if not (is_reading or self.paused or (running and any(map(running.same_as, tasks)))):
            self._task = min(tasks, key=lambda task: task.stage.slow, default=None)
            if self._task:
                self.worker.start(self._task.run, self._receive, self._crash)
            else:
                self.worker.cancel()
        self.changed.emit()

    def _status(self, stage: Stage[Any]) -> Result | Task:
        """Every panel asks after every change, so each answer is worked out once."""
        if self._asked_of is not self.project:
            self._asked_of, self._answers = self.project, {}
        if stage not in self._answers:
            self._answers[stage] = self._results.status(stage, self.analysis)
        return self._answers[stage]

    def _keep(self, result: Result) -> None:
        self._results.add(result)
        self._asked_of = None

    def _tasks(self) -> Iterator[Task]:
        for wishes in self._wishes if self.has_data else ():
            for stage in wishes():
                if isinstance(found := self._status(stage), Task):
                    yield found

    def _is_instant(self, task: Task) -> bool:
        return task.stage.instant and (self.analysis.draws <= KEPT_DRAWS or not task.stage.draws_again)

    def _keep_preview(self, value: Any) -> None:
        if self._task:
            self._preview = (self._task, value)
            self.changed.emit()

    def _receive(self, result: Result) -> None:
        self._task = self._preview = None
        self._keep(result)
        self.advance()

    def _crash(self, error: Exception) -> None:
        assert self._task
        if isinstance(error, InputError):
            self._receive(Result(self._task, error=error))
            return
        self._receive(Result(self._task, error=InputError("An unexpected error stopped this calculation.")))
        raise error

"""The current analysis, its results and its history. Starts whatever job the visible panels need next."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from estimation.errors import InputError
from estimation.project import edits, stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Result, Results, Stage, Task
from estimation.values import Choice
from gui.jobs import Worker

Value = TypeVar("Value")


class Session(QObject):
    changed = Signal()
    opened = Signal()
    open_failed = Signal(object)  # (the analysis, the error)
    errand_failed = Signal(object)
    saved = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.worker.previewed.connect(self._keep_preview)
        self.paused = False
        self._preview: tuple[Task, Any] | None = None
        self._history: list[Analysis] = []
        self._place = -1
        self._gesture: Hashable = None
        self._results = Results()
        self._task: Task | None = None
        self._wishes: list[Callable[[], Sequence[Stage[Any]]]] = []
        self._closed = False

    @property
    def has_data(self) -> bool:
        return bool(self._history)

    @property
    def analysis(self) -> Analysis:
        return self._history[self._place]

    @property
    def can_undo(self) -> bool:
        return self._place > 0

    @property
    def can_redo(self) -> bool:
        return self._place < len(self._history) - 1

    def result(self, stage: Stage[Any]) -> Result | None:
        """The result for the analysis as it is now, if it has arrived."""
        found = self._results.status(stage, self.analysis) if self.has_data else None
        return found if isinstance(found, Result) else None

    def value(self, stage: Stage[Value]) -> Value | None:
        found = self.result(stage)
        return found.value if found else None

    def so_far(self, stage: Stage[Value]) -> Value | None:
        """The value, or else the part of it that a running or cancelled job has shown."""
        found = self._results.status(stage, self.analysis)
        if isinstance(found, Result):
            return self.value(stage)
        return self._preview[1] if self._preview and self._preview[0].same_as(found) else None

    def error(self, stage: Stage[Any]) -> InputError | None:
        found = self.result(stage)
        return found.error if found else None

    def edit(self, analysis: Analysis, gesture: Hashable = None) -> None:
        """Edits in a row with the same `gesture`, such as the moves of one slider, are undone together."""
        if self.has_data and analysis == self.analysis:
            return
        self._place += gesture is None or gesture != self._gesture
        self._history[self._place :] = [analysis]
        self._gesture = gesture
        self.resume()

    def set(self, gesture: Hashable = None, **choices: Any) -> None:
        self.edit(replace(self.analysis, **choices), gesture)

    def apply(self, change: Choice) -> None:
        self.edit(edits.apply(self.analysis, change))

    def undo(self) -> None:
        self._move(-self.can_undo)

    def redo(self) -> None:
        self._move(self.can_redo)

    def set_scenario_value(self, name: str, value: str | float) -> None:
        self.edit(edits.set_scenario_value(self.analysis, name, value), (self.analysis.scenario_place, name))

    def add_scenario(self, values: dict[str, str | float], name: str | None = None) -> None:
        self.edit(edits.add_scenario(self.analysis, values, name))

    def save(self, path: Path, write: Callable[[], None], also_keep: str | None = None) -> None:
        """A file that data came from is never written over."""
        sources = [Path(each) for each in (self.analysis.data.path, also_keep) if each and Path(each).exists()]
        if path.exists() and any(map(path.samefile, sources)):
            self.errand_failed.emit(InputError("That is the file that the data come from. Choose another name."))
        else:
            self.run_errand(write, lambda _: self.saved.emit(path))

    def open(self, analysis: Analysis) -> None:
        """Read the analysis's data afresh. The current work gives way only if that succeeds."""
        results = Results()

        def read() -> Analysis:
            results.get(stages.SOURCE, analysis)
            try:
                return edits.spelled_as_in(analysis, results.get(stages.PREPARED, analysis).table)
            except InputError:  # a step that no longer fits is shown in the window, with its remedies
                return analysis

        def adopt(loaded: Analysis) -> None:
            self._results = results
            self.edit(loaded)
            self.resume()
            self.opened.emit()

        self.run_errand(read, adopt, lambda error: self.open_failed.emit((analysis, error)))

    def run_errand(
        self,
        work: Callable[[], Value],
        done: Callable[[Value], None],
        refused: Callable[[InputError], None] | None = None,
    ) -> None:
        """Work that is not a stage, such as saving. It goes ahead of the stages, which then carry on."""

        def deliver(value: Value) -> None:
            done(value)
            self.advance()

        def fail(error: Exception) -> None:
            self.advance()
            if not isinstance(error, InputError):
                raise error
            (refused or self.errand_failed.emit)(error)

        self._task = None
        self.worker.start(work, deliver, fail)
        self.changed.emit()

    def watch(self, wishes: Callable[[], Sequence[Stage[Any]]]) -> None:
        """`wishes` is asked, after each change, which stages it needs."""
        self._wishes.append(wishes)

    def cancel(self) -> None:
        self.paused = self._task is not None
        self._task = None
        self.worker.cancel()
        self.advance()

    def resume(self) -> None:
        self.paused = False
        self.advance()

    def close(self) -> None:
        self._closed = True
        self.worker.close()

    def advance(self) -> None:
        """Finish what takes no time, keep or replace the running job, and tell the panels."""
        if self._closed:
            return
        while quick := next((task for task in self._tasks() if task.stage.instant or task.inherited_error), None):
            self._results.add(quick.run())
        tasks, running = list(self._tasks()), self._task
        on_errand = self.worker.busy and running is None
        if not (on_errand or self.paused or (running and any(map(running.same_as, tasks)))):
            self._task = min(tasks, key=lambda task: task.stage.slow, default=None)
            if self._task:
                self.worker.start(self._task.run, self._receive, self._crash)
            else:
                self.worker.cancel()
        self.changed.emit()

    def _tasks(self) -> Iterator[Task]:
        for wishes in self._wishes if self.has_data else ():
            for stage in wishes():
                if isinstance(found := self._results.status(stage, self.analysis), Task):
                    yield found

    def _move(self, steps: int) -> None:
        self._place += steps
        self._gesture = None
        self.resume()

    def _keep_preview(self, value: Any) -> None:
        if self._task:
            self._preview = (self._task, value)
            self.changed.emit()

    def _receive(self, result: Result) -> None:
        self._task = self._preview = None
        self._results.add(result)
        self.advance()

    def _crash(self, error: Exception) -> None:
        assert self._task
        self._receive(Result(self._task, error=InputError("An unexpected error stopped this calculation.")))
        raise error

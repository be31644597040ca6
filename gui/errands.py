"""Work beside the stages, such as writing files. Errands of one kind wait their turn, but not for other kinds."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

from PySide6.QtCore import QObject, Signal

from estimation.errors import InputError
from gui.jobs import Worker

Value = TypeVar("Value")
Refusal = Callable[[InputError], None]
Kind = Literal["step", "report", "export", "project"]  # in the order in which Cancel gives them up


@dataclass(frozen=True)
class _Errand:
    work: Callable[[], Any]
    done: Callable[[Any], None]
    refused: Refusal
    path: Path | None


class _Queue:
    def __init__(self, worker: Worker, changed: Callable[[], None]) -> None:
        self.worker, self._changed = worker, changed
        self.waiting: deque[_Errand] = deque()

    def start_next(self) -> None:
        if self.waiting and not self.worker.busy:
            self.worker.start(self.waiting[0].work, self._finish, self._fail)
        self._changed()

    def _finish(self, value: Any) -> None:
        try:
            self.waiting.popleft().done(value)
        finally:
            self.start_next()

    def _fail(self, error: Exception) -> None:
        errand = self.waiting.popleft()
        try:
            if not isinstance(error, InputError):
                raise error
            errand.refused(error)
        finally:
            self.start_next()


class Errands(QObject):
    changed = Signal()
    failed = Signal(object)
    cancelled = Signal(object)  # the paths that will not be written

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._queues = {kind: _Queue(Worker(self), self.changed.emit) for kind in get_args(Kind)}
        self.worker, *others = (queue.worker for queue in self._queues.values())
        for other in others:
            other.progressed.connect(self.worker.progressed)  # one signal tells of them all

    @property
    def busy(self) -> bool:
        return any(queue.waiting for queue in self._queues.values())

    def run(
        self,
        work: Callable[[], Value],
        done: Callable[[Value], None],
        refused: Refusal | None = None,
        kind: Kind = "report",
        path: Path | None = None,
    ) -> None:
        """`path` is the file that the errand leads to."""
        self._queues[kind].waiting.append(_Errand(work, done, refused or self.failed.emit, path))
        self._queues[kind].start_next()

    def cancel(self, spare_saves: bool) -> None:
        """Stop one kind of errand, so that giving up a slow report never costs a save."""
        for kind, queue in self._queues.items():
            if queue.waiting and not (spare_saves and kind not in ("step", "report")):
                paths = [errand.path for errand in queue.waiting if errand.path]
                queue.waiting.clear()
                queue.worker.cancel()
                self.changed.emit()
                if paths:
                    self.cancelled.emit(paths)
                return

    def close(self) -> None:
        for queue in self._queues.values():
            queue.worker.close()

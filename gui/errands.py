"""Work that writes files. Errands wait their turn, so that a later one never cancels a save."""

from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from estimation.errors import InputError
from gui.jobs import Worker

Value = TypeVar("Value")
Refusal = Callable[[InputError], None]


class Errands(QObject):
    changed = Signal()
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self._waiting: deque[tuple[Callable[[], Any], Callable[[Any], None], Refusal]] = deque()

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def run(self, work: Callable[[], Value], done: Callable[[Value], None], refused: Refusal | None = None) -> None:
        self._waiting.append((work, done, refused or self.failed.emit))
        if len(self._waiting) == 1:
            self._start_next()

    def cancel(self) -> None:
        self._waiting.clear()
        self.worker.cancel()
        self.changed.emit()

    def _start_next(self) -> None:
        if self._waiting and not self.worker.busy:
            self.worker.start(self._waiting[0][0], self._finish, self._fail)
        self.changed.emit()

    def _finish(self, value: Any) -> None:
        try:
            self._waiting.popleft()[1](value)
        finally:
            self._start_next()

    def _fail(self, error: Exception) -> None:
        refused = self._waiting.popleft()[2]
        try:
            if not isinstance(error, InputError):
                raise error
            refused(error)
        finally:
            self._start_next()

"""A large widget made ahead of need, a piece at a time, so that nobody waits for it."""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication, QWidget

Widget = TypeVar("Widget", bound=QWidget)

_PAUSE_MS = 100


class Spare(Generic[Widget]):
    def __init__(
        self,
        owner: QObject,
        make: Callable[[], Widget],
        pieces: Callable[[Widget], Iterator[None]],
        is_busy: Callable[[], bool],
    ) -> None:
        """`pieces` fills what `make` gives, and yields wherever the work may pause."""
        self._make, self._pieces, self._is_busy = make, pieces, is_busy
        self._begun: tuple[Widget, Iterator[None]] | None = None
        self._wanted_by: Callable[[], object] | None = None
        self._timer = QTimer(owner)
        self._timer.timeout.connect(self._add_piece)

    def prepare(self, wanted_by: Callable[[], object] | None = None) -> None:
        """If something waits for it, the pieces follow each other at once, and that is then called."""
        self._wanted_by = wanted_by
        self._timer.start(0 if wanted_by else _PAUSE_MS)

    def take(self) -> Widget:
        """Whatever is still missing is made now."""
        self._timer.stop()
        widget, rest = self._begin()
        self._begun = None
        for _ in rest:
            pass
        return widget

    def discard(self) -> None:
        self._timer.stop()
        if self._begun:
            self._begun[0].deleteLater()
        self._begun = None

    def _begin(self) -> tuple[Widget, Iterator[None]]:
        if self._begun is None:
            widget = self._make()
            self._begun = widget, self._pieces(widget)
        return self._begun

    def _add_piece(self) -> None:
        if not self._wanted_by and (self._is_busy() or QApplication.mouseButtons()):
            return
        if self._begun is None:
            self._begin()
        elif next(self._begun[1], "done"):
            self._timer.stop()
            if self._wanted_by:
                self._wanted_by()

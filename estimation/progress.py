"""Progress reports and cancellation, without a parameter on every function that loops."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Cancelled(Exception):
    """The work was stopped on request."""


class Monitor:
    """Links one piece of work to whoever waits for it. Any thread may call its methods."""

    def __init__(
        self,
        listener: Callable[[str, float | None], None] | None = None,
        previewer: Callable[[object], None] | None = None,
        in_view: Callable[[], Sequence[str]] = tuple,
    ) -> None:
        """`in_view` names the parts of the result that someone is looking at, which may then be found first."""
        self._listener, self._previewer, self.in_view = listener, previewer, in_view
        self._cancelled = Event()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    def checkpoint(self) -> None:
        if self.cancelled:
            raise Cancelled

    def report(self, stage: str, fraction: float | None = None) -> None:
        self.checkpoint()
        if self._listener:
            self._listener(stage, fraction)

    def preview(self, make: Callable[[], object]) -> None:
        """Show the result so far, if anyone is looking."""
        if self._previewer:
            self._previewer(make())

    def silenced(self) -> "Monitor":
        quiet = Monitor()
        quiet._cancelled = self._cancelled
        return quiet


_current: ContextVar[Monitor | None] = ContextVar("monitor", default=None)


def current_monitor() -> Monitor:
    return _current.get() or Monitor()


@contextmanager
def monitored(monitor: Monitor) -> Iterator[None]:
    token = _current.set(monitor)
    try:
        yield
    finally:
        _current.reset(token)


def checkpoint() -> None:
    """Raise `Cancelled` if the current work is no longer wanted."""
    current_monitor().checkpoint()


def report(stage: str, fraction: float | None = None) -> None:
    """Say what is being done and, where it is known, how much of it is done. Also a checkpoint."""
    current_monitor().report(stage, fraction)


def quietly() -> AbstractContextManager[None]:
    """For one of many rounds of work, whose own reports would hide the progress of the whole."""
    return monitored(current_monitor().silenced())


def each_reported(stage: str, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    results = []
    for done, item in enumerate(items):
        report(stage, done / len(items))
        with quietly():
            results.append(work(item))
    return results

"""Progress reports and cancellation, without a parameter on every function that loops."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Cancelled(Exception):
    """The work was stopped on request."""


class Monitor:
    """Links one piece of work to whoever waits for it. Any thread may call its methods."""

    def __init__(self, listener: Callable[[str, float | None], None] | None = None) -> None:
        self._listener = listener
        self.cancelled = False

    def cancel(self) -> None:
        self.cancelled = True

    def checkpoint(self) -> None:
        if self.cancelled:
            raise Cancelled

    def report(self, stage: str, fraction: float | None = None) -> None:
        self.checkpoint()
        if self._listener:
            self._listener(stage, fraction)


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

"""The worker thread. This is the only code in the window that knows about threads."""

import gc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal, SignalInstance

from estimation.errors import InputError
from estimation.memory import plain_lack_of_memory
from estimation.progress import Cancelled, Monitor, monitored


@dataclass(eq=False)
class _Job:
    monitor: Monitor
    work: Callable[[], Any]
    deliver: Callable[[Any], None]
    fail: Callable[[Exception], None]
    ending: Callable[[], None] | None = None


class Worker(QObject):
    """Runs one job at a time. A newer job cancels the one before, whose result is never delivered.

    The thread knows a job only by its number. A job holds widgets, and letting go of them there would crash.
    """

    progressed = Signal(object)  # (what is being done, the share done or None)
    previewed = Signal(object)  # the result so far
    _ended = Signal(object)
    _reported = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="worker")
        self._jobs: dict[int, _Job] = {}
        self._numbers, self._current = count(1), 0
        self.in_view: tuple[str, ...] = ()
        self._ended.connect(self._end)
        self._reported.connect(self._report)

    @property
    def busy(self) -> bool:
        return bool(self._current)

    def start(self, work: Callable[[], Any], deliver: Callable[[Any], None], fail: Callable[[Exception], None]) -> None:
        """`deliver` or `fail` is called on the window's thread."""
        self.cancel()
        number = self._current = next(self._numbers)
        monitor = Monitor(
            lambda *news: self._reported.emit((number, self.progressed, news)),
            lambda value: self._reported.emit((number, self.previewed, value)),
            lambda: self.in_view,
        )
        job = self._jobs[number] = _Job(monitor, work, deliver, fail)
        try:
            with plain_lack_of_memory():
                self._thread.submit(self._run, number)
        except InputError as error:  # its thread did not start, so nothing else would ever end the job
            monitor.cancel()
            job.ending = partial(fail, error)
            QTimer.singleShot(0, self, partial(self._end, number))

    def cancel(self) -> None:
        if self._current:
            self._jobs[self._current].monitor.cancel()
        self._current = 0

    def close(self) -> None:
        self.cancel()
        self._thread.shutdown()
        self._jobs.clear()

    def _run(self, number: int) -> None:
        _carry_out(self._jobs.get(number))
        self._ended.emit(number)

    def _end(self, number: int) -> None:
        job = self._jobs.pop(number, None)
        if number == self._current:
            self._current = 0
            if job and job.ending:
                job.ending()

    def _report(self, message: tuple[int, SignalInstance, Any]) -> None:
        number, signal, news = message
        if number == self._current:
            signal.emit(news)


def _carry_out(job: _Job | None) -> None:
    if job is None:
        return
    try:
        with monitored(job.monitor), plain_lack_of_memory():
            job.monitor.checkpoint()
            job.ending = partial(job.deliver, job.work())
    except Cancelled:
        pass
    except Exception as error:
        job.ending = partial(job.fail, error)


class Collector(QObject):
    """Python's collector may otherwise run on a worker and free a Qt object there, which crashes."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        gc.freeze()  # the loaded modules never become garbage, and looking through them would stall the window
        timer = QTimer(self)
        timer.timeout.connect(self._collect)
        timer.start(1000)

    def _collect(self) -> None:
        due = [made > limit for made, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect(2 if due[2] else 1 if due[1] else 0)

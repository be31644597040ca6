"""The worker thread. This is the only code in the window that knows about threads."""

import gc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal, SignalInstance

from estimation.data.reading.limits import plain_lack_of_memory
from estimation.errors import InputError
from estimation.progress import Cancelled, Monitor, monitored


@dataclass(frozen=True, eq=False)
class _Job:
    monitor: Monitor
    deliver: Callable[[Any], None]
    fail: Callable[[Exception], None]


class Worker(QObject):
    """Runs one job at a time. A newer job cancels the one before, whose result is never delivered."""

    progressed = Signal(object)  # (what is being done, the share done or None)
    previewed = Signal(object)  # the result so far
    _ended = Signal(object)
    _reported = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="worker")
        self._job: _Job | None = None
        self.in_view: tuple[str, ...] = ()
        self._ended.connect(self._end)
        self._reported.connect(self._report)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start(self, work: Callable[[], Any], deliver: Callable[[Any], None], fail: Callable[[Exception], None]) -> None:
        """`deliver` or `fail` is called on the window's thread."""
        self.cancel()
        monitor = Monitor(
            lambda *news: self._reported.emit((job, self.progressed, news)),
            lambda value: self._reported.emit((job, self.previewed, value)),
            lambda: self.in_view,
        )
        job: _Job = _Job(monitor, deliver, fail)
        self._job = job
        try:
            with plain_lack_of_memory():
                self._thread.submit(self._run, job, work)
        except InputError as error:  # its thread did not start, so nothing else would ever end the job
            monitor.cancel()
            QTimer.singleShot(0, self, partial(self._end, (job, fail, error)))

    def cancel(self) -> None:
        if self._job:
            self._job.monitor.cancel()
        self._job = None

    def close(self) -> None:
        self.cancel()
        self._thread.shutdown()

    def _run(self, job: _Job, work: Callable[[], Any]) -> None:
        try:
            with monitored(job.monitor), plain_lack_of_memory():
                job.monitor.checkpoint()
                self._ended.emit((job, job.deliver, work()))
        except Cancelled:
            pass
        except Exception as error:
            self._ended.emit((job, job.fail, error))

    def _end(self, message: tuple[_Job, Callable[[Any], None], Any]) -> None:
        job, receiver, outcome = message
        if job is self._job:
            self._job = None
            receiver(outcome)

    def _report(self, message: tuple[_Job, SignalInstance, Any]) -> None:
        job, signal, news = message
        if job is self._job:
            signal.emit(news)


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
        due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect(2 if due[2] else 1 if due[1] else 0)

"""Spread independent pieces of array work over the processor's cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np  # noqa: F401  (loads the BLAS that is limited below)
from threadpoolctl import threadpool_limits

from estimation.progress import checkpoint, current_monitor, monitored

Item = TypeVar("Item")
Result = TypeVar("Result")

# Past a few threads, memory bandwidth and the interpreter lock leave nothing to gain.
THREADS = min(os.cpu_count() or 1, 4)

# BLAS's own threads would compete with ours, and would make rounding depend on their number.
threadpool_limits(1, user_api="blas")
_THREAD_NAME = "estimation"
_pool = ThreadPoolExecutor(THREADS, thread_name_prefix=_THREAD_NAME)


def ordered_map(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """`map` on several threads, with a checkpoint at each item.

    Results come in the order of the items, so sums over them do not depend on the number of threads.
    """
    # A thread of the pool that waited for the pool could wait for ever.
    if len(items) == 1 or threading.current_thread().name.startswith(_THREAD_NAME):
        for item in items:
            checkpoint()
            yield work(item)
        return
    quiet = current_monitor().silenced()

    def watched(item: Item) -> Result:
        with monitored(quiet):
            checkpoint()
            return work(item)

    waiting: deque[Future[Result]] = deque()
    try:
        for item in items:
            waiting.append(_pool.submit(watched, item))
            if len(waiting) > 2 * THREADS:
                yield waiting.popleft().result()
                checkpoint()
        while waiting:
            yield waiting.popleft().result()
            checkpoint()
    finally:
        for future in waiting:
            future.cancel()


def map_columns(work: Callable[[Item], Result], columns: Sequence[Item], rows: int) -> Iterator[Result]:
    """`ordered_map` for work on whole columns. Short ones are done sooner than handed to a thread."""
    return ordered_map(work, columns) if rows > 100_000 else map(work, columns)

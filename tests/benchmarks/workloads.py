"""Seeded data sets for the benchmarks, as data frames for the peers and as tables for LogitLab."""

import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from estimation.data.table import NumberColumn, Table, TextColumn
from estimation.model.spec import Model
from estimation.parallel import THREADS


def make_frame(rows, numbers, factors=(), seed=1, intercept=-0.5, correlation=0.0):
    chance = np.random.default_rng(seed)
    shared = np.sqrt(correlation) * chance.normal(size=rows)
    columns = {f"x{place}": shared + np.sqrt(1 - correlation) * chance.normal(size=rows) for place in range(numbers)}
    log_odds = intercept + sum(values * chance.normal() / np.sqrt(numbers) for values in columns.values())
    for place, levels in enumerate(factors):
        codes = chance.integers(levels, size=rows)
        columns[f"f{place}"] = pd.Categorical.from_codes(codes, [f"L{level:03}" for level in range(levels)])
        log_odds = log_odds + chance.normal(0, 0.3, levels)[codes]
    return pd.DataFrame({"y": (chance.logistic(size=rows) < log_odds).astype(float), **columns})


def as_table(frame):
    """A new table each time, so that nothing worked out about a column carries over between timings."""
    return Table(
        tuple(
            TextColumn(name, values.cat.codes.to_numpy(np.int32), tuple(values.cat.categories))
            if isinstance(values.dtype, pd.CategoricalDtype)
            else NumberColumn(name, np.ascontiguousarray(values))
            for name, values in frame.items()
        )
    )


def full_model(frame, **options):
    return Model("y", **{"terms": tuple(frame.columns[1:]), **options})


def best_time(work, prepare=tuple, repeats=5, patience=4.0):
    """The least time of up to `repeats` runs, and the last result. Slow work is run fewer times."""
    times = []
    while len(times) < repeats and sum(times) < patience:
        arguments = prepare()
        start = time.perf_counter()
        result = work(*arguments)
        times.append(time.perf_counter() - start)
    return min(times), result


def best_peer_time(work):
    """A peer gets the better of one BLAS thread and as many as LogitLab uses."""
    runs = []
    for threads in (1, THREADS):
        with threadpool_limits(threads, user_api="blas"):
            runs.append(best_time(work, repeats=3, patience=2.5))
    return min(runs, key=lambda run: run[0])

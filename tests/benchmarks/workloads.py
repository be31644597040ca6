"""Seeded data sets for the benchmarks, as data frames for the peers and as tables for LogitLab."""

import importlib.util
import json
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from threadpoolctl import threadpool_limits

from estimation.data.dataset import Dataset
from estimation.data.table import NumberColumn, Table, TextColumn
from estimation.model.spec import Model
from estimation.parallel import THREADS
from estimation.project import stages
from estimation.project.analysis import Analysis, DataSource
from estimation.project.stage import Results

RUNS = 5
ROOT = Path(__file__).parents[2]
PEAK = (
    "\nimport re; print(int(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1]) * 1024, "
    "file=sys.stderr)"
)
COMMAND = "import sys; from main import main; main(['run', sys.argv[1]])"


def make_frame(rows, numbers, factors=(), seed=1, intercept=-0.5, correlation=0.0):
    rng = np.random.default_rng(seed)
    shared = np.sqrt(correlation) * rng.normal(size=rows)
    columns = {f"x{place}": shared + np.sqrt(1 - correlation) * rng.normal(size=rows) for place in range(numbers)}
    log_odds = intercept + sum(values * rng.normal() / np.sqrt(numbers) for values in columns.values())
    for place, levels in enumerate(factors):
        codes = rng.integers(levels, size=rows)
        columns[f"f{place}"] = pd.Categorical.from_codes(codes, [f"L{level:03}" for level in range(levels)])
        log_odds = log_odds + rng.normal(0, 0.3, levels)[codes]
    return pd.DataFrame({"y": (rng.logistic(size=rows) < log_odds).astype(float), **columns})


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


class Timing(float):
    """The best of some runs, which it keeps."""

    def __new__(cls, runs):
        timing = super().__new__(cls, min(runs))
        timing.runs = list(runs)
        return timing


def timed(work, prepare=tuple):
    arguments = prepare()
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def best_time(work, prepare=tuple, patience=4.0):
    """The time and the last result. A first run only loads libraries, unless it is slow; slow work has fewer runs."""
    seconds, result = timed(work, prepare)
    runs = [seconds] * (seconds > patience / 2)
    while len(runs) < RUNS and sum(runs) < patience:
        seconds, result = timed(work, prepare)
        runs.append(seconds)
    return Timing(runs), result


def in_turns(*sides):
    """Each side gives a time. They take turns, so that a busy spell of the machine cannot fall on one alone."""
    return [Timing(runs) for runs in zip(*([side() for side in sides] for _ in range(RUNS)), strict=True)]


def on_threads(threads, work):
    with threadpool_limits(threads, user_api="blas"), warnings.catch_warnings(action="ignore"):
        return timed(work)


def best_peer_time(work):
    """A peer gets the better of one BLAS thread and as many as LogitLab uses."""
    work()
    threads = min((1, THREADS), key=lambda count: on_threads(count, work)[0])
    with threadpool_limits(threads, user_api="blas"):
        return best_time(work)


def results_for(frame, **choices):
    """An analysis of the frame, with its table already loaded."""
    model = choices.pop("model", None) or full_model(frame)
    analysis, results = Analysis(DataSource(pasted=""), model, **choices), Results()
    results.put(stages.SOURCE, analysis, Dataset(as_table(frame), len(frame)))
    return analysis, results


def stage_work(frame, wanted, known=(), **choices):
    """The work of the `wanted` stages, which gives the last one's value; and what prepares the `known` ones."""

    def prepare():
        analysis, results = results_for(frame, **choices)
        for stage in known:
            results.get(stage, analysis)
        return analysis, results

    return lambda analysis, results: [results.get(stage, analysis) for stage in wanted][-1], prepare


def time_stages(frame, wanted, known=(), **choices):
    return best_time(*stage_work(frame, wanted, known, **choices))


def process(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, cwd=ROOT, check=True)


def peak_memory(code, *arguments):
    """Of a new process, in bytes. Only Linux tells."""
    return float(process(code + PEAK, *arguments).stderr.split()[-1]) if sys.platform == "linux" else np.nan


def megabytes(size):
    return f"{size / 1e6:,.0f} MB"


def separated(frame):
    """With a flag under which the event never occurs."""
    return frame.assign(flag=((frame["y"] == 0) & (np.arange(len(frame)) % 50 < 2)).astype(float))


def write_csv(path, rows, seed=1):
    """An outcome and 20 numbers with six decimals, written a million rows at a time."""
    with path.open("wb") as file:
        for start in range(0, rows, 1_000_000):
            frame = make_frame(min(rows - start, 1_000_000), 20, seed=seed).round(6)
            frame = frame.sample(frac=1, random_state=start, replace=bool(start))
            options = csv.WriteOptions(include_header=not start, quoting_header="none")
            csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), file, options)
    analysis = {"data": {"path": path.name}, "model": {"outcome": "y", "terms": list(frame.columns[1:])}}
    path.with_suffix(".json").write_text(json.dumps(analysis))
    return path


def report(work, ours, peer="", theirs=None):
    """One line of the table in docs/performance.md. Figures are seconds unless they are text already."""
    if isinstance(ours, Timing) and isinstance(theirs, Timing):  # the same number of runs counts for each
        count = min(len(ours.runs), len(theirs.runs))
        ours, theirs = min(ours.runs[:count]), min(theirs.runs[:count])

    def shown(value):
        return value if isinstance(value, str) else f"{1000 * value:,.3g} ms" if value < 1 else f"{value:.3g} s"

    compared = (
        f"{peer} | {shown(theirs)} | {theirs / ours:,.{2 if theirs < ours else 1 if theirs / ours < 20 else 0}f}×"
        if theirs
        else f"{peer} | | "
    )
    print(f"| {work} | {shown(ours)} | {compared} |", flush=True)


def is_installed(module, work):
    if not (found := importlib.util.find_spec(module)):
        report(work, "", f"{module} is not installed; skipped")
    return bool(found)

"""Time opening a clean CSV beside a bare `pandas.read_csv`: `python -m tests.benchmarks.reading`."""

import statistics
import tempfile
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from estimation.data.reading.files import read_file
from estimation.data.reading.options import ImportOptions


def time_reading(rows: int = 1_000_000, predictors: int = 20, repeats: int = 9) -> dict[str, float]:
    """The median time in seconds of each reader, on a 0/1 outcome and predictors with six decimals."""
    random = np.random.default_rng(1)
    columns = {f"x{number}": random.normal(size=rows).round(6) for number in range(1, predictors + 1)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clean.csv")
        csv.write_csv(pa.table({"y": random.integers(0, 2, rows), **columns}), path)
        readers = {"LogitLab": lambda: read_file(path, ImportOptions()), "pandas": lambda: pd.read_csv(path)}
        # In turns, so that whatever else the machine is doing slows both alike.
        rounds = [{name: timeit.timeit(read, number=1) for name, read in readers.items()} for _ in range(repeats)]
    return {name: statistics.median(times[name] for times in rounds) for name in readers}


if __name__ == "__main__":
    seconds = time_reading()
    for name, taken in seconds.items():
        print(f"{name}: {taken:.2f} s")
    print(f"ratio: {seconds['LogitLab'] / seconds['pandas']:.2f}")

"""Opening CSV files of unlike shapes, beside pandas."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from workloads import in_turns, make_frame, megabytes, peak_memory, process, report, timed, write_csv

from estimation.data.reading.files import read_file
from estimation.data.reading.options import ImportOptions

FIRST_READS = (
    "import sys; from estimation.data.reading.files import *; read_file(Path(sys.argv[1]), ImportOptions())",
    "import sys, pandas; pandas.read_csv(sys.argv[1])",
)


def free_text(rows):
    rng = np.random.default_rng(1)
    words = np.array(
        ["".join(rng.choice(list("abcdefghijklmnop"), size)) for size in rng.integers(2, 10, 5000)], object
    )
    texts = {f"answer{place}": list(map(" ".join, rng.choice(words, (rows, 40)).tolist())) for place in range(3)}
    return make_frame(rows, 2).round(3).assign(**texts)


def questionnaire(rows, columns):
    """Scales from 1 to 5, measurements and words by turns, with gaps."""
    rng = np.random.default_rng(1)
    kinds = (
        lambda: rng.integers(1, 6, rows).astype(str),
        lambda: rng.normal(size=rows).round(2).astype(str),
        lambda: rng.choice(["never", "often", "always"], rows),
    )
    return pd.DataFrame({f"q{at}": np.where(rng.random(rows) < 0.02, "", kinds[at % 3]()) for at in range(columns)})


def beside_pandas(what, path):
    table, frame = read_file(path, ImportOptions()), pd.read_csv(path)
    assert len(table) == len(frame) and np.allclose(table.columns[1].values, frame.iloc[:, 1], equal_nan=True)
    del table, frame
    ours, theirs = in_turns(
        lambda: timed(lambda: read_file(path, ImportOptions()))[0], lambda: timed(lambda: pd.read_csv(path))[0]
    )
    report(f"Opening {what}", ours, "pandas.read_csv", theirs)


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = write_csv(Path(folder, "data.csv"), 1_000_000)
        beside_pandas("a CSV of 1,000,000 × 21", path)
        ours, theirs = in_turns(*(lambda code=code: timed(lambda: process(code, path))[0] for code in FIRST_READS))
        report("The same in a new process, with imports", ours, "pandas.read_csv", theirs)
        make_frame(300, 15_000).round(4).to_csv(path, index=False)
        beside_pandas("300 × 15,000 measurements", path)
        questionnaire(300, 15_000).to_csv(path, index=False)
        beside_pandas("300 × 15,000 scales, measurements and words", path)
        free_text(250_000).to_csv(path, index=False)
        beside_pandas(f"{megabytes(path.stat().st_size)} of free text", path)
        ours, theirs = (megabytes(peak_memory(code, path)) for code in FIRST_READS)
        report("Peak memory of that process", ours, f"pandas takes {theirs}")

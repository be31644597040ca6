"""From a CSV file: reading it, a whole run of the command line, and ten million rows."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from workloads import best_time, is_installed, report, write_csv

from estimation.data.reading.files import read_file
from estimation.data.reading.options import ImportOptions

MAIN = Path(__file__).parents[2] / "main.py"
PEER_SCRIPT = """
import sys, numpy as np, pandas as pd
from sklearn.linear_model import LogisticRegression
data = pd.read_csv(sys.argv[1]); X = data.iloc[:, 1:].to_numpy()
model = LogisticRegression(C=np.inf, tol=1e-6).fit(X, data["y"])
X = np.column_stack([np.ones(len(X)), X]) * np.sqrt(model.predict_proba(X).prod(axis=1))[:, None]
print(*model.intercept_, *model.coef_[0], *np.sqrt(np.linalg.inv(X.T @ X).diagonal()))
"""


FIRST_READS = (
    "import sys; sys.path.append(sys.argv[2]); from estimation.data.reading.files import *;"
    "read_file(Path(sys.argv[1]), ImportOptions())",
    "import sys, pandas; pandas.read_csv(sys.argv[1])",
)


def output_of(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=True).stdout


def three_views(path):
    """The time and peak memory of a process that computes the table, the surface and the draws."""
    analysis = json.loads(path.with_suffix(".json").read_text()) | {"scenarios": [{}], "surface": {}}
    (request := path.with_name("views.json")).write_text(json.dumps(analysis))
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, MAIN, "run", request], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = write_csv(Path(folder, "tall.csv"), 1_000_000)
        ours, table = best_time(lambda: read_file(path, ImportOptions()), repeats=9)
        theirs, frame = best_time(lambda: pd.read_csv(path), repeats=9)
        assert np.allclose(table.column("x19").values, frame["x19"], rtol=1e-14)
        report("Reading a CSV of 1,000,000 × 21", ours, "pandas.read_csv", theirs)
        del table, frame
        ours, theirs = (
            best_time(lambda code=code: output_of("-c", code, path, MAIN.parent))[0] for code in FIRST_READS
        )
        report("The same in a new process, with imports", ours, "pandas.read_csv", theirs)

        work = "Whole process, from CSV to table, tall"
        if is_installed("sklearn", work):
            ours, output = best_time(lambda: output_of(MAIN, "run", path.with_suffix(".json")))
            theirs, figures = best_time(lambda: output_of("-c", PEER_SCRIPT, path), patience=8)
            found = [each[key] for key in ("estimate", "se") for each in json.loads(output)["coefficients"].values()]
            assert np.allclose(found, np.array(figures.split(), float), atol=1e-4)
            report(work, ours, "pandas with scikit-learn", theirs)
        if sys.platform != "win32":
            small = min(three_views(path)[0] for _ in range(3))
            seconds, memory = min(map(three_views, [write_csv(Path(folder, "huge.csv"), 10_000_000)] * 2))
            note = f"{seconds / small:.1f} times our time for a million; peak {memory / 1e9:.1f} GB"
            report("10,000,000 × 20, from file to three views", seconds, note)

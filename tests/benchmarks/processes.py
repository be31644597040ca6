"""Whole runs of the command line, from a CSV file."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from workloads import best_time, is_installed, make_frame, report, write_csv

MAIN = Path(__file__).parents[2] / "main.py"
PEER_SCRIPT = """
import sys, numpy as np, pandas as pd
from sklearn.linear_model import LogisticRegression
data = pd.read_csv(sys.argv[1]); X = data.iloc[:, 1:].to_numpy()
model = LogisticRegression(C=np.inf, tol=1e-6).fit(X, data["y"])
X = np.column_stack([np.ones(len(X)), X]) * np.sqrt(model.predict_proba(X).prod(axis=1))[:, None]
print(*model.intercept_, *model.coef_[0], *np.sqrt(np.linalg.inv(X.T @ X).diagonal()))
"""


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


def many_levels(path):
    frame = make_frame(20_000, 5, (250,), intercept=-3.5)
    frame.to_csv(path, index=False)
    assert (frame.groupby("f0")["y"].sum() == 0).any()
    analysis = {"data": {"path": path.name}, "model": {"outcome": "y", "terms": list(frame.columns[1:])}}
    path.with_suffix(".json").write_text(json.dumps(analysis))
    work = "Whole process, 20,000 rows with a factor of 250 levels, some without events"
    ours, output = best_time(lambda: output_of(MAIN, "run", path.with_suffix(".json")))
    if not shutil.which("Rscript"):
        return report(work, ours, "R: skipped")
    code = f'cat(coef(summary(glm(y ~ ., binomial, read.csv("{path.as_posix()}"))))["x0", 1:2])'
    theirs, ended = best_time(lambda: subprocess.run(["Rscript", "-e", code], capture_output=True), patience=12)
    found = json.loads(output)["coefficients"]["x0"]
    assert np.allclose([found["estimate"], found["se"]], np.array(ended.stdout.split(), float), rtol=1e-3)
    return report(work, ours, "R, glm", theirs)


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = write_csv(Path(folder, "tall.csv"), 1_000_000)
        work = "Whole process, from CSV to table, tall"
        if is_installed("sklearn", work):
            ours, output = best_time(lambda: output_of(MAIN, "run", path.with_suffix(".json")))
            theirs, figures = best_time(lambda: output_of("-c", PEER_SCRIPT, path), patience=12)
            found = [each[key] for key in ("estimate", "se") for each in json.loads(output)["coefficients"].values()]
            assert np.allclose(found, np.array(figures.split(), float), atol=1e-4)
            report(work, ours, "pandas with scikit-learn", theirs)
        many_levels(Path(folder, "levels.csv"))
        if sys.platform != "win32":
            small = min(three_views(path)[0] for _ in range(3))
            seconds, memory = min(map(three_views, [write_csv(Path(folder, "huge.csv"), 10_000_000)] * 2))
            note = f"{seconds / small:.1f} times our time for a million; peak {memory / 1e9:.1f} GB"
            report("10,000,000 × 20, from file to three views", seconds, note)

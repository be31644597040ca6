"""Multiple imputation beside R's mice, and its memory."""

import json
import tempfile
from pathlib import Path

import numpy as np
from inference import in_r
from numpy.testing import assert_allclose
from workloads import COMMAND, full_model, make_frame, megabytes, peak_memory, report, time_stages

from estimation.model.spec import Impute
from estimation.project import stages

MICE = """summary(pool(with(mice(transform(d, f0 = factor(f0, exclude = ""), f1 = factor(f1, exclude = "")), m = 20,
    printFlag = FALSE), glm(y ~ {}, binomial))))$estimate"""


def with_gaps(rows):
    """Eight numbers and factors of two and three levels. A fifth is missing in both factors and three numbers."""
    frame, rng = make_frame(rows, 8, (2, 3), correlation=0.3), np.random.default_rng(3)
    for name in ("x0", "x1", "x2", "f0", "f1"):
        frame[name] = frame[name].mask(rng.random(rows) < 0.2)
    return frame


def memory_of(path, model):
    path.with_suffix(".json").write_text(json.dumps({"data": {"path": path.name}, "model": model}))
    return megabytes(peak_memory(COMMAND, path.with_suffix(".json")))


def main():
    frame = with_gaps(5000)
    model = full_model(frame, impute=Impute(20))
    ours, found = time_stages(frame, [stages.WALD], model=model)
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "data.csv"), index=False)
        theirs = in_r(path, "mice", MICE.format(" + ".join(model.terms)), model.terms)
        if theirs is not None:
            assert_allclose((found.estimates - theirs[1:]) / found.errors, 0, atol=0.7)
        report(
            "20 imputations of 5,000 × 10, with the fits",
            ours,
            "R: skipped" if theirs is None else "R, mice",
            None if theirs is None else theirs[0],
        )
        frame = with_gaps(100_000)
        report("The same at 100,000 rows", time_stages(frame, [stages.WALD], model=model)[0])
        frame.to_csv(path, index=False)
        plain = {"outcome": "y", "terms": model.terms}
        imputed, single = memory_of(path, plain | {"impute": {"times": 20}}), memory_of(path, plain)
        report("Peak memory of that process", imputed, f"one fit’s takes {single}")

"""Tables and fits for tests, made from plain arrays."""

import csv
import io
import json
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
from scipy.special import expit

from estimation.analysis.checks.accuracy import assess_accuracy
from estimation.analysis.validation.cross import cross_validate
from estimation.data.reading.files import read_file
from estimation.data.reading.options import ImportOptions
from estimation.data.table import NumberColumn, Table, TextColumn
from estimation.model.fit import fit_model
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Model
from main import main

EXAMPLES = Path(__file__).parent.parent / "resources" / "examples"
R = json.loads((Path(__file__).parent / "reference" / "values.json").read_text())


def column(name, values):
    values = np.asarray(values)
    if values.dtype.kind not in "UO":
        return NumberColumn(name, values.astype(float))
    levels = sorted({str(value) for value in values if value is not None})
    codes = [-1 if value is None else levels.index(value) for value in values]
    return TextColumn(name, np.array(codes, dtype=np.int32), tuple(levels))


def table(**columns):
    return Table(tuple(column(name, values) for name, values in columns.items()))


def fit(columns, terms, **options):
    return fit_model(select_sample(table(**columns), Model("y", terms=tuple(terms), **options)))


def random_columns(seed, rows=300, levels="abc"):
    """Two numbers, one of them positive, and two factors."""
    rng = np.random.default_rng(seed)
    x, z = rng.normal(size=rows), rng.lognormal(size=rows, sigma=0.5)
    g, h = rng.choice(list(levels), rows), rng.choice(["u", "v"], rows)
    y = rng.random(rows) < expit(0.8 * x - 0.5 * np.log(z) + 0.6 * (g == "b") - 0.4 * (h == "v"))
    return {"y": y, "x": x, "z": z, "g": g, "h": h}


def raw_design(found):
    """The design in the user's units, as a plain matrix."""
    return found.likelihood.design.block(slice(None)).matrix() @ np.linalg.inv(found.to_raw)


def plain_objective(matrix, y, firth=False):
    """The log-likelihood written the textbook way, to hold the product's against."""

    def objective(beta):
        eta = matrix @ beta
        value = -np.logaddexp(0, np.where(y, -eta, eta)).sum()
        if firth:
            value += np.linalg.slogdet((matrix.T * (expit(eta) * expit(-eta))) @ matrix)[1] / 2
        return value

    return objective


def births(**options):
    """The model that tests/reference/make_values.R fits."""
    data, rows = read_file(EXAMPLES / "births.csv", ImportOptions()), np.arange(1, 190)
    data = Table((*data.columns, column("family", rows * 7 % 45), column("ward", rows % 8)))
    options = {"terms": ("age", "lwt", "race", "smoke", ("age", "smoke")), "categorical": {"race": None}} | options
    return fit_model(select_sample(data, Model("low", **options)))


def run(folder, analysis, *options):
    """`logitlab run` in this process: its JSON, or its message if it refuses."""
    path = folder / "analysis.json"
    path.write_text(json.dumps(analysis), "utf-8")
    return run_file(path, *options)


def run_file(path, *options):
    out, err = io.TextIOWrapper(io.BytesIO()), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = main(["run", str(path), *map(str, options)])
    assert status == (2 if err.getvalue() else 0)
    return err.getvalue() or json.loads(out.buffer.getvalue())


def write_csv(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        lists = [np.asarray(values).tolist() for values in columns.values()]
        csv.writer(file).writerows([columns, *zip(*lists, strict=True)])
    return {"path": str(path)}


def numbers_in(output):
    """Every number of a result by its path, apart from timings, counts of rows and what a random split decides."""
    if isinstance(output, dict | list):
        items = output.items() if isinstance(output, dict) else enumerate(output)
        kept = (
            (key, value)
            for key, value in items
            if key not in ("seconds", "rows_read", "rows_used", "auc_validated", "brier_validated", "validation")
        )
        return {f"{key}/{path}": number for key, value in kept for path, number in numbers_in(value).items()}
    return {"": output} if isinstance(output, int | float) else {}


def is_firth(found):
    return found.inference.method == "firth"


def cross_validated(found, seed):
    return cross_validate(assess_accuracy(found), seed)

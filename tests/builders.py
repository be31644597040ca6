"""Tables and fits for tests, made from plain arrays."""

from pathlib import Path

import numpy as np
from scipy.special import expit

from estimation.data.table import NumberColumn, Table, TextColumn
from estimation.model.fit import fit_model
from estimation.model.sample import select_sample
from estimation.model.spec import Model

EXAMPLES = Path(__file__).parent.parent / "resources" / "examples"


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
    chance = np.random.default_rng(seed)
    x, z = chance.normal(size=rows), chance.lognormal(size=rows, sigma=0.5)
    g, h = chance.choice(list(levels), rows), chance.choice(["u", "v"], rows)
    y = chance.random(rows) < expit(0.8 * x - 0.5 * np.log(z) + 0.6 * (g == "b") - 0.4 * (h == "v"))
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

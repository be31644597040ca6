"""Estimates stand without rows, so they can be pooled, and need no intercept."""

from dataclasses import dataclass

import numpy as np
import pytest
from builders import random_columns, table
from numpy.testing import assert_allclose
from scipy.special import expit

from estimation.analysis.coefficients import wald_coefficients
from estimation.analysis.curves import effect_curves
from estimation.analysis.draws import draw_coefficients
from estimation.analysis.predictions import predict
from estimation.model.design.encoding import Encoding
from estimation.model.design.matrix import Design
from estimation.model.estimates import Estimates
from estimation.model.fit import fit_model
from estimation.model.fitting.likelihood import Likelihood
from estimation.model.fitting.rank import find_rank
from estimation.model.inference import LIKELIHOOD, robust_inference
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Model, Shaped
from estimation.report.coefficient_table import coefficient_table

MODEL = Model("y", terms=(("x", "g"), Shaped("z", "spline")))


@dataclass
class PlainOutline:
    is_selected = False
    typical: dict
    outcome = "y"
    event, event_choices = "1", ("0", "1")
    trials = None
    rows_offered = rows_used = observations = 300
    events = 120
    is_filtered = is_counted = False
    flags = frozenset()

    def title(self, name):
        return name

    def landmarks(self, name):
        return [0, 1, 2] if name == "g" else [-1, 0, 1]


def sample(seed, rows=300, **changes):
    return select_sample(table(**random_columns(seed, rows) | changes), MODEL)


def chance(found, **scenario):
    return predict(draw_coefficients(found, 10, 1), [scenario], 0.95).each[0].estimate.probability


def test_fits_on_one_encoding_pool_into_a_table_a_prediction_and_curves():
    first = fit_model(sample(0))
    second = fit_model(sample(0, y=random_columns(1)["y"]))
    pooled = Estimates(
        outline=PlainOutline({"x": 0.0, "g": 0, "z": 1.0}),
        encoding=first.encoding,
        rank=first.rank,
        beta=(first.beta + second.beta) / 2,
        root=np.linalg.cholesky((first.root @ first.root.T + second.root @ second.root.T) / 2),
        inference=robust_inference("robust", "pooled standard errors", freedom=40),
    )
    assert_allclose(pooled.estimates, (first.estimates + second.estimates) / 2)
    assert_allclose(pooled.standard_errors**2, (first.standard_errors**2 + second.standard_errors**2) / 2)
    shown = coefficient_table(wald_coefficients(pooled, 0.95), {})
    assert shown.headings[4].text == "t" and "with pooled standard errors" in shown.notes[0]
    at = {"x": 0.5, "g": "b", "z": 1.2}
    log_odds = [np.log(each / (1 - each)) for each in (chance(first, **at), chance(second, **at))]
    assert chance(pooled, **at) == pytest.approx(expit(np.mean(log_odds)))
    marks = {name: np.arange(3.0) for name in "xgz"}
    curves = effect_curves(predict(draw_coefficients(pooled, 10, 1), [at], 0.95), marks, 0, None, 0, 6)
    assert curves.each[1].lines[0].chances[0, 1] == pytest.approx(chance(pooled, **at))


def test_estimates_without_an_intercept():
    rows = select_sample(table(**random_columns(0) | {"x": random_columns(0)["x"] + 50}), Model("y", terms=("x", "g")))
    encoding = Encoding(rows.variables, rows.terms, has_intercept=False)
    design = Design(encoding, rows.values, 300)
    rank = find_rank(Likelihood(design, rows.y, None), None)
    found = Estimates(
        outline=rows, encoding=encoding, rank=rank, beta=np.array([0.3, 1, -1]), root=np.eye(3), inference=LIKELIHOOD
    )
    raw = np.column_stack([rows.values["x"], rows.values["g"] == 1, rows.values["g"] == 2])
    assert np.ptp(design.times(found.beta) - raw @ found.estimates) < 1e-9  # they differ only by a constant
    assert found.slopes.tolist() == [0, 1, 2]
    lines = coefficient_table(wald_coefficients(found, 0.95), {}).rows
    assert [line[-2].value for line in lines if line[2].text] == pytest.approx(np.exp(found.estimates))

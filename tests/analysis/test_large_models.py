"""The routes that only large problems take give the results of the usual ones."""

import numpy as np
import pytest
from builders import fit, random_columns
from numpy.testing import assert_allclose

from estimation.analysis import coefficients
from estimation.analysis.checks import linearity
from estimation.analysis.draws import KEPT_DRAWS, draw_coefficients
from estimation.progress import Monitor, monitored


@pytest.mark.parametrize("terms", [["x", "z", "g"], ["z", ("x", "h")]], ids=str)
def test_the_quick_test_of_linearity_is_the_full_one(terms, monkeypatch):
    found = fit(random_columns(1, 60_000), terms)
    with monkeypatch.context() as quick_only:
        quick_only.setattr(linearity, "fit_model", None)
        quick = linearity.check_linearity(found)
    monkeypatch.setattr(linearity, "_MANY_ROWS", np.inf)
    for name, full in linearity.check_linearity(found).items():
        assert (quick[name].test.chi2, quick[name].test.df) == pytest.approx((full.test.chi2, full.test.df), abs=1e-5)


def test_a_slow_table_fills_in_from_the_rows_in_view(monkeypatch):
    found, previews = fit(random_columns(2, 400, "abcdefg"), ["x", "g"], method="firth"), []
    whole = coefficients.infer_coefficients(found, 0.95, True)
    monkeypatch.setattr(coefficients, "_QUICK_WORK", 0)
    monkeypatch.setattr(coefficients, "_AT_A_TIME", 2)
    with monitored(Monitor(previewer=previews.append, in_view=lambda: ["g[f]", "g[g]"])):
        in_parts = coefficients.infer_coefficients(found, 0.95, True)
    assert [name for name, p in zip(found.names, previews[0].p, strict=True) if p > 0] == ["g[f]", "g[g]"]
    assert_allclose(np.c_[in_parts.intervals, in_parts.p], np.c_[whole.intervals, whole.p], atol=1e-6)


def test_draws_past_those_kept_are_the_same_each_time_and_have_the_covariance():
    found = fit(random_columns(3), ["x", "z"])
    draws = draw_coefficients(found, 20 * KEPT_DRAWS + 7, 1)
    every = draws.along(np.eye(3))
    assert len(draws.betas) == KEPT_DRAWS and len(np.unique(every[0])) == draws.count
    assert_allclose(draws.along(np.ones((1, 3)))[0], every.sum(axis=0))
    assert_allclose(np.cov(np.linalg.solve(found.root, every)), np.eye(3), atol=0.012)

"""The routes that only large problems take give the results of the usual ones."""

import numpy as np
import pytest
from builders import fit, random_columns
from numpy.testing import assert_allclose
from scipy.special import ndtri

from estimation.analysis import coefficients
from estimation.analysis.checks import linearity
from estimation.analysis.draws import KEPT_DRAWS, draw_coefficients
from estimation.analysis.likelihood import nearby
from estimation.analysis.study import replicate
from estimation.analysis.study.run import Study, run_study
from estimation.analysis.study.world import World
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


@pytest.mark.parametrize("method", ["auto", "firth"])
@pytest.mark.parametrize("rows", [150, 2000])  # the guide has its quadratic only on the fewer
@pytest.mark.parametrize("seed", range(3))
def test_ends_and_tests_by_the_shared_curvature_are_those_of_the_solver(method, rows, seed, monkeypatch):
    found = fit(random_columns(seed, rows, "abcdef"), ["z", ("x", "g"), "h"], method=method)
    monkeypatch.setattr(nearby, "_FEWEST_COEFFICIENTS", 1)
    rows = coefficients.wald_coefficients(found, 0.95).combinations
    ends, drops = nearby.nearby_ends(found, rows, ndtri(0.975)), nearby.nearby_drops(found, rows)
    monkeypatch.setattr(nearby, "_FEWEST_COEFFICIENTS", np.inf)
    solved = coefficients.infer_coefficients(found, 0.95, True)
    assert np.isfinite(ends).mean() > 0.3 and np.isfinite(drops).mean() > 0.3
    assert np.nanmax(np.abs(ends - solved.profile) / solved.errors[:, None]) < 1e-6
    assert np.nanmax(np.abs(2 * drops - solved.chi2)) < 1e-7


def test_the_guide_bends_as_the_penalised_likelihood_does():
    found = fit(random_columns(4, 150, "abcdef"), ["z", ("x", "g"), "h"], method="firth")
    steps = 1e-4 * found.guide.root.T
    for scores in (lambda betas: found.objective.evaluate(betas).scores, lambda betas: found.guide.evaluate(betas)[1]):
        curvature = (scores(found.beta - steps) - scores(found.beta + steps)) @ found.guide.root / 2e-4
        assert_allclose(curvature, np.eye(len(steps)), atol=1e-6)


def test_a_study_of_large_samples_gives_what_the_stack_would(monkeypatch):
    pool = fit(random_columns(5, 300), ["x", "g"])
    world = World(pool, pool.beta)
    stacked = run_study(world, 300, Study(replications=20), {}, 0.95)
    monkeypatch.setattr(replicate, "_MOST_STACKED_CELLS", 0)
    for name, found in run_study(world, 300, Study(replications=20), {}, 0.95).performances.items():
        assert_allclose(found["auto"].figures, stacked.performances[name]["auto"].figures, atol=1e-7)

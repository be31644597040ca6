"""Surfaces and profile intervals against a general optimiser on the textbook likelihood."""

import numpy as np
import pytest
from builders import births, fit, is_firth, plain_objective, random_columns, raw_design
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import logit
from scipy.stats import chi2

from estimation.analysis.coefficients import infer_coefficients
from estimation.analysis.compare import KeptModel, compare_models, crude_and_adjusted, nested_test
from estimation.analysis.draws import draw_coefficients
from estimation.analysis.likelihood.intervals import profile_intervals
from estimation.analysis.predictions import predict, prediction_profiles
from estimation.analysis.profile_curve import profile_curve
from estimation.analysis.proportion import binomial_intervals
from estimation.analysis.surface import SurfaceChoice, likelihood_surface, region_depth
from estimation.analysis.term_tests import term_tests
from estimation.errors import InputError
from estimation.model.spec import Model, Shaped


def held_maximum(found, places, values):
    objective = plain_objective(raw_design(found), found.sample.y, is_firth(found))
    free = np.setdiff1d(range(len(found.beta)), places)

    def loss(others):
        beta = np.empty(len(found.beta))
        beta[list(places)], beta[free] = values, others
        return -objective(beta)

    return -minimize(loss, found.estimates[free]).fun


@pytest.mark.parametrize(("rows", "method"), [(40, "auto"), (40, "firth"), (3000, "auto")])
def test_the_profile_surface_is_right_to_a_hundredth(rows, method):
    found = fit(random_columns(1, rows), ["x", "z", "g"], method=method)
    surface = likelihood_surface(found, SurfaceChoice("(Intercept)", "z"), 0.95)
    near = np.argwhere(surface.drops < 25)
    for i, j in near[np.random.default_rng(0).choice(len(near), 12)]:
        exact = held_maximum(found, surface.places, (surface.x[i], surface.y[j]))
        assert surface.maximum - surface.drops[i, j] == pytest.approx(exact, abs=0.01)
    edges = np.r_[surface.drops[[0, -1]].ravel(), surface.drops[:, [0, -1]].ravel()]
    assert edges.min() > region_depth(0.99)


@pytest.mark.parametrize("span", [0.05, 3, 40])
def test_a_slice_is_right_over_any_range(span):
    found = births()
    ranges = [tuple(found.estimates[at] + span * found.standard_errors[at] * np.array([-0.4, 1])) for at in (2, 5)]
    surface = likelihood_surface(found, SurfaceChoice("lwt", "smoke", "slice", *ranges, points=41), 0.95)
    objective, beta = plain_objective(raw_design(found), found.sample.y), found.estimates.copy()
    for i, j in np.ndindex(41, 41):
        beta[[2, 5]] = surface.x[i], surface.y[j]
        exact = found.log_likelihood - objective(beta)
        assert surface.drops[i, j] == pytest.approx(exact, abs=0.01) if exact < 25 else surface.drops[i, j] > 24.9


def test_a_surface_survives_a_huge_offset():
    columns = random_columns(2)
    plain = likelihood_surface(fit(columns, ["x", "z"]), SurfaceChoice("x", "(Intercept)"), 0.95)
    moved = fit(columns | {"x": 1e7 * columns["x"] + 1.7e12}, ["x", "z"])
    ridge = likelihood_surface(moved, SurfaceChoice("x", "(Intercept)"), 0.95)
    assert_allclose(ridge.drops.min(axis=1)[80], plain.drops.min(axis=1)[80], atol=0.02)
    assert np.isfinite(ridge.drops).all()


@pytest.mark.parametrize("seed", range(4))
def test_profile_intervals_end_where_the_ratio_test_rejects(seed):
    found = fit(random_columns(seed, 30), ["x", "h"])
    peak = plain_objective(raw_design(found), found.sample.y, is_firth(found))(found.estimates)
    for place, ends in enumerate(profile_intervals(found, found.to_raw, 0.9)):
        assert_allclose([2 * (peak - held_maximum(found, [place], [end])) for end in ends], chi2(1).ppf(0.9), atol=1e-5)
    curve = profile_curve(found, "x", 0.9)
    assert_allclose(np.interp(curve.interval, curve.values, curve.profile), curve.cutoff, atol=0.02)


def test_a_predictions_profile_is_the_intercepts_after_recentring():
    columns = random_columns(3, 60)
    found = fit(columns, ["x"])
    (ends,) = prediction_profiles(found, predict(draw_coefficients(found, 10, 1), [{"x": 1.5}], 0.95), True)
    moved = fit(columns | {"x": columns["x"] - 1.5}, ["x"])
    assert_allclose(logit(ends), profile_intervals(moved, moved.to_raw, 0.95)[0], rtol=1e-6)


def test_the_proportions_profile_interval_is_the_general_one():
    found = births(terms=())
    closed = binomial_intervals(np.array([59.0]), 189, 0.95)["profile"][:, 0]
    assert_allclose(logit(closed), profile_intervals(found, found.to_raw, 0.95)[0], rtol=1e-7)


def test_firth_tests_do_not_depend_on_units():
    columns = random_columns(4, 50)
    both = [fit(columns | {"x": columns["x"] * unit}, ["x", "g"], method="firth") for unit in (1, 1000)]
    assert_allclose(*([test.chi2 for test in term_tests(each).values()] for each in both), rtol=1e-6)
    assert nested_test(fit(columns, ["g"], method="firth"), both[1]).chi2 == pytest.approx(
        term_tests(both[0])["x",].chi2
    )


def test_robust_errors_refuse_profiles():
    with pytest.raises(InputError, match="robust"):
        infer_coefficients(births(covariance="robust"), 0.95, profile=True)


def test_models_keep_their_rows_and_are_compared_on_common_ones():
    columns = random_columns(5)
    columns["z"][:40] = np.nan
    kept = [("line", ("x",)), ("other", ("h",)), ("curve", (Shaped("x", "spline"),))]
    kept = [KeptModel(name, Model("y", terms=terms)) for name, terms in kept] + [KeptModel("gone", Model("h"))]
    found = compare_models(fit(columns, ["x", "z"]), {}, kept, (), 0.95, False)
    assert [each.coefficients.fit.sample.rows_used for each in found.models] == [300, 300, 300, 260]
    assert {each.on_common_rows.sample.rows_used for each in found.models} == {260}
    assert [each.rows_tested for each in found.models] == [0, 0, 300, 260]
    assert [each.against for each in found.models] == [None, None, "line", "line"]
    assert found.models[3].test.chi2 == pytest.approx(term_tests(fit(columns, ["x", "z"]))["z",].chi2)
    assert "another outcome" in found.left_out[0]
    crude = crude_and_adjusted(found.models[3].on_common_rows, found.models[3].coefficients).crude
    assert_allclose(crude[0].fit.estimates, found.models[0].on_common_rows.estimates)


@pytest.mark.parametrize("reference", ["a", "d"])
def test_a_factor_nested_in_another_is_tested_by_what_it_adds(reference):
    columns = random_columns(6, 500, "abcdef")
    columns["region"] = np.where(columns["g"] < "d", "north", "south")
    found = fit(columns, ["region", "g"], categorical={"g": reference})
    ((term, test),) = term_tests(found).items()
    assert (term, test.df) == (("g",), 4)
    assert test.chi2 == pytest.approx(2 * (found.log_likelihood - fit(columns, ["region"]).log_likelihood))


def test_a_firth_interval_reaches_past_a_lower_peak():
    for seed in range(6):
        columns = random_columns(seed, 60)
        columns["y"] = columns["x"] > columns["z"] - 1
        found = fit(columns, ["x", "z"])
        objective, (_, end) = (
            plain_objective(raw_design(found), columns["y"], True),
            profile_intervals(found, found.to_raw, 0.95)[1],
        )
        for scale in (0, 1, 2):
            start = found.estimates[[0, 2]] * end / found.estimates[1] * scale
            with np.errstate(all="ignore"):
                best = -minimize(lambda b, f=objective, end=end: -f([b[0], end, b[1]]), start, method="Nelder-Mead").fun
            assert 2 * (objective(found.estimates) - best) > chi2(1).ppf(0.95) - 1e-3


def test_a_creased_firth_surface_keeps_to_the_highest_peak():
    columns = random_columns(2, 30)
    columns["y"] = columns["x"] > columns["z"] - 1
    found = fit(columns, ["x", "z", "h"])
    surface = likelihood_surface(found, SurfaceChoice("z", "h[v]", points=25), 0.95)
    for i, j in np.argwhere(surface.drops < 8)[::9]:
        with np.errstate(all="ignore"):
            plain = held_maximum(found, surface.places, (surface.x[i], surface.y[j]))
        assert surface.maximum - surface.drops[i, j] > plain - 0.01
    assert np.isfinite(surface.drops).all()

"""What is drawn over the likelihood: the Wald ellipse, the regions, the quadratic, the cut-off and the truth."""

import numpy as np
import pytest
from builders import R, births, plain_objective, raw_design
from numpy.testing import assert_allclose
from reference.cases import LEVEL, WANTED, computed, figures
from scipy import stats
from scipy.optimize import minimize
from scipy.special import expit

from estimation.analysis.profile_curve import profile_curve
from estimation.analysis.surface import SurfaceChoice, likelihood_surface, region_depth
from estimation.model.spec import Cluster
from estimation.project.views import Histogram, Likelihood
from estimation.report.figures import CurveFigure, DrawsFigure, SurfaceFigure

AXES = [1, 5]  # age and smoke, whose estimates are strongly correlated


def squared_distances(surface, precision, confidence):
    offsets = surface.wald_ellipse(confidence) - np.array(R["estimates"])[AXES]
    return np.sum(offsets @ precision * offsets, axis=1)


def textbook_profile(found, name, values):
    objective, place = plain_objective(raw_design(found), found.sample.y), found.place(name)
    start = np.delete(found.estimates, place)
    best = [minimize(lambda free, value=value: -objective(np.insert(free, place, value)), start) for value in values]
    return [-each.fun - found.log_likelihood for each in best]


@pytest.mark.parametrize("confidence", [0.8, 0.95])
@pytest.mark.parametrize(("key", "kind"), [("model", "model"), ("robust", "robust"), ("by_ward", Cluster("ward"))])
def test_the_wald_ellipse_is_where_the_joint_test_rejects(key, kind, confidence):
    surface = likelihood_surface(births(covariance=kind), SurfaceChoice("age", "smoke", points=5), confidence)
    precision = np.linalg.inv(np.array(WANTED["covariance"][key])[np.ix_(AXES, AXES)])
    critical = 2 * stats.f(2, 7).ppf(confidence) if key == "by_ward" else stats.chi2(2).ppf(confidence)
    assert_allclose(squared_distances(surface, precision, confidence), critical, rtol=1e-5)


def test_a_slices_ellipse_has_the_curvature_of_the_slice():
    surface = likelihood_surface(births(), SurfaceChoice("age", "smoke", "slice", points=5), LEVEL)
    precision = np.linalg.inv(WANTED["covariance"]["model"])[np.ix_(AXES, AXES)]
    assert_allclose(squared_distances(surface, precision, LEVEL), stats.chi2(2).ppf(LEVEL), rtol=1e-5)


@pytest.mark.parametrize("confidence", [0.5, 0.9, 0.99])
def test_a_region_ends_where_the_ratio_test_of_two_coefficients_rejects(confidence):
    assert 2 * region_depth(confidence) == pytest.approx(stats.chi2(2).ppf(confidence))


def test_the_top_of_a_firth_surface_includes_the_penalty():
    surface = likelihood_surface(births(method="firth"), SurfaceChoice(kind="slice", points=5), LEVEL)
    assert surface.maximum == pytest.approx(WANTED["firth"]["maximum"])


def test_a_profile_curve_and_its_quadratic():
    found = births(terms=("ui", "smoke"))
    curve = profile_curve(found, "ui", LEVEL)
    assert_allclose(curve.profile[::8], textbook_profile(found, "ui", curve.values[::8]), atol=1e-6)
    normal = stats.norm(found.estimates[1], found.standard_errors[1])
    assert_allclose(curve.quadratic, normal.logpdf(curve.values) - normal.logpdf(curve.estimate), atol=1e-9)
    assert -2 * curve.cutoff == pytest.approx(stats.chi2(1).ppf(LEVEL))


def test_the_profile_curve_of_an_infinite_coefficient():
    found = births(terms=("smoke", "ftv"), categorical={"ftv": None})
    curve = profile_curve(found, "ftv[6]", LEVEL)
    assert curve.estimate == curve.interval[0] == -np.inf and curve.quadratic is None
    wanted = textbook_profile(found, "ftv[6]", [*curve.values[::8], curve.interval[1]])
    assert_allclose([*curve.profile[::8], curve.cutoff], wanted, atol=1e-5)
    assert -2 * curve.cutoff == pytest.approx(stats.chi2(1).ppf(LEVEL))


@pytest.mark.parametrize(("event", "sign"), [(1, 1), (0, -1)])
def test_the_truth_is_marked_for_whichever_outcome_is_the_event(event, sign):
    simulation = {"intercept": -0.5, "predictors": [{"name": "x", "coefficient": 0.3, "mean": 2, "sd": 3}]}
    known = computed(
        data={"simulate": simulation},
        model={"outcome": "y", "event": event, "terms": ["x"]},
        scenarios=[{"x": 4}],
        surface={"points": 5},
        profile_of="x",
    )
    surface, curve = figures(Likelihood, SurfaceFigure | CurveFigure, known)
    assert_allclose(surface.surface.project(surface.truth), [-0.5 * sign, 0.3 * sign])
    assert curve.truth == pytest.approx(0.3 * sign)
    assert figures(Histogram, DrawsFigure, known)[0].series[0].truth == pytest.approx(expit(0.7 * sign))

"""A single proportion: 59 low birth weights in 189."""

import numpy as np
import pytest
from builders import births
from numpy.testing import assert_allclose
from reference.cases import LEVEL, WANTED
from scipy import stats
from scipy.special import expit, logit

from estimation.analysis.crosscheck import cross_check
from estimation.analysis.proportion import binomial_intervals, estimate_proportion, likelihood_curve
from estimation.model.spec import Cluster

IN_R = WANTED["proportion"]
SHARE = 59 / 189
ERROR = stats.binom(189, SHARE).std() / 189


def drops(chances):
    return stats.binom.logpmf(59, 189, SHARE) - stats.binom.logpmf(59, 189, chances)


def test_the_standard_error_and_the_four_intervals():
    found = estimate_proportion(births(terms=()).sample, LEVEL)
    assert_allclose([found.estimate, found.se], [SHARE, ERROR])
    assert_allclose([found.intervals["wilson"], found.intervals["exact"]], [IN_R["wilson"], IN_R["exact"]])
    assert_allclose(found.intervals["wald"], stats.norm(SHARE, ERROR).interval(LEVEL))
    assert_allclose(2 * drops(found.intervals["profile"]), stats.chi2(1).ppf(LEVEL))


def test_no_events_and_nothing_but_events():
    found, critical = binomial_intervals(np.array([0.0, 20]), 20, LEVEL), stats.chi2(1).ppf(LEVEL)
    bounds = {
        "wilson": critical / (20 + critical),
        "wald": 0,
        "profile": 1 - np.exp(-critical / 40),
        "exact": 1 - 0.05 ** (1 / 20),
    }
    for name, bound in bounds.items():
        assert_allclose(found[name].T, [[0, bound], [1 - bound, 1]], atol=1e-12)


def test_with_clusters():
    found = estimate_proportion(births(terms=(), covariance=Cluster("ward")).sample, LEVEL)
    error = IN_R["log_odds_se_by_ward"]
    assert found.se == pytest.approx(error * stats.logistic.pdf(logit(SHARE)))
    assert_allclose(found.intervals["logit"], expit(stats.t(7, logit(SHARE), error).interval(LEVEL)), rtol=1e-6)
    assert_allclose(found.intervals["wald"], stats.t(7, SHARE, found.se).interval(LEVEL))


def test_the_likelihood_curve():
    curve, normal = likelihood_curve(estimate_proportion(births(terms=()).sample, LEVEL)), stats.norm(SHARE, ERROR)
    assert_allclose(curve.profile, -drops(curve.values), atol=1e-9)
    assert_allclose(curve.quadratic, normal.logpdf(curve.values) - normal.logpdf(SHARE), atol=1e-9)
    assert_allclose(-drops(curve.interval), curve.cutoff)


def test_the_cross_check():
    check = cross_check(births(terms=()).sample)
    for each in (check.ours, *check.others):
        assert_allclose([*each.estimates, *each.standard_errors], [SHARE, ERROR], rtol=1e-5)
        assert -2 * each.maximum == pytest.approx(WANTED["fit"]["null_deviance"])

"""Wald's figures, odds ratios, deviances, and the tests of terms and of whole models."""

from dataclasses import astuple

import numpy as np
import pytest
from builders import R, births, fit, random_columns
from numpy.testing import assert_allclose
from reference.cases import LEVEL, WANTED, computed, figures

from estimation.analysis.coefficients import fit_statistics, wald_coefficients
from estimation.analysis.compare import crude_and_adjusted, nested_test
from estimation.analysis.conditional import base_setting
from estimation.analysis.crosscheck import Answer, CrossCheck, cross_check
from estimation.analysis.term_tests import null_test, term_tests
from estimation.model.spec import Cluster, Shaped
from estimation.project.views import Forest
from estimation.report.figures import ForestFigure

TESTS = WANTED["tests"]


def test_wald_statistics_p_values_and_intervals():
    found, wanted = wald_coefficients(births(), LEVEL), WANTED["wald"]
    assert_allclose([found.z[:7], found.p[:7]], [wanted["z"], wanted["p"]], rtol=1e-6)
    assert_allclose(found.intervals[:7], wanted["intervals"], rtol=1e-6)


def test_deviances_and_their_degrees_of_freedom():
    found = fit_statistics(births())
    assert {name: getattr(found, name) for name in WANTED["fit"]} == pytest.approx(WANTED["fit"])


def test_the_forest_plot_has_the_odds_ratio_for_the_chosen_rise():
    (figure,) = figures(Forest, ForestFigure, computed(per={"lwt": 10}))
    shown = {each.coefficient: each for each in figure.effects}
    for name, place, rise in [("lwt", 2, 10), ("race[2]", 3, 1), ("age:smoke", 6, 1)]:
        odds, wanted = shown[name].odds_ratio, np.array([R["estimates"][place], *WANTED["wald"]["intervals"][place]])
        assert_allclose([odds.estimate, *odds.interval], np.exp(rise * wanted))
        assert shown[name].p == pytest.approx(WANTED["wald"]["p"][place])


@pytest.mark.parametrize("shape", ["linear", "log", "quadratic", "spline"])
def test_a_coefficient_in_an_interaction_is_the_change_in_log_odds_where_it_is_said_to_hold(shape):
    fitted = fit(random_columns(0), [("x", Shaped("z", shape))])
    found, place, variable = wald_coefficients(fitted, LEVEL), fitted.place("x"), fitted.variables["z"]

    def slope_at(z):
        own = {"linear": [z], "quadratic": [z, z * z]}.get(shape)
        own = own or ([np.log(z)] if shape == "log" else variable.working(np.array([z]))[:, 0])
        return fitted.estimates[place] + fitted.estimates[-len(own) :] @ own

    ((_, base),) = base_setting(fitted, fitted.coefficients[place])
    assert slope_at(base) == pytest.approx(fitted.estimates[place])
    others = {each.at[0][1]: at for at, each in enumerate(found.conditionals, len(fitted.beta)) if each.place == place}
    assert_allclose(list(others), np.percentile(fitted.sample.values["z"], [25, 50, 75], method="lower"))
    assert_allclose(found.estimates[list(others.values())], [slope_at(z) for z in others])


def test_likelihood_ratio_tests():
    found = births()
    assert_allclose([astuple(test) for test in term_tests(found).values()], TESTS["terms"], rtol=1e-6)
    assert_allclose(astuple(null_test(found)), TESTS["null"], rtol=1e-6)
    assert_allclose(astuple(nested_test(births(terms=("age", "smoke")), found)), TESTS["nested"], rtol=1e-6)


def test_wald_tests_with_robust_errors():
    small, large = births(terms=("age", "smoke"), covariance="robust"), births(covariance="robust")
    assert_allclose(astuple(null_test(large)), TESTS["robust_null"], rtol=1e-6)
    assert_allclose(astuple(nested_test(small, large)), TESTS["robust_nested"], rtol=1e-6)


def test_few_clusters_give_f_tests():
    assert_allclose(
        astuple(term_tests(births(covariance=Cluster("ward")))["race",])[:3], TESTS["race_by_ward"], rtol=1e-5
    )


def test_firths_test_against_no_predictors():
    assert null_test(births(method="firth")).chi2 == pytest.approx(WANTED["firth"]["against_null"])


@pytest.mark.parametrize(("covariance", "key"), [("auto", "model"), (Cluster("ward"), "by_ward")])
def test_a_crude_estimate_has_the_same_kind_of_error_as_the_adjusted_one(covariance, key):
    found = births(covariance=covariance)
    lwt = crude_and_adjusted(found, wald_coefficients(found, LEVEL)).crude[1]
    assert_allclose([lwt.estimates[1], lwt.errors[1]], [WANTED["crude"]["estimate"], WANTED["crude"][key]], rtol=1e-6)


def test_each_answer_of_the_cross_check_is_that_of_r():
    check = cross_check(births().sample)
    for each in (check.ours, *check.others):
        assert_allclose([each.estimates, each.standard_errors], [R["estimates"], R["se"]], rtol=1e-4)
        assert -2 * each.maximum == pytest.approx(WANTED["fit"]["deviance"])


def test_the_cross_checks_gap_is_in_standard_errors():
    ours, other = (Answer("", np.array(each), np.array([10, 0.01]), 0, 0) for each in ([5, 1], [6, 0.995]))
    assert CrossCheck(("a", "b"), ours, (ours, other)).largest_gap == pytest.approx(0.5)

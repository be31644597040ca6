"""Values from R 4.5 with car, logistf, marginaleffects, pROC and sandwich; see tests/reference."""

import pytest
from builders import R, births
from numpy.testing import assert_allclose
from scipy import stats

from estimation.analysis.checks.accuracy import assess_accuracy
from estimation.analysis.checks.collinearity import variance_inflation
from estimation.analysis.checks.influence import find_influence
from estimation.analysis.checks.linearity import check_linearity
from estimation.analysis.coefficients import fit_statistics, infer_coefficients
from estimation.analysis.draws import draw_coefficients
from estimation.analysis.effects import average_effects
from estimation.analysis.predictions import predict
from estimation.analysis.proportion import estimate_proportion
from estimation.analysis.term_tests import term_tests
from estimation.model.fitting import covariance as covariances
from estimation.model.spec import Cluster, Shaped


def test_fit_profile_intervals_and_term_tests():
    fit = births()
    assert_allclose([fit.estimates, fit.standard_errors], [R["estimates"], R["se"]], rtol=1e-8)
    assert_allclose([fit_statistics(fit).aic, fit_statistics(fit).bic], [R["aic"], R["bic"]], rtol=1e-10)
    found = infer_coefficients(fit, 0.95, True)
    assert_allclose(found.intervals[:7], R["profile"], rtol=1e-6)
    assert_allclose(found.p[:7], R["p_profile"], rtol=1e-6)
    assert_allclose([test.chi2 for test in term_tests(fit).values()], R["term_tests"], rtol=1e-7)


def test_firth():
    found = infer_coefficients(births(method="firth"), 0.95, False)
    assert_allclose(found.fit.estimates, R["firth"]["estimates"], rtol=1e-6)
    assert_allclose(found.intervals[:7], R["firth"]["profile"], rtol=1e-5)
    assert_allclose(found.p[:7], R["firth"]["p"], rtol=1e-5)


@pytest.mark.parametrize(
    ("covariance", "kind", "key"),
    [
        ("robust", "robust", "robust_se"),
        (Cluster("family"), "jackknife", "family_jackknife_se"),
        (Cluster("ward"), "jackknife", "jackknife_se"),
    ],
)
def test_robust_standard_errors(covariance, kind, key):
    fit = births(covariance=covariance)
    assert fit.inference.covariance == kind
    assert_allclose(fit.standard_errors, R[key], rtol=1e-6)


def test_the_sandwich_for_many_clusters(monkeypatch):
    monkeypatch.setattr(covariances, "FEWEST_CLUSTERS_FOR_SANDWICH", 45)
    fit = births(covariance=Cluster("family"))
    assert fit.inference.covariance == "cluster"
    assert_allclose(fit.standard_errors, R["cluster_se"], rtol=1e-6)


def test_a_predictor_in_an_interaction_is_shown_at_its_partners_quartiles():
    found = infer_coefficients(births(), 0.95, False)
    own = [(at, each) for at, each in enumerate(found.conditionals, 7) if found.fit.names[each.place] == "smoke"]
    assert_allclose([[each.at[0][1], found.estimates[at], found.errors[at]] for at, each in own], R["smoke_at_ages"])


def test_few_clusters_use_t_in_intervals_and_draws():
    fit = births(covariance=Cluster("ward"))
    found, critical = infer_coefficients(fit, 0.95, False), stats.t(7).ppf(0.975)
    assert_allclose(found.wald[:7, 1], fit.estimates + critical * fit.standard_errors)
    assert_allclose(found.p, 2 * stats.t(7).sf(abs(found.z)))
    ages = draw_coefficients(fit, 100_000, 1).along(fit.to_raw[1:2])[0]
    assert ((ages > found.wald[1, 0]) & (ages < found.wald[1, 1])).mean() == pytest.approx(0.95, abs=0.003)


def test_robust_term_tests():
    tests = term_tests(births(covariance="robust"))
    assert_allclose([test.chi2 for test in tests.values()], R["robust_term_tests"], rtol=1e-6)


def test_checks():
    fit = births()
    accuracy, influence = assess_accuracy(fit), find_influence(fit)
    low, high = accuracy.auc_interval(0.95)
    assert_allclose([low, accuracy.ranking.auc_and_error[0], high], R["auc"], rtol=1e-9)
    assert accuracy.hosmer_lemeshow.chi2 == pytest.approx(R["hosmer_lemeshow"])
    assert_allclose([each.vif for each in variance_inflation(fit).values()], R["vif"], rtol=1e-7)
    assert_allclose([influence.distances[0], influence.leverages.max()], [R["cooks"], R["leverage"]], rtol=1e-7)
    assert influence.rows[0] + 1 == R["cooks_row"]
    assert check_linearity(fit)["lwt"].test.chi2 == pytest.approx(R["spline_test"])


def test_shapes_and_their_average_effects():
    fit, wanted = births(terms=(Shaped("lwt", "spline"), "race", (Shaped("age", "log"), "smoke"))), R["curved"]
    assert fit.log_likelihood == pytest.approx(wanted["log_likelihood"], rel=1e-10)
    (far,) = predict(draw_coefficients(fit, 10, 1), [{"lwt": 300, "race": 2, "age": 30, "smoke": 1}], 0.95).each
    assert far.estimate.probability == pytest.approx(wanted["beyond_the_data"]) and far.outside == ("lwt",)
    found = average_effects(fit, 0.95)
    smoker = found.levels["smoke"][1]
    for name, average in {**found.slopes, "smoke": smoker.difference, "smoke_ratio": smoker.ratio}.items():
        assert_allclose([average.estimate, average.se], wanted[name], rtol=2e-3)  # R differentiates numerically


def test_proportion():
    intervals = estimate_proportion(births(terms=()).sample, 0.95).intervals
    for name, ends in R["proportion"].items():
        assert_allclose(intervals[name], ends, rtol=1e-10)

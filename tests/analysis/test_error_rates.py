"""Seeded simulations of the defaults. Each limit is about three Monte Carlo errors from its target."""

from contextlib import suppress

import numpy as np
import pytest
from builders import cross_validated, fit
from scipy.special import expit
from scipy.stats import chi2_contingency, mannwhitneyu, t
from scipy.stats.contingency import crosstab

from estimation.analysis import group_tests
from estimation.analysis.caution import cautions
from estimation.analysis.coefficients import wald_coefficients
from estimation.analysis.contrasts import against_the_first
from estimation.analysis.draws import draw_coefficients
from estimation.analysis.predictions import predict
from estimation.analysis.term_tests import term_tests
from estimation.errors import InputError
from estimation.model.spec import Cluster


def is_rejected(found):
    return wald_coefficients(found, 0.95).p[1] < 0.05


@pytest.mark.parametrize("clusters", [None, 8])
def test_the_cross_validated_auc_is_that_of_new_data(clusters):
    """One two-valued predictor, which is where pooling the folds does most harm."""
    rng, gaps = np.random.default_rng(0), []
    x_new = rng.random(200_000) < 0.5
    y_new = rng.logistic(size=200_000) < x_new - 0.5
    truth = mannwhitneyu(x_new[y_new], x_new[~y_new]).statistic / y_new.sum() / (~y_new).sum()
    rows = np.arange(320)
    for seed in range(25):
        x = rows % 2
        columns = {"y": rng.logistic(size=320) < x - 0.5, "x": x, "c": rows % 8}
        gaps.append(
            cross_validated(fit(columns, ["x"], covariance=Cluster("c") if clusters else "auto"), seed).values["auc"]
            - truth
        )
    assert abs(np.mean(gaps)) < 0.017


@pytest.mark.parametrize("spread", [0, 0.8])
def test_trials_keep_their_level_however_much_they_vary(spread):
    rng, rejections, robust = np.random.default_rng(1), [], []
    for _ in range(400):
        trials = rng.integers(20, 80, 40)
        events = rng.binomial(trials, expit(rng.normal(-0.4, spread, 40)))
        found = fit({"y": events, "n": trials, "x": rng.normal(size=40)}, ["x"], trials="n")
        rejections.append(is_rejected(found))
        robust.append(found.inference.is_unasked)
    assert 0.02 < np.mean(rejections) < 0.085
    assert np.mean(robust) == pytest.approx(1 if spread else 0.01, abs=0.02)


def test_a_few_dozen_unequal_clusters_keep_their_level():
    rng, rejections = np.random.default_rng(2), []
    for _ in range(400):
        cluster = np.arange(32).repeat(rng.lognormal(2.5, 1, 32).astype(int) + 2)
        y = rng.logistic(size=len(cluster)) < rng.normal(0, 0.8, 32)[cluster]
        rejections.append(
            is_rejected(fit({"y": y, "x": cluster % 4 == 0, "c": cluster}, ["x"], covariance=Cluster("c")))
        )
    assert 0.02 < np.mean(rejections) < 0.1


@pytest.mark.parametrize("covariance", ["auto", Cluster("c")])
def test_a_predictions_interval_is_where_ever_more_draws_lead(covariance):
    rng = np.random.default_rng(3)
    x = rng.normal(size=120)
    found = fit({"y": rng.logistic(size=120) < x, "x": x, "c": np.arange(120) % 6}, ["x"], covariance=covariance)
    few, many = (predict(draw_coefficients(found, count, count), [{"x": -1}, {"x": 2}], 0.95) for count in (50, 10**6))
    pairs = [(each.each[0].estimate, *against_the_first(each)[0]) for each in (few, many)]
    for rough, exact in zip(*pairs, strict=True):
        assert rough.interval == exact.interval == pytest.approx(exact.simulated, rel=0.005)


def test_a_proportions_interval_is_wilsons():
    (prediction,) = predict(draw_coefficients(fit({"y": np.arange(10) < 7}, []), 100, 1), [{}], 0.95).each
    assert prediction.estimate.interval == pytest.approx((0.3967781, 0.8922087))  # prop.test(7, 10, correct = FALSE)


def sparse_factor(rng):
    return fit({"y": rng.random(100) < 0.25, "x": rng.choice(list("abcdefghijkl"), 100)}, ["x"])


def few_varying_rows(rng):
    events = rng.binomial(100, expit(rng.normal(-0.4, 0.5, 6)))
    return fit({"y": events, "n": [100] * 6, "x": rng.normal(size=6)}, ["x"], trials="n")


def few_groups(rng):
    group = np.arange(6).repeat(30)
    columns = {"y": rng.logistic(size=180) < rng.normal(0, 0.9, 6)[group], "x": group % 2, "c": group}
    return fit(columns, ["x"], random_intercept="c")


def few_treated_clusters(rng):
    cluster = np.arange(20).repeat(20)
    columns = {"y": rng.logistic(size=400) < rng.normal(0, 0.7, 20)[cluster], "x": cluster < 2, "c": cluster}
    return fit(columns, ["x"], covariance=Cluster("c"))


@pytest.mark.parametrize("draw", [sparse_factor, few_varying_rows, few_groups, few_treated_clusters])
def test_a_verdict_keeps_its_level_where_the_usual_test_does_not(draw):
    rng, usual, verdicts = np.random.default_rng(4), [], []
    for _ in range(250):
        with suppress(InputError):
            p = term_tests(found := draw(rng))["x",].p
            usual.append(p < 0.05)
            verdicts.append(usual[-1] and not cautions(found).overturning(found.terms, p, 0.95))
    assert 0.01 < np.mean(verdicts) < 0.092 and np.mean(usual) > np.mean(verdicts) + 0.02


def test_the_second_test_of_a_sparse_factor_is_raos(monkeypatch):
    """For a lone factor that is Pearson's, once the shuffled tables are ruled out."""
    monkeypatch.setattr(group_tests, "_MOST_TO_SHUFFLE", 0)
    found = sparse_factor(np.random.default_rng(5))
    cells = crosstab(found.sample.values["x"], found.sample.y).count
    (second,) = cautions(found).seconds.values()
    assert found.limits and second.p == pytest.approx(chi2_contingency(cells).pvalue)


def test_the_cells_of_a_table_keep_their_verdict_however_poor_the_fit():
    cells = {"y": [540, 900, 660, 1250], "n": [2000] * 4, "x": list("abab"), "h": list("uuvv")}
    found = fit(cells, ["x", "h"], trials="n")
    assert found.dispersion and not cautions(found).seconds


def test_one_group_of_four_with_all_the_events_makes_no_claim():
    y = np.concatenate([np.arange(20) < events for events in (0, 1, 0, 18)])
    found = fit({"y": y, "x": np.arange(80) // 20 % 2, "c": np.arange(80) // 20}, ["x"], random_intercept="c")
    assert cautions(found).seconds[frozenset(found.terms)].p > 0.05


def test_the_second_test_of_trials_is_the_quasi_binomial_one():
    found = few_varying_rows(np.random.default_rng(6))
    (second,) = cautions(found).seconds.values()
    z = found.estimates[1] / found.standard_errors[1]
    assert second.p == pytest.approx(2 * t.sf(abs(z) / np.sqrt(found.dispersion.ratio), 4))

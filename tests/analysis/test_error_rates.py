"""Seeded simulations of the defaults. Each limit is about three Monte Carlo errors from its target."""

import numpy as np
import pytest
from builders import cross_validated, fit
from scipy.special import expit
from scipy.stats import mannwhitneyu

from estimation.analysis.coefficients import wald_coefficients
from estimation.analysis.contrasts import against_the_first
from estimation.analysis.draws import draw_coefficients
from estimation.analysis.predictions import predict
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

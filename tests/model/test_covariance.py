"""Each kind of covariance, against R or against the textbook formula on a plain matrix."""

import numpy as np
import pytest
from builders import births, fit, random_columns
from numpy.testing import assert_allclose
from reference.cases import WANTED
from scipy.special import expit

from estimation.model.spec import Cluster

TRIALS = WANTED["trials"]


def covariance_of(found):
    root = found.to_raw @ found.root
    return root @ root.T


def newton_step(matrix, y, beta):
    chances = expit(matrix @ beta)
    return beta + np.linalg.solve((matrix.T * chances * (1 - chances)) @ matrix, matrix.T @ (y - chances))


@pytest.mark.parametrize(("key", "kind"), [("model", "model"), ("robust", "robust"), ("by_ward", Cluster("ward"))])
def test_the_whole_matrix_is_that_of_r(key, kind):
    assert_allclose(covariance_of(births(covariance=kind)), WANTED["covariance"][key], rtol=1e-5)


def test_a_firth_fit_reports_the_information_and_likelihood_without_the_penalty():
    found = births(method="firth")
    assert_allclose(found.standard_errors, WANTED["firth"]["se"], rtol=1e-6)
    assert found.log_likelihood == pytest.approx(WANTED["firth"]["log_likelihood"], rel=1e-8)


@pytest.mark.parametrize("is_counted", [False, True])
@pytest.mark.parametrize("largest_share", [0, 0.7])
def test_the_sandwich_keeps_a_cluster_whole_across_blocks_of_rows(largest_share, is_counted):
    rng, rows, count = np.random.default_rng(0), 120_000, 200
    cluster = np.where(rng.random(rows) < largest_share, 77, rng.integers(count, size=rows))
    x, weights = rng.normal(size=rows) + rng.normal(size=count)[cluster], rng.integers(1, 3 * is_counted + 2, rows)
    y = rng.logistic(size=rows) < 0.5 * x + rng.normal(size=count)[cluster]
    columns = {"y": y, "x": x, "c": cluster, "w": weights}
    found = fit(columns, ["x"], covariance=Cluster("c"), weights="w" if is_counted else None)
    assert found.inference.covariance == "cluster" and found.inference.freedom is None
    assert len(found.likelihood.design.runs()) > 3

    matrix = np.c_[np.ones(rows), x]
    chances, scores = expit(matrix @ found.estimates), np.zeros((count, 2))
    np.add.at(scores, cluster, matrix * (weights * (y - chances))[:, None])
    bread = np.linalg.inv((matrix.T * weights * chances * (1 - chances)) @ matrix)
    assert_allclose(covariance_of(found), bread @ scores.T @ scores @ bread * count / (count - 1), rtol=1e-6)


def test_one_newton_step_stands_in_for_a_refit_that_is_separated():
    columns = random_columns(2, 400) | {"c": np.arange(400) % 40}
    columns["g"][:12], columns["y"][:12] = "z", np.arange(12) == 5
    found = fit(columns, ["x", "g"], covariance=Cluster("c"))
    matrix, refits = np.column_stack([np.ones(400), columns["x"], *(columns["g"] == level for level in "bcz")]), []
    for cluster in range(40):
        beta, kept = found.estimates, columns["c"] != cluster
        for _ in range(1 if cluster == 5 else 10):  # that cluster has the level's only event
            beta = newton_step(matrix[kept], columns["y"][kept], beta)
        refits.append(beta)
    assert_allclose(found.standard_errors, np.sqrt(39 * np.var(refits, axis=0)), rtol=1e-5)


def test_trials_that_vary_too_much_get_pearsons_test_and_the_jackknife():
    found = fit(TRIALS["data"], ["x"], trials="n")
    assert_allclose([found.dispersion.chi2, found.dispersion.df, found.dispersion.p], TRIALS["pearson"], rtol=1e-6)
    assert_allclose(found.standard_errors, TRIALS["jackknife_se"], rtol=1e-6)


def test_a_coefficient_that_rests_on_one_row_gets_quasibinomial_errors():
    found, wanted = fit(TRIALS["data"], ["x", "alone"], trials="n"), TRIALS["quasi"]
    assert found.inference.covariance == "scaled"
    assert found.dispersion.ratio == pytest.approx(wanted["dispersion"])
    assert_allclose(found.standard_errors, wanted["se"], rtol=1e-6)
    assert_allclose(found.inference.p_values(found.estimates / found.standard_errors), wanted["p"], rtol=1e-6)

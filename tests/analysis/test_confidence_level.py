"""Every interval is at the level that was chosen, by whichever route it is found."""

import numpy as np
import pytest
from builders import fit, random_columns, run
from numpy.testing import assert_allclose
from reference.cases import BIRTHS, LEVEL, WANTED
from scipy import stats
from scipy.optimize import minimize_scalar
from scipy.special import expit

from estimation.analysis.coefficients import infer_coefficients
from estimation.analysis.study.replicate import Batch, Fate
from estimation.analysis.study.world import World
from estimation.model.fit import fit_model

PROPORTION = BIRTHS | {"model": {"outcome": "low"}, "scenarios": [{}]}


def test_profile_intervals_of_a_two_by_two_table(tmp_path):
    def log_likelihood(others, smokers):
        return stats.binom.logpmf([29, 30], [115, 74], [others, smokers]).sum()

    choices = {"model": {"outcome": "low", "terms": ["smoke"]}, "scenarios": [{"smoke": 1}]}
    output = run(tmp_path, BIRTHS | choices | {"compute": ["profile_intervals", "crude", "comparison"]})
    lowest = log_likelihood(29 / 115, 30 / 74) - stats.chi2(1).ppf(LEVEL) / 2
    assert_allclose([log_likelihood(29 / 115, end) for end in output["scenarios"][0]["profile"]], lowest, rtol=1e-6)
    for route in (output["coefficients"], output["crude"], output["comparison"]["Current model"]["coefficients"]):
        for end in route["smoke"]["profile"]:
            best = minimize_scalar(lambda base, end=end: -log_likelihood(*expit([base, base + end])), (-2, 0))
            assert -best.fun == pytest.approx(lowest)


def test_the_prediction_of_a_proportion(tmp_path):
    assert_allclose(run(tmp_path, PROPORTION)["scenarios"][0]["interval"], WANTED["proportion"]["wilson"])


def test_exact_coverage(tmp_path):
    found = run(tmp_path, PROPORTION | {"compute": ["exact_coverage"]})["exact_coverage"]
    counts, events = stats.binom(189, np.array(found["chances"])[:, None]), np.arange(190)
    accepted = np.abs(events - counts.mean()) <= stats.norm.interval(LEVEL)[1] * counts.std()  # by the score test
    assert_allclose(found["coverages"]["wilson"], (counts.pmf(events) * accepted).sum(axis=1))


@pytest.mark.parametrize("method", ["auto", "firth"])
def test_the_replications_of_a_study(method):
    pool = fit(random_columns(0), ["x", "g"])
    batch = Batch(World(pool, pool.beta), np.random.default_rng(2), 20, 20)
    found = batch.fit(pool.to_raw, (method,), 0.8)[method]
    assert set(found.fates) == {Fate.ORDINARY, Fate.SEPARATED}
    for rows, y, figures in zip(batch._rows, batch._stack.y, found.figures, strict=True):
        alone = infer_coefficients(fit_model(pool.sample.subset(rows, y, None, method)), 0.8, False)
        assert_allclose(figures[:, 2:], alone.intervals, rtol=1e-4)

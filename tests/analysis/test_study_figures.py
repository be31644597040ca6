"""The summaries of a study and their Monte Carlo errors, against cases whose answers are known."""

import numpy as np
import pytest
from builders import births, fit
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit, logit

from estimation.analysis.study.power import _crossing, power_curve
from estimation.analysis.study.run import PROBABILITY, Performance, Study, run_study
from estimation.analysis.study.world import Truth, World, draw_dataset


def smoking():
    pool = births(terms=("smoke",))
    return World(pool, pool.beta)


def error_of_one_row(world):
    """Woolf's standard error of a log odds ratio, with the table's cells as shares of one row."""
    risks, shares = expit(np.cumsum(world.pool.to_raw @ world.beta)), np.array([115, 74]) / 189
    return np.sqrt(np.sum(1 / (shares * risks * (1 - risks))))


def test_the_summaries_of_normal_estimates():
    rng, count, truth = np.random.default_rng(0), 200_000, -0.5
    normal = stats.norm(truth + 0.3, 2)
    estimates, errors = normal.rvs(count, rng), rng.uniform(1, 2, count)
    found = Performance.of(truth, np.c_[estimates, errors, estimates - 3, estimates + 3], True)
    coverage, power = normal.cdf(truth + 3) - normal.cdf(truth - 3), normal.cdf(-3) + normal.sf(3)
    for measured, value, variance in [
        (found.bias, 0.3, 4),
        (found.sd, 2, 4 / 2),
        (found.mean_se, 1.5, 1 / 12),
        (found.coverage, coverage, coverage * (1 - coverage)),
        (found.power, power, power * (1 - power)),
    ]:
        assert measured.error == pytest.approx(np.sqrt(variance / count), rel=0.02)
        assert measured.value == pytest.approx(value, abs=4 * measured.error)


def test_an_infinite_estimate_counts_only_toward_coverage_and_power():
    found = Performance.of(1, np.array([[1, 1, -1, 3], [2, 1, 0.5, 4], [np.inf, np.nan, 2, np.inf]]), True)
    assert_allclose([found.infinite, found.bias.value, found.coverage.value, found.power.value], [1, 0.5, 2 / 3, 2 / 3])


def test_a_study_of_a_proportion_gives_the_sums_over_the_binomial():
    pool, rows, chance = fit({"y": np.arange(10) < 3}, []), 60, 0.3
    found = run_study(World(pool, pool.beta), rows, Study(6000), {}, 0.8).performances[PROBABILITY]["auto"]
    events = np.arange(1, rows)
    shares, weights = events / rows, stats.binom.pmf(events, rows, chance)
    errors = np.sqrt(shares * (1 - shares) / rows)
    covers = np.abs(logit(shares) - logit(chance)) < stats.norm.ppf(0.9) * np.sqrt(1 / events + 1 / (rows - events))
    assert found.truth == pytest.approx(chance) and found.power is None
    for measured, value in [
        (found.bias, 0),
        (found.sd, np.sqrt(chance * (1 - chance) / rows)),
        (found.mean_se, weights @ errors),
        (found.coverage, weights @ covers),
    ]:
        assert measured.value == pytest.approx(value, abs=4 * measured.error)


@pytest.mark.parametrize("effect", [0.9, -0.9])
def test_the_power_curve(effect):
    world = smoking().changed(Truth({"smoke": effect}))
    curve, critical = power_curve(world, Study(400), 0.9), stats.chi2(1).ppf(0.9)
    shift = (effect / error_of_one_row(world)) ** 2
    assert_allclose(curve.approximation, stats.ncx2.sf(critical, 1, shift * curve.smooth_sizes), rtol=1e-6)
    assert_allclose(curve.errors, stats.binom.std(400, curve.powers) / 400)
    assert_allclose(curve.powers, stats.ncx2.sf(critical, 1, shift * curve.sizes), atol=0.09)


def test_the_rows_needed_for_a_small_effect_are_those_of_the_textbook():
    world = smoking().changed(Truth({"smoke": 0.05}))
    curve = power_curve(world, Study(power=0.9), 0.95)
    assert not len(curve.sizes)
    assert curve.needed.value == pytest.approx(
        (stats.norm.ppf([0.975, 0.9]).sum() * error_of_one_row(world) / 0.05) ** 2
    )


def test_the_error_of_the_rows_needed_is_how_much_they_vary():
    rng, sizes, count = np.random.default_rng(0), [100, 400], 2000
    powers = stats.norm.cdf(stats.norm.ppf(0.8) + 0.15 * (np.sqrt(sizes) - 13))
    runs = rng.binomial(count, powers, (2000, 2)) / count
    values, errors = np.transpose(
        [
            (each.value, each.error)
            for run in runs
            for each in [_crossing(dict(zip(sizes, run, strict=True)), 0.8, count)]
        ]
    )
    assert values.mean() == pytest.approx(13**2, rel=0.005)
    assert errors.mean() == pytest.approx(values.std(), rel=0.06)


def test_data_drawn_like_a_model_have_its_rates():
    drawn = draw_dataset(smoking(), 100_000, 1)
    outcome, smokes = drawn.table.column("low"), drawn.table.column("smoke").values == 1
    events = outcome.codes == outcome.levels.index("1")
    assert_allclose([smokes.mean(), events[smokes].mean(), events[~smokes].mean()], [74 / 189, 30 / 74, 29 / 115], 0.02)
    assert_allclose(expit(drawn.true_log_odds), np.where(smokes, 30 / 74, 29 / 115))

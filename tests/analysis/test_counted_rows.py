"""A row with a count gives every figure that its copies give."""

from dataclasses import astuple

import numpy as np
import pytest
from builders import fit, random_columns
from numpy.testing import assert_allclose
from reference.cases import WANTED

from estimation.analysis.checks.accuracy import assess_accuracy
from estimation.analysis.checks.linearity import check_linearity
from estimation.analysis.coefficients import fit_statistics, wald_coefficients
from estimation.analysis.curves import rugs
from estimation.analysis.effects import average_effects
from estimation.analysis.study.world import Truth, World
from estimation.analysis.table_one import TableOneChoice, describe_sample
from estimation.model.spec import Cluster, Shaped

TERMS = [("x", "h"), Shaped("z", "spline"), "g"]


def both_ways(columns, **options):
    """The counts move the medians and the commonest level."""
    counts = 1 + 2 * (columns["x"] > 0.3) + 3 * (columns["z"] > 1.2) + 9 * (columns["g"] == "c")
    copies = {name: values.repeat(counts) for name, values in columns.items()}
    return fit(columns | {"w": counts}, TERMS, weights="w", **options), fit(copies, TERMS, **options)


def flat(value):
    if isinstance(value, list | tuple):
        return np.concatenate([np.zeros(0), *map(flat, value)])
    return np.zeros(0) if value is None or isinstance(value, str) else np.ravel(value)


def accuracy(found):
    each = assess_accuracy(found)
    summaries = [each.ranking.auc_and_error, each.ranking.brier, each.ranking.tjur, each.mcfadden, each.nagelkerke]
    return [summaries, each.ranking.roc, *map(astuple, (each.deciles, each.residual_bins, each.ranking.confusion(0.4)))]


def effects(found):
    each = average_effects(found, 0.9)
    return [*map(astuple, (*each.slopes.values(), *each.levels["g"], *each.levels["h"]))]


def truth(found):
    world = World(found, found.beta)
    return [world.event_rate, found.to_raw @ world.changed(Truth(event_rate=0.1)).beta]


FIGURES = {
    "coefficients": lambda found: wald_coefficients(found, 0.9).intervals,
    "deviances": lambda found: astuple(fit_statistics(found)),
    "typical values": lambda found: list(found.sample.typical.values()),
    "rugs": lambda found: list(rugs(found).values()),
    "table one": lambda found: [
        astuple(each) for each in describe_sample(found.sample, TableOneChoice(medians=("z",), tests=True)).rows
    ],
    "linearity": lambda found: [
        (each.values, each.departures, each.errors) for each in check_linearity(found).values()
    ],
    "accuracy": accuracy,
    "average effects": effects,
    "a study's truth": truth,
}


@pytest.mark.parametrize("name", FIGURES)
def test_figures(name):
    counted, copied = (flat(FIGURES[name](each)) for each in both_ways(random_columns(0, 150, "aaabbc")))
    assert len(copied) and np.isfinite(copied).all()
    assert_allclose(counted, copied, rtol=1e-6, atol=1e-9)


def test_typical_values_follow_the_counts():
    columns = {"y": [0, 1, 0, 1, 1], "x": [1, 2, 3, 4, 5], "g": list("aaabb"), "w": [1, 1, 1, 4, 2]}
    assert fit(columns, ["x", "g"], weights="w").sample.typical == {"x": 4, "g": 1}


@pytest.mark.parametrize("options", [{"method": "firth"}, {"covariance": "robust"}, {"covariance": Cluster("c")}])
def test_other_methods_and_errors(options):
    counted, copied = both_ways(random_columns(0, 150) | {"c": np.arange(150) % 15}, **options)
    assert_allclose([counted.estimates, counted.standard_errors], [copied.estimates, copied.standard_errors], 1e-5)


def test_the_size_of_a_level_with_one_outcome_only():
    columns = random_columns(0, 150)
    columns["g"][:4], columns["y"][:4] = "z", False
    counted, copied = (each.limits.levels[0].observations for each in both_ways(columns))
    assert counted == copied > 4


def test_a_study_draws_each_row_as_often_as_its_count_says():
    counts = np.array([1, 2, 3, 4])
    pool = fit({"y": [0, 1, 0, 1], "x": [0, 0, 1, 1], "w": counts}, ["x"], weights="w")
    drawn = World(pool, pool.beta).draw_rows(np.random.default_rng(0), 100_000)
    assert_allclose(np.bincount(drawn) / 100_000, counts / 10, atol=0.005)


def test_a_counted_row_of_trials_stands_for_its_copies():
    columns, counts = WANTED["trials"]["data"], 1 + np.arange(16) % 3
    copies = {name: np.repeat(values, counts) for name, values in columns.items()}
    counted = fit(columns | {"w": counts}, ["x"], trials="n", weights="w", covariance="model")
    copied = fit(copies, ["x"], trials="n", covariance="model")
    assert_allclose([counted.estimates, counted.standard_errors], [copied.estimates, copied.standard_errors])
    assert_allclose(astuple(counted.dispersion), astuple(copied.dispersion))

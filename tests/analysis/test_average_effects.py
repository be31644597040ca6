"""Adjusted risks and average effects, against marginaleffects, which differentiates numerically."""

import numpy as np
import pytest
from builders import births
from numpy.testing import assert_allclose
from reference.cases import LEVEL, WANTED

from estimation.analysis.effects import average_effects
from estimation.model.spec import Cluster, Shaped


def numbers(average):
    return [average.estimate, average.se, *average.interval]


@pytest.mark.parametrize(("covariance", "key"), [("auto", "model"), (Cluster("ward"), "by_ward")])
def test_risks_differences_ratios_and_slopes_with_their_intervals(covariance, key):
    found, wanted = average_effects(births(covariance=covariance), LEVEL), WANTED["averages"][key]
    levels = found.levels["race"]
    assert_allclose([numbers(each.risk) for each in levels], wanted["risk"], rtol=1e-4)
    assert_allclose([numbers(each.difference) for each in levels[1:]], wanted["difference"], atol=2e-5)
    assert_allclose([numbers(each.ratio) for each in levels[1:]], wanted["ratio"], rtol=1e-4)
    assert_allclose(numbers(found.slopes["lwt"]), wanted["lwt"], atol=1e-6)


def test_a_factor_alone_gives_the_formulas_of_a_two_by_two_table():
    others, smokers = average_effects(births(terms=("smoke",)), LEVEL).levels["smoke"]
    events, sizes = np.array([29, 30]), np.array([115, 74])
    risks = events / sizes
    variances = risks * (1 - risks) / sizes
    assert_allclose([numbers(each.risk)[:2] for each in (others, smokers)], np.c_[risks, np.sqrt(variances)])
    assert smokers.difference.se == pytest.approx(np.sqrt(variances.sum()))
    assert smokers.ratio.se / smokers.ratio.estimate == pytest.approx(np.sqrt(np.sum(1 / events - 1 / sizes)))


def test_a_quadratics_coefficients_and_average_slope():
    found, wanted = births(terms=(Shaped("lwt", "quadratic"), "smoke")), WANTED["quadratic"]
    assert_allclose([found.estimates, found.standard_errors], [wanted["estimates"], wanted["se"]], rtol=1e-7)
    assert_allclose(numbers(average_effects(found, LEVEL).slopes["lwt"])[:2], wanted["lwt"], rtol=1e-3)

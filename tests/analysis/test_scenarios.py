"""Predicted probabilities, their contrasts, curves and scores, against R."""

import numpy as np
import pytest
from builders import births, table
from numpy.testing import assert_allclose
from reference.cases import LEVEL, SCENARIOS, WANTED, computed, figures
from scipy.special import expit

from estimation.analysis.contrasts import against_the_first, draws_table
from estimation.analysis.curves import effect_curves, rugs
from estimation.analysis.draws import draw_coefficients
from estimation.analysis.predictions import predict
from estimation.analysis.scoring import score_rows
from estimation.model.spec import Cluster
from estimation.project.views import Curves, Histogram
from estimation.report.figures import DrawsFigure, EffectFigure

IN_R = WANTED["scenarios"]
ERRORS = pytest.mark.parametrize(("covariance", "key"), [("auto", "chances"), (Cluster("ward"), "by_ward")])


def predictions(draws=10, **options):
    return predict(draw_coefficients(births(**options), draws, 1), SCENARIOS, LEVEL)


@ERRORS
def test_probabilities_and_their_intervals(covariance, key):
    found = [each.estimate for each in predictions(covariance=covariance).each]
    assert_allclose(np.transpose([[each.probability, *each.interval] for each in found]), IN_R[key], rtol=1e-6)


def test_standard_errors_by_the_delta_method_and_from_draws():
    found = [each.estimate for each in predictions(200_000).each]
    assert_allclose([each.se_delta for each in found], IN_R["se"], rtol=1e-7)
    assert_allclose([each.se_simulated for each in found], IN_R["sd"], rtol=0.01)
    assert_allclose(np.transpose([each.simulated for each in found]), IN_R["chances"][1:], rtol=0.01)


@pytest.mark.parametrize(("place", "kind"), [(0, "difference"), (1, "risk_ratio")])
def test_one_scenario_against_another(place, kind):
    found, wanted = against_the_first(predictions(200_000))[0][place], IN_R[kind]
    assert_allclose([found.estimate, found.se_delta], [wanted["estimate"], wanted["se"]], rtol=1e-7)
    assert_allclose(found.interval, wanted["interval"], rtol=0.003)  # R's are from four million draws
    assert_allclose(found.simulated, wanted["interval"], rtol=0.01)


@pytest.mark.parametrize(("kind", "compare", "null"), [("difference", np.subtract, 0), ("risk_ratio", np.divide, 1)])
def test_the_histograms_show_each_scenario_and_the_current_one_against_the_other(kind, compare, null):
    chances, contrast = figures(Histogram, DrawsFigure, computed(current_scenario=1, against={"kind": kind}))
    assert_allclose(np.transpose([[each.estimate, *each.interval] for each in chances.series]), IN_R["chances"])
    (only,), (first, second) = contrast.series, chances.series
    assert_allclose([only.estimate, *only.interval], [IN_R[kind]["estimate"], *IN_R[kind]["interval"]], rtol=0.003)
    assert_allclose(only.draws, compare(second.draws, first.draws))
    assert contrast.null == null


def test_saved_draws_give_their_own_probabilities_and_contrasts():
    saved = np.array([column.values for column in draws_table(predictions(), ["A", "B"]).columns])
    first, second = expit([[1, 20, 150, 0, 0, 0, 0], [1, 30, 100, 1, 0, 1, 30]] @ saved[:7])
    assert_allclose(saved[7:], [first, second, second - first, second / first])


def test_curves_and_their_bands():
    curves = {each.curve.name: each.curve for each in figures(Curves, EffectFigure, computed())}
    assert_allclose(curves["lwt"].values[[0, -1]], [80, 250])
    assert_allclose(curves["lwt"].lines[0].chances[:, [0, -1]], IN_R["along_lwt"], rtol=1e-6)
    assert_allclose(curves["race"].lines[0].chances, IN_R["along_race"], rtol=1e-6)
    assert curves["lwt"].current == 150


def test_a_curves_band_uses_t_with_few_clusters():
    found = predictions(covariance=Cluster("ward"))
    race = effect_curves(found, rugs(found.draws.fit), 0, None, 0, 6).each[2]
    assert_allclose(race.lines[0].chances[:, 0], np.array(IN_R["by_ward"])[:, 0], rtol=1e-6)


def test_the_rug_and_the_split_are_at_percentiles():
    found = predictions()
    age, lwt, *_ = effect_curves(found, rugs(found.draws.fit), 0, "lwt", 0, 6).each
    values = found.draws.fit.sample.values["lwt"]
    assert_allclose(lwt.rug, np.quantile(values, np.linspace(0, 1, len(lwt.rug)), method="lower"))
    assert_allclose([line.split_value for line in age.lines], np.percentile(values, [10, 50, 90], method="lower"))


@ERRORS
def test_scored_rows_have_the_intervals_of_scenarios(covariance, key):
    new = table(**{name: [each[name] for each in SCENARIOS] for name in SCENARIOS[0]})
    scored = score_rows(births(covariance=covariance), new, new, LEVEL)
    assert_allclose([column.values for column in scored.columns[-4:-1]], IN_R[key], rtol=1e-6)

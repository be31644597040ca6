"""Levels with one outcome only. R's values are those that glm converges to; see tests/reference."""

import numpy as np
import pytest
from builders import R, births, fit, is_firth, plain_objective, random_columns, raw_design, run, write_csv
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import logit

from estimation.analysis.checks.accuracy import assess_accuracy
from estimation.analysis.checks.collinearity import variance_inflation
from estimation.analysis.coefficients import fit_statistics, infer_coefficients
from estimation.analysis.crosscheck import cross_check
from estimation.analysis.draws import draw_coefficients
from estimation.analysis.effects import average_effects
from estimation.analysis.predictions import predict, prediction_profiles
from estimation.analysis.profile_curve import profile_curve
from estimation.analysis.scoring import score_rows
from estimation.analysis.surface import SurfaceChoice, likelihood_surface
from estimation.analysis.term_tests import term_tests
from estimation.model.spec import Cluster
from estimation.report.coefficient_table import coefficient_table

CUTOFF = 1.959963984540054**2 / 2
WANTED = R["limit"]


def visits(**options):
    return births(terms=("lwt", "smoke", "ftv"), categorical={"ftv": None}, **options)


def drug(rows_of_b, b="B", a="A", **options):
    return fit({"y": [1, 0, 0], "drug": [a, a, b], "n": [9, 1991, rows_of_b]}, ["drug"], weights="n", **options)


def test_every_other_figure_is_what_glm_converges_to():
    found = visits()
    assert not is_firth(found) and found.separation and found.estimates[-1] == -np.inf
    assert_allclose([found.estimates[:-1], found.standard_errors[:-1]], [WANTED["estimates"], WANTED["se"]], rtol=1e-6)
    assert fit_statistics(found).aic == pytest.approx(WANTED["aic"])
    assert_allclose([test.chi2 for test in term_tests(found).values()], WANTED["term_tests"], rtol=1e-6)
    assert_allclose([each.vif for each in variance_inflation(found).values()], WANTED["vif"], rtol=1e-5)
    assert assess_accuracy(found).ranking.auc_and_error[0] == pytest.approx(WANTED["auc"])
    smoking = average_effects(found, 0.95).levels["smoke"][1].difference
    assert_allclose([smoking.estimate, smoking.se], WANTED["smoke"], rtol=1e-3)
    assert_allclose(visits(covariance="robust").standard_errors[:-1], WANTED["robust_se"], rtol=1e-5)
    assert cross_check(found.sample).largest_gap < 1e-3


def test_the_level_has_a_bound_and_so_has_a_prediction_at_it():
    found = infer_coefficients(visits(), 0.95, False)
    assert_allclose([*found.intervals[-1], found.p[-1]], [-np.inf, WANTED["bound"], WANTED["p"]], rtol=1e-6)
    predictions = predict(draw_coefficients(found.fit, 10, 1), [{"ftv": 6, "lwt": 120, "smoke": 1}, {}], 0.95)
    assert predictions.each[0].estimate is None and predictions.each[0].certainty.probability == 0
    assert prediction_profiles(found.fit, predictions, False) == (pytest.approx((0, WANTED["highest_chance"])), None)
    curve = profile_curve(found.fit, "ftv[6]", 0.95)
    assert np.interp(WANTED["bound"], curve.values, curve.profile) == pytest.approx(-CUTOFF, abs=0.01)


def test_one_row_without_a_death_is_no_evidence_of_harm():
    row = coefficient_table(infer_coefficients(drug(1), 0.95, False), {}).flat().rows[1]
    label, _, estimate, _, _, p, _, ratio, interval = (cell.text for cell in row)
    assert (label, estimate, ratio) == ("drug: B vs A (0 events in 1)", "−∞", "0")
    assert float(p) > 0.9 and interval.startswith("0 to ")


def test_two_values_go_to_firth_once_an_event_is_expected():
    assert not is_firth(drug(249)) and is_firth(drug(250))
    assert not is_firth(drug(249, b=1, a=0)) and is_firth(drug(250, b=1, a=0))


def test_an_interaction_or_other_separation_goes_to_firth():
    columns = random_columns(0, 200)
    columns["g"][:3], columns["y"][:3] = "z", False
    assert fit(columns, ["g", "x"]).limits and is_firth(fit(columns, [("g", "x")]))
    assert is_firth(fit(columns | {"x": columns["y"] + 0.1 * columns["x"]}, ["g", "x"]))


def test_the_default_reference_has_both_outcomes():
    columns = random_columns(0, 200)
    columns["y"][columns["g"] == "a"] = False
    assert fit(columns, ["g"]).names == ("(Intercept)", "g[a]", "g[c]")


@pytest.mark.parametrize("seed", range(8))
def test_each_bound_is_where_a_general_optimiser_loses_the_cutoff(seed):
    """With empty and full levels, an empty reference, and two-valued numbers."""
    columns = random_columns(seed, 150)
    columns["g"][:3], columns["y"][:3] = "0", False
    columns["g"][3:5], columns["y"][3:5] = "z", seed % 2
    columns["two"] = np.where(np.arange(150) == 7, 1 + seed % 4 // 2, 2 - seed % 4 // 2)
    found = fit(columns, ["x", "g", "two"], categorical={"g": "0" if seed > 3 else "a"})
    intervals = infer_coefficients(found, 0.95, True).intervals
    objective = plain_objective(raw_design(found), columns["y"])
    ends = [(place, end) for place, pair in enumerate(intervals) for end in pair if np.isfinite(end)]
    assert found.limits and len(ends) >= 6
    for place, end in ends:
        best = minimize(
            lambda rest, place=place, end=end: -objective(np.insert(rest, place, end)),
            np.zeros(len(intervals) - 1),
            jac="3-point",
            options={"gtol": 1e-7},
        )
        assert found.log_likelihood + best.fun == pytest.approx(CUTOFF, abs=2e-3), found.names[place]


@pytest.mark.parametrize("kind", ["profile", "slice"])
def test_the_surface_is_that_of_the_other_rows(kind):
    columns = random_columns(1, 200)
    columns["g"][:4], columns["y"][:4] = "z", True
    both = (columns, {name: values[4:] for name, values in columns.items()})
    first, second = (likelihood_surface(fit(each, ["x", "g"]), SurfaceChoice(kind=kind), 0.95) for each in both)
    assert_allclose(np.minimum(first.drops, 20), np.minimum(second.drops, 20), atol=0.02)


def test_scoring_gives_a_blank_with_the_reason():
    found = visits()
    scored = score_rows(found, found.sample.table, found.sample.table, 0.95)
    (row,) = np.flatnonzero(scored.column("Probability").missing())
    assert scored.column("ftv").cell(row) == "6" and "0 events in 1" in scored.column("Note").cell(row)


def test_the_predicted_events_add_up_to_those_seen():
    ranking = assess_accuracy(visits()).ranking
    assert (ranking.events + ranking.others) @ ranking.chances == pytest.approx(59)


def test_a_rare_level_whose_events_share_a_cluster_does_not_stop_the_jackknife():
    columns = random_columns(2, 400) | {"c": np.arange(400) % 40}
    columns["g"][:12], columns["y"][:12] = "z", np.arange(12) == 5
    found, plain = (fit(columns, ["x", "g"], covariance=kind) for kind in (Cluster("c"), "model"))
    assert found.stepped == (5,)
    assert_allclose(found.standard_errors, plain.standard_errors, rtol=0.3)


@pytest.mark.parametrize("model", [{}, {"covariance": {"cluster": "c"}}, {"categorical": {"g": "z"}}])
def test_every_output_is_written(tmp_path, model):
    columns = random_columns(3, 120) | {"c": np.arange(120) % 12}
    columns["g"][:3], columns["y"][:3] = "z", False
    analysis = {
        "data": write_csv(tmp_path / "a.csv", columns),
        "model": {"outcome": "y", "terms": ["x", "g"], **model},
        "scenarios": [{"g": "z"}, {"g": "a"}],
        "compute": ["term_tests", "differences", "effects", "diagnostics"],
        "study": {"replications": 20},
    }
    output = run(tmp_path, analysis, "--report", tmp_path / "a.html")
    assert (output["method"], output["separated"], output["scenarios"][0]["probability"]) == ("ml", True, 0)
    assert output["adjusted_risks"]["g[z]"]["risk"] == {"estimate": 0, "se": None, "interval": [None, None]}
    assert logit(output["scenarios"][1]["probability"]) < 5
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "0 events in 3" in page and "Not available" not in page and "nan" not in page.split("base64")[0]


def test_walds_test_never_passes_over_the_level(tmp_path):
    columns = random_columns(2, 400) | {"c": np.arange(400) % 12}
    columns["y"][columns["g"] == "c"] = False
    columns["flag"] = np.arange(400) == np.argmin(columns["y"] | (columns["g"] == "c"))
    tests = term_tests(fit(columns, ["x", "g", "flag"], covariance=Cluster("c")))
    assert [bool(np.isnan(test.p)) for test in tests.values()] == [False, True, True]


def test_firths_half_event_is_not_reported_as_harm_when_other_separation_calls_for_it(tmp_path):
    columns = {"y": [1, 0, 1, 0, 0, 0], "g": list("aabbca"), "flag": [0] * 5 + [1], "n": [10, 1500, 9, 1991, 1, 490]}
    model = {"outcome": "y", "terms": ["g", "flag"], "weights": "n"}
    analysis = {"data": write_csv(tmp_path / "a.csv", columns), "model": model}
    assert run(tmp_path, analysis, "--report", tmp_path / "a.html")["method"] == "firth"
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "g = c has 0 events in 1, too few" in page and ">c (0 events in 1)<" in page and "higher odds" not in page

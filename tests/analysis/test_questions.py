"""The main predictor, groups, subgroups, Table 1 and kept filters, against tests/reference/make_questions.R."""

import json
from pathlib import Path

import numpy as np
import pytest
from builders import EXAMPLES, run, write_csv
from numpy.testing import assert_allclose
from scipy.stats import multivariate_hypergeom

from estimation.analysis.group_tests import counts_p, koopman_interval, newcombe_interval, pearson_test
from estimation.analysis.groups import Measure
from estimation.report.main_effect import Measures, needed_to_treat

R = json.loads((Path(__file__).parents[1] / "reference" / "questions.json").read_text())
MODEL = {"outcome": "low", "terms": ["age", "smoke", "race"], "categorical": {"race": None}, "exposure": "smoke"}
BIRTHS = {"data": {"path": str(EXAMPLES / "births.csv")}, "model": MODEL}


@pytest.mark.parametrize("case", R["pairs"], ids=lambda case: str(case["counts"]))
def test_two_groups(tmp_path, case):
    events, sizes = case["counts"][::2], case["counts"][1::2]
    data = write_csv(tmp_path / "a.csv", {"y": events, "n": sizes, "arm": ["new", "old"]})
    model = {"outcome": "y", "trials": "n", "terms": ["arm"], "categorical": {"arm": "old"}}
    found = run(tmp_path, {"data": data, "model": model, "compute": ["groups"]})
    assert_allclose(
        [1e300 if end is None else end for end in found["groups"]["new"]["risk_ratio"]["interval"]],
        case["ratio"],
        rtol=1e-6,
    )
    assert_allclose([found["groups_test"][key] for key in ("fisher_p", "chi2")], [case["fisher"], case["chi2"]])


def test_newcombes_own_examples():
    """Table II of Newcombe (1998), method 10."""
    for own, base, ends in [((56, 70), (48, 80), (0.0524, 0.3339)), ((5, 56), (0, 29), (-0.0381, 0.1926))]:
        assert_allclose(newcombe_interval(np.array(own), np.array(base), 0.95), ends, atol=5e-5)


def test_swapping_two_groups_turns_their_intervals_round():
    rng = np.random.default_rng(1)
    for sizes in rng.integers(1, 60, (100, 2)):
        own, base = np.column_stack([rng.integers(1, sizes + 1), sizes]).astype(float)
        assert_allclose(koopman_interval(own, base, 0.9), 1 / np.flip(koopman_interval(base, own, 0.9)), rtol=1e-6)
        assert_allclose(newcombe_interval(own, base, 0.9), -np.flip(newcombe_interval(base, own, 0.9)), atol=1e-12)


def test_every_pair_and_a_split(tmp_path):
    found = run(tmp_path, BIRTHS | {"groups": {"by": "race", "split": "smoke", "pairs": True}})
    assert_allclose([each["holm_p"] for each in found["groups_pairs"]], R["holm"])
    assert [each["observations"] for each in found["groups_split"]["1"]] == [52, 10, 12]


def test_groups_of_a_survey_are_its_subpopulations(tmp_path):
    survey = {"outcome": "sch.wide", "event": "Yes", "survey": {"weights": "pw", "strata": "stype"}}
    analysis = {"data": {"path": str(EXAMPLES / "schools.csv")}, "model": survey}
    found = run(tmp_path, analysis | {"groups": {"by": "yr.rnd"}})["groups"]["No"]
    only = [{"step": "filter", "conditions": [{"column": "yr.rnd", "test": "is", "values": ["No"]}]}]
    alone = run(tmp_path, analysis | {"prepare": only})["proportion"]
    assert found["estimate"] == pytest.approx(alone["estimate"]) and "wilson" not in found
    assert_allclose(found["interval"], alone["logit"], rtol=1e-3)


def test_subgroups(tmp_path):
    found = run(tmp_path, BIRTHS | {"subgroups": ["race"]})["subgroups"]["race"]
    assert found["p"] == pytest.approx(R["subgroups"]["p"])
    for key in ("estimate", "se"):
        assert_allclose([each[key] for each in found["levels"].values()], R["subgroups"][key], rtol=1e-6)
    assert [(each["events"], each["observations"]) for each in found["levels"].values()] == [
        (23, 96),
        (11, 26),
        (25, 67),
    ]


def test_the_main_predictor_crude_and_adjusted(tmp_path):
    found = run(tmp_path, BIRTHS | {"compute": ["main", "curves", "paragraph", "answer"]})
    (main,), (without, smoking) = found["main"], R["risks"]
    assert main["crude"]["odds_ratio"]["estimate"] == pytest.approx(30 / 44 / (29 / 86))
    assert_allclose(main["crude"]["risk_ratio"]["interval"], R["pairs"][0]["ratio"], rtol=1e-6)
    assert main["adjusted"]["difference"]["estimate"] == pytest.approx(smoking - without)
    assert main["adjusted"]["risk_ratio"]["estimate"] == pytest.approx(smoking / without)
    assert_allclose(found["curves"]["smoke"]["averaged"]["probability"], R["risks"])
    assert found["curves"]["age"]["averaged"]["probability"][0] == pytest.approx(R["youngest"])
    assert "“smoke”" in found["answer"][0] and "do not show cause" in " ".join(found["paragraph"])
    assert (
        "changed" in run(tmp_path, BIRTHS | {"model": MODEL | {"randomised": True}, "compute": ["answer"]})["answer"][0]
    )


def test_the_number_needed_to_treat_is_rounded_up_and_needs_a_clear_difference():
    clear, unclear = Measure(-0.15, (-0.25, -0.04)), Measure(0.15, (-0.01, 0.3))
    found = [
        needed_to_treat(Measures(None, p, None, each), 0.95)
        for p, each in [(0.01, clear), (0.1, clear), (0.01, unclear)]
    ]
    assert found == ["7 (4 to 25)", "", ""]


def test_the_odds_ratio_along_a_spline(tmp_path):
    model = {"outcome": "low", "terms": ["smoke", {"column": "lwt", "shape": "spline"}]}
    found = run(tmp_path, BIRTHS | {"model": model, "ratio_against": {"lwt": 120}, "compute": ["ratio_curves"]})
    curve = found["ratio_curves"]["lwt"]
    assert_allclose([curve["odds_ratio"][0], *curve["interval"][0]], R["lightest"], rtol=1e-6)


def test_table_one(tmp_path):
    choice = {"by": "race", "columns": ["age", "lwt", "smoke"], "medians": ["lwt"], "tests": True}
    found = run(tmp_path, BIRTHS | {"table_one": choice, "compute": ["table_one"]})["table_one"]
    assert_allclose([each["p"] for each in found.values()], [R["welch"], R["ranks"], R["counts"]])
    found = run(tmp_path, BIRTHS | {"table_one": {"columns": ["lwt"]}, "compute": ["table_one"]})["table_one"]
    assert found["lwt"]["smd"] == pytest.approx(R["smd"])


def test_a_kept_model_keeps_its_filter(tmp_path):
    older = {"step": "filter", "conditions": [{"column": "age", "test": ">", "values": [20]}]}
    kept = [{"name": "All", "model": MODEL, "filters": []}]
    found = run(tmp_path, BIRTHS | {"prepare": [older], "kept": kept, "compute": ["comparison", "sensitivity"]})
    assert found["comparison"]["All"]["coefficients"] == run(tmp_path, BIRTHS)["coefficients"]
    assert found["comparison"]["Current model"]["rows_used"] == 120 and not found["comparison"]["Current model"]["test"]
    assert found["sensitivity"]["Current model"]["smoke"]["estimate"] == pytest.approx(
        np.exp(found["coefficients"]["smoke"]["estimate"])
    )


def test_imputing_another_column_leaves_the_groups_alone(tmp_path):
    gaps = [{"step": "missing", "column": "age", "values": [20, 21]}]
    imputed = run(tmp_path, BIRTHS | {"prepare": gaps, "model": MODEL | {"impute": {"times": 2}}, "groups": {}})
    assert imputed["groups"] == run(tmp_path, BIRTHS | {"groups": {}})["groups"]


def test_sparse_counts_are_tested_against_tables_with_the_same_margins():
    """Of the 3 events, all ways to fall among the 210 rows can be counted."""
    cells, sizes = np.array([[2.0, 198], [1, 4], [0, 5]]), np.array([200, 5, 5])
    ways = [np.array([a, b, 3 - a - b]) for a in range(4) for b in range(4 - a)]
    seen = pearson_test(cells)[0].chi2
    extreme = [each for each in ways if pearson_test(np.column_stack([each, sizes - each]))[0].chi2 > seen - 1e-9]
    assert counts_p(cells) == pytest.approx(multivariate_hypergeom.pmf(extreme, sizes, 3).sum(), abs=0.012)


def test_a_few_rows_that_vary_too_much_get_no_plain_verdict(tmp_path):
    data = write_csv(tmp_path / "a.csv", {"y": [3, 14, 5, 10, 18, 8, 20, 9], "n": [30] * 8, "arm": list("aaaabbbb")})
    found = run(
        tmp_path, {"data": data, "model": {"outcome": "y", "trials": "n", "terms": ["arm"]}, "compute": ["answer"]}
    )
    assert found["answer"][0].startswith("No clear difference")
    assert "allowing for the variation between rows" in found["answer"][0]

"""The command line's JSON, and the tables and sentences, carry R's figures. Layout and wording are not tested."""

import re
from dataclasses import astuple, fields, is_dataclass

import numpy as np
import pytest
from builders import EXAMPLES, R, run
from numpy.testing import assert_allclose
from reference.cases import BIRTHS, MODEL, WANTED, blocks, computed, figures

from estimation.project import views
from estimation.report.figures import Figure, IntervalsFigure, PowerFigure, SamplingFigure

ACCURACY, AVERAGES, SCENARIOS, TESTS = (WANTED[key] for key in ("accuracy", "averages", "scenarios", "tests"))
CHOICES = {
    "threshold": 0.4,
    "per": {"lwt": 10},
    "kept": [{"name": "Small", "model": {"outcome": "low", "terms": ["age", "smoke"]}}],
    "current_scenario": 1,
    "against": {"kind": "difference"},
}


def leaves(value):
    if isinstance(value, dict | list):
        return [leaf for each in (value.values() if isinstance(value, dict) else value) for leaf in leaves(each)]
    return [value]


def same(found, wanted, *names):
    if names:
        found, wanted = ([each[name] for name in names] for each in (found, wanted))
    assert_allclose(leaves(found), leaves(wanted), rtol=2e-4)


def test_json_of_a_regression(tmp_path):
    keys = [
        "diagnostics",
        "effects",
        "differences",
        "term_tests",
        "table_one",
        "comparison",
        "odds_ratios",
        "curves",
        "columns",
    ]
    output = run(tmp_path, BIRTHS | CHOICES | {"compute": keys})
    checks, (_, second), wald = output["diagnostics"], output["scenarios"], WANTED["wald"]
    lwt, small, ratio = output["coefficients"]["lwt"], output["comparison"]["Small"], second["risk_ratio"]

    same(output, WANTED["fit"] | R, "deviance", "null_deviance", "aic", "bic")
    same([lwt["se"], lwt["z"], lwt["p"], lwt["wald"]], [R["se"][2], *(wald[key][2] for key in ("z", "p", "intervals"))])
    smoke = [each for each in output["conditional_effects"] if each["coefficient"] == "smoke"]
    same([[each["at"]["age"], each["estimate"], each["se"]] for each in smoke], R["smoke_at_ages"])
    same(output["term_tests"], TESTS["terms"])
    same(checks, ACCURACY, "brier", "tjur", "mcfadden", "nagelkerke", "auc_interval")
    same(checks["classification"], ACCURACY["at_four_tenths"], "sensitivity", "specificity", "ppv", "npv")
    same([checks["auc"], checks["vif"], checks["largest_cooks_distance"]], [R["auc"][1], R["vif"], R["cooks"]])
    same(checks["linearity"]["lwt"], TESTS["spline"])
    same(output["adjusted_risks"]["race[2]"], [AVERAGES["model"]["risk"][1], AVERAGES["model"]["ratio"][0]])
    same(output["effects"]["race[2]"], AVERAGES["model"]["difference"][0])
    same([second["probability"], second["interval"]], [row[1] for row in SCENARIOS["chances"]])
    same([second["se_delta"], second["difference"]["se_delta"]], [SCENARIOS["se"][1], SCENARIOS["difference"]["se"]])
    same([ratio["estimate"], ratio["se_delta"]], [SCENARIOS["risk_ratio"][key] for key in ("estimate", "se")])
    same(
        [
            [output["table_one"]["lwt"][key] for key in ("all", "events", "non_events")],
            output["columns"]["lwt"]["spread"],
        ],
        [WANTED["lwt"], WANTED["lwt"][0]],
    )
    (odds,) = (each for each in output["odds_ratios"] if "lwt" in each["label"])
    same([odds["estimate"], odds["interval"]], list(LWT_ODDS))
    (line,) = output["curves"]["race"]["lines"]  # at the second scenario
    same([line["probability"][1], line["interval"][1]], [row[1] for row in SCENARIOS["chances"]])
    same([small["aic"], small["bic"]], TESTS["small_criteria"])
    same(output["comparison"]["Current model"]["test"], TESTS["nested"])


def test_json_of_a_proportion(tmp_path):
    output = run(tmp_path, BIRTHS | {"model": {"outcome": "low"}, "scenarios": []})["proportion"]
    same(output, WANTED["proportion"], "wilson", "exact")
    same([output["estimate"], output["se"]], [59 / 189, np.sqrt(59 * 130 / 189**3)])


def test_a_study_is_printed_drawn_and_told_as_it_was_found(tmp_path):
    choices = {"model": {"outcome": "low", "terms": ["smoke"]}, "scenarios": [{}], "study": {"replications": 200}}
    output, known = run(tmp_path, BIRTHS | choices | {"compute": ["power"]}), computed(**choices)
    sampling, intervals = figures(views.Trust, SamplingFigure | IntervalsFigure, known)
    found, printed = sampling.by_method["auto"], output["study"]["smoke"]
    assert intervals.by_method["auto"] is found
    same([found.truth, printed["truth"]], [np.log(30 * 86 / 44 / 29)] * 2)
    for name in ("bias", "sd", "mean_se", "coverage", "power"):
        same([printed[name], printed["monte_carlo_error"][name]], list(astuple(getattr(found, name))))
    told = [found.truth, found.sd.value, found.mean_se.value, 100 * found.coverage.value, 100 * found.power.value]
    assert not missing([*told, 100 * 59 / 189], texts(blocks(views.Trust, known)))
    curve, power = figures(views.Power, PowerFigure, known)[0].curve, output["power"]
    same([power["rows"], power["power"], power["rows_needed"]], [*curve.sizes, *curve.powers, *astuple(curve.needed)])
    assert not missing([np.ceil(curve.needed.value)], texts(blocks(views.Power, known)))


def texts(value):
    if is_dataclass(value) and not isinstance(value, Figure):
        value = [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, list | tuple):
        return " ".join(map(texts, value))
    return value if isinstance(value, str) else ""


def is_shown(value, text):
    """Rounded to any number of digits from two up."""
    return any(
        abs(float(token) - value) <= 0.51 * 10.0 ** -len(token.partition(".")[2])
        for token in re.findall(r"-?\d+(?:\.\d+)?", text.replace("−", "-"))
        if len(token.replace(".", "").lstrip("-0")) > 1
    )


def missing(values, text):
    return [value for value in values if not is_shown(value, text)]


def without_error(average):
    return np.delete(average, 1)


RATES = [100 * ACCURACY["at_four_tenths"][key] for key in ("sensitivity", "specificity", "ppv", "npv")]
LARGEST_GAP = np.abs(np.subtract(ACCURACY["deciles"]["observed"], ACCURACY["deciles"]["predicted"])).max()
LWT_ODDS = np.exp(10 * np.array([R["estimates"][2], *WANTED["wald"]["intervals"][2]]))
DIFFERENCE = 100 * SCENARIOS["difference"]["estimate"]
EFFECTS = [
    *1000 * without_error(AVERAGES["model"]["lwt"])[:2],
    *100 * without_error(AVERAGES["model"]["difference"][0]),
    *without_error(AVERAGES["model"]["ratio"][0]),
]
SHOWN = {
    views.CoefficientTable: [*R["estimates"], *R["se"], *WANTED["fit"].values(), R["aic"], TESTS["null"][0]],
    views.TermTests: [value for chi2, _, p in TESTS["terms"] for value in (chi2, p) if value > 0.01],
    views.Discrimination: [R["auc"][1], *ACCURACY["auc_interval"], *RATES],
    views.Calibration: [*(ACCURACY[key] for key in ("brier", "tjur", "mcfadden", "nagelkerke")), 100 * LARGEST_GAP],
    views.Linearity: TESTS["spline"][::2],
    views.Influence: [R["cooks"], R["cooks_row"]],
    views.Overlap: [*R["vif"], *WANTED["error_multiples"], 59 / 6],
    views.AverageEffects: [*EFFECTS, *100 * without_error(AVERAGES["model"]["risk"][1])],
    views.Words: LWT_ODDS,
    views.Scenarios: [*100 * np.ravel(SCENARIOS["chances"]), DIFFERENCE, SCENARIOS["risk_ratio"]["estimate"]],
    views.Histogram: [*100 * np.array(SCENARIOS["chances"])[:, 1], 100 * SCENARIOS["se"][1], DIFFERENCE],
    views.TableOne: [*np.array(WANTED["lwt"])[:, :2].flat, *100 * np.divide(WANTED["race"][1], [189, 59, 130])],
    views.Models: [*LWT_ODDS, *TESTS["small_criteria"], R["aic"], R["bic"], TESTS["nested"][0]],
    views.Crude: [*LWT_ODDS, np.exp(10 * WANTED["crude"]["estimate"])],
}


@pytest.mark.parametrize("view", SHOWN, ids=lambda view: view.__name__)
def test_tables_and_sentences(view):
    assert not missing(SHOWN[view], texts(blocks(view, computed(**CHOICES))))


@pytest.mark.parametrize(("name", "wanted"), [("lwt", EFFECTS[:2]), ("race", [100 * AVERAGES["model"]["risk"][1][0]])])
def test_the_words_give_the_main_predictors_average_effect(name, wanted):
    known = computed(**CHOICES | {"model": MODEL | {"exposure": name}})
    assert not missing(wanted, texts(blocks(views.Words, known)))


def test_with_few_clusters_a_term_shows_f_and_not_chi_squared():
    header, *rows = (EXAMPLES / "births.csv").read_text().splitlines()
    pasted = "\n".join([f"{header},ward", *(f"{row},{number % 8}" for number, row in enumerate(rows, 1))])
    known = computed(data={"pasted": pasted}, model=MODEL | {"covariance": {"cluster": "ward"}})
    chi2, df, p = TESTS["race_by_ward"]
    assert not missing([chi2 / df, p], texts(blocks(views.TermTests, known)))

"""Surveys, matched sets and a random intercept against R, and against their definitions."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from builders import EXAMPLES, fit, raw_design, run, write_csv
from scipy.integrate import quad
from scipy.special import expit, logsumexp
from scipy.stats import norm

from estimation.analysis.between_groups import group_effects, spread_interval
from estimation.analysis.coefficients import infer_coefficients
from estimation.analysis.effects import average_effects
from estimation.analysis.method.landscape import CoefficientLandscape
from estimation.analysis.surface import SurfaceChoice, likelihood_surface
from estimation.errors import InputError
from estimation.model.design.encoding import SPREAD
from estimation.model.spec import ByOutcome, Survey

R = json.loads((Path(__file__).parents[1] / "reference" / "designs.json").read_text())
DESIGN = {"weights": "pw", "strata": "stype", "cluster": "dnum"}


def analyse(folder, file, model, **choices):
    return run(folder, {"data": {"path": str(EXAMPLES / f"{file}.csv")}, "model": model, **choices})


def assert_same(found, wanted, rel=1e-6):
    for key in ("estimate", "se"):
        assert [each[key] for each in found["coefficients"].values()] == pytest.approx(wanted[key], rel=rel)


def grouped(seed, groups=60, size=6, spread=1.0):
    rng = np.random.default_rng(seed)
    g = np.arange(groups).repeat(size)
    x, w = rng.normal(size=len(g)), rng.normal(size=groups)[g]
    y = rng.random(len(g)) < expit(-0.4 + 0.7 * x + 0.5 * w + spread * rng.normal(size=groups)[g])
    return {"y": y, "x": x, "w": w, "g": g}


def test_a_survey(tmp_path):
    model = {"outcome": "sch.wide", "event": "Yes", "terms": ["meals", "stype", "yr.rnd"], "survey": DESIGN}
    found = analyse(tmp_path, "schools", model, compute=["term_tests", "effects", "table_one", "diagnostics"])
    wanted, effect = R["schools"], found["effects"]["yr.rnd[Yes]"]
    assert_same(found, wanted)
    assert found["design_df"] == wanted["df"] and found["term_tests"]["stype"]["p"] == pytest.approx(
        wanted["stype_p"], rel=1e-5
    )
    assert [effect["estimate"], effect["se"]] == pytest.approx(wanted["difference"], rel=1e-4)
    assert found["table_one"]["meals"]["all"]["mean"] == pytest.approx(wanted["mean_meals"])
    assert found["table_one"]["stype"]["levels"]["E"]["all"] == 100 and found["events"] == 152
    assert found["diagnostics"]["auc"] == pytest.approx(wanted["auc"]) and found["diagnostics"]["auc_interval"] is None
    share = analyse(tmp_path, "schools", model | {"terms": []})["proportion"]
    assert [share["estimate"], share["se"], share["design_effect"], *share["logit"]] == pytest.approx(
        wanted["share"] + wanted["logit"]
    )


def test_a_subpopulation_whose_design_is_made_after_the_filter(tmp_path):
    steps = [
        {"step": "filter", "conditions": [{"column": "meals", "test": ">", "values": [30]}]},
        {"step": "formula", "into": "area", "formula": 'IF(dnum = 401, "alone", stype)'},
        {"step": "formula", "into": "heavy", "formula": "pw * 1e6"},
    ]
    survey = DESIGN | {"strata": "area", "weights": "heavy"}
    found = analyse(
        tmp_path, "schools", {"outcome": "sch.wide", "event": "Yes", "terms": ["ell"], "survey": survey}, prepare=steps
    )
    assert_same(found, R["schools"]["part"])
    notices = " ".join(found["notices"])
    assert (
        found["design_df"] == R["schools"]["part"]["df"] and "subpopulation" in notices and "single cluster" in notices
    )


def test_rows_without_weight_or_value_count_in_the_design_and_duplicates_do_not(tmp_path):
    data, is_out = grouped(1), np.arange(360) < 50
    model = {"outcome": "y", "terms": ["x"], "survey": {"weights": "u", "cluster": "g"}}
    weights = np.random.default_rng(2).uniform(1, 9, 360)
    zero = run(tmp_path, {"data": write_csv(tmp_path / "a.csv", data | {"u": weights * ~is_out}), "model": model})
    gaps = data | {"u": weights, "x": np.where(is_out, "", data["x"].astype(str))}
    twice = {name: np.tile(values, 2) for name, values in gaps.items()} | {"n": np.arange(720) % 360}
    twice["g"][360:] += 100
    steps = [{"step": "filter", "conditions": [{"column": "x", "test": "not_missing"}]}]
    for columns, prepare in ((gaps, []), (twice, [{"step": "distinct", "columns": ["n"]}, *steps])):
        found = run(tmp_path, {"data": write_csv(tmp_path / "b.csv", columns), "model": model, "prepare": prepare})
        assert found["coefficients"]["x"]["wald"] == pytest.approx(zero["coefficients"]["x"]["wald"])
    assert zero["rows_used"] == 310 and "weight of zero" in " ".join(zero["notices"])


@pytest.mark.parametrize(
    ("changes", "choices", "words"),
    [
        ({"u": -np.ones(360)}, {"survey": Survey("u")}, "cannot be negative"),
        ({"u": np.r_[np.nan, np.ones(359)]}, {"survey": Survey("u")}, "missing in 1 row"),
        ({}, {"survey": Survey(strata="g", cluster="g")}, "no degrees of freedom"),
        ({}, {"survey": Survey(), "matched": "g"}, "cannot be used together"),
        ({}, {"matched": "g", "method": "firth"}, "Firth"),
        ({"g": np.arange(360)}, {"matched": "g"}, "nothing to compare"),
        ({"g": np.arange(360)}, {"random_intercept": "g"}, "no finite estimate"),
        ({"x": np.arange(360) // 6}, {"matched": "g"}, "No predictor differs"),
        ({"x": grouped(1)["y"] + grouped(1)["w"] * 9}, {"matched": "g"}, "separated by “x”"),
    ],
)
def test_what_a_design_refuses(changes, choices, words):
    with pytest.raises(InputError, match=words):
        fit(grouped(1) | changes, ["x"], **choices)


def test_sets_that_two_predictors_separate_together():
    data = grouped(3)
    with pytest.raises(InputError, match="separated by “x” and “z”"):
        fit(data | {"z": data["x"] + data["y"] * (data["g"] < 30)}, ["x", "z"], matched="g")


def test_matched_sets(tmp_path):
    columns = pd.read_csv(EXAMPLES / "infertility.csv").assign(
        pool=lambda rows: rows.stratum % 7, exposed=lambda rows: 1 * (rows.spontaneous > 0)
    )
    data, wanted = write_csv(tmp_path / "a.csv", columns.to_dict("list")), R["infertility"]
    model = {"outcome": "case", "terms": ["spontaneous", "induced"], "matched": "stratum"}
    found = run(
        tmp_path,
        {
            "data": data,
            "model": model | {"terms": [*model["terms"], "age"]},
            "compute": ["profile_intervals"],
            "scenarios": [{"spontaneous": 0}, {"spontaneous": 2}],
        },
    )
    slope = found["coefficients"]["spontaneous"]
    assert slope["profile"] == pytest.approx(wanted["profile"], rel=1e-5) and found["aliased"] == ["age"]
    assert "does not differ within sets" in " ".join(found["notices"]) and found["scenarios"][0]["probability"] is None
    assert found["scenarios"][1]["odds_ratio"]["interval"] == pytest.approx(np.exp(2 * np.array(slope["wald"])))
    columns["both"] = columns.spontaneous * columns.age
    pooled = {"matched": "pool", "terms": ["spontaneous", "induced", "both"], "categorical": {"induced": "0"}}
    found = run(tmp_path, {"data": write_csv(tmp_path / "b.csv", columns.to_dict("list")), "model": model | pooled})
    assert_same(found, wanted["pooled"])
    assert found["log_likelihood"] == pytest.approx(wanted["pooled"]["log_likelihood"], rel=1e-9)
    pairs = write_csv(tmp_path / "c.csv", columns[:165].to_dict("list"))
    found = run(tmp_path, {"data": pairs, "model": model | {"terms": ["exposed"]}})
    table = found["matched"]["pairs"]
    assert table["counts"] == wanted["pairs"] and found["matched"]["uninformative"] == 1
    assert [table["p"], table["exact_p"]] == pytest.approx([wanted["mcnemar_p"], wanted["exact_p"]], rel=1e-6)
    assert np.exp(found["coefficients"]["exposed"]["estimate"]) == pytest.approx(
        table["counts"][1][0] / table["counts"][0][1]
    )


@pytest.mark.parametrize("seed", range(6))
def test_the_conditional_likelihood_is_that_of_every_possible_choice(seed):
    data = grouped(seed, 40)
    data["g"] = np.random.default_rng(seed).integers(45, size=240)
    found = fit(data, [("x", "w")], matched="g")
    predictors, total = raw_design(found) @ found.estimates, 0
    for rows in (np.flatnonzero(data["g"] == each) for each in np.unique(data["g"])):
        sums = [predictors[list(chosen)].sum() for chosen in combinations(rows, data["y"][rows].sum())]
        total += predictors[rows] @ data["y"][rows] - logsumexp(sums)
    assert found.log_likelihood == pytest.approx(total, rel=1e-11)


def test_large_sets_give_nearly_what_their_own_intercepts_would():
    data = grouped(1, 3, 2500, 2)
    found, plain = fit(data, ["x"], matched="g"), fit(data, ["x", "g"], categorical={"g": None})
    assert [found.estimates[0], found.standard_errors[0]] == pytest.approx(
        [plain.estimates[1], plain.standard_errors[1]], rel=2e-3
    )


@pytest.mark.parametrize("design", ["matched", "random_intercept"])
def test_the_derivatives_are_those_of_the_values(design):
    found = fit(grouped(2), [("x", "w")], **{design: "g"})
    at, steps = found.beta * 1.1, 1e-4 * np.eye(len(found.beta))
    _, score, curvature = found.objective.evaluate(at[None], curvature=True)
    up, down = found.objective.evaluate(at + steps), found.objective.evaluate(at - steps)
    assert (up.values - down.values) / 2e-4 == pytest.approx(score[0], abs=2e-3)
    assert (down.scores - up.scores) / 2e-4 == pytest.approx(curvature[0], abs=1e-2, rel=1e-3)


def test_a_random_intercept(tmp_path):
    model = {
        "outcome": "incidence",
        "trials": "size",
        "terms": ["period"],
        "categorical": {"period": 1},
        "random_intercept": "herd",
    }
    found = analyse(tmp_path, "herds", model, scenarios=[{"period": 1}], compute=["group_effects", "term_tests"])
    wanted, spread = R["herds"], found["random_intercept"]
    assert_same(found, wanted, 3e-4)
    ours = [
        spread["sd"],
        *spread["profile"],
        found["log_likelihood"],
        found["aic"],
        found["term_tests"]["period"]["chi2"],
    ]
    assert ours == pytest.approx(
        [wanted["sd"], *wanted["sd_profile"], wanted["log_likelihood"], wanted["aic"], wanted["period_chi2"]], abs=1e-3
    )
    assert [spread["effects"][str(herd)] for herd in range(1, 16)] == pytest.approx(wanted["effects"], abs=1e-3)
    assert found["scenarios"][0]["probability"] == pytest.approx(wanted["chance"], rel=1e-4)


def test_a_wide_spread_gets_enough_nodes():
    data = grouped(4, 150, 3, 4)
    found = fit(data, ["x"], random_intercept="g")
    predictors, signs, spread = found.likelihood.design.times(found.beta), 2 * data["y"] - 1, found.link.spread

    def of_group(rows):
        return quad(lambda z: norm.pdf(z) * expit(signs[rows] * (predictors[rows] + spread * z)).prod(), -8, 8)[0]

    assert found.log_likelihood == pytest.approx(
        sum(np.log(of_group(data["g"] == each)) for each in range(150)), abs=3e-4
    )
    assert found.objective.nodes > 17


def test_a_spread_of_zero_is_a_result():
    data = grouped(0, spread=0)
    found = next(
        each
        for seed in range(9)
        if not (each := fit(data := grouped(seed, spread=0), ["x", "w"], random_intercept="g")).link.spread
    )
    plain, interval = fit(data, ["x", "w"]), spread_interval(found, 0.95)
    assert (
        found.standard_errors[:3] == pytest.approx(plain.standard_errors)
        and not group_effects(found, 0.95).effects.any()
    )
    assert interval.ends[0] == 0 < interval.ends[1] < 1 and interval.p == 1
    # Without a predictor that differs between groups, they no longer look alike.
    smaller = fit(data, ["x"], random_intercept="g")
    chi2 = infer_coefficients(found, 0.95, True).chi2[2]
    assert smaller.link.spread > 0 and chi2 == pytest.approx(
        2 * (found.log_likelihood - smaller.log_likelihood), abs=1e-3
    )


def test_a_level_without_events_under_a_random_intercept():
    data = grouped(5)
    data["h"] = np.where(~data["y"] & (np.arange(360) % 9 == 0), "rare", np.where(np.arange(360) % 2, "a", "b"))
    found = fit(data, ["x", "h"], random_intercept="g")
    others = fit({name: values[data["h"] != "rare"] for name, values in data.items()}, ["x", "h"], random_intercept="g")
    assert found.estimates[3] == -np.inf and np.delete(found.estimates, 3) == pytest.approx(others.estimates, abs=1e-4)
    assert np.isfinite(infer_coefficients(found, 0.95, False).intervals[3, 1])


def test_averaged_effects_follow_from_the_averaged_probabilities():
    data = grouped(6) | {"t": np.arange(360) % 2}
    found = fit(data, ["x", "t"], random_intercept="g")
    nodes = norm.ppf((np.arange(4000) + 0.5) / 4000)[:, None]

    def effects(raw):
        def mean(x, t):
            return expit(raw[0] + raw[1] * x + raw[2] * t + raw[3] * nodes).mean()

        return np.array(
            [
                (mean(data["x"] + 1e-4, data["t"]) - mean(data["x"] - 1e-4, data["t"])) / 2e-4,
                mean(data["x"], 1) - mean(data["x"], 0),
            ]
        )

    gradients = (
        np.array([effects(found.estimates + step) - effects(found.estimates - step) for step in 1e-4 * np.eye(4)]).T
        / 2e-4
    )
    ours = average_effects(found, 0.95)
    ours = [ours.slopes["x"], ours.levels["t"][1].difference]
    assert [each.estimate for each in ours] == pytest.approx(effects(found.estimates), rel=1e-3)
    assert [each.se for each in ours] == pytest.approx(found.error_of(gradients @ found.to_raw), rel=1e-3)


def test_rows_sampled_by_their_outcome_give_the_populations_risks():
    whole = {"y": [1, 0, 1, 0], "t": [1, 1, 0, 0]}
    population = average_effects(fit(whole | {"n": [30, 970, 20, 3980]}, ["t"], weights="n"), 0.95)
    sampled = whole | {"n": [30, 97, 20, 398]}
    found = average_effects(fit(sampled, ["t"], weights="n", sampled_by_outcome=ByOutcome(0.01)), 0.95)
    assert [each.risk.estimate for each in found.levels["t"]] == pytest.approx(
        [each.risk.estimate for each in population.levels["t"]]
    )
    with pytest.raises(InputError, match="unless you give the prevalence"):
        average_effects(fit(sampled, ["t"], weights="n", sampled_by_outcome=ByOutcome()), 0.95)


def surveyed(seed):
    """Clusters with their own level, of whose cases the events are drawn more often."""
    rng, data = np.random.default_rng(seed + 1000), grouped(seed, 40, 25, 0)
    chances = np.where(data["y"], 0.8, 0.4) * rng.uniform(0.5, 1, 40)[data["g"]]
    drawn = rng.random(1000) < chances
    return {name: values[drawn] for name, values in (data | {"u": 1 / chances, "s": data["g"] // 4}).items()}


@pytest.mark.parametrize(
    ("make", "choices", "truth"),
    [
        (surveyed, {"survey": Survey("u", "s", "g")}, {"(Intercept)": -0.4, "x": 0.7, "w": 0.5}),
        (grouped, {"matched": "g"}, {"x": 0.7}),
        (grouped, {"random_intercept": "g"}, {"(Intercept)": -0.4, "x": 0.7, "w": 0.5}),
    ],
)
def test_intervals_cover_near_95_percent(make, choices, truth):
    covered = []
    for seed in range(300):
        found = infer_coefficients(fit(make(seed), ["x", "w"], **choices), 0.95, False)
        covered.append([np.prod(found.intervals[found.fit.place(name)] - value) < 0 for name, value in truth.items()])
    assert np.mean(covered, axis=0) == pytest.approx([0.95] * len(truth), abs=0.035)


@pytest.mark.parametrize("axes", [("x", "w"), ("w", SPREAD)])
@pytest.mark.parametrize("spread", [0, 0.4])
def test_the_picture_of_the_surface_is_near_the_exact_points(axes, spread):
    found = fit(grouped(1, spread=spread), ["x", "w"], random_intercept="g")
    picture = likelihood_surface(found, SurfaceChoice(*axes), 0.95)
    landscape = CoefficientLandscape(found, [found.place(name) for name in axes])
    for i, j in np.random.default_rng(0).integers(len(picture.x), size=(30, 2)):
        assert picture.drops[i, j] == pytest.approx(landscape.at(np.array([picture.x[i], picture.y[j]])).drop, abs=0.05)


def test_a_coefficient_that_rests_on_few_clusters_is_named(tmp_path):
    data = grouped(2, 30, 20) | {"t": np.arange(600) < 60}
    model = {"outcome": "y", "terms": ["x", "t"], "survey": {"cluster": "g"}}
    (notice,) = run(tmp_path, {"data": write_csv(tmp_path / "a.csv", data), "model": model})["notices"]
    assert "“t: True vs False”" in notice and "“x”" not in notice and "as few as 4 sampling units" in notice


def test_groups_whose_every_level_has_one_outcome():
    with pytest.raises(InputError, match="separated"):
        fit({"y": [0, 0, 1, 1, 1, 1], "h": list("aabbbb"), "g": [1, 2, 3] * 2}, ["h"], random_intercept="g")

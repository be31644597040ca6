"""Judging on new cases, selection and candidates, against tests/reference/make_validation.R and by simulation."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from builders import EXAMPLES, cross_validated, fit, random_columns, run, run_file, table, write_csv
from numpy.testing import assert_allclose
from scipy.special import expit, logit

from estimation.analysis.candidates import list_candidates
from estimation.analysis.checks.accuracy import Ranking, assess_accuracy
from estimation.analysis.checks.size import riley_size
from estimation.analysis.describe import describe_columns
from estimation.analysis.scoring import score
from estimation.analysis.validation.bootstrap import Resampler, corrected, resample
from estimation.analysis.validation.new_rows import NewRows, judge_on
from estimation.model.fit import fit_model
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Cluster, Model, Survey
from estimation.model.stepwise import selected

R = json.loads((Path(__file__).parents[1] / "reference" / "validation.json").read_text())
MODEL = {"outcome": "low", "terms": ["lwt", "smoke", "race"], "categorical": {"race": None}}
BIRTHS = {"data": {"path": str(EXAMPLES / "births.csv")}, "model": MODEL}
OLDER = {"column": "age", "test": ">=", "values": [23]}
HELD = BIRTHS | {"validation": {"hold_out": OLDER}, "threshold": 0.3}


def test_rows_held_out(tmp_path):
    kept = [{"name": "Small", "model": {"outcome": "low", "terms": ["lwt"]}}]
    output = run(tmp_path, HELD | {"kept": kept, "compute": ["auc_tests", "decision_curve", "gains"]})
    found, wanted = output["validation"], R["held"]
    assert output["rows_used"] + found["observations"] == 189
    assert_allclose([found["intervals"]["auc"][0], found["auc"], found["intervals"]["auc"][1]], wanted["auc"])
    assert_allclose([found["brier"], found["observed_over_expected"]], [wanted["brier"], wanted["ratio"]])
    assert_allclose(found["recalibration"], wanted["line"], rtol=1e-6)
    for name in ("slope", "intercept"):
        assert_allclose(found["intervals"][name], wanted[name], rtol=1e-5)
    assert_allclose(found["classification"]["sensitivity"]["interval"], wanted["sensitivity"])
    assert output["auc_tests"]["differences"][0]["p"] == pytest.approx(wanted["delong"])
    curve = output["decision_curve"]
    assert curve["model"][curve["thresholds"].index(0.3)] == pytest.approx(wanted["benefit"])
    assert sum(output["gains"]["events"]) == found["events"] and sum(output["gains"]["cases"]) == found["observations"]


def test_clusters_among_new_rows_get_the_sandwich():
    births = pd.read_csv(EXAMPLES / "births.csv").rename(columns={"low": "y"})
    old, new = births[births.age < 23], births[births.age >= 23]
    found = fit(dict(old), ["lwt", "smoke", "race"], categorical={"race": None}, covariance=Cluster("age"))
    judged = judge_on(assess_accuracy(found), NewRows(lambda _: table(**new), "new"))
    assert judged.errors["slope"] == pytest.approx(R["held"]["clustered"], rel=1e-5)


def test_another_file_goes_through_the_same_steps_and_stays_in_the_project(tmp_path):
    births = pd.read_csv(EXAMPLES / "births.csv").assign(site="a")
    new = births[births.age >= 23]
    unusable = new[:3].assign(lwt=[np.nan, 100, 100], race=[1, 9, 1], site=["a", "a", "b"])
    births[births.age < 23].to_csv(tmp_path / "old.csv", index=False)
    pd.concat([new, unusable]).to_csv(tmp_path / "new.csv", index=False)
    steps = [
        {"step": "filter", "conditions": [{"column": "site", "test": "is", "values": ["a"]}]},
        {"step": "formula", "into": "kg", "formula": "lwt / 2.2"},
    ]
    analysis = {"data": {"path": "old.csv"}, "prepare": steps, "model": MODEL | {"terms": ["kg", "smoke", "race"]}}
    found = run(tmp_path, analysis | {"validation": {"path": "new.csv"}}, "--save", tmp_path / "p.logitlab")[
        "validation"
    ]
    assert found["auc"] == pytest.approx(R["held"]["auc"][1])
    assert found["unscored"] == {
        "Filtered out by step 1": 1,
        "kg is missing": 1,
        "race has a level that the model has not seen": 1,
    }
    new.assign(site="b").to_csv(tmp_path / "new.csv", index=False)
    assert run_file(tmp_path / "p.logitlab")["validation"] == found
    assert '"filters": false' in run(tmp_path, analysis | {"validation": {"path": "new.csv"}})
    new.assign(low=new.low + 1).to_csv(tmp_path / "new.csv", index=False)
    assert "is neither “0” nor “1”" in run(tmp_path, analysis | {"validation": {"path": "new.csv"}})


def test_a_share_keeps_clusters_whole_and_is_the_same_under_any_filter(tmp_path):
    data = write_csv(
        tmp_path / "a.csv", random_columns(1, 400) | {"y": np.arange(400) % 3 // 2, "c": np.arange(400) // 10}
    )
    analysis = {
        "data": data,
        "model": {"outcome": "y", "terms": ["x"], "covariance": {"cluster": "c"}},
        "validation": {"hold_out": 0.25},
    }
    assert run(tmp_path, analysis)["rows_used"] == 300
    halves = [[{"step": "filter", "conditions": [{"column": "c", "test": test, "values": [19.5]}]}] for test in "<>"]
    used = [run(tmp_path, analysis | {"prepare": each})["rows_used"] for each in halves]
    assert sum(used) == 300 and not used[0] % 10


def test_the_bootstrap_agrees_with_rms(tmp_path):
    model = {"outcome": "low", "terms": ["age", "lwt", "smoke", "ht", "ui"]}
    found = run(tmp_path, BIRTHS | {"model": model, "validation": {"bootstrap": 3000}})["validation"]
    for name, within in {"auc": 0.003, "slope": 0.02, "brier": 0.001}.items():
        assert found[name] == pytest.approx(R["corrected"][name], abs=within)


@pytest.mark.parametrize("options", [{"covariance": Cluster("c")}, {"survey": Survey(None, "s", "c")}], ids=str)
def test_resampling_keeps_clusters_whole_within_their_strata(options):
    columns = random_columns(1, 120) | {"c": np.arange(120) // 4, "s": np.arange(120) // 40}
    times = Resampler(fit(columns, ["x"], **options).sample).times(np.random.default_rng(1), 20)
    assert not np.ptp(times.reshape(20, 30, 4), axis=2).any() and np.allclose(times.sum(axis=1), 120)
    assert np.allclose(times.reshape(20, 3, 40).sum(axis=2), 40) == ("survey" in options)


def test_with_30_noise_predictors_and_selection_the_corrected_auc_is_near_that_of_new_data():
    def drawn(rng, rows):
        columns = {f"x{at}": rng.normal(size=rows) for at in range(33)}
        return table(y=rng.random(rows) < expit(0.6 * (columns["x0"] + columns["x1"] + columns["x2"])), **columns)

    gaps, new = [], drawn(np.random.default_rng(0), 10_000)
    for seed in range(1, 9):
        model = Model("y", terms=new.names[1:], select="backward")
        found = fit_model(selected(select_sample(drawn(np.random.default_rng(seed), 400), model)))
        truth = Ranking.of(score(found, new).log_odds, new.column("y").values == 1, None).auc
        judged = corrected(assess_accuracy(found), resample(found, 20, seed))
        gaps.append(
            np.array([judged.apparent["auc"], judged.values["auc"], cross_validated(found, 1).values["auc"]]) - truth
        )
        assert judged.ranking.auc == pytest.approx(judged.values["auc"], abs=0.02)
    apparent, bootstrapped, crossed = np.mean(gaps, axis=0)
    assert apparent > 0.04 and abs(bootstrapped) < 0.03 and abs(crossed) < 0.03


@pytest.mark.parametrize("validation", [{"bootstrap": 200}, {"hold_out": OLDER}], ids=["shrunk", "updated"])
def test_recalibration_changes_predictions_and_no_coefficient(tmp_path, validation):
    analysis = BIRTHS | {"scenarios": [{"lwt": 90}], "compute": ["profile_intervals"]}
    plain, mended = (run(tmp_path, analysis | {"validation": validation | {"recalibrate": on}}) for on in (False, True))
    intercept, slope = plain["validation"]["recalibration"]
    assert slope == plain["validation"]["slope"] and mended["coefficients"] == plain["coefficients"]
    for key in ("probability", "interval", "profile"):
        assert_allclose(logit(mended["scenarios"][0][key]), intercept + slope * logit(plain["scenarios"][0][key]))


@pytest.mark.parametrize("main, wanted", [(None, "selected"), ("ftv", "with_main")])
def test_selection_is_rs_step(tmp_path, main, wanted):
    terms = [["age", "smoke"], "lwt", "race", "ptl", "ht", "ui", "ftv"]
    model = MODEL | {"terms": terms, "select": "backward", "exposure": main}
    found = run(tmp_path, BIRTHS | {"model": model, "validation": {"bootstrap": 50}, "compute": ["paragraph"]})
    assert set(found["selected"]) == set(R[wanted]) and "too narrow" in " ".join(found["paragraph"])
    assert found["stays"]["age"] >= found["stays"]["age:smoke"] and (found["stays"]["ftv"] == 1) == bool(main)


def test_selection_within_matched_sets():
    sets = pd.read_csv(EXAMPLES / "infertility.csv").rename(columns={"case": "y"})
    columns = dict(sets) | {"noise": np.arange(1, len(sets) + 1) % 5}
    model = Model("y", terms=("spontaneous", "induced", "noise"), matched="stratum", select="backward")
    sample = selected(select_sample(table(**columns), model))
    assert sample.selection.removed == ((("noise",), pytest.approx(R["matched"], abs=1e-5)),)
    assert resample(fit_model(sample), 20, 1).stays[("spontaneous",)] == 1


def test_selection_keeps_one_set_of_rows_and_needs_an_aic(tmp_path):
    analysis = BIRTHS | {"prepare": [{"step": "missing", "column": "ftv", "values": [2]}], "compute": ["diagnostics"]}
    model = MODEL | {"terms": ["lwt", "ftv"], "select": "backward"}
    found = run(tmp_path, analysis | {"model": model})
    known = [{"step": "filter", "conditions": [{"column": "ftv", "test": "is_not", "values": [2]}]}]
    same = run(tmp_path, analysis | {"model": MODEL | {"terms": ["lwt"]}, "prepare": known})
    assert (
        found["coefficients"] == same["coefficients"]
        and found["diagnostics"]["linearity"] == same["diagnostics"]["linearity"]
    )
    assert "AIC" in run(tmp_path, analysis | {"model": model | {"covariance": "robust"}})


def test_candidates(tmp_path):
    births = pd.read_csv(EXAMPLES / "births.csv").assign(
        row=range(189), remark=[f"seen {at}" for at in range(189)], one=1
    )
    births.assign(cause=np.where(births.low, births.ftv, np.nan)).to_csv(tmp_path / "a.csv", index=False)
    analysis = {"data": {"path": "a.csv"}, "model": MODEL | {"terms": ["lwt", "smoke"]}, "compute": ["candidates"]}
    found = run(tmp_path, analysis)["candidates"]
    assert_allclose([found[name]["adds"]["chi2"] for name in ("age", "race")], R["adds"], rtol=1e-6)
    assert found["lwt"]["auc"] == pytest.approx(R["alone"]) and found["race"]["coefficients"] == 2
    assert {name for name, each in found.items() if each["restates"]} == {"bwt", "cause"}
    assert found.keys().isdisjoint(["row", "remark", "one", "low"]) and found["cause"]["missing"] == 130


@pytest.mark.parametrize("covariance", ["auto", Cluster("c")], ids=str)
def test_a_useless_candidate_with_gaps_is_seldom_called_useful(covariance):
    rng, clusters, size = np.random.default_rng(1), np.arange(1500) // 15, 1.0 * (covariance != "auto")
    x = rng.normal(size=1500)
    y = rng.random(1500) < expit(x + size * rng.normal(size=100)[clusters])
    noise = {
        f"n{at}": np.where(rng.random(1500) < 0.3, np.nan, x + rng.normal(size=100)[clusters]) for at in range(300)
    }
    found = fit({"y": y, "x": x, "c": clusters, **noise}, ["x"], covariance=covariance)
    p = [each.adds.p for each in list_candidates(found, describe_columns(found.sample.table)).each if each.adds]
    assert len(p) == 300 + (covariance == "auto") and 0.015 < np.mean(np.less(p, 0.05)) < 0.09


def test_the_size_that_a_model_needs():
    found = riley_size(12, 0.3, 0.2)
    assert [found.for_shrinkage, found.for_optimism, found.for_overall_risk] == R["size"]


def test_the_smooth_curve_finds_a_bend_that_the_line_misses():
    def drawn(seed, bend):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=40_000)
        return {"x": x, "y": rng.random(len(x)) < expit(x + bend * np.maximum(x, 0) ** 2)}

    judged = judge_on(assess_accuracy(fit(drawn(1, 0), ["x"])), NewRows(lambda _: table(**drawn(2, 0.4)), "new"))
    along = logit(judged.curve.predicted)
    assert_allclose(judged.curve.observed(0)[0], expit(along + 0.4 * np.maximum(along, 0) ** 2), atol=0.02)


def test_a_condition_that_holds_out_no_row_is_refused(tmp_path):
    none = {"hold_out": {"column": "age", "test": ">", "values": [200]}}
    assert "No row is held out" in run(tmp_path, HELD | {"validation": none})

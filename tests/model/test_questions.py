"""What is asked, or read another way, where a guess could change the result."""

import json
import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from builders import EXAMPLES, column, fit, random_columns, run, table, write_csv

from estimation.analysis.checks.influence import find_influence
from estimation.analysis.checks.linearity import check_linearity
from estimation.analysis.scoring import score_rows
from estimation.data.preparing import steps
from estimation.data.preparing.missing_codes import missing_codes
from estimation.data.preparing.prepare import prepare
from estimation.errors import InputError
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Model, Shaped
from estimation.project import edits
from estimation.project.analysis import Analysis, DataSource
from estimation.report import checks
from estimation.report.notices import fit_notices, sample_notices

AGES = np.random.default_rng(0).normal(50, 10, 500).round()
SCALE = np.arange(500) % 5 + 1


def answered(data, model, label):
    """The sample once the question about it has had this answer."""
    with pytest.raises(InputError) as question:
        select_sample(data, model)
    (change,) = (each.change for each in question.value.remedies if each.label == label)
    analysis = edits.apply(Analysis(DataSource(), model), change)
    return select_sample(prepare(data, analysis.prepare), analysis.model)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*AGES, 999], (999,)),
        ([*AGES, *[99] * 6, np.nan], (99,)),
        ([*AGES, -99, -9, 998, 999], (-99, -9, 998, 999)),
        ([*AGES, -1, -1], (-1,)),
        ([*SCALE, 9], (9,)),
        ([*SCALE, *[8, 9] * 5], (8, 9)),
        ([*SCALE, 77, 88, 99], (77, 88, 99)),
        ([*AGES / 2, 99.9], (99.9,)),
        ([*range(40, 100), 99, 999], (999,)),
        ([*range(40, 100)] * 3, ()),
        ([*range(10)] * 30, ()),
        ([0, 3, 6, 9] * 30, ()),
        ([-1, 0, 1] * 30, ()),
        ([-1, 1] * 30, ()),
        ([*SCALE, 8], ()),
        ([np.nan, np.nan], ()),
    ],
)
def test_codes_for_missing_values(values, codes):
    assert missing_codes(column("x", values)) == codes


def test_ordinary_numbers_are_seldom_taken_for_codes():
    rng = np.random.default_rng(1)
    kinds = (lambda n: rng.poisson(2.5, n), lambda n: rng.normal(65, 11, n), lambda n: rng.geometric(0.5, n))
    found = [missing_codes(column("x", draw(rows).round())) for draw in kinds for rows in (30, 300) for _ in range(200)]
    assert np.mean([bool(each) for each in found]) < 0.005


def test_a_code_waits_for_a_click_wherever_it_would_be_an_amount():
    data, model = table(y=np.arange(501) % 2, age=[*AGES, 999]), Model("y", terms=("age",))
    assert answered(data, model, "Treat 999 as missing").rows_used == 500
    assert answered(data, model, "Keep as real values").rows_used == 501
    adult, young = (steps.Condition("age", test, (18,)) for test in (">=", "<"))
    for step in (steps.Filter((adult,)), steps.YesNo("young", young), steps.Bands("age", "band", (40,))):
        with pytest.raises(InputError, match="999"):
            prepare(data, [step])
    assert len(prepare(data, [steps.Filter((steps.Condition("age", "<", (999,)),))])) == 500
    renamed = prepare(data, [steps.Confirm("age", "real_values"), steps.Rename("age", "years")])
    assert select_sample(renamed, Model("y", terms=("years",))).rows_used == 501


def test_a_code_in_rows_to_score_gets_no_probability():
    found, new = fit({"y": np.arange(500) % 3 == 0, "age": AGES}, ["age"]), table(age=[*AGES, 999])
    assert np.flatnonzero(score_rows(found, new, new, 0.95).column("Probability").missing()).tolist() == [500]


def test_a_few_whole_numbers_get_the_offer_of_categories_and_a_remark_in_reports(tmp_path):
    columns = random_columns(0) | {"clinic": np.arange(300) % 4 * 10}
    (offer,) = sample_notices(fit(columns, ["clinic", "x"]).sample)
    assert [each.label for each in offer.remedies] == ["Treat as categories", "They are amounts"]
    analysis = {"data": write_csv(tmp_path / "a.csv", columns), "model": {"outcome": "y", "terms": ["clinic"]}}
    run(tmp_path, analysis | {"report": ["sample"]}, "--report", tmp_path / "a.html")
    assert "is fitted as an amount" in (tmp_path / "a.html").read_text("utf-8")


def test_many_small_levels_may_be_matched_sets():
    rows = np.arange(189)
    data, model = table(y=rows % 2, pair=[f"p{row // 9}" for row in rows]), Model("y", terms=("pair",))
    with pytest.raises(InputError, match="matched"):
        select_sample(data, model)
    assert answered(data, model, "Leave it out").terms == ()
    assert len(answered(data, model, "Not matched: keep it").variables["pair"].levels) == 21
    assert select_sample(table(y=rows % 2, pair=[f"p{row % 20}" for row in rows]), model)


@pytest.mark.parametrize("groups", [2, 3, 12])
def test_a_table_of_events_and_totals_is_recognised(groups):
    data = table(Variant=list("ABCDEFGHIJKL"[:groups]), Visitors=[3600] * groups, Conversions=235 + np.arange(groups))
    sample = answered(data, Model("Conversions"), "Conversions out of Visitors")
    assert (sample.observations, sample.events) == (3600 * groups, data.column("Conversions").values.sum())


@pytest.mark.parametrize("name", ["Freq", "n", "Applicants"])
def test_an_unused_column_of_counts_is_recognised(name):
    admissions = pd.read_csv(EXAMPLES / "admissions.csv").rename(columns={"Freq": name})
    data, model = table(**{key: values.to_numpy() for key, values in admissions.items()}), Model("Admit")
    assert answered(data, model, "It counts cases").observations == 4526
    assert answered(data, model, "Each row is one case").observations == 24


def test_a_column_named_count_among_single_cases_is_left_alone():
    assert fit(random_columns(0) | {"count": np.arange(300) % 40}, ["g"]).sample.observations == 300


def test_a_files_own_code_of_one_is_the_event_through_a_renaming_and_a_project(tmp_path):
    frame = pd.DataFrame({"y": [0, 1, 1, 1]})
    pyreadstat.write_dta(frame, tmp_path / "a.dta", variable_value_labels={"y": {0: "Survived", 1: "Lost"}})
    analysis = {"data": {"path": "a.dta"}, "model": {"outcome": "y"}}
    assert run(tmp_path, analysis)["event"] == "Lost"
    renaming = {"step": "levels", "column": "y", "rename": {"Lost": "Gone"}}
    assert run(tmp_path, analysis | {"prepare": [renaming]})["event"] == "Gone"


def test_no_filter_flips_the_event():
    data = table(y=["Good"] * 6 + ["Bad"] * 3, x=range(9))
    filtered = prepare(data, [steps.Filter((steps.Condition("x", ">", (4,)),))])
    assert select_sample(filtered, Model("y")).event == "Bad"


def test_the_event_and_the_reference_follow_their_levels_to_new_names():
    before = Analysis(DataSource(), Model("y", "1", ("g",), {"g": "b"}))
    renamings = (steps.Levels("y", {"1": "ill", "0": "well"}), steps.Levels("g", {"b": "B"}))
    after = edits.apply(before, steps.StepEdit(renamings))
    assert (after.model.event, after.model.categorical) == ("ill", {"g": "B"})
    assert edits.apply(after, steps.StepEdit(position=0, remove=2)) == before


@pytest.mark.parametrize("value", [1.0, "x"])
def test_a_constant_predictor_costs_no_rows(value):
    columns = random_columns(0)
    gap = np.nan if value == 1 else None
    found = fit(columns | {"unit": np.array([value, gap] * 150, dtype=None if value == 1 else object)}, ["x", "unit"])
    assert found.sample.rows_used == 300 and found.predictors == ("x",)
    assert found.estimates == pytest.approx(fit(columns, ["x"]).estimates)
    assert not score_rows(found, found.sample.table, found.sample.table, 0.95).column("Probability").missing_count


def test_a_predictor_that_varies_only_where_a_constant_is_missing_is_not_taken_for_constant():
    rows = np.arange(300)
    first, second = np.where(rows < 100, 1, np.nan), np.where(rows < 200, rows // 100, np.nan)
    found = fit(random_columns(0) | {"first": first, "second": second}, ["first", "second"])
    assert found.sample.rows_used == 200 and found.predictors == ("second",)


@pytest.mark.parametrize("terms", [["beds", "g"], ["g", "beds"], [{"column": "beds", "shape": "quadratic"}, "g"]])
def test_a_number_that_a_factor_fixes_is_reported(tmp_path, terms):
    columns = random_columns(0, levels="abcd")
    columns["beds"] = np.array([120, 340, 85, 610])[np.searchsorted(list("abcd"), columns["g"])]
    analysis = {"data": write_csv(tmp_path / "a.csv", columns), "model": {"outcome": "y", "terms": terms}}
    assert run(tmp_path, analysis, "--report", tmp_path / "a.html")["aliased"]
    assert "Each rise of 1 in beds" not in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize("top", [2, 3, 30])
def test_a_column_with_many_ties_is_tested_against_a_curve(top):
    rng = np.random.default_rng(top)
    drinks = rng.integers(1, top + 1, 2000) * (rng.random(2000) < 0.3)
    columns = {"y": rng.logistic(size=2000) < 6 * (drinks / top - 0.5) ** 2 - 1, "drinks": drinks}
    found = fit(columns, ["drinks"])
    linearity = check_linearity(found)
    assert (
        linearity["drinks"].test.p < 1e-4
        and "A curve fits drinks" in checks.linearity(found, linearity).findings[0].text
    )
    assert len(fit(columns, [Shaped("drinks", "spline")]).names) == min(top, 3) + 1


def test_a_line_that_cannot_be_tested_is_not_cleared():
    columns = random_columns(0)
    columns["step"] = np.searchsorted(list("abc"), columns["g"])
    found = fit(columns | {"end": columns["step"] == 2}, ["x", "step", "end"])
    said = " ".join(each.text for each in checks.linearity(found, check_linearity(found)).findings)
    assert "step could not be tested" in said and "straight line for x." in said


@pytest.mark.parametrize(
    "columns",
    [
        {"y": list("nnyy"), "g": list("abab"), "patients": [30, 70, 70, 30]},
        {"y": list("nnyyn"), "g": list("ababc"), "patients": [30, 70, 10, 90, 4]},
        {"y": list("nnyy"), "g": list("abab"), "num": [30, 70, 10, 90], "pct": [0.15, 0.35, 0.05, 0.45]},
        {"y": list("nnyy" * 3), "g": list("ab" * 6), "Freq": np.arange(12) + 5},
    ],
)
def test_other_tables_of_counts(columns):
    assert answered(table(**columns), Model("y", terms=("g",)), "It counts cases").observations > 100


def test_a_batch_run_names_what_to_add(tmp_path):
    data = write_csv(tmp_path / "a.csv", {"y": np.arange(501) % 2, "age": [*AGES, 999]})
    analysis = {"data": data, "model": {"outcome": "y", "terms": ["age"]}}
    offered = [json.loads(step) for step in re.findall(r"\{.*?\}", run(tmp_path, analysis))]
    assert [run(tmp_path, analysis | {"prepare": [step]})["rows_used"] for step in offered] == [500, 501]
    admissions = {"data": {"path": str(EXAMPLES / "admissions.csv")}, "model": {"outcome": "Admit"}}
    assert 'set "weights": "Freq" in “model”' in run(tmp_path, admissions)


def test_a_few_rows_that_vary_too_much_get_a_warning():
    events = [5, 60, 10, 55, 8, 70, 20, 75, 15, 80]
    found = fit({"y": events, "n": [100] * 10, "x": np.arange(10) // 5}, ["x"], trials="n")
    assert found.dispersion.chi2 == pytest.approx(312, abs=0.5) and "too narrow" in fit_notices(found)[0].text


def test_a_whole_row_of_trials_can_be_influential():
    found = fit({"y": [10, 12, 9, 11, 10, 12, 9, 11, 38], "n": [40] * 9, "x": [*range(1, 9), 20]}, ["x"], trials="n")
    influence = find_influence(found)
    assert influence.distances[0] == pytest.approx(25.4, abs=0.05)  # cooks.distance in R
    assert [cell.text for cell in checks.influence(influence).table.rows[0][:2]] == ["9", "38 of 40"]
    assert "moves the estimates" in checks.influence(influence).findings[0].text


def test_an_id_that_recurs_is_pointed_out_until_it_is_answered(tmp_path):
    data, model = write_csv(tmp_path / "a.csv", random_columns(1) | {"child_id": np.arange(300) // 5}), {"outcome": "y"}

    def is_noted(**choices):
        return "share each value of “child_id”" in " ".join(
            run(tmp_path, {"data": data, "model": model} | choices)["notices"]
        )

    assert is_noted() and not is_noted(model=model | {"covariance": {"cluster": "child_id"}})
    assert not is_noted(prepare=[{"step": "confirm", "column": "child_id", "answer": "independent"}])
    assert not is_noted(prepare=[{"step": "distinct", "columns": ["child_id"]}])

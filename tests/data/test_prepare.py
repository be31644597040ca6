from dataclasses import replace

import numpy as np
import pytest
from builders import fit, random_columns

from estimation.analysis.describe import summarise_columns
from estimation.analysis.table_one import describe_sample
from estimation.data.preparing import steps
from estimation.data.preparing.prepare import prepare
from estimation.data.preparing.steps import Condition
from estimation.data.reading.files import read_pasted
from estimation.data.reading.options import ImportOptions
from estimation.data.sorting import Sort, row_order
from estimation.errors import InputError
from estimation.model.spec import Model
from estimation.project import edits
from estimation.project.analysis import Analysis, DataSource

TEXT = """age,town,seen,day,score
20,Leeds,2024-01-31 15:00,03/02/2021,1
35,York,2024-02-01 09:00,13/02/2021,2
,leeds,2023-05-31 00:00,never,3
999,NA,,01/12/2020,none
50,Leeds,2024-01-01 12:00,02/12/2020,5
"""


def prepared(*all_steps):
    table = read_pasted(TEXT, ImportOptions())
    return prepare(replace(table, confirmed=frozenset({("age", "real_values")})), all_steps)


def cells(table, name):
    return [table.column(name).cell(row) for row in range(len(table))]


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        (Condition("age", ">=", (35,)), [2, 4, 5]),
        (Condition("AGE", "is_not", (20, 50)), [2, 4]),
        (Condition("age", "between", (50, 20)), [1, 2, 5]),
        (Condition("age", "missing"), [3]),
        (Condition("seen", "<=", ("2024-01-31",)), [1, 3, 5]),
        (Condition("seen", "is", ("2024-02-01",)), [2]),
    ],
)
def test_filters_keep_the_rows_numbers(condition, rows):
    table = prepared(steps.Filter((Condition("day", "not_missing"),)), steps.Filter((condition,)))
    assert [table.row_number(row) for row in range(len(table))] == rows


def test_any_of_several_conditions():
    assert len(prepared(steps.Filter((Condition("age", "<", (30,)), Condition("age", ">", (99,))), "any"))) == 2


def test_new_columns_keep_missing_values_missing():
    table = prepared(
        steps.SetMissing("age", (999,)),
        steps.Bands("age", "band", (50, 35)),
        steps.YesNo("old", Condition("age", ">", (30,))),
        steps.Rescale("age", "z", "mean", "sd"),
        steps.DatePart("seen", "year", "year"),
        steps.DatePart("seen", "month", "month"),
    )
    assert cells(table, "band") == ["under 35", "35 to under 50", "", "", "50 and over"]
    assert cells(table, "old") == ["no", "yes", "", "", "yes"]
    assert cells(table, "z") == ["-1", "0", "", "", "1"]
    assert cells(table, "year") == ["2024", "2024", "2023", "", "2024"]
    assert cells(table, "month") == ["January", "February", "May", "", "January"]


def test_types_and_levels():
    table = prepared(
        steps.KeepNA("town"),
        steps.Levels("town", {"leeds": "Leeds"}, ("York",)),
        steps.AsCategories("score"),
        steps.AsDates("day", "%d/%m/%Y", others_missing=True),
    )
    assert table.column("town").levels == ("York", "Leeds", "NA") and cells(table, "score")[3] == "none"
    assert cells(table, "day")[:3] == ["2021-02-03", "2021-02-13", ""]
    assert cells(prepare(table, [steps.AsNumbers("score"), steps.StrayAsMissing("score")]), "score")[2:] == [
        "3",
        "",
        "5",
    ]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (steps.Filter((Condition("age", "<", (0,)),)), "No row passes"),
        (steps.Filter((Condition("age", "<", ("old",)),)), "must be compared with a number"),
        (steps.Filter((Condition("town", "is", ("Leeds",)),)), "letter case"),
        (steps.Bands("height", "band", (1,)), "no column named “height”"),
        (steps.Bands("age", "town", (1,)), "already a column"),
        (steps.Bands("score", "band", (1,)), "“none” in row 4"),
        (steps.AsDates("day", "%m/%d/%Y"), "“13/02/2021” in row 2"),
        (steps.Rescale("age", "z", divide=0), "divide by zero"),
    ],
)
def test_a_step_that_cannot_work_says_why_and_its_remedies_work(step, words):
    with pytest.raises(InputError, match=f"Step 2.*{words}") as refusal:
        prepared(steps.Label("age", "Age"), step)
    analysis = Analysis(DataSource(pasted=TEXT), prepare=(steps.Label("age", "Age"), step))
    assert len(prepared(*edits.apply(analysis, refusal.value.remedies[0].change).prepare)) > 0


def test_a_level_that_a_filter_does_not_find_is_noted():
    assert "“soon”" in prepared(steps.Filter((Condition("day", "is_not", ("soon",)),))).notes[-1]


def test_a_rename_carries_the_model_with_it_and_back():
    analysis = Analysis(DataSource(pasted=TEXT), Model("town", terms=(("age", "score"),)), scenarios=({"age": 3},))
    renamed = edits.apply(analysis, steps.StepEdit((steps.Rename("age", "years"),)))
    assert renamed.model.terms == (("years", "score"),) and renamed.scenarios == ({"years": 3},)
    assert edits.apply(renamed, steps.StepEdit(position=0, remove=1)) == analysis


def test_missing_values_sort_last_either_way():
    assert [row_order(prepared(), Sort("age", down)).tolist() for down in (False, True)] == [
        [0, 1, 4, 3, 2],
        [3, 4, 1, 0, 2],
    ]


def test_summaries():
    summaries = summarise_columns(prepared())
    assert (summaries["age"].missing, summaries["age"].spread.quartiles[2]) == (1, 42.5)
    assert summaries["town"].commonest[0] == ("Leeds", 2)


def test_table_one_counts_weights_as_rows():
    columns, counts = random_columns(0, 50), np.arange(50) % 4
    x, g = describe_sample(fit(columns | {"n": counts}, ["x", "g"], weights="n").sample).rows
    events = columns["x"].repeat(counts * columns["y"])
    assert [x.spreads[1].mean, x.spreads[1].sd] == pytest.approx([events.mean(), events.std(ddof=1)])
    assert x.spreads[1].quartiles == pytest.approx(np.quantile(events, [0, 0.25, 0.5, 0.75, 1]))
    assert dict(g.level_counts)["b"][0] == counts[columns["g"] == "b"].sum()

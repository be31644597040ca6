import msgspec
import numpy as np
import pandas as pd
import pytest
from builders import run, table, write_csv
from questionnaire import EVERY_KIND, survey_columns

from estimation.data.levels import level_counts
from estimation.data.preparing import steps
from estimation.data.preparing.prepare import prepare, prepare_alike
from estimation.data.preparing.scales import score
from estimation.data.preparing.steps import Condition
from estimation.errors import InputError
from estimation.project import edits, sources
from estimation.project.analysis import Analysis, DataSource
from estimation.project.archive import read_project, write_project

NAN = np.nan


def cells(found, name):
    return [found.column(name).cell(row) for row in range(len(found))]


def test_alpha_is_that_of_a_published_example():
    """The ratings of Shrout and Fleiss (1979), whose ICC(3,4) of 0.91 is Cronbach's alpha."""
    ratings = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
    data = table(**dict(zip("abcd", ratings.T, strict=True)), e=11 - ratings[:, 3])
    assert score(data, steps.Scale("s", tuple("abcd"))).alpha == pytest.approx(0.9093155, abs=1e-7)
    assert score(data, steps.Scale("s", tuple("abce"), reversed=("e",))).alpha == pytest.approx(0.9093155, abs=1e-7)
    assert score(
        table(**{name: np.tile(data.column(name).values, 3) for name in "abce"}), steps.Scale("s", tuple("abce"))
    ).contrary == ("e",)
    assert np.isnan(score(table(a=[0.1, 0.7, 0.3], b=[0.9, 0.3, 0.7]), steps.Scale("s", ("a", "b"))).alpha)


def test_a_scale_fills_in_skipped_items_and_refuses_impossible_answers():
    data = table(a=[1, 2, NAN, 4], b=[3, NAN, NAN, 4], c=["5", "4", "1", "2"])
    step = steps.Scale("s", ("a", "b", "c"), "sum", ("c",), (1, 5), 2)
    assert cells(prepare(data, [step]), "s") == ["5", "6", "", "12"]
    assert cells(prepare(data, [steps.Scale("s", ("a", "b"), "mean")]), "s") == ["2", "", "", "4"]
    with pytest.raises(InputError, match="“c” has answers outside 1 to 4: “5” in row 1"):
        prepare(data, [msgspec.structs.replace(step, ends=(1, 4))])
    with pytest.raises(InputError, match="not numbers: “often”"):
        prepare(table(a=[1, 2], b=["1", "often"]), [steps.Scale("s", ("a", "b"))])


@pytest.mark.parametrize("seed", range(12))
def test_quantile_bands_part_the_rows_as_numpys_quantiles_do(seed):
    rng = np.random.default_rng(seed)
    values, groups = rng.normal(size=rng.integers(30, 200)) * 10.0 ** rng.integers(-4, 5), int(rng.integers(2, 8))
    banded = prepare(table(x=values), [steps.Bands("x", "band", groups=groups)]).column("band")
    cuts = np.quantile(values, np.arange(1, groups) / groups) - 1e-12 * np.ptp(values)
    assert (banded.codes == np.searchsorted(cuts, values)).all() and max(map(len, banded.levels)) < 36


def test_equal_values_share_a_band():
    banded = prepare(table(x=[0] * 17 + [2.5, 3, 4]), [steps.Bands("x", "band", groups=4)]).column("band")
    assert banded.levels == ("under 2", "2 and over") and level_counts(banded) == [17, 3]


def test_equal_results_of_a_formula_share_a_band():
    data = table(a=[0.7, 0.3, 25.3, 0.5, 0.1], b=[0.4, 0, 25, 0, 0])
    made = prepare(data, [steps.Formula("gap", "a - b"), steps.Bands("gap", "band", (0.3,))])
    assert made.column("gap").values.tolist() == [0.3, 0.3, 0.3, 0.5, 0.1] and level_counts(made.column("band")) == [
        1,
        4,
    ]


def test_later_steps_follow_a_new_name():
    before = Analysis(
        DataSource(), prepare=(steps.Formula("bmi", "1"), *EVERY_KIND[12:15], steps.Formula("f", "[bmi] + LN(bmi)"))
    )
    after = edits.apply(before, steps.StepEdit((steps.Formula("body [mass]", "1"),), 0, 1)).prepare
    assert after[1].column == after[3].condition.column == "body [mass]"
    assert after[4].formula == "[body [mass]]] + LN([body [mass]]])"


def test_a_missing_value_matters_only_where_it_could_change_the_answer():
    data = table(a=[1, 0, NAN, NAN, 1], b=[NAN, NAN, NAN, 0, 1])
    first, second = (Condition(name, "is", (1,)) for name in "ab")
    made = prepare(data, [steps.YesNo(match, first, (second,), match) for match in ("all", "any")])
    assert cells(made, "all") == ["", "no", "", "no", "yes"] and cells(made, "any") == ["yes", "", "", "", "yes"]


def test_duplicates():
    data = table(key=[1, 1, NAN, NAN, 2, 1], town=["a", "a", "b", "b", "a", "c"])
    for columns, kept in (((), [1, 3, 5, 6]), (("key",), [1, 3, 4, 5])):
        found = prepare(data, [steps.Distinct(columns)])
        assert [found.row_number(row) for row in range(len(found))] == kept and "2 duplicate rows" in found.notes[0]


def test_rare_levels_among_thousands():
    towns = np.array([f"t{each}" for each in np.random.default_rng(1).zipf(1.3, 30_000)])
    counts = pd.Series(towns).value_counts()
    for step, kept in ((steps.GroupRare("t", 50), counts[counts >= 50]), (steps.GroupRare("t", most=5), counts[:5])):
        grouped = prepare(table(t=towns), [step]).column("t")
        assert len(counts) > 3000 and grouped.levels[-1] == "Other"
        assert dict(zip(grouped.levels[:-1], level_counts(grouped), strict=False)) == kept.to_dict()


def test_other_rows_get_what_was_learnt_from_the_fitted_ones():
    fitted = table(x=[1, 2, 3, 4], y=[1, 3, 5, 2], t=["a", "a", "a", "b"])
    new = table(x=[3, 4, 4, 4], y=[3, 3, 4, 7], t=["b", "b", "z", "a"])
    made = [
        steps.Distinct(),
        steps.Bands("x", "half", groups=2),
        steps.GroupRare("t", 2),
        steps.Scale("s", ("x", "y"), reversed=("y",)),
    ]
    alike = prepare_alike(new, fitted, made, ["half", "t", "s"])
    assert set(cells(alike, "half")) == {"3 and over"} and cells(alike, "t") == ["Other", "Other", "Other", "a"]
    assert cells(alike, "s") == ["6", "7", "6", ""]


def test_every_step_replays_on_a_corrected_file_and_survives_a_project(tmp_path):
    path, terms = tmp_path / "survey.csv", ["mood", "town", "build", "risk", "stature"]
    choices = {"prepare": msgspec.to_builtins(EVERY_KIND), "model": {"outcome": "ill", "terms": terms}}
    first, second = (run(tmp_path, {"data": write_csv(path, survey_columns(seed)), **choices}) for seed in (1, 2))
    assert first["coefficients"]["mood"] != second["coefficients"]["mood"]
    project = sources.load_project(Analysis(DataSource(path=str(path)), prepare=EVERY_KIND))
    write_project(project, tmp_path / "kept.logitlab")
    kept = read_project(tmp_path / "kept.logitlab")
    before, after = (prepare(each.source.table, each.analysis.prepare) for each in (project, kept))
    assert kept.analysis.prepare == EVERY_KIND and all(
        cells(before, name) == cells(after, name) for name in before.names
    )

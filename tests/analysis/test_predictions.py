from dataclasses import replace

import numpy as np
import pytest
from builders import births, cross_validated, fit, random_columns, table, write_csv
from numpy.testing import assert_allclose
from scipy.special import expit

from estimation.analysis.crosscheck import cross_check
from estimation.analysis.curves import effect_curves, rugs
from estimation.analysis.draws import draw_coefficients
from estimation.analysis.effects import average_effects
from estimation.analysis.predictions import predict
from estimation.analysis.scoring import score_rows
from estimation.analysis.validation.cross import held_out_counts
from estimation.data.preparing import steps
from estimation.errors import InputError
from estimation.model.spec import Cluster, Model, Shaped
from estimation.project import other_file, sources, stages
from estimation.project.analysis import Analysis, DataSource, read_analysis
from estimation.project.stage import Results
from resources.examples import PRESETS


def predicted(found, *scenarios):
    return predict(draw_coefficients(found, 1000, 1), scenarios, 0.95).each


def test_known_coefficients_give_the_known_probability():
    found = fit(random_columns(0), ["x", "z"])
    beta = np.linalg.solve(found.to_raw, [0.4642444, 1.3269376, 1.4215027])
    (only,) = predicted(replace(found, beta=beta), {"x": 0, "z": 1})
    assert only.estimate.probability == pytest.approx(0.8682699, abs=1e-7)


@pytest.mark.parametrize("preset", PRESETS, ids=lambda preset: preset.file)
def test_on_the_presets_other_routes_agree(preset):
    analysis, results = read_analysis(preset.path), Results()
    check = results.get(stages.CROSS_CHECK, analysis)
    for other in check.others:
        assert_allclose(other.estimates, check.ours.estimates, atol=1e-5)
        assert_allclose(other.standard_errors, check.ours.standard_errors, rtol=1e-4)
    estimate = results.get(stages.PREDICTIONS, analysis).each[0].estimate
    assert estimate.se_simulated == pytest.approx(estimate.se_delta, rel=0.1)


def test_the_cross_check_follows_firth():
    assert cross_check(births(method="firth").sample).largest_gap < 1e-4


def test_values_left_out_are_typical():
    (only,) = predicted(births(), {})
    assert only.values == {"age": 23, "lwt": 121, "race": 0, "smoke": 0}


@pytest.fixture
def empty_cell():
    columns = random_columns(1)
    columns["h"][columns["g"] == "a"] = "u"
    return fit(columns, ["x", ("g", "h")])


def test_an_empty_cell_gets_a_blank_and_the_reason(empty_cell):
    known, unknown = predicted(empty_cell, {"g": "c", "h": "v"}, {"g": "a", "h": "v"})
    assert known.estimate and unknown.estimate is None and "g = a and h = v" in unknown.reason
    found = average_effects(empty_cell, 0.95)
    assert [np.isnan(each.risk.estimate) for each in found.levels["h"]] == [False, True]
    assert np.isfinite(found.slopes["x"].se)


def test_a_dropped_total_follows_from_its_parts():
    columns = random_columns(2)
    found = fit(columns | {"total": columns["x"] + columns["z"]}, ["x", "z", "total"])
    free, right, wrong = predicted(found, {"x": 1, "z": 2}, {"x": 1, "z": 2, "total": 3}, {"x": 1, "z": 2, "total": 4})
    assert free.estimate.probability == right.estimate.probability and wrong.estimate is None


def test_curves_agree_with_predictions():
    found = births()
    predictions = predict(draw_coefficients(found, 10, 1), [{"lwt": 150}], 0.95)
    age, _, _, smoke = effect_curves(predictions, rugs(found), 0, "smoke", 0, 6).each
    (same,) = predicted(found, {"lwt": 150, "age": age.values[7], "smoke": 1})
    assert age.lines[1].chances[0, 7] == pytest.approx(same.estimate.probability) and len(smoke.lines) == 1


def test_scoring_gives_a_reason_for_each_blank(empty_cell):
    new = table(x=[0, 99, np.nan, 0, 0], g=["b", "b", "b", "B", "a"], h=["v"] * 5)
    scored = score_rows(empty_cell, new, new, 0.95)
    chances, notes = scored.column("Probability").values, [scored.column("Note").cell(row) for row in range(5)]
    assert chances[0] == pytest.approx(predicted(empty_cell, {"x": 0, "g": "b", "h": "v"})[0].estimate.probability)
    assert np.isfinite(chances).tolist() == [True, True, False, False, False]
    for note, words in zip(
        notes, ["", "Extrapolation", "x is missing", "has not seen", "cannot estimate"], strict=True
    ):
        assert words in note and bool(note) == bool(words)


def test_another_file_is_prepared_as_the_fitted_one_was(tmp_path):
    columns = random_columns(3)
    prepare = (
        steps.Filter((steps.Condition("x", ">", (-1.0,)),)),
        steps.Rename("x", "dose"),
        steps.Rescale("dose", "scaled", "mean", "sd"),
        steps.Levels("g", {"c": "b"}),
        steps.YesNo("ill", steps.Condition("y", "is", ("True",))),
    )
    model = Model("ill", terms=("scaled", "g", Shaped("z", "log")))
    analysis, results = Analysis(DataSource(**write_csv(tmp_path / "a.csv", columns)), model, prepare), Results()
    found, original = results.get(stages.FIT, analysis), results.get(stages.SOURCE, analysis).table

    def score(*names):
        source = DataSource(**write_csv(tmp_path / "b.csv", {name: columns[name][:40] for name in names}))
        return other_file.score_file(found, analysis, original, sources.load(source).table).column("Probability").values

    kept = columns["x"][:40] > -1
    assert_allclose(score("z", "g", "x")[kept], expit(found.likelihood.design.times(found.beta))[: kept.sum()])
    with pytest.raises(InputError, match="lacks “x”"):
        score("z", "g")


def test_cross_validation_is_seeded_and_keeps_clusters_whole():
    found = births(covariance=Cluster("family"))
    folds = np.array(held_out_counts(found.sample, np.random.default_rng(1)))
    assert (folds.sum(axis=0) == 1).all()
    assert len(set(zip(found.sample.clusters.codes, folds.argmax(axis=0), strict=True))) == 45
    first, again, other = (cross_validated(found, seed).values["auc"] for seed in (1, 1, 2))
    assert first == again != other


def test_cross_validation_sees_through_noise():
    rng = np.random.default_rng(0)
    noise = {f"n{place}": rng.normal(size=200) for place in range(25)}
    found = fit({"y": rng.random(200) < 0.5, **noise}, noise)
    assert cross_validated(found, 1).values["auc"] < 0.58

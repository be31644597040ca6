"""Inference options, and the Effects, Checks, Compare and Study tabs."""

import csv

import numpy as np
import pointer
import pytest
from builders import EXAMPLES
from driver import LEFT
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QSlider

from estimation.analysis.study import run
from estimation.model.spec import Model
from estimation.project import stages


def click_in_plot(app, plot, x, y):
    position = pointer.on_plot(plot, x, y)
    app.qtbot.mouseClick(plot.canvas.viewport(), LEFT, pos=position)
    app.settle()


def test_separation_switches_to_firth_everywhere(births):
    births.tick("bwt")
    assert "always occurs when bwt is below 2523" in births.notices
    assert (
        "Firth" in births.space.estimates.title.text()
        and births.rows()["Birth weight (g) (odds ratio per 1000)"]["p"] == "< 0.001"
    )
    assert "penalised profile-likelihood interval" in births.space.prediction.sentence.text()
    births.click("Options")
    births.pick("Method", "Firth")
    births.pick("Rows", "One per case, robust errors")
    assert births.session.analysis.model.method == "auto" and "separated" in births.notices


def test_robust_errors_disable_what_rests_on_the_likelihood(births):
    births.click("Options")
    wald = births.rows()["Hypertension"]["95% CI"]
    births.pick("Intervals", "Profile")
    assert births.rows()["Hypertension"]["95% CI"] != wald
    births.pick("Rows", "One per case, robust")
    notes = births.result_view("Coefficient table").notes.text()
    assert "robust standard errors" in notes and "AIC" not in notes
    for name, reason in (("Intervals", "likelihood does not hold"), ("Method", "cannot be used with Firth")):
        item = births.find(QComboBox, name).model().item(1)
        assert not item.isEnabled() and reason in item.toolTip()
    births.tab("Term tests")
    assert births.rows("Term tests")["race"]["df"] == "2" and "Wald" in births.result_view("Term tests").notes.text()
    births.pick("Rows", "Several per")
    births.pick("Group", "ftv")
    assert "jackknife" in births.notices


def test_near_copies_are_pointed_out_beside_the_estimates(app, tmp_path):
    lines = (f"{at * 7 % 5 // 3},{at},{0.17 * at:.1f},{at % 3}\n" for at in range(80))
    (tmp_path / "calls.csv").write_text("left,minutes,charge,calls\n" + "".join(lines))
    app.open(tmp_path / "calls.csv")
    app.pick("Outcome", "left")
    app.tick("minutes", "calls")
    app.click("They are amounts")
    assert not app.notices
    app.tick("charge")
    assert "unstable: minutes and charge." in app.notices


def test_weights_and_trials(app, tmp_path):
    app.open(EXAMPLES / "admissions.csv")
    app.pick("Outcome", "Admit")
    app.pick("Rows", "Counts of identical")
    assert app.session.analysis.model.weights is None
    app.pick("Count", "Freq")
    assert "4,526 observations · 1,755 events" in app.space.estimates.title.text()
    (tmp_path / "doses.csv").write_text("dead,n,dose\n1,10,1\n4,10,2\n8,10,3\n")
    app.open(tmp_path / "doses.csv")
    app.click("Don’t save")
    app.pick("Outcome", "dead")
    app.pick("Rows", "Events out of")
    app.pick("Total", "n")
    app.tick("dose")
    assert "30 observations · 13 events" in app.space.estimates.title.text()
    app.pick("Errors", "From the model")
    assert app.session.analysis.model == Model("dead", None, ("dose",), trials="n", covariance="model")
    app.pick("Rows", "One per case")
    assert app.session.analysis.model == Model("dead", None, ("dose",))


def test_shapes_units_and_the_forest_plot(births):
    births.menu("How age enters the model", "Odds ratio per")
    births.type("Rise", "10")
    births.click("OK")
    assert births.rows()["Mother’s age (odds ratio per 10)"]["Odds ratio"] == "0.81"
    births.menu("How lwt enters the model", "Logarithm")
    assert "log Mother’s weight (lb) (odds ratio per doubling)" in births.rows()
    births.tab("Forest plot")
    shown = {each.label: each.odds_ratio for each in births.page("Forest plot").plot.figure.effects}
    assert shown["race: white"] is None and shown["race: black vs white"].estimate > 3


def test_comparing_models(births):
    births.tab("Compare")
    births.type("Name for this model", "Base")
    births.click("Keep this model")
    births.tick("ui")
    rows = births.rows("Models side by side")
    assert rows["Likelihood-ratio test"]["Current model"] == "χ²(1) = 3.93, p = 0.047"
    assert rows["Uterine irritability"]["Base"] == ""
    births.tab("Crude and adjusted")
    assert births.rows("Crude and adjusted odds ratios")["Smoked"]["Crude odds ratio (95% CI)"] == "2.02 (1.08 to 3.78)"


def test_scenarios_and_their_contrasts(births, tmp_path):
    births.click("Add a scenario")
    births.pick("smoke", "1")
    births.menu("More about the predictions", "Rename")
    births.type("Name", "Smoker")
    births.click("OK")
    panel = births.space.prediction
    first, second = panel.plot.figure.series
    births.pick("What the histogram shows", "Risk ratio")
    assert panel.plot.figure.series[0].draws == pytest.approx(second.draws / first.draws)
    assert panel.sentence.text().startswith("In Smoker, the chance of low birth weight is 2.29 times")
    births.answer_files(saving=tmp_path / "draws.csv")
    births.menu("More about the predictions", "Save the draws")
    with (tmp_path / "draws.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["Probability: Smoker"]) for row in csv.DictReader(file)] == second.draws.tolist()


def test_dragging_on_a_curve_moves_the_others_and_the_histogram(births):
    births.tab("Effects")
    age, weight = births.page("Curves").plots[1:3]
    before = weight.curve.lines[0].chances[0, 0]
    click_in_plot(births, age, 40, 50)
    assert age.curve.current == 40 and weight.curve.lines[0].chances[0, 0] < before
    assert births.session.analysis.scenarios == ({"age": 40},)
    births.pick("Split the curves by", "race")
    assert len(age.curve.lines) == 3
    births.tab("Average effects")
    assert births.rows("Average effects")["Smoked: 1"]["Risk ratio"] == "1.87"
    births.tab("In words")
    assert "odds ratio 2.90" in births.page("In words").text.toPlainText()


def test_curves_leave_out_what_cannot_be_estimated(app, tmp_path):
    lines = (f"{at * 7 % 5 // 3},{'ab'[at % 2]},{'uv'[at % 4 == 1]},{at}\n" for at in range(60))
    (tmp_path / "gap.csv").write_text("y,group,site,x\n" + "".join(lines))
    app.open(tmp_path / "gap.csv")
    app.pick("Outcome", "y")
    app.tick("group", "site", "x")
    app.menu("Add an interaction", "group", "site")
    app.pick("group", "a")
    app.pick("site", "v")
    app.tab("Effects")
    plot = app.page("Curves").plots[2]
    assert np.isnan(plot.curve.lines[0].chances).all() and not plot.grab().isNull()


def test_checks(births):
    births.tab("Checks")
    assert births.rows("Discrimination")["AUC"]["These data"] == "0.717"
    births.qtbot.keyClick(births.find(QSlider, "Threshold"), Qt.Key.Key_Home)
    assert births.rows("Sensitivity, specificity and predictive values")["Sensitivity"]["These data"] == "100.0%"
    births.tab("Calibration")
    assert births.rows("Calibration")["Brier score (lower is better)"]["Cross-validated"]
    births.tab("Overlap and size")
    assert "9.8 events per coefficient" in births.notices
    births.tab("Linearity")
    births.pick("Predictor plotted", "Mother’s age")
    births.click("Give it a spline")
    assert births.rows("Linearity")["Mother’s age"]["Shape"] == "spline"
    births.tab("Influence")
    found = births.session.value(stages.INFLUENCE)
    click_in_plot(births, births.page("Influence").blocks.plots[0], found.leverages[0], found.distances[0])
    grid = births.space.data.grid.view
    assert grid.isVisible() and grid.currentIndex().row() == found.rows[0]


def test_a_study_fills_in_and_can_be_cancelled(app, monkeypatch):
    monkeypatch.setattr(run, "_SECONDS_BETWEEN_PREVIEWS", 0)
    app.example("Two predictors")
    app.tab("Study")
    assert app.rows("Study results")["x1"]["Truth"] == "1.000" and "holds the truth in 9" in app.notices
    field = app.space.study.replications
    field.selectAll()
    app.qtbot.keyClicks(field, "1000000")
    app.qtbot.keyClick(field, Qt.Key.Key_Return)
    app.qtbot.waitUntil(
        lambda: "of 1,000,000" in app.space.study.title.text() and app.window.status.cancel.isVisible(), timeout=60_000
    )
    app.click("Cancel")
    assert "of 1,000,000" in app.space.study.title.text() and not app.space.study.current.veil.is_covering
    app.type("Samples", "200")
    app.click("Beside Firth’s method")
    assert "Firth: the 95% interval" in app.notices
    app.click("Set the truth…")
    app.type("x1", "0.5")
    app.click("Apply")
    app.tab("How many rows?")
    assert "rows give 80% power to detect x1" in app.notices


def test_simulating_like_the_fitted_model(births):
    births.click("Simulate")
    births.click("Or simulate data like my fitted model…")
    births.type("Rows", "5000")
    births.type("Smoked", "2")
    births.click("Simulate")
    assert births.rows()["Smoked"]["Truth"] == "2.000" and "5,000 of 5,000" in births.space.estimates.title.text()
    births.tab("Data")
    births.menu("Source", "Back to the real data")
    assert "189 rows" in births.space.data.title.text()

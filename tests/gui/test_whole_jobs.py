"""Three analysts' jobs, each from the empty window to what they would hand on."""

import csv

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from builders import EXAMPLES
from driver import LEFT
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit
from scipy.special import expit

RACES = {1: "White", 2: "Black", 3: "Other"}


def write_cohort(path, messy):
    births = pd.read_csv(EXAMPLES / "births.csv")
    rows = [
        [("Normal", "Low")[each.low], each.age, each.lwt, RACES[each.race], ("no", "yes")[each.smoke]]
        for each in births.itertuples()
    ]
    if messy:
        rows[0][1], rows[1][2], rows[2][3] = "unknown", 999, rows[2][3].lower()
    book = openpyxl.Workbook()
    for row in (["Birth cohort"], [], ["birth", "age", "weight", "race", "smoker"], *rows, [], ["Source: the clinic"]):
        book.active.append(row)
    book.save(path)
    return births


def test_an_epidemiologist_reports_on_a_messy_workbook(launch, tmp_path):
    births, app = write_cohort(tmp_path / "cohort.xlsx", messy=True), launch()
    app.open(tmp_path / "cohort.xlsx")
    assert app.notices.index("“unknown”") < app.notices.index("Birth cohort")
    assert "choosing the outcome" in app.notices
    app.click("Treat them as missing")
    app.click("Merge them")
    app.change_column("weight", "Treat values as missing")
    app.type("Values", "999")
    app.click("Apply")
    app.change_column("age", "Filter rows")
    app.type("Value", "18")
    app.click("Filter")
    app.change_column("weight", "Cut into bands")
    app.type("Cut at", "110")
    app.click("Apply")
    app.pick("Outcome", "birth")
    app.pick("Event", "Low")
    app.tick("age", "weight_band", "race", "smoker")
    app.menu("How race enters the model", "White")
    assert "1 row was left out" in app.notices and "Birth cohort" not in app.notices

    adults = births[births.age >= 18]
    used = adults.drop([0, 1])
    app.tab("Data", "Table 1")
    assert app.rows("Table 1")["age, mean (SD)"][f"All (n = {len(used)})"] == (
        f"{used.age.mean():.2f} ({used.age.std():.2f})"
    )
    app.tab("Compare", "Crude and adjusted")
    (a, b), (c, d) = pd.crosstab(used.smoke, used.low).to_numpy()
    smoking = app.rows("Crude and adjusted odds ratios")["smoker: yes vs no"]
    assert smoking["Crude odds ratio (95% CI)"].startswith(f"{a * d / (b * c):.2f} (")
    app.tab("Checks")
    area = app.rows("Discrimination")["AUC"]["These data"]

    app.answer_files(saving=tmp_path / "report")
    app.click("Report")
    app.pick("Start from", "The full record")
    app.click("Save…")
    cells = {cell.text for table in docx.Document(tmp_path / "report.docx").tables for cell in table._cells}
    assert {area, smoking["Crude odds ratio (95% CI)"], smoking["Adjusted odds ratio (95% CI)"]} <= cells
    app.answer_files(saving=tmp_path / "cohort")
    app.menu("Save", "Save project")
    assert app.window.close()

    write_cohort(tmp_path / "corrected.xlsx", messy=False)
    app = launch()
    app.click("cohort.logitlab")
    assert f"{len(used)} of " in app.space.estimates.title.text()
    app.tab("Data")
    app.answer_files(opening=tmp_path / "corrected.xlsx")
    app.menu("Source", "Use another file")
    app.tab("Results")
    assert f"{len(adults)} of {len(adults)} rows" in app.space.estimates.title.text()
    assert "race: Black vs White" in app.rows()


def test_one_click_and_the_keyboard_describe_a_person(app):
    app.open(EXAMPLES / "births.csv")
    app.pick("Outcome", "low")
    app.tick("age", "race", "lwt", "smoke")
    app.click("Treat as categories")
    assert "race: 2 vs 1" in app.rows() and not app.notices
    app.qtbot.mouseClick(app.find(QLineEdit, "age"), LEFT)
    for typed in ("31", "3", "140", "1"):
        app.settle()
        app.qtbot.keyClicks(QApplication.focusWidget(), typed)
        app.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
    assert app.session.analysis.scenarios == ({"age": 31, "race": "3", "lwt": 140, "smoke": 1},)


def read_scores(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_business_analyst_compares_scenarios_and_scores_new_rows(app, tmp_path):
    random, rows = np.random.default_rng(1), 50_000
    customers = pd.DataFrame(
        {
            "plan": random.choice(["Basic", "Plus"], rows),
            "fee": random.uniform(10, 90, rows).round(2),
            "calls": random.poisson(2, rows),
            "months": random.integers(1, 60, rows),
        }
    )
    log_odds = -2 - 0.8 * (customers.plan == "Plus") + 0.02 * customers.fee + 0.3 * customers.calls
    customers["left"] = np.where(random.random(rows) < expit(log_odds), "yes", "no")
    customers.to_csv(tmp_path / "customers.csv", sep=";", decimal=",", index=False)
    app.open(tmp_path / "customers.csv")
    app.pick("Outcome", "left")
    app.tick("plan", "fee", "calls", "months")
    assert app.dialog is None
    assert float(app.rows()["plan: Plus vs Basic"]["Odds ratio"]) == pytest.approx(np.exp(-0.8), abs=0.03)

    app.pick("plan", "Basic")
    for name, value in (("fee", "49,5"), ("calls", "3"), ("months", "12")):
        app.type(name, value)
    app.click("Add a scenario")
    app.pick("plan", "Plus")
    basic, plus = (each.estimate for each in app.space.prediction.plot.figure.series)
    assert (basic, plus) == pytest.approx(expit([-0.11, -0.91]), abs=0.015)
    app.pick("What the histogram shows", "Difference")
    assert f"{100 * (basic - plus):.1f} percentage points lower" in app.space.prediction.sentence.text()

    (tmp_path / "new.csv").write_text("plan;fee;calls;months\nPlus;49,5;3;12\nGold;20,5;1;2\nBasic;;1;2\n")
    app.answer_files(tmp_path / "new.csv", tmp_path / "new-scored")
    app.menu("Save", "Save predicted probabilities", "Score another file")
    known, unseen, incomplete = read_scores(tmp_path / "new-scored.csv")
    assert float(known["Probability"]) == pytest.approx(plus)
    assert "not seen" in unseen["Note"] and (incomplete["Probability"], incomplete["Note"]) == ("", "fee is missing")
    assert "2 of 3 rows have no probability" in app.window.status.currentMessage()

    app.tab("Effects")
    app.answer_files(saving=tmp_path / "all-scored")
    app.menu("Score rows", "Score these rows")
    scored = read_scores(tmp_path / "all-scored.csv")
    app.change_column("fee", "Sort downwards")
    grid, dearest = app.space.data.grid, int(customers.fee.argmax())
    app.qtbot.mouseClick(grid.view.viewport(), LEFT, pos=grid.view.visualRect(grid.model.index(0, 1)).center())
    app.click(f"Predict for row {dearest + 1:,}")
    app.pick("What the histogram shows", "Probabilities")
    case = app.space.prediction.plot.figure.series[-1]
    assert (len(scored), case.name) == (rows, f"Row {dearest + 1:,}")
    assert case.estimate == pytest.approx(float(scored[dearest]["Probability"]))


def test_a_student_goes_from_a_coin_to_a_coverage_study(app):
    app.click("A coin")
    heads = app.space.results.coin.discs.heads.mean()
    assert app.rows()["Wilson"]["Proportion"] == f"{100 * heads:.1f}%"
    app.tab("Study", "Exact coverage")
    assert "Wilson 95.0%" in app.notices

    app.click("Simulate")
    app.pick("Start from", "Two predictors")
    app.click("Simulate")
    app.tab("Results")
    assert app.rows()["x1"]["Truth"] == "1.000"
    surface = app.space.surface.plot
    whole = np.ptp(surface.shown.x)
    app.menu("Show", "Wald ellipse")
    app.qtbot.keyClick(surface, Qt.Key.Key_Plus)
    app.qtbot.waitUntil(lambda: np.ptp(surface.shown.x) < whole)
    app.click("Reset zoom")
    assert np.ptp(surface.shown.x) == pytest.approx(whole)
    app.tab("Cross-check")
    assert app.result_view("Cross-check").notes.text().startswith("They agree")
    app.tab("Study")
    assert float(app.rows("Study results")["x1"]["Coverage"].partition("%")[0]) == pytest.approx(95, abs=2)

"""Questions in the window, each settled by one click."""

import numpy as np
from builders import EXAMPLES, random_columns, write_csv
from PySide6.QtCore import Qt


def test_a_table_of_counts_is_offered_its_reading_on_opening_and_on_choosing(app, tmp_path):
    (tmp_path / "ab.csv").write_text("Variant,Visitors,Conversions\nA,3672,235\nB,3590,348\n")
    app.open(tmp_path / "ab.csv")
    app.click("Conversions out of Visitors")
    assert app.rows()["Variant: B vs A"]["Odds ratio"] == f"{348 / 3242 / (235 / 3437):.2f}"
    app.click("Undo")
    app.pick("Outcome", "Conversions")
    assert "count of events" in app.notices
    app.click("Conversions out of Visitors")
    assert "7,262 observations · 583 events" in app.space.estimates.title.text()


def test_an_unused_column_of_counts_is_offered(app):
    app.open(EXAMPLES / "admissions.csv")
    app.pick("Outcome", "Admit")
    app.click("It counts cases")
    assert (
        "chance of “Admitted”" in app.answer
        and "4,526 observations" in app.space.estimates.title.text()
        and "4,526" in app.space.estimates.title.text()
    )


def test_a_level_without_events_can_be_bounded_merged_or_penalised(births):
    births.tick("ftv")
    births.menu("How ftv enters the model", "Treat as categories")
    row = births.rows()["Visits in the first trimester: 6 vs 0 (0 events in 1)"]
    assert row["Odds ratio"] == "0" and row["95% CI of odds ratio"].startswith("0 to ")
    births.pick("ftv", "6")
    assert "is at most" in births.space.prediction.sentence.text()
    births.click("Use Firth’s method")
    assert "Firth" in births.space.estimates.title.text()
    births.click("Undo")
    births.click("Merge 6 with 4")
    assert "Visits in the first trimester: 4 or 6 vs 0" in births.rows() and "One outcome" not in births.notices


def test_with_one_finite_coefficient_the_likelihood_is_a_curve(app, tmp_path):
    write_csv(tmp_path / "drug.csv", {"died": np.arange(200) < 9, "drug": ["A"] * 199 + ["B"]})
    app.open(tmp_path / "drug.csv")
    app.pick("Outcome", "died")
    app.tick("drug")
    plot = app.space.surface.plot
    assert plot.shown.name == "drug[B]" and not plot.veil.is_covering


def test_the_event_that_was_shown_survives_a_corrected_file(app, tmp_path):
    for name, bad in (("first.csv", 10), ("second.csv", 30)):
        write_csv(tmp_path / name, {"loan": ["Bad"] * bad + ["Good"] * (40 - bad), "x": np.arange(40) * 7 % 11})
    app.open(tmp_path / "first.csv")
    app.pick("Outcome", "loan")
    app.tab("Data")
    app.answer_files(opening=tmp_path / "second.csv")
    app.menu("Source", "Use another file")
    app.tab("Results")
    assert "“Bad” for “loan”" in app.answer and "30 events" in app.space.estimates.title.text()


def test_an_interaction_says_for_whom_each_odds_ratio_holds_in_every_table_and_plot(app):
    app.example("Titanic")
    app.menu("Add an interaction", "age ×", "sex")
    rows = app.rows()
    assert rows["Sex: female vs male, at Age = 0"]["Odds ratio"] == "" and "Sex: female vs male" not in rows
    shown = {label: row["Odds ratio"] for label, row in rows.items() if ", at " in label and row["Odds ratio"]}
    assert list(shown) == [
        *(f"Sex: female vs male, at Age = {age}" for age in (21, 28, 39)),
        "Age, at Sex = male",
        "Age, at Sex = female",
    ]
    assert "Age, at Sex = male" in app.space.surface.y_axis.currentText()
    app.tab("Forest plot")
    assert set(shown) < {each.label for each in app.page("Forest plot").plot.figure.effects}
    app.tab("Compare")
    assert set(shown) < set(app.rows("Models side by side"))
    app.tab("Crude and adjusted")
    crude = app.rows("Crude and adjusted odds ratios")
    assert set(shown) < set(crude) and crude["Sex: female vs male"]["Adjusted odds ratio (95% CI)"] == ""


def test_compared_models_keep_their_own_rows(app, tmp_path):
    columns = random_columns(0)
    write_csv(tmp_path / "a.csv", columns | {"z": np.where(np.arange(300) < 100, columns["z"].astype(str), "")})
    app.open(tmp_path / "a.csv")
    app.pick("Outcome", "y")
    app.tick("x", "z")
    app.tab("Compare")
    app.click("Keep this model")
    app.tick("z")
    rows = app.rows("Models side by side")
    assert rows["Rows used"] == {"Model 1": "100", "Current model": "300"} and "AIC (on 100 common rows)" in rows
    assert rows["Likelihood-ratio test"]["Current model"].endswith("on 100 rows")
    app.tab("Results")
    assert rows["x"]["Current model"].startswith(app.rows()["x"]["Odds ratio"])


def test_a_small_dialog_takes_what_is_typed_and_enter(births):
    births.menu("How age enters the model", "Odds ratio per")
    births.qtbot.keyClicks(births.dialog.focusWidget(), "10")
    births.qtbot.keyClick(births.dialog.focusWidget(), Qt.Key.Key_Return)
    births.settle()
    assert births.dialog is None and births.session.analysis.per == {"age": 10}


def test_an_odds_ratio_of_zero_takes_no_room_in_the_forest_plot(births):
    births.tick("ftv")
    births.menu("How ftv enters the model", "Treat as categories")
    births.tab("Forest plot")
    assert births.page("Forest plot").plot.item.vb.viewRange()[0][0] > -2

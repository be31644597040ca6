import pandas as pd
import pointer
from builders import EXAMPLES
from PySide6.QtWidgets import QTableView


def test_from_candidates_to_a_calculator_that_is_updated_on_another_file(app, tmp_path):
    births = pd.read_csv(EXAMPLES / "births.csv").assign(id=range(189))
    births[::2].to_csv(tmp_path / "first.csv", index=False)
    births[1::2].to_csv(tmp_path / "second.csv", index=False)
    app.open(tmp_path / "first.csv")
    app.pick("Outcome", "low")
    app.tab("Compare", "Candidates")
    names, view = list(app.rows("Candidates")), app.find(QTableView, "Candidates")
    assert "id" not in names and "All but restating the outcome: “bwt”" in app.notices
    pointer.click(view.viewport(), view.visualRect(view.model().index(names.index("lwt"), 0)).center())
    app.settle()
    assert app.rows("Candidates")["lwt"]["Note"] == "in the model"
    app.click("Add all")
    app.click("Suggest predictors")
    steps = app.rows("Selection")
    assert "bwt" not in steps and all(each["Stays in"].endswith("%") for each in steps.values())

    app.tab("Checks", "Calibration")
    app.pick("Judged on", "These data, by the bootstrap")
    factor = float(app.rows("Calibration")["Calibration slope"]["Corrected"])
    app.click("Shrink the predictions")
    app.tab("Effects", "Hand over")
    assert f"shrunk by a factor of {factor:.2f}" in app.notices

    app.answer_files(opening=tmp_path / "second.csv", saving=tmp_path / "scored.csv")
    app.menu("Score rows", "Score another file")
    app.click("Judge the model")
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert f"where {scored.low.mean():.1%} occurred" in app.notices
    app.click("Update the intercept and slope")
    app.menu("Save", "Save predicted", "Score another file")
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert abs(scored["Recalibrated probability"].mean() - scored.low.mean()) < 1e-6 and app.dialog is None
    app.answer_files(saving=tmp_path / "calculator.html")
    app.menu("Save", "Save a calculator", "Web page")
    assert "recalibrated to second.csv" in (tmp_path / "calculator.html").read_text("utf-8")


def test_rows_are_held_out_of_every_view_until_the_switch_goes_back(births):
    births.tab("Checks")
    births.pick("Judged on", "Rows held out")
    births.type("Percent", "20")
    births.click("Hold them out")
    assert "38 observations" in births.notices and "151 of 189 rows" in births.space.checks.title.text()
    births.tab("Gains")
    assert sum(int(each["Cases"]) for each in births.rows("Deciles").values()) == 38
    births.pick("Judged on", "These data, cross")
    assert "189 of 189 rows" in births.space.checks.title.text()

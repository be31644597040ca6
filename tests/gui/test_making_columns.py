import pointer
import pytest
from builders import write_csv
from PySide6.QtWidgets import QApplication
from questionnaire import EVERY_KIND, survey_columns

from estimation.project import stages
from gui.dialogs.prepare.menu import EDITORS


@pytest.fixture
def survey(app, tmp_path):
    app.open(write_csv(tmp_path / "survey.csv", survey_columns(1))["path"])
    app.pick("Outcome", "ill")
    return app


def column(app, name):
    return app.session.value(stages.TABLE).column(name)


def test_columns_are_made_without_typing(survey):
    survey.change_column("weight", "Make a ratio")
    survey.pick("Taken", "From cm")
    survey.click("Make it")
    expected = column(survey, "weight").values / (column(survey, "height").values / 100) ** 2
    assert column(survey, "weight_ratio").values == pytest.approx(expected)
    survey.change_column("height", "Treat values as missing")
    survey.type("Values", "169")
    survey.click("Apply")
    assert column(survey, "weight_ratio").missing_count == column(survey, "height").missing_count > 0
    survey.change_column("joined", "Time between")
    survey.pick("In", "Weeks")
    survey.click("Make it")
    assert column(survey, "time_between").values[:3].tolist() == [0, 1, 2]
    survey.change_column("weight", "Cut into bands")
    survey.pick("Bands", "4 of equal size")
    survey.click("Apply")
    assert len(column(survey, "weight_band").levels) == 4
    survey.change_column("ill", "Make a yes/no")
    survey.tick_levels("yes")
    survey.click("Add a condition")
    survey.pick("Column", "town", 1)
    survey.pick("Test", "is missing", 1)
    survey.pick("Match", "any")
    survey.click("Make it")
    assert (column(survey, "ill_yes").codes == (column(survey, "ill").codes | column(survey, "town").missing())).all()


def test_a_scale_from_items_whose_codes_are_cleared_in_one_step(survey):
    survey.change_column("q1", "Treat values as missing")
    survey.type("Values", "9")
    survey.click("Do the same in other columns")
    survey.type("Search: Other columns", "q")
    survey.click("Tick all")
    survey.click("Apply")
    assert len(survey.session.analysis.prepare) == 1 and column(survey, "q3").missing_count
    survey.change_column("q1", "Make a scale")
    survey.tick_levels("q2", "q3", among="Items")
    assert "direction of “q3”" in survey.dialog.agreement.text()
    survey.tick_levels("q3", among="Reversed items")
    shown = survey.dialog.agreement.text()
    survey.pick("Must answer", "At least 2")
    survey.click("Make it")
    assert "direction" not in shown and shown.replace("the scale", "“scale”") in survey.notices
    assert survey.session.analysis.prepare[-1].ends == (1, 5)


def test_rare_levels_missing_values_and_duplicates(survey):
    survey.change_column("town", "Group rare levels")
    survey.pick("Keep", "This many")
    survey.type("Number", "2")
    shown, town = survey.dialog.grid.model.table, column(survey, "town")
    in_first = town.codes == town.levels.index(shown.column("Level").cell(0))
    assert shown.column("Events").values[0] == column(survey, "ill").codes[in_first].sum()
    survey.click("Apply")
    survey.change_column("town", "Make missing a level")
    survey.click("Apply")
    assert column(survey, "town").levels == ("t1", "t2", "Other", "Not known")
    survey.change_column("town", "Remove duplicate rows")
    survey.tick_levels("town", among="Columns to compare")
    survey.click("Remove them")
    assert len(column(survey, "town")) == 4


def test_an_edited_step_keeps_its_place_and_the_model_follows(survey):
    survey.change_column("weight", "Cut into bands")
    survey.type("Cut at", "70")
    survey.click("Apply")
    survey.change_column("town", "Merge, rename")
    table = survey.dialog.table
    pointer.click(table.viewport(), table.visualItemRect(table.item(0, 1)).center())
    survey.qtbot.keyClicks(QApplication.focusWidget(), "Leeds")
    survey.click("Apply")
    survey.tick("weight_band")
    survey.click("Edit step 1")
    survey.type("Cut at", "60; 80")
    survey.type("New column", "build")
    survey.click("Apply")
    assert survey.session.analysis.model.terms == ("build",) and len(column(survey, "build").levels) == 3
    assert survey.session.analysis.prepare[0].cuts == (60, 80)


def test_every_dialog_gives_back_the_step_that_it_was_opened_on(survey):
    survey.session.set(prepare=EVERY_KIND)
    survey.tab("Data")
    assert set(map(type, EVERY_KIND)) == set(EDITORS)
    for place in range(len(EVERY_KIND)):
        survey.click(f"Edit step {place + 1}")
        pointer.click(survey.dialog.confirm)
        survey.settle()
        assert survey.dialog is None and survey.session.analysis.prepare == EVERY_KIND

import pointer
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QComboBox, QLabel

from estimation.project import stages

HEADER = "ill;age;region;visits;seen;Größe"
LINES = [
    f"{'yes' if row * 7 % 5 < 2 else 'no'};{20 + row * 13 % 47},5;{['North', 'South', 'East'][row % 3]};{row % 7};"
    f"{1 + row % 28:02}/{1 + row % 12:02}/{2020 + row % 2};{150 + row * 11 % 40}"
    for row in range(90)
]


@pytest.fixture
def messy(app, tmp_path):
    lines = list(LINES)
    lines[3], lines[4] = "no;30,5;north;many;01/02/2020;160", "yes;999;NA;2;01/02/2020;170"
    (tmp_path / "messy.csv").write_text("\n".join([HEADER, *lines]), "utf-8")
    app.open(tmp_path / "messy.csv")
    app.pick("Outcome", "ill")
    return app


def column(app, name):
    return app.session.value(stages.TABLE).column(name)


def test_doubts_wait_for_one_click(messy):
    messy.tick("region")
    assert "“North” / “north”" in messy.notices.replace("“north” / “North”", "“North” / “north”")
    messy.click("Merge them")
    assert "region: North vs East" in messy.rows()
    messy.click("Keep NA as a level")
    assert "region: NA vs East (1 event in 1)" in messy.rows()
    messy.tick("visits")
    assert "“many” in row 4" in messy.notices
    messy.click("Treat them as missing")
    assert "89 of 90 rows" in messy.space.estimates.title.text()


def test_a_file_that_does_not_decode_opens_the_import_options(app, tmp_path):
    (tmp_path / "old.csv").write_text("\n".join([HEADER, *LINES]), "cp1252")
    app.open(tmp_path / "old.csv")
    encodings = app.find(QComboBox, "Encoding")
    assert "encoding" in app.notices and [encodings.itemText(at)[:6] for at in (0, 1)] == ["Window", "UTF-16"]
    app.pick("Encoding", "Windows-1252")
    assert app.dialog.grid.model.table.names[-1] == "Größe"
    app.click("Read the data")
    app.click("Import options…")
    app.type("Missing words", "East")
    app.click("Read the data")
    assert column(app, "region").levels == ("North", "South")
    app.click("Undo")
    assert len(column(app, "region").levels) == 3


def test_a_skipped_row_is_brought_back_in_the_import_options(app, tmp_path):
    (tmp_path / "sums.csv").write_text("name,ill,age\nAnn,0,6\nBen,1,7\nCy,1,2\nTotal,2,15\n")
    app.open(tmp_path / "sums.csv")
    assert "enter 5 under “Rows to keep”" in app.notices
    app.click("Import options…")
    app.type("Rows to keep", "Total")
    assert "“Total” is not the number of a row" in app.notices and not app.dialog.confirm.isEnabled()
    app.type("Rows to keep", "5")
    assert app.dialog.grid.model.rowCount() == 4
    app.click("Read the data")
    assert column(app, "age").values.tolist() == [6, 7, 2, 15]
    app.click("Import options…")
    app.type("Rows to keep", "")
    app.click("Read the data")
    assert len(column(app, "age")) == 3


def test_steps_are_listed_removable_and_replayed(messy, tmp_path):
    messy.change_column("age", "Treat values as missing")
    messy.type("Values", "999")
    messy.click("Apply")
    messy.click("Filter rows…")
    messy.type("Value", "30")
    messy.click("Filter")
    kept = len(column(messy, "age"))
    assert f"{kept} of 90 rows" in messy.space.data.title.text() and column(messy, "age").extent[0] == 30.5
    messy.tick("age")
    messy.tab("Sample")
    assert messy.rows("Account of the sample")["Filtered out"]["Count"] == str(90 - kept)
    messy.tab("Table 1")
    assert "age, mean (SD)" in messy.rows("Table 1")

    (tmp_path / "messy.csv").write_text("\n".join([HEADER, *LINES[:60]]), "utf-8")
    messy.menu("Source", "Read the file again")
    assert "of 60 rows" in messy.space.data.title.text()
    messy.click("Remove step 2")
    assert len(column(messy, "age")) == 60


def test_new_columns_and_names(messy):
    messy.change_column("age", "Cut into bands")
    messy.type("Cut at", "30; 50")
    messy.click("Apply")
    messy.click("Keep as real values")
    assert column(messy, "age_band").levels == ("under 30", "30 to under 50", "50 and over")
    messy.change_column("age_band", "Make a yes/no")
    messy.tick_levels("50 and over")
    messy.click("Make it")
    assert column(messy, "age_band_yes").cell(4) == "yes"
    messy.change_column("age", "Centre or rescale")
    messy.click("Apply")
    assert column(messy, "age_scaled").values.mean() == pytest.approx(0, abs=1e-9)
    messy.change_column("seen", "Read as", "Dates")
    messy.click("Apply")
    assert "never guesses" in messy.notices
    messy.pick("Format", "31/01/2024")
    messy.click("Apply")
    messy.change_column("seen", "Take the month")
    assert column(messy, "seen_month").cell(3) == "February"
    messy.tick("age")
    messy.change_column("age", "Rename")
    messy.type("Name", "<b>R&D</b>")
    messy.click("Apply")
    messy.tab("Columns")
    assert messy.rows("Columns")["region"]["Missing"] == "1"
    messy.tab("Results")
    assert "<b>R&D</b>" in messy.rows()
    marked_up = [each for each in messy.window.findChildren(QLabel) if "<b>R" in each.text()]
    assert marked_up and all(each.textFormat() == Qt.TextFormat.PlainText for each in marked_up)


def test_unticking_a_predictor_whose_step_was_removed(messy):
    messy.change_column("age", "Cut into bands")
    messy.type("Cut at", "40")
    messy.click("Apply")
    messy.click("Treat 999 as missing")
    messy.tick("age_band")
    messy.click("Remove step 2")
    messy.tick("age_band")
    assert messy.session.analysis.model.terms == ()


def test_merging_and_ordering_levels(messy):
    messy.change_column("region", "Merge, rename")
    table = messy.dialog.table
    names = [table.item(row, 0).text() for row in range(4)]
    pointer.click(table.viewport(), table.visualItemRect(table.item(names.index("north"), 1)).center())
    messy.qtbot.keyClicks(QApplication.focusWidget(), "North")
    pointer.click(table.viewport(), table.visualItemRect(table.item(3, 0)).center())
    for _ in range(3):
        messy.click("Move up")
    messy.click("Apply")
    assert column(messy, "region").levels == ("South", "East", "North")


def test_sorting_keeps_row_numbers(messy):
    messy.change_column("age", "Sort downwards")
    model = messy.space.data.grid.model
    assert (model.index(0, 1).data(), model.headerData(0, Qt.Orientation.Vertical)) == ("999", "5")


def test_a_pasted_table(app):
    QApplication.clipboard().setText("won\tgoals\nyes\t3\nno\t1\nyes\t2\n")
    app.click("Paste")
    assert column(app, "goals").values.tolist() == [3, 1, 2]


def test_a_formula_is_built_by_clicks_previewed_and_kept_in_the_project(births, tmp_path):
    births.change_column("lwt", "Calculate a column")
    births.type("New column", "kg")
    births.menu("Insert a function", "ROUND")
    births.pick("Insert a column", "lwt")
    births.qtbot.keyClicks(births.dialog.formula, " * ")
    births.click("Make it")
    assert "is missing (at character 13)" in births.notices and births.dialog.formula.selectedText() == ")"
    births.qtbot.keyClicks(births.dialog.formula, "0.4536)")
    assert births.rows("Preview")["182"] == {"Result": "83"}
    births.click("Make it")
    births.answer_files(saving=tmp_path / "kept.logitlab")
    births.menu("Save", "Save project as")
    births.example("Titanic")
    births.open(tmp_path / "kept.logitlab")
    assert births.session.value(stages.TABLE).column("kg").values[:2].tolist() == [83, 70]


def test_the_header_and_the_first_and_last_rows_are_clicked_in_the_preview(app, tmp_path):
    path = tmp_path / "two.csv"
    path.write_text("ill,age\n9,9\nsick,years\n0,0\n1,30\n0,41\n1,52\ntown,size,kind\nLeeds,3,big\n")
    app.open(path)
    app.click("Import options…")
    app.tab("As it is in the file")
    view = app.dialog.plain.view
    for line, role in ((3, "The names"), (5, "The first"), (7, "The last")):
        app._choose(
            lambda at=line: pointer.click(view.viewport(), view.visualRect(view.model().index(at - 1, 0)).center()),
            [role],
        )
    app.click("Read the data")
    assert column(app, "years").values.tolist() == [30, 41, 52] and "line 8" in app.notices
    app.menu("Source", "Read the file again")
    assert app.dialog.last.line == 7 and "still end there" in app.notices
    app.click("Cancel")


def test_a_double_click_on_a_column_asks_for_its_label(births):
    births.tab("Data", "Columns")
    view = births.space.data.columns.list
    pointer.double_click(view.viewport(), view.visualRect(view.model().index(1, 0)).center())
    births.type("Label", "Years")
    births.click(births.dialog.confirm.text())
    assert births.session.value(stages.TABLE).columns[1].label == "Years"

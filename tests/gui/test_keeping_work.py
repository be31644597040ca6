import shutil
import stat
import sys

import docx
import pytest
from builders import EXAMPLES
from PySide6.QtWidgets import QSplitter

from estimation.project import stages
from gui import app as application


def test_a_project_outlives_its_source_file(launch, tmp_path):
    first = launch()
    first.open(shutil.copy(EXAMPLES / "shuttle.csv", tmp_path))
    first.pick("Outcome", "Fail")
    first.tick("Temperature")
    first.type("Temperature", "55")
    assert first.window.isWindowModified()
    first.answer_files(saving=tmp_path / "rings")
    first.menu("Save", "Save project")
    assert not first.window.isWindowModified()
    (tmp_path / "shuttle.csv").unlink()

    second = launch()
    second.click("rings.logitlab")
    assert second.rows() == first.rows()
    assert second.space.prediction.sentence.text() == first.space.prediction.sentence.text()


def test_undo_and_redo(births):
    states = [births.rows()]
    for change in (lambda: births.tick("ui"), lambda: births.pick("Event", "0")):
        change()
        states.append(births.rows())
    for button, places in (("Undo", (1, 0)), ("Redo", (1, 2))):
        for place in places:
            births.click(button)
            assert births.rows() == states[place]


def test_work_is_not_discarded_without_a_question(births, tmp_path):
    births.tick("ui")
    births.example("Titanic")
    births.click("Cancel")
    assert "Uterine irritability" in births.rows()
    births.example("Titanic")
    births.answer_files(saving=tmp_path / "kept.logitlab")
    births.click("Save")
    assert "age" in births.rows() and (tmp_path / "kept.logitlab").exists()


def test_the_source_file_is_never_written_over(app, tmp_path):
    path = tmp_path / "births.csv"
    app.open(shutil.copy(EXAMPLES / "births.csv", path))
    app.answer_files(saving=path)
    app.menu("Save", "Save the data")
    assert "the data come from" in app.dialog.text() and path.read_bytes() == (EXAMPLES / "births.csv").read_bytes()


def test_recovery_after_a_crash(launch, tmp_path):
    crashed = launch()
    crashed.window.autosave.timer.setInterval(0)
    crashed.example("Titanic")
    crashed.tick("age")
    crashed.qtbot.waitUntil(lambda: crashed.window.autosave.written == crashed.session.project)
    (folder,) = (tmp_path / "recovery").iterdir()
    if sys.platform != "win32":
        assert {stat.S_IMODE(each.stat().st_mode) & 0o077 for each in (folder, *folder.glob("*.*"))} == {0}
    assert not launch().window._leftovers  # its owner is still running
    shutil.copytree(folder, tmp_path / "recovery" / "dead", ignore=shutil.ignore_patterns("lock"))
    expected = crashed.rows()
    crashed.window.shut_down()

    later = launch()
    later.click("Recover")
    assert later.rows() == expected and later.window.isWindowModified()
    later.window.shut_down()
    assert not list((tmp_path / "recovery").iterdir())


def test_the_layout_is_remembered(launch):
    first = launch()
    first.example("A coin")
    first.space.results.moveSplitter(250, 1)
    second = launch()
    second.example("A coin")
    assert [each.sizes() for each in second.space.findChildren(QSplitter) if each.isVisible()] == [
        each.sizes() for each in first.space.findChildren(QSplitter) if each.isVisible()
    ]
    assert second.space.results.sizes()[0] == 250


def test_a_report_holds_the_ticked_sections(births, tmp_path):
    births.click("Report")
    for section in ("Checks of the model", "Effects on the probability"):
        births.click(section)
    births.answer_files(saving=tmp_path / "report.docx")
    births.click("Save…")
    file = docx.Document(tmp_path / "report.docx")
    headings = [each.text for each in file.paragraphs if each.style.name == "Heading 1"]
    assert "Estimates" in headings and "Checks of the model" not in headings and len(file.inline_shapes) == 3
    births.answer_files(saving=tmp_path / "again.R")
    births.menu("Save", "Save as R script")
    assert (tmp_path / "again-data.csv").exists()


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_leaves_the_work(births, monkeypatch):
    def broken(*_):
        raise ZeroDivisionError("the details")

    monkeypatch.setattr(sys, "excepthook", application.report_unexpected)
    monkeypatch.setitem(vars(stages.TERM_TESTS), "compute", broken)
    table = births.rows()
    births.tab("Term tests")
    assert "Your work is still here" in births.dialog.text() and "the details" in births.dialog.detailedText()
    births.click("OK")
    births.tab("Table")
    assert births.rows() == table

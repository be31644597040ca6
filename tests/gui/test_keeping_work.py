import shutil
import stat
import sys
import threading
from threading import Event

import docx
import pytest
from builders import EXAMPLES, run_file
from PySide6.QtWidgets import QSplitter

from estimation.data.preparing.steps import Condition, Filter, StepEdit
from estimation.model.spec import Model
from estimation.progress import checkpoint
from estimation.project import stages
from estimation.project.archive import read_project
from gui import app as application
from gui.actions import saving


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
    assert "Age" in births.rows() and (tmp_path / "kept.logitlab").exists()


def test_the_source_file_is_never_written_over(app, tmp_path):
    path = tmp_path / "births.csv"
    app.open(shutil.copy(EXAMPLES / "births.csv", path))
    app.answer_files(saving=path)
    app.menu("Save", "Save the data")
    assert "the data come from" in app.dialog.text() and path.read_bytes() == (EXAMPLES / "births.csv").read_bytes()


def save_as(app, path):
    app.answer_files(saving=path)
    app.menu("Save", "Save project as")


def terms_in(path):
    return str(read_project(path).analysis.model.terms)


def test_two_windows_do_not_overwrite_each_other(births, launch, tmp_path):
    path = tmp_path / "both.logitlab"
    save_as(births, path)
    second = launch()
    second.open(path)
    second.tick("ui")
    second.menu("Save", "Save project")
    second.tick("ftv")
    second.menu("Save", "Save project")
    second.window.hide()
    births.tick("ptl")
    births.menu("Save", "Save project")
    assert "changed by another window" in births.dialog.text() and births.window.isWindowModified()
    assert "ftv" in terms_in(path)


def test_opening_the_project_that_is_saved_first_shows_what_was_saved(births, tmp_path):
    save_as(births, tmp_path / "a.logitlab")
    births.tick("ui")
    births.open(tmp_path / "a.logitlab")
    births.click("Save")
    assert "Uterine irritability" in births.rows()


def test_a_source_outside_the_folder_is_read_again_or_asked_for(launch, tmp_path):
    (tmp_path / "work").mkdir()
    first, source = launch(), tmp_path / "a.csv"
    source.write_text("y,x\n1,2\n0,3\n")
    first.open(source)
    save_as(first, tmp_path / "work" / "a.logitlab")
    source.write_text("y,x\n1,2\n0,3\n1,4\n")
    first.menu("Source", "Read the file again")
    assert len(first.session.project.source.table) == 3
    first.window.hide()

    later = launch()
    later.open(tmp_path / "work" / "a.logitlab")
    later.answer_files(saving=source)
    later.menu("Save", "Save the data")
    assert "the data come from" in later.dialog.text()
    later.click("OK")
    later.answer_files(opening=source.rename(tmp_path / "b.csv"))
    later.menu("Source", "Read the file again")
    assert len(later.session.project.source.table) == 3


def test_choices_without_their_pasted_data_ask_for_a_file(app, tmp_path):
    (tmp_path / "a.json").write_text('{"data": {"pasted": ""}, "model": {"outcome": "low", "terms": ["age"]}}')
    app.answer_files(opening=EXAMPLES / "births.csv")
    app.window.opening.open_path(tmp_path / "a.json")
    app.settle()
    assert "age" in app.rows()


@pytest.fixture
def hold(monkeypatch):
    """Makes one of the writers wait until the event is set, or its work is cancelled."""
    go = Event()

    def held(name):
        work = getattr(saving, name)

        def slow(*arguments, **options):
            while not go.wait(0.01):
                checkpoint()
            return work(*arguments, **options)

        monkeypatch.setattr(saving, name, slow)
        return go

    yield held
    go.set()


def test_a_save_does_not_wait_for_a_report(births, hold, tmp_path):
    hold("build_document")
    births.window.saving.save_report(tmp_path / "a.docx")
    births.answer_files(saving=tmp_path / "a.logitlab")
    births.window.saving.save_project()
    births.qtbot.waitUntil(lambda: births.session.path is not None and births.window.status.cancel.isVisible())
    births.click("Cancel")
    assert "“a.docx” was not saved" in births.window.status.currentMessage()
    assert [each.name for each in tmp_path.glob("a.*")] == ["a.logitlab"]


@pytest.mark.parametrize("has_report", [True, False])
def test_cancel_stops_a_save_only_when_it_is_alone_and_says_so(births, hold, tmp_path, has_report):
    hold("build_document")
    go = hold("write_project")
    if has_report:
        births.window.saving.save_report(tmp_path / "a.docx")
    births.answer_files(saving=tmp_path / "a.logitlab")
    births.window.saving.save_project()
    births.qtbot.waitUntil(births.window.status.cancel.isVisible)
    births.click("Cancel", settle=False)
    assert ("“a.logitlab” was not saved" in births.window.status.currentMessage()) != has_report
    go.set()
    births.settle()
    assert (tmp_path / "a.logitlab").exists() == has_report


@pytest.mark.parametrize("is_closing", [True, False])
def test_changes_during_the_save_that_was_asked_for_are_not_lost(births, hold, tmp_path, is_closing):
    go = hold("write_project")
    births.tick("ui")
    births.window.close() if is_closing else births.example("Titanic")
    births.answer_files(saving=tmp_path / "a.logitlab")
    births.click("Save", settle=False)
    births.tick("ftv", settle=False)
    go.set()
    births.settle()
    assert births.window.isVisible() and "Save your work" in births.dialog.text()
    births.click("Save")
    assert "ftv" in terms_in(tmp_path / "a.logitlab")


def test_changes_while_closing_waits_for_a_report_are_not_lost(births, hold, tmp_path):
    hold("build_document")
    births.tick("ui")
    births.window.close()
    births.window.saving.save_report(tmp_path / "a.docx")
    births.click("Don’t save", settle=False)
    births.tick("ftv", settle=False)
    births.qtbot.waitUntil(births.window.status.cancel.isVisible)
    births.click("Cancel")
    births.qtbot.waitUntil(lambda: births.dialog is not None)
    assert "Save your work" in births.dialog.text()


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
    first.space.results.plots.moveSplitter(450, 1)
    second = launch()
    second.example("A coin")
    assert [each.sizes() for each in second.space.findChildren(QSplitter) if each.isVisible()] == [
        each.sizes() for each in first.space.findChildren(QSplitter) if each.isVisible()
    ]
    assert second.space.results.plots.sizes()[0] == 450


def test_a_report_holds_the_ticked_sections(births, tmp_path):
    births.click("Report")
    births.pick("Start from", "The full record")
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


def test_a_cancelled_job_is_let_go_of_on_the_windows_thread(app):
    """What a job holds may be a widget, and freeing one on another thread corrupts memory."""
    freed_on, may_end = [], threading.Event()

    class Held:
        def __call__(self, *_):
            may_end.wait()

        def __del__(self):
            freed_on.append(threading.current_thread())

    app.session.lessons.start(Held(), Held(), Held())
    app.session.lessons.cancel()
    may_end.set()
    app.qtbot.waitUntil(lambda: len(freed_on) == 3, timeout=60_000)
    assert set(freed_on) == {threading.main_thread()}


def test_a_proportion_with_no_events_is_saved_with_its_scenarios_names_and_runs(births, tmp_path):
    births.session.add_scenario({"smoke": 1}, "A smoker")
    births.session.apply(StepEdit((Filter((Condition("low", "is", (0,)),)),)))
    births.session.apply(Model("low", "1"))
    births.settle()
    births.answer_files(saving=tmp_path / "none")
    births.menu("Save", "Save project")
    assert "A smoker" in read_project(tmp_path / "none.logitlab").analysis.scenario_names
    assert run_file(tmp_path / "none.logitlab")["events"] == 0

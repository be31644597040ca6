"""Results that are out of date are dimmed; results of other data are gone."""

import gc
import json
import weakref

import pointer
import pytest
from builders import EXAMPLES
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QPlainTextEdit, QTabBar, QWidgetItem
from shiboken6 import getAllValidWrappers, getCppPointer

from gui.plots.plot import Plot
from gui.widgets.result_view import ResultView


def visit_every_tab(app):
    app.tab("Effects", "Average effects", "In words", "Checks", "Influence", "Data", "Table 1", "Compare")
    app.type("Name for this model", "For births")


def words_in(window):
    texts = [each.text() for kind in (QLabel, QLineEdit) for each in window.findChildren(kind)]
    texts += [each.toPlainText() for each in window.findChildren(QPlainTextEdit)]
    return " ".join(texts + [str(each.table) for each in window.findChildren(ResultView)])


def test_nothing_of_the_earlier_file_is_left(births, tmp_path):
    visit_every_tab(births)
    assert "Mother" in words_in(births.space)
    (tmp_path / "a.csv").write_text("y,x\n1,2\n0,3\n2,4\n")
    (tmp_path / "a.json").write_text(json.dumps({"data": {"path": "a.csv"}, "model": {"outcome": "y"}}))
    births.open(tmp_path / "a.json")
    assert not [word for word in ("Mother", "189", "births", "lwt") if word in words_in(births.space)]
    assert not [plot for plot in births.space.findChildren(Plot) if plot.item.items]
    assert {bar.currentIndex() for bar in births.space.findChildren(QTabBar)} == {0}


def test_another_file_for_the_same_model_keeps_the_view_but_no_result(births):
    births.tab("Data", "Columns")
    births.answer_files(opening=EXAMPLES / "shuttle.csv")
    births.menu("Source", "Use another file")
    assert births.space.data.columns.isVisible()
    births.tab("Results")
    assert not births.result_view("Coefficient table").table.rows
    births.click("Undo")
    assert "Mother’s age" in births.rows()


def test_a_question_about_the_earlier_file_is_withdrawn(births):
    births.tab("Data")
    births.click("Filter rows…")
    births.window.opening.open_path(EXAMPLES / "titanic.json")
    births.settle()
    assert births.dialog is None and "Age" in births.rows()


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


def test_the_earlier_rows_are_let_go(births, no_collector):
    visit_every_tab(births)
    rows = weakref.ref(births.session.project.source.table.columns[0])
    births.example("Titanic")
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert rows() is None


def test_the_tab_key_leaves_no_wrapper_that_other_data_would_strand(births):
    """A stranded one is taken for whatever Qt next puts at its address, which corrupts memory."""

    def items():
        return {getCppPointer(each) for each in getAllValidWrappers() if isinstance(each, QWidgetItem)}

    before, field = items(), births.find(QLineEdit, "age")
    pointer.click(field)
    pointer.press_key(Qt.Key.Key_Tab)
    assert not field.hasFocus() and items() <= before

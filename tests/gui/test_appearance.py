"""Long names, many levels, the Tab key and a change of palette."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QScrollArea, QTabBar

from estimation.errors import Notice
from gui.dialogs.manual import ManualDialog
from gui.widgets.basics import shortened

QUESTION = "How satisfied were you with the care that you received during your most recent stay? " * 2 + "(Q17b)"


def test_every_view_of_long_names_fits_a_laptop(app, tmp_path):
    random, outcome = np.random.default_rng(1), "Исход лечения через двенадцать месяцев после выписки из стационара"
    columns = {
        outcome: random.choice(["выздоровел полностью и без осложнений", "умер"], 600),
        "都道府県": random.choice([f"とても長い名前の地域{at:02}" for at in range(12)], 600),
        QUESTION: random.normal(size=600),
    }
    pd.DataFrame(columns).to_csv(tmp_path / "long.csv", index=False)
    app.open(tmp_path / "long.csv")
    app.pick("Outcome", outcome)
    app.tick("都道府県", QUESTION)
    app.click("Options")
    app.click("Add a scenario")
    app.tab("Effects")
    app.pick("Split the curves by", "都道府県")
    for tab in ("Results", "Data", "Effects", "Checks", "Compare"):
        app.tab(tab)
        views = next(bar for bar in app.space.tabs.currentWidget().findChildren(QTabBar) if bar.isVisible())
        for place in filter(views.isTabEnabled, filter(views.isTabVisible, range(views.count()))):
            app.tab(views.tabText(place))
            area, smallest = app.space.tabs.currentWidget(), app.window.minimumSizeHint()
            assert not (area.horizontalScrollBar().isVisible() or area.verticalScrollBar().isVisible()), (tab, place)
            assert smallest.width() <= 683 and smallest.height() <= 384, (tab, place)


def test_shortening_keeps_levels_and_counts(app):
    metrics = app.window.fontMetrics()
    for ending in (": yes vs no", " = yes · 1,205 of 2,005 rows"):
        width = metrics.horizontalAdvance("0" * 50)
        text = shortened(QUESTION + ending, metrics, width)
        assert text.startswith("How") and text.endswith(f"…{ending}") and metrics.horizontalAdvance(text) <= width


def test_notices_that_do_not_fit_can_be_scrolled_to(births):
    notices = births.space.estimates.notes.notices
    notices.show_notices([Notice("One"), Notice("Two")])
    births.settle()
    births.click("Show all notes")
    for count in (1, 9, 2):
        notices.show_notices([Notice(f"Remark {number}") for number in range(count)])
        births.settle()
        area = notices.findChild(QScrollArea)
        assert area.size() == notices.size() and area.verticalScrollBar().isVisible() == (count == 9)


def test_the_table_can_fill_the_tab_until_other_work_is_opened(births):
    births.tab("Forest plot")
    births.click("Enlarge the table")
    assert not births.space.surface.isVisible()
    births.example("Titanic")
    assert births.rows() and births.space.surface.plot.isVisible() and births.space.prediction.plot.isVisible()


def test_tab_goes_round_the_window_in_reading_order(births):
    births.tick("ui")
    births.space.model.outcome.setFocus()
    visited = []
    for _ in range(60):
        births.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        visited.append(QApplication.focusWidget().accessibleName())
    landmarks = ["Predictors", "Tabs", "Coefficient table", "x axis", "age", "ui", "Open", "Outcome"]
    assert [name for name in visited if name in landmarks][: len(landmarks)] == landmarks
    assert all(visited)


@pytest.fixture
def restored_palette(app):
    original = QApplication.palette()
    yield
    QApplication.setPalette(original)


def test_the_window_follows_the_system_palette(births, restored_palette):
    def lightness(widget):
        return widget.grab().toImage().scaled(20, 20).pixelColor(19, 0).lightness()

    parts = (births.space.estimates, births.space.surface.plot, births.space.prediction.plot)
    assert min(map(lightness, parts)) > 128
    QApplication.setPalette(QPalette(QColor("#303030")))
    births.qtbot.waitUntil(lambda: max(map(lightness, parts)) < 128)
    assert not births.session.has_unsaved_changes


def test_a_link_in_the_manual_leads_to_its_heading(app):
    manual = ManualDialog(app.window, "getting-started")
    manual.show()
    manual.text.anchorClicked.emit(QUrl("methods.md#the-second-test"))
    assert manual.text.cursorForPosition(QPoint(40, 8)).block().text() == "The second test"

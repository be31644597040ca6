"""The headline, the grouped table, the shared space, the notes, searching, and the size of text."""

import numpy as np
import pointer
import pytest
from builders import write_csv
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QTableView

from gui.text_size import change_text_size
from gui.widgets.text import cut_short, shortened, wrapped

CONTROL = Qt.KeyboardModifier.ControlModifier
SCHOOLS = ["Less than high school", "High school graduate or equivalent", "Some college but no degree"]


def first_column(app):
    model = app.find(QTableView, "Coefficient table").model()
    return [model.index(row, 0).data() for row in range(model.rowCount())]


@pytest.fixture
def survey(app, tmp_path):
    random = np.random.default_rng(2)
    columns = {
        "voted": random.choice(["yes", "no"], 3000),
        "school": random.choice(SCHOOLS, 3000),
        "county": random.choice([f"County {at}" for at in range(40)], 3000),
        "income": random.lognormal(10.7, 0.5, 3000).round(),
        **{f"item{at}": random.normal(size=3000).round(2) for at in range(6)},
    }
    write_csv(tmp_path / "survey.csv", columns)
    app.open(tmp_path / "survey.csv")
    app.pick("Outcome", "voted")
    return app


def test_the_answer_comes_first_and_follows_the_main_predictor(births):
    assert births.answer == (
        "The odds of low birth weight were 2.90 times as high with “Smoked” as without (95% interval 1.35 to 6.22)."
    )
    panel = births.space.prediction
    assert (panel.number.text(), panel.interval.text()) == ("14.2%", "95% interval 7.2% to 25.9%")
    births.menu("How race enters the model", "Make it the main predictor")
    births.tab("Term tests")
    assert f"differ by “race” (p = {births.rows('Term tests')['race']['p']})" in births.answer


def test_a_model_without_results_keeps_no_answer_of_the_one_before(births):
    births.pick("Outcome", "race")
    assert births.answer == "No answer yet" and not births.space.prediction.number.text()


def test_the_table_groups_levels_and_sorts(births):
    grouped = first_column(births)
    assert grouped[3:] == ["race", "white", "black", "other", "Hypertension", "Intercept"]
    assert births.rows()["race: black vs white"]["Events/N"] == "11/26"
    table, orders = births.find(QTableView, "Coefficient table"), []
    for _ in range(3):
        pointer.click_heading(table, 5)
        orders.append([row["p"] for row in births.rows().values()])
    assert orders[0] == sorted(orders[2]) == orders[1][::-1] and first_column(births) == grouped
    pointer.click(table.viewport(), table.visualRect(table.model().index(0, 2)).center())
    pointer.press_key(Qt.Key.Key_S)
    first, *_, highest, last = first_column(births)
    assert (first, highest, last) == ("Mother’s age", "Hypertension", "race: white (reference)")


def test_the_table_takes_the_room_that_it_needs_and_no_more(survey):
    space, heights = survey.space, []
    for name in ("income", "school", "county"):
        survey.tick(name)
        survey.qtbot.wait(20)
        heights.append(space.estimates.height())
        assert space.surface.plot.height() > 120 and not space.tabs.currentWidget().verticalScrollBar().isVisible()
    assert heights[0] < heights[1] < heights[2]
    assert "income (odds ratio per 10,000)" in survey.rows()
    survey.window.resize(1920, 1050)
    survey.qtbot.waitUntil(lambda: space.estimates.height() == space.results.height())


@pytest.mark.parametrize("place, what", list(enumerate(["the table", "the likelihood", "the histogram"])))
def test_any_view_can_have_the_whole_window(births, place, what):
    views = [births.space.estimates, births.space.surface, births.space.prediction]
    births.click(f"Enlarge {what}")
    assert [each.isVisible() for each in views] == [at == place for at in range(3)]
    births.qtbot.waitUntil(lambda: views[place].width() == births.window.width())
    pointer.press_key(Qt.Key.Key_Escape)
    assert all(each.isVisible() for each in (*views, births.space.model))


def test_notes_fold_into_one_line(births):
    births.tick("ftv")
    notes = births.space.estimates.notes.notices
    one_line = notes.height()
    births.tick("ptl")
    assert len(notes.shown) == 2 and notes.height() == one_line
    births.click("Show all notes")
    assert notes.height() > 1.5 * one_line
    births.click("Fold the notes")
    assert notes.height() == one_line


def test_typing_in_a_long_list_searches_names_and_labels(births):
    box = births.find(QComboBox, "Outcome")

    def search(popup):
        births.qtbot.keyClicks(box.view(), "irrit uter")
        left = [box.itemText(at) for at in range(box.count()) if not box.view().isRowHidden(at)]
        assert left == ["ui – Uterine irritability"]
        births.qtbot.keyClick(box.view(), Qt.Key.Key_Return)

    assert pointer.with_popup(lambda: pointer.click(box), search)
    assert births.session.analysis.model.outcome == "ui"


def test_the_list_of_columns_is_searched(births):
    births.tab("Data", "Columns")
    births.type("Search the columns", "mother")
    view = births.find(QTableView, "Columns")
    assert [view.model().index(at, 0).data() for at in range(10) if not view.isRowHidden(at)] == ["age", "lwt"]


def test_a_reference_among_many_levels_is_chosen_from_a_list(survey):
    survey.tick("county")
    survey.menu("How county enters the model", "County 0: choose another")
    survey.pick("Level", "County 31")
    survey.click("OK")
    assert "county: County 0 vs County 31" in survey.rows()


def test_long_levels_turn_their_plot_on_its_side(survey):
    survey.tick("school", "income", "item0")
    survey.tab("Effects")
    school, income, *_ = survey.page("Curves").plots
    assert school.is_sideways and not income.is_sideways
    names = [text for _, text in school.item.getAxis("left")._tickLevels[0]]
    assert sorted(" ".join(each.split()) for each in names) == sorted(SCHOOLS)
    for level in (2, 0):
        pointer.click(school.canvas.viewport(), pointer.on_plot(school, 50, -level))
        assert school.curve.current == level


def test_no_word_is_cut_where_a_whole_one_fits(app):
    metrics, words = app.window.fontMetrics(), " ".join(SCHOOLS).split()
    random = np.random.default_rng(3)
    for _ in range(200):
        title, level, reference = (" ".join(random.choice(words, random.integers(1, 7))) for _ in range(3))
        text, width = f"{title}: {level} vs {reference}", random.uniform(12, 60) * metrics.horizontalAdvance("0")
        lines = [cut_short(text, metrics, width), shortened(text, metrics, width), *wrapped(text, metrics, width, 3)]
        for line in lines:
            assert metrics.horizontalAdvance(line) <= width + 2
            assert {each.strip("…:") for each in line.split()} <= {*words, "vs"}, line
        assert " ".join(wrapped(text, metrics, width, 40)) == text


@pytest.fixture
def usual_text_after():
    yield
    change_text_size(None)


def test_text_size_and_full_screen(launch, usual_text_after):
    app = launch()
    app.example("Low birth weight")

    def row_height():
        app.settle()
        return app.find(QTableView, "Coefficient table").rowHeight(0)

    usual, answer = row_height(), app.answer
    app.tab("Table")
    for _ in range(2):
        pointer.press_key(Qt.Key.Key_Plus, CONTROL)
    assert row_height() > usual and app.answer == answer
    pointer.press_key(Qt.Key.Key_0, CONTROL)
    assert row_height() == usual
    pointer.press_key(Qt.Key.Key_Minus, CONTROL)
    assert row_height() < usual
    for is_shown in (False, True):
        pointer.press_key(Qt.Key.Key_F9)
        assert app.space.model.isVisible() == is_shown
    for is_full in (True, False):
        pointer.press_key(Qt.Key.Key_F11)
        assert app.window.isFullScreen() == is_full


def test_the_menu_bar_opens_an_example(app):
    bar = app.window.menuBar()

    def choose(menu):
        for text in ("Examples", "Titanic"):
            menu = pointer.click_action(menu, next(each for each in menu.actions() if each.text() == text))

    assert pointer.with_popup(lambda: pointer.click(bar, bar.actionGeometry(bar.actions()[0]).center()), choose)
    app.settle()
    assert "odds of survival" in app.answer and not QApplication.activePopupWidget()


def test_a_long_list_shows_its_ticks_and_menus_as_it_is_scrolled(app, tmp_path):
    rng = np.random.default_rng(1)
    write_csv(tmp_path / "a.csv", {"y": np.arange(40) % 2, **{f"x{at}": rng.normal(size=40) for at in range(2100)}})
    app.open(tmp_path / "a.csv")
    app.pick("Outcome", "y")
    app.menu("Tick several", "Tick all")
    predictors = app.space.model.predictors
    last = predictors.list.topLevelItem(2100)
    assert "limit of 2,000" in app.notices and predictors.control(last) is None
    for key in (Qt.Key.Key_Down, Qt.Key.Key_End):
        QTest.keyClick(predictors.list, key)
    assert last.checkState(0) == Qt.CheckState.Checked and predictors.control(last)

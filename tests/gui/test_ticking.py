"""Lists of tick boxes, pressed in every way that a person might."""

from itertools import product

import pointer
import pytest
from msgspec.structs import replace
from pointer import box_of, name_of
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractItemView

from estimation.model.spec import expand_terms
from estimation.project.history import Project


def ticked(view):
    indexes = (view.model().index(row, 0) for row in range(view.model().rowCount()))
    return {each.data() for each in indexes if each.data(Qt.ItemDataRole.CheckStateRole) == Qt.CheckState.Checked.value}


def predictors(app):
    return {name for term in expand_terms(app.session.analysis.model) for name in term}


def far_end_of(view, name):
    return QPoint(view.viewport().width() - 6, box_of(view, name).y())


@pytest.fixture(params=["Predictors", "Levels"])
def listed(request, births):
    """A list, two of its rows, and a function for what it has chosen."""
    if request.param == "Predictors":
        return births.find(QAbstractItemView, "Predictors"), ("ht", "ui"), lambda: predictors(births)
    births.change_column("race", "Treat values as missing")
    view = births.find(QAbstractItemView, "Levels")
    return view, ("black", "white"), lambda: set(view.parent().ticked())


def test_boxes_names_and_space_tick_in_any_order(births, listed):
    view, names, chosen = listed
    expected = ticked(view)
    for first, second in product(product((box_of, name_of), names), repeat=2):
        for spot, name in (first, second):
            pointer.click(view.viewport(), spot(view, name))
            expected ^= {name}
            assert ticked(view) == expected
        pointer.press_key(Qt.Key.Key_Space)
        expected ^= {name}
        assert ticked(view) == expected == chosen()


@pytest.mark.parametrize("spot", [box_of, name_of])
def test_each_click_of_a_double_click_counts(listed, spot):
    view, names, chosen = listed
    before, changes = ticked(view), []
    view.itemChanged.connect(lambda *_: changes.append(ticked(view)))
    for name in names:
        pointer.double_click(view.viewport(), spot(view, name))
        assert changes == [before ^ {name}, before] and chosen() == before
        changes.clear()


def test_space_follows_a_click_at_the_far_end_of_a_row(listed):
    view, (_, name), chosen = listed
    pointer.click(view.viewport(), far_end_of(view, name))
    assert name in chosen()
    pointer.press_key(Qt.Key.Key_Space)
    assert name not in chosen()


def test_a_right_click_or_a_press_that_slides_away_ticks_nothing(listed):
    view, (one, other), chosen = listed
    before = ticked(view)
    for spot in (box_of, name_of):
        pointer.click(view.viewport(), spot(view, one), pointer.RIGHT)
        assert ticked(view) == before
        pointer.drag(view.viewport(), spot(view, one), spot(view, other))
        assert ticked(view) == before == chosen()


def test_the_outcome_cannot_be_ticked(births):
    before = births.session.analysis
    births.tick("low", "low")
    assert births.session.analysis is before and "low" not in ticked(births.space.model.predictors.list)


@pytest.mark.parametrize("spot", [box_of, name_of])
def test_a_double_click_loses_no_spline_or_interaction(births, spot):
    births.menu("How age enters the model", "Spline")
    births.menu("Add an interaction", "age", "smoke")
    view, model = births.space.model.predictors.list, births.session.analysis.model
    pointer.double_click(view.viewport(), spot(view, "age"))
    births.settle()
    assert births.session.analysis.model == model and "age" in ticked(view)


@pytest.mark.parametrize("has_model", [False, True])
def test_a_tick_does_not_reach_work_that_opens_in_the_same_moment(births, has_model):
    session, view = births.session, births.space.model.predictors.list
    other = replace(session.analysis, model=session.analysis.model if has_model else None)
    view.itemChanged.connect(lambda *_: session.begin(Project(other, session.project.source), None))
    births.tick("ht")
    assert session.analysis == other and ("ht" in ticked(view)) == has_model


def test_a_predictor_ticked_again_after_another_change_starts_plain(births):
    births.menu("How age enters the model", "Spline")
    births.tick("age", "ui", "age")
    assert births.session.analysis.model.terms[-2:] == ("ui", "age")

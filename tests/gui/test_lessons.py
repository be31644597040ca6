"""The coin, typed counts and the lessons, worked with the pointer."""

import re

import numpy as np
import pointer
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QSlider
from scipy.special import expit

from estimation.project import stages


def board_of(app):
    return app.space.results.explorer.board


def numbers(text):
    return [float(each.replace("−", "-")) for each in re.findall(r"−?\d+\.\d+", text)]


def type_count(app, text):
    app.type("Events of a total", text)
    app.click("Estimate the chance")


@pytest.mark.parametrize(
    "text, words",
    [("7 of 10", "70.0% (95% interval 39.7% to 89.2%)"), ("0/20", "0.0% to 16.1%"), ("1,500 out of 3,000", "50.0%")],
)
def test_a_typed_count_needs_no_file(app, text, words):
    type_count(app, text)
    assert words in app.answer
    app.click("Explore the likelihood")
    for lesson in ("Climb", "Curvature", "Draws", "Try a point"):
        app.tab(lesson)
        assert board_of(app).lead.text().endswith(".")


@pytest.mark.parametrize("text", ["11 of 10", "0 of 0", "7.5 of 10", "seven"])
def test_a_count_that_cannot_be_is_refused(app, text):
    type_count(app, text)
    assert "total" in app.dialog.text() and not app.session.has_data


def test_the_coin_follows_its_sliders_and_its_likelihood_narrows_on_fixed_axes(app):
    app.click("A coin")
    space, flips = app.space, app.find(QSlider, "Number of flips")
    many, narrow = space.results.coin.discs.heads, np.ptp(space.surface.plot.shown.interval)
    axes = np.array(space.surface.plot.item.vb.viewRange())
    pointer.drag(flips, pointer.handle_of(flips), QPoint(flips.width() // 3, flips.height() // 2))
    app.settle()
    few = space.results.coin.discs.heads
    assert app.space is space and 5 < len(few) < 50 and (few == many[: len(few)]).all()
    assert np.ptp(space.surface.plot.shown.interval) > 3 * narrow
    assert space.surface.plot.item.vb.viewRange() == pytest.approx(axes)
    assert f"is {100 * few.mean():.1f}%" in app.answer
    app.click("Flip again")
    assert (space.results.coin.discs.heads != few).any()
    chance = app.find(QSlider, "Chance of heads")
    pointer.drag(chance, pointer.handle_of(chance), QPoint(chance.width() - 1, chance.height() // 2))
    app.settle()
    assert space.results.coin.discs.heads.all() and "chance of heads is 100.0%" in app.answer
    assert app.rows()["Wilson"]["Truth"] == "99.0%"
    app.click("Undo")
    assert (
        not space.results.coin.discs.heads.all() and chance.value() == 40 and app.rows()["Wilson"]["Truth"] == "40.0%"
    )


def test_one_flip_without_heads_has_its_answer(app):
    app.click("A coin")
    flips = app.find(QSlider, "Number of flips")
    pointer.drag(flips, pointer.handle_of(flips), QPoint(0, flips.height() // 2))
    app.settle()
    assert app.answer == "The chance of heads is 0.0% (95% interval 0.0% to 79.3%)."


def test_the_curve_is_the_likelihood_or_its_logarithm(app):
    type_count(app, "7 of 10")

    def height_at_a_half():
        curve = next(
            each
            for each in app.space.surface.plot.item.curves
            if len(each.getData()[0]) > 20 and each.opts["pen"].style() == Qt.PenStyle.SolidLine
        )
        return np.interp(0.5, *curve.getData())

    ratio = 0.5**10 / (0.7**7 * 0.3**3)
    assert height_at_a_half() == pytest.approx(ratio, rel=1e-3)
    app.tab("Its logarithm")
    assert height_at_a_half() == pytest.approx(np.log(ratio), rel=1e-3)


def test_a_dragged_point_gives_its_curve_and_its_log_likelihood(app):
    app.example("Shuttle")
    app.click("Explore the likelihood")
    board, sample = board_of(app), app.session.value(stages.SAMPLE)
    end = pointer.on_plot(board.terrain, 10, -0.17)
    pointer.drag(board.terrain.canvas.viewport(), pointer.on_plot(board.terrain, 20, -0.3), end)
    place = board.terrain.item.vb.mapSceneToView(board.terrain.canvas.mapToScene(end))
    app.settle()
    x, drawn = (each[:-1] for each in board.scenes[0].current.getData())
    assert drawn == pytest.approx(100 * expit(place.x() + place.y() * x))
    chances = expit(place.x() + place.y() * sample.values["Temperature"])
    own, _, best = numbers(board.lead.text())
    assert own == pytest.approx(np.log(np.where(sample.y, chances, 1 - chances)).sum(), abs=0.006) and best == -10.16
    pointer.press_key(Qt.Key.Key_Right)
    app.settle()
    assert numbers(board.lead.text())[0] != own
    pointer.press_key(Qt.Key.Key_Escape)
    assert app.space.surface.isVisible() and not app.session.has_unsaved_changes


@pytest.mark.parametrize("climber", ["Newton", "BFGS", "Nelder"])
def test_a_climb_is_stepped_from_a_clicked_start(births, climber):
    births.click("Explore the likelihood")
    births.tab("Climb")
    births.pick("Method of the climb", climber)
    board, explorer = board_of(births), births.space.results.explorer
    pointer.click(board.terrain.canvas.viewport(), pointer.on_plot(board.terrain, 2.2, 0.08))
    births.settle()
    heights = [numbers(board.detail.text())[0]]
    for _ in range(explorer.lesson.last):
        births.click("Step")
        heights.append(numbers(board.detail.text())[0])
    assert heights == sorted(heights) and heights[0] < -110 and heights[-1] == -103.94
    assert board.lead.text().startswith("At the peak")
    labels = {each.toPlainText() for each in board.terrain.item.items if hasattr(each, "toPlainText")}
    assert {"0", str(explorer.lesson.last)} <= labels


def test_the_curvature_gives_the_standard_error_in_the_table(births):
    error = births.rows()["Smoked"]["SE"]
    births.click("Explore the likelihood")
    births.tab("Curvature")
    assert board_of(births).lead.text().endswith(f"square root is {error}.")


def test_played_draws_fill_the_histogram_and_follow_the_model(births):
    births.click("Explore the draws")
    board = board_of(births)
    births.click("Step")
    draws = births.session.value(stages.PREDICTIONS).each[0].estimate.draws
    assert board.histogram.counts.sum() == 2 and board.lead.text() == f"Draw 2 of 1,000 gives {100 * draws[1]:.1f}%."
    births.click("Play")
    births.qtbot.waitUntil(lambda: board.histogram.counts.sum() > 4)
    births.click("Pause")
    births.tick("ui")
    assert board.histogram.counts.sum() == 1

"""A user who clicks at random and seldom waits. LOGITLAB_WALK_STEPS=3000 makes it a long walk over every design.

LOGITLAB_WALK_SEED fixes the choices, but not which results have arrived by then, so a failure prints its last steps.
"""

import gc
import os
import random
from contextlib import suppress

import numpy as np
import pointer
import psutil
import pytest
from builders import EXAMPLES
from every_design import DESIGNS, write_design
from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QMenu,
    QMessageBox,
    QSlider,
    QTabBar,
    QToolBar,
    QWidgetAction,
)

from estimation.errors import InputError
from estimation.project import stages
from estimation.project.archive import read_project
from estimation.project.output import run_analysis
from estimation.project.stage import Results
from gui.jobs import Collector
from gui.panels.model.panel import terms_of
from gui.plots.plot import Plot
from gui.widgets.veil import is_out_of_date

STEPS = int(os.environ.get("LOGITLAB_WALK_STEPS", "100"))
SEED = int(os.environ.get("LOGITLAB_WALK_SEED", "1"))
STEPS_BETWEEN_CHECKS = 50
LAPS = max(STEPS // 150, 2)
TYPED = ("0", "1", "2", "-3", "0.5", "25", "40", "100", "1e12", "2; 30", "x", "", "<b>R&D", "age")
AWKWARD_FILES = {
    "tiny": "y,x,g\n1,1,a\n0,2,b\n1,3,a\n",
    "separated": "y,x,g,n\n" + "".join(f"{int(at > 9)},{at},{'abc'[at % 3]},{at % 4}\n" for at in range(20)),
    "degenerate": "y,never,same,x,twice,empty,huge,small,rare\n"
    + "".join(f"{at % 2},0,7,{at % 5},{at % 5 * 2},,{1e15 + at},{at}e-12,{int(at == 3)}\n" for at in range(24)),
    "messy": "ill;age;region;seen\n"
    + "".join(
        f"{('yes', 'no', 'no')[at % 3]};{'?' if at == 5 else 20 + at % 17};{('N', 'S', 'n', 'NA')[at % 4]};"
        f"2024-{1 + at % 12:02}-03\n"
        for at in range(40)
    ),
    "empty": "",
}


class Walker:
    def __init__(self, app, folder, seed):
        self.app, self.folder, self.random, self.log = app, folder, random.Random(seed), []
        self.designs = [write_design(folder, design) for design in DESIGNS]
        self.files = [*sorted(EXAMPLES.glob("*.json")), *self.designs]
        for name, text in AWKWARD_FILES.items():
            self.files.append(folder / f"{name}.csv")
            self.files[-1].write_text(text)

    def step(self):
        self.app.answer_files(self.random.choice(self.files), self.folder / f"output-{len(self.log)}")
        weights = {self.press: 6, self.choose: 4, self.type: 3, self.click_item: 2, self.click_heading: 1}
        if self.app.dialog:
            weights[self.answer] = 6
        else:
            weights |= {self.switch: 6, self.tick: 5, self.slide: 1, self.work_plot: 2, self.use_toolbar: 3}
            weights[self.explore] = 1
            weights[self.begin_model] = 20 * (self.app.session.analysis.model is None)
            weights[self.leave_error] = 6 * bool(self.app.session.error(stages.FIT))
        (action,) = self.random.choices(list(weights), list(weights.values()))
        self.log.append(action.__name__)
        before, is_writing = self.situation(), self.app.session.errands.busy
        try:
            pointer.with_popup(action, self.use_popup)
        except pointer.OutOfReach:
            self.note("missed")  # the layout has yet to follow the last change
        except (AssertionError, RuntimeError):  # the latter is for a control that has been deleted
            # A file that has just been read can bring a dialog, or other columns, in the middle of a gesture.
            # Drawing a report's figures closes any menu.
            if self.situation() == before and not is_writing:
                raise
        self.app.qtbot.wait(self.random.choice((0, 0, 1, 10, 30)))
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def situation(self):
        session = self.app.session
        return self.app.dialog, session.history, session.value(stages.COLUMNS) is None

    def any(self, kind, wanted=lambda _: True):
        widgets = (self.app.dialog or self.app.window).findChildren(kind)
        usable = [each for each in widgets if each.isVisible() and each.isEnabled() and wanted(each)]
        if not usable:
            return None
        widget = self.random.choice(usable)
        self.note(widget.accessibleName() or getattr(widget, "text", str)())
        return widget

    def note(self, detail):
        self.log[-1] += f" | {detail}"

    def point_in(self, widget):
        return QPoint(self.random.randrange(widget.width() or 1), self.random.randrange(widget.height() or 1))

    def press(self, wanted=lambda button: not isinstance(button.parent(), QToolBar)):
        if button := self.any(QAbstractButton, wanted):
            pointer.press_button(button)

    def explore(self):
        self.press(lambda button: button.text() in ("Explore", "Step", "Play"))

    def use_toolbar(self):
        names = self.random.choices([("Undo",), ("Redo",), ("Cancel", "Resume"), None], [4, 2, 3, 3])[0]
        self.press(lambda button: button.text() in names if names else isinstance(button.parent(), QToolBar))

    def use_popup(self, popup):
        if self.random.random() < 0.05:
            self.note("Escape")
            self.app.qtbot.keyClick(popup, Qt.Key.Key_Escape)
        elif isinstance(popup, QMenu):
            self.use_menu(popup)
        else:
            self.use_list(popup.parent())

    def use_menu(self, menu):
        actions = [each for each in menu.actions() if each.isEnabled() and not each.isSeparator()]
        if "bwt" in (self.app.session.value(stages.COLUMNS) or ()):  # see `tick`
            actions = [each for each in actions if not each.text().startswith("Tick all")]
        if actions:
            action = self.random.choice(actions)
            self.note(action.text())
            if isinstance(action, QWidgetAction):  # a list to tick, which stays open
                pointer.click(menu, self.point_in(menu))
                menu.close()
            elif submenu := pointer.click_action(menu, action):
                self.use_menu(submenu)

    def use_list(self, box):
        if places := [at for at in range(box.count()) if box.model().item(at).isEnabled()]:
            # The first column is the likeliest outcome.
            place = 0 if box.currentIndex() < 0 and 0 in places else self.random.choice(places)
            self.note(box.itemText(place))
            pointer.click_option(box, place)

    def choose(self):
        # Most columns make no outcome, and the walk should spend its time on models that can be fitted.
        if box := self.any(QComboBox, lambda box: box.accessibleName() != "Outcome" or self.random.random() < 0.1):
            pointer.click(box)

    def begin_model(self):
        self.app.settle()
        if box := self.any(QComboBox, lambda box: box.accessibleName() == "Outcome"):
            pointer.click(box)

    def leave_error(self):
        self.app.click("Undo" if self.app.session.history.can_undo else "Open", settle=False)

    def type(self):
        if field := self.any(QLineEdit, lambda field: field.accessibleName() != "Search predictors"):
            self.note(text := self.random.choice(TYPED))
            pointer.click(field)
            if isinstance(QApplication.focusWidget(), QLineEdit):  # unless new results have taken it away
                with suppress(AssertionError):  # they may also do so between two keys
                    pointer.retype(text)

    def switch(self):
        if bar := self.any(QTabBar):
            self.note(bar.tabText(place := self.random.randrange(bar.count())))
            pointer.click(bar, bar.tabRect(place).center())

    def tick(self):
        view = self.app.space.model.predictors.list
        items = [view.topLevelItem(at) for at in range(view.topLevelItemCount())]
        # bwt separates the outcome, and beside a curve its surface would take most of the walk's time.
        names = [item.text(0) for item in items if not item.isDisabled() and item.text(0) != "bwt"]
        if not (names and view.isEnabled()):
            return
        name = self.random.choice(names)
        spot = self.random.choice((pointer.box_of, pointer.name_of))
        gesture = self.random.choice((pointer.click, pointer.click, pointer.double_click))
        if name not in (self.app.session.value(stages.COLUMNS) or ()):
            gesture = pointer.click  # its row may go with its tick
        self.note(f"{gesture.__name__} {spot.__name__} {name}")
        expected = self.is_predictor(name) != (gesture is pointer.click)
        gesture(view.viewport(), spot(view, name))
        assert self.is_predictor(name) == expected
        if self.random.random() < 0.2 and view.hasFocus() and view.currentIndex().data() == name:
            self.note("Space")
            pointer.press_key(Qt.Key.Key_Space)
            assert self.is_predictor(name) != expected

    def is_predictor(self, name):
        QApplication.processEvents()
        return (name,) in terms_of(self.app.session.analysis.model)

    def click_item(self):
        if view := self.any(QAbstractItemView, lambda view: not isinstance(view, QHeaderView)):
            button = self.random.choice((pointer.LEFT, pointer.LEFT, pointer.RIGHT))
            pointer.click(view.viewport(), self.point_in(view.viewport()), button)

    def click_heading(self):
        if header := self.any(QHeaderView, QHeaderView.sectionsClickable):
            pointer.click(header.viewport(), self.point_in(header.viewport()))

    def slide(self):
        if slider := self.any(QSlider):
            start = self.random.choice((pointer.handle_of(slider), self.point_in(slider)))
            pointer.drag(slider, start, self.point_in(slider))
            pointer.press_key(self.random.choice((Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_PageUp)))

    def work_plot(self):
        if plot := self.any(Plot):
            pointer.click(plot.canvas.viewport(), self.point_in(plot.canvas.viewport()))
            self.app.qtbot.keyClicks(plot, self.random.choice(("+", "---", "0")))

    def answer(self):
        dialog = self.app.dialog
        if hasattr(dialog, "confirm") and self.random.random() < 0.8:
            pointer.click(dialog.confirm)
        elif isinstance(dialog, QMessageBox):
            pointer.click(self.random.choice(dialog.buttons()))
        else:
            self.app.qtbot.keyClick(dialog, Qt.Key.Key_Escape)

    def come_to_rest(self):
        app = self.app
        while app.dialog or app.session.worker.busy or app.session.errands.busy:
            app.session.cancel()
            if app.dialog:
                app.dialog.reject()
            app.settle()
        if app.session.analysis.model:
            app.space.results.show_all()
            app.settle()
            app.tab("Results", "Table")
            if app.session.unfinished:
                app.pick("Rows", "One per case")
        app.session.resume()
        app.settle()

    def check_against_batch(self):
        """Returns whether there were estimates to compare."""
        app, path = self.app, self.folder / "walked.logitlab"
        self.come_to_rest()
        if app.session.analysis.model is None:
            return False
        app.answer_files(saving=path)
        app.menu("Save", "Save project as")
        shown, project, results = app.result_view("Coefficient table"), read_project(path), Results()
        results.put(stages.SOURCE, project.analysis, project.source)
        try:
            # These change none of the three views, and have refusals of their own.
            plain = replace(project.analysis, study=None, subgroups=(), groups=None)
            expected = run_analysis(plain, results)
        except InputError as error:
            if error is results.error(stages.VALIDATION, project.analysis):  # the Checks tab has that one
                return False
            veils = (app.space.surface.plot.veil, app.space.prediction.plot.veil)
            assert str(error) in " ".join([app.notices, *(veil.message for veil in veils)])
            return False
        assert not is_out_of_date(shown)
        assert f"{expected['rows_used']:,} of " in app.space.estimates.title.text()
        headings = [each.text for each in shown.table.headings]
        if "proportion" in expected:
            assert shown.table.rows[0][headings.index("Proportion")].value == expected["proportion"]["estimate"]
            return True
        rows = dict(zip(shown.table.keys, shown.table.rows, strict=True))
        for name, figures in expected["coefficients"].items():
            for heading, key in (
                ("Estimate", "estimate"),
                ("SE", "se"),
                ("p", "p_profile" if "p_profile" in figures else "p"),
            ):
                value = rows[name][headings.index(heading)].value
                assert value == (pytest.approx(figures[key]) if np.isfinite(figures[key]) else None), (name, heading)
        if app.space.prediction.question.value is None and app.session.value(stages.FIT).inference.offers(
            "probabilities"
        ):
            chances = [each["probability"] for each in expected["scenarios"] if each["probability"] is not None]
            assert [each.estimate for each in app.space.prediction.plot.figure.series] == pytest.approx(chances)
        return True


@pytest.fixture
def collected(app):
    """Garbage is collected on the window's thread, as in the application."""
    Collector(app.window)
    yield app
    gc.unfreeze()


def start_afresh(app):
    """Returns how many Qt objects, Python objects and megabytes are then in use."""
    app.example("Low birth weight")
    if app.dialog:
        app.click("Don’t save")
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    return len(app.window.findChildren(QObject)), len(gc.get_objects()), psutil.Process().memory_info().rss // 10**6


def test_a_random_walk_ends_where_a_batch_run_does(collected, tmp_path):
    app, walker, compared, in_use = collected, Walker(collected, tmp_path, SEED), 0, []
    start_afresh(app)
    try:
        for lap in range(LAPS):
            if lap:
                app.open(walker.designs[(SEED + lap) % len(DESIGNS)])
            for step in range(1, STEPS // LAPS + 1):
                walker.step()
                if step % STEPS_BETWEEN_CHECKS == 0:
                    compared += walker.check_against_batch()
            walker.come_to_rest()
            in_use.append(start_afresh(app))
    finally:
        print(*walker.log[-60:], f"{compared} comparisons; in use: {in_use}", sep="\n")
    objects, python_objects, _ = np.subtract(in_use[-1], in_use[LAPS // 2 - 1])
    # Libraries load as they are first needed, so only a long walk says anything about memory.
    assert objects < 500 and (LAPS < 6 or python_objects < 50_000)

    assert walker.check_against_batch()
    app.tab("Study")
    app.tick("ui", settle=False)
    assert app.session.worker.busy and not app.window.close()
    app.click("Don’t save", settle=False)
    assert not app.window.isVisible() and not app.session.worker.busy

"""Redraw the manual's pictures from the shipped examples. No screen is needed."""

import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QWidget

import resources
from estimation.data.preparing.steps import Bands, Condition, Filter, StepEdit
from estimation.model.edits import add_terms
from estimation.project.kept import keep_model
from gui import recovery
from gui.app import create_application
from gui.window import MainWindow
from resources.examples import PRESETS, REAL, Example

FOLDER = resources.MANUAL / "images"
SIZE = (1366, 740)


def settle(window: MainWindow) -> None:
    """Until the results are in, and the layouts have had a few turns to follow them."""
    quiet_turns = 0
    while quiet_turns < 10:
        QApplication.processEvents()
        time.sleep(0.01)
        quiet_turns = 0 if window.session.worker.busy else quiet_turns + 1


def open_example(window: MainWindow, example: Example) -> None:
    if window.session.has_data:
        window.session.mark_saved(window.session.project, None)
    window.opening.open_example(example)
    settle(window)


def draw(window: MainWindow, tab: QWidget, name: str) -> None:
    window.workspace.show_tab(tab)
    settle(window)
    path = FOLDER / f"{name}.png"
    if not window.grab().save(str(path), quality=0):  # the tightest compression
        sys.exit(f"{path} could not be written.")
    print(path)


def draw_all(window: MainWindow) -> None:
    open_example(window, REAL[0])
    session, space = window.session, window.workspace
    draw(window, space.results, "results")
    draw(window, space.checks, "checks")
    session.set(split_by="smoke")
    draw(window, space.effects, "effects")

    assert session.analysis.model
    session.edit(keep_model(session.analysis, "Without irritability"))
    session.apply(add_terms(session.analysis.model, [("ui",)]))
    draw(window, space.compare, "compare")

    session.apply(StepEdit((Filter((Condition("age", ">=", (18,)),)), Bands("age", "age_band", (25, 30)))))
    space.data.views.setCurrentIndex(1)
    draw(window, space.data, "data")

    open_example(window, PRESETS[-1])
    draw(window, window.workspace.study, "study")

    open_example(window, REAL[2])
    results = window.workspace.results
    results.explore("Climb")
    settle(window)
    results.explorer.lesson.go_to(results.explorer.lesson.last)
    draw(window, results, "climb")


def main() -> None:
    application = QApplication([sys.argv[0], "-platform", "offscreen"])
    create_application()
    FOLDER.mkdir(exist_ok=True)
    # The user's own layout and recovery files must neither show in the pictures nor be touched.
    with tempfile.TemporaryDirectory() as scratch, patch.object(recovery, "_root", lambda: Path(scratch)):
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        window = MainWindow()
        window.setGeometry(100, 100, *SIZE)  # clear of the pointer, which would light up a button
        window.show()
        try:
            draw_all(window)
        finally:
            window.shut_down()
    application.quit()


if __name__ == "__main__":
    main()

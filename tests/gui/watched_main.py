"""Runs main.py, and keeps a file up to date with what its window shows and where. It only looks.

Usage: watched_main.py [arguments for main.py] STATE_FILE
"""

import json
import runpy
import sys
from pathlib import Path

from pointer import box_rect
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QComboBox, QMainWindow, QMenu, QWidget

from gui.widgets.veil import is_out_of_date

ROOT = Path(__file__).parents[2]
VIEWS = ("coefficient-table", "likelihood-surface", "draws-histogram")


def rows_of(view):
    return [view.model().index(row, 0) for row in range(view.model().rowCount())]


def targets(top):
    """The name, widget and point of everything that can be pressed in a window or a popup."""
    if isinstance(top, QMenu):
        yield from ((each.text(), top, top.actionGeometry(each).center()) for each in top.actions())
    elif isinstance(top.parent(), QComboBox):
        view = top.parent().view()
        yield from ((each.data(), view.viewport(), view.visualRect(each).center()) for each in rows_of(view))
    for widget in filter(QWidget.isVisible, top.findChildren(QWidget)):
        name = widget.accessibleName()
        if widget.isEnabled():
            yield name, widget, widget.rect().center()
        if widget.isEnabled() and name == "Predictors":
            for index in rows_of(widget):
                box = box_rect(widget, index).center()
                yield f"box of {index.data()}", widget.viewport(), box
                yield f"name of {index.data()}", widget.viewport(), box + QPoint(20, 0)


def results(window):
    if not window.session.has_data:
        return {"ticked": [], "coefficients": [], "views": []}
    space = window.workspace
    views = {name: window.findChild(QWidget, name) for name in VIEWS}
    table, surface, histogram = views.values()
    is_drawn = dict(zip(VIEWS, (rows_of(table), surface.shown, histogram.figure), strict=True))
    estimates = 2 if table.model().headerData(1, Qt.Orientation.Horizontal) == "Events/N" else 1
    checks = {each.data(): each.data(Qt.ItemDataRole.CheckStateRole) for each in rows_of(space.model.predictors.list)}
    return {
        "ticked": sorted(name for name, state in checks.items() if state == Qt.CheckState.Checked.value),
        "coefficients": {each.data(): each.siblingAtColumn(estimates).data() for each in rows_of(table)},
        "views": [
            name for name, view in views.items() if view.isVisible() and is_drawn[name] and not is_out_of_date(view)
        ],
    }


def write_state(path):
    (window,) = [each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow)]
    top = QApplication.activePopupWidget() or QApplication.activeModalWidget() or window
    places = {name: widget.mapToGlobal(point).toTuple() for name, widget, point in targets(top)}
    state = {
        "places": places if top.windowHandle().isExposed() else {},
        "busy": window.session.worker.busy,
        **results(window),
    }
    path.with_suffix(".new").write_text(json.dumps(state))
    path.with_suffix(".new").replace(path)


def main():
    path, run = Path(sys.argv.pop()), QApplication.exec

    def watch_and_run(application):
        timer = QTimer(application, interval=30)
        timer.timeout.connect(lambda: write_state(path))
        timer.start()
        return run()

    QApplication.exec = watch_and_run
    runpy.run_path(str(ROOT / "main.py"), run_name="__main__")


if __name__ == "__main__":
    main()

"""How the window feels: launch, the time from a gesture to its pictures, stalls and Cancel.

It uses the screen if there is one, and Qt's offscreen platform otherwise.
"""

import os
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from workloads import in_turns, make_frame, process, report, timed, write_csv

EMPTY = """
import os, pyqtgraph
from PySide6.QtWidgets import QApplication, QMainWindow
application, window = QApplication([]), None
window = QMainWindow(); window.setCentralWidget(pyqtgraph.PlotWidget()); window.resize(1366, 740); window.show()
application.processEvents(); window.repaint(); os._exit(0)
"""
OURS = """
import os, time, main
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
def until_it_answers(*_):
    window = next(each for each in QApplication.topLevelWidgets() if hasattr(each, "session"))
    QApplication.processEvents(); window.repaint()
    beats, first = [], time.perf_counter()
    heart = QTimer(interval=2, timeout=lambda: beats.append(time.perf_counter())); heart.start()
    while not (time.perf_counter() > first + 3 if WATCH else "workspace" in vars(window)):
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    print(max(b - a for a, b in zip([first, *beats], beats)), flush=True); os._exit(0)
from PySide6.QtCore import QEventLoop
QApplication.exec = until_it_answers
main.main([])
"""


class Watched:
    """The window, with a heartbeat whose longest gap is the longest stall."""

    def __init__(self):
        from PySide6.QtCore import QTimer

        from gui.app import create_application, show_window

        self.application = create_application()
        self.window = show_window(None)
        self.session = self.window.session
        self._heart = QTimer(self.window, interval=2)
        self._heart.timeout.connect(self._beat)
        self._heart.start()
        self._last, self._stall = time.perf_counter(), 0

    def _beat(self):
        now = time.perf_counter()
        self._last, self._stall = now, max(self._stall, now - self._last)

    def run_until(self, is_done):
        from PySide6.QtCore import QEventLoop

        while not is_done():
            self.application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def is_idle(self):
        workers = (self.session.worker, self.session.errands, self.session.lessons)
        return not (any(each.busy for each in workers))

    def do(self, gesture):
        """Seconds until everything is computed and painted, and the longest stall on the way."""
        from PySide6.QtCore import QEvent

        start = self._last = time.perf_counter()
        self._stall = 0
        gesture()
        self.run_until(self.is_idle)
        self.application.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # as the real event loop would
        self.application.processEvents()
        self.application.processEvents()
        self._beat()
        return time.perf_counter() - start, self._stall

    def open(self, path):
        chosen = time.perf_counter() + 2  # about as long as it takes to choose a file
        self.run_until(lambda: time.perf_counter() > chosen)
        if self.session.has_data:
            self.session.mark_saved(self.session.project, None)
        return self.do(lambda: self.window.opening.open_path(path, remember=False))


def launch():
    ours, theirs = in_turns(
        *(lambda code=code: timed(lambda: process(code))[0] for code in ("WATCH = 0" + OURS, EMPTY))
    )
    report("Launch, until the window answers with its plots loaded", ours, "an empty window with one plot", theirs)
    stalls = [float(process("WATCH = 1" + OURS).stdout) for _ in range(3)]
    report("Longest stall at the start, from the first frame on (median)", statistics.median(stalls))


def many_columns(app, folder):
    from estimation.model.edits import add_terms
    from estimation.model.spec import Model

    frame = make_frame(300, 5000).round(3)
    frame.to_csv(folder / "wide.csv", index=False)
    stall = app.open(folder / "wide.csv")[1]
    report("Longest stall while opening 5,000 columns", stall)
    every = [(name,) for name in frame.columns[1:]]
    stall = app.do(lambda: app.session.apply(add_terms(Model("y"), every)))[1]
    report("Longest stall after “Tick all” on them", stall)


def ticks(app, folder):
    from PySide6.QtCore import Qt

    from estimation.model.spec import Model

    make_frame(10_000, 10).to_csv(folder / "small.csv", index=False)
    app.open(folder / "small.csv")
    app.do(lambda: app.session.apply(Model("y", terms=tuple(f"x{place}" for place in range(10)))))
    item = app.window.workspace.model.predictors.list.topLevelItem(10)
    states = [Qt.CheckState.Unchecked, Qt.CheckState.Checked] * 10
    times = [app.do(lambda state=state: item.setCheckState(0, state))[0] for state in states]
    report("From a tick to three redrawn views, 10,000 × 10 (median)", statistics.median(times))


def dragging(app):
    results = app.window.workspace.results
    app.do(lambda: results.explore("Try a point"))
    board = results.explorer.board
    landscape = board.setting.ground.landscape
    places = (landscape.peak + landscape.errors * [step / 10 - 2, 1] for step in range(40))
    times = [app.do(lambda place=place: board.terrain.chosen.emit(place))[0] for place in places]
    report(
        "Dragging a point on the surface, 10,000 × 10 (median)",
        statistics.median(times),
        f"worst {1000 * max(times):.0f} ms",
    )
    app.do(results.show_all)


def a_million_rows(app, folder):
    from estimation.model.edits import remove_terms

    session, saving = app.session, app.window.saving
    stalls = {"opening and fitting": app.open(write_csv(folder / "tall.csv", 1_000_000).with_suffix(".json"))[1]}
    space = app.window.workspace

    def slide():
        moves = (lambda step=step: session.set_scenario_value("x0", step / 10) for step in range(20))
        return statistics.median(app.do(move)[0] for move in moves)

    report("Moving a scenario control at a million rows (median)", slide())
    app.do(lambda: space.show_tab(space.effects))
    report("The same with six effect curves (median)", slide())
    for name in ("data", "checks", "results"):
        stalls[f"showing {name}"] = app.do(lambda name=name: space.show_tab(getattr(space, name)))[1]
    stalls["refitting"] = app.do(lambda: session.apply(remove_terms(session.analysis.model, [("x19",)])))[1]
    session.path = folder / "tall.logitlab"
    stalls["saving the project"] = app.do(saving.save_project)[1]
    session.set(report=("paragraph", "table_one", "coefficients", "plots", "effects"))
    for kind in ("docx", "pdf", "xlsx"):
        stalls[f"writing {kind}"] = app.do(lambda kind=kind: saving.save_report(folder / f"report.{kind}"))[1]
    worst = max(stalls, key=stalls.get)
    report(
        "Longest stall at a million rows",
        stalls[worst],
        f"while {worst}; median {1000 * statistics.median(stalls.values()):.0f} ms",
    )

    def cancelled(gesture):
        gesture()
        deadline = time.perf_counter() + 0.15
        app.run_until(lambda: time.perf_counter() > deadline)
        assert session.worker.busy
        start, ended = time.perf_counter(), []
        session.cancel()
        session.worker.start(lambda: None, ended.append, print)  # runs only once the cancelled job has let go
        app.run_until(lambda: ended)
        return time.perf_counter() - start

    gestures = (
        lambda: session.set(compute=("profile_intervals",)),
        lambda: app.window.opening.load(session.analysis, False),
    )
    report("Cancel, until the worker is free (worst)", max(map(cancelled, gestures)))


@contextmanager
def watched_window():
    """With a folder that also takes its settings."""
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(XDG_CONFIG_HOME=name, XDG_DATA_HOME=name)
        if sys.platform == "linux" and not os.environ.get("DISPLAY"):
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        app = Watched()
        try:
            yield app, Path(name)
        finally:
            app.window.shut_down()


def main():
    with watched_window() as (app, folder):
        launch()
        ticks(app, folder)
        dragging(app)
        a_million_rows(app, folder)
        many_columns(app, folder)

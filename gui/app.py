"""Starting the application."""

import gc
import os
import sys
import traceback
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QObject, QThread, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from estimation import special
from estimation.report.document import Document
from gui.jobs import Collector
from gui.widgets.prompts import show_problem
from gui.window import MainWindow

_PAUSE_MS = 20  # for the empty window to be painted

# Qt would paint large pictures on several threads, and wait for ever for one that a cap on memory did not let start.
os.environ.setdefault("QT_NO_GUI_THREADPOOL", "1")


def create_application() -> QApplication:
    existing = QApplication.instance()
    application = existing if isinstance(existing, QApplication) else QApplication(sys.argv[:1])
    application.setOrganizationName("LogitLab")
    application.setApplicationName("LogitLab")
    application.setDesktopFileName("logitlab")
    application.setStyle("Fusion")
    # The window takes the interpreter lock for each event; it should not wait 5 ms for it behind the worker.
    sys.setswitchinterval(0.0005)
    if sys.excepthook is sys.__excepthook__:
        sys.excepthook = report_unexpected
    return application


def show_window(file: Path | None) -> MainWindow:
    # Later it would stall the window, and on another thread it crashes PySide, which sets up its types on first use.
    import gui.plots.plot  # noqa: F401

    window = MainWindow()
    Collector(window)
    room = window.screen().availableGeometry()
    if not window.is_placed and (room.width() <= 1440 or room.height() <= 800):
        window.resize(window.size().boundedTo(room.size()))
        window.showMaximized()
    else:
        window.show()
    if file:
        window.opening.open_path(file)
    _FileOpener(window)
    QTimer.singleShot(0 if file else _PAUSE_MS, window, partial(_warm_up, window))
    return window


def _warm_up(window: MainWindow) -> None:
    """Load what the first results will need, while the user is still choosing a file."""

    def load_libraries() -> None:
        import estimation.data.reading.files  # noqa: F401

        special.load()

    window.prepare_workspace()
    window.session.errands.run(load_libraries, lambda _: gc.freeze())


class _FileOpener(QObject):
    """macOS hands over a double-clicked file as an event, not as an argument."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        if sys.platform == "darwin" and (application := QApplication.instance()):
            application.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._window.opening.open_path(Path(event.file()))
        return False


def write_reports_offscreen(document: Document, paths: Sequence[Path]) -> None:
    from gui.exporting import write_report

    # On Windows the offscreen platform finds no fonts, and its own needs no screen.
    platform = [] if sys.platform == "win32" else ["-platform", "offscreen"]
    _ = QApplication.instance() or QApplication([sys.argv[0], *platform])
    for path in paths:
        write_report(document, path)


def report_unexpected(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    sys.__excepthook__(kind, error, trace)
    if QThread.isMainThread() and not isinstance(QApplication.activeModalWidget(), QMessageBox):
        message = "Something unexpected went wrong. Your work is still here, and Undo takes back the last change."
        show_problem(QApplication.activeWindow(), message, "".join(traceback.format_exception(error)))

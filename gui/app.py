"""Starting the application."""

import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QThread
from PySide6.QtWidgets import QApplication, QMessageBox

from estimation.report.document import Document
from gui.exporting import draw_figures, write_report
from gui.jobs import Collector
from gui.widgets.prompts import show_problem
from gui.window import MainWindow


def create_application() -> QApplication:
    existing = QApplication.instance()
    application = existing if isinstance(existing, QApplication) else QApplication(sys.argv[:1])
    application.setOrganizationName("LogitLab")
    application.setApplicationName("LogitLab")
    application.setStyle("Fusion")
    # The window takes the interpreter lock for each event; it should not wait 5 ms for it behind the worker.
    sys.setswitchinterval(0.0005)
    if sys.excepthook is sys.__excepthook__:
        sys.excepthook = report_unexpected
    return application


def show_window(file: Path | None) -> MainWindow:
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
    return window


def write_reports_offscreen(document: Document, paths: Sequence[Path]) -> None:
    application = QApplication.instance() or QApplication([sys.argv[0], "-platform", "offscreen"])
    images = draw_figures(document)
    for path in paths:
        write_report(document, images, path)
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def report_unexpected(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    sys.__excepthook__(kind, error, trace)
    if QThread.isMainThread() and not isinstance(QApplication.activeModalWidget(), QMessageBox):
        message = "Something unexpected went wrong. Your work is still here, and Undo takes back the last change."
        show_problem(QApplication.activeWindow(), message, "".join(traceback.format_exception(error)))

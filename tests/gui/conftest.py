import gc
import threading

import pytest
from driver import Driver
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication

from gui import recovery
from gui.app import create_application
from gui.window import MainWindow


@pytest.fixture
def launch(qtbot, tmp_path, monkeypatch):
    """Opens windows whose settings and autosaves stay in the test's own folder."""
    create_application()
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr(recovery, "_root", lambda: tmp_path / "recovery")
    windows = []
    gc.disable()  # as in the application: on a worker's thread the collector would free Qt's objects, and crash

    def new_window():
        windows.append(MainWindow())
        windows[-1].resize(1366, 740)  # the offscreen platform's screen is smaller than any laptop's
        windows[-1].show()
        windows[-1].activateWindow()
        qtbot.waitExposed(windows[-1])
        return Driver(windows[-1], qtbot, monkeypatch)

    yield new_window
    for window in windows:
        window.shut_down()
        window.hide()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    QApplication.clipboard().clear()
    gc.collect(0)
    gc.enable()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("worker")]


@pytest.fixture
def app(launch):
    return launch()


@pytest.fixture
def births(app):
    app.example("Low birth weight")
    return app

"""Unsaved work, kept in a folder that only the user can read until the application ends cleanly."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from estimation.data.dataset import Dataset
from estimation.errors import InputError
from estimation.project.analysis import read_analysis, write_analysis
from estimation.project.archive import read_project, write_project
from estimation.project.project import Project
from gui.jobs import Worker
from gui.session import Session

_DELAY_MS = 2000
_DATA, _CHOICES, _LOCK = "data.logitlab", "choices.json", "lock"


def _root() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation), "recovery")


def _locked(folder: Path) -> QLockFile | None:
    """None while another LogitLab that is still running holds the folder."""
    lock = QLockFile(str(folder / _LOCK))
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None


@dataclass(frozen=True)
class Leftover:
    """The autosave of an application that did not end cleanly."""

    folder: Path
    title: str
    saved_at: float
    lock: QLockFile

    def read(self) -> Project:
        return replace(read_project(self.folder / _DATA), analysis=read_analysis(self.folder / _CHOICES))

    def discard(self) -> None:
        self.lock.unlock()
        shutil.rmtree(self.folder, ignore_errors=True)


def find_leftovers() -> list[Leftover]:
    found = []
    for folder in _root().glob("*/"):
        if lock := _locked(folder):
            try:
                title = read_analysis(folder / _CHOICES).title
                found.append(Leftover(folder, title, (folder / _CHOICES).stat().st_mtime, lock))
            except InputError:  # it ended before there was anything whole to recover
                Leftover(folder, "", 0, lock).discard()
    return sorted(found, key=lambda each: -each.saved_at)


class Autosave(QObject):
    """The data are written once, and after that only the choices."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.worker = Worker(self)
        self.timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self.timer.timeout.connect(self._write)
        self.written: Project | None = None
        self.problem = ""
        self._folder: Path | None = None
        self._lock: QLockFile | None = None
        self._data: tuple[Dataset, Dataset | None] | None = None
        self._inherited: Leftover | None = None
        session.changed.connect(self._schedule)

    def inherit(self, leftover: Leftover) -> None:
        """Recovered work keeps its old copy until there is a new one."""
        self._inherited = leftover

    def close(self) -> None:
        self.timer.stop()
        self.worker.close()
        self._remove()

    def _schedule(self) -> None:
        session = self._session
        wanted = session.project if session.has_data and session.has_unsaved_changes else None
        if wanted != self.written and not self.timer.isActive() and not self.worker.busy:
            self.timer.start()

    def _write(self) -> None:
        if not self._session.has_unsaved_changes:
            self._remove()
            return
        project = self._session.project
        try:
            if self._folder is None:
                _root().mkdir(parents=True, exist_ok=True)
                self._folder = Path(mkdtemp(dir=_root()))  # readable by its owner alone
                self._lock = _locked(self._folder)
        except OSError as error:
            self._fail(InputError(str(error.strerror)))
            return
        folder, has_data = self._folder, (project.source, project.other) == self._data

        def write() -> Project:
            if not has_data:
                (folder / _CHOICES).unlink(missing_ok=True)
                write_project(project, folder / _DATA, private=True)
            write_analysis(project.analysis, folder / _CHOICES, private=True)
            return project

        self.worker.start(write, self._note, self._fail)

    def _note(self, project: Project) -> None:
        self.written, self._data, self.problem = project, (project.source, project.other), ""
        self._drop_inherited()
        self._schedule()

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        self.written, self._data = self._session.project, None
        if not self.problem:
            self.problem = f"Work cannot be saved automatically, so save it yourself. {error}"
            self._session.errands.failed.emit(InputError(self.problem))

    def _drop_inherited(self) -> None:
        if self._inherited:
            self._inherited.discard()
        self._inherited = None

    def _remove(self) -> None:
        self._drop_inherited()
        if self._lock:
            self._lock.unlock()
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        self.written = self._folder = self._lock = self._data = None

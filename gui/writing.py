"""Writing a file on a worker, once it is clear that nothing will be lost by it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from estimation.errors import InputError
from estimation.files import KnownFiles, require_other_file, require_replaceable
from estimation.project.analysis import DataSource
from gui.errands import Errands, Kind


class Writing(QObject):
    saved = Signal(object)  # (the path of any file that was written, a remark on it)

    def __init__(self, errands: Errands, sources: Callable[[], tuple[DataSource | None, ...]]) -> None:
        super().__init__(errands)
        self._errands, self._sources = errands, sources
        self.files = KnownFiles()

    def may_write(self, path: Path, other_source: DataSource | None = None) -> bool:
        try:
            for source in filter(None, (*self._sources(), other_source)):
                require_other_file(path, source.path)
            require_replaceable(path, self.files)
        except InputError as error:
            self._errands.failed.emit(error)
            return False
        return True

    def save(
        self,
        path: Path,
        write: Callable[[], str | None],
        then: Callable[[], None] | None = None,
        remark: str = "",
        kind: Kind = "export",
    ) -> None:
        """`write` may return a remark of its own."""

        def done(own_remark: str | None) -> None:
            self.saved.emit((path, own_remark or remark))
            if then:
                then()

        if self.may_write(path):
            self._errands.run(write, done, kind=kind, path=path)

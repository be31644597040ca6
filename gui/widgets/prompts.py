"""The standard questions: which file, what name, and word that a file could not be read or written."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from estimation.data.reading.options import FILE_KINDS


def show_problem(parent: QWidget | None, message: str, details: str = "") -> None:
    box = QMessageBox(QMessageBox.Icon.Warning, "LogitLab", message, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDetailedText(details)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def ask_data_file(parent: QWidget, title: str, own_kinds: bool = False) -> Path | None:
    kinds = FILE_KINDS | ({"LogitLab project": (".logitlab",), "LogitLab analysis": (".json",)} if own_kinds else {})
    kinds = {"Data files": tuple(suffix for suffixes in kinds.values() for suffix in suffixes), **kinds}
    filters = [f"{name} ({' '.join('*' + suffix for suffix in suffixes)})" for name, suffixes in kinds.items()]
    name, _ = QFileDialog.getOpenFileName(
        parent,
        title,
        _folder(),
        ";;".join([*filters, "All files (*)"]),
        options=QFileDialog.Option.HideNameFilterDetails,
    )
    return _remembered(name)


def ask_save_file(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` leads from a plain name to a suffix, which a typed name gets if it lacks one."""
    filters = {f"{name} (*{suffix})": suffix for name, suffix in kinds.items()}
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(Path(_folder(), stem)), ";;".join(filters))
    path = _remembered(name)
    if path is None or path.suffix.lower() in map(str.lower, kinds.values()):
        return path
    path = path.with_name(path.name + filters.get(chosen, next(iter(kinds.values()))))
    return path if may_replace(parent, path) else None  # the dialog asked only about the name as typed


def may_replace(parent: QWidget, path: Path) -> bool:
    if not path.exists():
        return True
    box = QMessageBox(QMessageBox.Icon.Question, "LogitLab", f"{path.name} already exists. Replace it?", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.No)
    box.setDefaultButton(QMessageBox.StandardButton.No)
    return box.exec() == QMessageBox.StandardButton.Yes


def recent_files() -> list[Path]:
    return [Path(name) for name in str(QSettings().value("recent", "")).splitlines()]


def remember_file(path: Path) -> None:
    QSettings().setValue("recent", "\n".join(map(str, list(dict.fromkeys([path, *recent_files()]))[:8])))


def _folder() -> str:
    return str(QSettings().value("folder", str(Path.home())))


def _remembered(name: str) -> Path | None:
    if not name:
        return None
    QSettings().setValue("folder", str(Path(name).parent))
    return Path(name)

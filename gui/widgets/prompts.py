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


def ask_data_file(parent: QWidget, title: str, analyses: bool = False) -> Path | None:
    kinds = FILE_KINDS | ({"LogitLab analysis": (".json",)} if analyses else {})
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
    if path is None or path.suffix.lower() in kinds.values():
        return path
    path = path.with_name(path.name + filters.get(chosen, next(iter(kinds.values()))))
    # The dialog has only asked about the name as it was typed.
    if path.exists():
        box = QMessageBox(QMessageBox.Icon.Question, title, f"{path.name} already exists. Replace it?", parent=parent)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.No)
        box.setDefaultButton(QMessageBox.StandardButton.No)
        if box.exec() != QMessageBox.StandardButton.Yes:
            return None
    return path


def _folder() -> str:
    return str(QSettings().value("folder", str(Path.home())))


def _remembered(name: str) -> Path | None:
    if not name:
        return None
    QSettings().setValue("folder", str(Path(name).parent))
    return Path(name)

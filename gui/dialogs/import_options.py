"""How a file is to be read, with a live preview of its first rows."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from estimation.data.reading.options import spell_lines, typed_lines
from estimation.errors import InputError, Notice
from estimation.project.analysis import DataSource
from gui.jobs import Worker
from gui.widgets.basics import label, named, row
from gui.widgets.data_grid import DataGrid
from gui.widgets.fields import Picker
from gui.widgets.form import FormDialog
from gui.widgets.veil import Veil

_SEPARATORS = {"Comma": ",", "Semicolon": ";", "Tab": "\t", "Bar |": "|"}
_DECIMALS = {"Point (1.5)": ".", "Comma (1,5)": ","}
_ENCODINGS = {
    "Windows-1252 (Western)": "cp1252",
    "UTF-16": "utf-16",
    "UTF-8": None,
    "Windows-1250 (Central European)": "cp1250",
    "Windows-1251 (Cyrillic)": "cp1251",
    "Windows-1253 (Greek)": "cp1253",
    "Windows-1254 (Turkish)": "cp1254",
    "Windows-1255 (Hebrew)": "cp1255",
    "Windows-1256 (Arabic)": "cp1256",
    "Mac Roman": "mac_roman",
    "Shift JIS (Japanese)": "cp932",
    "GB 18030 (Chinese)": "gb18030",
    "Big5 (Chinese)": "cp950",
    "Korean": "cp949",
}


def _read_preview(source: DataSource) -> tuple[Any, tuple[str, ...]]:
    """The preview, or the reason why there is none; and the sheets."""
    from estimation.data.reading.files import preview, sheet_names

    try:
        found = preview(Path(source.path) if source.path else source.pasted or "", source)
    except InputError as error:
        with suppress(InputError):
            return error, sheet_names(Path(source.path)) if source.path else ()
        return error, ()
    return found, found.sheets


class ImportDialog(FormDialog):
    def __init__(self, parent: QWidget, source: DataSource, problem: InputError | None = None) -> None:
        super().__init__(parent, f"Import options: {source.title}", confirm="Read the data")
        self._source, self._problem = source, problem
        self.separator = Picker("Separator", [("Automatic", None), *_SEPARATORS.items()], letters=16)
        self.decimal = Picker("Decimal mark", [("Automatic", None), *_DECIMALS.items()], letters=16)
        given = (
            [(source.encoding, source.encoding)]
            if source.encoding and source.encoding not in _ENCODINGS.values()
            else []
        )
        self.encoding = Picker("Encoding", [*_ENCODINGS.items(), *given], letters=20)
        self.sheet = Picker("Sheet", letters=20)
        self.header = named(QSpinBox(minimum=-1, maximum=10000), "Header row")
        self.header.setSpecialValueText("Automatic")
        self.header.setToolTip("The line that holds the names of the columns; 0 if there is none")
        self.header.setValue(-1 if source.header_row is None else source.header_row)
        self.missing = named(
            QLineEdit("; ".join(source.missing), placeholderText="such as: unknown; -99"), "Missing words"
        )
        self.keep = named(QLineEdit(spell_lines(source.keep_rows), placeholderText="such as: 2; 190"), "Rows to keep")
        self.keep.setToolTip("Rows that were skipped as units, totals or notes, by the numbers in the note on them")
        for picker, value in (
            (self.separator, source.separator),
            (self.decimal, source.decimal),
            (self.encoding, source.encoding),
        ):
            picker.show_value(value)
        forms = QFormLayout(), QFormLayout()
        for form in forms:
            form.setVerticalSpacing(8)
        for place, control in enumerate(
            (self.separator, self.decimal, self.header, self.keep, self.encoding, self.sheet, self.missing)
        ):
            forms[place // 4].addRow(label(control.accessibleName()), control)
        self.grid, self._found = DataGrid("Preview"), label(role="muted")
        self._veil = Veil(self.grid)
        self.body.addLayout(row((forms[0], 1), (forms[1], 1), spacing=24))
        self.body.addWidget(self._found)
        self.body.addWidget(self.grid, 1)
        self.resize(820, 540)

        self._worker = Worker(self)
        self.finished.connect(self._worker.close)
        for signal in (
            self.separator.picked,
            self.decimal.picked,
            self.encoding.picked,
            self.sheet.picked,
            self.header.valueChanged,
            self.missing.textChanged,
            self.keep.textChanged,
        ):
            signal.connect(self._preview)
        self._preview()

    def source(self) -> DataSource:
        return replace(
            self._source,
            separator=self.separator.value,
            decimal=self.decimal.value,
            encoding=self.encoding.value,
            sheet=self.sheet.value if self.sheet.count() else self._source.sheet,
            header_row=None if self.header.value() < 0 else self.header.value(),
            missing=tuple(filter(None, map(str.strip, self.missing.text().split(";")))),
            keep_rows=typed_lines(self.keep.text()),
        )

    def _preview(self) -> None:
        self._veil.cover()
        try:
            source = self.source()
        except InputError as error:
            self._worker.cancel()
            self.confirm.setEnabled(False)
            self.notices.show_notices([], error)
            return
        self._worker.start(lambda: _read_preview(source), self._show, self._fail)

    def _show(self, outcome: tuple[Any, tuple[str, ...]]) -> None:
        found, sheets = outcome
        chosen = self.source()
        self._veil.lift()
        self.sheet.show_options(
            [("First with data", None), *((name, name) for name in sheets)] if sheets else [], chosen.sheet
        )
        self.sheet.setEnabled(bool(sheets))
        for control in (self.separator, self.encoding):
            control.setEnabled(not sheets)
        self.confirm.setEnabled(not isinstance(found, InputError))
        if isinstance(found, InputError):
            self.grid.show_table(None)
            self._found.clear()
            self.notices.show_notices([], found)
            return
        self.grid.show_table(found.table)
        # The problem that opened this dialog may lie beyond the rows of the preview.
        self.notices.show_notices(
            [Notice(note) for note in found.table.notes], self._problem if chosen == self._source else None
        )
        decided = found.options
        parts = [
            f"separator: {name.lower()}"
            for name, mark in _SEPARATORS.items()
            if mark == decided.separator and not sheets
        ]
        parts += [f"decimal mark: {name.lower()}" for name, mark in _DECIMALS.items() if mark == decided.decimal]
        parts += [f"names in row {decided.header_row}"] if decided.header_row else []
        self._found.setText(" · ".join(["The first rows", *parts]))

    def _fail(self, error: Exception) -> None:
        raise error

"""How a file is to be read, with a live preview of its first rows."""

import math
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtGui import QCursor, QKeySequence, QShortcut
from PySide6.QtWidgets import QFormLayout, QLineEdit, QMenu, QSpinBox, QStackedWidget, QTableView, QWidget

from estimation.data.reading.options import spell_lines, typed_lines
from estimation.data.table import Table
from estimation.errors import Concern, InputError, Notice
from estimation.project.analysis import DataSource
from gui.jobs import Worker
from gui.widgets.basics import ElidedLabel, add_action, label, named, row, switch
from gui.widgets.data_grid import DataGrid
from gui.widgets.fields import Picker
from gui.widgets.form import FormDialog
from gui.widgets.veil import Veil

_SEPARATORS = {"Comma": ",", "Semicolon": ";", "Tab": "\t", "Bar |": "|", "Spaces": " "}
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


def _read_plainly(source: DataSource) -> Table | None:
    from estimation.data.reading.files import plain_rows

    with suppress(InputError):  # the other preview says why
        return plain_rows(Path(source.path) if source.path else source.pasted or "", source)
    return None


class _RowBox(QSpinBox):
    def __init__(self, name: str, line: int | None, lowest: int = 1) -> None:
        super().__init__(minimum=lowest - 1, maximum=2**31 - 1)
        self.setAccessibleName(name)
        self.setSpecialValueText("Automatic")
        self.show_line(line)

    @property
    def line(self) -> int | None:
        return None if self.value() == self.minimum() else self.value()

    def fixup(self, text: str) -> str:
        return text if text.strip() else self.specialValueText()

    def show_line(self, line: int | None) -> None:
        self.setValue(self.minimum() if line is None else line)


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
        self.header = _RowBox("Header row", source.header_row, lowest=0)
        self.header.setToolTip("The line that holds the names of the columns; 0 if there is none")
        self.first, self.last = _RowBox("First row", source.first_row), _RowBox("Last row", source.last_row)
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
            (
                self.header,
                self.first,
                self.last,
                self.keep,
                self.separator,
                self.decimal,
                self.encoding,
                self.sheet,
                self.missing,
            )
        ):
            forms[place >= 4].addRow(label(control.accessibleName()), control)
        self.grid, self._found = DataGrid("Preview"), ElidedLabel(role="muted")
        self._veil = Veil(self.grid)
        self.body.addLayout(row((forms[0], 1), (forms[1], 1), spacing=24))
        self.plain, self._plain_of = DataGrid("Rows of the file"), tuple[object, ...]()
        self.plain.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.plain.view.clicked.connect(lambda index: self._offer_roles(index, QCursor.pos()))
        QShortcut(QKeySequence("Space"), self.plain.view, self._offer_by_key, context=Qt.ShortcutContext.WidgetShortcut)
        self.views, pages = switch("Preview of", "As it will be read", "As it is in the file"), QStackedWidget()
        for page in (self.grid, self.plain):
            pages.addWidget(page)
        self.views.setCurrentIndex(int(problem is not None or source.last_row is not None))
        self.views.currentChanged.connect(pages.setCurrentIndex)
        pages.setCurrentIndex(self.views.currentIndex())
        self.body.addLayout(row(self.views, (self._found, 1), spacing=14))
        self.body.addWidget(pages, 1)
        self.resize(860, 620)

        self._worker = Worker(self)
        self.finished.connect(self._worker.close)
        for signal in (
            self.separator.picked,
            self.decimal.picked,
            self.encoding.picked,
            self.sheet.picked,
            self.header.valueChanged,
            self.first.valueChanged,
            self.last.valueChanged,
            self.views.currentChanged,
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
            header_row=self.header.line,
            first_row=self.first.line,
            last_row=self.last.line,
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
        splitting, cells = (source.separator, source.encoding, source.sheet), self.plain.model.table
        is_due = self.views.currentIndex() == 1 and splitting != self._plain_of

        def show(outcome: tuple[Any, tuple[str, ...], Table | None]) -> None:
            self._plain_of = splitting if is_due else self._plain_of
            self._show(*outcome)

        self._worker.start(
            lambda: (*_read_preview(source), _read_plainly(source) if is_due else cells), show, self._fail
        )

    def _offer_by_key(self) -> None:
        view = self.plain.view
        if (index := view.currentIndex()).isValid():
            self._offer_roles(index, view.viewport().mapToGlobal(view.visualRect(index).bottomLeft()))

    def _offer_roles(self, index: QModelIndex, at: QPoint) -> None:
        assert self.plain.model.table
        line, menu = self.plain.model.table.row_number(index.row()), QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for text, box in (
            ("The names of the columns", self.header),
            ("The first row of data", self.first),
            ("The last row of data", self.last),
        ):
            add_action(menu, text, partial(box.show_line, None if box.line == line else line), box.line == line)
        menu.popup(at)

    def _show_cells(self, cells: Table | None, header: int | None) -> None:
        first, last = self.first.line or (header or 0) + 1, self.last.line or math.inf
        self.plain.model.row_role = lambda line: (
            "names" if line == header else "" if first <= line <= last else "skipped"
        )
        if cells is not self.plain.model.table:
            self.plain.show_table(cells)
            if cells and cells.source_rows is not None and self.last.line:
                near = self.plain.model.index(int(cells.source_rows[:-1].searchsorted(self.last.line)), 0)
                self.plain.view.scrollTo(near, QTableView.ScrollHint.PositionAtCenter)
        self.plain.view.viewport().update()
        if self.views.currentIndex() == 1:
            self._found.setText("Click the row with the names, or the first or last row of data." if cells else "")

    def _show(self, found: Any, sheets: tuple[str, ...], cells: Table | None) -> None:
        self._show_reading(found, sheets)
        self._show_cells(cells, self.header.line if isinstance(found, InputError) else found.options.header_row)

    def _show_reading(self, found: Any, sheets: tuple[str, ...]) -> None:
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
        notices = [Notice(note) for note in found.table.notes]
        if chosen.last_row and chosen.last_row == self._source.last_row:
            notices.append(
                Concern(f"Reading stops after row {chosen.last_row:,}. Check that the data still end there.")
            )
        self.notices.show_notices(notices, self._problem if chosen == self._source else None)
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

"""Excel and OpenDocument workbooks, as rows for the same layout and typing rules as text files."""

import datetime
import math
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import BinaryIO

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from estimation.data.reading import limits
from estimation.data.reading.layout.source import Cell, Part, Row, Source
from estimation.data.table import find_name
from estimation.errors import ImportOptionsError, InputError
from estimation.phrases import listed, quoted
from estimation.progress import report

_CELL_BYTES = 32  # a sheet is held as a full rectangle, empty cells included
_CELLS_IN_PART = 50_000
_EDGE_ROWS = 150
_SMALLER_WORKBOOK = (
    "Save the sheet as CSV, which needs far less, or delete the rows and columns that lie beyond the table."
)
_DIMENSION = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,7})"')


class Workbook:
    def __init__(self, stream: BinaryIO) -> None:
        report("Opening the workbook")
        limits.check_memory(_memory_needed(stream), _SMALLER_WORKBOOK)
        stream.seek(0)
        try:
            self._book = CalamineWorkbook.from_filelike(stream)
        except PasswordError as error:
            raise InputError("The workbook is protected by a password. Save a copy without one.") from error
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = tuple(sheet.name for sheet in sheets)
        self._visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def open_sheet(self, wanted: str | None) -> tuple[str, Source]:
        """The named sheet, or else the first visible one that is more than a cover or a page of notes."""
        if wanted is None:
            sheet = self._likeliest_sheet()
        elif (place := find_name(wanted, self.sheets)) is not None:
            sheet = self._load(self.sheets[place])
        else:
            names = listed([quoted(name) for name in self.sheets])
            raise ImportOptionsError(f"The workbook has no sheet named {quoted(wanted)}. It has {names}.")
        if sheet is None or not sheet.height:
            if wanted is None:
                raise InputError("The workbook is empty.")
            raise ImportOptionsError(f"The sheet {quoted(wanted)} is empty. Choose another sheet.")
        return sheet.name, Source(partial(_parts, sheet), sheet.height, "row")

    def _load(self, name: str) -> CalamineSheet:
        return self._book.get_sheet_by_name(name, load_merged_cells=False)

    def _likeliest_sheet(self) -> CalamineSheet | None:
        largest = None
        for name in self._visible or self.sheets:
            sheet = self._load(name)
            if sheet.width > 1 and sheet.height > 10:
                return sheet
            if largest is None or sheet.width * sheet.height > 2 * largest.width * largest.height:
                largest = sheet
        return largest


def _memory_needed(stream: BinaryIO) -> int:
    """Judged before anything is unpacked, since the workbook library ends the process if memory runs out."""
    if not zipfile.is_zipfile(stream):
        return 10 * stream.seek(0, 2)
    with zipfile.ZipFile(stream) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith((".xml", ".bin"))]
        unpacked = sum(member.file_size for member in members)
        limits.check_size(unpacked, "Unpacked, the workbook")
        cells = 0
        for member in members:
            with archive.open(member) as content:
                corner = _DIMENSION.search(content.read(2048))
            if corner:
                width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                cells = max(cells, width * int(corner[2]))
    return 2 * unpacked + _CELL_BYTES * cells


def _parts(sheet: CalamineSheet) -> Iterator[Part]:
    # The library starts at the sheet's first row, however far down the first cell is.
    height = (sheet.end or (0, 0))[0] + 1
    size = max(_EDGE_ROWS, _CELLS_IN_PART // sheet.width)
    remaining, done = sheet.iter_rows(), 0
    while done < height:
        count = size if height - done >= size + _EDGE_ROWS else height - done
        rows = [
            Row(line, [value if type(value) is str else _cell(value) for value in values])
            for line, values in enumerate(islice(remaining, count), done + 1)
        ]
        done += count
        yield Part(rows.copy, done / height, done == height)


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | int) and math.isfinite(value):
        return float(value)
    if isinstance(value, datetime.datetime) and value.year < 9999:
        # A moment is stored as a fraction of a day, which can fall just short of its second.
        return (value + datetime.timedelta(milliseconds=500)).isoformat(" ", "seconds")
    return str(value)

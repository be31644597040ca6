"""Excel and OpenDocument workbooks, as rows for the same layout and typing rules as text files."""

import datetime
import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from estimation.data.reading.formats.workbook_checks import check_calculated, check_room, is_locked
from estimation.data.reading.layout.source import Cell, Part, Row, Source
from estimation.data.table import find_name
from estimation.errors import ImportOptionsError, InputError
from estimation.phrases import listed, quoted
from estimation.progress import report

_CELLS_IN_PART = 50_000
_EDGE_ROWS = 150


class Workbook:
    def __init__(self, stream: BinaryIO) -> None:
        report("Opening the workbook")
        check_room(stream)
        self._stream = stream
        stream.seek(0)
        try:
            self._book = CalamineWorkbook.from_filelike(stream)
        except CalamineError as error:
            if not (isinstance(error, PasswordError) or is_locked(stream)):
                raise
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
        check_calculated(self._stream, sheet.name)
        return sheet.name, Source(partial(_parts, sheet), sheet.height, "row")

    def _load(self, name: str) -> CalamineSheet:
        try:
            return self._book.get_sheet_by_name(name, load_merged_cells=True)
        except MergedCellsNotSupported:  # in .ods and .xlsb files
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


def _merges(sheet: CalamineSheet) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    with suppress(CalamineError):  # where the format has none to load
        return sheet.merged_cell_ranges or []
    return []


def _with_merges_filled(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """A cell that is merged down one column holds for each of its rows."""
    left = (sheet.start or (0, 0))[1]
    starts: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for (top, first), (bottom, last) in _merges(sheet):
        if first == last and bottom > top and 0 <= first - left < sheet.width:
            starts[top].append((first - left, bottom))
    running: dict[int, tuple[Any, int]] = {}
    for row, values in enumerate(sheet.iter_rows()):
        running = {place: each for place, each in running.items() if row <= each[1]}
        for place, (value, _) in running.items():
            values[place] = value
        running |= {place: (values[place], bottom) for place, bottom in starts.get(row, ())}
        yield values


def _parts(sheet: CalamineSheet) -> Iterator[Part]:
    # The library starts at the sheet's first row, however far down the first cell is.
    height = (sheet.end or (0, 0))[0] + 1
    size = max(_EDGE_ROWS, _CELLS_IN_PART // sheet.width)
    remaining, done = _with_merges_filled(sheet), 0
    while done < height:
        count = size if height - done >= size + _EDGE_ROWS else height - done
        rows = [
            Row(line, [value if type(value) is str else _cell(value) for value in values])
            for line, values in enumerate(islice(remaining, count), done + 1)
        ]
        done += count
        yield Part(rows.copy, done / height, done == height, done + 1)


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | int) and math.isfinite(value):
        return float(value)
    if isinstance(value, datetime.datetime) and value.year < 9999:
        # A moment is stored as a fraction of a day, which can fall just short of its second.
        return (value + datetime.timedelta(milliseconds=500)).isoformat(" ", "seconds")
    return str(value)

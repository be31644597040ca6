"""Saving a table of data as CSV or as an Excel workbook, with text that stays text."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from estimation.data.levels import as_categories
from estimation.data.reading.apostrophes import inert, restored
from estimation.data.table import Column, DateColumn, NumberColumn, Table, TextColumn
from estimation.errors import InputError
from estimation.files import replacing
from estimation.progress import report
from estimation.report.writers.workbook import workbook, write_text

_EXCEL_ROWS, _EXCEL_COLUMNS = 1_048_575, 16_384
_CELLS_AT_ONCE = 200_000


def save_table(table: Table, path: Path) -> None:
    is_workbook = path.suffix.lower() == ".xlsx"
    if is_workbook and (len(table) > _EXCEL_ROWS or len(table.columns) > _EXCEL_COLUMNS):
        raise InputError(f"An Excel sheet holds {_EXCEL_ROWS:,} rows and {_EXCEL_COLUMNS:,} columns. Save as CSV.")
    with replacing(path) as stream:
        (_write_workbook if is_workbook else write_csv)(table, stream)


def write_csv(table: Table, stream: BinaryIO, mark: bool = True) -> None:
    import pyarrow as pa
    from pyarrow import compute, csv

    def array(column: Column) -> Any:
        if isinstance(column, TextColumn):
            levels = pa.array([inert(level) for level in column.levels], pa.string())
            return pa.DictionaryArray.from_arrays(pa.array(column.codes, mask=column.missing()), levels)
        values = pa.array(column.values, mask=column.missing())
        if isinstance(column, DateColumn):
            return (
                values if _has_times(column) else pa.array(column.values.astype("datetime64[D]"), mask=column.missing())
            )
        with suppress(pa.ArrowInvalid):
            values = values.cast(pa.int64())  # whole numbers would otherwise get exponents
        if column.stray is not None:
            return compute.coalesce(values.cast(pa.string()), array(column.stray).dictionary_decode())
        return values

    whole = pa.table([array(column) for column in table.columns], names=[inert(name) for name in table.names])
    stream.write("\ufeff".encode() * mark)  # without the mark, Excel garbles letters outside ASCII
    size = _CELLS_AT_ONCE // len(table.columns) + 1
    with csv.CSVWriter(stream, whole.schema) as writer:
        for start in range(0, len(table), size):
            report("Saving", start / len(table))
            writer.write(whole.slice(start, size))


def _has_times(column: DateColumn) -> bool:
    return not np.array_equal(column.values.astype("datetime64[D]"), column.values, equal_nan=True)


def _for_workbook(texts: Sequence[str]) -> tuple[str, ...]:
    """A workbook's text is never a formula, so it gets apostrophes only where reading would take its own off."""
    return tuple(texts if restored(texts) == list(texts) else map(inert, texts))


def _with_workbook_texts(column: Column) -> Column:
    if isinstance(column, TextColumn):
        used = as_categories(column)
        return replace(used, levels=_for_workbook(used.levels))
    if isinstance(column, NumberColumn) and column.stray is not None:
        return replace(column, stray=as_categories(_with_workbook_texts(column.stray)))
    return column


def _write_workbook(table: Table, stream: BinaryIO) -> None:
    columns = [_with_workbook_texts(column) for column in table.columns]
    has_times = [isinstance(column, DateColumn) and _has_times(column) for column in columns]
    with workbook(stream, row_by_row=True) as book:
        bold = book.add_format({"bold": True})
        day, moment = (book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for place, name in enumerate(_for_workbook(table.names)):
            sheet.set_column(place, place, min(max(len(name) + 2, 20 if has_times[place] else 11), 40))
            write_text(sheet, 0, place, name, bold)
        for row in range(len(table)):
            if row % 200 == 0:
                report("Saving", row / len(table))
            for place, column in enumerate(columns):
                if isinstance(column, NumberColumn) and np.isfinite(column.values[row]):
                    sheet.write_number(row + 1, place, column.values[row])
                elif isinstance(column, DateColumn) and column.values[row] >= np.datetime64("1900-03-01"):
                    sheet.write_datetime(row + 1, place, column.values[row].item(), moment if has_times[place] else day)
                elif text := column.cell(row):
                    write_text(sheet, row + 1, place, text)

"""Saving a table of data as CSV or as an Excel workbook, with text that stays text."""

from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from estimation.data.table import Column, DateColumn, NumberColumn, Table, TextColumn
from estimation.errors import InputError
from estimation.files import replacing
from estimation.progress import report
from estimation.report.table import inert

_EXCEL_ROWS, _EXCEL_COLUMNS = 1_048_575, 16_384
_CELLS_AT_ONCE = 200_000


def save_table(table: Table, path: Path) -> None:
    workbook = path.suffix.lower() == ".xlsx"
    if workbook and (len(table) > _EXCEL_ROWS or len(table.columns) > _EXCEL_COLUMNS):
        raise InputError(f"An Excel sheet holds {_EXCEL_ROWS:,} rows and {_EXCEL_COLUMNS:,} columns. Save as CSV.")
    with replacing(path) as stream:
        (_write_workbook if workbook else write_csv)(table, stream)


def write_csv(table: Table, stream: BinaryIO, mark: bool = True) -> None:
    import pyarrow as pa
    from pyarrow import compute, csv

    def array(column: Column) -> Any:
        if isinstance(column, TextColumn):
            levels = pa.array([inert(level) for level in column.levels], pa.string())
            return pa.DictionaryArray.from_arrays(pa.array(column.codes, mask=column.missing()), levels)
        values = pa.array(column.values, mask=column.missing())
        if isinstance(column, DateColumn):
            days = column.values.astype("datetime64[D]")
            return pa.array(days, mask=column.missing()) if np.array_equal(days, column.values, True) else values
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


def _write_workbook(table: Table, stream: BinaryIO) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(stream, {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for place, name in enumerate(table.names):
            sheet.set_column(place, place, min(max(len(name) + 2, 11), 40))
            sheet.write_string(0, place, name, book.add_format({"bold": True}))
        for row in range(len(table)):
            if row % 200 == 0:
                report("Saving", row / len(table))
            for place, column in enumerate(table.columns):
                if isinstance(column, NumberColumn) and np.isfinite(column.values[row]):
                    sheet.write_number(row + 1, place, column.values[row])
                elif isinstance(column, DateColumn) and column.values[row] >= np.datetime64("1900-03-01"):
                    sheet.write_datetime(row + 1, place, column.values[row].item())
                elif text := column.cell(row):
                    sheet.write_string(row + 1, place, text)

"""Open a file of any supported kind, or pasted text, as a table."""

import io
import stat
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, TypeVar

import numpy as np
from msgspec import structs

from estimation import memory
from estimation.data.reading import limits
from estimation.data.reading.formats.delimited import open_text
from estimation.data.reading.kinds import identified
from estimation.data.reading.layout.assembly import read_grid
from estimation.data.reading.layout.bounds import rows_at_the_ends
from estimation.data.reading.layout.source import Source
from estimation.data.reading.options import ImportOptions
from estimation.data.table import Table, TextColumn
from estimation.errors import InputError
from estimation.phrases import listed, quoted
from estimation.progress import Cancelled, Monitor, current_monitor, monitored

Result = TypeVar("Result")

PREVIEW_ROWS = 100
_PLAIN_COLUMNS = 100
_LEAST_MEMORY = 100e6


@dataclass(frozen=True)
class Preview:
    table: Table  # the first rows
    options: ImportOptions  # as given, with what the file decided filled in
    sheets: tuple[str, ...] = ()


def read_file(path: Path, options: ImportOptions) -> Table:
    return _guarded(path, lambda stream, kind: _read(stream, kind, options, None)).table


def read_pasted(text: str, options: ImportOptions) -> Table:
    return _guarded(text, lambda stream, kind: _read(stream, kind, options, None)).table


def preview(source: Path | str, options: ImportOptions) -> Preview:
    """The start of a file, or of pasted text, as the options would read it."""
    return _guarded(source, lambda stream, kind: _read(stream, kind, options, PREVIEW_ROWS))


def plain_rows(source: Path | str, options: ImportOptions) -> Table | None:
    """The cells as they stand, under the numbers of their lines. None for a format that marks its own table."""

    def cells(stream: BinaryIO, kind: str) -> Table | None:
        if kind.startswith(("Parquet", "SPSS", "Stata", "SAS")):
            return None
        rows = rows_at_the_ends(_grid(stream, kind, options)[0])
        width = min(max(len(row.cells) for row in rows), _PLAIN_COLUMNS)
        texts = zip(*(row.padded(width).texts()[:width] for row in rows), strict=True)
        codes = np.arange(len(rows), dtype=np.int32)
        columns = tuple(TextColumn(str(place), codes, cells) for place, cells in enumerate(texts, 1))
        return Table(columns, source_rows=np.array([row.line - 1 for row in rows]))

    return _guarded(source, cells)


def sheet_names(path: Path) -> tuple[str, ...]:
    """The sheets to choose from even when the chosen one has no preview; none unless it is a workbook."""

    def names(stream: BinaryIO, kind: str) -> tuple[str, ...]:
        from estimation.data.reading.formats.workbooks import Workbook

        return Workbook(stream).sheets if kind == "workbook" else ()

    return _guarded(path, names)


def _read(stream: BinaryIO, kind: str, options: ImportOptions, most_rows: int | None) -> Preview:
    if kind == "Parquet":
        from estimation.data.reading.formats.parquet import read_parquet

        return Preview(read_parquet(stream, options, most_rows), options)
    if kind.startswith(("SPSS", "Stata", "SAS")):
        from estimation.data.reading.formats.packages import read_package_file

        return Preview(read_package_file(stream, kind, options, most_rows), options)
    source, sheet, sheets = _grid(stream, kind, options)
    others = [quoted(name) for name in sheets if name != sheet and options.sheet is None]
    notes = [f"Read the sheet {quoted(sheet)}. The workbook also has {listed(others)}."] if others else []
    reading = read_grid(source, options, most_rows)
    decided = structs.replace(
        options,
        separator=source.separator,
        decimal=reading.decimal,
        header_row=reading.header_row,
        sheet=sheet,
    )
    return Preview(replace(reading.table, notes=(*notes, *reading.table.notes)), decided, sheets)


def _grid(stream: BinaryIO, kind: str, options: ImportOptions) -> tuple[Source, str | None, tuple[str, ...]]:
    """The rows of a text file or a sheet, the sheet's name, and the names of all sheets."""
    if kind == "workbook":
        from estimation.data.reading.formats.workbooks import Workbook

        book = Workbook(stream)
        sheet, source = book.open_sheet(options.sheet)
        return source, sheet, book.sheets
    return open_text(stream, structs.replace(options, encoding=None) if kind == "pasted" else options), None, ()


def _open(source: Path | str) -> BinaryIO:
    if isinstance(source, str):
        if not source.strip():
            raise InputError("The pasted text is empty. Copy a table, with its header, and paste again.")
        return io.BytesIO(source.encode(errors="replace"))
    name = quoted(source.name or source)
    try:
        status = source.stat()
        if not stat.S_ISREG(status.st_mode):
            what = "a folder" if stat.S_ISDIR(status.st_mode) else "a device or a pipe"
            raise InputError(f"{name} is {what}, not a file. Choose a data file.")
        limits.check_size(status.st_size)
        return source.open("rb")
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise InputError(f"The file {quoted(source)} does not exist.") from error
    except OSError as error:
        raise InputError(
            f"{name} cannot be opened: {str(error.strerror).lower()}. "
            "Check that you may read it and that no other program has locked it."
        ) from error


def _guarded(source: Path | str, work: Callable[[BinaryIO, str], Result]) -> Result:
    """Do the work on the opened source, so that it can be cancelled at once and fails only in plain words."""
    caller = current_monitor()
    monitor = Monitor(caller.report)
    name = "The pasted text" if isinstance(source, str) else quoted(source.name)

    def run() -> Result:
        kind = "data"
        try:
            with monitored(monitor), _open(source) as stream:
                content, kind = (stream, "pasted") if isinstance(source, str) else identified(source.name, stream)
                return work(content, kind)
        except (InputError, Cancelled):
            raise
        except BaseException as error:  # the libraries raise every sort, and a Rust panic is no Exception
            # With memory all but gone, it may be a thread that fails to start or a library to load.
            if isinstance(error, MemoryError) or memory.available_memory() < _LEAST_MEMORY:
                raise InputError(f"{name} does not fit in the memory available. {memory.LESS_DATA}") from error
            raise InputError(
                f"{name} cannot be read: it is damaged, or is not the {kind} file that it seems to be "
                f"({' '.join(str(error).split())[:200]}). Save or export it again."
            ) from error

    # Some library calls take seconds and cannot be interrupted, so the caller only waits for them.
    caller.checkpoint()
    memory.check_memory(_LEAST_MEMORY)
    reader = ThreadPoolExecutor(1, thread_name_prefix="reading")
    try:
        outcome = reader.submit(run)
        while not wait([outcome], timeout=0.03).done:
            caller.checkpoint()
        return outcome.result()
    finally:
        monitor.cancel()
        reader.shutdown(wait=False)

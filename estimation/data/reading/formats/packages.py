"""SPSS, Stata and SAS files, with their variable labels, value labels and missing codes."""

import re
import struct
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, BinaryIO, cast

import numpy as np
import pyreadstat

from estimation import memory
from estimation.data.reading import arrays, limits
from estimation.data.reading.formats.package_dates import is_duration, stored_dates
from estimation.data.reading.options import ImportOptions
from estimation.data.reading.types.collecting import Cells, Collector, from_numbers, from_values
from estimation.data.reading.types.missing import means_nothing
from estimation.data.reading.types.numbers import meant_decimals, parse_numbers
from estimation.data.reading.types.stored_columns import Stored, stored_table
from estimation.data.reading.types.words import text_column, tidy_text
from estimation.data.table import Column, DateColumn, Table, TextColumn, spell_number
from estimation.errors import ImportOptionsError
from estimation.phrases import listed, quoted
from estimation.progress import current_monitor, report

_CELL_BYTES = 50  # the library makes a Python object of every cell
_CELLS_IN_PASS = 1_000_000
_READERS: dict[str, Any] = {
    "SPSS": pyreadstat.read_sav,
    "SPSS portable": pyreadstat.read_por,
    "Stata": pyreadstat.read_dta,
    "SAS": pyreadstat.read_sas7bdat,
    "SAS transport": pyreadstat.read_xport,
}
_ICONV_NAMES = {"macroman": "MACINTOSH", "utf8sig": "UTF-8"}  # where they differ from Python's
_PARTLY_LABELLED = (
    "Only some values of {} have labels, so the numbers are kept. "
    "Check that none of them is a code for a missing answer."
)
_IN_SECONDS = "The times and durations in {} are read as numbers of seconds."
_NO_SUCH_DATE = "Some dates in {} lie outside the years 1 to 9999, and are read as missing."


class _Watched:
    """The file, read through Python, so that the library lets other threads run and can be stopped."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._monitor = stream, current_monitor()
        self.seek, self.tell = stream.seek, stream.tell
        stream.seek(0)

    def read(self, size: int = -1) -> bytes:
        # An exception cannot pass through the library, but the end of the file stops it.
        return b"" if self._monitor.cancelled else self._stream.read(size)


def read_package_file(stream: BinaryIO, kind: str, options: ImportOptions, most_rows: int | None) -> Table:
    collectors, about = _collect(stream, kind, options, most_rows)
    package, stored = kind.split()[0], []
    remarks: dict[str, list[str]] = {remark: [] for remark in (_PARTLY_LABELLED, _IN_SECONDS, _NO_SUCH_DATE)}
    for name, collector in collectors.items():
        cells, value_labels = collector.finish(), about.variable_value_labels.get(name, {})
        display, content = about.original_variable_types.get(name) or "", cast(Cells | Column, cells)
        if cells.numbers is not None and (dates := stored_dates(cells.numbers, package, display)) is not None:
            content = DateColumn("", dates)
            if (np.isnat(dates) & ~np.isnan(cells.numbers)).any():
                remarks[_NO_SUCH_DATE].append(quoted(name))
        elif value_labels and (labelled := _with_labels(cells, value_labels, options)) is not None:
            content = labelled
        elif _has_any(cells, value_labels):
            remarks[_PARTLY_LABELLED].append(quoted(name))
        elif is_duration(package, display):
            remarks[_IN_SECONDS].append(quoted(name))
        stored.append(Stored(name or "", content, tidy_text(about.column_names_to_labels.get(name) or "")))
    notes = [remark.format(listed(names)) for remark, names in remarks.items() if names]
    table = stored_table(stored, options, notes)
    weight = _weight_place(stream, about) if kind == "SPSS" else None
    return table if weight is None else replace(table, weighted_by=table.names[weight])


def _weight_place(stream: BinaryIO, about: Any) -> int | None:
    """The library leaves out WEIGHT BY. The header gives it as a place among a case's cells of eight bytes, from 1."""
    stream.seek(0)
    header = stream.read(80)
    order = "<" if struct.unpack_from("<i", header, 64)[0] in (2, 3) else ">"
    wanted, cell = struct.unpack_from(f"{order}i", header, 76)[0], 1
    for place, name in enumerate(about.column_names):
        if cell == wanted:
            return place
        text = re.fullmatch(r"A(\d+)", about.original_variable_types.get(name) or "")
        width = int(text[1]) if text else about.variable_storage_width[name]
        pieces = (width - 1) // 252 if width > 255 else 0  # a very long text is stored in pieces of 256 bytes
        cell += 32 * pieces + -(-(width - 252 * pieces) // 8)
    return None


def _collect(
    stream: BinaryIO, kind: str, options: ImportOptions, most_rows: int | None
) -> tuple[dict[str, Collector], Any]:
    data, about = _load(stream, kind, options, metadataonly=True)
    stated, width = max(about.number_rows or 0, 0), max(len(data), 1)  # SPSS need not state its rows
    limits.check_shape(stated, width)
    rows = min(stated, most_rows or stated)
    passes = 30 if kind == "Stata" else 4  # in the others, each pass may start from the top
    size = most_rows or max(_CELLS_IN_PASS // width, rows // passes + 1)
    memory.check_memory((10 * rows + _CELL_BYTES * min(size, rows)) * width)
    collectors = {name: Collector(rows) for name in data}
    done = 0
    while True:
        data, about = _load(stream, kind, options, row_offset=done, row_limit=size)
        count = max(map(len, data.values()), default=0)
        for name, collector in collectors.items():
            values = data.pop(name)
            for span in arrays.spans(count):
                collector.add(_cells(values[span], about.readstat_variable_types[name]))
        done += count
        limits.check_shape(done, width)
        if most_rows or count < size or done == rows:
            return collectors, about
        report("Reading", 0.9 * done / rows if rows else None)


def _load(stream: BinaryIO, kind: str, options: ImportOptions, **extent: int) -> tuple[dict[str, Any], Any]:
    """The columns as lists, with None wherever the file has or declares a missing value."""
    choices: dict[str, Any] = {"output_format": "dict", "disable_datetime_conversion": True, **extent}
    if options.encoding and kind != "SPSS portable":
        choices["encoding"] = _ICONV_NAMES.get(re.sub("[-_ ]", "", options.encoding.lower()), options.encoding)
    try:
        data, about = _READERS[kind](_Watched(stream), **choices)
    except (pyreadstat.ReadstatError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
            raise ImportOptionsError(
                "The text in the file is not in the expected encoding. Choose it in the import options."
            ) from error
        raise
    finally:
        current_monitor().checkpoint()
    return data, about


def _cells(values: Sequence[Any], stored_as: str) -> Cells:
    if stored_as == "string":
        return from_values([value or "" for value in values])
    numbers = np.array(values, np.float64)
    return from_numbers(meant_decimals(numbers) if stored_as == "float" else numbers)


def _has_any(cells: Cells, labels: Mapping[Any, str]) -> bool:
    codes = [code for code in labels if not isinstance(code, str)]
    return cells.numbers is not None and bool(codes) and bool(np.isin(cells.numbers, codes).any())


def _with_labels(cells: Cells, labels: Mapping[Any, str], options: ImportOptions) -> TextColumn | None:
    """The labels as levels in the order of their codes, unless a number occurs that has none."""
    if cells.numbers is None:
        texts = arrays.to_strings(cells.texts)
        values: list[Any] = sorted(texts)
        place_of = {text: place for place, text in enumerate(values)}
        codes = np.array([place_of[text] for text in texts], np.int32)[cells.codes]
        absent = {"", *options.missing}
    else:
        numbers = np.unique(cells.numbers)
        codes = np.searchsorted(numbers, cells.numbers).astype(np.int32)
        values = ["" if np.isnan(number) else number for number in numbers[: len(labels) + 99].tolist()]
        absent = {"", *parse_numbers(options.missing, ".").tolist()}
        if len(values) < len(numbers) or any(v not in labels and v not in absent for v in values):
            return None
    spelled = [value if isinstance(value, str) else spell_number(value) for value in values]
    names = [
        "" if value in absent else tidy_text(labels.get(value) or "") or code
        for value, code in zip(values, spelled, strict=True)
    ]
    counts = Counter(names)
    names = [
        f"{name} ({code})" if name and counts[name] > 1 else name for name, code in zip(names, spelled, strict=True)
    ]
    levels, recode = arrays.distinct(arrays.from_strings(names))
    column = text_column("", levels, recode[codes], means_nothing(levels, options.missing), keep_order=True)
    pairs = zip(names, values, strict=True)
    return replace(column, numbers={name: value for name, value in pairs if not isinstance(value, str) and name})

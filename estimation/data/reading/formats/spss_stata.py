"""SPSS and Stata files, with their variable labels, value labels and missing codes."""

import datetime
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
import pyreadstat

from estimation.data.reading import arrays, limits
from estimation.data.reading.options import ImportOptions
from estimation.data.reading.types.collecting import Cells, Collector, from_numbers, from_values
from estimation.data.reading.types.missing import means_nothing
from estimation.data.reading.types.numbers import parse_numbers
from estimation.data.reading.types.stored_columns import Stored, stored_table
from estimation.data.reading.types.words import text_column, tidy_text
from estimation.data.table import Table, TextColumn, spell_number
from estimation.errors import ImportOptionsError
from estimation.phrases import listed, quoted
from estimation.progress import current_monitor, report

_CELL_BYTES = 50  # the library makes a Python object of every cell
_CELLS_IN_PASS = 1_000_000
_MOST_PASSES = {"Stata": 30, "SPSS": 4}  # each pass through a compressed SPSS file starts from its top


class _Watched:
    """The file, read through Python, so that the library lets other threads run and can be stopped."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._monitor = stream, current_monitor()
        self.seek, self.tell = stream.seek, stream.tell
        stream.seek(0)

    def read(self, size: int = -1) -> bytes:
        # An exception cannot pass through the library, but the end of the file stops it.
        return b"" if self._monitor.cancelled else self._stream.read(size)


def read_spss_or_stata(stream: BinaryIO, kind: str, options: ImportOptions, most_rows: int | None) -> Table:
    collectors, about = _collect(stream, kind, options, most_rows)
    stored, partly_labelled = [], []
    for name, collector in collectors.items():
        cells, value_labels = collector.finish(), about.variable_value_labels.get(name, {})
        labelled = _with_labels(cells, value_labels, options) if value_labels else None
        if labelled is None and cells.numbers is not None and _has_any(cells, value_labels):
            partly_labelled.append(quoted(name))
        label = tidy_text(about.column_names_to_labels.get(name) or "")
        stored.append(Stored(name or "", cells if labelled is None else labelled, label))
    notes = []
    if partly_labelled:
        notes.append(
            f"Only some values of {listed(partly_labelled)} have labels, so the numbers are kept. "
            "Check that none of them is a code for a missing answer."
        )
    return stored_table(stored, options, notes)


def _collect(
    stream: BinaryIO, kind: str, options: ImportOptions, most_rows: int | None
) -> tuple[dict[str, Collector], Any]:
    data, about = _load(stream, kind, options, metadataonly=True)
    stated, width = max(about.number_rows or 0, 0), max(len(data), 1)  # SPSS need not state its rows
    limits.check_shape(stated, width)
    rows = min(stated, most_rows or stated)
    size = most_rows or max(_CELLS_IN_PASS // width, rows // _MOST_PASSES[kind] + 1)
    limits.check_memory((10 * rows + _CELL_BYTES * min(size, rows)) * width)
    collectors = {name: Collector(rows) for name in data}
    done = 0
    while True:
        data, about = _load(stream, kind, options, row_offset=done, row_limit=size)
        count = max(map(len, data.values()), default=0)
        for name, collector in collectors.items():
            values = data.pop(name)
            for span in arrays.spans(count):
                collector.add(_cells(values[span]))
        done += count
        limits.check_shape(done, width)
        if most_rows or count < size or done == rows:
            return collectors, about
        report("Reading", 0.9 * done / rows if rows else None)


def _load(stream: BinaryIO, kind: str, options: ImportOptions, **extent: int) -> tuple[dict[str, Any], Any]:
    """The columns as lists, with None wherever the file has or declares a missing value."""
    read = pyreadstat.read_sav if kind == "SPSS" else pyreadstat.read_dta
    try:
        data, about = read(_Watched(stream), output_format="dict", encoding=options.encoding, **extent)
    except (pyreadstat.ReadstatError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
            raise ImportOptionsError(
                "The text in the file is not in the expected encoding. Choose it in the import options."
            ) from error
        raise
    finally:
        current_monitor().checkpoint()
    return data, about


def _cells(values: Sequence[Any]) -> Cells:
    if isinstance(next((value for value in values if value is not None), None), float | int):
        return from_numbers(np.array(values, np.float64))
    return from_values([_text(value) for value in values])


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds")
    return "" if value is None else str(value)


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

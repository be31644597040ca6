"""Parquet files."""

from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from estimation import memory
from estimation.data.reading import arrays, limits
from estimation.data.reading.options import ImportOptions
from estimation.data.reading.types.collecting import Cells, Collector, from_numbers, from_texts
from estimation.data.reading.types.missing import means_nothing
from estimation.data.reading.types.number_styles import EXACT_WHOLE_NUMBERS
from estimation.data.reading.types.numbers import meant_decimals
from estimation.data.reading.types.stored_columns import Stored, stored_table
from estimation.data.reading.types.words import text_column, tidy_texts
from estimation.data.table import Column, DateColumn, Table
from estimation.errors import InputError
from estimation.phrases import listed, quoted
from estimation.progress import report

_CELLS_IN_BATCH = 2_000_000


def read_parquet(stream: BinaryIO, options: ImportOptions, most_rows: int | None) -> Table:
    file = pq.ParquetFile(stream, pre_buffer=False)
    schema, rows = file.schema_arrow, min(file.metadata.num_rows, most_rows or file.metadata.num_rows)
    limits.check_shape(file.metadata.num_rows, len(schema))
    memory.check_memory(10 * rows * len(schema))
    usable = [place for place, field in enumerate(schema) if _is_usable(field.type)]
    if not usable:
        raise InputError("The file has no columns of numbers, text or dates.")
    collectors = {place: Collector(rows) for place in usable}
    orders: dict[int, list[arrays.Texts]] = {place: [] for place in usable}
    done = size = 0
    batch_size = most_rows or max(1000, _CELLS_IN_BATCH // len(schema))
    for batch in file.iter_batches(batch_size, use_threads=False):
        for place, collector in collectors.items():
            values = batch.column(place)[: rows - done]
            if pa.types.is_dictionary(values.type) and values.type.ordered:
                orders[place].append(values.dictionary.cast(arrays.TEXT))
            size += collector.add(_cells(values))
        done = min(rows, done + len(batch))
        if done == rows:
            break
        report("Reading", 0.9 * done / rows)
        memory.check_memory(size * (rows / max(done, 1) - 1))
    stored = [
        Stored(schema[place].name, _content(collectors.pop(place).finish(), schema[place].type, order, options))
        for place, order in orders.items()
    ]
    notes = []
    if skipped := [quoted(field.name) for field in schema if not _is_usable(field.type)]:
        notes.append(f"Skipped {listed(skipped)}: lists, records and binary data cannot be analysed.")
    if zoned := [quoted(field.name) for field in schema if getattr(field.type, "tz", None)]:
        notes.append(f"The times in {listed(zoned)} are given in UTC.")
    return stored_table(stored, options, notes)


def _is_usable(kind: Any) -> bool:
    types = pa.types
    if types.is_dictionary(kind):
        return _is_usable(kind.value_type)
    is_text = types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind)
    return bool(is_text or types.is_primitive(kind) or types.is_decimal(kind))


def _is_moment(kind: Any) -> bool:
    return bool(pa.types.is_timestamp(kind) or pa.types.is_date(kind))


def _cells(values: Any) -> Cells:
    """Dates and durations are collected as numbers of seconds."""
    types = pa.types
    values.validate(full=True)
    if types.is_dictionary(values.type):
        values = values.dictionary_decode()
    kind = values.type
    if _is_moment(kind) or types.is_duration(kind):
        seconds = pa.duration("s") if types.is_duration(kind) else pa.timestamp("s")
        values = values.cast(seconds, safe=False).view(pa.int64())
    if types.is_integer(values.type) or types.is_floating(kind) or types.is_decimal(kind):
        exact = values.cast(arrays.TEXT) if types.is_decimal(kind) else values
        numbers = arrays.to_numpy(exact.cast(pa.float64(), safe=False))
        if types.is_float32(kind):
            numbers = meant_decimals(numbers)
        # Long whole numbers may be identifiers, which the rules for text keep apart.
        if not (types.is_integer(kind) and (np.abs(numbers) >= EXACT_WHOLE_NUMBERS).any()):
            return from_numbers(numbers)
    return from_texts(values.cast(arrays.TEXT).fill_null(arrays.scalar("")))


def _content(cells: Cells, kind: Any, order: list[arrays.Texts], options: ImportOptions) -> Cells | Column:
    if _is_moment(kind) and cells.numbers is not None:
        return DateColumn("", cells.numbers.astype("datetime64[s]"))
    if not order or cells.numbers is not None:
        return cells
    texts, places = arrays.distinct(arrays.joined([tidy_texts(arrays.joined(order)), cells.texts]))
    codes = places[len(places) - len(cells.texts) :][cells.codes]
    return text_column("", texts, codes, means_nothing(texts, options.missing), keep_order=True)

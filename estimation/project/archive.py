"""The .logitlab file: a ZIP archive of JSON and Parquet. docs/saving.md describes the format."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any, Literal

import msgspec
import numpy as np

from estimation import VERSION, memory
from estimation.data.dataset import Dataset
from estimation.data.donors import Donors, DonorStore
from estimation.data.reading import limits
from estimation.data.table import Column, DateColumn, NumberColumn, Table, TextColumn
from estimation.errors import InputError
from estimation.files import KnownFiles, replacing
from estimation.phrases import quoted
from estimation.progress import report
from estimation.project.analysis import decode_analysis, encode_analysis
from estimation.project.migration import from_format_1
from estimation.project.project import Project
from estimation.values import Choice

SUFFIX = ".logitlab"
FORMAT, FORMAT_VERSION = "logitlab-project", 2
_CELLS_PER_GROUP = 2_000_000
_TRUTH, _OTHER = "true_log_odds", "validation-"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OverflowError, OSError)


class _Manifest(msgspec.Struct):
    """Open to further keys, so that any later version can be recognised."""

    format: str
    version: int
    written_by: str = ""


class _ColumnEntry(Choice, frozen=True):
    name: str
    kind: Literal["number", "text", "date"]
    label: str = ""
    levels: tuple[str, ...] = ()  # of text, or of a number column's stray cells
    lookalikes: tuple[tuple[str, ...], ...] = ()
    spellings: tuple[tuple[float, str], ...] = ()
    numbers: tuple[tuple[str, float], ...] = ()


class _TableEntry(Choice, frozen=True):
    columns: tuple[_ColumnEntry, ...]
    notes: tuple[str, ...] = ()
    weighted_by: str | None = None
    imputed: dict[str, list[list[list[list[float]]]]] = {}  # noqa: RUF012  (the traces, by key)


def write_project(
    project: Project,
    path: Path,
    private: bool = False,
    known: KnownFiles | None = None,
    donors: Mapping[str, Donors] | None = None,
) -> None:
    """Without `donors`, only the imputations that came with the project are kept."""
    donors = project.source.table.donors.saved if donors is None else donors
    other = project.other if project.analysis.judging.path else None
    with replacing(path, private, known) as stream, zipfile.ZipFile(stream, "w") as archive:
        texts = {
            "manifest.json": msgspec.json.encode(_Manifest(FORMAT, FORMAT_VERSION, f"LogitLab {VERSION}")),
            "analysis.json": encode_analysis(project.analysis, path, look_outside=False),
        }
        for name, text in texts.items():
            archive.writestr(name, text, zipfile.ZIP_DEFLATED)
        _write_dataset(archive, "", project.source, donors)
        if other:
            _write_dataset(archive, _OTHER, other, {})


def _write_dataset(archive: zipfile.ZipFile, prefix: str, dataset: Dataset, donors: Mapping[str, Donors]) -> None:
    table, entries = dataset.table, []
    arrays: dict[str, Any] = {}
    for place, column in enumerate(table.columns):
        entry, own = _take_apart(column)
        entries.append(entry)
        arrays |= {f"{place}{suffix}": values for suffix, values in own.items()}
    if dataset.true_log_odds is not None:
        arrays[_TRUTH] = dataset.true_log_odds
    traces = {key: each.traces.tolist() for key, each in donors.items()}
    text = msgspec.json.encode(_TableEntry(tuple(entries), table.notes, table.weighted_by, traces))
    archive.writestr(f"{prefix}table.json", text, zipfile.ZIP_DEFLATED)
    with archive.open(f"{prefix}data.parquet", "w", force_zip64=True) as member:
        _write_parquet(arrays, member)
    for key, each in donors.items():
        with archive.open(f"imputed-{key}.parquet", "w", force_zip64=True) as member:
            _write_parquet({"row": each.rows.ravel()}, member)


def read_project(path: Path) -> Project:
    name = quoted(path.name)
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"{quoted(path)} cannot be read: {error.strerror}.") from None
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            memory.check_memory(2 * sum(member.file_size for member in archive.infolist()))
            manifest = msgspec.json.decode(archive.read("manifest.json"), type=_Manifest)
            if manifest.format != FORMAT or manifest.version < 1:
                raise ValueError("it is another kind of archive")
            if manifest.version > FORMAT_VERSION:
                raise InputError(f"{name} was saved by a newer version of LogitLab. Update LogitLab to open it.")
            analysis = decode_analysis(archive.read("analysis.json").decode(), path)
            source = _read_dataset(archive, "")
            other = _read_dataset(archive, _OTHER) if f"{_OTHER}table.json" in archive.namelist() else None
    except _DAMAGE as error:
        reason = " ".join(str(error).split())[:150] or type(error).__name__
        raise InputError(f"{name} is damaged or is not a LogitLab project ({reason}). Try an earlier copy.") from None
    return Project(from_format_1(analysis, source.table) if manifest.version == 1 else analysis, source, other)


def _read_dataset(archive: zipfile.ZipFile, prefix: str) -> Dataset:
    entry = msgspec.json.decode(archive.read(f"{prefix}table.json"), type=_TableEntry)
    arrays = _read_parquet(archive.read(f"{prefix}data.parquet"))
    columns = tuple(_put_together(each, arrays, str(place)) for place, each in enumerate(entry.columns))
    if not columns or len({column.name for column in columns}) < len(columns):
        raise ValueError("its columns have no distinct names")
    truth = _checked(arrays[_TRUTH], "float64") if _TRUTH in arrays else None
    donors = {key: _read_donors(archive, key, np.array(traces)) for key, traces in entry.imputed.items()}
    table = Table(columns, entry.notes, weighted_by=entry.weighted_by, donors=DonorStore(donors))
    return Dataset(table, len(table), truth)


def _read_donors(archive: zipfile.ZipFile, key: str, traces: Any) -> Donors:
    if traces.ndim != 4 or traces.shape[1] != 2 or not traces.size:
        raise ValueError("its imputations are incomplete")
    rows = _checked(_read_parquet(archive.read(f"imputed-{key}.parquet"), is_table=False)["row"], "int32")
    return Donors(rows.reshape(traces.shape[2], -1), traces)


def _take_apart(column: Column) -> tuple[_ColumnEntry, dict[str, Any]]:
    if isinstance(column, DateColumn):
        seconds = column.values.astype("datetime64[s]", copy=False).view(np.int64)
        return _ColumnEntry(column.name, "date", column.label), {"": seconds}
    if isinstance(column, TextColumn):
        entry = _ColumnEntry(
            column.name, "text", column.label, column.levels, column.lookalikes, (), tuple(column.numbers.items())
        )
        return entry, {"": column.codes} | ({} if column.na_cells is None else {".na": column.na_cells})
    stray, spellings = column.stray, tuple((float(value), text) for value, text in column.spellings.items())
    entry = _ColumnEntry(column.name, "number", column.label, () if stray is None else stray.levels, (), spellings)
    return entry, {"": column.values} | ({} if stray is None else {".stray": stray.codes})


def _put_together(entry: _ColumnEntry, arrays: dict[str, Any], key: str) -> Column:
    def codes(suffix: str) -> Any:
        values = _checked(arrays[key + suffix], "int32")
        if not -1 <= values.min() <= values.max() < len(entry.levels) == len(set(entry.levels)):
            raise ValueError(f"the levels of {entry.name} do not fit its values")
        return values

    if entry.kind == "date":
        return DateColumn(entry.name, _checked(arrays[key], "int64").view("datetime64[s]"), entry.label)
    if entry.kind == "text":
        na_cells = _checked(arrays[key + ".na"], "bool") if key + ".na" in arrays else None
        return TextColumn(
            entry.name, codes(""), entry.levels, entry.label, na_cells, entry.lookalikes, dict(entry.numbers)
        )
    stray = TextColumn(entry.name, codes(".stray"), entry.levels) if key + ".stray" in arrays else None
    return NumberColumn(entry.name, _checked(arrays[key], "float64"), entry.label, dict(entry.spellings), stray)


def _checked(values: Any, kind: str) -> Any:
    if values.dtype != kind or (kind == "float64" and np.isinf(values).any()):
        raise ValueError("a column holds values of the wrong kind")
    return values


def _write_parquet(arrays: dict[str, Any], stream: IO[bytes]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    table = pa.table(arrays)
    size = max(_CELLS_PER_GROUP // len(arrays), 10_000)
    with parquet.ParquetWriter(stream, table.schema, use_dictionary=False, write_statistics=False) as writer:
        for start in range(0, len(table), size):
            report("Saving", start / len(table))
            writer.write_table(table.slice(start, size))


def _read_parquet(content: bytes, is_table: bool = True) -> dict[str, Any]:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        rows, names = file.metadata.num_rows, file.schema_arrow.names
        limits.check_shape(rows * is_table, 0)
        memory.check_memory(8 * rows * len(names))
        arrays: dict[str, Any] = {}
        for name in names:
            report("Opening the project", len(arrays) / len(names))
            arrays[name] = file.read([name]).column(0).to_numpy()
    except pa.ArrowException as error:
        raise ValueError(str(error)) from None
    if not rows or any(len(values) != rows for values in arrays.values()):
        raise ValueError("its rows are missing")
    return arrays

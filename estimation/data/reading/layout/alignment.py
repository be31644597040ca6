"""Fit the rows of one part under the header, refusing any that would have to be shifted or padded."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from estimation.data.reading import arrays
from estimation.data.reading.arrays import Texts
from estimation.data.reading.layout.edges import Layout
from estimation.data.reading.layout.source import Cell, Part, Row, cell_text
from estimation.data.reading.options import DecimalMark
from estimation.data.reading.types.collecting import Cells, from_numbers, from_texts, from_values
from estimation.data.reading.types.number_styles import Style
from estimation.errors import ImportOptionsError
from estimation.phrases import counted
from estimation.values import Flags, Indices


@dataclass(frozen=True)
class ParsedRows:
    columns: list[Cells]
    empty_rows: int
    overlong_lines: list[int] = field(default_factory=list)  # longer than the others by empty cells only
    stacked: int = 1  # how many columns of the table each of these holds, row after row


def read_part(part: Part, layout: Layout, styles: Sequence[Style | None]) -> ParsedRows:
    """By the fastest way that the part allows: as numbers and texts, as texts, or row by row."""
    mark: DecimalMark = "," if Style(",") in styles else "."
    numeric = {place for place, style in enumerate(styles) if style == Style(mark)}
    columns = _columns(part, layout, numeric, mark)
    # Only its text can tell an empty row from one that says NA throughout.
    if numeric and (columns is None or len(_empty_rows(columns))):
        columns = _columns(part, layout, set(), mark)
    if columns is None:
        return read_rows(part.rows(), layout, styles)
    if len(empty := _empty_rows(columns)):
        kept = np.delete(np.arange(len(columns[0])), empty)
        columns = [arrays.pick(texts, kept) for texts in columns]
    cells = [
        from_texts(column, style) if column.type == arrays.TEXT else from_numbers(arrays.to_numpy(column), style)
        for column, style in zip(columns, styles, strict=True)
    ]
    return ParsedRows(cells, len(empty))


def _columns(part: Part, layout: Layout, numeric: set[int], mark: DecimalMark) -> list[Texts] | None:
    width = len(layout.names)
    columns = part.columns(max(layout.row_width, layout.named_width), numeric, mark)
    if columns is None or any(_is_filled(extra).any() for extra in columns[width:]):
        return None
    nothing = pa.repeat(arrays.scalar(""), len(columns[0]))
    return columns[:width] + [nothing] * (width - len(columns))


def _empty_rows(columns: Sequence[Texts]) -> Indices:
    if any(column.type != arrays.TEXT and not column.null_count for column in columns):
        return np.empty(0, np.intp)
    empty = np.flatnonzero(~_is_filled(columns[0]))
    for column in columns[1:]:
        if len(empty):
            empty = empty[~_is_filled(arrays.pick(column, empty))]
    return empty


def _is_filled(column: Texts) -> Flags:
    if column.type != arrays.TEXT:
        return arrays.to_numpy(column.is_valid())
    return arrays.to_numpy(pc.binary_length(arrays.trimmed(column))) > 0


def stack_part(part: Part, layout: Layout) -> ParsedRows:
    width = len(layout.names)
    cells = part.cells(width) if layout.row_width == width else None
    if cells is None or not _is_filled(cells).reshape(-1, width).any(axis=1).all():
        return stack_rows(part.rows(), layout)
    return ParsedRows([from_texts(cells)], 0, stacked=width)


def stack_rows(rows: Sequence[Row], layout: Layout) -> ParsedRows:
    fitted, overlong = _fitted(rows, layout)
    cells = from_values(list(chain.from_iterable(fitted)))
    return ParsedRows([cells], len(rows) - len(fitted), overlong, len(layout.names))


def read_rows(rows: Sequence[Row], layout: Layout, styles: Sequence[Style | None]) -> ParsedRows:
    fitted, overlong = _fitted(rows, layout)
    columns = [from_values([cells[place] for cells in fitted], style) for place, style in enumerate(styles)]
    return ParsedRows(columns, len(rows) - len(fitted), overlong)


def _fitted(rows: Sequence[Row], layout: Layout) -> tuple[list[list[Cell]], list[int]]:
    """The cells of the rows that have any, and the lines that are too long."""
    width, least = len(layout.names), layout.named_width
    fitted, overlong = [], []
    for row in rows:
        cells = row.cells
        if row.is_empty():
            continue
        if len(cells) != width:
            is_overlong = len(cells) > max(width, layout.row_width)
            if len(cells) < least or any(map(cell_text, cells[least if is_overlong else width :])):
                raise _misfit(row, layout)
            if is_overlong:
                overlong.append(row.line)
            cells = cells[:width] + [""] * (width - len(cells))
        fitted.append(cells)
    return fitted, overlong


def find_swallowed_rows(parsed: ParsedRows, separator: str, width: int) -> tuple[int, int] | None:
    """Two stray quotes in one column make a lawful cell of the rows between them. The row and lines of the longest."""
    for cells in parsed.columns:
        if width > 1 and len(cells.codes) and (arrays.to_bytes(cells.texts)[0] == ord("\n")).any():
            breaks, separators = (_occurrences(cells.texts, each) for each in ("\n", separator))
            if (suspect := (breaks > 0) & (separators == breaks * (width - 1))).any():
                rows = np.arange(len(cells)) if cells.numbers is None else np.flatnonzero(np.isnan(cells.numbers))
                lines = (breaks * suspect)[cells.codes]
                return int(rows[lines.argmax()]) // parsed.stacked, int(lines.max())
    return None


def _occurrences(texts: Texts, character: str) -> Indices:
    return arrays.to_numpy(pc.count_substring(texts, character))


def _misfit(row: Row, layout: Layout) -> ImportOptionsError:
    expected = layout.named_width
    standard = f"the header on line {layout.header_line} has" if layout.header_line else "most lines have"
    if len(row.cells) < expected:
        advice = "Give it a separator for each empty cell, or remove it"
    else:
        advice = "Put quotes round any value that contains the separator, and name every column"
    return ImportOptionsError(
        f"Line {row.line} ({row.excerpt()}) has {counted(len(row.cells), 'cell')}, but {standard} "
        f"{expected}. {advice}; or choose the separator, the header and the first and last rows in the import options."
    )

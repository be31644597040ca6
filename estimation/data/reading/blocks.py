"""Fit the rows of one part under the header, refusing any that would have to be shifted or padded."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from estimation.data.reading import arrays
from estimation.data.reading.arrays import Texts
from estimation.data.reading.cells import Cells, from_texts, from_values
from estimation.data.reading.layout import Layout
from estimation.data.reading.rows import Part, Row, cell_text
from estimation.data.reading.styles import Style
from estimation.errors import ImportOptionsError, counted
from estimation.values import Flags


@dataclass(frozen=True)
class Block:
    columns: list[Cells]
    empty_rows: int
    overlong_lines: list[int] = field(default_factory=list)  # longer than the others by empty cells only


def read_part(part: Part, layout: Layout, styles: Sequence[Style | None]) -> Block:
    width = len(layout.names)
    columns = part.columns(layout.row_width) if layout.row_width >= width else None
    if columns is None or any(_has_text(extra).any() for extra in columns[width:]):
        return read_rows(part.rows(), layout, styles)
    empty = np.arange(len(columns[0]))
    for texts in columns:
        if len(empty):
            empty = empty[~_has_text(texts if len(empty) == len(texts) else arrays.pick(texts, empty))]
    if len(empty):
        kept = np.delete(np.arange(len(columns[0])), empty)
        columns = [arrays.pick(texts, kept) for texts in columns]
    return Block([from_texts(*pair) for pair in zip(columns[:width], styles, strict=True)], len(empty))


def read_rows(rows: Sequence[Row], layout: Layout, styles: Sequence[Style | None]) -> Block:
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
    columns = [from_values([cells[place] for cells in fitted], style) for place, style in enumerate(styles)]
    return Block(columns, len(rows) - len(fitted), overlong)


def _has_text(texts: Texts) -> Flags:
    return arrays.to_numpy(pc.binary_length(arrays.trimmed(texts))) > 0


def _misfit(row: Row, layout: Layout) -> ImportOptionsError:
    expected = layout.named_width
    standard = f"the header on line {layout.header_line} has" if layout.header_line else "most lines have"
    if len(row.cells) < expected:
        advice = "Give it a separator for each empty cell, or remove it"
    else:
        advice = "Put quotes round any value that contains the separator, and name every column"
    return ImportOptionsError(
        f"Line {row.line} ({row.excerpt()}) has {counted(len(row.cells), 'cell')}, but {standard} {expected}. "
        f"{advice}; or change the separator or the header row in the import options."
    )

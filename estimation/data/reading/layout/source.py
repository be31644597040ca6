"""What text files and workbooks have in common: rows of cells, delivered a part at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from estimation.data.reading.arrays import PADDING, Texts
from estimation.data.reading.options import DecimalMark
from estimation.data.table import spell_number
from estimation.phrases import counted, listed, quoted

Cell = str | float  # a float is a number that the file stores as one


def cell_text(cell: Cell) -> str:
    return cell.strip(PADDING) if isinstance(cell, str) else spell_number(cell)


class Row(NamedTuple):
    line: int  # the line of the file or the row of the sheet, from 1
    cells: list[Cell]

    def texts(self) -> list[str]:
        return [cell.strip(PADDING) if isinstance(cell, str) else spell_number(cell) for cell in self.cells]

    def is_empty(self) -> bool:
        return not any(map(cell_text, self.cells))

    def padded(self, width: int) -> "Row":
        return Row(self.line, self.cells + [""] * (width - len(self.cells)))

    def excerpt(self) -> str:
        text = ", ".join(filter(None, self.texts()))
        return quoted(text if len(text) <= 60 else text[:59] + "…")


def described(rows: Sequence[Row], line_word: str) -> str:
    if len(rows) > 3:
        return f"{counted(len(rows), line_word)} from {line_word} {rows[0].line} ({rows[0].excerpt()}) on"
    return listed([f"{line_word} {row.line} ({row.excerpt()})" for row in rows])


@dataclass(frozen=True)
class Part:
    """Consecutive rows. The first and last parts are short, and hold whatever surrounds the table."""

    rows: Callable[[], list[Row]]
    fraction: float  # how much of the source has been read once this part has
    is_last: bool
    next_line: float  # where the following part starts
    # The same cells much faster, if every row has just so many and those at the given places are bare
    # numbers with the given mark, which come as floats; otherwise None.
    columns: Callable[[int, Collection[int], DecimalMark], list[Texts] | None] = lambda *_: None
    cells: Callable[[int], Texts | None] = lambda _: None  # likewise all as text, row after row


@dataclass(frozen=True)
class Source:
    parts: Callable[[], Iterator[Part]]  # starts again from the top at each call
    estimated_lines: int  # rather too many than too few
    line_word: str  # what the user calls a row's place: "line" or "row"
    separator: str | None = None

"""The loaded data: immutable columns of numbers, text or dates."""

import difflib
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from estimation.data.donors import DonorStore
from estimation.errors import InputError
from estimation.phrases import quoted
from estimation.values import Codes, Flags, Floats, Indices, Interval, cached

MOST_ROWS = 20_000_000
_MOST_CITED = 5


def spell_number(value: float) -> str:
    """The shortest spelling at the 15 digits that a decimal number keeps in binary."""
    return f"{value:.0f}" if value.is_integer() and abs(value) < 1e16 else f"{value:.15g}"


def holds_only(values: Floats, ends: Interval) -> bool:
    low, high = ends
    return low < high and all(((part == low) | (part == high)).all() for part in (values[:100], values))


def undated_note(name: str) -> str:
    return f"{quoted(name)} looks like dates. It is text until you choose their format."


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split()).casefold()


def find_name(wanted: str, names: Sequence[str]) -> int | None:
    """Where `wanted` stands in `names`: as typed, or else apart from case and spacing if just one fits."""
    if wanted in names:
        return names.index(wanted)
    alike = [index for index, name in enumerate(names) if _folded(name) == _folded(wanted)]
    return alike[0] if len(alike) == 1 else None


@dataclass(frozen=True, eq=False)
class TextColumn:
    """Categories kept as codes: an index into `levels`, or −1 where the value is missing."""

    name: str
    codes: Codes
    levels: tuple[str, ...]  # distinct, in display order; after a filter some may have no rows
    label: str = ""
    na_cells: Flags | None = None  # cells that said NA and were read as missing
    lookalikes: tuple[tuple[str, ...], ...] = ()  # groups of levels that wait for merge or keep apart
    numbers: Mapping[str, float] = field(default_factory=dict)  # the file's own code for a level, where it has one

    def __len__(self) -> int:
        return len(self.codes)

    def missing(self) -> Flags:
        return self.codes < 0

    @cached
    def missing_count(self) -> int:
        return int(np.count_nonzero(self.missing()))

    def cell(self, row: int) -> str:
        return self.levels[self.codes[row]] if self.codes[row] >= 0 else ""

    def take(self, rows: Indices) -> Self:
        na_cells = None if self.na_cells is None else self.na_cells[rows]
        return replace(self, codes=self.codes[rows], na_cells=na_cells)


@dataclass(frozen=True, eq=False)
class NumberColumn:
    """Finite numbers, with NaN where the value is missing or the cell is stray."""

    name: str
    values: Floats
    label: str = ""
    spellings: Mapping[float, str] = field(default_factory=dict)  # where not as `spell_number` has it
    stray: TextColumn | None = None  # cells that are neither a number nor missing; −1 elsewhere

    def __len__(self) -> int:
        return len(self.values)

    def missing(self) -> Flags:
        return np.isnan(self.values)

    @cached
    def missing_count(self) -> int:
        return int(np.count_nonzero(self.missing())) if np.isnan(self.extent[0]) else 0

    @cached
    def extent(self) -> Interval:
        """The least and greatest value; NaN if any is missing."""
        return (float(self.values.min()), float(self.values.max())) if len(self) else (np.nan, np.nan)

    @cached
    def is_two_valued(self) -> bool:
        """With no gaps. Most outcomes and flags are, and knowing it saves a sort."""
        return holds_only(self.values, self.extent)

    def spell(self, value: float) -> str:
        return self.spellings.get(value) or spell_number(value)

    def cell(self, row: int) -> str:
        value = float(self.values[row])
        if np.isnan(value):
            return "" if self.stray is None else self.stray.cell(row)
        return self.spell(value)

    def take(self, rows: Indices) -> Self:
        stray = None if self.stray is None else self.stray.take(rows)
        return replace(self, values=self.values[rows], stray=stray)


@dataclass(frozen=True, eq=False)
class DateColumn:
    """Dates or moments to the second, with NaT where the value is missing."""

    name: str
    values: NDArray[np.datetime64]
    label: str = ""

    def __len__(self) -> int:
        return len(self.values)

    def missing(self) -> Flags:
        return np.isnat(self.values)

    @cached
    def missing_count(self) -> int:
        return int(np.count_nonzero(self.missing()))

    def cell(self, row: int) -> str:
        value = self.values[row]
        return "" if np.isnat(value) else str(value).removesuffix("T00:00:00").replace("T", " ")

    def take(self, rows: Indices) -> Self:
        return replace(self, values=self.values[rows])


Column = NumberColumn | TextColumn | DateColumn


class Removal(NamedTuple):
    step: int  # its place
    rows: int
    with_gaps: int  # those of them that lack a value which the step tests


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length and distinct names."""

    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()  # what the reader skipped or renamed
    source_rows: Indices | None = None  # after a filter, where each row stood in the data as read
    unfiltered: "Table | None" = None  # as it was before the first filter
    # After a filter: a way to have the named columns prepared for the rows that it removed too.
    with_filtered_rows: Callable[[Sequence[str]], "Table"] | None = None
    removals: tuple[Removal, ...] = ()
    held_out: Callable[["Table"], Flags] | None = None  # finds the rows that no model is fitted to
    confirmed: frozenset[tuple[str, str]] = frozenset()  # each a column, and what the user said that it holds
    weighted_by: str | None = None  # the column that the file itself names as its weight
    donors: DonorStore = field(default_factory=DonorStore)  # shared with every table that is prepared from this one

    def __len__(self) -> int:
        return len(self.columns[0])

    @cached
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def has(self, name: str) -> bool:
        return name in self._places or find_name(name, self.names) is not None

    def column(self, name: str) -> Column:
        index = self._places[name] if name in self._places else find_name(name, self.names)
        if index is None:
            close = difflib.get_close_matches(name, self.names, n=1, cutoff=0.75)
            hint = f" The closest name is {quoted(close[0])}." if close else ""
            raise InputError(f"The data have no column named {quoted(name)}.{hint}")
        return self.columns[index]

    def title(self, name: str) -> str:
        return (self.has(name) and self.column(name).label) or name

    def rows_as_read(self) -> Indices:
        return np.arange(len(self)) if self.source_rows is None else self.source_rows

    def row_number(self, row: int) -> int:
        """The number by which the user knows a row: its place in the data as read, from 1."""
        return int(row if self.source_rows is None else self.source_rows[row]) + 1

    def cite(self, column: Column, rows: Indices) -> str:
        """The first few of some cells, for a message."""
        cells = [f"{quoted(column.cell(row)[:40])} in row {self.row_number(row):,}" for row in rows[:_MOST_CITED]]
        return ", ".join(cells) + f" and {len(rows) - len(cells):,} more" * (len(rows) > len(cells))

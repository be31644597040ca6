"""Seeing any column as categories."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from estimation.data.table import Column, DateColumn, NumberColumn, TextColumn, find_name
from estimation.values import Codes, Floats

NO_AND_YES = (("0", "1"), ("no", "yes"), ("false", "true"), ("n", "y"))
_PROBE_ROWS = 2048
_MOST_CODES = 100  # more distinct numbers than this are measurements or IDs


def as_categories(column: Column) -> TextColumn:
    """The column with one level for each value that occurs in it, numbers and dates in rising order."""
    if isinstance(column, TextColumn):
        return _without_empty_levels(column)
    distinct, codes = _distinct(column)
    numbers: dict[str, float] = {}
    if isinstance(column, NumberColumn):
        levels = [column.spell(value) for value in distinct.values.tolist()]
        if len(set(levels)) < len(levels):
            levels = [repr(value) for value in distinct.values.tolist()]
        if len(levels) <= _MOST_CODES:
            numbers = dict(zip(levels, distinct.values.tolist(), strict=True))
    else:
        levels = [distinct.cell(row) for row in range(len(distinct))]
    return TextColumn(column.name, codes, tuple(levels), column.label, numbers=numbers)


def count_distinct(column: Column, enough: int) -> int:
    """The number of distinct values; counting may stop once it is past `enough`."""
    if isinstance(column, TextColumn):
        return len(_without_empty_levels(column).levels)
    for values in (column.values[:_PROBE_ROWS], column.values):
        count = int(np.count_nonzero(~np.isnan(np.unique(values))))
        if count > enough or (count == 2 and isinstance(column, NumberColumn) and column.is_two_valued):
            break
    return count


def find_level(wanted: str | float, levels: tuple[str, ...]) -> int | None:
    """Where a value that the user named stands among the levels. 1, "1" and "1.0" name the same number."""
    if isinstance(wanted, str | bool) and (index := find_name(str(wanted), levels)) is not None:
        return index
    number = _as_number(wanted)
    alike = [index for index, level in enumerate(levels) if _as_number(level) == number]
    return alike[0] if len(alike) == 1 else None


def same_level(level: str, levels: tuple[str, ...]) -> int | None:
    """Where a level of another file stands among these. Letter case counts, except in yes/no words."""
    place = find_level(level, levels)
    if place is None or levels[place] == level or any(level.casefold() in pair for pair in NO_AND_YES):
        return place
    return place if _as_number(level) == _as_number(levels[place]) else None


def level_counts(column: TextColumn, weights: Floats | None = None) -> list[int]:
    return [int(count) for count in np.bincount(column.codes + 1, weights, len(column.levels) + 1)[1:]]


def recoded(column: TextColumn, names: Sequence[str], first: Sequence[str] = ()) -> TextColumn:
    """The column with a new name for each level. Levels of one name merge, and those in `first` lead."""
    present = set(names)
    levels = tuple(dict.fromkeys([*(name for name in first if name in present), *names]))
    places = {level: place for place, level in enumerate(levels)}
    recode = np.array([*(places[name] for name in names), -1], dtype=np.int32)
    counts = Counter(names)
    pairs = zip(column.levels, names, strict=True)
    numbers = {new: column.numbers[old] for old, new in pairs if old in column.numbers and counts[new] == 1}
    return replace(column, codes=recode[column.codes], levels=levels, numbers=numbers)


def _as_number(value: str | float) -> float:
    try:
        return float(value)
    except ValueError:
        return np.nan


def _distinct(column: NumberColumn | DateColumn) -> tuple[NumberColumn | DateColumn, Codes]:
    values: NDArray[Any] = column.values
    if isinstance(column, NumberColumn) and column.is_two_valued:
        return NumberColumn(column.name, np.array(column.extent) + 0.0), (values == column.extent[1]).astype(np.int32)
    present = ~column.missing()
    distinct = np.unique(values[present])
    codes = np.where(present, np.searchsorted(distinct, values), -1).astype(np.int32)
    if isinstance(column, NumberColumn):
        return NumberColumn(column.name, distinct + 0.0), codes  # adding zero turns −0 into 0
    return DateColumn(column.name, distinct), codes


def _without_empty_levels(column: TextColumn) -> TextColumn:
    occurs = np.zeros(len(column.levels) + 1, dtype=bool)  # the last place takes the missing code
    for codes in (column.codes[:_PROBE_ROWS], column.codes):
        occurs[codes] = True
        if occurs[:-1].all():
            return column
    recode = np.cumsum(occurs, dtype=np.int32) - 1
    recode[-1] = -1
    levels = tuple(level for level, kept in zip(column.levels, occurs[:-1], strict=True) if kept)
    return replace(column, codes=recode[column.codes], levels=levels)

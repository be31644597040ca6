"""Rows that belong together, such as a matched set."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from estimation.data.table import Column, TextColumn
from estimation.values import Flags, Floats, Indices


@dataclass(frozen=True, eq=False)
class Groups:
    """There may be a million, so their names are spelled only on request."""

    column: Column
    codes: Indices  # from 0, with none unused

    @classmethod
    def of(cls, column: Column) -> "Groups":
        """The column must have no missing value."""
        values = column.codes if isinstance(column, TextColumn) else column.values
        return cls(column, close_codes(values.astype(np.int64) if values.dtype.kind == "M" else values))

    @cached_property
    def sizes(self) -> Indices:
        return np.bincount(self.codes)

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def _members(self) -> Indices:
        members = np.empty(len(self), np.intp)
        members[self.codes] = np.arange(len(self.codes))
        return members

    def name(self, code: int) -> str:
        return self.column.cell(int(self._members[code]))

    def take(self, rows: Indices) -> "Groups":
        return Groups(self.column.take(rows), close_codes(self.codes[rows]))

    def events(self, y: Flags) -> Indices:
        return np.bincount(self.codes[y], minlength=len(self))

    def share_within(self, values: Floats) -> float:
        """Of their variance."""
        means = np.bincount(self.codes, values) / self.sizes
        return float(np.var(values - means[self.codes]) / (np.var(values) or 1))


def close_codes(values: NDArray[Any]) -> Indices:
    """Each value's place among the distinct ones. Whole numbers in a short range need no sort."""
    low, span = values.min(), float(values.max()) - float(values.min())
    if span > 8 * len(values) or ((steps := (values - low).astype(np.intp)) + low != values).any():
        return np.unique(values, return_inverse=True)[1]
    return np.asarray((np.cumsum(np.bincount(steps) > 0) - 1)[steps])

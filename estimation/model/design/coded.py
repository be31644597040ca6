"""Columns of the design that are kept as codes, such as a factor's, and products with them."""

from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import numpy as np

from estimation.values import Floats, Indices, cached

# From this many rows of factors and cells on, one sparse product beats counting and repays its slow import.
_SPARSE_PROBLEMS, _SPARSE_CELLS = 16, 200_000


@dataclass(frozen=True)
class Group:
    """Columns of which at most one is non-zero in a row. Code 0 means none."""

    codes: Indices
    multiplier: Floats | None
    slots: slice  # among the coded columns

    @property
    def size(self) -> int:
        return int(self.slots.stop - self.slots.start)

    def scaled(self, values: Floats) -> Floats:
        return values if self.multiplier is None else values * self.multiplier


@dataclass(frozen=True)
class _Crossing:
    """Groups whose codes are joined into one, so that one look at each row serves them all."""

    groups: tuple[Group, ...]
    cells: Indices

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(group.size for group in self.groups)

    def times(self, betas: Floats) -> Floats:
        table = betas[:, self.groups[0].slots]
        for group in self.groups[1:]:
            table = (table[:, :, None] + betas[:, None, group.slots]).reshape(len(betas), -1)
        return self.groups[0].scaled(table.take(self.cells, axis=1))

    def tables(self, factors: Floats) -> Floats:
        """The sum in each cell. `np.bincount` would go through the cells once more for each row."""
        tables = np.zeros((len(factors), prod(self.shape)))
        for table, row in zip(tables, factors, strict=True):
            np.add.at(table, self.cells, self.groups[0].scaled(row))
        return tables

    def fill_gram(self, weights: Floats, gram: Floats) -> None:
        """Among its own groups."""
        table, axes = (
            self.tables(self.groups[0].scaled(weights[None])).reshape(self.shape),
            set(range(len(self.groups))),
        )
        for axis, group in enumerate(self.groups):
            np.fill_diagonal(gram[group.slots, group.slots], table.sum(axis=tuple(axes - {axis})))
            for earlier, other in enumerate(self.groups[:axis]):
                gram[group.slots, other.slots] = table.sum(axis=tuple(axes - {axis, earlier})).T

    def sums(self, factors: Floats) -> list[Floats]:
        table = self.tables(factors)
        margins = []
        for group in self.groups:
            table = table.reshape(len(factors), group.size, -1)
            margins.append(table.sum(axis=2))
            table = table.sum(axis=1)
        return margins


@dataclass(frozen=True)
class Coded:
    """The same products as a block's, for its coded columns alone."""

    groups: tuple[Group, ...]

    @property
    def width(self) -> int:
        return int(self.groups[-1].slots.stop)

    def add_times(self, betas: Floats, total: Floats) -> None:
        for crossing in self._crossings:
            total += crossing.times(betas)

    def sums(self, factors: Floats) -> Floats:
        if len(factors) >= _SPARSE_PROBLEMS and factors.size >= _SPARSE_CELLS:
            return np.asarray(self._sparse @ np.ascontiguousarray(factors.T)).T
        return np.hstack([margin for crossing in self._crossings for margin in crossing.sums(factors)])

    def gram(self, weights: Floats) -> Floats:
        lower, earlier = np.zeros((self.width, self.width)), list[Group]()
        for crossing in self._crossings:
            crossing.fill_gram(weights, lower)
            for group, other in product(crossing.groups, earlier):
                cells, both = group.codes * other.size + other.codes, other.scaled(group.scaled(weights))
                lower[group.slots, other.slots] = np.bincount(cells, both, group.size * other.size).reshape(
                    -1, other.size
                )
            earlier += crossing.groups
        return lower + np.tril(lower, -1).T

    def add_quadratic_form(self, matrix: Floats, total: Floats) -> None:
        for place, group in enumerate(self.groups):
            for other in self.groups[: place + 1]:
                entries = other.scaled(group.scaled(matrix[group.slots, other.slots][group.codes, other.codes]))
                total += entries if other is group else 2 * entries

    def fill(self, zeros: Floats) -> None:
        """Write the columns out, one a row."""
        for group in self.groups:
            value = 1.0 if group.multiplier is None else group.multiplier
            zeros[group.slots][group.codes, np.arange(len(group.codes))] = value

    @cached
    def _crossings(self) -> list[_Crossing]:
        """Neighbours are crossed for as long as the table has fewer cells than there are rows."""
        crossings: list[_Crossing] = []
        for group in self.groups:
            last = crossings[-1] if crossings else None
            is_plain = last and last.groups[0].multiplier is None and group.multiplier is None
            if last and is_plain and prod(last.shape) * group.size <= len(group.codes):
                crossings[-1] = _Crossing((*last.groups, group), last.cells * group.size + group.codes)
            else:
                crossings.append(_Crossing((group,), group.codes))
        return crossings

    @cached
    def _sparse(self) -> Any:
        from scipy.sparse import csc_array

        shape = (len(self.groups[0].codes), len(self.groups))
        places, values = np.empty(shape, np.int32), np.ones(shape)
        for column, group in enumerate(self.groups):
            places[:, column] = group.codes + group.slots.start
            if group.multiplier is not None:
                values[:, column] = group.multiplier
        starts = np.arange(0, places.size + 1, shape[1], dtype=np.int32)
        return csc_array((values.ravel(), places.ravel(), starts), shape=(self.width, shape[0]))

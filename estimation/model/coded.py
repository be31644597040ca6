"""Columns of the design that are kept as codes, such as a factor's, and products with them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from estimation.values import Floats, Indices

# From this many codes on, sparse products beat counting, and are worth the import that they need.
_SPARSE_CELLS = 20_000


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

    def sums(self, factors: Floats) -> Floats:
        return np.array([np.bincount(self.codes, self.scaled(row), self.size) for row in factors])


@dataclass(frozen=True)
class Coded:
    """The same products as a block's, for its coded columns alone."""

    groups: tuple[Group, ...]

    @property
    def width(self) -> int:
        return int(self.groups[-1].slots.stop)

    def add_times(self, betas: Floats, total: Floats) -> None:
        if self._is_large(1) and len(betas) == 1:
            total += self._sparse @ betas[0]
            return
        for group in self.groups:
            total += group.scaled(betas[:, group.slots].take(group.codes, axis=1))

    def sums(self, factors: Floats) -> Floats:
        if self._is_large(len(factors)):
            return np.asarray(self._transposed @ np.ascontiguousarray(factors.T)).T
        return np.hstack([group.sums(factors) for group in self.groups])

    def gram(self, weights: Floats) -> Floats:
        gram = np.diag(np.concatenate([group.sums(group.scaled(weights)[None])[0] for group in self.groups]))
        for place, group in enumerate(self.groups):
            for other in self.groups[:place]:
                cells, both = group.codes * other.size + other.codes, other.scaled(group.scaled(weights))
                crossed = np.bincount(cells, both, group.size * other.size).reshape(group.size, other.size)
                gram[group.slots, other.slots], gram[other.slots, group.slots] = crossed, crossed.T
        return gram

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

    def _is_large(self, problems: int) -> bool:
        return len(self.groups[0].codes) * len(self.groups) * min(problems, 2) >= _SPARSE_CELLS

    @cached_property
    def _sparse(self) -> Any:
        from scipy.sparse import csr_array

        shape = (len(self.groups[0].codes), len(self.groups))
        places, values = np.empty(shape, np.int32), np.ones(shape)
        for column, group in enumerate(self.groups):
            places[:, column] = group.codes + group.slots.start
            if group.multiplier is not None:
                values[:, column] = group.multiplier
        starts = np.arange(0, places.size + 1, shape[1], dtype=np.int32)
        return csr_array((values.ravel(), places.ravel(), starts), shape=(shape[0], self.width))

    @cached_property
    def _transposed(self) -> Any:
        return self._sparse.T

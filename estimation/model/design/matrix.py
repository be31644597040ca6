"""The design matrix, built a block of rows at a time so that the whole of a large one never exists."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from itertools import chain
from math import prod
from typing import Any, Self, TypeVar

import numpy as np

from estimation.model.design.blocks import RowBlock, pair_products
from estimation.model.design.coded import Coded, Group
from estimation.model.design.encoding import INTERCEPT, Encoding, Part
from estimation.model.design.variables import Factor, Numeric, Values
from estimation.model.spec import Term
from estimation.parallel import map_columns, ordered_map
from estimation.values import Floats, Indices

Result = TypeVar("Result")
Rows = slice | Indices

_KEPT_CELLS = 2**21  # dense columns up to this size (16 MB) are built once and kept
_WIDE, _KEPT_WIDE_CELLS = 64, 2**24  # so are those of a wide design, up to 128 MB: it never fits the cache
_SMALL_CELLS = 2**17  # below this size, counting by codes costs more in calls than it saves
_DENSE_LEVELS = 3  # a term with more columns of categories than this is kept as codes
_RUNS_AT_A_TIME = 4
_BLOCK_CELLS = 2**19  # large enough that calls are few, small enough to stay in the processor's cache


@dataclass(frozen=True)
class Basis:
    """The columns that are fitted: those kept, and for ill-conditioned ones a matrix that mixes them."""

    kept: Indices
    mixing: Floats | None = None


class Design:
    def __init__(self, encoding: Encoding, values: dict[str, Values], rows: int) -> None:
        self.encoding = encoding
        self.values = values
        self.rows = rows
        self.basis = Basis(np.arange(len(encoding)))
        self._shaped = {
            name: variable.working(values[name])
            for name, variable in encoding.variables.items()
            if isinstance(variable, Numeric) and variable.shape != "linear"
        }
        self._assign_slots()
        self._kept: dict[tuple[str, int, int], Any] = {}
        self._keepable = {(what, run.start, run.stop) for what in self._worth_keeping() for run in self.runs()}

    @property
    def width(self) -> int:
        return len(self.basis.kept)

    @property
    def reach(self) -> Floats:
        """An upper bound on the size of each fitted column."""
        reach = self.encoding.reach[self.basis.kept]
        return reach if self.basis.mixing is None else reach @ np.abs(self.basis.mixing)

    def on(self, basis: Basis) -> Self:
        design = copy(self)
        design.basis = basis
        return design

    def take(self, rows: Indices) -> "Design":
        taken = map_columns(lambda column: column.take(rows), list(self.values.values()), self.rows)
        values = dict(zip(self.values, taken, strict=True))
        return Design(self.encoding, values, len(rows)).on(self.basis)

    def runs(self, problems: int = 1) -> list[slice]:
        """The rows cut into runs of equal length. The cuts depend on sizes alone, never on the machine."""
        columns = max(len(self._dense), 4 * problems, 8 if self._coded else 16)
        cells = _BLOCK_CELLS * (2 if self._coded else 1)  # each run has its own tables of levels to add up
        longest = max(cells // columns, 8192 // problems, 256)
        count = max(-(-self.rows // longest), 1)
        if count > 2:
            count += -count % 4  # so that the threads end together
        length = max(-(-self.rows // count), 1)
        return [slice(start, min(start + length, self.rows)) for start in range(0, self.rows, length)]

    def map(self, work: Callable[[RowBlock, slice], Result], problems: int = 1) -> Iterator[Result]:
        """A thread takes several runs at a time, as each hand-over interrupts the other threads."""
        runs = self.runs(problems)
        most = _RUNS_AT_A_TIME // problems if len(self._dense) < _WIDE else 1
        size = max(min(len(runs) // 4, most), 1)

        def of_some(start: int) -> list[Result]:
            return [work(self.block(rows), rows) for rows in runs[start : start + size]]

        return chain.from_iterable(ordered_map(of_some, range(0, len(runs), size)))

    def times(self, beta: Floats) -> Floats:
        return np.concatenate(list(self.map(lambda block, _: block.times(beta[None])[0])))

    def block(self, rows: Rows) -> RowBlock:
        dense = self._once("dense", rows, lambda: self._build_dense(rows))
        coded = self._once("coded", rows, lambda: self._build_coded(rows, dense))
        slots, scales = self._slots[self.basis.kept], self._scales[self.basis.kept]
        block = RowBlock(dense, coded, slots, scales, lambda: self._once("pairs", rows, lambda: pair_products(dense)))
        if self.basis.mixing is None:
            return block
        return RowBlock(block.times(self.basis.mixing.T), None, np.arange(self.width), np.ones(self.width))

    def _once(self, what: str, rows: Rows, build: Callable[[], Result]) -> Result:
        """The parts of a single fit's runs are kept from pass to pass, if they are worth it."""
        if not isinstance(rows, slice) or (key := (what, *rows.indices(self.rows)[:2])) not in self._keepable:
            return build()
        if key not in self._kept:
            self._kept[key] = build()
        kept: Result = self._kept[key]
        return kept

    def _worth_keeping(self) -> list[str]:
        width = len(self._dense)
        room = {
            "dense": (_KEPT_WIDE_CELLS if width >= _WIDE else _KEPT_CELLS) / width,
            "coded": _KEPT_CELLS / max(len(self._coded), 1),
            "pairs": 2 * _KEPT_CELLS / width**2,
        }
        return [what for what, rows in room.items() if self.rows <= rows]

    def _build_coded(self, rows: Rows, dense: Floats) -> Coded | None:
        groups = tuple(
            Group(codes[rows].astype(np.intp), dense[multiplier].copy() if multiplier else None, slots)
            for codes, multiplier, slots in self._coded
        )
        return Coded(groups) if groups else None

    def _assign_slots(self) -> None:
        encoding = self.encoding
        factors = {name: each for name, each in encoding.variables.items() if isinstance(each, Factor)}
        self._slots = np.empty(len(encoding), dtype=np.intp)
        self._scales = np.array([prod(map(self._scale, each.parts)) for each in encoding.coefficients], float)
        self._dense: list[tuple[Part, ...]] = [
            ()
        ]  # the constant has the first slot, even in a model without an intercept
        groups: dict[tuple[Term, tuple[Part, ...]], list[int]] = {}
        for place, coefficient in enumerate(encoding.coefficients):
            categories = tuple(name for name, _ in coefficient.parts if name in factors)
            cells = prod(len(factors[name].compared) for name in categories)
            if coefficient.name == INTERCEPT:
                self._slots[place] = 0
            elif cells <= _DENSE_LEVELS or self.rows * len(encoding) <= _SMALL_CELLS:
                self._slots[place] = len(self._dense)
                self._dense.append(coefficient.parts)
            else:
                numbers = tuple(part for part in coefficient.parts if part[0] not in factors)
                groups.setdefault((categories, numbers), []).append(place)
        self._coded: list[tuple[Values, int, slice]] = []
        start = 0
        for (categories, numbers), places in groups.items():
            self._slots[places] = len(self._dense) + start + 1 + np.arange(len(places))
            codes = self._cell_codes([factors[name] for name in categories])
            self._coded.append((codes, self._slot_of(numbers), slice(start, start + 1 + len(places))))
            start += 1 + len(places)

    def _slot_of(self, parts: tuple[Part, ...]) -> int:
        return int(self._slots[self.encoding.place(parts)]) if parts else 0

    def _scale(self, part: Part) -> float:
        """Straight-line columns are only centred in a block; scaling the coefficients instead is free."""
        variable = self.encoding.variables[part[0]]
        return 1 / variable.scale if isinstance(variable, Numeric) and variable.shape == "linear" else 1.0

    def _cell_codes(self, factors: list[Factor]) -> Values:
        """0 for a row at any reference level; otherwise its column's place in the term, from 1."""
        if len(factors) == 1 and factors[0].reference == 0:
            return self.values[factors[0].name]
        codes, stride = np.ones(self.rows, dtype=np.int32), 1
        for factor in factors:
            offsets = np.full(len(factor.levels), -len(self.encoding), dtype=np.int32)
            offsets[list(factor.compared)] = stride * np.arange(len(factor.compared))
            codes += offsets[self.values[factor.name]]
            stride *= len(factor.compared)
        return np.maximum(codes, 0, out=codes)

    def _build_dense(self, rows: Rows) -> Floats:
        dense = np.empty((len(self._dense), len(range(self.rows)[rows] if isinstance(rows, slice) else rows)))
        dense[0] = 1
        for parts, out in zip(self._dense[1:], dense[1:], strict=True):
            if not parts:  # the spread's
                out[:] = 0
                continue
            name, column = parts[-1]
            variable = self.encoding.variables[name]
            if len(parts) > 1:
                np.multiply(dense[self._slot_of(parts[:-1])], dense[self._slot_of(parts[-1:])], out=out)
            elif isinstance(variable, Factor):
                np.equal(self.values[name][rows], variable.compared[column], out=out)
            elif name in self._shaped:
                out[:] = self._shaped[name][column, rows]
            else:
                np.subtract(self.values[name][rows], variable.centre, out=out)
        return dense

"""Descriptions of each column."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from estimation.data.levels import as_categories, count_distinct
from estimation.data.preparing.questions import code_doubt, column_notices, doubt
from estimation.data.table import Column, DateColumn, NumberColumn, Table, TextColumn
from estimation.errors import Notice
from estimation.model.design.variables import quantiles
from estimation.model.sample.predictors import is_label
from estimation.parallel import map_columns
from estimation.values import Floats

FEW_LEVELS = 200  # up to here a column's values can be offered in a list
_BINS = 24


@dataclass(frozen=True, eq=False)
class ColumnFacts:
    """What the controls need to know of a column. Quick to find."""

    column: Column
    kind: Literal["number", "categories", "date"]
    levels: tuple[str, ...] | None  # those that occur, if they are few
    doubt: Notice | None
    notices: tuple[Notice, ...]
    may_predict: bool  # it is no ID, free text, date or constant

    @cached_property
    def is_flag(self) -> bool:
        return self.kind == "number" and self.levels is not None and set(self.levels) in ({"0", "1"}, {"0.0", "1.0"})


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float
    quartiles: Floats  # least, lower quartile, median, upper quartile, greatest


@dataclass(frozen=True)
class ColumnSummary:
    missing: int
    spread: Spread | None  # of a date, in seconds from 1970
    commonest: tuple[tuple[str, int], ...]
    distinct_levels: int
    bars: Floats


def describe_columns(table: Table) -> dict[str, ColumnFacts]:
    def facts(column: Column) -> ColumnFacts:
        count = count_distinct(column, FEW_LEVELS)
        few = count <= FEW_LEVELS
        return ColumnFacts(
            column,
            "number"
            if isinstance(column, NumberColumn)
            else "date"
            if isinstance(column, DateColumn)
            else "categories",
            as_categories(column).levels if few else None,
            doubt(table, column) or code_doubt(table, column),
            column_notices(column),
            count > 1 and not isinstance(column, DateColumn) and not is_label(column),
        )

    return dict(zip(table.names, map_columns(facts, table.columns, len(table)), strict=True))


def summarise_columns(table: Table) -> dict[str, ColumnSummary]:
    return dict(zip(table.names, map_columns(_summarise, table.columns, len(table)), strict=True))


def _summarise(column: Column) -> ColumnSummary:
    if isinstance(column, TextColumn):
        counts = np.bincount(column.codes + 1, minlength=len(column.levels) + 1)[1:]
        order = np.argsort(-counts, kind="stable")[:_BINS]
        commonest = tuple((column.levels[code], int(counts[code])) for code in order[:4] if counts[code])
        bars = counts[np.sort(order)].astype(float)
        return ColumnSummary(column.missing_count, None, commonest, int(np.count_nonzero(counts)), bars)
    present = column.values[~column.missing()]
    values = present.astype(np.int64).astype(float) if isinstance(column, DateColumn) else present.astype(float)
    spread = spread_of(values, None)
    bars = np.zeros(0)
    if spread:
        low, high = spread.quartiles[[0, -1]]
        bars = np.bincount(((values - low) / (high - low or 1) * (_BINS - 1e-9)).astype(np.intp)).astype(float)
    return ColumnSummary(column.missing_count, spread, (), 0, bars)


def spread_of(values: Floats, weights: Floats | None, are_relative: bool = False) -> Spread | None:
    if not len(values):
        return None
    if weights is not None and are_relative:
        weights = weights / weights.mean() * (1 + 1e-12)
    count = len(values) if weights is None else weights.sum()
    with np.errstate(all="ignore"):  # one value has no spread, and the squares of absurd ones overflow
        mean = float(np.average(values, weights=weights))
        sd = np.sqrt(np.average((values - mean) ** 2, weights=weights) * count / np.float64(count - 1))
    return Spread(mean, float(sd), quantiles(values, np.linspace(0, 1, 5), weights))

"""Descriptions of each column, and of the sample by outcome (“Table 1”)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from estimation.data.levels import as_categories, count_distinct, level_counts
from estimation.data.preparing.questions import code_doubt, column_notices, doubt
from estimation.data.table import Column, DateColumn, NumberColumn, Table, TextColumn
from estimation.errors import Notice
from estimation.model.design.variables import Factor, quantiles
from estimation.model.sample.sample import Sample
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


@dataclass(frozen=True)
class Described:
    """One predictor: overall, among the events, and among the others."""

    name: str
    spreads: tuple[Spread | None, ...] = ()
    level_counts: tuple[tuple[str, tuple[int, ...]], ...] = ()
    level_shares: tuple[tuple[float, ...], ...] = ()  # with any weights


@dataclass(frozen=True, eq=False)
class TableOne:
    sample: Sample
    rows: tuple[Described, ...]


def describe_columns(table: Table) -> dict[str, ColumnFacts]:
    def facts(column: Column) -> ColumnFacts:
        few = count_distinct(column, FEW_LEVELS) <= FEW_LEVELS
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
    spread = _spread(values, None)
    bars = np.zeros(0)
    if spread:
        low, high = spread.quartiles[[0, -1]]
        bars = np.bincount(((values - low) / (high - low or 1) * (_BINS - 1e-9)).astype(np.intp)).astype(float)
    return ColumnSummary(column.missing_count, spread, (), 0, bars)


def _spread(values: Floats, weights: Floats | None) -> Spread | None:
    if not len(values):
        return None
    count = len(values) if weights is None else weights.sum()
    with np.errstate(all="ignore"):  # one value has no spread, and the squares of absurd ones overflow
        mean = float(np.average(values, weights=weights))
        sd = np.sqrt(np.average((values - mean) ** 2, weights=weights) * count / np.float64(count - 1))
    return Spread(mean, float(sd), quantiles(values, np.linspace(0, 1, 5), weights))


def describe_sample(sample: Sample) -> TableOne:
    groups = (slice(None), sample.y, ~sample.y)
    weights = [None if sample.weights is None else sample.weights[rows] for rows in groups]
    flags = sample.flags

    def describe(name: str) -> Described:
        variable, values = sample.variables[name], sample.values[name]
        if not isinstance(variable, Factor) and name not in flags:
            return Described(name, tuple(map(_spread, (values[rows] for rows in groups), weights)))
        levels = variable.levels if isinstance(variable, Factor) else ("0", "1")
        columns = [TextColumn(name, values[rows].astype(np.int32), levels) for rows in groups]
        counts = zip(*map(level_counts, columns, [None] * 3 if sample.is_weighted else weights), strict=True)
        totals = (np.bincount(each.codes, own, len(levels)) for each, own in zip(columns, weights, strict=True))
        shares = zip(*((each / (each.sum() or np.nan)).tolist() for each in totals), strict=True)
        return Described(name, (), tuple(zip(levels, counts, strict=True)), tuple(shares))

    return TableOne(sample, tuple(map_columns(describe, list(sample.variables), len(sample.y))))

"""Columns described overall and in groups of rows (“Table 1”), with standardised differences and tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from estimation.analysis.describe import Spread, spread_of
from estimation.analysis.group_tests import counts_p, rank_p, welch_p
from estimation.data.levels import as_categories, count_distinct
from estimation.data.preparing.questions import require_settled
from estimation.data.table import Column, DateColumn, NumberColumn, TextColumn
from estimation.errors import InputError
from estimation.model.design.variables import Factor
from estimation.model.sample.sample import Sample
from estimation.parallel import map_columns
from estimation.phrases import quoted
from estimation.values import Choice, Flags, Floats, Indices

MOST_GROUPS, _MOST_LEVELS = 12, 2000
FEWEST_FOR_WELCH = 25  # in a smaller group, a skewed column gives it far too many small p-values


class TableOneChoice(Choice, frozen=True):
    by: str | None = None  # None: the starred predictor if it has few values, or else the outcome
    columns: tuple[str, ...] = ()  # none: the predictors
    medians: tuple[str, ...] = ()  # the numbers that show their median in place of their mean
    tests: bool = False


@dataclass(frozen=True)
class Described:
    """One column: overall, and then in each group."""

    name: str
    missing: tuple[int, ...]
    spreads: tuple[Spread | None, ...] = ()
    level_counts: tuple[tuple[str, tuple[int, ...]], ...] = ()
    level_shares: tuple[tuple[float, ...], ...] = ()  # of the values that are known, with any weights
    shows_median: bool = False
    difference: float = np.nan  # standardised; of several groups, the largest
    p: float = np.nan


@dataclass(frozen=True, eq=False)
class Grouping:
    name: str
    levels: tuple[str, ...]
    codes: Indices  # −1 for a row in no group
    rows: Indices  # of the table
    weights: Floats | None
    counts: Floats | None

    @property
    def sizes(self) -> list[int]:
        sizes = np.bincount(self.codes + 1, self.counts, len(self.levels) + 1).astype(int).tolist()
        return [sum(sizes), *sizes[1:]]


@dataclass(frozen=True, eq=False)
class TableOne:
    sample: Sample
    grouping: Grouping
    rows: tuple[Described, ...]
    has_tests: bool = False
    why_no_tests: str = ""

    @property
    def is_by_outcome(self) -> bool:
        return self.grouping.name == self.sample.outcome


def describe_sample(sample: Sample, choice: TableOneChoice | None = None) -> TableOne:
    choice, table = choice or TableOneChoice(), sample.table
    grouping = _grouping(sample, choice.by)
    chosen = [table.column(name) for name in choice.columns or sample.variables]
    columns = [each for each in dict.fromkeys(chosen) if each.name != grouping.name]
    is_independent = sample.units is None and sample.survey is None
    why_not = (
        "These tests need independent rows, so there are no p-values." if choice.tests and not is_independent else ""
    )
    medians = {table.column(name).name for name in choice.medians if table.has(name)}
    has_tests = choice.tests and is_independent
    return TableOne(
        sample, grouping, describe_groups(sample, grouping, columns, medians, has_tests), has_tests, why_not
    )


def _grouping(sample: Sample, by: str | None) -> Grouping:
    table, starred = sample.table, sample.model.exposure
    rows = np.arange(len(table)) if sample.rows is None else sample.rows
    if by is None and starred and count_distinct(table.column(starred), MOST_GROUPS) <= MOST_GROUPS:
        by = starred if sample.is_discrete(table.column(starred).name) else None
    if by is None or table.column(by).name == sample.outcome:
        other = next((each for each in sample.event_choices if each != sample.event), None)
        levels = (sample.event or "", other) if other else ("Events", "Non-events")
        return Grouping(sample.outcome, levels, (~sample.y).astype(np.intp), rows, sample.weights, sample.counts)
    require_settled(table, column := table.column(by))
    if count_distinct(column := column.take(rows), MOST_GROUPS) > MOST_GROUPS:
        raise InputError(
            f"{quoted(column.name)} has more than {MOST_GROUPS} values. Cut it into bands, or group its levels."
        )
    groups = as_categories(column)
    return Grouping(column.name, groups.levels, groups.codes.astype(np.intp), rows, sample.weights, sample.counts)


def describe_groups(
    sample: Sample, grouping: Grouping, columns: Sequence[Column], medians: set[str], has_tests: bool
) -> tuple[Described, ...]:
    def describe(whole: Column) -> Described:
        if isinstance(whole, DateColumn) and whole.name not in sample.variables:
            raise InputError(f"{quoted(whole.name)} holds dates. Take its year, or a time between dates, and use that.")
        is_factor = isinstance(sample.variables.get(whole.name), Factor)
        require_settled(sample.table, whole, as_amounts=not is_factor)
        column = whole.take(grouping.rows)
        gaps = np.bincount(
            grouping.codes[column.missing()] + 1, _of(grouping.counts, column.missing()), len(grouping.levels) + 1
        )
        missing = (int(gaps.sum()), *map(int, gaps[1:]))
        if isinstance(column, NumberColumn) and not is_factor and count_distinct(column, 2) != 2:
            return _of_number(column, grouping, missing, column.name in medians, has_tests)
        return _of_levels(as_categories(column), grouping, missing, has_tests)

    return tuple(map_columns(describe, columns, len(grouping.rows)))


def _of(weights: Floats | None, rows: Flags) -> Floats | None:
    return None if weights is None else weights[rows]


def _of_number(
    column: NumberColumn, grouping: Grouping, missing: tuple[int, ...], median: bool, has_tests: bool
) -> Described:
    known = ~column.missing()
    members = [known, *(known & (grouping.codes == code) for code in range(len(grouping.levels)))]
    spreads = tuple(
        spread_of(column.values[rows], _of(grouping.weights, rows), grouping.counts is None) for rows in members
    )
    pairs = combinations([each for each in spreads[1:] if each], 2)
    with np.errstate(all="ignore"):
        gaps = [float(abs(a.mean - b.mean) / np.sqrt(np.float64(a.sd**2 + b.sd**2) / 2)) for a, b in pairs]
    p, grouped = np.nan, known & (grouping.codes >= 0)
    if has_tests:
        sizes = np.bincount(grouping.codes[grouped], _of(grouping.counts, grouped))
        p = (rank_p if median or (sizes[sizes > 0] < FEWEST_FOR_WELCH).any() else welch_p)(
            column.values[grouped], grouping.codes[grouped], _of(grouping.counts, grouped)
        )
    return Described(
        column.name, missing, spreads, shows_median=median, difference=float(max(gaps, default=np.nan)), p=p
    )


def _of_levels(column: TextColumn, grouping: Grouping, missing: tuple[int, ...], has_tests: bool) -> Described:
    if (count := len(column.levels)) > _MOST_LEVELS:
        raise InputError(f"{quoted(column.name)} has {count:,} levels, too many to list.")

    def cells(weights: Floats | None) -> Floats:
        shape = (len(grouping.levels) + 1, count + 1)
        found = np.bincount((grouping.codes + 1) * shape[1] + column.codes + 1, weights, shape[0] * shape[1]).reshape(
            shape
        )[:, 1:]
        return np.vstack([found.sum(axis=0), found[1:]]).astype(float)

    counts, weighted = cells(grouping.counts), cells(grouping.weights)
    shares = weighted / np.where(weighted.any(axis=1), weighted.sum(axis=1), np.nan)[:, None]
    gaps = [_distance(a, b) for a, b in combinations(shares[1:][counts[1:].any(axis=1)], 2)]
    return Described(
        column.name,
        missing,
        level_counts=tuple((level, tuple(map(int, own))) for level, own in zip(column.levels, counts.T, strict=True)),
        level_shares=tuple(map(tuple, shares.T.tolist())),
        difference=max(gaps, default=np.nan),
        p=counts_p(counts[1:]) if has_tests else np.nan,
    )


def _distance(first: Floats, second: Floats) -> float:
    """Yang and Dalton's (2012), which for two levels is the usual standardised difference."""
    covariance = (np.diag(first + second) - np.outer(first, first) - np.outer(second, second)) / 2
    if not (first * second).any():
        return np.inf
    return float(np.sqrt(abs((first - second) @ np.linalg.lstsq(covariance, first - second, rcond=1e-10)[0])))

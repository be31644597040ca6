"""Turning an outcome column into events and non-events."""

from collections.abc import Callable, Sequence

import numpy as np

from estimation.data.levels import NO_AND_YES, as_categories, count_distinct, find_level
from estimation.data.table import Column, NumberColumn, Table, TextColumn
from estimation.errors import InputError, Remedy
from estimation.model.edits import as_single_cases, set_design
from estimation.model.spec import Model, Survey
from estimation.phrases import listed, quoted
from estimation.values import Flags, Floats

# (non-event, event), for outcomes of which only one value may occur.
_PAIRS = (*NO_AND_YES, ("1", "2"))


def outcome_categories(column: Column, remedies: Callable[[], Sequence[Remedy]]) -> TextColumn:
    """The outcome as at most two levels."""
    if count_distinct(column, enough=2) > 2:
        levels = as_categories(column).levels
        counts_advice = " If it counts events, choose “Events out of a total” under Rows." * all(
            map(str.isdigit, levels)
        )
        raise InputError(
            f"The outcome {quoted(column.name)} has {len(levels):,} different values "
            f"({listed(levels, most=4)}), but an outcome needs two. Choose another column, or make a "
            "yes/no column from this one on the Data tab." + counts_advice,
            remedies(),
        )
    categories = as_categories(column)
    if not categories.levels:
        raise InputError(f"The outcome {quoted(column.name)} is empty in every row.")
    return categories


def possible_events(column: Column, levels: tuple[str, ...]) -> tuple[str, ...]:
    """The outcome's levels; where only one occurs, also the value that would be its opposite."""
    if len(levels) == 2:
        return levels
    if isinstance(column, TextColumn) and len(column.levels) == 2:
        return column.levels
    if count_distinct(column, enough=2) == 2:
        return as_categories(column).levels
    for pair in _PAIRS:
        if (place := find_level(levels[0], pair)) is not None:
            return (levels[0], pair[1]) if place == 0 else (pair[0], levels[0])
    return levels


def whole_counts(table: Table, column: Column, role: str, advice: str = "", remedies: Sequence[Remedy] = ()) -> Floats:
    """The values of a column of weights, trials or events, which must be whole and not negative."""
    if not isinstance(column, NumberColumn):
        raise InputError(f"The {role} must be counts, but {quoted(column.name)} does not hold numbers.")
    values = column.values
    start = f"The {role} in {quoted(column.name)}"
    refuse_rows(table, column, values < 0, f"{start} cannot be negative")
    refuse_rows(table, column, values > 1e15, f"{start} are too large to be counts")
    refuse_rows(table, column, values - np.floor(values) > 0, f"{start} must be whole numbers", advice, remedies)
    return values


def case_counts(table: Table, model: Model) -> Floats:
    assert model.weights
    advice = (
        " A frequency weight says how many identical rows a row stands for. Survey (sampling) weights need a survey’s "
        "standard errors; taken as counts, they would make every interval far too narrow."
    )
    return whole_counts(table, table.column(model.weights), "weights", advice, [as_survey(model, model.weights)])


def as_survey(model: Model, weights: str) -> Remedy:
    return Remedy("It is a survey weight", set_design(as_single_cases(model), survey=Survey(weights)))


def refuse_rows(
    table: Table, column: Column, wrong: Flags, rule: str, advice: str = "", remedies: Sequence[Remedy] = ()
) -> None:
    rows = np.flatnonzero(wrong)
    if len(rows):
        raise InputError(f"{rule}: see {table.cite(column, rows)}.{advice}", remedies)

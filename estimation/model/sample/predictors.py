"""A column becoming a predictor, and the questions that must be settled first."""

import re
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from estimation.data.levels import as_categories, count_distinct, find_level
from estimation.data.preparing.questions import confirmation, is_confirmed
from estimation.data.table import Column, NumberColumn, Table
from estimation.errors import InputError, Remedy
from estimation.model.design.variables import Factor, Values, Variable, is_two_valued
from estimation.model.edits import remove_terms, set_design, set_reference
from estimation.model.sample.outcome import refuse_rows
from estimation.model.spec import Model, Shaped
from estimation.phrases import listed, quoted
from estimation.values import Flags, Indices

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|identifier)([\W_]|$))|[a-z]I[Dd]$")
_MANY_LEVELS, _FEW_EACH = 20, 10
_MOST_CODES, _FEW_LEVELS = 10, 4
_PROBE_ROWS, _ID_ROWS = 4096, 50_000
_FEWEST_RUNNING = 100  # fewer numbers in a row may be years or doses


def check_number(
    table: Table, column: Column, kept: NumberColumn, shaped: Shaped | None, rows: Indices | None, size: float
) -> None:
    if shaped and shaped.shape == "log" and kept.extent[0] <= 0:
        wrong = np.zeros(len(table), dtype=bool)
        wrong[slice(None) if rows is None else rows] = kept.values <= 0
        rule = f"The logarithm of {quoted(column.name)} needs values above zero"
        refuse_rows(table, column, wrong, rule, " Choose another shape, or filter those rows out.")
    # Distinct whole numbers may well be years or doses, so the name has to say that they are labels.
    if _ID_NAME.search(kept.name) and _has_distinct_whole_numbers(kept, int(size)):
        raise InputError(f"{_identifier_text(kept.name, int(size), size)} If it is a measurement, rename it.")


def _has_distinct_whole_numbers(column: NumberColumn, size: int) -> bool:
    return (
        not (column.values[:100] % 1 > 0).any()
        and not (column.values % 1 > 0).any()
        and count_distinct(column, size) == size
    )


def is_label(column: Column) -> bool:
    """Whether it tells rows apart and says nothing of others: an ID, a running number or free text."""
    size = len(column) - column.missing_count
    if not isinstance(column, NumberColumn):
        count = count_distinct(column, size)
        return count == size > 3 or count > max(_MANY_LEVELS, 0.75 * size)
    is_running = size >= _FEWEST_RUNNING and column.extent[1] - column.extent[0] == size - 1
    return bool(is_running or _ID_NAME.search(column.name)) and (
        _has_distinct_whole_numbers(column, size)
        or (not is_running and count_distinct(column, _MANY_LEVELS) > _MANY_LEVELS)
    )


def repeated_ids(table: Table, rows: Indices | None) -> Iterator[Column]:
    """The columns that are named as IDs, and whose many values recur in the first of these rows."""
    probe = np.arange(min(len(table), _ID_ROWS)) if rows is None else rows[:_ID_ROWS]
    for column in [each for each in table.columns if _ID_NAME.search(each.name)][:_MOST_CODES]:
        own = column.take(probe)
        size = len(own) - own.missing_count
        if _FEW_EACH <= count_distinct(own, size) <= 0.75 * size:
            yield column


def count_codes(variable: Variable, values: Values) -> int:
    """How many values a straight line has, if they are so few and so whole that they may be codes for groups."""
    if isinstance(variable, Factor) or variable.shape != "linear" or (values[:100] % 1).any():
        return 0
    if is_two_valued(variable, values):
        return 2 if variable.extent == (1, 2) else 0
    count = count_distinct(NumberColumn(variable.name, values), _MOST_CODES)
    return count if 3 <= count <= min(_MOST_CODES, len(values) / 2) and not (values % 1).any() else 0


def as_factor(
    table: Table, column: Column, model: Model, references: dict[str, str | float | None], y: Flags, size: float
) -> tuple[Factor, Values]:
    categories, reference = as_categories(column), references.get(column.name)
    _check_level_count(table, column, model, len(categories.levels), size)
    if reference is None:
        place: int | None = _first_with_both_outcomes(categories.codes, len(categories.levels), y)
    else:
        place = find_level(reference, categories.levels)
    if place is None:
        default = replace(model, categorical={**references, column.name: None})
        others = [Remedy(each, set_reference(model, column.name, each)) for each in categories.levels[1:]]
        raise InputError(
            f"The reference level {quoted(reference)} does not occur in {quoted(column.name)} among the rows "
            f"used. Its levels are {listed([quoted(level) for level in categories.levels])}.",
            [Remedy("Use the default reference", default), *(others if len(others) <= _FEW_LEVELS else ())],
        )
    return Factor(column.name, categories.levels, place), categories.codes


def outcomes_seen(codes: Values, levels: int, y: Flags) -> Flags:
    """For each level, whether it has a non-event and whether it has an event. A few rows mostly show both."""
    for rows in (slice(None, None, len(y) // _PROBE_ROWS + 1), slice(None)):
        seen = np.bincount(2 * codes[rows].astype(np.intp) + y[rows], minlength=2 * levels).reshape(-1, 2) > 0
        if seen.all():
            break
    return seen


def _first_with_both_outcomes(codes: Values, levels: int, y: Flags) -> int:
    """Against a level with one outcome only, every other odds ratio would be 0 or infinite."""
    return int(outcomes_seen(codes, levels, y).all(axis=1).argmax())


def _check_level_count(table: Table, column: Column, model: Model, count: int, size: float) -> None:
    without = Remedy("Leave it out", remove_terms(model, [(column.name,)]))
    is_many = count > _MANY_LEVELS
    if count == size > 3 or (is_many and count > 0.75 * size):
        raise InputError(_identifier_text(column.name, count, size), [without])
    if is_many and size < _FEW_EACH * count and not is_confirmed(table, column, "not_matched"):
        designs = [Remedy("Groups", set_design(model, random_intercept=column.name))]
        if model.weights is None and model.trials is None:
            designs.insert(0, Remedy("Matched sets", set_design(model, matched=column.name)))
        raise InputError(
            f"{quoted(column.name)} has {count:,} levels, with {size / count:.1f} observations in each on average. "
            "Are they matched pairs or sets? A coefficient for each of so many small groups inflates the other odds "
            "ratios, for pairs to their square. Matched data need a conditional model; people or sites that "
            "were merely measured several times can have a random intercept.",
            [*designs, without, confirmation("Not matched: keep it", column, "not_matched")],
        )


def _identifier_text(name: str, distinct: int, observations: float) -> str:
    return (
        f"{quoted(name)} has {distinct:,} different values in {observations:,.0f} rows, so it looks like an "
        "ID, which says nothing about other rows. Leave it out of the predictors."
    )

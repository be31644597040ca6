"""Recognising a table whose rows are groups of cases, so that it is not fitted as if each row were one case."""

import re
from math import prod

import numpy as np
from msgspec.structs import replace

from estimation.data.levels import as_categories, count_distinct
from estimation.data.preparing.formula_syntax import spelled_name
from estimation.data.preparing.questions import confirmation, is_confirmed
from estimation.data.preparing.steps import Formula, StepEdit
from estimation.data.table import Column, NumberColumn, Table
from estimation.errors import InputError, Notice, Remedy
from estimation.model.edits import set_roles
from estimation.model.sample.outcome import as_survey
from estimation.model.spec import Model, expand_terms
from estimation.phrases import quoted

_FREQUENCY_NAME = re.compile(r"_?(freq|frequency|frequencies|n|count|counts|cases|num|total)_?", re.IGNORECASE)
_TRIALS_NAME = re.compile(
    r"(^|[\W_])(n|size|totals?|trials?|attempts|visitors|visits|users|sessions|impressions|sent|tested|patients)"
    r"([\W_]|$)",
    re.IGNORECASE,
)
_FEW_ROWS = 4  # too few to be single cases that anyone would model
_MOST_CELLS = 100_000
_MOST_OFFERS, _MOST_CANDIDATES = 2, 8


def require_single_cases(table: Table, model: Model) -> None:
    """Ask before rows that seem to be groups are taken for single cases."""
    if model.trials is not None or model.weights is not None or model.survey is not None:
        return
    outcome = table.column(model.outcome)
    if (
        question := _weight_question(table, model)
        or _events_question(table, model, outcome)
        or _frequency_question(table, model, outcome)
    ):
        raise InputError(question.text, question.remedies)


def trials_offers(table: Table, model: Model) -> list[Remedy]:
    """Readings of the outcome as events out of another column."""
    outcome = table.column(model.outcome)
    return [
        Remedy(f"{outcome.name} out of {column.name}", replace(set_roles(model, trials=column.name), event=None))
        for column in _possible_trials(table, outcome)[:_MOST_OFFERS]
    ]


def as_non_events(table: Table, events: str, others: str) -> Remedy:
    """Tables often give cases and controls, and not their sum."""
    total = f"{events} + {others}"
    made = () if total in table.names else (Formula(total, f"{spelled_name(events)} + {spelled_name(others)}"),)
    return Remedy(f"{others} counts the non-events", StepEdit(made, trials=total))


def first_reading(table: Table) -> Notice | None:
    """For a file with no model yet that is plainly events out of trials by group."""
    if len(table.columns) > 6 or len(table) > 50:
        return None
    numbers = [column for column in table.columns if isinstance(column, NumberColumn)]
    groups = tuple(column.name for column in table.columns if column not in numbers)
    if len(numbers) != 2 or len(groups) > 1:
        return None
    offers = [offer for each in numbers for offer in trials_offers(table, Model(each.name, terms=groups))]
    is_plain = len(table) <= _FEW_ROWS or any(_TRIALS_NAME.search(each.name) for each in numbers)
    text = "This looks like a table of counts, with a group in each row."
    return Notice(text, (offers[0],)) if offers and is_plain else None


def _is_counts(column: Column) -> bool:
    if not isinstance(column, NumberColumn):
        return False
    values = column.values[~column.missing()]
    return bool(len(values) and values.min() >= 0 and values.max() > 2 and not (values % 1).any())


def _possible_trials(table: Table, outcome: Column) -> list[Column]:
    """Those named like trials; in a table with few numbers, any that is never below the outcome."""
    if not isinstance(outcome, NumberColumn) or not _is_counts(outcome):
        return []
    numbers = [column for column in table.columns if isinstance(column, NumberColumn) and column is not outcome]
    named = [column for column in numbers if _TRIALS_NAME.search(column.name)]
    return [
        column
        for column in named or (numbers if len(numbers) <= 3 else [])
        if _is_counts(column) and not (column.values < outcome.values).any()
    ]


def _weight_question(table: Table, model: Model) -> Notice | None:
    if table.weighted_by not in table.names:
        return None
    column = table.column(table.weighted_by)
    if not isinstance(column, NumberColumn) or is_confirmed(table, column, "not_counts"):
        return None
    text = f"The file was saved with {quoted(column.name)} as its weight."
    survey = as_survey(model, column.name)
    unweighted = confirmation("Analyse without weights", column, "not_counts")
    if (column.values[~column.missing()] % 1).any():
        return Notice(f"{text} It has fractions, as survey weights do.", (survey, unweighted))
    counts = Remedy("It counts cases", set_roles(model, weights=column.name))
    return Notice(f"{text} Does it count identical cases, or is it a survey weight?", (counts, survey, unweighted))


def _events_question(table: Table, model: Model, outcome: Column) -> Notice | None:
    if len(table) > _FEW_ROWS or is_confirmed(table, outcome, "not_counts") or not _is_counts(outcome):
        return None
    offers = trials_offers(table, model)
    advice = "Out of how many?" if offers else "Choose the column with each row’s total as the trials."
    return Notice(
        f"{quoted(outcome.name)} looks like a count of events in each row, not like a yes or a no. {advice}",
        (*offers, confirmation("Each row is one case", outcome, "not_counts")),
    )


def _frequency_question(table: Table, model: Model, outcome: Column) -> Notice | None:
    if len(table) * len(table.columns) > _MOST_CELLS:
        return None
    used = {table.column(term[0]) for term in expand_terms(model)}
    candidates = [
        column
        for column in table.columns
        if column is not outcome
        and (column not in used or _FREQUENCY_NAME.fullmatch(column.name))
        and _is_counts(column)
    ]
    if len(candidates) > _MOST_CANDIDATES or any(is_confirmed(table, each, "not_counts") for each in candidates):
        return None
    for column in sorted(candidates, key=lambda each: not _FREQUENCY_NAME.fullmatch(each.name)):
        if _is_cross_table(table, outcome, column):
            return Notice(
                f"{quoted(column.name)} seems to say how many identical cases each row stands for. Does it, "
                "or is it a survey (sampling) weight?",
                (
                    Remedy("It counts cases", set_roles(model, weights=column.name)),
                    as_survey(model, column.name),
                    confirmation("Each row is one case", column, "not_counts"),
                ),
            )
    return None


def _is_cross_table(table: Table, outcome: Column, counts: Column) -> bool:
    """Whether the other columns list combinations, the outcome among them. Row numbers and shares are passed over."""
    rows = len(table)
    most = max((rows + 1) // 2 if rows <= 16 else (rows - 1) // 2, 2)  # so many levels are pairs, not categories
    keys = [column for column in table.columns if column is not counts and count_distinct(column, most) <= most]
    if outcome not in keys:
        return False
    categories = [as_categories(column) for column in keys]
    cells = prod(len(each.levels) for each in categories)
    is_each_once = np.unique([each.codes for each in categories], axis=1).shape[1] == rows
    passed_over = len(table.columns) - 1 - len(keys)
    if not _FREQUENCY_NAME.fullmatch(counts.name):
        return is_each_once and cells <= 1.25 * rows and passed_over <= 1
    if not passed_over:
        return is_each_once or (cells <= rows and "freq" in counts.name.casefold())
    return is_each_once and cells <= 4 * rows

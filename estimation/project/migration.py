"""Opening a project of an earlier format with the meaning that it was saved with."""

import re
from contextlib import suppress
from dataclasses import replace as changed
from functools import partial
from typing import get_args

import numpy as np
from msgspec.structs import replace

from estimation.data.levels import as_categories
from estimation.data.preparing.prepare import prepare
from estimation.data.preparing.steps import Answer, made_by
from estimation.data.table import Column, Table, TextColumn
from estimation.errors import InputError
from estimation.model.sample.outcome import possible_events
from estimation.model.sample.selection import model_columns
from estimation.model.spec import Model, expand_terms
from estimation.project.analysis import Analysis
from estimation.project.edits import with_models
from estimation.values import Indices

_EVENT_WORDS = frozenset(
    "yes y true ja oui si sí sim case event success positive pos present admitted accepted approved "  # noqa: SIM905
    "pass passed dead died death survived won".split()
)
_NEGATION = re.compile(r"(no|not|non|none|never|nein|without|did not|didn't)\b|un", re.IGNORECASE)


def from_format_1(analysis: Analysis, source: Table) -> Analysis:
    """Format 1 left the event and the references to defaults that differ from today's, so they are written in."""
    made = [made_by(step) or "" for step in analysis.prepare]
    answered = frozenset((name, answer) for name in (*source.names, *made) for answer in get_args(Answer))
    try:
        table = prepare(changed(source, confirmed=answered), analysis.prepare)
    except InputError:  # it was saved unfinished, and showed no results
        return analysis
    return with_models(analysis, partial(_with_its_defaults, table))


def _with_its_defaults(table: Table, model: Model) -> Model:
    with suppress(InputError):
        outcome, rows = table.column(model.outcome), _rows_used(table, model)
        levels = as_categories(outcome.take(rows)).levels
        if model.event is None and model.trials is None and len(levels) in (1, 2):
            model = replace(model, event=_default_event(possible_events(outcome, levels)))
        given = {table.column(name): level for name, level in model.categorical.items()}
        predictors = [table.column(term[0]) for term in expand_terms(model) if len(term) == 1]
        factors = [each for each in predictors if each in given or isinstance(each, TextColumn)]
        firsts = {each: _first_level(each, rows) for each in factors if given.get(each) is None}
        model = replace(model, categorical={each.name: level for each, level in (given | firsts).items()})
    return model


def _rows_used(table: Table, model: Model) -> Indices:
    used = ~np.any([column.missing() for column in model_columns(table, model)], axis=0)
    for name in filter(None, (model.weights, model.trials)):
        used &= getattr(table.column(name), "values", 1) != 0
    return np.flatnonzero(used)


def _first_level(column: Column, rows: Indices) -> str | None:
    return next(iter(as_categories(column.take(rows)).levels), None)


def _default_event(values: tuple[str, ...]) -> str:
    return max(reversed(values), key=lambda level: (level.casefold() in _EVENT_WORDS, not _NEGATION.match(level)))

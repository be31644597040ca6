"""Which of an outcome's two values is the event, unless the user says."""

import re

import numpy as np
from msgspec.structs import replace

from estimation.data.levels import as_categories, find_level, level_counts
from estimation.data.table import Column, NumberColumn, Table, TextColumn, find_name
from estimation.errors import InputError, Remedy
from estimation.model.spec import Model
from estimation.phrases import listed, quoted
from estimation.values import Floats

_YES = re.compile(
    r"\b(yes|true|ja|oui|s[iíì]|sim|positive|pos|present|cases?|events?|dead|died|death|deceased)\b|\w\+$"
)
_NO = re.compile(
    r"\b(no|not|non|none|never|without|false|nein|nee|nej|não|negative|neg|absent|controls?|free)\b|n['’]t\b|^non|\w[-−]$"
)
_INITIALS = ({"y", "n"}, {"t", "f"}, {"j", "n"}, {"+", "-"}, {"+", "−"})
_YES_INITIALS = ("y", "t", "j", "+")
_ACHIEVED = re.compile(r"\b(success|admitted|accepted|approved|pass|passed|survived|won)\b")
_LEADING_CODE = re.compile(r"\(?(\d+)\s*[=:.)\-– ]\s*\D")


def choose_event(table: Table, model: Model, values: tuple[str, ...]) -> str:
    """`values` are those that the outcome can take."""
    if model.event is None:
        return default_event(table, model, values)
    place = find_level(model.event, values)
    if place is None:
        raise InputError(
            f"The event {quoted(model.event)} is not a value of the outcome {quoted(model.outcome)}, which takes "
            f"{listed([quoted(value) for value in values])}.",
            [Remedy(f"Use {value}", replace(model, event=value)) for value in values],
        )
    return values[place]


def default_event(table: Table, model: Model, values: tuple[str, ...]) -> str:
    """A code of 1 against 0; then a yes against a no; then the higher number, or the rarer word."""
    if len(values) == 1:
        return values[0]
    column = table.column(model.outcome)
    codes = [_code(column, value) for value in values]
    if set(codes) == {0, 1}:
        return values[codes.index(1)]
    words = [value.casefold() for value in values]
    if set(words) in _INITIALS:
        return values[words[1] in _YES_INITIALS]
    senses = [-1 if _NO.search(word) else 1 if _YES.search(word) else 0 for word in words]
    if senses[0] != senses[1]:
        return values[senses.index(max(senses))]
    if not isinstance(column, TextColumn):
        return values[1]
    if None not in (numbers := [_number(value) for value in values]):
        return max(zip(numbers, values, strict=True))[1]
    counts = _counts(table, model, values)
    # Equal counts are usual in a table that lists every combination once. On a full tie the later wins, as in R.
    return min(reversed(values), key=lambda value: (counts[value], not _ACHIEVED.search(value.casefold())))


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _code(column: Column, value: str) -> float | None:
    if isinstance(column, TextColumn) and value in column.numbers:
        return column.numbers[value]
    leading = _LEADING_CODE.match(value)
    return float(leading[1]) if leading else _number(value)


def _counts(table: Table, model: Model, values: tuple[str, ...]) -> dict[str, int]:
    """Taken before any filter where the outcome was there already, so that no filter can change the event."""
    name, earlier = table.column(model.outcome).name, table.unfiltered
    if earlier and name in earlier.names and set(values) <= set(as_categories(earlier.column(name)).levels):
        table = earlier
    column = as_categories(table.column(name))
    counts = dict(zip(column.levels, level_counts(column, _weights(table, model)), strict=True))
    return {value: counts.get(value, 0) for value in values}


def _weights(table: Table, model: Model) -> Floats | None:
    place = None if model.weights is None else find_name(model.weights, table.names)
    column = None if place is None else table.columns[place]
    return np.nan_to_num(column.values) if isinstance(column, NumberColumn) else None

"""Testing each row of a table against a condition."""

import operator
from typing import Any

import numpy as np

from estimation.data.levels import find_level
from estimation.data.preparing.steps import Condition
from estimation.data.table import Column, DateColumn, TextColumn
from estimation.errors import InputError
from estimation.phrases import quoted
from estimation.values import Flags

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def holds(condition: Condition, column: Column) -> Flags:
    """Where the condition is true. A missing value passes no test except “is missing”."""
    test, count = condition.test, len(condition.values)
    if test in ("missing", "not_missing"):
        return column.missing() if test == "missing" else ~column.missing()
    if count == 0 or (test not in ("is", "is_not") and count != (2 if test == "between" else 1)):
        raise InputError(f"The condition {quoted(condition)} has the wrong number of values.")
    if test in ("is", "is_not"):
        equal = equals_any(column, condition.values)
        return equal if test == "is" else ~equal & ~column.missing()
    if isinstance(column, TextColumn):
        raise InputError(f"{quoted(column.name)} holds categories, which cannot be above or below a value.")
    if test == "between":
        low, high = sorted(condition.values, key=lambda value: _comparable(column, value)[1])
        return holds(Condition(column.name, ">=", (low,)), column) & holds(
            Condition(column.name, "<=", (high,)), column
        )
    return np.asarray(_ORDERINGS[test](*_comparable(column, condition.values[0])))


def equals_any(column: Column, values: tuple[str | float, ...]) -> Flags:
    if isinstance(column, TextColumn):
        places = [find_level(value, column.levels) for value in values]
        return np.isin(column.codes, [place for place in places if place is not None])
    return np.asarray(np.any([np.equal(*_comparable(column, value)) for value in values], axis=0))


def _comparable(column: Column, value: str | float) -> tuple[Any, Any]:
    """The column's values and one of the user's, in a form in which they can be compared."""
    assert not isinstance(column, TextColumn)
    try:
        if isinstance(column, DateColumn):
            # A day stands for the whole of it, so that “at most 31 May” keeps that afternoon.
            moment = np.datetime64(str(value))
            return column.values.astype(moment.dtype), moment
        return column.values, float(value)
    except ValueError:
        kind = "a date such as 2024-12-31" if isinstance(column, DateColumn) else "a number"
        raise InputError(f"{quoted(column.name)} must be compared with {kind}, not {quoted(value)}.") from None

"""Steps that make a new column out of one other."""

import calendar
from decimal import ROUND_FLOOR, Context
from itertools import pairwise
from typing import TypeVar

import msgspec
import numpy as np

from estimation.data.preparing import steps
from estimation.data.table import Column, DateColumn, NumberColumn, TextColumn, spell_number
from estimation.errors import InputError
from estimation.phrases import quoted

Kind = TypeVar("Kind", NumberColumn, DateColumn)


def _require(column: Column, kind: type[Kind]) -> Kind:
    if not isinstance(column, kind):
        raise InputError(f"{quoted(column.name)} does not hold {'dates' if kind is DateColumn else 'numbers'}.")
    return column


def derive(column: Column, step: steps.Bands | steps.Rescale | steps.DatePart) -> Column:
    missing = column.missing()
    if isinstance(step, steps.DatePart):
        months = _require(column, DateColumn).values.astype("datetime64[M]").astype(np.int64)
        if step.part == "year":
            return NumberColumn(step.into, np.where(missing, np.nan, 1970.0 + months // 12))
        names = tuple(calendar.month_name[1:])
        return TextColumn(step.into, np.where(missing, -1, months % 12).astype(np.int32), names)
    values = _require(column, NumberColumn).values
    if isinstance(step, steps.Bands):
        cuts = sorted(set(map(float, with_cuts(column, step).cuts)))
        if not cuts:
            raise InputError("Give at least one value to cut at.")
        ends = [spell_number(cut) for cut in cuts]
        bands = (
            f"under {ends[0]}",
            *(f"{a} to under {b}" for a, b in pairwise(ends)),
            f"{ends[-1]} and over",
        )
        codes = np.where(missing, -1, np.searchsorted(cuts, values, side="right"))
        return TextColumn(step.into, codes.astype(np.int32), bands)
    fixed = with_amounts(column, step)
    return NumberColumn(step.into, (values - float(fixed.subtract)) / float(fixed.divide))


def with_amounts(column: Column, step: steps.Rescale) -> steps.Rescale:
    """The step with numbers in place of “mean” and “sd”."""
    present = _require(column, NumberColumn).values[~column.missing()]
    if len(present) < 2 and (step.subtract == "mean" or step.divide == "sd"):
        raise InputError(f"{quoted(column.name)} has too few values to rescale.")
    divisor = float(present.std(ddof=1)) if step.divide == "sd" else step.divide
    if not divisor:
        raise InputError("That would divide by zero.")
    return msgspec.structs.replace(
        step, subtract=float(present.mean()) if step.subtract == "mean" else step.subtract, divide=divisor
    )


def with_cuts(column: Column, step: steps.Bands) -> steps.Bands:
    """The step with numbers in place of quantiles. Equal values stay in one band, so there may be fewer bands."""
    if step.groups is None:
        return step
    values = np.sort(_require(column, NumberColumn).values[~column.missing()])
    if not len(values) or values[0] == values[-1]:
        raise InputError(f"{quoted(column.name)} has too few different values to cut.")
    ranks = -(-np.arange(1, step.groups) * (len(values) - 1) // step.groups)
    starts = np.maximum(np.searchsorted(values, values[ranks]), np.searchsorted(values, values[0], side="right"))
    cuts = tuple(_roundest(float(values[at - 1]), float(values[at])) for at in np.unique(starts))
    return msgspec.structs.replace(step, cuts=cuts, groups=None)


def _roundest(below: float, first: float) -> float:
    """The shortest decimal that parts the same rows as `first` does, so that a band's name is exact and short."""
    for digits in range(1, 16):
        cut = float(Context(digits, ROUND_FLOOR).create_decimal(repr(first)))
        if cut > below:
            return cut
    return first

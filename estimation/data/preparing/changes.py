"""Steps that change a column where it stands."""

from dataclasses import replace
from typing import Literal

import msgspec
import numpy as np

from estimation.data.levels import as_categories, level_counts, recoded, same_level
from estimation.data.preparing import steps
from estimation.data.preparing.conditions import equals_any
from estimation.data.preparing.steps import Step, StepEdit
from estimation.data.table import Column, DateColumn, NumberColumn, Table, TextColumn
from estimation.errors import InputError, Remedy
from estimation.phrases import counted, quoted


def changed(table: Table, column: Column, step: Step) -> Column:
    """Steps that settle a doubt do nothing where a corrected file no longer raises it."""
    match step, column:
        case steps.Rename(), _:
            return replace(column, name=step.name)
        case steps.Label(), _:
            return replace(column, label=step.label)
        case steps.SetMissing(), _:
            return _set_missing(column, step.values)
        case steps.StrayAsMissing(), NumberColumn():
            return replace(column, stray=None)
        case steps.KeepNA(), TextColumn() if column.na_cells is not None:
            codes = np.where(column.na_cells, len(column.levels), column.codes).astype(np.int32)
            kept = replace(column, codes=codes, levels=(*column.levels, "NA"), na_cells=None)
            return recoded(kept, kept.levels)
        case steps.KeepApart(), TextColumn():
            unsettled = tuple(group for group in column.lookalikes if not set(group) <= set(step.levels))
            return replace(column, lookalikes=unsettled)
        case steps.Levels(), _:
            return _relevel(as_text(column), step)
        case steps.MissingAsLevel(), _:
            return _with_missing_level(as_text(column), step.level)
        case steps.GroupRare(), _:
            return _group_rare(as_text(column), step)
        case steps.AsCategories(), _:
            return as_text(column)
        case steps.AsNumbers(), TextColumn() | DateColumn():
            return as_numbers(as_categories(column), step.decimal)
        case steps.AsDates(), TextColumn() | NumberColumn():
            return _as_dates(table, as_text(column), step)
    return column


def _set_missing(column: Column, values: tuple[str | float, ...]) -> Column:
    if not values:
        raise InputError("Give at least one value.")
    if isinstance(column, TextColumn):
        return replace(column, codes=np.where(equals_any(column, values), -1, column.codes).astype(np.int32))
    if isinstance(column, DateColumn):
        return replace(column, values=np.where(equals_any(column, values), np.datetime64("NaT"), column.values))
    stray = None if column.stray is None else _set_missing(column.stray, values)
    assert stray is None or isinstance(stray, TextColumn)
    numbers = tuple(value for value in values if not isinstance(value, str) or _is_number(value))
    kept = np.where(equals_any(column, numbers), np.nan, column.values) if numbers else column.values
    return replace(column, values=kept, stray=stray)


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def as_text(column: Column) -> TextColumn:
    if isinstance(column, TextColumn):
        return column
    text = as_categories(column)
    if not isinstance(column, NumberColumn) or column.stray is None:
        return text
    codes = np.where(column.stray.codes >= 0, column.stray.codes + len(text.levels), text.codes)
    return replace(text, codes=codes.astype(np.int32), levels=(*text.levels, *column.stray.levels))


def _relevel(column: TextColumn, step: steps.Levels) -> TextColumn:
    olds = tuple(step.rename)
    places = [same_level(level, olds) for level in column.levels] if olds else [None] * len(column.levels)
    names = [
        level if at is None else step.rename[olds[at]].strip() for level, at in zip(column.levels, places, strict=True)
    ]
    require_names(names)
    return recoded(column, names, step.order)


def require_names(levels: list[str]) -> None:
    if not all(levels):
        raise InputError("Every level needs a name. To drop a level, treat it as missing.")


def _level_name(text: str) -> str:
    if not text.strip():
        raise InputError("The new level needs a name.")
    return text.strip()


def _with_missing_level(column: TextColumn, level: str) -> TextColumn:
    codes = np.where(column.missing(), len(column.levels), column.codes).astype(np.int32)
    filled = replace(column, codes=codes, levels=(*column.levels, _level_name(level)), na_cells=None)
    return recoded(filled, filled.levels)


def common_levels(column: Column, step: steps.GroupRare) -> tuple[str, ...]:
    """The levels that stay. Of equally common ones at the cut, all go, so that their order decides nothing."""
    if step.keep is not None:
        return step.keep
    text = as_text(column)
    counts, least = level_counts(text), step.least
    others = sorted((count for level, count in zip(text.levels, counts, strict=True) if level != step.level))
    if step.most and step.most < len(others):
        least = max(least, others[-step.most - 1] + 1)
    return tuple(level for level, count in zip(text.levels, counts, strict=True) if count >= least)


def _group_rare(column: TextColumn, step: steps.GroupRare) -> TextColumn:
    keep, other = common_levels(column, step), _level_name(step.level)
    exact = set(keep)
    # Another file may spell a kept number or a yes in another way.
    absent = tuple(exact.difference(column.levels))
    names = [
        level if level in exact or (absent and same_level(level, absent) is not None) else other
        for level in column.levels
    ]
    return recoded(column, names, [name for name in names if name != other])


def as_numbers(column: TextColumn, decimal: Literal[".", ","]) -> NumberColumn:
    from estimation.data.reading.types.numbers import parse_numbers

    numbers = np.append(parse_numbers(column.levels, decimal), np.nan)  # the last is for code −1
    if column.numbers.keys() >= set(column.levels) and np.isnan(numbers[:-1]).any():  # value labels stand for codes
        numbers[:-1] = [column.numbers[level] for level in column.levels]
    if np.isnan(numbers).all():
        raise InputError(f"No value of {quoted(column.name)} is a number. Rename its levels to numbers first.")
    values = numbers[column.codes]
    stray = TextColumn(column.name, np.where(np.isnan(values), column.codes, -1).astype(np.int32), column.levels)
    return NumberColumn(column.name, values, column.label, stray=as_categories(stray))


def _as_dates(table: Table, column: TextColumn, step: steps.AsDates) -> DateColumn:
    from estimation.data.reading.types.dates import parse_dates

    values = np.append(parse_dates(column.levels, step.format), np.datetime64("NaT"))[column.codes]
    unfit = np.flatnonzero(np.isnat(values) & ~column.missing())
    if len(unfit) and (not step.others_missing or np.isnat(values).all()):
        lenient = StepEdit((msgspec.structs.replace(step, others_missing=True),), remove=1)
        raise InputError(
            f"That format does not fit {counted(len(unfit), 'cell')} of {quoted(column.name)}: "
            f"{table.cite(column, unfit)}.",
            [] if np.isnat(values).all() else [Remedy("Treat them as missing", lenient)],
        )
    return DateColumn(column.name, values, column.label)

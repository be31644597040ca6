"""Carrying out the preparation steps. The table that was read is never changed."""

import calendar
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

import msgspec
import numpy as np

from estimation.data.levels import as_categories, find_level, recoded, same_level
from estimation.data.preparing import steps
from estimation.data.preparing.conditions import equals_any, holds
from estimation.data.preparing.formula_syntax import parse
from estimation.data.preparing.formulas import calculate
from estimation.data.preparing.questions import require_settled, suspect_codes
from estimation.data.preparing.steps import Condition, Step, StepEdit
from estimation.data.table import Column, DateColumn, NumberColumn, Table, TextColumn, find_name, spell_number
from estimation.errors import InputError, Remedy
from estimation.parallel import map_columns
from estimation.phrases import counted, listed, quoted
from estimation.progress import report
from estimation.values import Flags

Kind = TypeVar("Kind", NumberColumn, DateColumn)


def prepare(table: Table, all_steps: Sequence[Step]) -> Table:
    for position, step in enumerate(all_steps):
        report("Preparing the data", position / len(all_steps))
        try:
            table = _apply(table, step)
        except InputError as error:
            # A remedy has to take effect before the step that needed it.
            remedies = [
                Remedy(each.label, msgspec.structs.replace(each.change, position=position)) for each in error.remedies
            ]
            removal = Remedy("Remove this step", StepEdit(position=position, remove=1))
            raise InputError(f"Step {position + 1} ({step}): {error}", [*remedies, removal]) from None
    return table


def prepare_alike(new: Table, original: Table, all_steps: Sequence[Step], needed: Sequence[str]) -> Table:
    """Prepare other rows as the original ones were, so that the `needed` columns mean the same in both.

    No row is filtered out, a mean or standard deviation is the original's, and a doubtful cell is missing.
    """
    fixed: list[Step] = []
    for step in all_steps:
        if isinstance(step, steps.Rescale):
            fixed.append(_with_amounts(original.column(step.column), step))
        elif not isinstance(step, steps.Filter):
            fixed.append(
                msgspec.structs.replace(step, others_missing=True) if isinstance(step, steps.AsDates) else step
            )
        original = _apply(original, step)
    sources, replayed = list(needed), []
    for step in reversed(fixed):
        used = _columns_used(step)
        if (
            place := find_name(getattr(step, "into", None) or getattr(step, "name", None) or used[0], sources)
        ) is not None:
            sources = list(dict.fromkeys([*sources[:place], *used, *sources[place + 1 :]]))
            replayed.append(step)
    if absent := [quoted(name) for name in sources if find_name(name, new.names) is None]:
        raise InputError(f"The rows cannot be scored, because the file lacks {listed(absent)}.")
    for step in reversed(replayed):
        new = _apply(new, step, strict=False)
    return new


def _columns_used(step: Step) -> list[str]:
    assert not isinstance(step, steps.Filter)
    if isinstance(step, steps.Formula):
        return [each.text for each in parse(step.formula).columns()]
    return [step.condition.column if isinstance(step, steps.YesNo) else step.column]


def _calculated(table: Table, step: steps.Formula, strict: bool) -> Table:
    check_new_name(step.into, table.names)
    column, notes = calculate(parse(step.formula), table, step.into)
    for name in dict.fromkeys(_columns_used(step)) if strict else ():
        require_settled(table, table.column(name), as_amounts=True)
    return replace(table, columns=(*table.columns, column), notes=(*table.notes, *notes))


def _apply(table: Table, step: Step, strict: bool = True) -> Table:
    if isinstance(step, steps.Filter):
        return _filter(table, step)
    if isinstance(step, steps.Formula):
        return _calculated(table, step, strict)
    if isinstance(step, steps.YesNo):
        table, source, passed = _test(table, step.condition, strict)
        if strict and _meets_codes(table, source, step.condition, ~source.missing()):
            require_settled(table, source, as_amounts=True)
        codes = passed.astype(np.int32)
        if step.condition.test not in ("missing", "not_missing"):
            codes[source.missing()] = -1
        return _add(table, source, TextColumn(step.into, codes, ("no", "yes")))
    column = table.column(step.column)
    if isinstance(step, steps.Bands | steps.Rescale | steps.DatePart):
        if strict:
            require_settled(table, column, as_amounts=True)
        return _add(table, column, _derive(column, step))
    if isinstance(step, steps.Confirm):
        return replace(table, confirmed=table.confirmed | {(column.name, step.answer)})
    if isinstance(step, steps.Rename):
        check_new_name(step.name, [name for name in table.names if name != column.name])
        carried = {(step.name, answer) for name, answer in table.confirmed if name == column.name}
        weight = step.name if table.weighted_by == column.name else table.weighted_by
        table = replace(table, confirmed=table.confirmed | carried, weighted_by=weight)
    changed = _change(table, column, step)
    return replace(table, columns=tuple(changed if each is column else each for each in table.columns))


def _test(table: Table, condition: Condition, strict: bool = True) -> tuple[Table, Column, Flags]:
    column = table.column(condition.column)
    if strict:
        require_settled(table, column)
    if isinstance(column, TextColumn):
        absent = [quoted(value) for value in condition.values if find_level(value, column.levels) is None]
        if absent:
            note = f"A step looks for {listed(absent)} in {quoted(column.name)}, which has no such level."
            table = replace(table, notes=(*table.notes, note))
    return table, column, holds(condition, column)


def _meets_codes(table: Table, column: Column, condition: Condition, kept: Flags) -> bool:
    """Whether the condition orders a code for a missing value as if it were an amount, in a row that is kept."""
    if condition.test in ("is", "is_not", "missing", "not_missing"):
        return False
    codes = suspect_codes(table, column)
    return bool(codes) and bool((equals_any(column, codes) & kept).any())


def _filter(table: Table, step: steps.Filter) -> Table:
    results = []
    for condition in step.conditions:
        table, _, passed = _test(table, condition)
        results.append(passed)
    kept = np.asarray((np.all if step.match == "all" else np.any)(results, axis=0))
    for condition, passed in zip(step.conditions, results, strict=True):
        if _meets_codes(table, column := table.column(condition.column), condition, kept & passed):
            require_settled(table, column, as_amounts=True)
    rows = np.flatnonzero(kept)
    if not results or not len(rows):
        raise InputError("No row passes this filter.")
    columns = tuple(map_columns(lambda column: column.take(rows), table.columns, len(rows)))
    source_rows = rows if table.source_rows is None else table.source_rows[rows]
    return replace(table, columns=columns, source_rows=source_rows, unfiltered=table.unfiltered or table)


def check_new_name(name: str, others: Sequence[str]) -> None:
    if not name.strip():
        raise InputError("The column needs a name.")
    if name in others:
        raise InputError(f"There is already a column named {quoted(name)}.")


def _add(table: Table, source: Column, new: Column) -> Table:
    check_new_name(new.name, table.names)
    place = table.names.index(source.name) + 1
    return replace(table, columns=(*table.columns[:place], new, *table.columns[place:]))


def _require(column: Column, kind: type[Kind]) -> Kind:
    if not isinstance(column, kind):
        raise InputError(f"{quoted(column.name)} does not hold {'dates' if kind is DateColumn else 'numbers'}.")
    return column


def _derive(column: Column, step: steps.Bands | steps.Rescale | steps.DatePart) -> Column:
    missing = column.missing()
    if isinstance(step, steps.DatePart):
        months = _require(column, DateColumn).values.astype("datetime64[M]").astype(np.int64)
        if step.part == "year":
            return NumberColumn(step.into, np.where(missing, np.nan, 1970.0 + months // 12))
        names = tuple(calendar.month_name[1:])
        return TextColumn(step.into, np.where(missing, -1, months % 12).astype(np.int32), names)
    values = _require(column, NumberColumn).values
    if isinstance(step, steps.Bands):
        cuts = sorted(set(map(float, step.cuts)))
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
    fixed = _with_amounts(column, step)
    return NumberColumn(step.into, (values - float(fixed.subtract)) / float(fixed.divide))


def _with_amounts(column: Column, step: steps.Rescale) -> steps.Rescale:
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


def _change(table: Table, column: Column, step: Step) -> Column:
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
            return _relevel(_as_text(column), step)
        case steps.AsCategories(), _:
            return _as_text(column)
        case steps.AsNumbers(), TextColumn() | DateColumn():
            return _as_numbers(as_categories(column), step)
        case steps.AsDates(), TextColumn() | NumberColumn():
            return _as_dates(table, _as_text(column), step)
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


def _as_text(column: Column) -> TextColumn:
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
    if not all(names):
        raise InputError("Every level needs a name. To drop a level, treat it as missing.")
    return recoded(column, names, step.order)


def _as_numbers(column: TextColumn, step: steps.AsNumbers) -> NumberColumn:
    from estimation.data.reading.types.numbers import parse_numbers

    numbers = np.append(parse_numbers(column.levels, step.decimal), np.nan)  # the last is for code −1
    if column.numbers.keys() >= set(column.levels) and np.isnan(numbers[:-1]).any():  # value labels stand for codes
        numbers[:-1] = [column.numbers[level] for level in column.levels]
    if np.isnan(numbers).all():
        raise InputError(f"No value of {quoted(column.name)} is a number.")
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
            f"That format does not fit {counted(len(unfit), 'cell')}: {table.cite(column, unfit)}.",
            [] if np.isnat(values).all() else [Remedy("Treat them as missing", lenient)],
        )
    return DateColumn(column.name, values, column.label)

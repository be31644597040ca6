"""Steps that test rows: filters, yes/no columns and the removal of duplicates."""

from dataclasses import replace

import numpy as np

from estimation.data.levels import find_level
from estimation.data.preparing import steps
from estimation.data.preparing.conditions import equals_any, holds
from estimation.data.preparing.questions import require_settled, suspect_codes
from estimation.data.preparing.steps import Condition
from estimation.data.table import Column, NumberColumn, Table, TextColumn
from estimation.errors import InputError
from estimation.parallel import map_columns
from estimation.phrases import counted, listed, quoted
from estimation.values import Flags, Indices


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


def filtered(table: Table, step: steps.Filter) -> Table:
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
    return replace(only(table, rows), unfiltered=table.unfiltered or table)


def yes_no(table: Table, step: steps.YesNo, strict: bool) -> tuple[Table, TextColumn]:
    """A missing value leaves the answer open only if the other conditions do not settle it."""
    answers = []
    for condition in step.conditions:
        table, source, passed = _test(table, condition, strict)
        if strict and _meets_codes(table, source, condition, ~source.missing()):
            require_settled(table, source, as_amounts=True)
        is_open = source.missing() & (condition.test not in ("missing", "not_missing"))
        answers.append(np.where(is_open, 1, 2 * passed))  # no, open, yes
    joint = (np.min if step.match == "all" else np.max)(answers, axis=0)
    return table, TextColumn(step.into, np.array([0, -1, 1], np.int32)[joint], ("no", "yes"))


def repeats(table: Table, step: steps.Distinct) -> Flags:
    """The rows that repeat an earlier one. Where columns are named, a row that lacks one of them repeats none."""
    import pandas as pd

    columns = [table.column(name) for name in step.columns] or table.columns
    cells = [each.codes if isinstance(each, TextColumn) else each.values for each in columns]
    cells += [each.stray.codes for each in columns if isinstance(each, NumberColumn) and each.stray is not None]
    found: Flags = pd.DataFrame(dict(enumerate(cells)), copy=False).duplicated().to_numpy()
    return found & ~np.any([each.missing() for each in columns], axis=0) if step.columns else found


def without_duplicates(table: Table, step: steps.Distinct) -> Table:
    rows = np.flatnonzero(~repeats(table, step))
    note = f"Removed {counted(len(table) - len(rows), 'duplicate row')}."
    return replace(only(table, rows), notes=(*table.notes, note))


def only(table: Table, rows: Indices) -> Table:
    columns = tuple(map_columns(lambda column: column.take(rows), table.columns, len(rows)))
    return replace(table, columns=columns, source_rows=rows if table.source_rows is None else table.source_rows[rows])

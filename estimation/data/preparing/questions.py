"""What the reader could not decide about a column, put to the user with the clicks that settle it."""

import numpy as np

from estimation.data.levels import level_counts
from estimation.data.preparing.missing_codes import missing_codes
from estimation.data.preparing.steps import (
    Answer,
    AsCategories,
    Confirm,
    KeepApart,
    KeepNA,
    Levels,
    SetMissing,
    Step,
    StepEdit,
    StrayAsMissing,
)
from estimation.data.table import Column, NumberColumn, Table, TextColumn, spell_number
from estimation.errors import InputError, Notice, Remedy
from estimation.phrases import counted, listed, quoted


def doubt(table: Table, column: Column) -> Notice | None:
    """The question that must be answered before the column can be used, if there is one."""
    if isinstance(column, NumberColumn) and column.stray is not None:
        rows = np.flatnonzero(column.stray.codes >= 0)
        if len(rows):
            return Notice(
                f"{quoted(column.name)} holds numbers, except in {counted(len(rows), 'cell')}: "
                f"{table.cite(column, rows)}. Correct the file, or treat those cells as missing.",
                (
                    _remedy("Treat them as missing", StrayAsMissing(column.name)),
                    _remedy("Read the column as categories", AsCategories(column.name)),
                ),
            )
    if isinstance(column, TextColumn) and column.lookalikes:
        counts = dict(zip(column.levels, level_counts(column), strict=True))
        groups = [[level for level in group if counts.get(level)] for group in column.lookalikes]
        if groups := [group for group in groups if len(group) > 1]:
            commonest = [max(group, key=counts.__getitem__) for group in groups]
            merge = {old: new for group, new in zip(groups, commonest, strict=True) for old in group if old != new}
            levels = tuple(level for group in groups for level in group)
            return Notice(
                f"{quoted(column.name)} has levels that differ only in letter case, width or a final full stop: "
                f"{listed([' / '.join(map(quoted, group)) for group in groups])}. Merge them or keep them apart.",
                (
                    _remedy("Merge them", Levels(column.name, merge)),
                    _remedy("Keep them apart", KeepApart(column.name, levels)),
                ),
            )
    return None


def suspect_codes(table: Table, column: Column) -> tuple[float, ...]:
    if isinstance(column, NumberColumn) and not is_confirmed(table, column, "real_values"):
        return missing_codes(column)
    return ()


def code_doubt(table: Table, column: Column) -> Notice | None:
    """The question that must be answered before the column's numbers can be taken as amounts."""
    if not (codes := suspect_codes(table, column)):
        return None
    assert isinstance(column, NumberColumn)
    coded = np.isin(column.values, codes)
    low, high = (spell_number(float(f"{end(column.values[~coded]):.6g}")) for end in (np.nanmin, np.nanmax))
    spelled = listed([spell_number(code) for code in codes])
    return Notice(
        f"{quoted(column.name)} runs from {low} to {high}, apart from {spelled} in "
        f"{counted(int(coded.sum()), 'row')}. Is that a code for a missing value?",
        (
            _remedy(f"Treat {spelled} as missing", SetMissing(column.name, codes)),
            confirmation("Keep as real values", column, "real_values"),
        ),
    )


def is_confirmed(table: Table, column: Column, answer: Answer) -> bool:
    return (column.name, answer) in table.confirmed


def confirmation(label: str, column: Column, answer: Answer) -> Remedy:
    return _remedy(label, Confirm(column.name, answer))


def require_settled(table: Table, column: Column, as_amounts: bool = False) -> None:
    if question := doubt(table, column) or (as_amounts and code_doubt(table, column)):
        raise InputError(question.text, question.remedies)


def column_notices(column: Column) -> tuple[Notice, ...]:
    if isinstance(column, TextColumn) and column.na_cells is not None and column.na_cells.any():
        cells = counted(int(column.na_cells.sum()), "cell")
        text = f"In {quoted(column.name)}, NA ({cells}) was read as a missing value."
        return (Notice(text, (_remedy("Keep NA as a level", KeepNA(column.name)),)),)
    return ()


def _remedy(label: str, step: Step) -> Remedy:
    return Remedy(label, StepEdit((step,)))

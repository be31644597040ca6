"""Rows among the data that sum up the group above them, as a pivot table has."""

import re
from dataclasses import replace

import numpy as np

from estimation.data.levels import as_categories
from estimation.data.table import Column, NumberColumn, Table, TextColumn
from estimation.errors import InputError
from estimation.phrases import counted, listed, quoted
from estimation.values import Floats

_LABEL = re.compile(r"(.+ )?(sub-?)?total:?|total .+", re.I)
_MOST_LEVELS = 10_000


def without_subtotals(table: Table) -> Table:
    """A label only says which rows to check. Most of a row's numbers must be the sums of its group."""
    labelled = [each for each in table.columns if isinstance(each, TextColumn) and len(each.levels) <= _MOST_LEVELS]
    labels = {
        int(row): each.cell(int(row))
        for each in labelled
        if (codes := [code for code, level in enumerate(each.levels) if _LABEL.fullmatch(level)])
        for row in np.flatnonzero(np.isin(each.codes, codes))
    }
    numbers = [each.values for each in table.columns if isinstance(each, NumberColumn)]
    if not numbers or not 1 < len(labels) <= min(len(table) // 2, _MOST_LEVELS):
        return table
    rows = sorted(labels)
    data = np.delete(np.arange(len(table)), rows)
    starts = np.searchsorted(data, [0, *rows])
    sums = np.array([np.concatenate([[0], np.nancumsum(values[data])])[starts] for values in numbers]).T
    # A total of totals reaches back over several groups.
    proofs = (_sums_up([each[row] for each in numbers], sums[at] - sums[:at]) for at, row in enumerate(rows, 1))
    if starts[1] < 2 or not next(proofs) or not next(proofs):  # one row, or one group, may agree by chance
        return table
    if not all(proofs):
        raise InputError(
            f"The row {quoted(labels[rows[0]])} holds the subtotals of the rows above it, but some other rows that "
            "are labelled as totals do not add up. Remove all subtotals from the file, or they would be counted twice."
        )
    names = listed([quoted(label) for label in dict.fromkeys(labels[row] for row in rows)], most=3)
    note = f"Skipped {counted(len(rows), 'row')} of subtotals ({names}): each holds the sums of the rows above it."
    columns = tuple(_tidied(column.take(data)) for column in table.columns)
    return replace(table, columns=columns, notes=(*table.notes, note))


def _sums_up(own: list[float], candidates: Floats) -> bool:
    """Beside its sums, a row of totals often has a rate or an average."""
    numbers = np.array(own)
    agree = np.isclose(candidates, numbers, rtol=1e-9, atol=0).sum(axis=1)
    return bool(np.nansum(np.abs(numbers)) and 2 * agree.max() > np.count_nonzero(~np.isnan(numbers)))


def _tidied(column: Column) -> Column:
    return as_categories(column) if isinstance(column, TextColumn) else column

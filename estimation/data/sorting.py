"""The order in which the grid shows the rows."""

import numpy as np

from estimation.data.table import DateColumn, Table, TextColumn
from estimation.values import Choice, Indices


class Sort(Choice, frozen=True):
    column: str
    descending: bool = False


def row_order(table: Table, sort: Sort | None) -> Indices | None:
    """Missing values come last either way, and equal values keep the file's order."""
    if sort is None or sort.column not in table.names:
        return None
    column = table.column(sort.column)
    values = column.codes if isinstance(column, TextColumn) else column.values
    keys = (values.astype(np.int64) if isinstance(column, DateColumn) else values).astype(float)
    return np.argsort(np.where(column.missing(), np.inf, -keys if sort.descending else keys), kind="stable")

"""A table of data in a scrollable grid. Only the cells in view are ever formatted."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, Qt
from PySide6.QtWidgets import QTableView, QWidget

from estimation.data.table import NumberColumn, Table
from estimation.values import Indices
from gui.theme import colours, faded
from gui.widgets.basics import column, tip
from gui.widgets.result_view import LEFT, RIGHT, ROOT, Index, plain_table_view

_MEASURED_COLUMNS = 300


class _Model(QAbstractTableModel):
    table: Table | None = None
    order: Indices | None = None
    row_role: Callable[[int], str] | None = None  # by a row's number: “names”, “skipped” or nothing

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if self.table is None else len(self.table)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if self.table is None else len(self.table.columns)

    def table_row(self, shown: int) -> int:
        return shown if self.order is None else int(self.order[shown])

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        assert self.table is not None
        source = self.table.columns[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return source.cell(self.table_row(index.row()))[:200]
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return RIGHT if isinstance(source, NumberColumn) else LEFT
        marked = self.row_role and self.row_role(self.table.row_number(self.table_row(index.row())))
        if role == Qt.ItemDataRole.BackgroundRole and marked:
            return faded(colours().accent if marked == "names" else colours().muted, 0.25)
        stray = source.stray if isinstance(source, NumberColumn) else None
        if role == Qt.ItemDataRole.BackgroundRole and stray and stray.cell(self.table_row(index.row())):
            return faded(colours().second, 0.25)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self.table is None:
            return None
        if orientation == Qt.Orientation.Vertical:
            if role == Qt.ItemDataRole.DisplayRole and section < len(self.table):
                return f"{self.table.row_number(self.table_row(section)):,}"
            return RIGHT if role == Qt.ItemDataRole.TextAlignmentRole else None
        source = self.table.columns[section]
        if role == Qt.ItemDataRole.DisplayRole:
            return source.name
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return RIGHT if isinstance(source, NumberColumn) else LEFT
        return tip(source.label or source.name) if role == Qt.ItemDataRole.ToolTipRole else None


class DataGrid(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = _Model(self)
        self.view = plain_table_view(name)
        self.view.setModel(self.model)
        self.view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        for part in (self.view, self.view.horizontalHeader()):
            part.setProperty("role", "grid")
        self.view.setCornerButtonEnabled(False)
        self.view.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        # A header that shares the view's selection asks about every row whenever it is painted.
        for header in (self.view.horizontalHeader(), self.view.verticalHeader()):
            header.setSelectionModel(QItemSelectionModel(self.model, self))
        self.setLayout(column(self.view))

    def show_table(self, table: Table | None, order: Indices | None = None) -> None:
        same_table = table is self.model.table
        self.model.beginResetModel()
        self.model.table, self.model.order = table, order
        self.model.endResetModel()
        if table is None or same_table:
            return
        advance = self.view.fontMetrics().horizontalAdvance
        for place, source in enumerate(table.columns[:_MEASURED_COLUMNS]):
            longest = max((source.cell(row) for row in range(min(len(table), 20))), key=len, default="")
            self.view.setColumnWidth(place, min(max(advance(source.name) + 30, advance(longest[:60]) + 26, 64), 260))

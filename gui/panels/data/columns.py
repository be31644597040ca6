"""One row for each column: its type, label, missing count, summary and a small picture of its distribution."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from estimation.analysis.describe import ColumnFacts, ColumnSummary
from estimation.report.data_tables import column_summary
from gui.theme import colours, faded
from gui.widgets.basics import column, tip
from gui.widgets.result_view import LEFT, RIGHT, ROOT, Index, plain_table_view

_HEADINGS = {"Column": 130, "Type": 90, "Label": 150, "Missing": 70, "Distribution": 130, "Summary": 200}
_MISSING, _DISTRIBUTION = 3, 4


class _Model(QAbstractTableModel):
    rows: tuple[tuple[ColumnFacts, ColumnSummary], ...] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADINGS)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return RIGHT if index.column() == _MISSING else LEFT
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        facts, summary = self.rows[index.row()]
        texts = (facts.column.name, facts.kind, facts.column.label, f"{summary.missing:,}", "")
        text = texts[index.column()] if index.column() < len(texts) else column_summary(facts, summary)
        return text if role == Qt.ItemDataRole.DisplayRole else tip(text)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole:
            return "    " * (section == _DISTRIBUTION) + list(_HEADINGS)[section]
        return (RIGHT if section == _MISSING else LEFT) if role == Qt.ItemDataRole.TextAlignmentRole else None


class _Bars(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        model = index.model()
        assert isinstance(model, _Model)
        bars, area = model.rows[index.row()][1].bars, QRectF(option.rect).adjusted(18, 4, -12, -3)
        for place, count in enumerate(bars):
            if count:
                width, height = area.width() / len(bars), max(area.height() * count / bars.max(), 1)
                bar = QRectF(area.left() + place * width, area.bottom() - height, width - 1, height)
                painter.fillRect(bar, faded(colours().accent, 0.65))


class ColumnList(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.model = _Model(self)
        self.view = plain_table_view("Columns")
        self.view.setModel(self.model)
        self.view.setItemDelegateForColumn(_DISTRIBUTION, _Bars(self))
        self.view.setShowGrid(False)
        self.view.setAlternatingRowColors(True)
        self.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.view.verticalHeader().hide()
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        for place, width in enumerate(_HEADINGS.values()):
            self.view.setColumnWidth(place, width)
        self.view.horizontalHeader().setSectionResizeMode(len(_HEADINGS) - 1, QHeaderView.ResizeMode.Stretch)
        self.setLayout(column(self.view))

    def show_columns(self, facts: dict[str, ColumnFacts], summaries: dict[str, ColumnSummary]) -> None:
        self.model.beginResetModel()
        self.model.rows = tuple(zip(facts.values(), summaries.values(), strict=True))
        self.model.endResetModel()
        longest = sorted(facts, key=len)[-5:]
        self.view.setColumnWidth(0, min(max(map(self.fontMetrics().horizontalAdvance, ["0" * 14, *longest])) + 16, 300))
        self.view.setColumnHidden(2, not any(each.column.label for each in facts.values()))

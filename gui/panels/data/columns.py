"""One row for each column: its type, label, missing count, summary and a small picture of its distribution."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from estimation.analysis.describe import ColumnFacts, ColumnSummary
from estimation.project import stages
from estimation.project.views.view import View
from estimation.report.data_tables import column_summary
from gui.page import Page
from gui.session import Session
from gui.theme import colours, faded
from gui.widgets.basics import column, tip
from gui.widgets.result_view import LEFT, RIGHT, ROOT, Index, plain_table_view
from gui.widgets.search import FEWEST_TO_SEARCH, SearchBox
from gui.widgets.veil import Veil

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
            return f"    {list(_HEADINGS)[section]}" if section == _DISTRIBUTION else list(_HEADINGS)[section]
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


class ColumnsPage(Page):
    """Formats only the lines in view, as a file may have thousands of columns."""

    def __init__(self, session: Session, ask_label: Callable[[str], None], view: View) -> None:
        super().__init__(session, view)
        self.veil = Veil(self)
        self.model = _Model(self)
        self.list = plain_table_view("Columns")
        self.list.setModel(self.model)
        self.list.setItemDelegateForColumn(_DISTRIBUTION, _Bars(self))
        self.list.setToolTip(tip("Double-click a column to give it a label"))
        self.list.doubleClicked.connect(lambda index: ask_label(self.model.rows[index.row()][0].column.name))
        self.list.setShowGrid(False)
        self.list.setAlternatingRowColors(True)
        self.list.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.list.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.list.verticalHeader().hide()
        self.list.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        for place, width in enumerate(_HEADINGS.values()):
            self.list.setColumnWidth(place, width)
        self.list.horizontalHeader().setSectionResizeMode(len(_HEADINGS) - 1, QHeaderView.ResizeMode.Stretch)
        self.search = SearchBox("Search the columns", self._filter)
        self.setLayout(column(self.search, self.list))

    def show_view(self) -> None:
        facts, summaries = self.known.get(stages.COLUMNS), self.known.get(stages.SUMMARIES)
        self.model.beginResetModel()
        self.model.rows = tuple(zip(facts.values(), summaries.values(), strict=True))
        self.model.endResetModel()
        self.search.setVisible(len(facts) >= FEWEST_TO_SEARCH)
        self.search.clear()
        longest = sorted(facts, key=len)[-5:]
        self.list.setColumnWidth(0, min(max(map(self.fontMetrics().horizontalAdvance, ["0" * 14, *longest])) + 16, 300))
        self.list.setColumnHidden(2, not any(each.column.label for each in facts.values()))

    def _filter(self) -> None:
        for place, (facts, _) in enumerate(self.model.rows):
            self.list.setRowHidden(place, not self.search.finds(facts.column.name, facts.column.label))

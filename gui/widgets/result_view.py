"""A result table on the screen, with its notes, and its way to the clipboard."""

import re
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QMimeData, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView, QWidget

from estimation.report.table import ResultTable, as_tab_separated
from estimation.report.writers.web import table_html
from gui.widgets.basics import column, label, tip
from gui.widgets.veil import is_out_of_date

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
EMPTY = ResultTable("", (), ())

_WIDEST_COLUMN, _NARROWEST_LABELS, _WRAPPED_HEADING = 560, 260, 150
_CELL_MARGIN = 14
_MOST_HEADING_LINES = 5


class _Model(QAbstractTableModel):
    table = EMPTY

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.table.headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.table.rows[index.row()][index.column()].text
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return RIGHT if self.table.headings[index.column()].numeric else LEFT
        if role == Qt.ItemDataRole.ToolTipRole:
            cell = self.table.rows[index.row()][index.column()]
            return tip(cell.text if cell.value is None else f"{cell.value:.10g}")
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.table.headings):
            return None
        heading = self.table.headings[section]
        if role == Qt.ItemDataRole.DisplayRole:
            return heading.text
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return int(RIGHT if heading.numeric else LEFT) | Qt.TextFlag.TextWordWrap
        return tip(heading.help or heading.text) if role == Qt.ItemDataRole.ToolTipRole else None


def plain_table_view(name: str) -> QTableView:
    view = QTableView()
    view.setAccessibleName(name)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    view.horizontalHeader().setHighlightSections(False)
    rows = view.verticalHeader()
    rows.setHighlightSections(False)
    rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    rows.setMinimumSectionSize(1)
    rows.setDefaultSectionSize(view.fontMetrics().height() + 5)
    return view


class ResultView(QWidget):
    row_chosen = Signal(object)  # the row's key
    row_activated = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = _Model(self)
        self.view = plain_table_view(name)
        self.view.setModel(self._model)
        self.view.setShowGrid(False)
        self.view.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # a label ends with its level
        self.view.setAlternatingRowColors(True)
        self.view.verticalHeader().hide()
        self.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.view.selectionModel().selectionChanged.connect(self._announce_row)
        self.view.activated.connect(self._activate_row)
        copy = QAction("Copy table", self.view)
        copy.setShortcut(QKeySequence.StandardKey.Copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        copy.triggered.connect(self.copy)
        self.view.addAction(copy)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.notes = label(role="muted", wrap=True)
        self.setLayout(column((self.view, 1000), self.notes, None, spacing=6))
        self._cell_widths: list[int] = []

    @property
    def table(self) -> ResultTable:
        return self._model.table

    def show_table(self, table: ResultTable) -> None:
        old = self.table
        if table == old:
            return
        self.view.setAccessibleName(table.name or table.title)
        advance = self.view.fontMetrics().horizontalAdvance
        self._cell_widths = []
        for place in range(len(table.headings)):
            longest = sorted((row[place].text for row in table.rows), key=len)[-5:]
            self._cell_widths.append(min(max(map(advance, longest), default=0) + _CELL_MARGIN, _WIDEST_COLUMN))
        if table.rows and (old.keys, old.headings, len(old.rows)) == (table.keys, table.headings, len(table.rows)):
            self._model.table = table  # keeps the selection and the scroll position
            self._model.dataChanged.emit(
                self._model.index(0, 0), self._model.index(len(table.rows) - 1, len(table.headings) - 1)
            )
        else:
            self._model.beginResetModel()
            self._model.table = table
            self._model.endResetModel()
        notes = " ".join(note.removesuffix(".") + "." for note in table.notes)
        self.notes.setText(re.sub(r" ([<=>]) (?=\d)", "\u00a0\\1\u00a0", notes))  # no line break within p < 0.001
        self.notes.setVisible(bool(table.notes))
        self._spread_columns()

    def keep_within(self, lines: int) -> None:
        """Ask for only the height that the rows need, and never for more than this many lines."""
        self.view.setSizeAdjustPolicy(QTableView.SizeAdjustPolicy.AdjustToContents)
        self.setMaximumHeight(lines * self.view.verticalHeader().defaultSectionSize())

    def copy(self) -> None:
        """What is out of date is not handed on."""
        if self.table.rows and not is_out_of_date(self):
            data = QMimeData()
            data.setText(as_tab_separated(self.table))
            data.setHtml('<meta charset="utf-8">' + table_html(self.table, for_pasting=True))
            QApplication.clipboard().setMimeData(data)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._spread_columns()

    def _spread_columns(self) -> None:
        """Spare room is shared out. Where there is too little, headings wrap, then labels give way; numbers never."""
        room = self.width() - self.view.verticalScrollBar().sizeHint().width()
        if sum(widths := self._widths(_WIDEST_COLUMN)) > room:
            widths = self._widths(_WRAPPED_HEADING)
        spare = room - sum(widths)
        for place, width in enumerate(widths):
            if spare >= 0:
                width += min(spare // len(widths), 48)
            elif place == 0:
                width = max(width + spare, min(width, _NARROWEST_LABELS, self.width() // 3))
            self.view.setColumnWidth(place, width)
        # The notes follow the last row, however few the rows are.
        header, sideways = self.view.horizontalHeader(), self.view.horizontalScrollBar().sizeHint().height()
        header.setFixedHeight(self._heading_height())
        rows = len(self.table.rows) * self.view.verticalHeader().defaultSectionSize()
        scrolls = header.length() > self.width() - sideways
        self.view.setMaximumHeight(header.height() + rows + 2 + (sideways if scrolls else 0))

    def _widths(self, widest_heading: int) -> list[int]:
        advance = self.view.fontMetrics().horizontalAdvance
        return [
            max(cells, min(advance(heading.text) + _CELL_MARGIN, widest_heading))
            for cells, heading in zip(self._cell_widths, self.table.headings, strict=True)
        ]

    def _heading_height(self) -> int:
        metrics = self.view.fontMetrics()
        heights = (
            metrics.boundingRect(0, 0, self.view.columnWidth(at) - 8, 0, Qt.TextFlag.TextWordWrap, each.text).height()
            for at, each in enumerate(self.table.headings)
        )
        return min(max(heights, default=0), _MOST_HEADING_LINES * metrics.lineSpacing()) + 8

    def _activate_row(self, index: QModelIndex) -> None:
        if self.table.keys:
            self.row_activated.emit(self.table.keys[index.row()])

    def _announce_row(self) -> None:
        rows = self.view.selectionModel().selectedRows()
        if rows and self.table.keys:
            self.row_chosen.emit(self.table.keys[rows[0].row()])

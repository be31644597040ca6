"""A result table on the screen, with its notes, and its way to the clipboard."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QMimeData, QModelIndex, QPersistentModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView, QWidget

from estimation.report.layout import unbroken
from estimation.report.table import Heading, ResultTable, as_tab_separated
from estimation.report.writers.web import table_html
from gui.theme import colours
from gui.widgets.basics import ElidedLabel, column, label, tip
from gui.widgets.result_cells import EMPTY, MARGIN, Cells
from gui.widgets.text import wrapped
from gui.widgets.veil import is_out_of_date

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

# In widths of a digit. A concession is the widest heading, the narrowest labels, and whether minor columns stay.
_WIDEST_COLUMN, _STRIP = 80, (13, 26)
_CONCESSIONS = ((19, 48, True), (19, 28, False), (10, 20, False))
_MOST_HEADING_LINES = 5
_STRIP_HEADING = Heading("", "Each odds ratio with its interval, on a logarithmic scale")
_TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole)


class _Model(QAbstractTableModel):
    """The strip of odds ratios is a last column without text."""

    table, has_strip = EMPTY, False

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.table.headings) + self.has_strip

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in _TEXT_ROLES or index.column() >= len(self.table.headings):
            return None
        cell = self.table.rows[index.row()][index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return cell.text
        whole = cell.text if index.column() else self.table.look(index.row()).label or cell.text
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(whole if cell.value is None else f"{cell.value:.10g}")
        return whole

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        heading = self.table.headings[section] if section < len(self.table.headings) else _STRIP_HEADING
        if role == Qt.ItemDataRole.DisplayRole:
            return heading.text
        return tip(heading.help or heading.text) if role == Qt.ItemDataRole.ToolTipRole else None


class _Header(QHeaderView):
    def __init__(self, cells: Cells) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._cells = cells
        self.setSectionsClickable(True)

    def paintSection(self, painter: QPainter, box: QRect, place: int) -> None:
        shades, headings, reach = colours(), self._cells.table.headings, self._cells.reach
        inner, bottom = box.adjusted(MARGIN, 0, -MARGIN, -4), Qt.AlignmentFlag.AlignBottom
        is_sorted = place == self.sortIndicatorSection()
        painter.fillRect(box, shades.paper)
        painter.fillRect(box.left(), box.bottom(), box.width(), 1, shades.accent if is_sorted else shades.rule)
        painter.setPen(shades.accent if is_sorted else shades.muted)
        if place < len(headings):
            arrow = "▴" if self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else "▾"
            side = Qt.AlignmentFlag.AlignRight if headings[place].numeric else Qt.AlignmentFlag.AlignLeft
            painter.drawText(inner, bottom | side | Qt.TextFlag.TextDontClip, "\n".join(self.lines_of(place)))
            painter.drawText(
                box.adjusted(0, 0, 0, -4), bottom | Qt.AlignmentFlag.AlignRight, arrow if is_sorted else ""
            )
        elif reach:
            painter.drawText(inner, bottom | Qt.AlignmentFlag.AlignLeft, f"{1 / reach:.2g}")
            painter.drawText(inner, bottom | Qt.AlignmentFlag.AlignHCenter, "1")
            painter.drawText(inner, bottom | Qt.AlignmentFlag.AlignRight, f"{reach:g}")

    def lines_of(self, place: int) -> list[str]:
        text, room = self._cells.table.headings[place].text, self.sectionSize(place) - 2 * MARGIN
        return wrapped(text, self.fontMetrics(), room, _MOST_HEADING_LINES)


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
    folds_notes = False

    def __init__(self, name: str) -> None:
        super().__init__()
        self._given, self._model, self._cells = EMPTY, _Model(self), Cells(self)
        self._header = _Header(self._cells)
        self.view = plain_table_view(name)
        self.view.setHorizontalHeader(self._header)
        self.view.setModel(self._model)
        self.view.setItemDelegate(self._cells)
        self.view.setShowGrid(False)
        self.view.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.view.verticalHeader().hide()
        self.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.view.selectionModel().selectionChanged.connect(self._announce_row)
        self.view.activated.connect(self._activate_row)
        self._header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._header.setSortIndicatorClearable(True)
        self._header.sortIndicatorChanged.connect(self._arrange)
        for text, keys, chosen in (
            ("Copy table", QKeySequence(QKeySequence.StandardKey.Copy), self.copy),
            ("Sort by this column", QKeySequence("S"), self._sort_by_current),
        ):
            self.view.addAction(text, keys, chosen).setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.notes, self._note_line = label(role="small", wrap=True), ElidedLabel(role="small")
        self.setLayout(column((self.view, 1000), self.notes, self._note_line, None, spacing=4))

    @property
    def table(self) -> ResultTable:
        """In the order in which it is shown."""
        return self._model.table

    @property
    def wanted_height(self) -> int:
        notes = self.notes.heightForWidth(self.width()) + 6 if self.table.notes else 0
        return self.view.maximumHeight() + notes

    def show_table(self, table: ResultTable) -> None:
        if table == self._given:
            return
        old, self._given = self._given, table
        self.view.setAccessibleName(table.name or table.title)
        notes = " ".join(note.removesuffix(".") + "." for note in table.notes)
        self.notes.setText(unbroken(notes))
        self._note_line.setText(" ".join(reversed(table.notes)))  # the last says how to read the table
        if old.headings != table.headings:
            self._header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._arrange()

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

    def _sort_by_current(self) -> None:
        """Upwards, downwards and back, as three clicks on its heading do."""
        header, place = self._header, self.view.currentIndex().column()
        if header.sortIndicatorSection() != place:
            header.setSortIndicator(place, Qt.SortOrder.AscendingOrder)
        else:
            is_upwards = header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
            header.setSortIndicator(place if is_upwards else -1, Qt.SortOrder.DescendingOrder)

    def _arrange(self) -> None:
        old, table, place = self.table, self._given, self._header.sortIndicatorSection()
        if 0 <= place < len(table.headings):
            table = table.sorted_by(place, self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder)
        self._cells.take_up(table, self.view.font())
        model, has_strip = self._model, self._cells.reach is not None
        was = (old.keys, old.headings, len(old.rows), model.has_strip)
        if table.rows and was == (table.keys, table.headings, len(table.rows), has_strip):
            model.table = table  # keeps the selection and the scroll position
            model.dataChanged.emit(model.index(0, 0), model.index(len(table.rows) - 1, model.columnCount() - 1))
        else:
            model.beginResetModel()
            model.table, model.has_strip = table, has_strip
            model.endResetModel()
        self._spread_columns()
        self._header.viewport().update()

    def _spread_columns(self) -> None:
        """Spare room goes to the strip, and is then shared out."""
        digit, header = self.view.fontMetrics().horizontalAdvance("0"), self._header
        room = self.width() - self.view.verticalScrollBar().sizeHint().width()
        least_strip, most_strip = (digit * each * self._model.has_strip for each in _STRIP)
        widths = self._narrowed(room - least_strip)
        if sum(widths) > room - least_strip:
            widths = self._narrowed(room)
        strip = min(room - sum(widths), most_strip) if room - sum(widths) >= least_strip else 0
        extra = min(max(room - sum(widths) - strip, 0) // max(len(widths), 1), 48)
        for place, width in enumerate(widths):
            self.view.setColumnHidden(place, not width)
            self.view.setColumnWidth(place, width + extra)
        if self._model.has_strip:
            self.view.setColumnHidden(len(widths), not strip)
            self.view.setColumnWidth(len(widths), strip)
        lines = max((len(header.lines_of(place)) for place, width in enumerate(widths) if width), default=1)
        header.setFixedHeight(lines * self.view.fontMetrics().lineSpacing() + 8)
        self._wrap_rows()
        # The notes follow the last row, however few the rows are.
        sideways = self.view.horizontalScrollBar().sizeHint().height() if header.length() > room else 0
        self.view.setMaximumHeight(header.height() + self.view.verticalHeader().length() + 2 + sideways)
        self._fit_notes()

    def _narrowed(self, room: int) -> list[int]:
        """Headings wrap first, then long labels; then minor columns go, and labels wrap further. Numbers never do."""
        digit, headings = self.view.fontMetrics().horizontalAdvance("0"), self.table.headings
        if sum(natural := self._widths(_WIDEST_COLUMN * digit)) <= room:
            return natural
        for heading_digits, label_digits, keeps_minor in _CONCESSIONS:
            pairs = zip(headings, self._widths(heading_digits * digit), strict=True)
            widths = [width if keeps_minor or not heading.is_minor else 0 for heading, width in pairs]
            for place in (at for at, each in enumerate(headings) if not each.numeric):
                widths[place] = max(
                    widths[place] + min(room - sum(widths), 0), min(widths[place], label_digits * digit)
                )
            if sum(widths) <= room:
                break
        return widths

    def _widths(self, widest_heading: int) -> list[int]:
        advance = self.view.fontMetrics().horizontalAdvance

        def needed(heading: Heading) -> int:
            longest_word = min(max(map(advance, heading.text.split()), default=0), 2 * widest_heading)
            return max(min(advance(heading.text), widest_heading), longest_word) + 2 * MARGIN + 2

        return [
            max(
                min(shape.width, _WIDEST_COLUMN * advance("0")) if not heading.numeric else shape.width, needed(heading)
            )
            for shape, heading in zip(self._cells.shapes, self.table.headings, strict=True)
        ]

    def _wrap_rows(self) -> None:
        view, cells, line = self.view, self._cells, self.view.fontMetrics().lineSpacing()
        tight = [at for at, shape in enumerate(cells.shapes) if shape.width > view.columnWidth(at) > 0]
        usual = view.verticalHeader().defaultSectionSize()
        view.clearSpans()
        across = sum(map(view.columnWidth, range(len(self.table.headings))))
        for row in range(len(self.table.rows)):
            widths = {at: view.columnWidth(at) for at in tight}
            if self.table.look(row).kind == "heading":
                view.setSpan(row, 0, 1, len(self.table.headings))
                widths = {0: across}
            lines = max((len(cells.lines_of(row, at, view.font(), width)) for at, width in widths.items()), default=1)
            view.setRowHeight(row, usual + (lines - 1) * line)

    def _fit_notes(self) -> None:
        """Where the rows need all the room, the notes shrink to a line."""
        is_tight = self.height() < self.wanted_height - self.view.verticalHeader().defaultSectionSize()
        self.notes.setVisible(bool(self.table.notes) and not (is_tight and self.folds_notes))
        self._note_line.setVisible(bool(self.table.notes) and is_tight and self.folds_notes)

    def _activate_row(self, index: QModelIndex) -> None:
        if self.table.keys:
            self.row_activated.emit(self.table.keys[index.row()])

    def _announce_row(self) -> None:
        rows = self.view.selectionModel().selectedRows()
        if rows and self.table.keys:
            self.row_chosen.emit(self.table.keys[rows[0].row()])

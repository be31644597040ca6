"""A list whose rows are ticked by a click anywhere on them, or by Space."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from gui.theme import colours
from gui.widgets.text import cut_short, shortened

LABEL, IS_STARRED = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1


def is_ticked(item: QTreeWidgetItem) -> bool:
    return item.checkState(0) == Qt.CheckState.Checked


def set_ticked(item: QTreeWidgetItem, ticked: bool) -> None:
    item.setCheckState(0, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)


class _Names(QStyledItemDelegate):
    """A name, and under it the label that an item may carry."""

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        size = super().sizeHint(option, index)
        return size + QSize(0, option.fontMetrics.height() - 2) if index.data(LABEL) else size

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        self.initStyleOption(option, index)
        style, metrics, shades = option.widget.style(), option.fontMetrics, colours()
        room = style.subElementRect(QStyle.SubElement.SE_ItemViewItemText, option, option.widget).adjusted(3, 0, 0, 0)
        name, option.text = " ".join(option.text.split()), ""
        style.drawControl(QStyle.ControlElement.CE_ItemViewItem, option, painter, option.widget)
        name = f"{name} ★" if index.data(IS_STARRED) else name
        is_enabled = bool(option.state & QStyle.StateFlag.State_Enabled)
        lines = [(name, shades.ink if is_enabled else shades.muted)]
        lines += [(" ".join(label.split()), shades.muted)] if (label := index.data(LABEL)) else []
        step = metrics.height() - 1
        top = room.center().y() - len(lines) * step // 2
        painter.save()
        for place, (text, colour) in enumerate(lines):
            painter.setPen(colour)
            painter.drawText(
                room.left(),
                top + place * step + metrics.ascent(),
                (cut_short if place else shortened)(text, metrics, room.width()),
            )
        painter.restore()


class TickList(QTreeWidget):
    """Qt sees none of the clicks: it would tick for those on a box too, and it signals them unlike the others."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setItemDelegateForColumn(0, _Names(self))
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setStyleSheet("QTreeView::item { padding: 2px 0; }")
        self._pressed_row, self._clicked = -1, ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_row = self._row_under(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second of two quick clicks takes back the first, even if the rows have moved since."""
        self._pressed_row = -1
        if event.button() == Qt.MouseButton.LeftButton:
            self._toggle(next(iter(self.findItems(self._clicked, Qt.MatchFlag.MatchExactly)), None))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed_row = self._pressed_row, -1
        item = self.topLevelItem(pressed) if pressed == self._row_under(event) else None
        self._clicked = item.text(0) if item else ""
        self._toggle(item)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Space:
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self._toggle(self.currentItem())

    def _row_under(self, event: QMouseEvent) -> int:
        return self.indexAt(event.position().toPoint()).row() if event.button() == Qt.MouseButton.LeftButton else -1

    def _toggle(self, item: QTreeWidgetItem | None) -> None:
        if item and not item.isDisabled() and not item.isHidden():
            self.setCurrentItem(item, 0)
            set_ticked(item, not is_ticked(item))

"""A list whose rows are ticked by a click anywhere on them, or by Space."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem


def is_ticked(item: QTreeWidgetItem) -> bool:
    return item.checkState(0) == Qt.CheckState.Checked


def set_ticked(item: QTreeWidgetItem, ticked: bool) -> None:
    item.setCheckState(0, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)


class TickList(QTreeWidget):
    """Qt sees none of the clicks: it would tick for those on a box too, and it signals them unlike the others."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setStyleSheet("QTreeView::item { padding: 3px 0; }")
        self._pressed_row = -1

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_row = self._row_under(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second of two quick clicks counts like the first, as on any check box."""
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed_row = self._pressed_row, -1
        if pressed == self._row_under(event):
            self._toggle(self.topLevelItem(pressed))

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

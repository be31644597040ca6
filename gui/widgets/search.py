"""Search boxes for long lists."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QComboBox, QLineEdit, QListView

FEWEST_TO_SEARCH = 8


class SearchBox(QLineEdit):
    def __init__(self, name: str, changed: Callable[[], object]) -> None:
        super().__init__(placeholderText="Search", clearButtonEnabled=True)
        self.setAccessibleName(name)
        self.textChanged.connect(lambda _: changed())

    def finds(self, *texts: str) -> bool:
        """Whether every typed word occurs, in any order."""
        whole = "\n".join(texts).casefold()
        return all(word in whole for word in self.text().casefold().split())


class PopupSearch(SearchBox):
    """At the top of a drop-down list. The list keeps the focus, and hands on whatever is typed."""

    def __init__(self, box: QComboBox) -> None:
        super().__init__("Search the list", self._filter)
        view = box.view()
        self._popup = view.parentWidget()
        frame = self._popup and self._popup.layout()
        assert isinstance(view, QListView) and isinstance(frame, QBoxLayout)
        self._box, self._view = box, view
        self.setPlaceholderText("Type to search")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)  # or a click on it closes the list
        frame.insertWidget(0, self)
        view.installEventFilter(self)

    def make_room(self) -> None:
        assert self._popup
        popup, room = self._popup, self._box.screen().availableGeometry()
        popup.resize(popup.width(), min(popup.height() + self.sizeHint().height(), room.height()))
        popup.move(popup.x(), min(popup.y(), room.bottom() + 1 - popup.height()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent)):
            return False
        if event.key() == Qt.Key.Key_Backspace or (event.text() and event.text().isprintable()):
            QApplication.sendEvent(self, event)
            return True
        return False

    def _filter(self) -> None:
        box, view = self._box, self._view
        found = [self.finds(box.itemText(place)) for place in range(box.count())]
        for place, is_found in enumerate(found):
            view.setRowHidden(place, not is_found)
        if self.text():
            view.setCurrentIndex(box.model().index(found.index(True) if any(found) else -1, 0))

"""A searchable list of names to tick, such as levels or columns."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from gui.widgets.basics import column, holding, row, tip, tool
from gui.widgets.search import FEWEST_TO_SEARCH, SearchBox
from gui.widgets.tick_list import TickList, is_ticked, set_ticked


class NameTicks(QWidget):
    changed = Signal()

    def __init__(self, name: str, names: Sequence[str] = (), ticked: Collection[str] = (), lines: int = 9) -> None:
        super().__init__()
        self.list, self._lines = TickList(name), lines
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemChanged.connect(self.changed)
        self._items: dict[str, QTreeWidgetItem] = {}
        self.search = SearchBox(f"Search: {name}", self._filter)
        everything = tool("Tick all", self._tick_shown, help="Tick those that the search finds, or untick them again")
        self._tools = holding(row((self.search, 1), everything))
        self.setLayout(column(self._tools, self.list, None, spacing=2))
        self.setFocusProxy(self.list)
        self.setAccessibleName(f"List: {name}")
        self.show_names(names, ticked)

    def show_names(self, names: Sequence[str], ticked: Collection[str] = ()) -> None:
        self.search.clear()
        with QSignalBlocker(self.list):
            self.list.clear()
            self._items = {name: QTreeWidgetItem(self.list, [name]) for name in names}
            for name, item in self._items.items():
                set_ticked(item, name in ticked)
                item.setToolTip(0, tip(name))
        self.list.setFixedHeight(min(max(len(names), 2), self._lines) * max(self.list.sizeHintForRow(0), 18) + 6)
        self._tools.setHidden(len(names) < FEWEST_TO_SEARCH)

    def ticked(self) -> tuple[str, ...]:
        return tuple(name for name, item in self._items.items() if is_ticked(item))

    def _tick_shown(self) -> None:
        found = [item for name, item in self._items.items() if self.search.finds(name)]
        wanted = not all(map(is_ticked, found))
        with QSignalBlocker(self.list):
            for item in found:
                set_ticked(item, wanted)
        self.changed.emit()

    def _filter(self) -> None:
        for name, item in self._items.items():
            item.setHidden(not (is_ticked(item) or self.search.finds(name)))

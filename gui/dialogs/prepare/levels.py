"""Renaming, merging and ordering the levels of a column."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from estimation.data.levels import same_level
from estimation.data.preparing.changes import require_names
from estimation.data.preparing.steps import Levels, Step
from estimation.errors import InputError
from gui.dialogs.prepare.step_dialog import Setting, StepDialog
from gui.widgets.basics import button, column, named, row
from gui.widgets.search import FEWEST_TO_SEARCH, SearchBox


class LevelsDialog(StepDialog):
    def __init__(self, setting: Setting, step: Levels | None = None) -> None:
        about = "Type a new name beside a level. Levels with the same name merge. The first is the default reference."
        super().__init__(setting, f"Levels of {setting.name}", about)
        levels, rename = setting.chosen.levels or (), step.rename if step else {}
        # A step of many columns may rename levels that the first of them lacks.
        self._levels = levels = (*levels, *(old for old in rename if same_level(old, levels) is None))
        names = {levels[same_level(old, levels) or 0]: new for old, new in rename.items()}
        order = {name: place for place, name in enumerate(step.order if step else ())}
        pairs = sorted(((old, names.get(old, old)) for old in levels), key=lambda pair: order.get(pair[1], len(order)))
        self.table = named(QTableWidget(len(levels), 2), "Levels")
        self.table.setHorizontalHeaderLabels(["Level", "New name"])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.verticalHeader().hide()
        self.table.setTabKeyNavigation(False)
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.clicked.connect(lambda index: index.column() and self.table.edit(index))
        self._fill(pairs)
        buttons = column(
            button("Move up", lambda: self._move(-1)),
            button("Move down", lambda: self._move(1)),
            button("Merge selected", self._merge, "Hold Ctrl or Shift to select several levels"),
            None,
        )
        self.search = SearchBox("Search the levels", self._filter)
        self.body.addLayout(row((column(self.search, self.table), 1), buttons), 1)
        self.search.setVisible(len(levels) >= FEWEST_TO_SEARCH)
        self._others = self.other_columns(step, setting.chosen.kind)
        self.resize(560, 440)
        self.ask_step(self._step)

    def _pairs(self) -> list[tuple[str, str]]:
        self.confirm.setFocus()  # ends an edit that is under way
        model = self.table.model()
        return [(model.index(at, 0).data(), model.index(at, 1).data().strip()) for at in range(len(self._levels))]

    def _fill(self, pairs: list[tuple[str, str]]) -> None:
        for place, (old, new) in enumerate(pairs):
            fixed = QTableWidgetItem(old)
            fixed.setFlags(fixed.flags() & ~Qt.ItemFlag.ItemIsEditable)
            self.table.setItem(place, 0, fixed)
            self.table.setItem(place, 1, QTableWidgetItem(new))

    def _filter(self) -> None:
        model = self.table.model()
        for place in range(len(self._levels)):
            self.table.setRowHidden(place, not self.search.finds(*(model.index(place, at).data() for at in (0, 1))))

    def _move(self, by: int) -> None:
        self.search.clear()
        pairs, place = self._pairs(), self.table.currentRow()
        if place >= 0 and 0 <= place + by < len(pairs):
            pairs.insert(place + by, pairs.pop(place))
            self._fill(pairs)
            self.table.setCurrentCell(place + by, 1)
        self.table.setFocus()

    def _merge(self) -> None:
        pairs, chosen = (
            self._pairs(),
            sorted(
                index.row()
                for index in self.table.selectionModel().selectedRows()
                if not self.table.isRowHidden(index.row())
            ),
        )
        merged = " or ".join(dict.fromkeys(pairs[place][1] for place in chosen))
        self._fill([(old, merged if place in chosen else new) for place, (old, new) in enumerate(pairs)])
        self.table.setFocus()

    def _step(self) -> Step:
        pairs = self._pairs()
        require_names([new for _, new in pairs])
        moved = tuple(old for old, _ in pairs) != self._levels
        rename = {old: new for old, new in pairs if old != new}
        if not rename and not moved:
            raise InputError("Nothing has been changed.")
        return Levels(
            self.setting.name,
            rename,
            tuple(dict.fromkeys(new for _, new in pairs)) if moved else (),
            also=self._others(),
        )

"""Typing the events and totals of some groups, in place of a file."""

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from estimation.project.analysis import Analysis
from estimation.project.counts import typed_groups
from gui.widgets.basics import label, named, row, tool
from gui.widgets.fields import NumberField
from gui.widgets.form import FormDialog

_MOST_GROUPS = 12


class GroupsDialog(FormDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(
            parent, "Compare groups", "The first group is the one that the others are compared with.", "Compare"
        )
        self._grid, self._rows = QGridLayout(), list[tuple[QLineEdit, NumberField, NumberField]]()
        for place, title in enumerate(("Group", "Events", "Total")):
            self._grid.addWidget(label(title, "muted"), 0, place)
        self._more = tool("Add a group", self._add)
        self.body.addLayout(self._grid)
        self.body.addLayout(row(self._more, None))
        self._add()
        self._add()
        self._rows[0][1].setFocus()

    def analysis(self) -> Analysis:
        """A group whose numbers are left empty does not count."""
        typed = [each for each in self._rows if each[1].text().strip() or each[2].text().strip()]
        return typed_groups(
            [
                (name.text().strip() or name.placeholderText(), int(events.number()), int(total.number()))
                for name, events, total in typed
            ]
        )

    def _add(self) -> None:
        letter = chr(ord("A") + len(self._rows))
        events, total = (
            NumberField(f"{what} of {letter}", limits=(0, 1e12), whole=True) for what in ("Events", "Total")
        )
        self._rows.append((named(QLineEdit(placeholderText=letter), f"Name of {letter}"), events, total))
        for place, field in enumerate(self._rows[-1]):
            self._grid.addWidget(field, len(self._rows), place)
        self._more.setEnabled(len(self._rows) < _MOST_GROUPS)
        events.setFocus()

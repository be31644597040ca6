"""The empty window: open a file, simulate, type a count, or try an example."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPushButton, QWidget

from gui.theme import icon
from gui.widgets.basics import button, column, holding, label, named, row, tip, tool
from gui.widgets.text import cut_short
from resources.examples import PRESETS, REAL, Example


def _card(title: str, about: str, clicked: Callable[[], object], picture: str = "") -> QPushButton:
    card = QPushButton()
    card.setProperty("role", "card")
    card.setAccessibleName(title)
    card.setAccessibleDescription(about)
    card.setAutoDefault(True)
    card.setCursor(Qt.CursorShape.PointingHandCursor)
    card.clicked.connect(lambda: clicked())
    words = column(None, label(title, "heading"), label(about, "muted"), None, spacing=2)
    content = row(*[_Picture(picture, 32)] if picture else [], (words, 1), margin=18, spacing=14)
    card.setLayout(content)
    card.setMinimumSize(content.sizeHint().width(), content.sizeHint().height() + (22 if picture else 0))
    return card


class _Picture(QWidget):
    def __init__(self, name: str, size: int) -> None:
        super().__init__()
        self._name = name
        self.setFixedSize(size, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            icon(self._name).paint(painter, self.rect())


class StartPage(QWidget):
    def __init__(
        self,
        open_file: Callable[[], None],
        simulate: Callable[[], None],
        open_example: Callable[[Example], None],
        recent: Sequence[Path],
        open_path: Callable[[Path], None],
        open_count: Callable[[str], None],
        ask_groups: Callable[[], None],
    ) -> None:
        super().__init__()
        name = label("LogitLab", "title")
        tagline = label("Proportions and logistic regression, by pointing and clicking.", "muted")
        ways = row(
            (_card("Open a data file", "CSV, Excel, SPSS, Stata. Or drop it here.", open_file, "open"), 1),
            (_card("Simulate data", "Set the truth, and see if it is found.", simulate, "simulate"), 1),
            spacing=10,
        )
        examples = QGridLayout()
        examples.setSpacing(10)
        across = 3 if self.screen().availableGeometry().width() > 120 * self.fontMetrics().horizontalAdvance("0") else 2
        for place, example in enumerate((*REAL, *PRESETS)):
            card = _card(example.title, example.about, partial(open_example, example))
            card.setToolTip(tip(example.credit))
            examples.addWidget(card, place // across, place % across)
            examples.setColumnStretch(place % across, 1)
        title = row(_Picture("logitlab", 56), (column(name, tagline, spacing=0), 1), spacing=16)
        self.count = named(QLineEdit(placeholderText="7 of 10"), "Events of a total")
        self.count.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 20)
        self.count.returnPressed.connect(lambda: open_count(self.count.text()))
        estimate = button("Estimate the chance", self.count.returnPressed.emit)
        typed = row(
            label("Or type a count", "muted"),
            self.count,
            estimate,
            None,
            button("Compare groups…", ask_groups),
            spacing=10,
        )
        content = column(
            title,
            column(ways, typed, spacing=14),
            column(label("Or try an example", "muted"), examples, spacing=8),
            spacing=28,
        )
        if recent:
            links = [
                tool(
                    cut_short(path.name, self.fontMetrics(), 200),
                    partial(open_path, path),
                    help=str(path),
                )
                for path in recent[:4]
            ]
            content.addLayout(row(label("Recent", "muted"), *links, None))
        self.setLayout(column(None, row(None, holding(content), None), None, (QWidget(), 0), margin=24))

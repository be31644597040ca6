"""The empty window: open a file, simulate, or try an example."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from gui.theme import icon
from gui.widgets.basics import column, holding, label, row, tip, tool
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
    ) -> None:
        super().__init__()
        name = label("LogitLab", "heading")
        name.setStyleSheet(f"font-size: {self.font().pointSizeF() * 2.2:.0f}pt")
        tagline = label("Proportions and logistic regression, by pointing and clicking.", "muted")
        ways = row(
            (_card("Open a data file", "CSV, Excel, SPSS, Stata. Or drop it here.", open_file, "open"), 1),
            (_card("Simulate data", "Set the truth, and see if it is found.", simulate, "simulate"), 1),
            spacing=10,
        )
        examples = QGridLayout()
        examples.setSpacing(10)
        for place, example in enumerate((*REAL, *PRESETS)):
            card = _card(example.title, example.about, partial(open_example, example))
            card.setToolTip(tip(example.credit))
            examples.addWidget(card, place // 3, place % 3)
            examples.setColumnStretch(place % 3, 1)
        title = row(_Picture("logitlab", 56), (column(name, tagline, spacing=0), 1), spacing=16)
        content = column(title, ways, column(label("Or try an example", "muted"), examples, spacing=8), spacing=28)
        if recent:
            links = [
                tool(
                    self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 160),
                    partial(open_path, path),
                    help=str(path),
                )
                for path in recent[:4]
            ]
            content.addLayout(row(label("Recent", "muted"), *links, None))
        self.setLayout(column(None, row(None, holding(content), None), None, (QWidget(), 0), margin=24))

"""Notices and problems, each with the buttons that settle it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from estimation.errors import Concern, InputError, Notice
from gui.widgets.basics import button, clear, column, holding, label, row, scrolling

_TALLEST = 128


class NoticeList(QWidget):
    remedy_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Notices")
        self.shown: list[Notice] = []
        self._list = column(spacing=3)
        self._list.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._area = scrolling(holding(self._list))
        self._area.setParent(self)  # placed by hand: a layout lags behind a height that is set while resizing
        self.hide()

    def show_notices(self, notices: Sequence[Notice], error: InputError | None = None) -> None:
        """What needs attention comes first, as the rest may be scrolled out of view."""
        problems = [Concern(str(error), error.remedies)] if error else []
        ordered = sorted([*problems, *notices], key=lambda each: (not isinstance(each, Concern), not each.remedies))
        if ordered == self.shown:
            return
        self.shown = ordered
        clear(self._list)
        for notice in self.shown[:50]:
            frame = QFrame()
            frame.setProperty("role", "problem" if isinstance(notice, Concern) else "notice")
            buttons = [button(each.label, partial(self.remedy_chosen.emit, each.change)) for each in notice.remedies]
            frame.setLayout(row((label(notice.text, wrap=True), 1), *buttons, margin=6))
            self._list.addWidget(frame)
            frame.show()
        self.setVisible(bool(self.shown))
        self._fit_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def _fit_height(self) -> None:
        needed = max(self._list.heightForWidth(self.width()), 0)
        policy = Qt.ScrollBarPolicy.ScrollBarAlwaysOn if needed > _TALLEST else Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        self._area.setVerticalScrollBarPolicy(policy)
        self.setFixedHeight(min(needed, _TALLEST))
        self._area.setGeometry(self.rect())

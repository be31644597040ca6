"""Notices and problems, each with the buttons that settle it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QToolButton, QWidget

from estimation.errors import Concern, InputError, Notice
from estimation.phrases import counted
from gui.widgets.basics import ElidedLabel, button, clear, column, holding, label, named, row, scrolling, tool

_MOST_LINES = 9


class NoticeList(QWidget):
    remedy_chosen = Signal(object)
    resized = Signal()

    def __init__(self, folds: bool = False) -> None:
        """A list that folds shows its first notice on one line until it is opened. What blocks the fit stays open."""
        super().__init__()
        self._folds, self._is_open, self._blocker = folds, False, False
        self._fold: QToolButton | None = None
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
        ordered = problems + sorted(notices, key=lambda each: (not isinstance(each, Concern), not each.remedies))
        if ordered != self.shown:
            self.shown, self._blocker = ordered, bool(error)
            self._fill()

    def _toggle(self) -> None:
        had_focus, self._is_open = bool(self._fold and self._fold.hasFocus()), not self._is_open
        self._fill()
        if had_focus and self._fold:
            self._fold.setFocus()

    def _fold_button(self) -> QToolButton:
        more = len(self.shown) - 1
        text = "Fold ▴" if self._is_open else f"{counted(more, 'more note')} ▾" if more else "Read all ▾"
        self._fold = named(tool(text, self._toggle), "Fold the notes" if self._is_open else "Show all notes")
        return self._fold

    def _fill(self) -> None:
        clear(self._list)
        self._fold = None
        is_folded = self._folds and not self._is_open
        for place, notice in enumerate(self.shown[: 1 if is_folded else 50]):
            frame = QFrame()
            frame.setProperty("role", "problem" if isinstance(notice, Concern) else "notice")
            buttons = [button(each.label, partial(self.remedy_chosen.emit, each.change)) for each in notice.remedies]
            is_line = is_folded and not self._blocker
            words = ElidedLabel(notice.on_screen, "remark") if is_line else label(notice.on_screen, wrap=True)
            has_fold = self._folds and not place and (len(self.shown) > 1 or not self._blocker)
            fold = [self._fold_button()] if has_fold else []
            frame.setLayout(row((words, 1), *buttons, *fold, margin=6 if buttons or not is_line else 5))
            self._list.addWidget(frame)
            frame.show()
        self.setVisible(bool(self.shown))
        self._fit_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()
        self.resized.emit()

    def _fit_height(self) -> None:
        if self._fold and len(self.shown) == 1 and not self._is_open:
            words = self.fontMetrics().horizontalAdvance(self.shown[0].on_screen)
            buttons = sum(each.sizeHint().width() + 6 for each in self.findChildren(QPushButton) if not each.isHidden())
            self._fold.setVisible(words + buttons + 16 > self.width())
        wraps, tallest = self._list.hasHeightForWidth(), _MOST_LINES * self.fontMetrics().height()
        needed = self._list.heightForWidth(self.width()) if wraps else self._list.sizeHint().height()
        policy = Qt.ScrollBarPolicy.ScrollBarAlwaysOn if needed > tallest else Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        self._area.setVerticalScrollBarPolicy(policy)
        self.setFixedHeight(min(needed, tallest))
        self._area.setGeometry(self.rect())

"""Controls for choosing one of several values and for typing a number."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import QSettings, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QPaintEvent, QStandardItemModel, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QStyle, QStyleOptionComboBox, QStylePainter, QToolTip, QWidget

from estimation.data.table import Column, spell_number
from estimation.errors import InputError
from estimation.phrases import quoted
from gui.widgets.basics import tip
from gui.widgets.search import FEWEST_TO_SEARCH, PopupSearch
from gui.widgets.text import shortened

_TWO_WAYS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")


class Picker(QComboBox):
    """`picked` comes only from the user, never from `show_options`."""

    picked = Signal(object)

    def __init__(self, name: str, options: Sequence[tuple[str, Any]] = (), letters: int = 6) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(20)
        self._options: list[tuple[str, Any]] = []
        self._search: PopupSearch | None = None
        self.show_options(options, options[0][1] if options else None)
        self.currentIndexChanged.connect(lambda _: self.picked.emit(self.value))

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][1] if self.currentIndex() >= 0 else None

    def show_options(self, options: Sequence[tuple[str, Any]], current: Any) -> None:
        if list(options) != self._options:
            self._options = list(options)
            with QSignalBlocker(self):
                self.clear()
                self.addItems([" ".join(text.split()) for text, _ in options])
        self.show_value(current)

    def show_value(self, current: Any) -> None:
        with QSignalBlocker(self):
            self.setCurrentIndex(next((at for at, (_, value) in enumerate(self._options) if value == current), -1))

    def remember_as(self, key: str) -> None:
        """Start from the user's last choice."""
        if (last := QSettings().value(key)) in (value for _, value in self._options):
            self.show_value(last)
        self.picked.connect(lambda value: QSettings().setValue(key, value))

    def forbid(self, value: Any, reason: str) -> None:
        """Disable an option, with the reason as its tooltip. An empty reason enables it."""
        model = self.model()
        assert isinstance(model, QStandardItemModel)
        item = model.item([each for _, each in self._options].index(value))
        item.setEnabled(not reason)
        item.setToolTip(tip(reason))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt cuts a long choice off without a sign, so that “5 to under 10” would read “5 to under 1”."""
        option, box = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        room = self.style().subControlRect(box, option, QStyle.SubControl.SC_ComboBoxEditField, self).width() - 2
        if self.fontMetrics().horizontalAdvance(option.currentText) <= room:
            super().paintEvent(event)
            return
        option.currentText = shortened(option.currentText, self.fontMetrics(), room)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 600))
        if self._search is None and self.count() >= FEWEST_TO_SEARCH:
            self._search = PopupSearch(self)
        if self._search:
            self._search.clear()
        super().showPopup()
        if self._search:
            self._search.make_room()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past a control must not change the model."""
        event.ignore()


def column_options(columns: Iterable[Column]) -> list[tuple[str, str | None]]:
    return [(f"{each.name} – {each.label}" if each.label else each.name, each.name) for each in columns]


def typable(value: float) -> str:
    """The number spelled so that `typed_number` takes it back: 1.125 gets a fourth decimal."""
    text = spell_number(float(value))
    return text + "0" if _TWO_WAYS.fullmatch(text) else text


def _compact(text: str) -> str:
    return "".join(text.split()).replace("−", "-")


def typed_number(text: str) -> float:
    """A number as people type it, with a point or a comma. 1,250 and 10.000 could be either, and are refused."""
    typed = _compact(text)
    if _TWO_WAYS.fullmatch(typed):
        whole, decimal = re.sub("[.,]", "", typed), typable(float(typed.replace(",", ".")))
        raise InputError(f"{quoted(text)} can be read in two ways. Type {whole} or {decimal}.")
    grouped = re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", typed)
    try:
        value = float(typed.replace(",", "" if grouped else "."))
    except ValueError:
        value = math.nan
    if not abs(value) < 1e60:
        raise InputError(f"{quoted(text)} is not a number." if typed else "Type a number.")
    return value


class NumberField(QLineEdit):
    """Keeps every digit that is typed. What is not an allowed number is marked, and changes nothing."""

    entered = Signal(object)

    def __init__(
        self,
        name: str,
        value: float | None = None,
        limits: tuple[float, float] = (-math.inf, math.inf),
        whole: bool = False,
        live: bool = False,
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._limits, self._whole = limits, whole
        self._before_typing = value
        self._is_half_entered = False  # whether a live field has announced the start of what is being typed
        if value is not None:
            self.show_value(value)
        self.textEdited.connect(lambda _: self._check(announce=live))
        self.editingFinished.connect(self._finish)

    def number(self) -> float:
        try:
            value = typed_number(self._settled_text())
        except InputError as error:
            raise InputError(f"{self.accessibleName()}: {error}") from None
        low, high = self._limits
        if not low <= value <= high or (self._whole and not value.is_integer()):
            kind = "a whole number" if self._whole else "a number"
            limits = f"from {low:,.10g} to {high:,.10g}" if high < math.inf else f"of at least {low:,.10g}"
            raise InputError(f"{self.accessibleName()} must be {kind} {limits}.")
        return int(value) if self._whole else value

    def show_value(self, value: float) -> None:
        """Leaves alone what the user is typing."""
        if not (self.hasFocus() and self.isModified()):
            self._before_typing = value
            self.setText(typable(value))
            self.setCursorPosition(0)
            self._mark("")

    def focusInEvent(self, event: QFocusEvent) -> None:
        """After one click, typing replaces the number."""
        super().focusInEvent(event)
        if event.reason() == Qt.FocusReason.MouseFocusReason:
            QTimer.singleShot(0, self, self.selectAll)  # after the click has placed the cursor

    def _settled_text(self) -> str:
        """The text, without its doubt where the field allows just one of the two readings."""
        typed = _compact(self.text())
        if self._whole and _THOUSANDS.fullmatch(typed):
            return re.sub("[.,]", "", typed)
        low, high = self._limits
        if _TWO_WAYS.fullmatch(typed) and not low <= float(re.sub("[.,]", "", typed)) <= high:
            return typed + "0"
        return self.text()

    def _finish(self) -> None:
        typed, text = self.isModified(), self.text()
        self.setModified(False)
        if self.placeholderText() and not text.strip():  # it says what leaving the field empty means
            self._mark("")
        elif not (problem := self._check(announce=typed)):
            self._before_typing = self.number()
        elif typed:
            if self._is_half_entered and self._before_typing is not None:
                self.entered.emit(self._before_typing)  # or 10.000 would leave 10 behind
                self.setText(text)
                self._mark(problem)
            QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), tip(problem))
        self._is_half_entered = False

    def _check(self, announce: bool) -> str:
        """Returns the problem, if there is one."""
        try:
            value = self.number()
        except InputError as error:
            self._mark(str(error))
            return str(error)
        self._mark("")
        if announce:
            self._is_half_entered = self.isModified()
            self.entered.emit(value)
        return ""

    def _mark(self, problem: str) -> None:
        if bool(problem) != (self.property("role") == "invalid"):
            self.setProperty("role", "invalid" if problem else "")
            self.style().unpolish(self)
            self.style().polish(self)
        self.setToolTip(tip(problem))


def enter_typed_number(window: QWidget) -> None:
    """A number that is still being typed counts as part of the work."""
    if isinstance(field := window.focusWidget(), NumberField) and field.isModified():
        field.editingFinished.emit()

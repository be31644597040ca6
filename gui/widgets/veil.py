"""A translucent cover over a view that is out of date, with room for the reason."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui.theme import colours, faded

_GRACE_MS = 80  # results that arrive sooner than this replace the old ones without a flicker


class Veil(QWidget):
    def __init__(self, covered: QWidget) -> None:
        super().__init__(covered)
        self.message = ""
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._grace = QTimer(self, singleShot=True, interval=_GRACE_MS)
        self._grace.timeout.connect(self._appear)
        self.hide()
        covered.installEventFilter(self)

    @property
    def is_covering(self) -> bool:
        return self._grace.isActive() or not self.isHidden()

    def cover(self, message: str = "", at_once: bool = False) -> None:
        self.message = message
        self.setAccessibleName(message)
        if at_once or message:
            self._appear()
        elif not self.is_covering:
            self._grace.start()
        self.update()

    def lift(self) -> None:
        self._grace.stop()
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        shades = colours()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), faded(shades.paper, 0.95 if self.message else 0.7))
            painter.setPen(shades.ink)
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(30, 0, -30, 0), flags, self.message)

    def _appear(self) -> None:
        if covered := self.parentWidget():
            self.setGeometry(covered.rect())
        self.show()
        self.raise_()


def is_out_of_date(widget: QWidget | None) -> bool:
    """Whether a veil covers the widget, or something that holds it."""
    if widget is None:
        return False
    return any(isinstance(child, Veil) and child.is_covering for child in widget.children()) or is_out_of_date(
        widget.parentWidget()
    )

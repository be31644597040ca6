"""The button that gives a view the whole window, and gives it back."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gui.widgets.basics import row, tool


class Enlarger(QWidget):
    asked = Signal(object)  # whether the view is to have the whole window

    def __init__(self, what: str) -> None:
        super().__init__()
        self._enlarge = tool(f"Enlarge {what}", lambda: self.asked.emit(True), "enlarge")
        self._shrink = tool(
            "Show all three views", lambda: self.asked.emit(False), "shrink", "Show all three views (Esc)"
        )
        self.setLayout(row(self._enlarge, self._shrink))
        self._shrink.hide()

    def show_state(self, is_enlarged: bool) -> None:
        old, new = (self._enlarge, self._shrink) if is_enlarged else (self._shrink, self._enlarge)
        new.show()
        if old.isVisible():  # or the focus jumps to wherever Qt finds a control
            (new if old.hasFocus() else self).setFocus()
        old.hide()

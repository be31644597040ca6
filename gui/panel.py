"""What every panel shares: it asks for results only while it is visible, and dims what is out of date."""

from collections.abc import Callable, Sequence
from dataclasses import is_dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QWidget

from estimation.phrases import WORDING
from estimation.project.stage import Stage
from gui.session import Session
from gui.widgets.veil import Veil


class Panel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._drawn: dict[str, tuple[Any, ...]] = {}
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setProperty("role", "paper")
        session.watch(self._wanted_if_shown)
        self.destroyed.connect(partial(_forget, session, self._wanted_if_shown))
        session.changed.connect(self._refresh_if_shown)

    def wanted(self) -> Sequence[Stage[Any]]:
        return ()

    def refresh(self) -> None:
        raise NotImplementedError

    def is_new(self, part: str, *inputs: Any) -> bool:
        """Whether this part of the panel was last drawn from other inputs, or in other colours or words."""
        inputs = (*inputs, QApplication.palette().cacheKey(), WORDING.get())
        old, self._drawn[part] = self._drawn.get(part), inputs
        return old is None or len(old) != len(inputs) or not all(map(_same, old, inputs))

    def cover(self, veil: Veil, stage: Stage[Any], say_why: bool = True) -> None:
        """Dim a view while its stage has no current value."""
        result = self.session.result(stage)
        if result is None:
            veil.cover("Cancelled" if self.session.paused else "")
        elif result.error:
            veil.cover(str(result.error) if say_why else "", at_once=True)
        else:
            veil.lift()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.session.advance()

    def _wanted_if_shown(self) -> Sequence[Stage[Any]]:
        return self.wanted() if self.isVisible() else ()

    def _refresh_if_shown(self) -> None:
        if self.isVisible() and self.session.has_data:
            self.refresh()


def _forget(session: Session, wishes: Callable[[], Sequence[Stage[Any]]], *_: object) -> None:
    session.unwatch(wishes)


def _same(first: Any, second: Any) -> bool:
    """Results are the same only if they are one object; choices, if they are equal."""
    return first is second or (not is_dataclass(first) and (first == second) is True)

"""A button that opens a list of names to tick, and stays open while they are ticked."""

from collections.abc import Callable, Collection, Sequence

from PySide6.QtWidgets import QMenu, QToolButton, QWidgetAction

from gui.widgets.basics import tool, with_menu
from gui.widgets.name_ticks import NameTicks

Offer = Callable[[], tuple[Sequence[str], Collection[str]]]


def tick_menu(title: str, offer: Offer, chosen: Callable[[tuple[str, ...]], object], help: str = "") -> QToolButton:
    """`offer` gives the names, and those that are ticked."""

    def fill(menu: QMenu) -> None:
        ticks, action = NameTicks(title, *offer(), lines=14), QWidgetAction(menu)
        ticks.setMinimumWidth(40 * ticks.fontMetrics().horizontalAdvance("0"))
        ticks.setContentsMargins(6, 6, 6, 6)
        ticks.changed.connect(lambda: chosen(ticks.ticked()))
        action.setDefaultWidget(ticks)
        menu.addAction(action)
        ticks.setFocus()

    button = with_menu(tool(f"{title} ▾", help=help), fill)
    button.setAccessibleName(title)
    return button

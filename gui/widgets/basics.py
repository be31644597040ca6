"""Labels, buttons and layouts that treat all text as plain text."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSplitter,
    QTabBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gui.theme import icon
from gui.widgets.text import cut_short, shortened

Widget = TypeVar("Widget", bound=QWidget)
Box = TypeVar("Box", bound=QBoxLayout)
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # a pair has a stretch; None is a gap


def named(widget: Widget, name: str) -> Widget:
    """The widget, with the name that a screen reader speaks."""
    widget.setAccessibleName(name)
    return widget


def literal(text: str) -> str:
    """For buttons, tabs and menus, where & would mark a shortcut and a tab would start one."""
    return " ".join(text.split()).replace("&", "&&")


def tip(text: str) -> str:
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    if wrap:
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        widget.setMinimumWidth(1)
    return widget


class ElidedLabel(QLabel):
    """One line that shortens itself to fit, with the whole text in its tooltip. A remark simply loses its end."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.property("role") in ("muted", "small", "remark"):
            shown = cut_short(self.text(), self.fontMetrics(), self.width() + 1)
        else:
            shown = shortened(self.text(), self.fontMetrics(), self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


class _IconButton(QToolButton):
    """Its icon is drawn again when the theme changes."""

    def __init__(self, picture: str) -> None:
        super().__init__()
        self._picture = picture
        self.setIcon(icon(picture))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.setIcon(icon(self._picture))
        super().changeEvent(event)


def button(text: str, clicked: Callable[[], object], help: str = "") -> QPushButton:
    widget = QPushButton(literal(text))
    widget.setAutoDefault(False)
    widget.setToolTip(tip(help))
    widget.clicked.connect(lambda: clicked())
    return widget


def tool(text: str, clicked: Callable[[], object] | None = None, picture: str = "", help: str = "") -> QToolButton:
    """A quiet button: an icon, or else text in the accent colour."""
    widget = _IconButton(picture) if picture else QToolButton()
    widget.setText(literal(text))
    widget.setAccessibleName(text)
    widget.setAutoRaise(True)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setToolTip(tip(help or (text if picture else "")))
    if not picture:
        widget.setProperty("role", "link")
    if clicked:
        widget.clicked.connect(lambda: clicked())
    return widget


def refilled(menu: QMenu, fill: Callable[[QMenu], object]) -> QMenu:
    """The menu is filled each time it opens."""
    menu.setToolTipsVisible(True)
    menu.setStyleSheet("QMenu { menu-scrollable: 1; }")

    def refill() -> None:
        for child in menu.findChildren(QMenu):
            child.deleteLater()
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return menu


def with_menu(widget: QToolButton, fill: Callable[[QMenu], object]) -> QToolButton:
    widget.setMenu(refilled(QMenu(widget), fill))
    widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return widget


def add_action(
    menu: QMenu, text: str, chosen: Callable[[], object], checked: bool | None = None, help: str = ""
) -> QAction:
    action = menu.addAction(literal(text))
    action.setToolTip(tip(help))
    if checked is not None:
        action.setCheckable(True)
        action.setChecked(checked)
    action.triggered.connect(lambda: chosen())
    return action


def switch(name: str, *choices: str) -> QTabBar:
    """A small row of views to choose from."""
    bar = QTabBar()
    bar.setProperty("role", "switch")
    bar.setAccessibleName(name)
    bar.setDrawBase(False)
    bar.setExpanding(False)
    bar.setUsesScrollButtons(False)
    for choice in choices:
        bar.addTab(literal(choice))
    return bar


def allow_view(bar: QTabBar, place: int, allowed: bool) -> None:
    """A view that no longer applies gives way to the first, not to whichever is beside it."""
    if not allowed and bar.currentIndex() == place:
        bar.setCurrentIndex(0)
    bar.setTabEnabled(place, allowed)


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    content.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    return area


def roomy(content: QWidget) -> QScrollArea:
    """It scrolls only where the screen is too small for the least that the content needs."""
    # A splitter hides the content's preferred height, which a scroll area would insist on.
    area = scrolling(split(Qt.Orientation.Vertical, (content, 1)))
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
    return area


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def split(orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation)
    splitter.setHandleWidth(1)
    splitter.setChildrenCollapsible(False)
    for widget, _ in parts:
        splitter.addWidget(widget)
    splitter.setSizes([size for _, size in parts])
    return splitter


def row(*items: Item, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def _filled(box: Box, items: tuple[Item, ...], margin: int, spacing: int) -> Box:
    box.setContentsMargins(margin, margin * 2 // 3, margin, margin * 2 // 3)
    box.setSpacing(spacing)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, stretch)
        else:
            box.addWidget(part, stretch)
    return box

"""The Tab key follows the layout. Qt's own order is that of creation, which puts every control added later last."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLayout, QScrollArea, QSplitter, QTabWidget, QWidget


def move_focus(forwards: bool, *parts: QWidget | None, from_start: bool = False) -> bool:
    """To the next control in these parts of a window, or the one before. Returns whether there is one."""
    current = None if from_start else QApplication.focusWidget()
    if current and not (current.isVisible() and current.isEnabled()):
        return _leave(current)
    stops = [stop for part in parts for stop in _stops(part, current)][:: 1 if forwards else -1]
    if not stops:
        return False
    inside = (at for at, stop in enumerate(stops) if current and stop.isAncestorOf(current))
    place = stops.index(current) if current in stops else next(inside, -1)
    target = holder = stops[(place + 1) % len(stops)]
    target.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
    target.window().setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)  # so that the focus is drawn
    while parent := holder.parentWidget():
        if isinstance(holder := parent, QScrollArea):
            holder.ensureWidgetVisible(target)
    return True


def _leave(control: QWidget) -> bool:
    """The focus stays near a control that has gone, and on nothing that Space would press."""
    holder = control.parentWidget()
    while holder and not (holder.isVisible() and holder.isEnabled()):
        holder = holder.parentWidget()
    if holder:
        holder.setFocus()
    return holder is not None


def _stops(part: QWidget | QLayout | None, current: QWidget | None) -> Iterator[QWidget]:
    if part is None or (isinstance(part, QWidget) and not (part.isVisible() and part.isEnabled())):
        return
    is_control = isinstance(part, QWidget) and _takes_tab(part)
    if isinstance(part, QWidget) and (is_control or part is current):
        yield part
    for inner in () if is_control else _contents(part):
        yield from _stops(inner, current)


def _takes_tab(widget: QWidget) -> bool:
    takers = (widget, widget.focusProxy() or widget)
    return all(each.focusPolicy() & Qt.FocusPolicy.TabFocus for each in takers) and not isinstance(widget, QTabWidget)


def _contents(part: QWidget | QLayout) -> list[QWidget | QLayout | None]:
    if isinstance(part, QLayout):
        return _laid_out(part)
    if isinstance(part, QTabWidget):
        return [part.tabBar(), part.currentWidget()]
    if isinstance(part, QSplitter):
        return [part.widget(place) for place in range(part.count())]
    if isinstance(part, QScrollArea):
        return [part.widget()]
    if layout := part.layout():
        return [layout]
    return [child for child in part.children() if isinstance(child, QWidget) and not child.isWindow()]


def _laid_out(layout: QLayout) -> list[QWidget | QLayout | None]:
    """Not by `itemAt`: PySide keeps the item's wrapper after Qt has freed it, then takes another object for it."""
    holder = layout.parentWidget()
    widgets = [each for each in holder.children() if isinstance(each, QWidget)] if holder else []
    parts: list[QWidget | QLayout] = [*widgets, *(each for each in layout.children() if isinstance(each, QLayout))]
    places = {layout.indexOf(part): part for part in parts}
    return [places[place] for place in sorted(places) if place >= 0]

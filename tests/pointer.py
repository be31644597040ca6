"""A person's pointer and keys.

Events go to the window, not to a widget, so Qt decides what lies under the pointer and what takes the focus. A control
that is covered or out of reach fails the test.

They are posted, not sent by QTest: its functions for windows turn the event loop, and PySide can crash if a slot
raises an exception meanwhile.
"""

from PySide6.QtCore import QDeadlineTimer, QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QScrollArea,
    QStyle,
    QStyleOptionSlider,
    QStyleOptionViewItem,
)

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
NO_BUTTON, PLAIN = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
PRESS, RELEASE = QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease
SECOND_PRESS, MOVE = QEvent.Type.MouseButtonDblClick, QEvent.Type.MouseMove


class OutOfReach(AssertionError):
    """Something else lies where the pointer would press."""


def reach(widget, point=None):
    """Scroll to the point. Returns the window and the place in it."""
    window, point = widget.window(), widget.rect().center() if point is None else point
    # As a desktop does when a window is clicked.
    if QApplication.focusWindow() is not window.windowHandle() and not QApplication.activePopupWidget():
        window.activateWindow()
    parent = widget
    while parent is not window:
        parent = parent.parentWidget()
        if isinstance(parent, QScrollArea) and parent.widget().isAncestorOf(widget):
            inside = widget.mapTo(parent.widget(), point)
            parent.ensureVisible(inside.x(), inside.y(), 4, 4)
    place = widget.mapTo(window, point)
    found = window.childAt(place) or window
    if not (window.rect().contains(place) and (found is widget or widget.isAncestorOf(found))):
        raise OutOfReach(f"{found} lies over {widget} {widget.accessibleName()!r} at {place}")
    return window.windowHandle(), place


def _act(target, start, steps, button=LEFT):
    """Each step is a kind of event, and how far from the start it happens."""
    held = NO_BUTTON
    for kind, offset in steps:
        held = held if kind == MOVE else NO_BUTTON if kind == RELEASE else button
        place, changed = start + offset, NO_BUTTON if kind == MOVE else button
        QApplication.postEvent(target, QMouseEvent(kind, place, target.mapToGlobal(place), changed, held, PLAIN))
    for _ in range(2):  # the second turn is for what the gesture has put off
        QApplication.processEvents()


def click(widget, point=None, button=LEFT):
    _act(*reach(widget, point), [(PRESS, QPoint()), (RELEASE, QPoint())], button)


def double_click(widget, point):
    click(widget, point)
    # A window passes a second press on only if the system itself has marked it as one.
    _act(widget, point, [(SECOND_PRESS, QPoint()), (RELEASE, QPoint())])


def drag(widget, start, end):
    way = end - start
    _act(*reach(widget, start), [(PRESS, QPoint()), (MOVE, way / 2), (MOVE, way), (RELEASE, way)])


def press_key(key, modifier=PLAIN):
    """To whatever has the focus."""
    assert QApplication.focusWidget(), "nothing has the focus"
    QTest.keyClick(QApplication.focusWidget(), key, modifier)
    QApplication.processEvents()


def press_button(button):
    """A check box may be much wider than the part of it that can be clicked."""
    click(button, QPoint(8, button.height() // 2) if isinstance(button, QCheckBox) else None)


def type_into(field, text):
    click(field, QPoint(6, field.height() // 2))
    assert field.hasFocus(), f"a click did not give {field.accessibleName()!r} the focus"
    retype(text)


def retype(text):
    """Replace the text that has the focus, and leave it."""
    press_key(Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    for key in text or [Qt.Key.Key_Backspace]:
        press_key(key)
    press_key(Qt.Key.Key_Tab)


def with_popup(gesture, use):
    """Make the gesture, and `use` the menu or list that it opens. Returns whether one did.

    A button's menu runs an event loop of its own until it closes, so it has to be used from a timer.
    """
    used, failures = [], []

    def use_if_open():
        if used or not (popup := QApplication.activePopupWidget()):
            return
        used.append(True)
        try:
            use(popup)
        except BaseException as failure:
            failures.append(failure)
        while left_open := QApplication.activePopupWidget():
            left_open.close()

    timer = QTimer(interval=0)
    timer.timeout.connect(use_if_open)
    timer.start()
    try:
        gesture()
        use_if_open()
    finally:
        timer.stop()
    if failures:
        raise failures[0]
    return bool(used)


def _move_and_click(widget, point):
    """Menus and drop-down lists ignore a click unless the pointer has travelled to it."""
    moves = [(MOVE, QPoint(distance, 0)) for distance in range(14, -1, -2)]
    _act(*reach(widget, point), [*moves, (PRESS, QPoint()), (RELEASE, QPoint())])


def click_action(menu, action):
    """Returns the submenu that opens, if the action has one."""
    submenu = action.menu()
    if menu.sizeHint().height() > menu.height():
        menu.setActiveAction(action)  # scrolls to it
    _move_and_click(menu, menu.actionGeometry(action).center())
    patience = QDeadlineTimer(10_000)  # a submenu may open after a pause
    while QApplication.activePopupWidget() is menu and not patience.hasExpired():
        QApplication.processEvents()
    assert QApplication.activePopupWidget() is submenu, "the click neither opened a submenu nor closed the menu"
    return submenu


def click_option(box, place):
    """In a drop-down list that is open."""
    view, index = box.view(), box.model().index(place, 0)
    view.scrollTo(index)
    _move_and_click(view.viewport(), QPoint(10, view.visualRect(index).center().y()))


def choose_option(box, place):
    def choose(_):
        click_option(box, place)
        assert not QApplication.activePopupWidget(), "the click did not close the list"

    assert with_popup(lambda: click(box), choose), f"{box.accessibleName()!r} did not open"


def click_heading(table, place):
    header = table.horizontalHeader()
    table.scrollTo(table.model().index(max(table.rowAt(0), 0), place))
    click(header.viewport(), QPoint(header.sectionViewportPosition(place) + 15, header.height() // 2))


def handle_of(slider):
    option = QStyleOptionSlider()
    slider.initStyleOption(option)
    handle = QStyle.SubControl.SC_SliderHandle
    return slider.style().subControlRect(QStyle.ComplexControl.CC_Slider, option, handle, slider).center()


def box_rect(view, index):
    option = QStyleOptionViewItem()
    option.initFrom(view)
    option.rect, option.features = view.visualRect(index), QStyleOptionViewItem.ViewItemFeature.HasCheckIndicator
    return view.style().subElementRect(QStyle.SubElement.SE_ItemViewItemCheckIndicator, option, view)


def box_of(view, name):
    """Where the named row of a list has its check box, once it is scrolled into view."""
    model = view.model()
    (index,) = [model.index(row, 0) for row in range(model.rowCount()) if model.index(row, 0).data() == name]
    view.scrollTo(index)
    return box_rect(view, index).center()


def name_of(view, name):
    return box_of(view, name) + QPoint(20, 0)


def on_plot(plot, x, y):
    """Where a point of the data lies on the plot's canvas."""
    return plot.canvas.mapFromScene(plot.item.vb.mapViewToScene(QPointF(x, y)))

"""Works the window as a user does: it finds controls by their names, and presses them with the pointer."""

from itertools import cycle

import pointer
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QTabBar,
    QTableView,
    QTreeWidget,
)

from gui.page import Page
from gui.widgets.notices import NoticeList
from gui.widgets.result_view import ResultView

LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, window, qtbot, monkeypatch):
        self.window, self.session, self.qtbot, self._monkeypatch = window, window.session, qtbot, monkeypatch
        self._answers = {}
        self._tick_spots = cycle((pointer.box_of, pointer.name_of))

    @property
    def space(self):
        return self.window.workspace

    @property
    def dialog(self):
        return next((each for each in reversed(self.window.findChildren(QDialog)) if each.isVisible()), None)

    def settle(self):
        def is_idle():
            workers = [getattr(self.dialog, "_worker", self.session.worker), self.session.worker, self.session.lessons]
            return not (any(each.busy for each in workers) or self.session.errands.busy)

        QApplication.processEvents()
        self.qtbot.waitUntil(is_idle, timeout=120_000)
        QApplication.processEvents()

    def find(self, kind, name, index=0):
        def is_it(widget):
            text = widget.text() if isinstance(widget, QAbstractButton) else ""
            return widget.isVisible() and name in (widget.accessibleName(), text.replace("&", "").strip(" ▾▸"))

        found = list(filter(is_it, (self.dialog or self.window).findChildren(kind)))
        assert found, f"no {kind.__name__} named {name!r} is in view"
        return found[index]

    def click(self, name, settle=True):
        button = self.find(QAbstractButton, name)
        assert button.isEnabled(), name
        pointer.press_button(button)
        if settle:
            self.settle()

    def pick(self, name, text, index=0):
        box = self.find(QComboBox, name, index)
        place = box.findText(text, Qt.MatchFlag.MatchStartsWith | Qt.MatchFlag.MatchCaseSensitive)
        assert box.isEnabled() and place >= 0 and box.model().item(place).isEnabled(), (name, text)
        pointer.choose_option(box, place)
        self.settle()

    def type(self, name, text, index=0):
        pointer.type_into(self.find(QLineEdit, name, index), text)
        self.settle()

    def tab(self, *titles):
        for title in titles:
            bars = [bar for bar in self.window.findChildren(QTabBar) if bar.isVisible()]
            bar, place = next((bar, at) for bar in bars for at in range(bar.count()) if bar.tabText(at) == title)
            pointer.click(bar, bar.tabRect(place).center())
            assert bar.currentIndex() == place
            self.settle()

    def menu(self, button, *texts):
        button = self.find(QAbstractButton, button) if isinstance(button, str) else button
        assert button.isEnabled(), button.text()
        self._choose(lambda: pointer.press_button(button), texts)

    def tick(self, *names, settle=True):
        for name in names:
            self._tick(self.space.model.predictors.list, name)
            if settle:
                self.settle()

    def tick_levels(self, *levels, among="Levels", index=0):
        for level in levels:
            self._tick(self.find(QTreeWidget, among, index), level)
        self.settle()

    def tick_in_menu(self, button, *names):
        def tick(menu):
            QApplication.processEvents()
            for name in names:
                self._tick(menu.findChild(QTreeWidget), name)
            menu.close()

        assert pointer.with_popup(lambda: pointer.press_button(self.find(QAbstractButton, button)), tick)
        self.settle()

    def change_column(self, name, *texts):
        self.tab("Data", "Rows")
        grid = self.space.data.grid
        self._choose(lambda: pointer.click_heading(grid.view, grid.model.table.names.index(name)), texts)

    def _choose(self, open_menu, texts):
        def choose(menu):
            for text in texts:
                actions = [each for each in menu.actions() if each.text().startswith(text)]
                assert actions and actions[0].isEnabled(), (text, [each.text() for each in menu.actions()])
                menu = pointer.click_action(menu, actions[0])

        assert pointer.with_popup(open_menu, choose), f"no menu opened for {texts}"
        self.settle()

    def _tick(self, view, name):
        """On the box and on the name by turns, as people do both."""
        pointer.click(view.viewport(), next(self._tick_spots)(view, name))

    def answer_files(self, opening=None, saving=None):
        if not self._answers:
            for question in ("getOpenFileName", "getSaveFileName"):
                self._monkeypatch.setattr(
                    QFileDialog, question, lambda *_, key=question, **__: (self._answers[key], "")
                )
        self._answers = {"getOpenFileName": str(opening or ""), "getSaveFileName": str(saving or "")}

    def open(self, path):
        self.answer_files(opening=path)
        self.click("Open")

    def example(self, title):
        self.menu("Examples", title)

    def pages(self, title):
        return [each for each in self.space.findChildren(Page) if each.view.title == title]

    def page(self, title):
        return self.pages(title)[0]

    def result_view(self, name):
        return next(each for each in self.space.findChildren(ResultView) if each.view.accessibleName() == name)

    def rows(self, name="Coefficient table"):
        """The table on the screen, less headings and references: each row's cells by heading, under its full name."""
        view = self.find(QTableView, name)
        model, found = view.model(), {}
        headings = [model.headerData(at, Qt.Orientation.Horizontal) for at in range(model.columnCount())]
        for row in range(model.rowCount()):
            first, cells = model.index(row, 0), {text: model.index(row, at).data() for at, text in enumerate(headings)}
            if view.columnSpan(row, 0) == 1 and "reference" not in cells.values():
                title = first.data(Qt.ItemDataRole.AccessibleTextRole) or first.data()
                found[title] = {heading: cells[heading] for heading in headings[1:] if heading}
        return found

    @property
    def answer(self):
        return " ".join(self.space.estimates.answer.sentence.text().split())

    @property
    def notices(self):
        lists = [each for each in (self.dialog or self.window).findChildren(NoticeList) if each.isVisible()]
        return " ".join(notice.on_screen for each in lists for notice in each.shown)

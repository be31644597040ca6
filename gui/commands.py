"""The menu bar and the toolbar, which give the same commands."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from estimation.project import stages
from gui.actions.opening import Opening
from gui.actions.saving import Saving
from gui.session import Session
from gui.widgets.basics import add_action, refilled, tool, with_menu

Key = QKeySequence.StandardKey


def _item(menu: QMenu, text: str, chosen: Callable[[], object], *keys: Key | str) -> QAction:
    action = add_action(menu, text, chosen)
    sequences = [QKeySequence(each) for each in keys]
    action.setShortcuts(list({each.toString(): each for each in sequences}.values()))  # a key given twice does nothing
    return action


class Commands:
    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        opening: Opening,
        saving: Saving,
        resize_text: Callable[[int | None], None],
        open_manual: Callable[[], None],
    ) -> None:
        self._window, self._session, self._opening, self._saving = window, session, opening, saving
        self._open_manual = open_manual
        self._build_menus(resize_text)
        self._build_toolbar()

    def refresh(self) -> None:
        session = self._session
        has_sample = session.value(stages.SAMPLE) is not None or session.result(stages.SAMPLE) is None
        for controls, is_allowed in (
            ((self._save, self._save_item, self._more_saves, self.side_item), True),
            ((self._report, self._report_item), has_sample),
            ((self._undo, self._undo_item), session.has_data and session.history.can_undo),
            ((self._redo, self._redo_item), session.has_data and session.history.can_redo),
        ):
            for control in controls:
                control.setEnabled(session.has_data and is_allowed)

    def fit_toolbar(self) -> None:
        """In a narrow window the buttons keep only their icons."""
        buttons, metrics = (
            [each for each in self.toolbar.findChildren(QToolButton) if each.text()],
            self.toolbar.fontMetrics(),
        )
        needed = sum(metrics.horizontalAdvance(each.text()) + 44 for each in buttons)
        styles = Qt.ToolButtonStyle
        for each in buttons:
            each.setToolButtonStyle(
                styles.ToolButtonTextBesideIcon if needed < self._window.width() else styles.ToolButtonIconOnly
            )

    def _build_menus(self, resize_text: Callable[[int | None], None]) -> None:
        window, session, opening, saving = self._window, self._session, self._opening, self._saving
        file, edit, view, help = (window.menuBar().addMenu(title) for title in ("&File", "&Edit", "&View", "&Help"))
        _item(file, "Open…", opening.open_file, Key.Open)
        refilled(file.addMenu("Open recent"), opening.offer_recent)
        refilled(file.addMenu("Examples"), opening.offer_examples)
        _item(file, "Simulate…", opening.simulate)
        _item(file, "Type a count…", opening.ask_count)
        _item(file, "Compare groups…", opening.ask_groups)
        file.addSeparator()
        self._save_item = _item(file, "Save project", saving.save_project, Key.Save)
        self._more_saves = refilled(file.addMenu("Save"), saving.offer).menuAction()
        self._report_item = _item(file, "Report…", saving.ask_report)
        file.addSeparator()
        _item(file, "Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)
        self._undo_item = _item(edit, "Undo", session.undo, Key.Undo)
        self._redo_item = _item(edit, "Redo", session.redo, Key.Redo, "Ctrl+Shift+Z")
        edit.addSeparator()
        _item(edit, "Paste a table", opening.paste, Key.Paste)
        _item(view, "Larger text", partial(resize_text, 1), "Ctrl++", "Ctrl+=")
        _item(view, "Smaller text", partial(resize_text, -1), "Ctrl+-")
        _item(view, "Usual text size", partial(resize_text, None), "Ctrl+0")
        view.addSeparator()
        self.side_item = view.addAction("Hide or show the model’s controls")
        self.side_item.setShortcut("F9")
        _item(view, "Full screen", self._toggle_full_screen, "F11", Key.FullScreen)
        _item(help, "Manual", self._open_manual, Key.HelpContents, "F1")

    def _toggle_full_screen(self) -> None:
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _build_toolbar(self) -> None:
        window, session, opening, saving = self._window, self._session, self._opening, self._saving
        self.toolbar = QToolBar("Toolbar", movable=False, iconSize=QSize(18, 18))
        window.addToolBar(self.toolbar)
        self._add("Open", opening.open_file, "Open a data file or a project")
        with_menu(self._add("Recent", None, "Open a file again"), opening.offer_recent)
        self._add("Paste", opening.paste, "Use a table copied from a spreadsheet")
        self._add("Simulate", opening.simulate, "Make data with a known truth")
        with_menu(self._add("Examples", None, "Try a small data set with a model"), opening.offer_examples)
        self.toolbar.addSeparator()
        self._save = with_menu(self._add("Save", None, "Save the project, the data or a script"), saving.offer)
        self._report = self._add("Report", saving.ask_report, "Write the results as Word, PDF, HTML or Excel")
        self.toolbar.addSeparator()
        self._undo = self._add("Undo", session.undo, "Take back the last change")
        self._redo = self._add("Redo", session.redo, "Make the change again")
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.toolbar.addWidget(gap)
        self._add("Help", self._open_manual, "How it works, and the manual")

    def _add(self, text: str, clicked: Callable[[], object] | None, help: str) -> QToolButton:
        control = tool(text, clicked, text.lower(), help)
        control.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        control.setIconSize(self.toolbar.iconSize())
        self.toolbar.addWidget(control)
        return control

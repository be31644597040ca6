"""The main window: toolbar, start page or workspace, and status bar."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QStackedWidget, QToolBar, QToolButton, QWidget

from gui.actions import Actions
from gui.dialogs.manual import ManualDialog
from gui.panels.start import StartPage
from gui.panels.status import StatusBar
from gui.session import Session
from gui.theme import icon, style_sheet
from gui.widgets.basics import tool, with_menu
from gui.workspace import Workspace

Key = QKeySequence.StandardKey


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("LogitLab")
        self.setWindowIcon(icon("logitlab"))
        self.setStyleSheet(style_sheet())
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.session = session = Session(self)
        self.commands = commands = Actions(self, session)
        self._toolbar = QToolBar("Toolbar", movable=False, iconSize=QSize(18, 18))
        self.addToolBar(self._toolbar)
        self._add("Open", "open", commands.open_file, Key.Open, "Open a data file or a saved analysis")
        self._add("Paste", "paste", commands.paste, Key.Paste, "Use a table copied from a spreadsheet")
        self._add("Simulate", "simulate", commands.simulate, help="Make data with a known truth")
        with_menu(
            self._add("Examples", "examples", help="Try a small data set with a model"),
            commands.offer_examples,
        )
        self._toolbar.addSeparator()
        self._save = with_menu(self._add("Save", "save", help="Save the analysis or the data"), commands.offer_saving)
        QShortcut(Key.Save, self._save, commands.save_analysis)
        self._toolbar.addSeparator()
        self._undo = self._add("Undo", "undo", session.undo, Key.Undo, "Take back the last change")
        self._redo = self._add("Redo", "redo", session.redo, Key.Redo, "Make the change again")
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._toolbar.addWidget(gap)
        self._add("Help", "help", self._open_manual, Key.HelpContents, "How it works, and the manual")
        QShortcut(Key.Quit, self, self.close)

        self.start = StartPage(commands.open_file, commands.simulate, commands.open_example)
        self._pages = QStackedWidget()
        session.changed.connect(self._refresh)
        self.workspace = Workspace(session, commands)
        self._pages.addWidget(self.start)
        self._pages.addWidget(self.workspace)
        self.setCentralWidget(self._pages)
        self.status = StatusBar(session)
        self.setStatusBar(self.status)
        self.resize(1366, 740)
        self.start.setFocus()
        self._refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.commands.open_path(Path(next(url for url in event.mimeData().urls() if url.isLocalFile()).toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.close()

    def _add(
        self,
        text: str,
        picture: str,
        clicked: Callable[[], object] | None = None,
        key: Key | None = None,
        help: str = "",
    ) -> QToolButton:
        keys = f" ({QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)})" if key else ""
        control = tool(text, clicked, picture, help + keys)
        control.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        control.setIconSize(self._toolbar.iconSize())
        if key:
            QShortcut(key, control, control.click)
        self._toolbar.addWidget(control)
        return control

    def _refresh(self) -> None:
        session = self.session
        self._save.setEnabled(session.has_data)
        self._undo.setEnabled(session.can_undo)
        self._redo.setEnabled(session.can_redo)
        if session.has_data:
            self.setWindowTitle(f"{session.analysis.title} – LogitLab")
            self._pages.setCurrentWidget(self.workspace)

    def _open_manual(self) -> None:
        ManualDialog(self, self.workspace.help_page if self.session.has_data else "getting-started").show()

"""The main window: toolbar, start page or workspace, and status bar."""

from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QObject, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QFrame,
    QMainWindow,
    QSizePolicy,
    QStackedWidget,
    QToolBar,
    QToolButton,
    QWidget,
)

from estimation.phrases import listed, quoted
from estimation.project import stages
from estimation.project.project import Project
from gui.actions.editing import Editing
from gui.actions.opening import Opening
from gui.actions.saving import Saving
from gui.dialogs.manual import ManualDialog
from gui.panels.start import StartPage
from gui.panels.status import StatusBar
from gui.recovery import Autosave, Leftover, find_leftovers
from gui.session import Session
from gui.theme import icon, style_sheet
from gui.widgets.basics import button, column, holding, label, row, tool, with_menu
from gui.widgets.fields import enter_typed_number
from gui.widgets.form import FormDialog
from gui.widgets.prompts import recent_files
from gui.widgets.spare import Spare
from gui.widgets.tab_order import move_focus

if TYPE_CHECKING:
    from gui.workspace import Workspace

Key = QKeySequence.StandardKey


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("LogitLab")
        self.setWindowIcon(icon("logitlab"))
        self.setStyleSheet(style_sheet())
        self.installEventFilter(self)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.session = session = Session(self)
        self.saving = Saving(self, session)
        self.opening = Opening(self, session, self.saving.before_discarding)
        self.autosave = Autosave(session)
        self._given_up: Project | None = None  # what the user chose not to save before closing
        editing = Editing(self, session)
        self._spare = Spare(
            self,
            self._empty_workspace,
            lambda workspace: workspace.build(self.opening, self.saving, editing),
            lambda: session.worker.busy,
        )
        self._build_toolbar()

        self.start = StartPage(
            self.opening.open_file,
            self.opening.simulate,
            self.opening.open_example,
            recent_files(),
            self.opening.open_path,
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start)
        self._leftovers = {leftover: self._offer_recovery(leftover) for leftover in find_leftovers()[:3]}
        self.setCentralWidget(holding(column(*self._leftovers.values(), (self._pages, 1), spacing=0)))
        self.status = StatusBar(session)
        self.setStatusBar(self.status)
        session.changed.connect(self._refresh)
        session.data_replaced.connect(self._renew_workspace)
        session.errands.cancelled.connect(self._tell_cancelled)
        self.resize(1366, 740)
        geometry = QSettings().value("geometry")
        self.is_placed = isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)
        self.start.setFocus()
        self._refresh()

    @cached_property
    def workspace(self) -> "Workspace":
        """Made when it is first needed, so that the window opens sooner."""
        workspace = self._spare.take()
        self._pages.addWidget(workspace)
        workspace.enter()
        return workspace

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ApplicationPaletteChange:
            QTimer.singleShot(0, self, self._follow_theme)  # once every widget has the new palette
        return False

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(forwards, self._toolbar, self.centralWidget(), self.status.progress, self.status.resume)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.opening.open_path(Path(next(url for url in event.mimeData().urls() if url.isLocalFile()).toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        enter_typed_number(self)
        if self.session.errands.busy or self.saving.drawing:
            event.ignore()
            self.status.showMessage("Closing as soon as the file is written…", 1000)
            QTimer.singleShot(200, self, self.close)
        elif self.session.has_unsaved_changes and self.session.project != self._given_up:
            event.ignore()
            self.saving.before_discarding(self._close_anyway)
        else:
            QSettings().setValue("geometry", self.saveGeometry())
            self.shut_down()

    def shut_down(self) -> None:
        self._spare.discard()
        self.session.close()
        self.autosave.close()
        for leftover in self._leftovers:
            leftover.lock.unlock()

    def _empty_workspace(self) -> "Workspace":
        from gui.workspace import Workspace

        return Workspace(self.session)

    def _renew_workspace(self, is_same_work: bool) -> None:
        old = self.workspace
        del self.workspace
        for dialog in self.findChildren(FormDialog):
            if dialog.isVisible():  # it asks about the data that are gone
                dialog.reject()
        old.leave()
        self.workspace.take_over_from(old, is_same_work)
        self._pages.setCurrentWidget(self.workspace)
        self._pages.removeWidget(old)
        self.workspace.lower()  # a search by name must find it before the old one, which goes a moment later
        self.workspace.setFocus()
        self._spare.prepare()

    def _tell_cancelled(self, paths: list[Path]) -> None:
        names = list(dict.fromkeys(quoted(path.name) for path in paths))
        self.status.showMessage(f"Cancelled: {listed(names)} {'were' if names[1:] else 'was'} not saved.", 20_000)

    def _follow_theme(self) -> None:
        self.setStyleSheet(style_sheet())
        self.session.changed.emit()

    def _close_anyway(self) -> None:
        self._given_up = self.session.project
        self.close()

    def _build_toolbar(self) -> None:
        session, opening, saving = self.session, self.opening, self.saving
        self._toolbar = QToolBar("Toolbar", movable=False, iconSize=QSize(18, 18))
        self.addToolBar(self._toolbar)
        self._add("Open", "open", opening.open_file, Key.Open, "Open a data file or a project")
        with_menu(self._add("Recent", "recent", help="Open a file again"), opening.offer_recent)
        self._add("Paste", "paste", opening.paste, Key.Paste, "Use a table copied from a spreadsheet")
        self._add("Simulate", "simulate", opening.simulate, help="Make data with a known truth")
        with_menu(self._add("Examples", "examples", help="Try a small data set with a model"), opening.offer_examples)
        self._toolbar.addSeparator()
        self._save = with_menu(self._add("Save", "save", help="Save the project, the data or a script"), saving.offer)
        QShortcut(Key.Save, self._save, saving.save_project)
        self._report = self._add(
            "Report", "report", saving.ask_report, help="Write the results as Word, PDF, HTML or Excel"
        )
        self._toolbar.addSeparator()
        self._undo = self._add("Undo", "undo", session.undo, Key.Undo, "Take back the last change")
        self._redo = self._add("Redo", "redo", session.redo, Key.Redo, "Make the change again")
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._toolbar.addWidget(gap)
        self._add("Help", "help", self._open_manual, Key.HelpContents, "How it works, and the manual")
        QShortcut(QKeySequence("Ctrl+Q"), self, self.close)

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

    def _offer_recovery(self, leftover: Leftover) -> QWidget:
        def recovered() -> None:
            self._leftovers.pop(leftover).deleteLater()
            self.autosave.inherit(leftover)
            self.session.mark_saved(None, None)

        def discard() -> None:
            self._leftovers.pop(leftover).deleteLater()
            leftover.discard()

        when = datetime.fromtimestamp(leftover.saved_at).strftime("%d %B at %H:%M").lstrip("0")
        text = label(
            f"LogitLab did not close properly. Your work on {leftover.title}, from {when}, can be recovered.", wrap=True
        )
        banner = QFrame()
        banner.setProperty("role", "notice")
        recover = button("Recover", lambda: self.opening.start(leftover.read, recovered))
        banner.setLayout(row((text, 1), recover, button("Discard", discard), margin=9))
        return banner

    def _refresh(self) -> None:
        session = self.session
        self._save.setEnabled(session.has_data)
        self._report.setEnabled(
            session.value(stages.SAMPLE) is not None or (session.has_data and session.result(stages.SAMPLE) is None)
        )
        self._undo.setEnabled(session.has_data and session.history.can_undo)
        self._redo.setEnabled(session.has_data and session.history.can_redo)
        if session.has_data:
            name = session.path.name if session.path and not session.analysis.like else session.analysis.title
            self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – LogitLab")
            self.setWindowModified(session.has_unsaved_changes)
            if self._pages.currentWidget() is self.start:
                self._pages.setCurrentWidget(self.workspace)
                self._spare.prepare()

    def _open_manual(self) -> None:
        ManualDialog(self, self.workspace.help_page if self.session.has_data else "getting-started").show()

"""The main window: commands, start page or workspace, and status bar."""

from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QObject, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QMainWindow,
    QStackedWidget,
    QWidget,
)

from estimation.phrases import listed, quoted
from estimation.project.project import Project
from estimation.report.figures import Figure
from gui.actions.editing import Editing
from gui.actions.judging import Judge
from gui.actions.opening import Opening
from gui.actions.saving import Saving
from gui.commands import Commands
from gui.dialogs.manual import ManualDialog
from gui.panels.start import StartPage
from gui.panels.status import StatusBar
from gui.recovery import Autosave, Leftover, find_leftovers
from gui.session import Session
from gui.text_size import change_text_size
from gui.theme import icon, style_sheet
from gui.widgets.basics import button, column, holding, label, roomy, row
from gui.widgets.fields import enter_typed_number
from gui.widgets.form import FormDialog
from gui.widgets.prompts import recent_files
from gui.widgets.spare import Spare
from gui.widgets.tab_order import move_focus

if TYPE_CHECKING:
    from gui.workspace import Workspace


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("LogitLab")
        self.setWindowIcon(icon("logitlab"))
        change_text_size(0)
        self.setStyleSheet(style_sheet())
        self.installEventFilter(self)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.session = session = Session(self)
        judge = Judge(self, session)
        self.saving = Saving(self, session, judge.offer)
        self.opening = Opening(self, session, self.saving.before_discarding)
        self.autosave = Autosave(session)
        self._given_up: Project | None = None  # what the user chose not to save before closing
        editing = Editing(self, session)
        self._spare = Spare(
            self,
            self._empty_workspace,
            lambda workspace: workspace.build(self.opening, self.saving, editing, judge),
            lambda: session.worker.busy,
        )
        self.commands = Commands(self, session, self.opening, self.saving, self.resize_text, self._open_manual)
        self.commands.side_item.triggered.connect(self._toggle_side)
        self._pages = QStackedWidget()
        self._make_start_page()
        self._leftovers = {leftover: self._offer_recovery(leftover) for leftover in find_leftovers()[:3]}
        self.setCentralWidget(holding(column(*self._leftovers.values(), (self._pages, 1), spacing=0)))
        self.status = StatusBar(session)
        self.setStatusBar(self.status)
        session.changed.connect(self._refresh)
        session.data_replaced.connect(self._renew_workspace)
        session.errands.cancelled.connect(self._tell_cancelled)
        self.resize(QSize(1366, 740).boundedTo(self.screen().availableSize()))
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

    def prepare_workspace(self) -> None:
        if "workspace" not in vars(self):
            self._spare.prepare(lambda: self.workspace)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ApplicationPaletteChange:
            QTimer.singleShot(0, self, self._follow_theme)  # once every widget has the new palette
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.commands.fit_toolbar()

    def resize_text(self, steps: int | None) -> None:
        """Controls take their measures from the text when they are made, so they are made again."""
        if not change_text_size(steps):
            return
        self.setStyleSheet(style_sheet())
        self.commands.fit_toolbar()
        self.status.fit_text()
        self._spare.discard()
        if self.session.has_data:
            self._renew_workspace(is_same_work=True)
            return
        self._start_area.deleteLater()
        self._make_start_page()
        if workspace := self.__dict__.pop("workspace", None):
            workspace.leave()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(
            forwards, self.commands.toolbar, self.centralWidget(), self.status.progress, self.status.resume
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.opening.open_path(Path(next(url for url in event.mimeData().urls() if url.isLocalFile()).toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        enter_typed_number(self)
        if self.session.errands.busy:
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

    def _make_start_page(self) -> None:
        opening = self.opening
        self.start = StartPage(
            opening.open_file,
            opening.simulate,
            opening.open_example,
            recent_files(),
            opening.open_path,
            opening.open_count,
            opening.ask_groups,
        )
        self._start_area = roomy(self.start)
        self._pages.setCurrentIndex(self._pages.addWidget(self._start_area))

    def copy_figure(self, figure: Figure) -> None:
        self.saving.copy_figure(figure)

    def save_figure(self, figure: Figure) -> None:
        self.saving.ask_figure(figure)

    def _toggle_side(self) -> None:
        self.workspace.toggle_side()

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
        self.commands.refresh()
        if session.has_data:
            name = session.path.name if session.path and not session.analysis.like else session.analysis.title
            self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – LogitLab")
            self.setWindowModified(session.has_unsaved_changes)
            if self._pages.currentWidget() is self._start_area:
                self._pages.setCurrentWidget(self.workspace)
                self._spare.prepare()

    def _open_manual(self) -> None:
        ManualDialog(self, self.workspace.help_page if self.session.has_data else "getting-started").show()

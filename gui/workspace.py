"""The model's controls beside the tabs of results.

A workspace only ever shows one set of data. Other data get a new one, so no panel has anything to forget.
"""

from collections.abc import Iterator
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtWidgets import QSplitter, QTabBar, QTabWidget, QWidget

from estimation.project.views.groups import Groups
from estimation.project.views.view import View
from gui.actions.editing import Editing
from gui.actions.judging import Judge
from gui.actions.opening import Opening
from gui.actions.saving import Saving
from gui.panels.checks import ChecksPanel
from gui.panels.compare import ComparePanel
from gui.panels.data.panel import DataPanel
from gui.panels.effects.panel import EffectsPanel
from gui.panels.model.panel import ModelPanel
from gui.panels.prediction import PredictionPanel
from gui.panels.study import StudyPanel
from gui.results import ResultsPanel
from gui.session import Session
from gui.widgets.basics import named, roomy, row, split
from gui.widgets.fields import NumberField

Part = TypeVar("Part", bound=QWidget)


class Workspace(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def build(self, opening: Opening, saving: Saving, editing: Editing, judging: Judge) -> Iterator[None]:
        """Yields between panels, where the window may attend to the user."""
        session = self._session
        # Panels are served in the order in which they are made.
        self.results = self._own(ResultsPanel(session))
        yield from self.results.build()
        self.estimates, self.surface, self.prediction = (
            self.results.estimates,
            self.results.surface,
            self.results.prediction,
        )
        yield
        self.model = self._own(ModelPanel(session))
        yield
        self.data = self._own(DataPanel(session, editing, opening.offer_source, opening.ask_import_options))
        self.compare = self._own(ComparePanel(session))
        yield
        histogram = self._own(PredictionPanel(session, upright=True))
        yield
        self.effects = self._own(EffectsPanel(session, histogram, saving.offer_scoring, saving.offer_calculators))
        yield
        self.checks = self._own(ChecksPanel(session, judging.ask))
        self.checks.row_wanted.connect(self._show_row)
        yield
        self.study = self._own(StudyPanel(session, editing.ask_study_truth))
        yield
        self.data.notes_shown.connect(self.estimates.notes.leave_out)
        self.tabs = named(QTabWidget(), "Tabs")
        named(self.tabs.tabBar(), "Tabs")
        self._help_pages: dict[QWidget, str] = {}
        for title, page, help_page in (
            ("Results", self.results, "how-it-works"),
            ("Data", self.data, "preparing"),
            ("Effects", self.effects, "effects"),
            ("Checks", self.checks, "checks"),
            ("Compare", self.compare, "inference"),
            ("Study", self.study, "study"),
        ):
            self.tabs.addTab(roomy(page), title)
            self._help_pages[page] = help_page
        yield
        self._side = roomy(self.model)
        self._side.setMinimumWidth(self.model.minimumWidth() + self._side.verticalScrollBar().sizeHint().width())
        self._whole = split(Qt.Orientation.Horizontal, (self._side, self._side.minimumWidth()), (self.tabs, 1))
        self._whole.setStretchFactor(1, 1)
        self.setLayout(row(self._whole))
        self.model.missing.view_wanted.connect(self._show_data_view)
        self.results.enlarged.connect(self._make_way)
        judging.began.connect(self._show_checks)
        self.data.scenario_added.connect(self._show_prediction)

    def enter(self) -> None:
        """Take up the session's data, in the layout that the user last chose."""
        digit = self.fontMetrics().horizontalAdvance("0")
        self._whole.setSizes([min(40 * digit, self.window().width() // 4), 1])
        for key, splitter in (("side splitter", self._whole), ("plots splitter", self.results.plots)):
            if isinstance(state := QSettings().value(key), QByteArray):
                splitter.restoreState(state)
            splitter.splitterMoved.connect(partial(_remember_splitter, splitter, key))
        self._had_model = True
        self._session.changed.connect(self._follow_model)
        self._session.opened.connect(self._start)
        self._follow_model()

    def take_over_from(self, other: "Workspace", is_same_work: bool) -> None:
        """Unfolded options are part of the layout. Work that goes on with other rows also stays on its views."""
        if other.model.options.confidence.isVisibleTo(other):
            self.model.options.fold.click()
        if is_same_work and self._had_model == other._had_model:
            chosen = {bar.accessibleName(): bar.currentIndex() for bar in other.findChildren(QTabBar)}
            for bar in self.findChildren(QTabBar):
                bar.setCurrentIndex(chosen.get(bar.accessibleName(), 0))

    def leave(self) -> None:
        self._session.changed.disconnect(self._follow_model)
        self._session.opened.disconnect(self._start)
        for field in self.findChildren(NumberField):
            field.setModified(False)  # or losing the focus would enter it for the next data
        self.hide()
        self.deleteLater()

    @property
    def help_page(self) -> str:
        return list(self._help_pages.values())[self.tabs.currentIndex()]

    def show_tab(self, page: QWidget) -> None:
        self.tabs.setCurrentIndex(list(self._help_pages).index(page))

    def toggle_side(self) -> None:
        self._side.setHidden(not self._side.isHidden())

    def _make_way(self, is_enlarged: bool) -> None:
        self._side.setHidden(is_enlarged)
        self.tabs.tabBar().setHidden(is_enlarged)

    def _own(self, part: Part) -> Part:
        """So that it goes with the workspace, even with one that was never finished."""
        part.setParent(self)
        return part

    def _show_row(self, row: int) -> None:
        self.show_tab(self.data)
        self.data.show_row(row)

    def _show_data_view(self, kind: type[View]) -> None:
        self.show_tab(self.data)
        self.data.show_view(kind)

    def _show_checks(self) -> None:
        self.show_tab(self.checks)

    def _show_prediction(self) -> None:
        self.results.show_all()
        self.show_tab(self.results)

    def _start(self) -> None:
        if self._session.analysis.model is None:
            self.model.outcome.setFocus()
        else:
            wants_groups = "groups" in self._session.analysis.compute
            self.show_tab(self.effects if wants_groups else self.results)
            if wants_groups:
                self.effects.show_view(Groups)
            self.setFocus()  # or it falls to the toolbar's first button

    def _follow_model(self) -> None:
        """Until there is an outcome only the data can be shown; choosing one brings up the results."""
        if not self._session.has_data:
            return
        has_model = self._session.analysis.model is not None
        if has_model != self._had_model:
            self._had_model = has_model
            if not has_model:
                self.results.show_all()
                self.show_tab(self.data)
            for place, page in enumerate(self._help_pages):
                self.tabs.setTabEnabled(place, has_model or page is self.data)
            if has_model:
                self.show_tab(self.results)


def _remember_splitter(splitter: QSplitter, key: str, *_: int) -> None:
    QSettings().setValue(key, splitter.saveState())

"""The model's controls beside the tabs of results."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from gui.actions.editing import Editing
from gui.actions.opening import Opening
from gui.actions.saving import Saving
from gui.panels.checks import ChecksPanel
from gui.panels.compare import ComparePanel
from gui.panels.data.panel import DataPanel
from gui.panels.effects import EffectsPanel
from gui.panels.estimates import EstimatesPanel
from gui.panels.model.panel import ModelPanel
from gui.panels.prediction import PredictionPanel
from gui.panels.study import StudyPanel
from gui.panels.surface import SurfacePanel
from gui.session import Session
from gui.widgets.basics import named, row, split

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Workspace(QWidget):
    def __init__(self, session: Session, opening: Opening, saving: Saving, editing: Editing) -> None:
        super().__init__()
        self._session = session
        # Panels are served in the order in which they are made.
        self.estimates = EstimatesPanel(session)
        self.model = ModelPanel(session)
        self.prediction, self.surface = PredictionPanel(session), SurfacePanel(session)
        self.data = DataPanel(
            session,
            editing.ask_filter,
            editing.offer_changes,
            opening.offer_source,
            opening.ask_import_options,
        )
        self.compare = ComparePanel(session)
        self.effects = EffectsPanel(session, PredictionPanel(session, upright=True), saving.offer_scoring)
        self.checks = ChecksPanel(session)
        self.checks.row_wanted.connect(self._show_row)
        self.study = StudyPanel(session, editing.ask_study_truth)
        plots = split(ACROSS, (self.surface, 480), (self.prediction, 580))
        self.results = split(DOWN, (self.estimates, 300), (plots, 340))
        self.estimates.enlarged.connect(plots.setHidden)
        self.data.notes_shown.connect(self.estimates.leave_out)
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
            self.tabs.addTab(page, title)
            self._help_pages[page] = help_page
        whole = split(ACROSS, (self.model, 286), (self.tabs, 1080))
        whole.setStretchFactor(1, 1)
        self.setLayout(row(whole))
        self._had_model = True
        session.changed.connect(self._follow_model)
        session.opened.connect(self._start)
        self.data.scenario_added.connect(self._show_prediction)
        self._follow_model()

    @property
    def help_page(self) -> str:
        return self._help_pages[self.tabs.currentWidget()]

    def _show_row(self, row: int) -> None:
        self.tabs.setCurrentWidget(self.data)
        self.data.show_row(row)

    def _show_prediction(self) -> None:
        self.estimates.set_enlarged(False)
        self.tabs.setCurrentWidget(self.results)

    def _start(self) -> None:
        if self._session.analysis.model is None:
            self.model.outcome.setFocus()
        else:
            self.tabs.setCurrentWidget(self.results)
            self.setFocus()  # or it falls to the toolbar's first button

    def _follow_model(self) -> None:
        """Until there is an outcome only the data can be shown; choosing one brings up the results."""
        if not self._session.has_data:
            return
        has_model = self._session.analysis.model is not None
        if has_model != self._had_model:
            self._had_model = has_model
            if not has_model:
                self.tabs.setCurrentWidget(self.data)
            for place in range(self.tabs.count()):
                self.tabs.setTabEnabled(place, has_model or self.tabs.widget(place) is self.data)
            if has_model:
                self.tabs.setCurrentWidget(self.results)

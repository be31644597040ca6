"""The top of the Results tab: notices, and the coefficients as a table, tests, a forest plot or a cross-check."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from estimation.errors import Notice
from estimation.project import edits, stages
from estimation.project.stage import Stage
from estimation.report import model_tables
from estimation.report.checks import near_copies
from estimation.report.labels import effects
from estimation.report.notices import fit_notices, reading_notices, sample_notices
from estimation.report.numbers import level
from estimation.report.sentences import sample_line
from estimation.special import expit
from gui.panel import Panel
from gui.plots.forest import ForestPlot
from gui.session import Session
from gui.widgets.basics import ElidedLabel, allow_view, column, holding, label, row, scrolling, switch, tip, tool
from gui.widgets.notices import NoticeList
from gui.widgets.result_view import ResultView

TABLE, TESTS, FOREST, CROSS_CHECK = range(4)
_VIEWS = {
    "Table": "Each coefficient with its interval and odds ratio",
    "Term tests": "One p-value for each predictor, however many levels it has",
    "Forest plot": "The odds ratios as a picture",
    "Cross-check": "The same likelihood maximised by general optimisers, to confirm the fit",
}


class EstimatesPanel(Panel):
    enlarged = Signal(object)  # whether the panel should have the whole tab

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.title = ElidedLabel(role="heading")
        self.views = switch("View of the estimates", *_VIEWS)
        for place, help in enumerate(_VIEWS.values()):
            self.views.setTabToolTip(place, tip(help))
        self.notices = NoticeList()
        self.notices.remedy_chosen.connect(session.apply)
        self.coefficients = ResultView("Coefficient table")
        self.coefficients.view.setObjectName("coefficient-table")
        self.coefficients.row_chosen.connect(self._put_on_axis)
        self.tests, self.cross_check = ResultView("Term tests"), ResultView("Cross-check")
        self.forest, self._forest_note = ForestPlot(), label(role="muted", wrap=True)
        self._pages = QStackedWidget()
        forest = holding(column((scrolling(self.forest), 1), self._forest_note))
        for page in (self.coefficients, self.tests, forest, self.cross_check):
            self._pages.addWidget(page)
        self.views.currentChanged.connect(self._pages.setCurrentIndex)
        self.views.currentChanged.connect(lambda _: session.advance())
        self._copy = tool("Copy the table, for a spreadsheet or a document", self._copy_table, "copy")
        self._plot_menu = self.forest.menu_button()
        self._enlarge = tool("Fill the tab", lambda: self.set_enlarged(True), "enlarge")
        self._shrink = tool("Show the plots again", lambda: self.set_enlarged(False), "shrink")
        self._notes_seen: Sequence[Notice] = ()
        top = row((self.title, 1), self.views, self._copy, self._plot_menu, self._enlarge, self._shrink)
        self.setLayout(column(top, self.notices, (self._pages, 1), margin=12, spacing=4))
        self._shrink.hide()

    def leave_out(self, notes: Sequence[Notice]) -> None:
        """Notes on how the file was read need not crowd the results once they have been seen beside the data."""
        self._notes_seen = notes

    def set_enlarged(self, enlarged: bool) -> None:
        old, new = (self._enlarge, self._shrink) if enlarged else (self._shrink, self._enlarge)
        new.show()
        if self.isVisible() and old.isVisible():  # or the focus jumps to wherever Qt finds a control
            (new if old.hasFocus() else self).setFocus()
        old.hide()
        self.enlarged.emit(enlarged)

    @property
    def _is_proportion(self) -> bool:
        model = self.session.analysis.model
        return model is not None and not model.terms

    def wanted(self) -> Sequence[Stage[Any]]:
        view = self.views.currentIndex()
        own: list[Stage[Any]] = (
            [stages.TERM_TESTS] if view == TESTS else [stages.CROSS_CHECK] if view == CROSS_CHECK else []
        )
        if self._is_proportion:
            return [stages.PROPORTION, stages.TRUTH, *own]
        fit = self.session.value(stages.FIT)
        slow = bool(fit and (fit.limits or fit.uses_profile(stages.wants_profile(self.session.analysis))))
        return [
            stages.WALD,
            stages.TRUTH,
            stages.INFLATION,
            *(own or [stages.NULL_TEST, *[stages.COEFFICIENTS] * slow]),
        ]

    def refresh(self) -> None:
        for place in (TESTS, FOREST):
            allow_view(self.views, place, not self._is_proportion)
        session, view = self.session, self.views.currentIndex()
        self._copy.setVisible(view != FOREST)
        self._plot_menu.setVisible(view == FOREST)
        main: Stage[Any] = stages.PROPORTION if self._is_proportion else stages.WALD
        sample, fit, result = session.value(stages.SAMPLE), session.value(stages.FIT), session.result(main)
        inflation = session.value(stages.INFLATION)
        if result and self.is_new("notices", result, fit, inflation, self._notes_seen):
            notes = [each for each in reading_notices(sample.table) if each not in self._notes_seen] if sample else []
            notices = [*(sample_notices(sample) if sample else []), *(fit_notices(fit) if fit else [])]
            notices += near_copies(fit, inflation) if fit and inflation else []
            self.notices.show_notices([*notices, *notes], result.error)
            self.title.setText(
                sample_line(sample, bool(fit and fit.firth))
                if sample and not result.error
                else "No results for this model"
            )
        self.cover(self.coefficients.veil, main, say_why=False)
        self.cover(self.forest.veil, main, say_why=False)
        self.cover(self.tests.veil, stages.TERM_TESTS, say_why=bool(fit))
        self.cover(self.cross_check.veil, stages.CROSS_CHECK, say_why=bool(fit))
        if self._is_proportion:
            self._show_proportion()
        else:
            self._show_coefficients()
        if fit and (tests := session.value(stages.TERM_TESTS)) is not None and self.is_new("tests", tests, fit):
            self.tests.show_table(model_tables.term_table(fit, tests))
        if (
            sample
            and (check := session.value(stages.CROSS_CHECK))
            and self.is_new("check", session.result(stages.CROSS_CHECK))
        ):
            self.cross_check.show_table(model_tables.cross_check_table(check, sample_line(sample, check.penalised)))

    def _show_proportion(self) -> None:
        value = self.session.value
        found, fit, truth = value(stages.PROPORTION), value(stages.FIT), value(stages.TRUTH)
        if found and self.is_new("table", found, fit, truth, None):
            chance = None if truth is None else float(expit(truth[0]))
            self.coefficients.show_table(model_tables.proportion_table(found, fit, chance))

    def _show_coefficients(self) -> None:
        session, per = self.session, self.session.analysis.per
        found = session.value(stages.COEFFICIENTS) or session.value(stages.WALD)
        test, truth = session.value(stages.NULL_TEST), session.value(stages.TRUTH)
        if found is None or not session.result(stages.TRUTH):
            return
        if self.is_new("table", found, per, truth, test):
            self.coefficients.show_table(model_tables.coefficient_table(found, per, test, truth))
        if self.views.currentIndex() == FOREST and self.is_new("forest", found, per):
            title = f"Odds ratio with its {level(found.confidence)} interval" + " (Firth)" * found.fit.firth
            self.forest.show_effects(list(effects(found, per, with_references=True)), title)
            self._forest_note.setText(
                " ".join([model_tables.interval_note(found), *model_tables.reading_notes(found.fit)])
            )

    def _copy_table(self) -> None:
        if isinstance(page := self._pages.currentWidget(), ResultView):
            page.copy()

    def _put_on_axis(self, name: str) -> None:
        if (fit := self.session.value(stages.FIT)) and name in fit.names:
            self.session.edit(edits.put_on_axis(self.session.analysis, fit, name))

"""The Checks tab. Each check has a sentence on what it shows, a plot and a table."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLayout, QSlider, QStackedWidget, QWidget

from estimation.analysis.checks.accuracy import Accuracy
from estimation.model.fit import Fit
from estimation.project import stages
from estimation.project.stage import Stage
from estimation.report import checks
from estimation.report.labels import title_of
from estimation.report.sentences import sample_line
from gui.panel import Panel
from gui.plots.checks import InfluencePlot, draw_calibration, draw_linearity, draw_residuals, draw_roc
from gui.plots.plot import Plot
from gui.session import Session
from gui.widgets.basics import ElidedLabel, button, column, holding, label, named, row, switch, tool
from gui.widgets.fields import NumberField, Picker
from gui.widgets.notices import NoticeList
from gui.widgets.result_view import ResultView
from gui.widgets.veil import Veil

_STAGES: dict[str, Stage[Any]] = {
    "Discrimination": stages.ACCURACY,
    "Calibration": stages.ACCURACY,
    "Linearity": stages.LINEARITY,
    "Influence": stages.INFLUENCE,
    "Overlap and size": stages.INFLATION,
}
DISCRIMINATION, CALIBRATION, LINEARITY, INFLUENCE, OVERLAP = range(5)
_NOTCHES = 1000


class ChecksPanel(Panel):
    row_wanted = Signal(object)  # a row of the table, to be shown in the data

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.title = ElidedLabel(role="heading")
        self.views = switch("Check", *_STAGES)
        self.findings = NoticeList()
        self.findings.remedy_chosen.connect(session.apply)
        self.tables = [ResultView(name) for name in _STAGES]
        for view in (DISCRIMINATION, CALIBRATION):
            self.tables[view].keep_within(10)
        self.confusion = ResultView("Classification")
        self.roc, self.calibration = Plot("ROC curve"), Plot("Calibration plot")
        self.residuals, self.linearity, self.influence = Plot("Binned residuals"), Plot("Linearity"), InfluencePlot()

        self.threshold = NumberField("Threshold in percent", limits=(0, 100), live=True)
        self.threshold.setFixedWidth(70)
        self.threshold.entered.connect(lambda value: session.set("threshold", threshold=value / 100))
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Threshold")
        self.slider.setRange(0, _NOTCHES)
        self.slider.setSingleStep(_NOTCHES // 100)
        self.slider.valueChanged.connect(self._slide)
        self._checked = ""  # the predictor that the user asked to see the shape of
        self.tables[LINEARITY].row_chosen.connect(self._check_predictor)
        self.use_spline = button("Give it a spline", self._use_spline, "A smooth curve in place of the straight line")
        self._shape_of = Picker("Predictor plotted", letters=14)
        self._shape_of.picked.connect(self._check_predictor)
        self._shape_controls = holding(row(label("Plot", "muted"), self._shape_of, self.use_spline, None))
        self.influence.row_clicked.connect(self._find_row)
        rows = self.tables[INFLUENCE]
        rows.view.activated.connect(lambda index: self._find_row(int(rows.table.keys[index.row()] or 0)))

        threshold = row(label("Threshold", "heading"), (self.slider, 1), self.threshold, label("%"))
        hint = label("Click a point, or double-click a line, to find the row in the data.", "muted", wrap=True)
        layouts: list[QLayout] = [
            row((self.roc.framed(), 1), (column(self.tables[0], threshold, (self.confusion, 1)), 1), spacing=20),
            column((row((self.calibration.framed(), 1), (self.residuals.framed(), 1), spacing=20), 1), self.tables[1]),
            row((self.linearity.framed(), 1), (column(self._shape_controls, (self.tables[2], 1)), 1), spacing=20),
            row((self.influence.framed(), 1), (column((rows, 1), hint), 1), spacing=20),
            row(self.tables[OVERLAP]),
        ]
        self._pages = QStackedWidget()
        for layout in layouts:
            self._pages.addWidget(holding(layout))
        body: QWidget = holding(column(self.findings, (self._pages, 1), spacing=10))
        self.veil = Veil(body)
        self.views.currentChanged.connect(self._pages.setCurrentIndex)
        self.views.currentChanged.connect(lambda _: session.advance())
        copy = tool("Copy the table", lambda: self.tables[self.views.currentIndex()].copy(), "copy")
        self.setLayout(column(row((self.title, 1), self.views, copy), (body, 1), margin=12))

    def wanted(self) -> Sequence[Stage[Any]]:
        stage = list(_STAGES.values())[self.views.currentIndex()]
        return [stage, stages.VALIDATION] if stage is stages.ACCURACY else [stage]

    def refresh(self) -> None:
        session, analysis, view, stage = (
            self.session,
            self.session.analysis,
            self.views.currentIndex(),
            self.wanted()[0],
        )
        fit, found, validation = session.value(stages.FIT), session.value(stage), session.value(stages.VALIDATION)
        self.cover(self.veil, stage)
        if fit and not fit.predictors:
            self.veil.cover("Tick a predictor: a single proportion has nothing to check.")
            return
        state = (session.result(stage), view, validation, analysis.confidence, analysis.threshold, self._checked)
        if fit is None or found is None or not self.is_new("check", *state):
            return
        self.title.setText(sample_line(fit.sample, fit.firth))
        if view == DISCRIMINATION:
            check = checks.discrimination(found, validation, analysis.confidence)
            self._show_threshold(found)
        elif view == CALIBRATION:
            check = checks.calibration(found, validation)
            draw_calibration(self.calibration, found, validation, analysis.confidence)
            draw_residuals(self.residuals, found)
        elif view == LINEARITY:
            check = checks.linearity(fit, found)
            self._show_linearity(fit, found)
        elif view == INFLUENCE:
            check = checks.influence(found)
            self.influence.show_influence(found)
        else:
            check = checks.information(fit, found)
        self.findings.show_notices(check.findings)
        self.tables[view].show_table(check.table)

    def _show_threshold(self, found: Accuracy) -> None:
        threshold = checks.threshold_of(found.ranking, self.session.analysis.threshold)
        draw_roc(self.roc, found, self.session.value(stages.VALIDATION), threshold)
        self.confusion.show_table(checks.confusion_table(found.ranking, threshold))
        self.threshold.show_value(round(100 * threshold, 8))
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(_NOTCHES * threshold / self._slider_top(found)))

    def _slider_top(self, found: Accuracy) -> float:
        """With rare events the slider covers only the probabilities that occur."""
        return next(top for top in (0.001, 0.01, 0.1, 1) if found.ranking.chances[-1] <= top)

    def _slide(self, notch: int) -> None:
        if found := self.session.value(stages.ACCURACY):
            self.session.set("threshold", threshold=round(notch / _NOTCHES * self._slider_top(found), 9))

    def _show_linearity(self, fit: Fit, found: dict[str, Any]) -> None:
        name = self._checked if self._checked in found else checks.least_straight(found)
        self._shape_of.show_options([(title_of(fit.sample, each), each) for each in found], name)
        for part in (self.linearity, self._shape_controls):
            part.setVisible(bool(found))
        if found:
            draw_linearity(self.linearity, found[name], title_of(fit.sample, name))
            self.use_spline.setEnabled(found[name].spline is not None)

    def _check_predictor(self, name: str) -> None:
        self._checked = name
        self.refresh()

    def _use_spline(self) -> None:
        if (found := self.session.value(stages.LINEARITY)) and (spline := found[self._shape_of.value].spline):
            self._checked = self._shape_of.value
            self.session.apply(spline)

    def _find_row(self, sample_row: int) -> None:
        if found := self.session.value(stages.INFLUENCE):
            self.row_wanted.emit(found.fit.sample.table_row(sample_row))

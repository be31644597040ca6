"""The Effects tab: a curve for each predictor, average effects, and the results in words."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QGridLayout, QMenu, QPlainTextEdit, QStackedWidget, QWidget

from estimation.analysis.curves import effect_curves
from estimation.analysis.predictions import Predictions
from estimation.model.design.variables import Factor
from estimation.project import stages
from estimation.project.stage import Stage
from estimation.report.effect_tables import effects_table
from estimation.report.numbers import level
from estimation.report.sentences import sample_line
from estimation.values import Floats
from gui.panel import Panel
from gui.plots.effects import EffectPlot, split_key
from gui.session import Session
from gui.widgets.basics import ElidedLabel, column, holding, label, named, row, split, switch, tool, with_menu
from gui.widgets.fields import Picker
from gui.widgets.result_view import ResultView
from gui.widgets.scenario_editor import rounded_for
from gui.widgets.veil import Veil

CURVES, AVERAGES, WORDS = range(3)
_PER_PAGE = 6


class EffectsPanel(Panel):
    def __init__(self, session: Session, histogram: QWidget, offer_scoring: Callable[[QMenu], None]) -> None:
        super().__init__(session)
        self.title = ElidedLabel(role="heading")
        self.views = switch("View of the effects", "Curves", "Average effects", "In words")
        self.split_by = Picker("Split the curves by", letters=12)
        self.split_by.picked.connect(lambda name: session.set(split_by=name))
        self.page = Picker("Predictors shown", letters=16)
        self.page.picked.connect(lambda _: self.refresh())
        self.plots: list[EffectPlot] = []
        self._grid = QGridLayout()
        self._grid.setSpacing(10)
        self._key, self._note = label(wrap=True), ElidedLabel(role="muted")
        self._key.setTextFormat(Qt.TextFormat.RichText)
        plots = holding(self._grid)
        self._curves_veil = Veil(plots)
        controls = row(label("Split by", "muted"), self.split_by, (self._key, 1), self.page)
        curves = holding(column(controls, (plots, 1), self._note))
        curves.setContentsMargins(0, 0, 8, 0)
        self.averages = ResultView("Average effects")
        self.words = named(QPlainTextEdit(readOnly=True), "Methods and results in words")
        self.words.setStyleSheet(f"QPlainTextEdit {{ border: 0; font-size: {self.font().pointSizeF() * 1.15:.1f}pt; }}")
        self.words.setMaximumWidth(820)
        self._words_veil = Veil(self.words)
        self._pages = QStackedWidget()
        for page in (
            split(Qt.Orientation.Horizontal, (curves, 730), (histogram, 320)),
            self.averages,
            holding(row((self.words, 9), None)),
        ):
            self._pages.addWidget(page)
        self.views.currentChanged.connect(self._pages.setCurrentIndex)
        self.views.currentChanged.connect(lambda _: session.advance())
        self.copy = tool("Copy", self._copy, "copy")
        self.score = with_menu(
            tool("Score rows ▾", help="Save a probability and its interval for every row"), offer_scoring
        )
        self.setLayout(column(row((self.title, 1), self.score, self.views, self.copy), (self._pages, 1), margin=12))

    def wanted(self) -> Sequence[Stage[Any]]:
        model = self.session.analysis.model
        words = stages.PARAGRAPH if model and model.terms else stages.PROPORTION_PARAGRAPH
        views: list[list[Stage[Any]]] = [[stages.RUGS, stages.PREDICTIONS], [stages.EFFECTS], [words]]
        return views[self.views.currentIndex()]

    def refresh(self) -> None:
        session, analysis, view = self.session, self.session.analysis, self.views.currentIndex()
        stage, fit = self.wanted()[0], session.value(stages.FIT)
        veil, found = (self._curves_veil, self.averages.veil, self._words_veil)[view], session.value(stage)
        self.cover(veil, stage)
        self.copy.setEnabled(view != CURVES)
        self.score.setEnabled(bool(fit and fit.predictors))
        if sample := session.value(stages.SAMPLE):
            self.title.setText(sample_line(sample, bool(fit and fit.firth)))
        if found is None:
            return
        if view == WORDS:
            if self.is_new("words", found):
                self.words.setPlainText(found)
        elif fit and not fit.predictors:
            veil.cover("Tick a predictor to see its effect.")
        elif view == AVERAGES:
            self.averages.show_table(effects_table(found, analysis.per))
        elif predictions := session.value(stages.PREDICTIONS):
            self._show_curves(predictions, found)

    def _show_curves(self, predictions: Predictions, rugs: dict[str, Floats]) -> None:
        analysis, fit = self.session.analysis, predictions.draws.fit
        names, split_by = fit.predictors, analysis.split_by if analysis.split_by in rugs else None
        self.split_by.show_options([("Nothing", None), *((name, name) for name in names)], split_by)
        starts = range(0, len(names), _PER_PAGE)
        pages = [(f"Predictors {start + 1} to {min(start + _PER_PAGE, len(names))}", start) for start in starts]
        self.page.show_options(pages, self.page.value if self.page.value in starts else 0)
        self.page.setVisible(len(pages) > 1)
        if not self.is_new("curves", predictions, split_by, self.page.value, analysis.scenario_place):
            return
        shown = names[self.page.value : self.page.value + _PER_PAGE]
        self._arrange(len(shown))
        curves = effect_curves(predictions, analysis.scenario_place, rugs, shown, split_by)
        for plot, curve in zip(self.plots, curves, strict=False):
            plot.show_curve(fit, curve, curves, split_by)
        self._key.setText(split_key(fit.sample.variables[split_by], curves) if split_by else "")
        rough = ", rough under Firth’s method" * fit.firth
        self._note.setText(
            f"Drag on a plot to change that value. Bands are {level(predictions.confidence)} normal "
            f"intervals{rough}; ticks mark the data."
        )

    def _arrange(self, count: int) -> None:
        if not self.is_new("layout", count):
            return
        while len(self.plots) < count:
            self.plots.append(EffectPlot())
            self.plots[-1].dragged.connect(self._drag)
        across = 1 if count == 1 else 2 if count <= 4 else 3
        for place, plot in enumerate(self.plots):
            self._grid.removeWidget(plot)
            if place < count:
                self._grid.addWidget(plot, place // across, place % across)
            plot.setVisible(place < count)
        for place in range(3):
            self._grid.setColumnStretch(place, int(place < across))
            self._grid.setRowStretch(place, int(place * across < count))

    def _drag(self, change: tuple[str, float]) -> None:
        name, place = change
        if (fit := self.session.value(stages.FIT)) and name in fit.predictors:
            variable = fit.sample.variables[name]
            if isinstance(variable, Factor):
                self.session.set_scenario_value(name, variable.levels[round(place)])
            else:
                self.session.set_scenario_value(
                    name, float(round(place)) if name in fit.sample.flags else rounded_for(place, variable.extent)
                )

    def _copy(self) -> None:
        if self.views.currentIndex() == AVERAGES:
            self.averages.copy()
        elif not self._words_veil.is_covering:
            QApplication.clipboard().setText(self.words.toPlainText())

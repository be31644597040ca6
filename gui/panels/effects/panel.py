"""The Effects tab, with its page of curves and its page of words."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape

from PySide6.QtCore import QMimeData, Qt, QTimer
from PySide6.QtWidgets import QApplication, QGridLayout, QLineEdit, QMenu, QTextEdit, QWidget

from estimation.errors import Notice
from estimation.model.design.variables import Factor
from estimation.project import stages
from estimation.project.views.curves import Curves
from estimation.project.views.groups import Groups
from estimation.project.views.ratio_curves import RatioCurves
from estimation.project.views.subgroups import Subgroups
from estimation.project.views.view import View
from estimation.project.views.words import Words
from estimation.report.document import Shown, Subheading
from estimation.report.figures import EffectFigure
from estimation.report.numbers import level
from estimation.report.sentences import observed_note
from gui.page import Page, ViewTabs
from gui.panels.effects.handover import HandoverTabs
from gui.panels.effects.questions import GroupsPage, RatioCurvesPage, SubgroupsPage
from gui.plots.effects import EffectPlot, split_key
from gui.session import Session
from gui.widgets.basics import (
    column,
    holding,
    label,
    named,
    row,
    split,
    tool,
    with_menu,
)
from gui.widgets.fields import Picker, column_options
from gui.widgets.scenario_editor import rounded_for
from gui.widgets.veil import Veil

_LINES_FOR_THREE_ACROSS, _MS_BETWEEN_PLOTS = 80, 300


class EffectsPanel(ViewTabs):
    def __init__(
        self,
        session: Session,
        histogram: QWidget,
        offer_scoring: Callable[[QMenu], None],
        offer_calculators: Callable[[QMenu], None],
    ) -> None:
        super().__init__(session, "effects", "View of the effects")
        self.add_views(
            {
                Curves: partial(CurvesPage, session, histogram),
                Groups: partial(GroupsPage, session),
                Subgroups: partial(SubgroupsPage, session),
                RatioCurves: partial(RatioCurvesPage, session),
                Words: partial(WordsPage, session),
            }
        )
        self._handover = HandoverTabs(session, offer_calculators)
        self.add_page("Hand over", self._handover, "The equation, a points score and calculators")
        self.score = with_menu(
            tool("Score rows ▾", help="Save a probability and its interval for every row"), offer_scoring
        )
        self.setLayout(self.under_own_title(self.score))

    def heading(self) -> str:
        return super().heading() if self.current else self._handover.heading()

    def refresh(self) -> None:
        super().refresh()
        self.copy.setVisible(self.current is not None)
        self.score.setEnabled(self.session.can_score)


class WordsPage(Page):
    def __init__(self, session: Session, view: View) -> None:
        super().__init__(session, view)
        self.text = named(QTextEdit(readOnly=True), "Methods and results in words")
        self.text.setProperty("role", "prose")
        self.text.setMaximumWidth(self.fontMetrics().horizontalAdvance("0") * 115)
        self.veil = Veil(self.text)
        self._fields = {
            "cases_are": named(QLineEdit(placeholderText="such as participants"), "Rows are"),
            "event_is": named(QLineEdit(placeholderText="such as death"), "The event is"),
        }
        for key, field in self._fields.items():
            field.editingFinished.connect(partial(self._reword, key))
        words = [part for field in self._fields.values() for part in (label(field.accessibleName(), "muted"), field)]
        self._advice, self._html = label(role="small", wrap=True), ""
        self.setLayout(column(row(*words, None), (row((self.text, 9), None), 1), self._advice))

    def show_controls(self) -> None:
        for key, field in self._fields.items():
            if not (field.hasFocus() and field.isModified()):
                field.setText(getattr(self.session.analysis, key))

    def _reword(self, key: str) -> None:
        if self._fields[key].isModified():
            self._fields[key].setModified(False)
            self.session.set(**{key: self._fields[key].text().strip()})

    @property
    def can_copy(self) -> bool:
        return True

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        parts = (
            f"<h{each.level + 2}>{escape(each.text)}</h{each.level + 2}>"
            if isinstance(each, Subheading)
            else f"<p>{escape(each)}</p>"
            for each in blocks
            if isinstance(each, Subheading | str)
        )
        self._html = "".join(parts)
        self.text.setHtml(self._html)
        self._advice.setText(" ".join(each.on_screen for each in blocks if isinstance(each, Notice)))

    def copy(self) -> None:
        if not self.veil.is_covering:
            data = QMimeData()
            data.setText(self.text.toPlainText())
            data.setHtml(f'<meta charset="utf-8">{self._html}')
            QApplication.clipboard().setMimeData(data)


class CurvesPage(Page):
    def __init__(self, session: Session, histogram: QWidget, view: View) -> None:
        super().__init__(session, view)
        self.split_by = Picker("Split the curves by", letters=12)
        self.split_by.picked.connect(lambda name: session.set(split_by=name))
        self.part = Picker("Predictors shown", letters=16)
        self.part.picked.connect(lambda first: session.set("curves", first_curve=first))
        self.plots: list[EffectPlot] = []
        self._grid = QGridLayout()
        self._grid.setSpacing(10)
        self._key, self._note = label(wrap=True), label(role="small", wrap=True)
        self._key.setTextFormat(Qt.TextFormat.RichText)
        plots = holding(self._grid)
        self.veil = Veil(plots)
        controls = row(label("Split by", "muted"), self.split_by, (self._key, 1), self.part)
        curves = holding(column(controls, (plots, 1), self._note))
        curves.setContentsMargins(0, 0, 8, 0)
        self.setLayout(row(split(Qt.Orientation.Horizontal, (curves, 730), (histogram, 320))))
        for place in range(stages.CURVES_ON_SCREEN):  # ahead of need and one by one, as all at once would stall
            QTimer.singleShot(_MS_BETWEEN_PLOTS * (place + 2), self, self._add_plot)

    def _add_plot(self) -> None:
        if len(self.plots) < stages.CURVES_ON_SCREEN:
            self.plots.append(plot := EffectPlot())
            plot.setParent(self)
            plot.hide()
            plot.dragged.connect(self._drag)

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        figures = [each for each in blocks if isinstance(each, EffectFigure)]
        self._arrange(len(figures))
        for plot, figure in zip(self.plots, figures, strict=False):
            plot.setAccessibleName(figure.name)
            plot.show_figure(figure)
        found = self.known.get(stages.SOME_CURVES)
        names, size, table = found.fit.predictors, stages.CURVES_ON_SCREEN, self.known.get(stages.TABLE)
        self.split_by.show_options([("Nothing", None), *column_options(map(table.column, names))], found.split_by)
        starts = range(0, len(names), size)
        self.part.show_options(
            [(f"Predictors {at + 1} to {min(at + size, len(names))}", at) for at in starts], found.first
        )
        self.part.setVisible(len(starts) > 1)
        self._key.setText(split_key(found.fit.variables[found.split_by], found.each) if found.split_by else "")
        self._note.setText(
            f"Drag on a plot to change that value. Bands are {level(self.session.analysis.confidence)} normal "
            f"intervals{found.fit.inference.words.with_caveat}; ticks mark the data. {observed_note(found.fit)}"
        )

    def _arrange(self, count: int) -> None:
        is_narrow = self.window().width() < _LINES_FOR_THREE_ACROSS * self.fontMetrics().height()
        if not self.is_new("layout", count, is_narrow):
            return
        for _ in range(len(self.plots), count):
            self._add_plot()
        across = 1 if count == 1 else 2 if count <= 4 or is_narrow else 3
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
            variable = fit.variables[name]
            if isinstance(variable, Factor):
                self.session.set_scenario_value(name, variable.levels[round(place)])
            else:
                self.session.set_scenario_value(
                    name, float(round(place)) if name in fit.sample.flags else rounded_for(place, variable.extent)
                )

"""The Checks tab, and the controls that some of the checks have."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider

from estimation.analysis.validation.judgement import Way
from estimation.project import stages
from estimation.project.views.discrimination import Discrimination
from estimation.project.views.imputation import Imputation
from estimation.project.views.influence import Influence
from estimation.project.views.judged import JudgedView
from estimation.project.views.linearity import Linearity
from estimation.project.views.view import View
from estimation.report.document import Shown
from estimation.report.figures import ImputedFigure, LinearityFigure, RocFigure
from gui.page import BlockPage, ViewTabs
from gui.plots.influence import InfluencePlot
from gui.session import Session
from gui.widgets.basics import (
    button,
    holding,
    label,
    named,
    row,
    tool,
)
from gui.widgets.fields import NumberField, Picker

_NOTCHES = 1000


class ChecksPanel(ViewTabs):
    row_wanted = Signal(object)  # a row of the table, to be shown in the data

    def __init__(self, session: Session, ask: Callable[[Way], None]) -> None:
        super().__init__(session, "checks", "Check")
        self._ask, self.way = ask, Picker("Judged on", letters=24)
        self.way.picked.connect(self._choose)
        self._change = tool("Change…", lambda: ask(self.way.value))
        self._switch = holding(row(label("Judged on", "muted"), self.way, self._change))
        self.add_views(
            {
                Discrimination: partial(_DiscriminationPage, session),
                Linearity: partial(_LinearityPage, session),
                Imputation: partial(_ImputationPage, session),
                Influence: partial(_InfluencePage, session, self.row_wanted.emit),
            }
        )
        self.setLayout(self.under_own_title(self._switch))

    def refresh(self) -> None:
        super().refresh()
        judging = self.session.analysis.judging
        rule = f"{100 * judging.hold_out:g}% of the rows" if isinstance(judging.hold_out, float) else judging.hold_out
        names: dict[Way, str] = {
            "cross_validation": "These data, cross-validated",
            "bootstrap": "These data, by the bootstrap",
            "held_out": f"Held out: {rule}" if rule else "Rows held out…",
            "file": f"Another file: {judging.source.title}" if judging.source else "Another file…",
        }
        way = (
            "bootstrap" if judging.bootstrap else "held_out" if rule else "file" if judging.path else "cross_validation"
        )
        self.way.show_options([(text, key) for key, text in names.items()], way)
        self._change.setVisible(way != "cross_validation")
        is_judged = self.current is not None and isinstance(self.current.view, JudgedView)
        self._switch.setVisible(bool(rule) or (is_judged and self.session.offers("ranking")))

    def _choose(self, way: Way) -> None:
        self._ask(way)
        self.refresh()  # it shows the old choice until a dialog has been answered


class _DiscriminationPage(BlockPage):
    def __init__(self, session: Session, view: View) -> None:
        self.threshold = NumberField("Threshold in percent", limits=(0, 100), live=True)
        self.threshold.setFixedWidth(70)
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Threshold")
        self.slider.setRange(0, _NOTCHES)
        self.slider.setSingleStep(_NOTCHES // 100)
        super().__init__(
            session, view, holding(row(label("Threshold", "heading"), (self.slider, 1), self.threshold, label("%")))
        )
        self._top = 1.0
        self.threshold.entered.connect(lambda value: session.set("threshold", threshold=value / 100))
        self.slider.valueChanged.connect(self._slide)

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        super().show_blocks(blocks)
        roc = next(each for each in blocks if isinstance(each, RocFigure))
        for control in (self.threshold, self.slider):
            control.setEnabled(roc.confusion is not None)
        if roc.confusion is None:
            return
        # With rare events the slider covers only the probabilities that occur.
        highest = max(each.ranking.chances[-1] for each in (roc.accuracy, roc.judged) if each)
        self._top = next(top for top in (0.001, 0.01, 0.1, 1) if highest <= top)
        self.threshold.show_value(round(100 * roc.confusion.threshold, 8))
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(_NOTCHES * roc.confusion.threshold / self._top))

    def _slide(self, notch: int) -> None:
        self.session.set("threshold", threshold=round(notch / _NOTCHES * self._top, 9))


class _LinearityPage(BlockPage):
    def __init__(self, session: Session, view: View) -> None:
        self._plotted = Picker("Predictor plotted", letters=14)
        self._spline = button("Give it a spline", self._use_spline, "A smooth curve in place of the straight line")
        super().__init__(session, view, holding(row(label("Plot", "muted"), self._plotted, self._spline, None)))
        self._chosen = ""  # the predictor that the user asked to see the shape of
        self._plotted.picked.connect(self._choose)
        self.blocks.table().row_chosen.connect(self._choose)

    def own_choices(self) -> tuple[object, ...]:
        return (self._chosen,)

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        figures = {each.found.variable.name: each for each in blocks if isinstance(each, LinearityFigure)}
        name = self._chosen if self._chosen in figures else next(iter(figures), "")
        super().show_blocks([each for each in blocks if not isinstance(each, LinearityFigure) or each is figures[name]])
        self._plotted.show_options([(each.axis, key) for key, each in figures.items()], name)
        self._spline.setEnabled(bool(figures) and figures[name].found.spline is not None)

    def _choose(self, name: str) -> None:
        self._chosen = name
        self.refresh()

    def _use_spline(self) -> None:
        if (found := self.session.value(stages.LINEARITY)) and (spline := found[self._plotted.value].spline):
            self._chosen = self._plotted.value
            self.session.apply(spline)


class _ImputationPage(BlockPage):
    def __init__(self, session: Session, view: View) -> None:
        self._plotted = Picker("Column plotted", letters=18)
        super().__init__(session, view, top=holding(row(label("Plot", "muted"), self._plotted, None)))
        self._plotted.picked.connect(lambda name: session.set("imputed", imputed_shown=name))

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        super().show_blocks(blocks)
        shown = next((each.column.name for each in blocks if isinstance(each, ImputedFigure)), None)
        title = self.known.get(stages.SAMPLE).title
        self._plotted.show_options([(title(name), name) for name in self.known.get(stages.IMPUTED)], shown)


class _InfluencePage(BlockPage):
    def __init__(self, session: Session, show_row: Callable[[int], None], view: View) -> None:
        hint = label("Click a point, or double-click a line, to find the row in the data.", "muted", wrap=True)
        super().__init__(session, view, hint)
        self._show_row = show_row
        self.blocks.table().row_activated.connect(self._find_row)
        self.blocks.plot_made.connect(self._listen_to)

    def _listen_to(self, plot: InfluencePlot) -> None:
        plot.row_clicked.connect(self._find_row)

    def _find_row(self, sample_row: int | str) -> None:
        if found := self.session.value(stages.INFLUENCE):
            self._show_row(found.fit.sample.table_row(int(sample_row)))

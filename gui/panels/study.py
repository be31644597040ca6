"""The Study tab: how the estimates and intervals behave over many simulated samples, and how many rows are needed."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QGridLayout, QStackedWidget

from estimation.analysis.study.run import PROBABILITY, StudyResult
from estimation.analysis.study.world import Truth, World
from estimation.data.simulate import MOST_ROWS
from estimation.errors import Notice
from estimation.project import stages
from estimation.project.stage import Stage
from estimation.report import study as words
from estimation.report.model_tables import INTERVAL_NAMES
from estimation.report.numbers import level
from gui.panel import Panel
from gui.plots.histogram import HistogramPlot
from gui.plots.plot import Plot
from gui.plots.study import draw_coverage, draw_intervals, draw_power, draw_sampling_distribution
from gui.session import Session
from gui.widgets.basics import ElidedLabel, allow_view, column, holding, label, row, switch, tip, tool
from gui.widgets.fields import NumberField, Picker
from gui.widgets.notices import NoticeList
from gui.widgets.result_view import ResultView
from gui.widgets.veil import Veil

TRUST, POWER, COVERAGE = range(3)
_BINOMIAL_INTERVALS = ("wilson", "wald", "profile", "exact")


class StudyPanel(Panel):
    def __init__(self, session: Session, ask_truth: Callable[[], None]) -> None:
        super().__init__(session)
        self.title = ElidedLabel(role="heading")
        self.views = switch("Question", "Can I trust the intervals?", "How many rows?", "Exact coverage")
        self.views.setTabToolTip(COVERAGE, tip("The four intervals of a single proportion"))
        self.rows = NumberField("Rows", limits=(2, MOST_ROWS), whole=True)
        self.replications = NumberField("Samples", limits=(20, 1_000_000), whole=True)
        self.seed = NumberField("Seed", limits=(0, 10**9), whole=True)
        self.power = Picker("Power wanted", letters=4)
        self.focus = Picker("Look at", letters=18)
        self.firth = QCheckBox("Beside Firth’s method")
        self.truth = tool("Set the truth…", ask_truth, help="Change the coefficients that the samples are drawn from")
        for field, key in ((self.rows, "rows"), (self.replications, "replications"), (self.seed, "seed")):
            field.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 10)
            field.entered.connect(lambda value, key=key: self._set(**{key: value}))
        self.power.picked.connect(lambda value: self._set(power=value))
        self.focus.picked.connect(lambda name: self._set(focus=name))
        self.firth.clicked.connect(lambda on: self._set(with_firth=on))
        titled = (self.focus, self.rows, self.power, self.replications, self.seed)
        self._groups = {control: holding(row(label(control.accessibleName(), "muted"), control)) for control in titled}
        self._groups[self.power].hide()  # all the controls at once would widen the window

        self.findings = NoticeList()
        self.table = ResultView("Study results")
        self.table.keep_within(11)
        self.table.row_chosen.connect(lambda name: self._set(focus=name))
        self.distribution, self.intervals = HistogramPlot("Sampling distribution"), Plot("Intervals against the truth")
        self.power_plot = Plot("Power against sample size")
        self.coverages = {name: Plot(f"Exact coverage: {INTERVAL_NAMES[name][0]}") for name in _BINOMIAL_INTERVALS}
        grid = QGridLayout()
        for place, plot in enumerate(self.coverages.values()):
            grid.addWidget(plot.framed(), place // 2, place % 2)
        plots = row((self.distribution.framed(), 1), (self.intervals.framed(), 1), spacing=20)
        self._pages = QStackedWidget()
        for page in (holding(column(self.table, (plots, 1))), self.power_plot.framed(), holding(grid)):
            self._pages.addWidget(page)
        body = holding(column(self.findings, (self._pages, 1)))
        self.veil = Veil(body)
        self.views.currentChanged.connect(self._pages.setCurrentIndex)
        self.views.currentChanged.connect(lambda _: session.advance())
        self._copy = tool("Copy the table", self.table.copy, "copy")
        controls = row(*self._groups.values(), self.firth, None, self.truth, spacing=14)
        self.setLayout(column(row((self.title, 1), self.views, self._copy), controls, (body, 1), margin=12))

    def wanted(self) -> Sequence[Stage[Any]]:
        return [(stages.STUDY, stages.POWER, stages.EXACT_COVERAGE)[self.views.currentIndex()], stages.STUDY_ROWS]

    def refresh(self) -> None:
        session, model = self.session, self.session.analysis.model
        allow_view(self.views, COVERAGE, model is not None and not model.terms)
        view, stage, world = self.views.currentIndex(), self.wanted()[0], session.value(stages.WORLD)
        focus, found = self._show_controls(world), session.so_far(stage)
        if found is None:
            self.cover(self.veil, stage)
            return
        self.veil.lift()
        if not self.is_new("study", found, focus):
            return
        if view == COVERAGE:
            self.title.setText("Exact coverage of a proportion’s intervals")
            sentence = words.coverage_sentence(found)
            for name, plot in self.coverages.items():
                draw_coverage(plot, found, name)
        elif view == POWER and world:
            self.title.setText(f"Power of the {level(session.analysis.confidence)} interval to leave out zero")
            sentence = words.power_sentence(found, words.quantity_labels(world.pool)[found.name])
            draw_power(self.power_plot, found)
        else:
            sentence = self._show_study(found, focus)
        self.findings.show_notices([Notice(sentence)])

    def _show_study(self, result: StudyResult, focus: str) -> str:
        self.table.show_table(words.study_table(result))
        self.title.setText(self.table.table.title)
        by_method, title = result.performances.get(focus, {}), words.quantity_labels(result.world.pool)[focus]
        draw_sampling_distribution(self.distribution, by_method, title)
        draw_intervals(self.intervals, by_method, title)
        return words.study_sentence(result, focus)

    def _show_controls(self, world: World | None) -> str:
        study, view = stages.study_of(self.session.analysis), self.views.currentIndex()
        for control, group in self._groups.items():
            only = {self.rows: (TRUST, COVERAGE), self.power: (POWER,)}.get(control, (TRUST, POWER))
            group.setVisible(view in only)
        self.firth.setVisible(view == TRUST)
        self._copy.setEnabled(view == TRUST)
        self.truth.setVisible(view != COVERAGE)
        self.truth.setEnabled(world is not None)
        self.truth.setText("Set the truth…" if study.truth == Truth() else "Truth edited…")
        self.firth.setChecked(study.with_firth)
        if rows := self.session.value(stages.STUDY_ROWS):
            self.rows.show_value(rows)
        self.replications.show_value(study.replications)
        self.seed.show_value(study.seed)
        self.power.show_options(
            [(level(each), each) for each in sorted({0.7, 0.8, 0.9, 0.95, study.power})], study.power
        )
        if world is None or not world.pool.finite_names:
            return ""
        labels = words.quantity_labels(world.pool)
        focus = PROBABILITY if view == TRUST and study.focus == PROBABILITY else study.coefficient(world.pool)
        self.focus.show_options(
            [
                (labels[name], name)
                for name in (*world.pool.finite_names, PROBABILITY)
                if view == TRUST or name != PROBABILITY
            ],
            focus,
        )
        return focus

    def _set(self, **choices: Any) -> None:
        self.session.set(study=replace(stages.study_of(self.session.analysis), **choices))

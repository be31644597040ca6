"""The Study tab: how the estimates and intervals behave over many simulated samples, and how many rows are needed."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QWidget

from estimation.analysis.study.run import PROBABILITY
from estimation.analysis.study.world import Truth
from estimation.data.table import MOST_ROWS
from estimation.project import stages
from estimation.project.stage import Stage
from estimation.project.views.exact_coverage import ExactCoverage
from estimation.project.views.power import Power
from estimation.project.views.trust import Trust
from estimation.project.views.view import View
from estimation.report import study as words
from estimation.report.numbers import level
from gui.page import BlockPage, ViewTabs
from gui.session import Session
from gui.widgets.basics import column, holding, label, row, tool
from gui.widgets.fields import NumberField, Picker

_DIGITS_FOR_ONE_LINE = 168


class StudyPanel(ViewTabs):
    def __init__(self, session: Session, ask_truth: Callable[[], None]) -> None:
        super().__init__(session, "study", "Question")
        self.add_views({Trust: self._trust_page})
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

        *first, replications, seed = self._groups.values()
        more = row(replications, seed, self.firth, None, self.truth, spacing=14)
        self._controls = row(row(*first, None, spacing=14), (more, 1), spacing=6)
        self.setLayout(column(row((self.title, 1), self.views, self.copy), self._controls, (self.pages, 1), margin=12))

    def wanted(self) -> Sequence[Stage[Any]]:
        return [stages.STUDY_ROWS]

    def refresh(self) -> None:
        super().refresh()
        assert self.current
        is_narrow = self.window().width() < _DIGITS_FOR_ONE_LINE * self.fontMetrics().horizontalAdvance("0")
        self._controls.setDirection(QBoxLayout.Direction.TopToBottom if is_narrow else QBoxLayout.Direction.LeftToRight)
        study, world = stages.study_of(self.session.analysis), self.session.value(stages.WORLD)
        view = type(self.current.view)
        users: dict[QWidget, set[type[View]]] = {self.rows: {Trust, ExactCoverage}, self.power: {Power}}
        for control, group in self._groups.items():
            group.setVisible(view in users.get(control, {Trust, Power}))
        self.firth.setVisible(view is Trust)
        self.truth.setVisible(view is not ExactCoverage)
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
        if world and world.pool.finite_names:
            labels = words.quantity_labels(world.pool)
            names = [*world.pool.finite_names, PROBABILITY] if view is Trust else world.pool.finite_names
            focus = study.focus if study.focus in names else study.coefficient(world.pool)
            self.focus.show_options([(labels[name], name) for name in names], focus)

    def _trust_page(self, view: View) -> BlockPage:
        page = BlockPage(self.session, view)
        page.blocks.table().row_chosen.connect(lambda name: self._set(focus=name))
        return page

    def _set(self, **choices: Any) -> None:
        self.session.set(study=replace(stages.study_of(self.session.analysis), **choices))

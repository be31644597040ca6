"""The pages of groups, subgroups and odds ratio curves, with their controls."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox

from estimation.analysis import groups, subgroups
from estimation.model.spec import main_of
from estimation.project import stages
from estimation.project.views.view import View
from estimation.report.document import Shown
from estimation.report.figures import Figure
from estimation.report.table import ResultTable
from gui.page import BlockPage
from gui.session import Session
from gui.widgets.basics import holding, label, row, switch
from gui.widgets.fields import NumberField, Picker, column_options
from gui.widgets.tick_menu import tick_menu


class GroupsPage(BlockPage):
    def __init__(self, session: Session, view: View) -> None:
        self.by, self.split, self.pairs = (
            Picker("Groups by", letters=16),
            Picker("Split the chart by", letters=16),
            QCheckBox("Every pair"),
        )
        super().__init__(
            session,
            view,
            top=holding(
                row(label("By", "muted"), self.by, label("Split by", "muted"), self.split, self.pairs, None, spacing=10)
            ),
        )
        self.blocks.stacks = True
        self.by.setPlaceholderText("Choose a column…")
        self.by.picked.connect(lambda name: self._set(by=name))
        self.split.picked.connect(lambda name: self._set(split=name))
        self.pairs.clicked.connect(lambda on: self._set(pairs=on))

    @property
    def _choice(self) -> groups.GroupsChoice:
        return self.session.analysis.groups or groups.GroupsChoice()

    def show_controls(self) -> None:
        found, few = self.session.value(stages.GROUPS), self.session.columns_with_levels
        self.by.show_options(column_options(few(groups.MOST_LEVELS)), found.name if found else self._choice.by)
        others = [each for each in few(groups.MOST_SPLITS) if each.name != self.by.value]
        split = None if self._choice.split == self.by.value else self._choice.split
        self.split.show_options([("Nothing", None), *column_options(others)], split)
        self.pairs.setChecked(self._choice.pairs)
        if found:
            self.pairs.setVisible(2 < len(found.shares) <= groups.MOST_FOR_PAIRS)

    def _set(self, **choices: Any) -> None:
        self.session.set(groups=replace(self._choice, **choices))


class SubgroupsPage(BlockPage):
    def __init__(self, session: Session, view: View) -> None:
        self.form = switch("Show the subgroups as", "Plot", "Table")
        columns = tick_menu("Divide by", self._offer, lambda names: session.set(subgroups=names))
        super().__init__(session, view, top=holding(row(columns, None, self.form)))
        self.form.currentChanged.connect(lambda _: session.advance())

    def own_choices(self) -> tuple[object, ...]:
        return (self.form.currentIndex(),)

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        hidden = Figure if self.form.currentIndex() else ResultTable
        super().show_blocks([each for each in blocks if not isinstance(each, hidden)])

    def _offer(self) -> tuple[list[str], tuple[str, ...]]:
        analysis = self.session.analysis
        names = [
            each.name
            for each in self.session.columns_with_levels(subgroups.MOST_LEVELS)
            if each.name != main_of(analysis.model)
        ]
        return list(dict.fromkeys([*names, *analysis.subgroups])), analysis.subgroups


class RatioCurvesPage(BlockPage):
    def __init__(self, session: Session, view: View) -> None:
        self.name, self.against = Picker("Curve", letters=16), NumberField("Against")
        self.against.setFixedWidth(110)
        super().__init__(session, view, top=holding(row(self.name, label("against", "muted"), self.against, None)))
        self.name.picked.connect(lambda _: session.advance())
        self.against.entered.connect(self._set_against)

    def _set_against(self, value: float) -> None:
        if self.name.value:
            self.session.set(ratio_against=self.session.analysis.ratio_against | {self.name.value: value})

    def own_choices(self) -> tuple[object, ...]:
        return (self.name.value,)

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        curves, title = self.known.get(stages.RATIO_CURVES), self.known.get(stages.SAMPLE).title
        name = self.name.value if self.name.value in curves else next(iter(curves), None)
        self.name.show_options([(title(each), each) for each in curves], name)
        super().show_blocks([block for each, block in zip(curves, blocks, strict=True) if each == name])
        if name:
            self.against.show_value(curves[name].against)

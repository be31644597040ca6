"""The Compare tab: kept models side by side, and crude against adjusted odds ratios."""

from collections.abc import Sequence
from functools import partial
from itertools import count
from typing import Any

from PySide6.QtWidgets import QLineEdit, QMenu, QStackedWidget

from estimation.project import edits, stages
from estimation.project.stage import Stage
from estimation.report.compare_tables import comparison_table, crude_table
from gui.panel import Panel
from gui.session import Session
from gui.widgets.basics import (
    ElidedLabel,
    add_action,
    button,
    column,
    holding,
    literal,
    named,
    row,
    switch,
    tool,
    with_menu,
)
from gui.widgets.result_view import ResultView


class ComparePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.title = ElidedLabel(role="heading")
        self.views = switch("What to compare", "Models", "Crude and adjusted")
        self.models, self.crude = (
            ResultView("Models side by side"),
            ResultView("Crude and adjusted odds ratios"),
        )
        self.name = named(QLineEdit(), "Name for this model")
        self.name.setFixedWidth(160)
        self.name.returnPressed.connect(self._keep)
        self.keep = button("Keep this model", self._keep)
        self.kept = with_menu(tool("Kept models ▾"), self._offer_kept)
        hint = ElidedLabel("Keep the current model, then change the predictors to see the two side by side.", "muted")
        self._pages = QStackedWidget()
        self._pages.addWidget(holding(column(row(self.name, self.keep, self.kept, (hint, 1)), (self.models, 1))))
        self._pages.addWidget(self.crude)
        self.views.currentChanged.connect(self._pages.setCurrentIndex)
        self.views.currentChanged.connect(lambda _: session.advance())
        copy = tool("Copy the table, for a spreadsheet or a document", lambda: self._view.copy(), "copy")
        self.setLayout(column(row((self.title, 1), self.views, copy), (self._pages, 1), margin=12))

    @property
    def _view(self) -> ResultView:
        return self.crude if self.views.currentIndex() else self.models

    def wanted(self) -> Sequence[Stage[Any]]:
        return [stages.CRUDE if self.views.currentIndex() else stages.COMPARISON]

    def refresh(self) -> None:
        analysis, stage = self.session.analysis, self.wanted()[0]
        taken = {each.name for each in analysis.kept}
        self.name.setPlaceholderText(next(name for number in count(1) if (name := f"Model {number}") not in taken))
        self.keep.setEnabled(self.session.value(stages.FIT) is not None)
        self.kept.setEnabled(bool(taken))
        self.cover(self._view.veil, stage)
        if (found := self.session.value(stage)) and self.is_new("table", found, analysis.per):
            self._view.show_table((crude_table if stage is stages.CRUDE else comparison_table)(found, analysis.per))
            self.title.setText(self._view.table.title)

    def _keep(self) -> None:
        if self.keep.isEnabled():
            name = self.name.text().strip() or self.name.placeholderText()
            self.name.clear()
            self.session.edit(edits.keep_model(self.session.analysis, name))

    def _offer_kept(self, menu: QMenu) -> None:
        kept = self.session.analysis.kept
        for each in kept:
            submenu = menu.addMenu(literal(each.name))
            add_action(submenu, "Make it the current model", partial(self.session.apply, each.model))
            others = tuple(other for other in kept if other is not each)
            add_action(submenu, "Forget it", partial(self.session.set, kept=others))

"""The Compare tab, and the controls that keep models for it."""

from functools import partial
from itertools import count

from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit, QMenu

from estimation.analysis.compare import KeptModel
from estimation.project import edits, stages
from estimation.project.kept import keep_model, steps_for
from estimation.project.views.models import Models
from estimation.project.views.view import View
from gui.page import BlockPage, ViewTabs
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
    tool,
    with_menu,
)


class ComparePanel(ViewTabs):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "compare", "What to compare")
        self.add_views({Models: partial(_ModelsPage, session)})
        self.setLayout(column(row((self.title, 1), self.views, self.copy), (self.pages, 1), margin=12))


class _ModelsPage(BlockPage):
    def __init__(self, session: Session, view: View) -> None:
        self.name = named(QLineEdit(), "Name for this model")
        self.name.setFixedWidth(160)
        self.keep = button("Keep this model", self._keep)
        self.kept = with_menu(tool("Kept models ▾"), self._offer_kept)
        hint = ElidedLabel(
            "Keep the current model, then change it or the filters to see the two side by side.", "muted"
        )
        super().__init__(session, view, top=holding(row(self.name, self.keep, self.kept, (hint, 1))))
        self.name.returnPressed.connect(self._keep)

    def show_controls(self) -> None:
        taken = {each.name for each in self.session.analysis.kept}
        self.name.setPlaceholderText(next(name for number in count(1) if (name := f"Model {number}") not in taken))
        self.keep.setEnabled(self.session.value(stages.FIT) is not None)
        self.kept.setEnabled(bool(taken))

    def _keep(self) -> None:
        if self.keep.isEnabled():
            name = self.name.text().strip() or self.name.placeholderText()
            self.name.clear()
            self.session.edit(keep_model(self.session.analysis, name))

    def _restore(self, kept: KeptModel) -> None:
        analysis = self.session.analysis
        self.session.edit(edits.with_model(replace(analysis, prepare=steps_for(kept, analysis.prepare)), kept.model))

    def _offer_kept(self, menu: QMenu) -> None:
        kept = self.session.analysis.kept
        for each in kept:
            submenu = menu.addMenu(literal(each.name))
            add_action(submenu, "Make it the current model", partial(self._restore, each))
            others = tuple(other for other in kept if other is not each)
            add_action(submenu, "Forget it", partial(self.session.set, kept=others))

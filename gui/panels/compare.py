"""The Compare tab, and the controls that keep models for it."""

from collections.abc import Callable
from functools import partial
from itertools import count

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu

from estimation.analysis.compare import KeptModel
from estimation.model.edits import add_terms
from estimation.model.inference import chosen_inference
from estimation.model.spec import Model
from estimation.project import edits, stages
from estimation.project.kept import keep_model, steps_for
from estimation.project.views.choosing import Candidates, Selection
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
    tip,
    tool,
    with_menu,
)
from gui.widgets.fields import Picker


class ComparePanel(ViewTabs):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "compare", "What to compare")
        self.add_views(
            {
                Models: partial(_ModelsPage, session),
                Candidates: partial(_CandidatesPage, session, partial(self.show_view, Selection)),
            }
        )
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
        self._style = Picker("Show", [("Odds ratios", "medical"), ("Coefficients", "social")], letters=10)
        self._style.picked.connect(lambda style: session.set(table_style=style))
        super().__init__(session, view, top=holding(row(self.name, self.keep, self.kept, (hint, 1), self._style)))
        self.name.returnPressed.connect(self._keep)

    def show_controls(self) -> None:
        taken = {each.name for each in self.session.analysis.kept}
        self.name.setPlaceholderText(next(name for number in count(1) if (name := f"Model {number}") not in taken))
        self.keep.setEnabled(self.session.value(stages.FIT) is not None)
        self.kept.setEnabled(bool(taken))
        self._style.show_value(self.session.analysis.table_style)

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


class _CandidatesPage(BlockPage):
    def __init__(self, session: Session, show_selection: Callable[[], None], view: View) -> None:
        self._add_all = button(
            "Add all", self._add_every_one, "Except any that all but restates the outcome, or needs a look"
        )
        self._suggest = button("Suggest predictors", self._toggle_selection)
        hint = ElidedLabel("Click a line to add it to the model, or a heading to sort.", "muted")
        super().__init__(session, view, top=holding(row(self._add_all, self._suggest, (hint, 1))))
        self._show_selection, table = show_selection, self.blocks.table()
        table.view.clicked.connect(lambda index: self._add(table.table.keys[index.row()]))
        table.view.addAction("Add to the model", QKeySequence("Return"), self._add_current).setShortcutContext(
            Qt.ShortcutContext.WidgetShortcut
        )

    @property
    def _model(self) -> Model:
        assert self.session.analysis.model
        return self.session.analysis.model

    def show_controls(self) -> None:
        found, model = self.session.value(stages.CANDIDATES), self.session.analysis.model
        if model:
            reason = "" if model.select else chosen_inference(model).why_not("criteria")
            self._add_all.setEnabled(bool(found and found.addable))
            self._suggest.setText("Keep every ticked predictor" if model.select else "Suggest predictors")
            self._suggest.setEnabled(not reason and bool(model.terms or found))
            self._suggest.setToolTip(
                tip(reason or "Remove ticked predictors backward by AIC; with none ticked, from all")
            )

    def _add(self, name: str | None) -> None:
        if name and not self.veil.is_covering:
            self.session.apply(add_terms(self._model, [(name,)]))

    def _add_current(self) -> None:
        table = self.blocks.table()
        if (index := table.view.currentIndex()).isValid():
            self._add(table.table.keys[index.row()])

    def _with_all(self) -> Model:
        found = self.session.value(stages.CANDIDATES)
        return add_terms(self._model, [(name,) for name in found.addable] if found else [])

    def _add_every_one(self) -> None:
        self.session.apply(self._with_all())

    def _toggle_selection(self) -> None:
        model = self._model if self._model.terms else self._with_all()
        self.session.apply(replace(model, select=None if model.select else "backward"))
        if self._model.select and self._model.terms:
            self._show_selection()

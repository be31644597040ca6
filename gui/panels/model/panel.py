"""The outcome, its event, the predictors and their interactions."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QFormLayout, QMenu

from estimation.analysis.describe import ColumnFacts
from estimation.analysis.missing import Costs
from estimation.errors import InputError, Notice
from estimation.model import edits
from estimation.model.sample.event import choose_event
from estimation.model.sample.outcome import possible_events
from estimation.model.spec import Model, Term, expand_terms
from estimation.project import stages
from estimation.project.stage import Stage
from gui.panel import Panel
from gui.panels.model.missing import MissingControl
from gui.panels.model.options import Options
from gui.panels.model.predictors import PredictorList
from gui.panels.model.rows import RowsChooser
from gui.session import Session
from gui.widgets.basics import (
    ElidedLabel,
    add_action,
    clear,
    column,
    holding,
    label,
    literal,
    row,
    scrolling,
    tip,
    tool,
    with_menu,
)
from gui.widgets.fields import Picker, column_options
from gui.widgets.notices import NoticeList

_HOLDS = {"number": "numbers", "categories": "not two values", "date": "dates"}
_CHOOSE_OUTCOME = Notice("Start by choosing the outcome: what you want to explain, such as yes or no.")
_MAKE_OUTCOME = Notice(
    "No column has just two values. Click a column’s heading and make a yes/no column, "
    "or choose a count of events and set Rows to “Events out of a total”."
)


def terms_of(model: Model | None) -> tuple[Term, ...]:
    """A model from a file may be invalid; the results say why, and the controls start from no terms."""
    try:
        return expand_terms(model) if model else ()
    except InputError:
        return ()


class ModelPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setProperty("role", "side")
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 31)
        self._facts: dict[str, ColumnFacts] = {}
        self._costs = Costs(0, 0, {}, {})
        self.outcome = Picker("Outcome")
        self.outcome.setPlaceholderText("Choose a column…")
        self.outcome.setToolTip(tip("What you want to explain: a column with two values, such as yes and no"))
        self.outcome.picked.connect(lambda name: session.apply(edits.set_outcome(session.analysis.model, name)))
        self.event_picker = Picker("Event")
        self.event_picker.setToolTip(tip("The value of the outcome whose chance is modelled"))
        self.event_picker.picked.connect(lambda event: session.apply(replace(self._model, event=event)))
        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow(label("Outcome", "heading"), self.outcome)
        form.addRow(label("Event"), self.event_picker)

        self.first_step = NoticeList()
        self.predictors = PredictorList(session)
        self._interactions = column(spacing=0)
        self._interaction_area = scrolling(holding(self._interactions))
        self.add_interaction = with_menu(
            tool(
                "Add an interaction ▾",
                help="Let one predictor’s effect depend on another. Needs two predictors.",
            ),
            self._offer_interactions,
        )
        self.rows, self.missing, self.options = RowsChooser(session), MissingControl(session), Options(session)
        adding = row(self.add_interaction, None)
        parts = (
            form,
            self.first_step,
            (self.predictors, 1),
            self._interaction_area,
            adding,
            self.rows,
            self.missing,
            self.options,
        )
        self.setLayout(column(*parts, margin=12))

    @property
    def _model(self) -> Model:
        assert self.session.analysis.model
        return self.session.analysis.model

    def wanted(self) -> Sequence[Stage[Any]]:
        return [stages.COLUMNS, stages.COSTS]

    def refresh(self) -> None:
        analysis = self.session.analysis
        self._facts = self.session.value(stages.COLUMNS) or self._facts
        self.options.show_choices()
        self.missing.show_choice()
        self._costs = self.session.value(stages.COSTS) or self._costs
        if not self.is_new(
            "model", self._facts, analysis.model, analysis.per, self._costs, self.session.value(stages.SAMPLE)
        ):
            return
        model, terms = analysis.model, terms_of(analysis.model)
        if self.is_new("outcomes", self._facts, model and (model.outcome, model.trials)):
            self._show_outcomes(model)
        self._show_events(model)
        self.rows.show_model(self._facts, model)
        self.predictors.show_model(self._facts, model, terms, self._costs)
        self.add_interaction.setEnabled(len(terms) > 1)
        clear(self._interactions)
        interactions = [term for term in terms if len(term) > 1]
        for term in interactions:
            name = " × ".join(term)
            remove = tool(f"Remove {name}", partial(self._remove, term), "remove")
            self._interactions.addWidget(holding(row((ElidedLabel(name), 1), remove)))
        self._interaction_area.setFixedHeight(min(len(interactions), 4) * (self.fontMetrics().height() + 9))

    def _show_outcomes(self, model: Model | None) -> None:
        counting = bool(model and model.trials)
        suitable = {name for name, each in self._facts.items() if len(each.levels or ()) == 2}
        names = sorted(self._facts, key=lambda name: name not in suitable)
        options = [
            (text if name in suitable or counting else f"{text}  ({_HOLDS[self._facts[name or ''].kind]})", name)
            for text, name in column_options(self._facts[name].column for name in names)
        ]
        self.outcome.show_options(options, model and model.outcome)
        self.first_step.show_notices([] if model or not names else [_CHOOSE_OUTCOME if suitable else _MAKE_OUTCOME])

    def _show_events(self, model: Model | None) -> None:
        table = self.session.value(stages.TABLE)
        facts = self._facts.get(model.outcome) if model and not model.trials else None
        events = possible_events(facts.column, facts.levels) if facts and facts.levels and len(facts.levels) < 3 else ()
        try:
            current = choose_event(table, model, events) if table and model and events else None
        except InputError:
            current = None
        self.event_picker.setPlaceholderText("Counted by the outcome" if model and model.trials else "")
        self.event_picker.show_options([(event, event) for event in events], current)
        self.event_picker.setEnabled(bool(events))

    def _remove(self, term: Term) -> None:
        self.session.apply(edits.remove_terms(self._model, [term]))

    def _offer_interactions(self, menu: QMenu) -> None:
        terms = terms_of(self._model)
        present = {frozenset(term) for term in terms}

        def offer(submenu: QMenu, first: Term, partners: list[Term]) -> None:
            if submenu.isEmpty():
                for other in partners:
                    add_action(submenu, other[0], partial(self._add, first + other))

        for term in terms:
            partners: list[Term] = [each for each in terms if len(each) == 1 and frozenset(term + each) not in present]
            if partners:
                submenu = menu.addMenu(literal(" × ".join(term) + " ×"))
                submenu.aboutToShow.connect(partial(offer, submenu, term, partners))
        if menu.isEmpty():
            menu.addAction("Every interaction is in the model").setEnabled(False)

    def _add(self, term: Term) -> None:
        self.session.apply(edits.add_terms(self._model, [term]))

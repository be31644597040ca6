"""How many rows have a missing value, and what is done about them."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from estimation.model.roles import role_columns
from estimation.model.spec import Impute, Model, expand_terms
from estimation.phrases import counted
from estimation.project import stages
from estimation.project.views.missing import LeftOut, Missing
from gui.session import Session
from gui.widgets.basics import add_action, label, row, tool, with_menu
from gui.widgets.fields import NumberField
from gui.widgets.form import FormDialog
from gui.widgets.name_ticks import NameTicks

_WHY_NOT = "Imputation needs one row for each case, and no matched sets or random intercept"


class MissingControl(QWidget):
    view_wanted = Signal(object)  # the kind of view, on the Data tab

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.choice = with_menu(tool("Missing", help="See the missing values, or impute them"), self._offer)
        self.setLayout(row(label("Missing", "heading"), self.choice, None))
        self.hide()

    @property
    def _model(self) -> Model:
        assert self._session.analysis.model
        return self._session.analysis.model

    def show_choice(self) -> None:
        """Data with nothing missing never show it."""
        costs, model = self._session.value(stages.COSTS), self._session.analysis.model
        if costs is not None:
            self.setVisible(model is not None and (costs.has_gaps or model.impute is not None))
            lost, sample = costs.rows - costs.complete, self._session.value(stages.SAMPLE)
            text = f"{counted(lost, 'row')} left out" if lost else "None"
            if model and model.impute and lost:
                text = f"Imputed {sample.imputations.times:,} times" if sample and sample.imputations else "Impute"
            self.choice.setText(f"{text} ▾")

    def _offer(self, menu: QMenu) -> None:
        model, apply = self._model, self._session.apply
        costs = self._session.value(stages.COSTS)
        add_action(menu, "Use complete rows", partial(apply, replace(model, impute=None)), model.impute is None)
        imputed, why_not = replace(model, impute=model.impute or Impute()), "" if model.can_impute else _WHY_NOT
        add_action(menu, "Impute", partial(apply, imputed), model.impute is not None, why_not).setEnabled(not why_not)
        add_action(menu, "Impute with options…", self._ask_options, help=why_not).setEnabled(not why_not)
        menu.addSeparator()
        for text, view in (("See the patterns", Missing), ("Compare complete and incomplete rows", LeftOut)):
            add_action(menu, text, partial(self.view_wanted.emit, view)).setEnabled(bool(costs and costs.in_model))

    def _ask_options(self) -> None:
        model, facts = self._model, self._session.value(stages.COLUMNS) or {}
        old, used = (
            model.impute or Impute(),
            {*role_columns(model).values(), *(term[0] for term in expand_terms(model))},
        )
        about = "Auxiliary columns are no predictors, but help to foretell the missing values or who lacks them."
        dialog = FormDialog(self, "Impute", about, "Impute")
        times = dialog.add("Imputations", NumberField("Imputations", old.times, (2, 1000), whole=True))
        times.setPlaceholderText("the percentage of incomplete rows, at least 20")
        usable = [
            name
            for name, each in facts.items()
            if name not in used and (each.kind == "number" or (each.levels and each.kind != "date"))
        ]
        ticks = dialog.add("Auxiliary columns", NameTicks("Auxiliary columns", usable, old.auxiliary))
        dialog.resize(560, dialog.height())
        dialog.ask(
            lambda: Impute(int(times.number()) if times.text().strip() else None, ticks.ticked()),
            lambda impute: self._session.apply(replace(self._model, impute=impute)),
        )

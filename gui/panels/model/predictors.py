"""The list of columns to tick. Beside each ticked one, a menu says how it enters the model."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QToolButton, QTreeWidgetItem, QWidget

from estimation.analysis.describe import ColumnFacts
from estimation.analysis.missing import Costs
from estimation.model import edits
from estimation.model.design.variables import Factor, Numeric
from estimation.model.roles import role_columns
from estimation.model.spec import Model, Shape, Shaped, Term, parts_of
from estimation.phrases import counted
from estimation.project import stages
from estimation.report.labels import unit_of
from estimation.report.numbers import short
from gui.session import Session
from gui.theme import colours
from gui.widgets.basics import add_action, column, holding, label, literal, row, tip, tool, with_menu
from gui.widgets.fields import NumberField, Picker
from gui.widgets.form import FormDialog
from gui.widgets.search import SearchBox
from gui.widgets.text import cut_short
from gui.widgets.tick_list import IS_STARRED, LABEL, TickList, is_ticked, set_ticked

_MOST_LEVELS_IN_A_MENU, _SHORT_LIST = 15, 100
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_SHAPES: dict[Shape, tuple[str, str]] = {
    "linear": ("Straight line", "Each unit more multiplies the odds by the same amount"),
    "log": ("Logarithm", "Each doubling multiplies the odds by the same amount"),
    "quadratic": ("Quadratic", "A curve with one bend"),
    "spline": ("Spline", "A smooth curve that follows the data (natural cubic spline)"),
}


class _Untick(NamedTuple):
    name: str
    before: Model
    after: Model


class _Look(NamedTuple):
    model: Model | None
    ticked: Collection[str]
    roles: dict[str, str]
    labels: dict[str, str]
    main: str | None
    shade: str


class PredictorList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._facts: dict[str, ColumnFacts] = {}
        self._items: dict[str, QTreeWidgetItem] = {}
        self._shown: dict[str, tuple[object, ...]] = {}
        self._last_untick: _Untick | None = None
        self._look: _Look | None = None
        self._shapes: dict[str, Shaped] = {}
        self.search = SearchBox("Search predictors", self._filter)
        self.list = TickList("Predictors")
        self.list.setColumnCount(2)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.setColumnWidth(1, self.fontMetrics().horizontalAdvance("0") * 13)
        self.list.itemChanged.connect(self._tick)
        self.list.verticalScrollBar().valueChanged.connect(self._show_rows)
        self.list.installEventFilter(self)
        several = with_menu(tool("Tick several", picture="more"), self._offer_several)
        self.setLayout(column(row(label("Predictors", "heading"), (self.search, 1), several), self.list))

    @property
    def _model(self) -> Model:
        assert self._session.analysis.model
        return self._session.analysis.model

    def show_model(
        self, facts: dict[str, ColumnFacts], model: Model | None, terms: tuple[Term, ...], costs: Costs
    ) -> None:
        self.setEnabled(model is not None)
        self._facts, ticked = facts, dict.fromkeys(term[0] for term in terms if len(term) == 1)
        # A predictor that the data no longer have stays in the list, so that it can be unticked.
        names = list(dict.fromkeys([*facts, *ticked]))
        with QSignalBlocker(self.list):
            if names != list(self._items):
                self._look = None
                self.list.clear()
                self._items, self._shown = {name: QTreeWidgetItem([name]) for name in names}, {}
                self.list.addTopLevelItems(list(self._items.values()))
                self._filter()
            roles, shade, main = _roles(model), colours().muted.name(), model.exposure if model else None
            labels = {name: each.column.label for name, each in facts.items() if each.column.label}
            if model:
                remarks = {name: text for name, text in _cost_remarks(costs, model).items() if name not in roles}
                if (sample := self._session.value(stages.SAMPLE)) and sample.selection:
                    remarks |= {
                        term[0]: "removed by selection" for term, _ in sample.selection.removed if len(term) == 1
                    }
                labels |= {name: " · ".join(filter(None, [text, labels.get(name)])) for name, text in remarks.items()}
            self.list.setUniformRowHeights(not labels)
        parts = (part for term in (model.terms if model else ()) for part in parts_of(term))
        self._shapes = {part.column: part for part in parts if isinstance(part, Shaped)}
        self._look = _Look(model, ticked, roles, labels, main, shade)
        self._show_rows()

    def _show_rows(self) -> None:
        """Of a long list only those in view, as each ticked row has a button of its own."""
        if self._look is None:
            return
        model, ticked, roles, labels, main, shade = self._look
        with QSignalBlocker(self.list):
            for item in self._items.values() if len(self._items) <= _SHORT_LIST else self._items_in_view():
                name = item.text(0)
                role = "" if name in ticked else roles.get(name, "")
                state = (name in ticked, bool(role), role or self._describe(name, model, name in ticked))
                if (look := (*state, shade, labels.get(name), name == main)) != self._shown.get(name):
                    self._shown[name] = look
                    item.setData(0, IS_STARRED, name == main)
                    if bool(item.data(0, LABEL)) != bool(labels.get(name)):
                        self.list.scheduleDelayedItemsLayout()  # or the menus stay where the shorter rows were
                    item.setData(0, LABEL, labels.get(name))
                    self._show_row(item, name, *state)

    def _items_in_view(self) -> Iterator[QTreeWidgetItem]:
        item = self.list.itemAt(1, 1)
        for _ in range(self.list.height() // self.fontMetrics().height() + 1):
            if item:
                yield item
                item = self.list.itemBelow(item)

    def control(self, item: QTreeWidgetItem) -> QToolButton | None:
        cell = self.list.itemWidget(item, 1)
        return cell.findChild(QToolButton) if cell else None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Enter opens the current row's menu."""
        if event.type() == QEvent.Type.Resize:
            QTimer.singleShot(0, self, self._show_rows)  # not in the middle of a layout
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key()
        if pressed in _ENTER and (item := self.list.currentItem()) and (control := self.control(item)):
            control.showMenu()
            return True
        return False

    def _describe(self, name: str, model: Model | None, ticked: bool) -> str:
        facts = self._facts.get(name)
        if facts is None:
            return "not in the data"
        if not ticked or model is None:
            if model and (role := next((role for role, own in role_columns(model).items() if own == name), None)):
                return role.name
            if facts.doubt:
                return "needs a look"
            if facts.kind == "categories":
                return counted(len(facts.levels), "level") if facts.levels is not None else "text"
            return "0/1" if facts.is_flag else facts.kind
        if facts.kind == "categories" or name in model.categorical:
            return f"vs {self._reference(name)}"
        shaped = self._shape(name)
        if shaped.shape != "linear":
            return f"spline, {shaped.df} df" if shaped.shape == "spline" else shaped.shape
        unit = self._unit(name)
        return f"per {short(unit)}" if unit != 1 else "0/1" if facts.is_flag else facts.kind

    def _unit(self, name: str) -> float:
        sample, per = self._session.value(stages.SAMPLE), self._session.analysis.per
        variable = sample and sample.variables.get(name)
        return unit_of(variable, per) if isinstance(variable, Numeric) else per.get(name, 1)

    def _shape(self, name: str) -> Shaped:
        return self._shapes.get(name) or Shaped(name)

    def _levels(self, name: str) -> tuple[str, ...]:
        """Those among the rows used, once they are known."""
        sample = self._session.value(stages.SAMPLE)
        variable = sample and sample.variables.get(name)
        return variable.levels if isinstance(variable, Factor) else self._facts[name].levels or ()

    def _reference(self, name: str) -> str:
        sample = self._session.value(stages.SAMPLE)
        if isinstance(variable := sample and sample.variables.get(name), Factor):
            return variable.levels[variable.reference]
        model = self._session.analysis.model
        chosen = model.categorical.get(name) if model else None
        return next(iter(self._levels(name)), "first") if chosen is None else str(chosen)

    def _show_row(self, item: QTreeWidgetItem, name: str, ticked: bool, taken: bool, text: str) -> None:
        facts = self._facts.get(name)
        set_ticked(item, ticked)
        item.setDisabled(taken)
        item.setToolTip(0, tip(f"{name}: {facts.column.label}" if facts and facts.column.label else name))
        item.setForeground(1, colours().muted)
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        item.setText(1, "" if ticked and facts else text + " ")
        if not (ticked and facts):
            self.list.removeItemWidget(item, 1)
            return
        control = self.control(item)
        if control is None:
            control = with_menu(tool(f"How {name} enters the model"), partial(self._offer_forms, name))
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Enter on its row opens it
            self.list.setItemWidget(item, 1, holding(row(None, control)))
        room = self.list.columnWidth(1) - 28
        shown = cut_short(text, self.fontMetrics(), room)
        control.setText(literal("levels" if shown == "vs…" else shown) + " ▾")
        control.setToolTip(tip(text))

    def _offer_forms(self, name: str, menu: QMenu) -> None:
        facts, model, apply = self._facts[name], self._model, self._session.apply
        starred, about = edits.set_main(model, name), "The headline, the first table and the text are then about it"
        is_main = model.exposure == name
        add_action(
            menu,
            "Make it the main predictor",
            partial(apply, edits.set_main(model, None) if is_main else starred),
            is_main,
            about,
        )
        is_random = is_main and model.randomised
        add_action(
            menu,
            "It was randomised",
            partial(apply, replace(starred, randomised=not is_random)),
            is_random,
            "It becomes the main predictor, and the words may speak of cause",
        )
        menu.addSeparator()
        if facts.kind == "categories" or name in model.categorical:
            menu.addAction("Compare each level with (reference level)").setEnabled(False)
            reference = self._reference(name)
            if len(levels := self._levels(name)) > _MOST_LEVELS_IN_A_MENU:
                add_action(menu, f"{reference}: choose another…", partial(self._ask_reference, name))
            else:
                for level in levels:
                    add_action(menu, level, partial(self._set_reference, name, level), level == reference)
            if facts.kind == "number":
                menu.addSeparator()
                add_action(menu, "Treat as a number", lambda: apply(edits.set_shape(model, Shaped(name))))
            return
        current = self._shape(name)
        for shape, (title, help) in _SHAPES.items() if facts.kind == "number" and not facts.is_flag else ():
            for df in (3, 4, 5) if shape == "spline" else (current.df,):
                shaped = Shaped(name, shape, df)
                text = f"{title}, {df} degrees of freedom" if shape == "spline" else title
                add_action(menu, text, partial(apply, edits.set_shape(model, shaped)), shaped == current, help)
        menu.addSeparator()
        if facts.kind == "number" and not facts.is_flag:
            unit = add_action(menu, "Odds ratio per…", partial(self._ask_unit, name, current.shape == "log"))
            unit.setEnabled(current.shape in ("linear", "log"))
        as_levels = add_action(menu, "Treat as categories", partial(self._set_reference, name, None))
        as_levels.setEnabled(facts.levels is not None)

    def _set_reference(self, name: str, level: str | None) -> None:
        self._session.apply(edits.set_reference(self._model, name, level))

    def _ask_reference(self, name: str) -> None:
        dialog = FormDialog(self, "Reference level", f"Every other level of {name} is compared with this one.")
        levels = dialog.add("Level", Picker("Level", [(level, level) for level in self._levels(name)]))
        levels.show_value(self._reference(name))
        dialog.ask(lambda: levels.value, partial(self._set_reference, name))

    def _ask_unit(self, name: str, logarithm: bool) -> None:
        per = self._session.analysis.per
        field = NumberField("Rise", self._unit(name), (1e-30, 1e30))
        about = (
            f"The odds ratio is for {name} multiplied by this."
            if logarithm
            else f"The odds ratio is for a rise of this much in {name}, such as 10 years."
        )
        dialog = FormDialog(self, "Unit of the odds ratio", about)
        dialog.add("Per", field)
        dialog.ask(field.number, lambda unit: self._session.set(per={**per, name: unit}))

    def _offer_several(self, menu: QMenu) -> None:
        taken = set(self._look.roles).difference(self._look.ticked) if self._look else ()
        listed = [name for name, item in self._items.items() if not item.isHidden() and name not in taken]
        usable: list[Term] = [(name,) for name in listed if name in self._facts and self._facts[name].may_predict]
        add_action(
            menu,
            "Tick all in the list",
            lambda: self._session.apply(edits.add_terms(self._model, usable)),
            help="Except IDs, free text, dates and constants",
        )
        add_action(
            menu,
            "Untick all in the list",
            lambda: self._session.apply(edits.remove_terms(self._model, [(n,) for n in listed])),
        )

    def _filter(self) -> None:
        for name, item in self._items.items():
            facts = self._facts.get(name)
            item.setHidden(not self.search.finds(name, facts.column.label if facts else ""))
        self._show_rows()

    def _tick(self, item: QTreeWidgetItem) -> None:
        name, history = item.text(0), self._session.history
        change = self._add if is_ticked(item) else self._remove
        self._shown.pop(name, None)

        def apply() -> None:
            if self._session.history is history and self._session.analysis.model:  # other work may have opened since
                change(name)

        # The change can rebuild the list, and Qt crashes if the item goes while it is still being ticked.
        QTimer.singleShot(0, self, apply)

    def _add(self, name: str) -> None:
        """Ticked straight back, as by a double click, a predictor has its shape and its interactions again."""
        last, self._last_untick = self._last_untick, None
        if last and (last.name, last.after) == (name, self._model):
            self._session.apply(last.before)
        else:
            self._session.apply(edits.add_terms(self._model, [(name,)]))

    def _remove(self, name: str) -> None:
        self._last_untick = _Untick(name, self._model, edits.remove_terms(self._model, [(name,)]))
        self._session.apply(self._last_untick.after)


def _cost_remarks(costs: Costs, model: Model) -> dict[str, str]:
    if model.impute:
        return {name: f"{gaps:,} imputed" for name, (gaps, _) in costs.in_model.items()}
    remarks = {name: f"would cost {counted(cost, 'row')}" for name, cost in costs.others.items()}
    for name, (gaps, alone) in costs.in_model.items():
        remarks[name] = f"{gaps:,} missing, costs {alone:,}" if gaps > alone else f"costs {counted(alone, 'row')}"
    return remarks


def _roles(model: Model | None) -> dict[str, str]:
    if model is None:
        return {}
    return {name: role.name for role, name in reversed(role_columns(model).items()) if role.is_exclusive}

"""The Data tab: the rows, the columns and the sample, with the steps that prepared them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np
from PySide6.QtCore import QItemSelection, QModelIndex, QPoint, Qt, Signal
from PySide6.QtWidgets import QMenu, QTableView

from estimation.analysis.describe import ColumnFacts
from estimation.analysis.predictions import row_scenario
from estimation.data.preparing.steps import Step, StepEdit
from estimation.data.sorting import Sort
from estimation.data.table import Table
from estimation.errors import Concern, InputError
from estimation.model.sample.count_tables import first_reading
from estimation.project import stages
from estimation.project.stage import Stage
from estimation.project.views.columns import Columns
from estimation.project.views.table_one import TableOne
from estimation.report.data_tables import data_line
from estimation.report.notices import reading_notices
from gui.page import ViewTabs
from gui.panels.data.columns import ColumnsPage
from gui.panels.data.table_one import TableOnePage
from gui.session import Session
from gui.widgets.basics import (
    add_action,
    clear,
    column,
    holding,
    label,
    row,
    scrolling,
    tool,
    with_menu,
)
from gui.widgets.data_grid import DataGrid
from gui.widgets.notices import NoticeList
from gui.widgets.text import cut_short
from gui.widgets.veil import Veil

ROWS = 0


class StepDialogs(Protocol):
    def ask_filter(self, name: str) -> None: ...
    def ask_label(self, name: str) -> None: ...
    def offer_changes(self, menu: QMenu, name: str) -> None: ...
    def can_edit(self, step: Step) -> bool: ...
    def edit_step(self, place: int) -> None: ...


class DataPanel(ViewTabs):
    """It is handed the ways to open dialogs, which a panel knows nothing about."""

    scenario_added = Signal()
    notes_shown = Signal(object)  # the notices on how the file was read

    def __init__(
        self,
        session: Session,
        editing: StepDialogs,
        offer_source: Callable[[QMenu], None],
        ask_import_options: Callable[[], None],
    ) -> None:
        super().__init__(session, "data", "View of the data")
        self._editing = editing
        self.notices = NoticeList()
        self.notices.remedy_chosen.connect(session.apply)
        self.grid = DataGrid("Data grid")
        self._veil = Veil(self.grid)
        self.add_page("Rows", self.grid)
        self.add_views(
            {Columns: partial(ColumnsPage, session, editing.ask_label), TableOne: partial(TableOnePage, session)}
        )
        self.columns = self.page(ColumnsPage)

        self._wanted_row: int | None = None
        self.column_name = ""  # the one that the column menu acts on
        self.filter = tool("Filter rows…", lambda: editing.ask_filter(self.column_name))
        self.change = with_menu(tool("Change the column"), self._fill_menu)
        self.source = with_menu(
            tool("Source ▾", help="Read the data again, or use another file with the same steps and model"),
            offer_source,
        )
        self.predict = tool("Predict for a row", self._predict, help="Click a row that has a value for each predictor")
        self.grid.view.selectionModel().currentChanged.connect(self._offer_prediction)
        header = self.grid.view.horizontalHeader()
        header.sectionClicked.connect(self._open_header_menu)
        self.grid.view.selectionModel().selectionChanged.connect(self._follow_selection)
        self.columns.list.selectionModel().currentChanged.connect(lambda index: self._choose_column(index.row()))
        for view in (self.grid.view, self.columns.list):
            view.clicked.connect(partial(self._choose_clicked, view))
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            view.customContextMenuRequested.connect(partial(self._open_cell_menu, view))
        self.import_options = tool("Import options…", ask_import_options)

        self._step_list = column(spacing=8)
        area = scrolling(holding(column(self._step_list, None)))
        area.verticalScrollBar().rangeChanged.connect(lambda _, end: area.verticalScrollBar().setValue(end))
        self.steps = holding(column(label("Steps", "heading"), area))
        self.steps.setFixedWidth(260)
        tools = row(self.filter, self.change, self.predict, None, self.import_options, self.source, spacing=2)
        body = row((self.pages, 1), self.steps, spacing=14)
        top = row((self.title, 1), self.views, self.copy)
        self.setLayout(column(top, tools, self.notices, (body, 1), margin=12, spacing=4))

    def wanted(self) -> Sequence[Stage[Any]]:
        return [*[stages.ROW_ORDER] * (not self.current), stages.COLUMNS, stages.COSTS, stages.FIT]

    def heading(self) -> str:
        dataset = self.session.value(stages.DATASET)
        return data_line(self.session.analysis.title, dataset) if dataset else ""

    def refresh(self) -> None:
        super().refresh()
        session, analysis = self.session, self.session.analysis
        table, facts = session.value(stages.TABLE), session.value(stages.COLUMNS)
        self.cover(self._veil, stages.ROW_ORDER, say_why=table is not None)
        self.import_options.setVisible(analysis.data.simulate is None)
        self._offer_prediction()
        for control in (self.filter, self.change):
            control.setEnabled(facts is not None)
        if self.is_new("steps", analysis.prepare):
            self._show_steps()
        if (known := session.result(stages.COLUMNS)) and self.is_new("notices", known, analysis.model is None):
            self._show_notices(table, facts or {}, known.error)
        if table is None:
            return
        self._choose_column(table.names.index(self.column_name) if self.column_name in table.names else 0)
        order = session.result(stages.ROW_ORDER)
        if order and not order.error and facts is not None:
            if self.is_new("rows", order):
                self.grid.show_table(table, order.value)
                self._show_sort(analysis.sort)
            self._go_to_wanted_row()

    def show_row(self, table_row: int) -> None:
        self._wanted_row = table_row
        self.views.setCurrentIndex(ROWS)
        self.refresh()

    def _show_notices(self, table: Table | None, facts: dict[str, ColumnFacts], error: InputError | None) -> None:
        notes = [] if table is None else reading_notices(table)
        doubts = [Concern(each.doubt.text, each.doubt.remedies) for each in facts.values() if each.doubt]
        remarks = [notice for each in facts.values() for notice in each.notices]
        reading = first_reading(table) if table and self.session.analysis.model is None else None
        self.notices.show_notices([*filter(None, [reading]), *doubts, *remarks, *notes], error)
        self.notes_shown.emit(notes)

    def _go_to_wanted_row(self) -> None:
        model, wanted, self._wanted_row = self.grid.model, self._wanted_row, None
        if wanted is not None:
            index = model.index(wanted if model.order is None else int(np.argmax(model.order == wanted)), 0)
            self.grid.view.setCurrentIndex(index)
            self.grid.view.scrollTo(index, QTableView.ScrollHint.PositionAtCenter)
            self.grid.view.setFocus()

    def _current_case(self) -> tuple[str, dict[str, str | float]] | None:
        """The grid's current row as a named scenario, if the model can predict for it."""
        fit, index = self.session.value(stages.FIT), self.grid.view.currentIndex()
        if not (fit and fit.predictors and index.isValid() and self.grid.model.table is fit.sample.table):
            return None
        table_row = self.grid.model.table_row(index.row())
        values = row_scenario(fit, table_row)
        return None if values is None else (f"Row {fit.sample.table.row_number(table_row):,}", values)

    def _offer_prediction(self) -> None:
        model, case = self.session.analysis.model, self._current_case()
        self.predict.setVisible(self.views.currentIndex() == ROWS and bool(model and model.terms))
        self.predict.setEnabled(case is not None)
        self.predict.setText(f"Predict for {case[0].lower() if case else 'a row'}")

    def _predict(self) -> None:
        if case := self._current_case():
            self.session.add_scenario(case[1], case[0])
            self.scenario_added.emit()

    def _show_steps(self) -> None:
        steps = self.session.analysis.prepare
        clear(self._step_list)
        for place, step in enumerate(steps):
            removal = StepEdit(position=place, remove=1)
            remove = tool(f"Remove step {place + 1}", partial(self.session.apply, removal), "remove")
            tools = [tool(f"Edit step {place + 1}", partial(self._editing.edit_step, place), "edit"), remove]
            buttons = column(row(*tools[not self._editing.can_edit(step) :], spacing=0), None)
            self._step_list.addWidget(holding(row((label(f"{place + 1}. {step}", wrap=True), 1), buttons, spacing=2)))
        self.steps.setVisible(bool(steps))

    def _follow_selection(self, selected: QItemSelection) -> None:
        """Not the current cell, which moves to the first column whenever the grid gets the focus."""
        for index in selected.indexes()[:1]:
            self._choose_column(index.column())

    def _choose_clicked(self, view: QTableView, index: QModelIndex) -> None:
        self._choose_column(index.column() if view is self.grid.view else index.row())

    def _choose_column(self, place: int) -> None:
        table = self.session.value(stages.TABLE)
        if table is not None and 0 <= place < len(table.names):
            self.column_name = table.names[place]
            if self.columns.list.currentIndex().row() not in (place, -1):
                self.columns.list.selectRow(place)
            short = cut_short(self.column_name, self.fontMetrics(), 200)
            self.change.setText(f"Change “{short.replace('&', '&&')}” ▾")

    def _fill_menu(self, menu: QMenu) -> None:
        name, sort = self.column_name, self.session.analysis.sort
        for text, wanted in (("Sort upwards", Sort(name)), ("Sort downwards", Sort(name, True))):
            add_action(menu, text, partial(self.session.set, sort=None if sort == wanted else wanted), sort == wanted)
        menu.addSeparator()
        self._editing.offer_changes(menu, name)

    def _popup(self, at: QPoint, on_row: bool = False) -> None:
        if self.session.value(stages.COLUMNS) is None:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if on_row and self.predict.isVisible():
            add_action(menu, self.predict.text(), self._predict).setEnabled(self.predict.isEnabled())
            menu.addSeparator()
        self._fill_menu(menu)
        menu.popup(at)

    def _open_header_menu(self, place: int) -> None:
        header, sort = self.grid.view.horizontalHeader(), self.session.analysis.sort
        self._choose_column(place)
        self._show_sort(sort)
        self._popup(header.mapToGlobal(QPoint(header.sectionViewportPosition(place), header.height())))

    def _show_sort(self, sort: Sort | None) -> None:
        """A click on the header moves Qt's own arrow, though only the menu sorts."""
        header, table = self.grid.view.horizontalHeader(), self.grid.model.table
        header.setSortIndicatorShown(self.grid.model.order is not None)
        if sort and table is not None and sort.column in table.names:
            order = Qt.SortOrder.DescendingOrder if sort.descending else Qt.SortOrder.AscendingOrder
            header.setSortIndicator(table.names.index(sort.column), order)

    def _open_cell_menu(self, view: QTableView, position: QPoint) -> None:
        self._popup(view.viewport().mapToGlobal(position), view is self.grid.view)

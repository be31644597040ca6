"""Any view's blocks on the screen: its sentences on top, then its tables and figures."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QWidget

from estimation.errors import Notice
from estimation.report.document import Shown
from estimation.report.figures import Figure
from estimation.report.table import ResultTable
from gui.plots.kinds import plot_for
from gui.plots.plot import Plot
from gui.widgets.basics import ElidedLabel, column, holding, row
from gui.widgets.notices import NoticeList
from gui.widgets.result_view import ResultView

_LINES_BESIDE_FIGURES = 13


class _Framed(QWidget):
    """A plot under its name, with its menu."""

    def __init__(self, plot: Plot) -> None:
        super().__init__()
        self.plot, self.name, self.menu = plot, ElidedLabel(role="heading"), plot.menu_button()
        self.setLayout(column(row((self.name, 1), self.menu), (plot, 1000), None, spacing=0))

    def show_figure(self, figure: Figure) -> None:
        self.name.setText(figure.name)
        self.menu.setAccessibleName(f"Copy or save: {figure.name}")
        self.plot.setAccessibleName(figure.name)
        self.plot.show_figure(figure)


class BlockView(QWidget):
    plot_made = Signal(object)

    in_a_row = False  # whether the tables stand side by side
    stacks = False  # whether a lone figure stands under the tables, which need the width

    def __init__(self, controls: QWidget | None = None) -> None:
        """`controls` stand with the tables, under the first of several."""
        super().__init__()
        self.notices = NoticeList()
        self.tables: list[ResultView] = []
        self._frames: dict[tuple[type[Figure], int], _Framed] = {}
        self._controls = controls
        self._arranged: tuple[object, ...] = ()
        self._tables, self._figures, self._grid = column(), QGridLayout(), QGridLayout()
        self._figures.setSpacing(16)
        self._grid.setSpacing(16)
        self._table_area, self._figure_area = holding(self._tables), holding(self._figures)
        for layout in (self._figures, self._grid):
            layout.setContentsMargins(0, 0, 0, 0)
        self._grid.addWidget(self._table_area, 0, 0)
        self._grid.addWidget(self._figure_area, 1, 0)
        self.setLayout(column(self.notices, (self._grid, 1), spacing=10))

    @property
    def plots(self) -> list[Plot]:
        return [each.plot for each in self._frames.values() if not each.isHidden()]

    def table(self, place: int = 0) -> ResultView:
        while len(self.tables) <= place:
            self.tables.append(ResultView("Table"))
            self._tables.addWidget(self.tables[-1])
        return self.tables[place]

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        tables = [each for each in blocks if isinstance(each, ResultTable)]
        figures = [each for each in blocks if isinstance(each, Figure)]
        self.notices.show_notices(
            [Notice(each) if isinstance(each, str) else each for each in blocks if isinstance(each, str | Notice)]
        )
        tables_lead = bool(tables and figures) and blocks.index(tables[0]) < blocks.index(figures[0])
        if (shape := (len(tables), *map(type, figures), tables_lead)) != self._arranged:
            self._arranged = shape
            self._arrange(len(tables), [type(each) for each in figures], tables_lead)
        for place, table in enumerate(tables):
            self.tables[place].show_table(table)
        for place, figure in enumerate(figures):
            self._frames[type(figure), place].show_figure(figure)

    def _arrange(self, tables: int, kinds: list[type[Figure]], tables_lead: bool) -> None:
        """One figure stands beside the tables. Several share the width, with the tables above or below."""
        self._place_tables(tables, are_cramped=len(kinds) > 1 - self.stacks)
        self._place_figures(kinds)
        is_beside = len(kinds) == 1 and not self.stacks
        self._grid.addWidget(self._figure_area, 1 if tables_lead and not is_beside else 0, 0)
        self._grid.addWidget(self._table_area, 0 if tables_lead or len(kinds) < 2 else 1, 1 if is_beside else 0)
        self._table_area.setVisible(bool(tables))
        self._figure_area.setVisible(bool(kinds))
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnStretch(1, 1 if is_beside and tables else 0)
        for place in (0, 1):
            self._grid.setRowStretch(place, int(place == (tables_lead and not is_beside)))

    def _place_tables(self, count: int, are_cramped: bool) -> None:
        while self._tables.takeAt(0):
            pass
        self._tables.setDirection(
            QBoxLayout.Direction.LeftToRight if self.in_a_row else QBoxLayout.Direction.TopToBottom
        )
        for place in range(count):
            is_last = place == count - 1 or self.in_a_row
            if self._controls and place == min(count - 1, 1):
                self._tables.addWidget(self._controls)
            if are_cramped or not is_last:
                self.table(place).keep_within(_LINES_BESIDE_FIGURES)
            self._tables.addWidget(self.table(place), 1 if is_last else 0)
        for place, table in enumerate(self.tables):
            table.setVisible(place < count)

    def _place_figures(self, kinds: list[type[Figure]]) -> None:
        for frame in self._frames.values():
            frame.hide()
        for place, kind in enumerate(kinds):
            if (kind, place) not in self._frames:
                self._frames[kind, place] = _Framed(plot_for(kind))
                self.plot_made.emit(self._frames[kind, place].plot)
            self._figures.addWidget(self._frames[kind, place], place // 2, place % 2)
            self._frames[kind, place].show()

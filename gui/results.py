"""The Results tab: three views that share the space by what they hold, and the lessons that open from them."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent, QShortcut
from PySide6.QtWidgets import QWidget

from estimation.project.counts import is_coin
from gui.panel import Panel
from gui.panels.coin import CoinBar
from gui.panels.estimates import EstimatesPanel
from gui.panels.prediction import PredictionPanel
from gui.panels.surface import SurfacePanel
from gui.session import Session
from gui.widgets.basics import column, split

if TYPE_CHECKING:
    from gui.lessons.explorer import Explorer

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
# In heights of a line of text. Only where the least does not fit does the tab scroll.
_LINES_FOR_PLOTS, _LEAST_FOR_PLOTS, _LEAST_FOR_TABLE, _SHARE_FOR_PLOTS = 18, 15, 7, 0.38
_LINES_FOR_A_PROPORTION, _LINES_FOR_TWO_ACROSS, _LINES_FOR_THREE_ACROSS = 38, 52, 100
_LONG_TABLE = 22


class ResultsPanel(Panel):
    enlarged = Signal(object)  # whether one view has the whole window

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._is_shared_by_hand = False
        self._alone: QWidget | None = None
        self._sharing = QTimer(self, singleShot=True, interval=0)
        self._sharing.timeout.connect(self._share)

    def build(self) -> Iterator[None]:
        """Panels are served in the order in which they are made."""
        self.estimates = EstimatesPanel(self.session)
        self.estimates.setParent(self)
        yield
        self.prediction = PredictionPanel(self.session)
        self.prediction.setParent(self)
        yield
        self.surface, self.coin = SurfacePanel(self.session), CoinBar(self.session)
        self.plots = split(ACROSS, (self.surface, 480), (self.prediction, 580))
        self._views = split(DOWN, (self.estimates, 300), (self.plots, 340))
        self._views.splitterMoved.connect(self._leave_to_the_user)
        self._column = column(self.coin, (self._views, 1), spacing=0)
        self.setLayout(self._column)
        self.coin.hide()
        for view in self._three:
            view.enlarger.asked.connect(partial(self._ask_alone, view))
        self.surface.lesson_wanted.connect(partial(self.explore, "Try a point"))
        self.prediction.lesson_wanted.connect(partial(self.explore, "Draws"))
        self.estimates.notes.notices.resized.connect(self._sharing.start)
        QShortcut(Qt.Key.Key_Escape, self, self.show_all)

    @cached_property
    def explorer(self) -> "Explorer":
        from gui.lessons.explorer import Explorer

        explorer = Explorer(self.session)
        explorer.closed.connect(self.show_all)
        self._column.addWidget(explorer, 1)
        return explorer

    @property
    def is_exploring(self) -> bool:
        return self._views.isHidden()

    def show_all(self) -> None:
        if self.is_exploring:
            self.setFocus()
            self.explorer.hide()
            self._views.show()
        self._show_alone(None)

    def refresh(self) -> None:
        if self.is_exploring and not self.session.offers("lessons"):
            self.show_all()
        self.coin.setVisible(is_coin(self.session.analysis))
        self._sharing.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._sharing.start()

    @property
    def _three(self) -> tuple[EstimatesPanel, SurfacePanel, PredictionPanel]:
        return self.estimates, self.surface, self.prediction

    def explore(self, lesson: str) -> None:
        self._views.hide()
        self.explorer.open_at(lesson)

    def _ask_alone(self, view: QWidget, is_wanted: bool) -> None:
        self._show_alone(view if is_wanted else None)

    def _show_alone(self, alone: QWidget | None) -> None:
        if alone is self._alone:
            return
        self._alone = alone
        for view in self._three:
            view.enlarger.show_state(view is alone)
            view.setVisible(alone in (None, view))
        self.plots.setVisible(alone is not self.estimates)
        self.enlarged.emit(alone is not None)
        self._sharing.start()

    def _leave_to_the_user(self) -> None:
        self._is_shared_by_hand = True

    def _share(self) -> None:
        """The table takes what it needs while the plots can be read. Given room, a long one stands beside them."""
        line, area = self.fontMetrics().height(), self.parentWidget()
        while area and not area.inherits("QScrollArea"):
            area = area.parentWidget()
        room, wanted, is_shared = (area or self).size(), self.estimates.wanted_height, self._alone is None
        most = self._views.height() - max(_LINES_FOR_PLOTS * line, round(_SHARE_FOR_PLOTS * self._views.height()))
        is_beside = room.width() > _LINES_FOR_THREE_ACROSS * line and self.estimates.row_count > _LONG_TABLE
        is_plain = self.session.has_data and self.session.analysis.is_proportion
        across = (_LINES_FOR_A_PROPORTION if is_plain else _LINES_FOR_TWO_ACROSS) * line
        are_stacked = is_beside or room.width() < across
        least_table, least_plots = self.estimates.head_height + _LEAST_FOR_TABLE * line, _LEAST_FOR_PLOTS * line
        below_coin = room.height() - (0 if self.coin.isHidden() else self.coin.height())
        if not is_beside and (are_stacked or min(wanted, least_table) + least_plots > below_coin):
            # The tab must scroll in any case, so nothing need be cramped.
            least_table, least_plots = max(least_table, below_coin - 2 * line), _LINES_FOR_PLOTS * line
        if is_beside != (self._views.orientation() == ACROSS):
            self._views.setOrientation(ACROSS if is_beside else DOWN)
            self._is_shared_by_hand = False
        self.plots.setOrientation(DOWN if are_stacked else ACROSS)
        self.plots.setMinimumHeight(least_plots * (2 if are_stacked else 1) if is_shared else 0)
        self.estimates.setMinimumHeight(min(wanted, least_table) if is_shared else 0)
        if is_shared and not self._is_shared_by_hand:
            whole = room.width() if is_beside else self._views.height()
            first = whole * 2 // 3 if is_beside else max(min(wanted, most), 1)
            self._views.setSizes([first, whole - first])

"""The top of the Results tab: the answer, the notes, and the views of the estimates."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from estimation.errors import Notice
from estimation.project import edits, stages
from estimation.project.views import views_at
from estimation.project.views.coefficients import CoefficientTable
from estimation.project.views.forest import Forest
from estimation.project.views.view import View
from estimation.report.document import Shown
from estimation.report.figures import ForestFigure
from estimation.report.layout import unbroken
from estimation.report.notices import reading_notices
from estimation.report.table import ResultTable
from gui.page import BlockPage, Page, ViewTabs, model_error
from gui.plots.forest import ForestPlot
from gui.session import Session
from gui.widgets.basics import (
    column,
    label,
    row,
    scrolling,
    tip,
)
from gui.widgets.enlarge import Enlarger
from gui.widgets.notices import NoticeList
from gui.widgets.result_view import ResultView
from gui.widgets.veil import Veil

_MAIN_LINES = 6


class EstimatesPanel(ViewTabs):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "estimates", "View of the estimates")
        self.add_views({CoefficientTable: partial(TablePage, session), Forest: partial(ForestPage, session)})
        for page in self.all_pages:
            page.is_beside_notes = True
        self.title.setProperty("role", "muted")
        self.answer, self.notes = AnswerPage(session, *views_at("answer")), NotesPage(session, *views_at("notes"))
        self._plot_menu, self.enlarger = self.page(ForestPage).plot.menu_button(), Enlarger("the table")
        under = row((self.title, 1), self.views, self.copy, self._plot_menu, self.enlarger)
        self.setLayout(column(self.answer, under, self.notes, (self.pages, 1), margin=14, spacing=3))

    @property
    def wanted_height(self) -> int:
        page = self.current
        if isinstance(page, BlockPage):
            inner = sum(table.wanted_height for table in page.blocks.tables if table.table.rows)
            inner += page.main.sizeHint().height() + 6 if isinstance(page, TablePage) and page.main.isVisible() else 0
        else:
            inner = self.page(ForestPage).wanted_height
        return self.head_height + max(inner, 3 * self.fontMetrics().height())

    @property
    def head_height(self) -> int:
        """Of all but the view. It is added up, as a layout that is short of room squeezes its parts."""
        notes = 0 if self.notes.notices.isHidden() else self.notes.notices.height()
        answer = self.answer.sentence.heightForWidth(self.answer.width())
        return answer + self.views.sizeHint().height() + notes + 2 * self.fontMetrics().height() + 6

    @property
    def row_count(self) -> int:
        return len(self.page(TablePage).table.table.rows)

    def heading(self) -> str:
        self.answer.refresh()
        return self.answer.basis or super().heading()

    def refresh(self) -> None:
        super().refresh()
        is_plot = isinstance(self.current, ForestPage)
        self.copy.setVisible(not is_plot)
        self._plot_menu.setVisible(is_plot)


class AnswerPage(Page):
    is_beside_notes = True

    def __init__(self, session: Session, view: View) -> None:
        super().__init__(session, view)
        self.sentence, self._basis = label(role="headline", wrap=True), ""
        self.veil = Veil(self)
        self.setLayout(column(self.sentence))

    @property
    def basis(self) -> str:
        return "" if self.veil.is_covering else self._basis

    def show_controls(self) -> None:
        """An answer that is only dimmed could still be read as this model's."""
        if model_error(self.session) and self.is_new("blocks"):
            self.sentence.setText("No answer yet")

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        sentence, self._basis = map(str, blocks)
        self.sentence.setText(unbroken(sentence))


class NotesPage(Page):
    """Never dimmed: the last notes stay until the next model has its own, or its reason for having no results."""

    def __init__(self, session: Session, view: View) -> None:
        super().__init__(session, view)
        self.notices = NoticeList(folds=True)
        self.notices.remedy_chosen.connect(session.apply)
        self._seen: Sequence[Notice] = ()
        self.setLayout(column(self.notices))

    def leave_out(self, notes: Sequence[Notice]) -> None:
        """Notes on how the file was read need not crowd the results once they have been seen beside the data."""
        self._seen = notes

    def refresh(self) -> None:
        session = self.session
        results, error = [session.result(stage) for stage in self.wanted()], model_error(session)
        if (error or session.result(stages.FIT)) and self.is_new(
            "notes", *results, error, self._seen, *self.view.reads(session.analysis)
        ):
            notices: list[Notice] = []
            if sample := session.value(stages.SAMPLE):
                notices += [each for each in self.view.blocks(self.known) if isinstance(each, Notice)]
                notices += [each for each in reading_notices(sample.table) if each not in self._seen]
            self.notices.show_notices(notices, error)


class MainPage(Page):
    """It stands above the coefficients, which stay in view."""

    is_beside_notes = True

    def __init__(self, session: Session, view: View) -> None:
        super().__init__(session, view)
        self.table = ResultView("Main predictor")
        self.table.keep_within(_MAIN_LINES)
        self.veil = Veil(self)
        self.setLayout(column(self.table))
        self.hide()

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        """Its note would push the plots out of the window, so it waits under the pointer."""
        self.table.setVisible(bool(blocks))
        for table in (each for each in blocks if isinstance(each, ResultTable)):
            self.table.show_table(replace(table, notes=()))
            self.setToolTip(tip(" ".join(table.notes)))


class TablePage(BlockPage):
    def __init__(self, session: Session, view: View) -> None:
        self.main = MainPage(session, *views_at("main"))
        super().__init__(session, view, top=self.main)
        self.table = self.blocks.table()
        self.table.folds_notes = True
        self.table.view.setObjectName("coefficient-table")
        self.table.view.setAccessibleName("Coefficient table")
        self.table.row_chosen.connect(self._put_on_axis)
        self.table.view.verticalScrollBar().valueChanged.connect(self._tell_rows_in_view)

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        super().show_blocks(blocks)
        self._tell_rows_in_view()

    def _tell_rows_in_view(self) -> None:
        view, keys = self.table.view, self.table.table.keys
        first, last = view.rowAt(0), view.rowAt(view.viewport().height() - 1)
        self.session.worker.in_view = tuple(filter(None, keys[max(first, 0) : last + 1 or None]))

    def show_controls(self) -> None:
        main = self.main.view
        self.main.setVisible(main.is_present(self.session.analysis) and main.has_content(self.known))

    def _put_on_axis(self, name: str) -> None:
        if (fit := self.session.value(stages.FIT)) and name in fit.names:
            self.session.edit(edits.put_on_axis(self.session.analysis, fit, name))


class ForestPage(Page):
    def __init__(self, session: Session, view: View) -> None:
        super().__init__(session, view)
        self.plot, self._caption = ForestPlot(), label(role="small", wrap=True)
        self.veil = Veil(self)
        self.setLayout(column((scrolling(self.plot), 1), self._caption))

    @property
    def wanted_height(self) -> int:
        return self.plot.minimumHeight() + self._caption.heightForWidth(self.width()) + 10

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        figure = next((each for each in blocks if isinstance(each, ForestFigure)), None)
        self.plot.setVisible(figure is not None)
        self._caption.setText(figure.caption if figure else "This model has no odds ratios to plot.")
        if figure:
            self.plot.show_figure(figure)

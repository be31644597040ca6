"""A panel that shows one view, and a panel that switches between several."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from estimation.errors import InputError
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views import views_at
from estimation.project.views.view import Place, View
from estimation.report.document import Shown
from gui.panel import Panel
from gui.plots.blocks import BlockView
from gui.session import Session
from gui.widgets.basics import ElidedLabel, allow_view, column, literal, row, switch, tip, tool
from gui.widgets.veil import Veil

Value = TypeVar("Value")
PageKind = TypeVar("PageKind", bound="Page")


class OnScreen:
    """The results that have arrived. It never computes one."""

    on_screen = True

    def __init__(self, session: Session) -> None:
        self._session = session

    @property
    def analysis(self) -> Analysis:
        return self._session.analysis

    def get(self, stage: Stage[Value]) -> Value:
        if not self.has(stage):
            raise LookupError(f"A view draws on a result of “{stage.name}” that it has not asked for.")
        return cast(Value, self._session.so_far(stage))

    def so_far(self, stage: Stage[Value]) -> Value | None:
        return self._session.so_far(stage)

    def has_failed(self, stage: Stage[Any]) -> bool:
        return self._session.error(stage) is not None

    def has(self, stage: Stage[Any]) -> bool:
        result = self._session.result(stage)
        return result.error is None if result else stage.stands_in_early and self._session.so_far(stage) is not None


class Page(Panel):
    """Asks for a view's stages, dims it while they are to come, and hands on its blocks when they are new."""

    veil: Veil
    is_beside_notes = False  # which say why there is no fit

    def __init__(self, session: Session, view: View) -> None:
        super().__init__(session)
        self.view, self.known = view, OnScreen(session)

    def show_view(self) -> None:
        self.show_blocks(list(self.view.blocks(self.known)))

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        raise NotImplementedError

    def show_controls(self) -> None:
        """Called at every change, whether or not there are results."""

    def own_choices(self) -> tuple[object, ...]:
        """What changes the drawing, though it is no part of the analysis."""
        return ()

    def copy(self) -> None:
        """Put the page's table or text on the clipboard."""

    @property
    def can_copy(self) -> bool:
        return False

    def wanted(self) -> Sequence[Stage[Any]]:
        if self.view.why_not(self.session.analysis):
            return ()
        return [*self.view.needs(self.known), *self.view.later(self.known)]

    def refresh(self) -> None:
        session, view = self.session, self.view
        self.show_controls()
        if reason := view.why_not(session.analysis):
            self.veil.cover(reason)
        elif session.unfinished and view.place != "data":
            self.veil.cover(at_once=True)
        elif waiting := next((stage for stage in view.needs(self.known) if not self.known.has(stage)), None):
            is_said = self.is_beside_notes and session.error(waiting) is model_error(session)
            self.cover(self.veil, waiting, say_why=not is_said)
        else:
            self.veil.lift()
            results = [session.result(stage) or session.so_far(stage) for stage in self.wanted()]
            if self.is_new("blocks", *results, *view.reads(session.analysis), *self.own_choices()):
                self.show_view()


def model_error(session: Session) -> InputError | None:
    """Why the model as a whole has no results."""
    return session.error(stages.PROPORTION if session.analysis.is_proportion else stages.FIT)


class BlockPage(Page):
    """The page of any view that needs no layout of its own."""

    def __init__(
        self, session: Session, view: View, controls: QWidget | None = None, top: QWidget | None = None
    ) -> None:
        """`controls` stand with the tables; `top` stands above everything, and is never dimmed."""
        super().__init__(session, view)
        self.blocks = BlockView(controls)
        self.blocks.notices.remedy_chosen.connect(session.apply)
        self.veil = Veil(self.blocks)
        self.setLayout(column(*filter(None, [top]), (self.blocks, 1)))

    @property
    def can_copy(self) -> bool:
        return bool(self.blocks.tables)

    def show_blocks(self, blocks: Sequence[Shown]) -> None:
        self.blocks.show_blocks(blocks)

    def copy(self) -> None:
        self.blocks.table().copy()


class ViewTabs(Panel):
    """All the views of one place. A subclass lays out `title`, `views`, `copy` and `pages`."""

    def __init__(self, session: Session, place: Place, name: str) -> None:
        super().__init__(session)
        self._place = place
        self.title, self.views, self.pages = ElidedLabel(role="heading"), switch(name), QStackedWidget()
        self.copy = tool("Copy the table, for a spreadsheet or a document", self._copy, "copy")
        self.views.currentChanged.connect(self.pages.setCurrentIndex)
        self.views.currentChanged.connect(lambda _: session.advance())

    def add_page(self, title: str, page: QWidget, help: str = "") -> None:
        self.pages.addWidget(page)
        with QSignalBlocker(self.views):
            self.views.setTabToolTip(self.views.addTab(literal(title)), tip(help))

    def add_views(self, own: Mapping[type[View], Callable[[View], Page]]) -> None:
        """`own` makes the pages of the views that have controls or a layout of their own."""
        for view in views_at(self._place):
            make = own.get(type(view))
            self.add_page(view.title, make(view) if make else BlockPage(self.session, view), view.help)

    def under_own_title(self, *controls: QWidget) -> QLayout:
        """For views so many that they would leave the title no room beside them."""
        return column(row((self.title, 1), *controls, self.copy), row(self.views, None), (self.pages, 1), margin=12)

    def show_view(self, kind: type[View]) -> None:
        self.views.setCurrentIndex(self.pages.indexOf(next(each for each in self.all_pages if type(each.view) is kind)))

    def page(self, kind: type[PageKind]) -> PageKind:
        return next(each for each in self.all_pages if isinstance(each, kind))

    @property
    def all_pages(self) -> list[Page]:
        widgets = map(self.pages.widget, range(self.pages.count()))
        return [each for each in widgets if isinstance(each, Page)]

    @property
    def current(self) -> Page | None:
        page = self.pages.currentWidget()
        return page if isinstance(page, Page) else None

    def heading(self) -> str:
        return self.current.view.heading(self.current.known) if self.current else ""

    def refresh(self) -> None:
        for page in self.all_pages:
            # The first view is always there to fall back on, and says for itself why it is empty.
            place, reason = self.pages.indexOf(page), page.view.why_not(self.session.analysis)
            is_listed = page.view.is_present(self.session.analysis) and page.view.has_content(page.known)
            allow_view(self.views, place, not place or (is_listed and not reason))
            if self.views.isTabVisible(place) != is_listed:
                self.views.setTabVisible(place, is_listed)
                self.views.updateGeometry()  # or it keeps its width, and scrolls its first views out of sight
            self.views.setTabToolTip(place, tip(reason or page.view.help))
        if heading := self.heading():
            self.title.setText(heading)
        if self.current:
            self.current.refresh()
        self.copy.setEnabled(bool(self.current and self.current.can_copy))

    def _copy(self) -> None:
        if self.current:
            self.current.copy()

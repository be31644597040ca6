"""The views that hand the model over, and the menu that saves a calculator."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from estimation.project.views.handover import Points
from estimation.project.views.view import View
from gui.page import BlockPage, ViewTabs
from gui.session import Session
from gui.widgets.basics import column, row, tool, with_menu


class HandoverTabs(ViewTabs):
    def __init__(self, session: Session, offer_calculators: Callable[[QMenu], None]) -> None:
        super().__init__(session, "handover", "Form of the model")
        self.add_views({Points: partial(_PointsPage, session)})
        calculator = tool(
            "Save a calculator ▾", help="A workbook or a web page that gives the probability for any case"
        )
        top = row(self.views, with_menu(calculator, offer_calculators), None, self.copy, spacing=14)
        self.setLayout(column(top, (self.pages, 1)))


class _PointsPage(BlockPage):
    def __init__(self, session: Session, view: View) -> None:
        super().__init__(session, view)
        self.blocks.in_a_row = True

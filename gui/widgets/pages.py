"""A preview of pages, one under another."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from gui.paper.page import Page
from gui.theme import colours

_GAP, _LARGEST_SCALE = 10, 2.0


class _Sheets(QWidget):
    pages: Sequence[Page] = ()

    def scale_of(self, page: Page) -> float:
        return min((self.width() - 2 * _GAP) / page.width, _LARGEST_SCALE)

    def fit(self) -> None:
        self.setMinimumHeight(_GAP + round(sum(page.height * self.scale_of(page) + _GAP for page in self.pages)))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        top = float(_GAP)
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), colours().rule)
            for page in self.pages:
                scale = self.scale_of(page)
                box = QRectF((self.width() - scale * page.width) / 2, top, scale * page.width, scale * page.height)
                if box.intersects(QRectF(event.rect())):
                    painter.save()
                    painter.translate(box.topLeft())
                    page.paint(painter, scale)
                    painter.restore()
                top = box.bottom() + _GAP


class PagePreview(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preview")
        self._sheets = _Sheets()
        self.setWidget(self._sheets)
        self.setWidgetResizable(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setMinimumWidth(240)

    @property
    def pages(self) -> Sequence[Page]:
        return self._sheets.pages

    def show_pages(self, pages: Sequence[Page]) -> None:
        self._sheets.pages = pages
        self._sheets.fit()

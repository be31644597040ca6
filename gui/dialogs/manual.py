"""The manual, read from the same Markdown files as the docs folder."""

import re
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextBlockFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

import resources
from gui.widgets.basics import named, row

PAGES = {
    "getting-started": "Getting started",
    "how-it-works": "How it works",
    "files": "Opening data files",
    "preparing": "Preparing data",
    "questions": "One question",
    "missing": "Missing values",
    "designs": "Study designs",
    "inference": "Intervals, tests and comparison",
    "effects": "Probabilities and effects",
    "checks": "Checking a model",
    "prediction": "Prediction models",
    "study": "Simulation studies",
    "reports": "Reports and figures",
    "saving": "Projects and scripts",
    "methods": "Methods and formulas",
    "command-line": "Command line",
    "installing": "Installing",
}
_PICTURE_WIDTH = 720


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Screenshots are made small enough for the page, more smoothly than Qt would do it."""
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture, density = QImage(str(resources.MANUAL / "images" / QUrl(name).fileName())), self.devicePixelRatioF()
        picture = picture.scaledToWidth(round(_PICTURE_WIDTH * density), Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(density)
        return picture


class ManualDialog(QDialog):
    def __init__(self, parent: QWidget, page: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("LogitLab manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.contents = named(QListWidget(), "Pages")
        self.contents.addItems(list(PAGES.values()))
        self.contents.setSpacing(3)
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 24)
        self.text = named(_Page(openLinks=False), "Manual")
        self.text.setMinimumWidth(_PICTURE_WIDTH + 60)
        self.text.document().setDocumentMargin(18)
        self.text.anchorClicked.connect(self._follow)
        self.contents.currentRowChanged.connect(lambda place: self._show(list(PAGES)[place]))
        self.setLayout(row(self.contents, (self.text, 1), margin=9))
        self.resize(1040, 640)
        self._go_to(page)

    def _follow(self, link: QUrl) -> None:
        self._go_to(link.fileName().removesuffix(".md"))
        document = self.text.document()
        for block in map(document.findBlockByNumber, range(document.blockCount())):
            anchor = re.sub(r"[^\w\- ]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and anchor == link.fragment():
                self.text.verticalScrollBar().setValue(round(document.documentLayout().blockBoundingRect(block).top()))

    def _go_to(self, page: str) -> None:
        if page in PAGES:
            self.contents.setCurrentRow(list(PAGES).index(page))

    def _show(self, page: str) -> None:
        self.text.setSource(QUrl.fromLocalFile(resources.MANUAL / f"{page}.md"))
        block = self.text.document().begin()
        while block.isValid():
            if block.blockFormat().headingLevel() > 1:
                spaced = QTextBlockFormat()
                spaced.setTopMargin(18)
                QTextCursor(block).mergeBlockFormat(spaced)
            block = block.next()

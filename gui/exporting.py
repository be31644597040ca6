"""Turning a document into a file. Figures and the PDF need Qt; the other writers are in `estimation`."""

import io
from collections.abc import Callable, Mapping
from html import escape
from pathlib import Path
from typing import BinaryIO

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QFont,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
)

from estimation.data.reading import limits
from estimation.files import replacing
from estimation.progress import report
from estimation.report.document import Document, Picture, Pictures
from estimation.report.figures import Figure
from estimation.report.writers.web import block_html, title_html, write_html
from gui.plots.figures import render
from gui.plots.plot import PRINT_SCALE, png_bytes

_WORKING_MEMORY = 50e6


def draw_figure(figure: Figure) -> QImage:
    _check_memory()
    return render(figure)


def draw_figures(document: Document) -> dict[Figure, QImage]:
    return {figure: draw_figure(figure) for figure in document.figures()}


def _check_memory() -> None:
    """Qt does not report that memory has run out: it leaves a picture blank, or ends the process."""
    limits.check_memory(_WORKING_MEMORY, limits.MORE_MEMORY, "Writing the report")


def write_report(document: Document, images: Mapping[Figure, QImage], path: Path) -> None:
    """Any thread may call this."""
    report("Writing the report")
    suffix = path.suffix.lower()
    _check_memory()
    content = io.BytesIO()  # so that no library meets a full disk half way
    if suffix == ".pdf":
        _print_pdf(document, images, content)
    else:
        pictures = {
            figure: Picture(png_bytes(image), image.width() // PRINT_SCALE, image.height() // PRINT_SCALE)
            for figure, image in images.items()
        }
        _writer(suffix)(document, pictures, content)
    with replacing(path) as stream:
        stream.write(content.getbuffer())


def _writer(suffix: str) -> Callable[[Document, Pictures, BinaryIO], None]:
    """Each writer's library is slow to import."""
    if suffix == ".docx":
        from estimation.report.writers.word import write_word

        return write_word
    if suffix == ".xlsx":
        from estimation.report.writers.excel import write_excel

        return write_excel
    return write_html


def _print_pdf(document: Document, images: Mapping[Figure, QImage], stream: BinaryIO) -> None:
    """Block by block, so that a heading stays with what follows it and a short table is never split."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(document.title)
    writer.setCreator("LogitLab")
    writer.setResolution(96)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(18, 18, 18, 18), QPageLayout.Unit.Millimeter)
    width, height = writer.width(), writer.height() - 24
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette.setColor(QPalette.ColorRole.Text, Qt.GlobalColor.black)

    def laid_out(text: str, figure: Figure | None) -> QTextDocument:
        block = QTextDocument()
        block.documentLayout().setPaintDevice(writer)
        block.setDefaultFont(QFont(block.defaultFont().family(), 9))
        block.setDefaultStyleSheet("p, h1, h2 { margin-top: 0; margin-bottom: 4px; } td, th { font-size: 8pt; }")
        block.setDocumentMargin(0)
        if figure:
            block.addResource(QTextDocument.ResourceType.ImageResource, QUrl("figure"), images[figure])
        block.setHtml(text)
        block.setTextWidth(width)
        return block

    def image(figure: Figure) -> str:
        size = images[figure].size() / PRINT_SCALE
        return f'src="figure" width="{size.width()}" height="{size.height()}"'

    parts: list[tuple[str, Figure | None]] = [(title_html(document), None)]
    for section in document.sections:
        for place, block in enumerate(section.blocks):
            heading = "" if place else f"<h2>{escape(section.title)}</h2>"
            parts.append((heading + block_html(block, image), block if isinstance(block, Figure) else None))
    top, page = 0.0, 1
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.setFont(QFont(painter.font().family(), 8))

        def number_page() -> None:
            painter.drawText(
                QRectF(0, height, width, 24), Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom, str(page)
            )

        for done, (text, figure) in enumerate(parts):
            report("Writing the report", done / len(parts))
            laid = laid_out(text, figure)
            top += 10 * (text.startswith("<h2>") and top > 0)
            sheets, tall = 1, laid.size().height()
            if tall > height:
                laid.setPageSize(QSizeF(width, height))
                sheets = laid.pageCount()
            for sheet in range(sheets):
                if top and top + tall > height:
                    number_page()
                    writer.newPage()
                    top, page = 0, page + 1
                painter.save()
                painter.translate(0, top - sheet * height)
                context.clip = QRectF(0, sheet * height, width, height)
                painter.setClipRect(context.clip)
                laid.documentLayout().draw(painter, context)
                painter.restore()
                top += tall + 10
        number_page()
    stream.write(buffer.data().data())

"""Turning a document into a file. Figures and the PDF need Qt; the other writers are in `estimation`."""

import io
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from estimation import memory
from estimation.files import replacing
from estimation.progress import each_reported, report
from estimation.report.document import Document, Picture, Pictures
from estimation.report.figures import Figure
from estimation.report.writers.web import write_html
from gui.paper.document import Typesetter, page_of, page_size
from gui.paper.figures import pdf_bytes, picture_bytes

_WORKING_MEMORY, _RESOLUTION = 50e6, 300


def write_report(document: Document, path: Path) -> None:
    """Any thread may call this."""
    report("Writing the report")
    memory.check_memory(_WORKING_MEMORY, memory.MORE_MEMORY, "Writing the report")
    document, suffix = replace(document, page=page_size(document.page)), path.suffix.lower()

    def picture(figure: Figure) -> Picture:
        page = page_of(document, figure)
        return Picture(picture_bytes(page, _RESOLUTION), page.width, page.height)

    content = io.BytesIO()  # so that no library meets a full disk half way
    if suffix == ".pdf":
        content.write(pdf_bytes(Typesetter(document).pages(), document.title))
    else:
        figures = list(document.figures())
        _writer(suffix)(
            document, dict(zip(figures, each_reported("Drawing the figures", picture, figures), strict=True)), content
        )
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

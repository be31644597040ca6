"""A figure as a page, and as a file."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QImageWriter, QPageLayout, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from estimation import memory
from estimation.errors import InputError
from estimation.files import replacing
from estimation.progress import report
from estimation.report.figures import Figure, FlowFigure
from estimation.report.looks import POINTS_A_MILLIMETRE, FigureStyle, FigureTexts
from gui.drawing.figures import draw
from gui.paper.flow import flow_page
from gui.paper.page import Page
from gui.paper.sheet import Sheet
from gui.theme import print_colours

FIGURE_KINDS = {"PNG picture": ".png", "TIFF picture": ".tif", "SVG drawing": ".svg", "PDF drawing": ".pdf"}
_MOST_PIXELS = 150_000_000


def drawn_sheet(figure: Figure, style: FigureStyle, texts: FigureTexts) -> Sheet | None:
    """None for a diagram, which has no axes."""
    if isinstance(figure, FlowFigure):
        return None
    height = style.height and style.height * POINTS_A_MILLIMETRE
    sheet = Sheet(style.width * POINTS_A_MILLIMETRE, height, style.text, print_colours(style.black_and_white), texts)
    draw(sheet, figure)
    return sheet


def figure_page(figure: Figure, style: FigureStyle, texts: FigureTexts) -> Page:
    if sheet := drawn_sheet(figure, style, texts):
        return sheet.page()
    assert isinstance(figure, FlowFigure)
    return flow_page(figure, style.width * POINTS_A_MILLIMETRE, style.text, print_colours(True), texts.title)


def image_of(page: Page, resolution: float) -> QImage:
    size = (QSizeF(page.width, page.height) * resolution / 72).toSize()
    if size.width() * size.height() > _MOST_PIXELS:
        raise InputError("That picture would be too large. Choose a lower resolution, or save it as SVG or PDF.")
    # Qt does not report that memory has run out: it leaves a picture blank, or ends the process.
    memory.check_memory(12 * size.width() * size.height(), memory.MORE_MEMORY, "Drawing the figure")
    image = QImage(size, QImage.Format.Format_RGB32)
    image.fill(page.colours.paper)
    with QPainter(image) as painter:
        page.paint(painter, resolution / 72)
    image.setDotsPerMeterX(round(resolution / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.ReadWrite)
    return buffer


def picture_bytes(page: Page, resolution: int, is_tiff: bool = False) -> bytes:
    buffer = _buffer()
    writer = QImageWriter(buffer, b"tiff" if is_tiff else b"png")
    writer.setCompression(1 if is_tiff else 30)  # LZW; or a quick level of PNG's
    if not writer.write(image_of(page, resolution)):
        raise InputError(f"The picture could not be made: {writer.errorString()}.")
    return bytes(buffer.data().data())


def svg_bytes(page: Page, title: str) -> bytes:
    buffer, drawing = _buffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    drawing.setOutputDevice(buffer)
    drawing.setResolution(72)
    drawing.setSize(QSize(round(page.width), round(page.height)))
    drawing.setViewBox(QRectF(0, 0, page.width, page.height))
    drawing.setTitle(title)
    drawing.setDescription("")
    with QPainter(drawing) as painter:
        page.paint(painter)
    return bytes(buffer.data().data())


def pdf_bytes(pages: Sequence[Page], title: str) -> bytes:
    def layout(page: Page) -> QPageLayout:
        size = QPageSize(
            QSizeF(page.width, page.height), QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch
        )
        return QPageLayout(size, QPageLayout.Orientation.Portrait, QMarginsF())

    buffer = _buffer()
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator("LogitLab")
    writer.setResolution(720)
    writer.setPageLayout(layout(pages[0]))
    with QPainter(writer) as painter:
        for place, page in enumerate(pages):
            report("Writing the pages", place / len(pages))
            if place:
                writer.setPageLayout(layout(page))
                writer.newPage()
            page.paint(painter, 10)
    return bytes(buffer.data().data())


def save_figure(figure: Figure, style: FigureStyle, texts: FigureTexts, path: Path) -> None:
    page, suffix, title = figure_page(figure, style, texts), path.suffix.lower(), texts.title or figure.name
    if suffix in (".svg", ".pdf"):
        content = svg_bytes(page, title) if suffix == ".svg" else pdf_bytes([page], title)
    else:
        content = picture_bytes(page, style.resolution, is_tiff=suffix == ".tif")
    with replacing(path) as stream:
        stream.write(content)

"""The diagram of how the rows that were read became those analysed."""

from functools import partial

from PySide6.QtGui import QColor, QPainter

from estimation.report.figures import FlowFigure
from gui.paper.marks import paint_marker
from gui.paper.page import Page, Type
from gui.theme import Colours


def flow_page(figure: FlowFigure, width: float, size: float, colours: Colours, title: str = "") -> Page:
    page, kind, bold, gap = Page(width, 0, colours), Type(size), Type(size, is_bold=True), size * 0.6
    pen, stem = size / 14, 0.25 * width

    def box(text: str, left: float, right: float, top: float, least: int = 0) -> float:
        lines = kind.lines(text, right - left - 2 * gap)
        bottom = max(page.write(lines, kind, (left + right) / 2, top + gap, 0.5), top + gap + least * kind.line) + gap
        for x1, y1, x2, y2 in (
            (left, top, right, top),
            (left, bottom, right, bottom),
            (left, top, left, bottom),
            (right, top, right, bottom),
        ):
            page.stroke(x1, y1, x2, y2, pen)
        return bottom

    def arrow(x1: float, y1: float, x2: float, y2: float) -> None:
        is_down, head = x1 == x2, 0.55 * size
        x, y = x2 - 0.66 * head * (not is_down), y2 - 0.66 * head * is_down
        page.stroke(x1, y1, x, y, pen)
        page.marks.append(partial(_head, x, y, head, "t" if is_down else "t2", colours.ink))

    top = page.write(bold.lines(title, width - 2 * gap), bold, gap, gap)
    for text, removed in figure.stages:
        top = bottom = box(text, gap, 2 * stem - gap, top)
        if removed:
            top = box(removed, 1.6 * stem, width - gap, bottom + 1.5 * gap) + 1.5 * gap
            arrow(stem, (bottom + top) / 2, 1.6 * stem, (bottom + top) / 2)
            arrow(stem, bottom, stem, top)
    if figure.groups:
        each, bar = (width - gap) / len(figure.groups), top + 2 * gap
        middles = [gap / 2 + (place + 0.5) * each for place in range(len(figure.groups))]
        tallest = max(len(kind.lines(text, each - 3 * gap)) for text in figure.groups)
        page.stroke(stem, top, stem, bar, pen)
        page.stroke(min(stem, middles[0]), bar, middles[-1], bar, pen)
        for text, middle in zip(figure.groups, middles, strict=True):
            arrow(middle, bar, middle, bar + 2.5 * gap)
            top = box(text, middle - (each - gap) / 2, middle + (each - gap) / 2, bar + 2.5 * gap, tallest)
    page.height = top + gap
    return page


def _head(x: float, y: float, size: float, symbol: str, colour: QColor, painter: QPainter) -> None:
    paint_marker(painter, x, y, size, symbol, colour)

"""A page: text and marks at fixed places, in points, which can be painted on anything."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QTransform

from estimation.report.layout import Measure, lines_of
from gui.theme import Colours

LEADING = 1.25
_FAMILIES = ["Arial", "Helvetica", "Liberation Sans"]
_FONT_PIXELS = 100  # text is set at this size and scaled, so that its widths are the same on every device
_BASELINE = 0.96


def _font(is_bold: bool) -> QFont:
    font = QFont()
    font.setFamilies(_FAMILIES)
    font.setPixelSize(_FONT_PIXELS)
    font.setBold(is_bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setKerning(False)
    return font


class Type:
    """A size and weight of text. It belongs to the thread that made it."""

    def __init__(self, size: float, is_bold: bool = False) -> None:
        self.size, self.is_bold, self.line = size, is_bold, LEADING * size
        metrics = QFontMetricsF(_font(is_bold))
        self.measure: Measure = lru_cache(4096)(lambda text: metrics.horizontalAdvance(text) / _FONT_PIXELS)

    def width(self, text: str) -> float:
        return self.size * self.measure(text)

    def lines(self, text: str, width: float) -> list[str]:
        return (
            [line for part in text.split("\n") for line in lines_of(part, self.measure, width / self.size)]
            if text
            else []
        )

    def widest(self, lines: Sequence[str]) -> float:
        return max(map(self.width, lines), default=0)


@dataclass(frozen=True)
class Label:
    text: str
    box: QRectF
    size: float
    is_bold: bool
    colour: QColor
    is_turned: bool = False  # to read upwards


class Page:
    def __init__(self, width: float, height: float, colours: Colours) -> None:
        self.width, self.height, self.colours = width, height, colours
        self.marks: list[Callable[[QPainter], object]] = []
        self.labels: list[Label] = []

    def write(
        self, lines: Sequence[str], kind: Type, x: float, top: float, side: float = 0, colour: QColor | None = None
    ) -> float:
        """`side` is 0 for lines that start at x, 1 for those that end there, and ½ to centre them. Gives the bottom."""
        for text in lines:
            box = QRectF(x - side * kind.width(text), top, kind.width(text), kind.line)
            self.labels += [Label(text, box, kind.size, kind.is_bold, colour or self.colours.ink)] * bool(text)
            top += kind.line
        return top

    def write_upwards(self, lines: Sequence[str], kind: Type, left: float, middle: float) -> None:
        for place, text in enumerate(lines):
            box = QRectF(left + place * kind.line, middle - kind.width(text) / 2, kind.line, kind.width(text))
            self.labels.append(Label(text, box, kind.size, kind.is_bold, self.colours.ink, is_turned=True))

    def stroke(self, x1: float, y1: float, x2: float, y2: float, width: float = 0.5) -> None:
        self.marks.append(
            partial(_stroke, QLineF(x1, y1, x2, y2), QPen(self.colours.ink, width, c=Qt.PenCapStyle.SquareCap))
        )

    def place(self, other: "Page", left: float, top: float, scale: float = 1) -> None:
        move = QTransform.fromTranslate(left, top).scale(scale, scale)

        def paint(painter: QPainter) -> None:
            painter.setTransform(move, combine=True)
            other._paint_marks(painter)

        self.marks.append(paint)
        self.labels += [replace(each, box=move.mapRect(each.box), size=scale * each.size) for each in other.labels]

    def _paint_marks(self, painter: QPainter) -> None:
        for mark in self.marks:
            painter.save()
            mark(painter)
            painter.restore()

    def paint(self, painter: QPainter, scale: float = 1) -> None:
        hints, fonts = QPainter.RenderHint, {is_bold: _font(is_bold) for is_bold in (False, True)}
        painter.save()
        painter.setRenderHints(
            hints.Antialiasing | hints.TextAntialiasing | hints.SmoothPixmapTransform | hints.LosslessImageRendering
        )
        painter.scale(scale, scale)
        painter.fillRect(QRectF(0, 0, self.width, self.height), self.colours.paper)
        self._paint_marks(painter)
        whole = painter.transform()
        for label in self.labels:
            painter.setTransform(whole)
            painter.translate(label.box.bottomLeft() if label.is_turned else label.box.topLeft())
            painter.rotate(-90 * label.is_turned)
            painter.scale(label.size / _FONT_PIXELS, label.size / _FONT_PIXELS)
            painter.setFont(fonts[label.is_bold])
            painter.setPen(label.colour)
            painter.drawText(QPointF(0, _BASELINE * _FONT_PIXELS), label.text)
        painter.restore()


def _stroke(line: QLineF, pen: QPen, painter: QPainter) -> None:
    painter.setPen(pen)
    painter.drawLine(line)

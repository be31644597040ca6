"""How a result table's cells are drawn: indented labels, numbers that line up, and the strip of odds ratios."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QModelIndex, QObject, QPersistentModelIndex, QPointF, QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QApplication, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from estimation.report.table import ResultTable
from gui.theme import colours, mixed
from gui.widgets.text import wrapped

MARGIN, INDENT, MOST_LINES = 7, 16, 4
EMPTY = ResultTable("", (), ())

_NUMBER = r"([<>] |\()?[−+]?([\d,]+|∞)"
_ONE_OR_TWO = re.compile(rf"(?P<a>{_NUMBER})(?P<b>\.\d+[%*)]*|%|)((?P<c> to )(?P<d>{_NUMBER})(?P<e>\.\d+%?|%|))?")
_FRACTION = re.compile(r"(?P<a>[\d,]+)(?P<b>/[\d,]+)")
_LEFT, _RIGHT = (
    int(Qt.AlignmentFlag.AlignVCenter | side | Qt.TextFlag.TextDontClip)
    for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_REACHES = (1.1, 1.25, 1.5, 2, 3, 5, 10, 20, 30, 50, 100)


@lru_cache(maxsize=2**15)
def _pieces(text: str) -> tuple[str, ...] | None:
    """Before and from the decimal point; for an interval, then “to” and the same of its upper end."""
    match = _ONE_OR_TWO.fullmatch(text) or _FRACTION.fullmatch(text)
    return tuple(match.groupdict().get(name) or "" for name in "abcde") if match else None


@dataclass(frozen=True)
class ColumnShape:
    pieces: tuple[int, ...]  # the width of each
    width: int
    aligned: frozenset[tuple[str, ...]]  # the pieces of the cells that line up


def column_shape(table: ResultTable, place: int, font: QFont) -> ColumnShape:
    texts, advance = (
        [row[place].text for at, row in enumerate(table.rows) if table.look(at).kind != "heading"],
        QFontMetrics(font).horizontalAdvance,
    )

    def widest(some: list[str]) -> int:
        return max(map(advance, sorted(some, key=len)[-5:]), default=0)

    split = [each for each in map(_pieces, texts) if each] if table.headings[place].numeric else []
    # One number with many decimals must not pull all the others apart.
    usual = sorted(max(len(each[1]), len(each[4])) for each in split)[len(split) // 2] if split else 0
    split = [each for each in split if max(len(each[1].rstrip("*")), len(each[4])) <= usual + 1]
    if len({(each[1].endswith("%"), each[2]) for each in split}) > 1:  # figures of several kinds
        split = []
    pieces = tuple(widest(list(each)) for each in zip(*split, strict=True))
    whole = widest(texts) * 11 // 10 + INDENT if table.looks and not place else widest(texts)  # some are bold
    return ColumnShape(pieces, max(sum(pieces), whole) + 2 * MARGIN, frozenset(split))


def strip_reach(table: ResultTable) -> float | None:
    """The ratio at the strip's right end; the left end is its inverse. None if the table has no strip."""
    sizes = [abs(math.log(end)) for look in table.looks for end in look.ratio or () if 0 < end < math.inf]
    return next((each for each in _REACHES if math.log(each) >= max(sizes)), _REACHES[-1]) if any(sizes) else None


@lru_cache(maxsize=1)
def _tints(palette_key: int) -> tuple[QColor, QColor, QColor, QColor]:
    shades = colours()
    return shades.ink, shades.muted, mixed(shades.paper, shades.ink, 0.08), mixed(shades.paper, shades.accent, 0.16)


class Cells(QStyledItemDelegate):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table, self._has_groups = EMPTY, False
        self.reach: float | None = None
        self.shapes: list[ColumnShape] = []

    def take_up(self, table: ResultTable, font: QFont) -> None:
        self.table, self.reach = table, strip_reach(table)
        self._has_groups = any(each.kind == "heading" for each in table.looks)
        self.shapes = [column_shape(table, place, font) for place in range(len(table.headings))]

    def font_of(self, row: int, place: int, font: QFont) -> QFont:
        """In a table with groups, whatever names a predictor is heavier."""
        own = QFont(font)
        if self._has_groups and not place and self.table.look(row).kind != "member":
            own.setWeight(QFont.Weight.DemiBold)
        return own

    def lines_of(self, row: int, place: int, font: QFont, width: int) -> list[str]:
        room = width - 2 * MARGIN - self._indent(row, place)
        return wrapped(self.table.rows[row][place].text, QFontMetrics(self.font_of(row, place, font)), room, MOST_LINES)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        row, place, box = index.row(), index.column(), option.rect
        ink, muted, hairline, selection = _tints(QApplication.palette().cacheKey())
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, selection)
        if row and self.table.look(row).kind in ("plain", "heading"):
            painter.fillRect(box.left(), box.top(), box.width(), 1, hairline)
        painter.setPen(muted if place and self.table.look(row).ratio == (1, 1, 1) else ink)
        inner = box.adjusted(MARGIN + self._indent(row, place), 0, -MARGIN, 0)
        if place == len(self.table.headings):
            self._strip(painter, inner, self.table.look(row).ratio)
        elif self.table.headings[place].numeric:
            self._number(painter, inner, self.table.rows[row][place].text, self.shapes[place])
        else:
            painter.setFont(self.font_of(row, place, option.font))
            text = "\n".join(self.lines_of(row, place, option.font, box.width()))
            painter.drawText(inner, _LEFT, text)
        painter.restore()

    def _indent(self, row: int, place: int) -> int:
        return INDENT if not place and self.table.look(row).kind == "member" else 0

    def _number(self, painter: QPainter, box: QRect, text: str, shape: ColumnShape) -> None:
        pieces = _pieces(text)
        if pieces is None or pieces not in shape.aligned:
            painter.drawText(box, _RIGHT, text)
            return
        start, top, height = box.right() + 1 - sum(shape.pieces), box.top(), box.height()
        for piece, width, side in zip(pieces, shape.pieces, (_RIGHT, _LEFT, _LEFT, _RIGHT, _LEFT), strict=True):
            if piece:
                painter.drawText(start, top, width, height, side, piece)
            start += width

    def _strip(self, painter: QPainter, box: QRect, ratio: tuple[float, float, float] | None) -> None:
        shades, centre, reach = colours(), box.toRectF().center(), self.reach or 2
        painter.fillRect(round(centre.x()), box.top(), 1, box.height(), mixed(shades.paper, shades.ink, 0.3))
        if ratio is None:
            return

        def point(value: float) -> QPointF:
            share = math.log(min(max(value, 1 / reach), reach)) / math.log(reach)
            return QPointF(centre.x() + 0.5 + share * (box.width() / 2 - MARGIN), centre.y())

        estimate, low, high = ratio
        colour = shades.muted if low == high else shades.accent
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, 1.8, c=Qt.PenCapStyle.RoundCap))
        if low < high:
            painter.drawLine(point(low), point(high))
            for end, side in ((low, 4), (high, -4)):
                if not 1 / reach <= end <= reach:  # an arrowhead says that it goes on
                    painter.drawPolyline([point(end) + QPointF(side, -3), point(end), point(end) + QPointF(side, 3)])
        if 1 / reach <= estimate <= reach:
            painter.setBrush(shades.paper if low == high else colour)
            painter.drawEllipse(point(estimate), 2.6, 2.6)

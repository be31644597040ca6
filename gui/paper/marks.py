"""Lines, markers and areas, kept in the data's units until the plot's place on the page is known."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from estimation.values import Floats
from gui.drawing.canvas import LINE_SIGNS, MARKER_SIGNS, SOLID, look_of
from gui.theme import Colours, faded

Place = Callable[[ArrayLike, ArrayLike], tuple[Floats, Floats]]
_CORNERS = {
    "s": (4, 45, 0.6),
    "d": (4, 0, 0.62),
    "t1": (3, -90, 0.66),
    "t": (3, 90, 0.66),
    "t2": (3, 0, 0.66),
    "t3": (3, 180, 0.66),
}
_FAR = 1e300


def polygon(x: ArrayLike, y: ArrayLike) -> QPolygonF:
    return QPolygonF([QPointF(*point) for point in zip(np.asarray(x).tolist(), np.asarray(y).tolist(), strict=True)])


def paint_marker(painter: QPainter, x: float, y: float, size: float, symbol: str, colour: QColor) -> None:
    painter.setPen(QPen(colour, size / 6) if symbol == "ring" else QPen(Qt.PenStyle.NoPen))
    painter.setBrush(Qt.BrushStyle.NoBrush if symbol == "ring" else colour)
    if symbol in ("o", "ring"):
        painter.drawEllipse(QPointF(x, y), size * 0.46, size * 0.46)
        return
    count, turn, reach = _CORNERS.get(symbol, (10, -90, 0.7))
    angles = np.radians(turn + 360 * np.arange(count) / count)
    radii = size * reach * (np.tile([1, 0.45], 5) if symbol == "star" else 1)
    painter.drawPolygon(polygon(x + radii * np.cos(angles), y + radii * np.sin(angles)))


def paint_sign(sign: str, colour: QColor, box: QRectF, unit: float, painter: QPainter) -> None:
    """A sample of what a key's sign stands for."""
    middle = box.center()
    upright = {"┃": SOLID, "┆": LINE_SIGNS["╍"]}
    for place, each in enumerate(sign):
        if each == "▇":
            painter.fillRect(
                box.adjusted(box.width() / 4, box.height() / 5, -box.width() / 4, -box.height() / 5), colour
            )
        elif each in upright:
            painter.setPen(QPen(colour, 1.4 * unit, upright[each], Qt.PenCapStyle.FlatCap))
            painter.drawLine(QPointF(middle.x(), box.top()), QPointF(middle.x(), box.bottom()))
        elif each in (*LINE_SIGNS, "─"):
            painter.setPen(
                QPen(colour, unit * (1 if each == "─" else 1.8), LINE_SIGNS.get(each, SOLID), Qt.PenCapStyle.FlatCap)
            )
            painter.drawLine(QPointF(box.left(), middle.y()), QPointF(box.right(), middle.y()))
        else:
            x = middle.x() + (place - 0.5) * box.width() / 2 * (sign == "◀▶")
            paint_marker(
                painter, x, middle.y(), 8 * unit, "ring" if each == "○" else MARKER_SIGNS.get(each, "o"), colour
            )


def shaded_image(shares: Floats, stops: Sequence[QColor]) -> QImage:
    """`shares` run from 0 to 1, in rows from the top."""
    channels = np.array([(each.red(), each.green(), each.blue(), 255) for each in stops]).T
    pixels = (
        np.stack([np.interp(shares, np.linspace(0, 1, len(stops)), each) for each in channels], -1)
        .round()
        .astype(np.uint8)
    )
    return QImage(pixels.tobytes(), shares.shape[1], shares.shape[0], QImage.Format.Format_RGBX8888).copy()


class Marks:
    """`unit` is the size in points of what would be a pixel on the screen."""

    def __init__(self, colours: Colours, unit: float) -> None:
        self.colours, self.unit = colours, unit
        self.drawn: list[Callable[[QPainter, Place], None]] = []

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: QColor,
        width: float = 1.6,
        style: Qt.PenStyle = SOLID,
        pairs: bool = False,
    ) -> None:
        def paint(painter: QPainter, place: Place) -> None:
            points = np.array(place(x, y))
            is_gap = np.isnan(points).any(axis=0)
            cuts = np.arange(2, len(is_gap), 2) if pairs else np.flatnonzero(is_gap)
            painter.setPen(QPen(colour, width * self.unit, style, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin))
            for part in np.split(points, cuts, axis=1):
                drawn = polygon(*part[:, ~np.isnan(part).any(axis=0)])
                if not drawn.boundingRect().isNull():  # a line of no length makes a faulty PDF
                    painter.drawPolyline(drawn)

        self.drawn.append(paint)

    def points(self, x: ArrayLike, y: ArrayLike, colour: QColor, size: float = 7, symbol: str = "o") -> None:
        def paint(painter: QPainter, place: Place) -> None:
            for across, up in np.array(place(x, y)).T[np.isfinite(x) & np.isfinite(y)].tolist():
                paint_marker(painter, across, up, size * self.unit, symbol, colour)

        self.drawn.append(paint)

    def rings(self, x: ArrayLike, y: ArrayLike, colour: QColor) -> None:
        self.points(x, y, colour, 7, "ring")

    def rule(
        self, at: float, colour: QColor, vertical: bool = True, width: float = 1.2, style: Qt.PenStyle = SOLID
    ) -> None:
        across, along = [at, at], [-_FAR, _FAR]
        self.line(across if vertical else along, along if vertical else across, colour, width, style)

    def area(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: QColor, opacity: float = 0.2) -> None:
        along, lower, upper = np.broadcast_arrays(np.asarray(x, float), low, high)

        def paint(painter: QPainter, place: Place) -> None:
            points = np.array(place(np.r_[along, along[::-1]], np.r_[lower, upper[::-1]]))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(colour, opacity))
            if (drawn := polygon(*points[:, ~np.isnan(points).any(axis=0)])).size() > 2:
                painter.drawPolygon(drawn)

        self.drawn.append(paint)

    def bars(self, counts: Floats, edges: Floats, place: int, opacity: float) -> None:
        look, tops = look_of(self.colours, place), np.r_[0, counts.repeat(2), 0]
        if self.colours.is_grey and place:
            self.line(edges.repeat(2), tops, look.colour, 1.6, look.style)
        else:
            self.area(edges.repeat(2), 0, tops, look.colour, opacity / (1 + self.colours.is_grey))

    def picture(self, image: QImage, x: Floats, y: Floats) -> None:
        """With the centres of its pixels at these places."""
        ends = [(each[0] - (each[1] - each[0]) / 2, each[-1] + (each[1] - each[0]) / 2) for each in (x, y)]
        smooth = image.scaled(image.size() * 8, mode=Qt.TransformationMode.SmoothTransformation)

        def paint(painter: QPainter, place: Place) -> None:
            (left, right), (bottom, top) = place(*ends)
            painter.drawImage(QRectF(QPointF(left, top), QPointF(right, bottom)), smooth)

        self.drawn.append(paint)

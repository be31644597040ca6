"""An axis whose title is plain text that wraps, and whose numbers never run into each other."""

import html
import math
from collections.abc import Mapping, Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QPainter,
)

from gui.drawing.ticks import tick_texts
from gui.widgets.text import wrapped


class Axis(pg.AxisItem):  # type: ignore[misc]
    suffix = ""
    indents: Mapping[str, int] = {}
    _title, _colour, _shown = "", "", ("", "")

    def show_title(self, title: str, colour: QColor) -> None:
        self._title, self._colour = " ".join(title.split()), colour.name()
        self._fit_title()

    def setTicks(self, ticks: object) -> None:
        """Laying out an axis takes longer than drawing a curve, so it is done only for a change."""
        if ticks != self._tickLevels:
            super().setTicks(ticks)

    def resizeEvent(self, event: object = None) -> None:
        self._fit_title()
        super().resizeEvent(event)

    def _fit_title(self) -> None:
        """A title may overhang its axis a little, into the plot's margins."""
        if not self._colour:
            return
        length = self.size().width() + 24 if self.orientation == "bottom" else self.size().height() + 12
        text = "\n".join(wrapped(self._title, QFontMetrics(self.label.font()), max(length, 60), 2))
        if (text, self._colour) != self._shown:
            self._shown = (text, self._colour)
            self.setLabel(html.escape(text).replace("\n", "<br>"), color=self._colour)
            self.showLabel(bool(text))
            super().resizeEvent()  # the only place where pyqtgraph centres a title

    def drawPicture(self, painter: QPainter, axis: Any, ticks: Any, texts: Any) -> None:
        """A list of names stands flush left, with members indented under their headings."""
        super().drawPicture(painter, axis, ticks, [] if self.indents else texts)
        flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
        for box, _, text in texts if self.indents else ():
            painter.drawText(QRectF(QPointF(self.indents.get(text, 0), box.top()), box.size()), flags, text)

    def _updateWidth(self) -> None:
        super()._updateWidth()
        if "\n" in self._shown[0] and self.fixedWidth is None:  # pyqtgraph leaves too little for a second line
            width = self.maximumWidth() + 6
            self.setMaximumWidth(width)
            self.setMinimumWidth(width)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        """pyqtgraph lets the numbers of a short axis run into each other."""
        levels: list[tuple[float, list[float]]] = super().tickValues(low, high, size)[:1]
        if not levels or not levels[0][1] or low == high:
            return levels
        (spacing, values), metrics = levels[0], QFontMetrics(self.label.font())
        needed = metrics.height()
        if self.orientation == "bottom":
            needed = max(map(metrics.horizontalAdvance, self.tickStrings(values, 1, spacing))) + 6
        every = math.ceil(needed * abs(high - low) / (spacing * max(size, 1)))
        kept = [value for value in values if round(value / spacing) % every == 0]
        return [(spacing, kept or values[:1])]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return tick_texts(values, spacing, self.suffix)

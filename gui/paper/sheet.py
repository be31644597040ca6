"""A figure laid out for paper. Every label is measured and wrapped, and the figure grows until all of them fit."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from estimation.report.layout import longest_word
from estimation.report.looks import FigureTexts
from estimation.report.numbers import short
from estimation.values import Floats, Interval
from gui.drawing.canvas import RowKind, Side
from gui.drawing.ticks import Ticks, apart, log_ticks, tick_texts
from gui.paper.marks import Marks, paint_sign, shaded_image
from gui.paper.page import Page, Type
from gui.theme import Colours

_USUAL_SHAPE, _FEWEST_LINES, _MOST_ROWS = 0.6, 8, 60
_NAMES_SHARE, _LEAST_PLOT_SHARE = 0.42, 0.26


class Sheet(Marks):
    is_page = True

    def __init__(self, width: float, height: float | None, size: float, colours: Colours, texts: FigureTexts) -> None:
        super().__init__(colours, size / 15)
        self._width, self._height, self._texts, self._gap = width, height, texts, size / 2
        self._plain, self._bold = Type(size), Type(size, is_bold=True)
        self.begin("", "")

    def begin(self, x_title: str, y_title: str, x_suffix: str = "", y_suffix: str = "") -> None:
        self.drawn.clear()
        self.titles, self._suffixes = {"bottom": x_title, "left": y_title}, {"bottom": x_suffix, "left": y_suffix}
        self.keys: list[tuple[str, QColor, str]] = []
        self.ranges: dict[Side, Interval] = {}
        self.in_powers: Side | None = None
        self._ticks: dict[Side, Ticks] = {}
        self._rows: list[tuple[list[str], RowKind]] = []
        self._columns: dict[str, Sequence[str]] = {}
        self._notes: list[tuple[float, float, str, tuple[float, float]]] = []
        self._scale: tuple[float, Sequence[QColor], str] | None = None

    def finish(self, x_range: Interval, y_range: Interval, padding: float = 0.03) -> None:
        usual: dict[Side, Interval] = {"bottom": x_range, "left": y_range}
        for side, (low, high) in usual.items():
            extra = (padding * (high - low) if high > low else abs(low) / 10 or 1) * (
                side == "bottom" or not self._rows
            )
            self.ranges[side] = (side != self.in_powers and self._chosen(side)) or (low - extra, high + extra)

    def is_numbered(self, side: Side) -> bool:
        return side not in self._ticks and not (side == "left" and self._rows)

    def key(self, symbol: str, colour: QColor, text: str) -> None:
        self.keys.append((symbol, colour, text))

    def text(self, x: float, y: float, text: str, colour: QColor, anchor: tuple[float, float] = (0.5, 0.5)) -> None:
        self._notes.append((x, y, text, anchor))

    def ticks(self, side: Side, ticks: Sequence[tuple[float, str]]) -> None:
        self._ticks[side] = list(ticks)

    def as_powers(self, side: Side, usual: Interval) -> Interval:
        self.in_powers, chosen = side, self._chosen(side)
        return (float(np.log10(chosen[0])), float(np.log10(chosen[1]))) if chosen and chosen[0] > 0 else usual

    def shade(self, x: Floats, y: Floats, depths: Floats, deepest: float, stops: Sequence[QColor], title: str) -> None:
        self._scale = deepest, stops, title
        self.picture(shaded_image(1 - np.nan_to_num(depths.T[::-1] / deepest, nan=1), stops), x, y)

    def room_for(self, names: Sequence[str]) -> Literal["below", "beside", "none"]:
        each = 0.9 * (self._width - 7 * self._plain.line) / len(names)
        return (
            "below"
            if self._plain.widest(names) + self._gap <= each
            else "beside"
            if len(names) <= _MOST_ROWS
            else "none"
        )

    def name_rows(
        self, names: Sequence[str], kinds: Sequence[RowKind] = (), columns: Mapping[str, Sequence[str]] | None = None
    ) -> tuple[Floats, Interval]:
        """Where the columns would squeeze the plot, the first of them goes under the names."""
        self._columns, kind = dict(columns or {}), self._plain
        while self._columns and self._columns_width > (1 - _LEAST_PLOT_SHARE - 0.27) * self._width:
            first = self._columns.pop(next(iter(self._columns)))
            names = [f"{name}\n{text}" if text else name for name, text in zip(names, first, strict=True)]
        room = min(
            _NAMES_SHARE * self._width, (1 - _LEAST_PLOT_SHARE) * self._width - self._columns_width - 2 * kind.line
        )
        plain: list[RowKind] = ["plain"] * len(names)
        self._rows = [
            (self._type_of(own).lines(name, room - kind.size * (own == "member")) or [""], own)
            for name, own in zip(names, kinds or plain, strict=True)
        ]
        return -np.arange(len(names), dtype=float), (0.5 - len(names), 0.5)

    def page(self) -> Page:
        page, kind, gap = Page(self._width, 0, self.colours), self._plain, self._gap
        given = {"bottom": self._texts.x_title, "left": self._texts.y_title}
        x_title, y_title = (self.titles[side] if text is None else text for side, text in given.items())
        top = self._add_keys(
            page, page.write(self._bold.lines(self._texts.title, self._width - 2 * gap), self._bold, gap, gap)
        )
        x_lines = kind.lines(x_title, self._width - 2 * gap)
        below = (1 + len(x_lines)) * kind.line + 3 * gap
        height = self._plot_height(top + below)
        y_lines = kind.lines(y_title, height)
        if len(y_lines) > 2 or self._rows or longest_word(y_title, kind.width) > height:  # it reads better level
            top, y_lines = page.write(kind.lines(y_title, self._width - 2 * gap), kind, gap, top), []
            height = self._plot_height(top + below)
        top = self._add_headings(page, top) + (gap if self._rows else kind.line * 0.7)
        y_ticks = [] if self._rows else self._numbers("left", height, lambda _: kind.line * 1.3)
        left = (
            gap
            + len(y_lines) * kind.line
            + 2 * gap
            + (self._names_width if self._rows else kind.widest([text for _, text in y_ticks]))
        )
        right = self._columns_width or self._scale_width(height) or 2 * kind.size
        box = QRectF(left, top, max(self._width - left - right - gap, kind.size), height)
        place = partial(self._place, box)
        page.marks.append(partial(self._paint, box))
        page.write_upwards(y_lines, kind, gap, box.center().y())
        self._add_axes(page, box, y_ticks)
        self._add_rows(page, box)
        self._add_scale(page, box)
        for x, y, text, anchor in self._notes:
            lines, ((across,), (up,)) = kind.lines(text, 0.45 * box.width()), place([x], [y])
            wide, tall = kind.widest(lines), len(lines) * kind.line
            corner = np.clip(
                [across - anchor[0] * wide, up - anchor[1] * tall],
                [box.left(), box.top()],
                [box.right() - wide, box.bottom() - tall],
            )
            page.write(lines, kind, corner[0], corner[1], colour=self.colours.muted)
        half = kind.widest(x_lines) / 2 + gap
        middle = min(max(box.center().x(), half), self._width - half)
        page.height = max(
            page.write(x_lines, kind, middle, box.bottom() + kind.line + 1.5 * gap, 0.5) + gap, self._height or 0
        )
        return page

    def _chosen(self, side: Side) -> Interval | None:
        ends = self._texts.x_range if side == "bottom" else self._texts.y_range
        return ends if ends and ends[0] < ends[1] and self.is_numbered(side) else None

    def _type_of(self, row: RowKind) -> Type:
        return self._bold if row == "heading" else self._plain

    @property
    def _row_heights(self) -> Floats:
        return np.array([(len(lines) + 0.3) * self._plain.line for lines, _ in self._rows])

    @property
    def _names_width(self) -> float:
        return max(self._type_of(own).widest(lines) + self._plain.size * (own == "member") for lines, own in self._rows)

    def _column_width(self, heading: str) -> float:
        return max(self._plain.widest(self._columns[heading]), longest_word(heading, self._bold.width)) + 2 * self._gap

    @property
    def _columns_width(self) -> float:
        return sum(map(self._column_width, self._columns))

    def _plot_height(self, around: float) -> float:
        around += self._plain.line * (0.7 + 2 * bool(self._columns))
        if not self._rows:
            return max(
                (self._height or _USUAL_SHAPE * self._width + around / 2) - around, _FEWEST_LINES * self._plain.line
            )
        needed = float(self._row_heights.sum()) * (1 if self._columns else max(1.5, 0.5 * len(self.keys)))
        return max(needed, (self._height or 0) - around, 3 * self._plain.line)

    def _place(self, box: QRectF, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """Each row has its own scale, by its height. What lies far outside is brought within the painter's reach."""
        shares = []
        for values, (low, high) in zip((x, y), self.ranges.values(), strict=True):
            with np.errstate(over="ignore"):
                shares.append(((np.asarray(values, float) - low) / (high - low)).clip(-20, 21))
        across, down = shares[0], 1 - shares[1]
        if self._rows:
            edges = np.r_[0, self._row_heights.cumsum()]
            down = np.interp(down, np.linspace(0, 1, len(edges)), edges / edges[-1])
        return box.left() + across * box.width(), box.top() + down * box.height()

    def _paint(self, box: QRectF, painter: QPainter) -> None:
        painter.setClipRect(box)
        for mark in self.drawn:
            mark(painter, partial(self._place, box))

    def _numbers(self, side: Side, length: float, size: Callable[[str], float]) -> Ticks:
        (low, high), ticks = self.ranges[side], self._ticks.get(side)
        scale, slack = length / (high - low), 1e-9 * (high - low)
        if ticks is None and side != self.in_powers:
            first = 10.0 ** np.floor(np.log10((high - low) / 9))
            for step in (first * each for each in (1, 2, 5, 10, 20, 50, 100)):
                values = (np.arange(np.ceil(low / step - 1e-9), high / step + 1e-9) * step).tolist()
                ticks = list(zip(values, tick_texts(values, step, self._suffixes[side]), strict=True))
                if len(ticks) <= 9 and all(1.3 * size(f"{text} ") < step * scale for _, text in ticks):
                    break
        return apart(
            [
                each
                for each in (log_ticks(low, high) if ticks is None else ticks)
                if low - slack <= each[0] <= high + slack
            ],
            scale,
            size,
        )

    def _add_keys(self, page: Page, top: float) -> float:
        kind, gap = self._plain, self._gap
        x, bottom, sample = gap, top, 2.2 * kind.size
        for sign, colour, text in self.keys:
            lines = kind.lines(text, self._width - 3 * gap - sample)
            if x > gap and x + sample + 2 * gap + kind.widest(lines) > self._width:
                x, top = gap, bottom
            page.marks.append(partial(paint_sign, sign, colour, QRectF(x, top, sample, kind.line), self.unit))
            bottom = max(bottom, page.write(lines, kind, x + sample + gap, top))
            x += sample + 3.5 * gap + kind.widest(lines)
        return bottom + gap / 2

    def _add_headings(self, page: Page, top: float) -> float:
        x, kind = self._width - self._gap - self._columns_width, self._bold
        every = [kind.lines(heading, self._column_width(heading) - 2 * self._gap) for heading in self._columns]
        bottom = top + max(map(len, every), default=0) * kind.line
        for heading, lines in zip(self._columns, every, strict=True):
            x += self._column_width(heading)
            page.write(lines, kind, x, bottom - len(lines) * kind.line, 1)
        return bottom

    def _add_axes(self, page: Page, box: QRectF, y_ticks: Ticks) -> None:
        kind, gap, pen = self._plain, self._gap, self.unit
        page.stroke(box.left(), box.bottom(), box.right(), box.bottom(), pen)
        if not self._columns:
            page.stroke(box.left(), box.top(), box.left(), box.bottom(), pen)
        for value, text in self._numbers("bottom", box.width(), kind.width):
            (x,), _ = self._place(box, [value], [0])
            page.stroke(x, box.bottom(), x, box.bottom() + gap * 0.6, pen)
            if kind.width(text) / 2 <= min(x, self._width - x):
                page.write([text], kind, x, box.bottom() + gap * 1.3, 0.5)
        for value, text in y_ticks:
            _, (y,) = self._place(box, [0], [value])
            page.stroke(box.left() - gap * 0.6, y, box.left(), y, pen)
            page.write([text], kind, box.left() - gap, y - kind.line / 2, 1)

    def _add_rows(self, page: Page, box: QRectF) -> None:
        if not self._rows:
            return
        _, middles = self._place(box, [0], -np.arange(len(self._rows)))
        for row, ((lines, own), middle) in enumerate(zip(self._rows, middles, strict=True)):
            kind, x = self._type_of(own), self._width - self._gap - self._columns_width
            page.write(lines, kind, self._gap + kind.size * (own == "member"), middle - len(lines) * kind.line / 2)
            for heading, texts in self._columns.items():
                x += self._column_width(heading)
                page.write([texts[row]], self._plain, x, middle - kind.line / 2, 1)

    def _scale_ticks(self) -> dict[float, str]:
        return {share: short(0.0 - share * self._scale[0]) for share in (0, 0.5, 1)} if self._scale else {}

    def _bar_width(self) -> float:
        """With its numbers and the gaps around it."""
        return 1.7 * self._plain.size + 1.5 * self._gap + self._plain.widest(list(self._scale_ticks().values()))

    def _scale_width(self, height: float) -> float:
        kind = self._plain
        return self._bar_width() + len(kind.lines(self._scale[2], height)) * kind.line if self._scale else 0

    def _add_scale(self, page: Page, box: QRectF) -> None:
        if self._scale:
            (_, stops, title), kind = self._scale, self._plain
            bar, image = (
                QRectF(box.right() + kind.size, box.top(), 0.7 * kind.size, box.height()),
                shaded_image(np.linspace(1, 0, 256)[:, None], stops),
            )
            page.marks.append(lambda painter: painter.drawImage(bar, image))
            for share, text in self._scale_ticks().items():
                page.write(
                    [text],
                    kind,
                    bar.right() + self._gap / 2,
                    bar.top() + share * bar.height() - kind.line / 2,
                )
            page.write_upwards(kind.lines(title, box.height()), kind, box.right() + self._bar_width(), box.center().y())

"""What a figure is drawn on: a plot in the window, or a sheet of paper. Sizes are in the screen's pixels."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from estimation.values import Floats, Interval
from gui.theme import Colours

SOLID, DASHED, DOTTED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine
Side = Literal["bottom", "left"]
RowKind = Literal["plain", "heading", "member"]
# The signs that stand for lines and markers in a key.
LINE_SIGNS = {"━": SOLID, "╍": DASHED, "┄": DOTTED, "┅": Qt.PenStyle.DashDotLine, "╌": Qt.PenStyle.DashDotDotLine}
MARKER_SIGNS = {"●": "o", "◆": "d", "■": "s", "▲": "t1", "▼": "t", "★": "star", "▶": "t2", "◀": "t3"}


class Look(NamedTuple):
    colour: QColor
    style: Qt.PenStyle
    symbol: str
    line_sign: str
    marker_sign: str


def look_of(colours: Colours, place: int) -> Look:
    """Of one of several groups. Without colour, their lines differ too."""
    line = list(LINE_SIGNS)[place % len(LINE_SIGNS) * colours.is_grey]
    marker = list(MARKER_SIGNS)[place % len(MARKER_SIGNS)]
    return Look(colours.series(place), LINE_SIGNS[line], MARKER_SIGNS[marker], line, marker)


class Canvas(Protocol):
    @property
    def is_page(self) -> bool:
        """A page has no pointer and no words around it, so it needs every title and key, and no cursor."""

    @property
    def colours(self) -> Colours: ...

    def begin(self, x_title: str, y_title: str, x_suffix: str = "", y_suffix: str = "") -> None: ...

    def finish(self, x_range: Interval, y_range: Interval, padding: float = 0.03) -> None: ...

    def key(self, symbol: str, colour: QColor, text: str) -> None: ...

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: QColor,
        width: float = 1.6,
        style: Qt.PenStyle = SOLID,
        pairs: bool = False,
    ) -> object: ...

    def points(self, x: ArrayLike, y: ArrayLike, colour: QColor, size: float = 7, symbol: str = "o") -> object: ...

    def rings(self, x: ArrayLike, y: ArrayLike, colour: QColor) -> None:
        """For what was observed, as against what the model says."""

    def rule(
        self, at: float, colour: QColor, vertical: bool = True, width: float = 1.2, style: Qt.PenStyle = SOLID
    ) -> object: ...

    def area(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: QColor, opacity: float = 0.2) -> None: ...

    def bars(self, counts: Floats, edges: Floats, place: int, opacity: float) -> None: ...

    def shade(self, x: Floats, y: Floats, depths: Floats, deepest: float, stops: Sequence[QColor], title: str) -> None:
        """A map of the depths below a peak, with its scale. The stops are evenly spaced, from the deepest up."""

    def text(self, x: float, y: float, text: str, colour: QColor, anchor: tuple[float, float] = (0.5, 0.5)) -> None: ...

    def ticks(self, side: Side, ticks: Sequence[tuple[float, str]]) -> None:
        """In place of the usual numbers."""

    def as_powers(self, side: Side, usual: Interval) -> Interval:
        """Number that axis, whose values are powers of ten, in ratios. Gives the range to draw."""

    def room_for(self, names: Sequence[str]) -> Literal["below", "beside", "none"]: ...

    def name_rows(
        self, names: Sequence[str], kinds: Sequence[RowKind] = (), columns: Mapping[str, Sequence[str]] | None = None
    ) -> tuple[Floats, Interval]:
        """At the left, with any columns of text at the right. Gives each row's height, and the range of them all.

        Rows without kinds lie at 0, −1 and so on.
        """

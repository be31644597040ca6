"""The user's choices for how figures and reports look."""

from typing import Annotated, Literal

from msgspec import Meta

from estimation.values import Choice

Millimetres = Annotated[float, Meta(ge=40, le=1000)]
ReportKind = Literal["paper", "summary", "record"]
TableStyle = Literal["medical", "social"]
PageSize = Literal["A4", "Letter"]
PAGE_POINTS: dict[PageSize, tuple[float, float]] = {"A4": (595.28, 841.89), "Letter": (612, 792)}
POINTS_A_MILLIMETRE = 72 / 25.4


class FigureStyle(Choice, frozen=True):
    """Of every figure that is saved. Those in reports take only `black_and_white` from it."""

    width: Millimetres = 170
    height: Millimetres | None = None  # None: what suits the figure. It grows in any case until its labels fit.
    text: Annotated[float, Meta(ge=5, le=40)] = 9  # in points
    black_and_white: bool = False
    resolution: Annotated[int, Meta(ge=72, le=1200)] = 300


class FigureTexts(Choice, frozen=True):
    """Of one figure; None leaves its own."""

    title: str = ""
    x_title: str | None = None
    y_title: str | None = None
    x_range: tuple[float, float] | None = None  # as the axis is numbered
    y_range: tuple[float, float] | None = None


class ReportChoice(Choice, frozen=True):
    kind: ReportKind = "record"
    title: str = ""
    page: PageSize | None = None  # None: that of the user's region

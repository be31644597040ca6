"""A report, before it takes the form of any kind of file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from estimation.report.table import ResultTable

REPORT_KINDS = {"Word document": ".docx", "PDF": ".pdf", "Web page": ".html", "Excel workbook": ".xlsx"}

FigureKind = Literal[
    "forest",
    "surface",
    "curve",
    "draws",
    "effect",
    "roc",
    "calibration",
    "residuals",
    "influence",
    "sampling",
    "intervals",
]


@dataclass(frozen=True, eq=False)
class Figure:
    """What is to be drawn. The window's plots draw it."""

    kind: FigureKind
    caption: str
    arguments: tuple[Any, ...]


@dataclass(frozen=True)
class Picture:
    png: bytes
    width: int  # on the page, at 96 to the inch; the image has more pixels
    height: int


Block = str | ResultTable | Figure
Pictures = Mapping[Figure, Picture]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: tuple[Section, ...]

    def figures(self) -> Iterator[Figure]:
        return (block for section in self.sections for block in section.blocks if isinstance(block, Figure))

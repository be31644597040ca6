"""A report, before it takes the form of any kind of file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from estimation.errors import Notice
from estimation.report.figures import Figure
from estimation.report.table import ResultTable

REPORT_KINDS = {"Word document": ".docx", "PDF": ".pdf", "Web page": ".html", "Excel workbook": ".xlsx"}


@dataclass(frozen=True)
class Picture:
    png: bytes
    width: int  # on the page, at 96 to the inch; the image has more pixels
    height: int


Block = str | ResultTable | Figure
Shown = Block | Notice  # the window can also show a notice, with its buttons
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

"""A report, before it takes the form of any kind of file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from estimation.errors import Notice
from estimation.report.figures import Figure
from estimation.report.looks import FigureTexts, PageSize
from estimation.report.table import ResultTable

REPORT_KINDS = {"Word document": ".docx", "PDF": ".pdf", "Web page": ".html", "Excel workbook": ".xlsx"}
MARGIN, TABLE_TEXT = 56.7, 8.5  # in points


@dataclass(frozen=True)
class Picture:
    png: bytes
    width: float  # on the page, in points
    height: float


@dataclass(frozen=True)
class Subheading:
    text: str
    level: int = 2  # 1 opens a section of its own
    cites: tuple[str, ...] = ()  # the sections whose tables and figures bear out its paragraphs


Block = str | Subheading | ResultTable | Figure
Shown = Block | Notice  # the window can also show a notice, with its buttons
Pictures = Mapping[Figure, Picture]


def numbered(blocks: Sequence[Block]) -> dict[int, int]:
    """The number of each table and figure, by its identity."""
    kinds = ([each for each in blocks if isinstance(each, kind)] for kind in (ResultTable, Figure))
    return {id(block): number for alike in kinds for number, block in enumerate(alike, 1)}


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: tuple[Section, ...]
    page: PageSize | None = None  # None: that of the user's region
    black_and_white: bool = False
    figure_texts: Mapping[str, FigureTexts] = field(default_factory=dict)
    omitted: tuple[str, ...] = ()  # why something that was asked for is not in it

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return numbered([block for section in self.sections for block in section.blocks])

    def caption_parts(self, block: ResultTable | Figure) -> tuple[str, int, str]:
        """What it is, its number, and its words."""
        if isinstance(block, ResultTable):
            return "Table", self._numbers[id(block)], block.own_caption
        return "Figure", self._numbers[id(block)], block.name

    def caption(self, block: ResultTable | Figure) -> str:
        return "{} {}. {}".format(*self.caption_parts(block))

    def figures(self) -> Iterator[Figure]:
        return (block for section in self.sections for block in section.blocks if isinstance(block, Figure))

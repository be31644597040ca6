"""A report laid out in pages, for its preview and its PDF."""

from msgspec.structs import replace
from PySide6.QtCore import QLocale

from estimation.progress import report
from estimation.report.document import MARGIN, TABLE_TEXT, Block, Document, Subheading
from estimation.report.figures import (
    CalibrationFigure,
    EffectFigure,
    Figure,
    FlowFigure,
    ForestFigure,
    GroupsFigure,
    RocFigure,
    SurfaceFigure,
)
from estimation.report.layout import GAP, INDENT, Grid, fitted
from estimation.report.looks import PAGE_POINTS, FigureStyle, FigureTexts, PageSize
from estimation.report.table import ResultTable
from gui.paper.figures import figure_page
from gui.paper.page import Page, Type
from gui.theme import print_colours

_Country = QLocale.Country
_LETTER_COUNTRIES = (
    *(
        _Country.UnitedStates,
        _Country.Canada,
        _Country.Mexico,
        _Country.PuertoRico,
        _Country.Philippines,
        _Country.Chile,
    ),
    *(
        _Country.Colombia,
        _Country.Venezuela,
        _Country.CostaRica,
        _Country.Guatemala,
        _Country.Panama,
        _Country.Nicaragua,
    ),
    *(_Country.ElSalvador, _Country.Belize),
)
_SIZES: dict[type[Figure], tuple[float, float | None]] = {  # in millimetres; a figure grows if its labels need it
    ForestFigure: (165, None),
    GroupsFigure: (150, None),
    FlowFigure: (140, None),
    SurfaceFigure: (140, 88),
    EffectFigure: (140, 66),
    RocFigure: (95, 92),
    CalibrationFigure: (100, 92),
}
_USUAL_SIZE = (130, 68)


def page_size(chosen: PageSize | None) -> PageSize:
    return chosen or ("Letter" if QLocale.system().territory() in _LETTER_COUNTRIES else "A4")


def page_of(document: Document, figure: Figure) -> Page:
    """Without a title of its own, as it has a caption."""
    width, height = _SIZES.get(type(figure), _USUAL_SIZE)
    style = FigureStyle(width, height, 8.5, document.black_and_white)
    return figure_page(figure, style, replace(document.figure_texts.get(figure.name, FigureTexts()), title=""))


class Typesetter:
    def __init__(self, document: Document) -> None:
        self._document, self._size = document, PAGE_POINTS[page_size(document.page)]
        self._body, self._small, self._cell = Type(10), Type(8), Type(TABLE_TEXT)
        self._bold_cell, self._caption = Type(TABLE_TEXT, is_bold=True), Type(9.5, is_bold=True)
        self._headings = {1: Type(13, is_bold=True), 2: Type(10.5, is_bold=True)}
        self._pages: list[Page] = []
        self._waiting: list[Subheading] = []  # they stay with what follows them
        self._y, self._is_turned = 0.0, False

    def pages(self) -> list[Page]:
        document = self._document
        self._new_page(False)
        self._text(document.title, Type(17, is_bold=True), 4)
        self._text(document.subtitle, self._body, 6)
        blocks: list[Block] = [
            each for section in document.sections for each in (Subheading(section.title, 1), *section.blocks)
        ]
        for done, block in enumerate(blocks):
            report("Laying out the report", done / len(blocks))
            if isinstance(block, Subheading):
                self._waiting += [block] * bool(block.text)
            elif isinstance(block, ResultTable):
                self._table(block)
            elif isinstance(block, Figure):
                self._figure(block)
            else:
                self._text(block, self._body, 6)
        for number, page in enumerate(self._pages, 1):
            page.write([str(number)], self._small, page.width / 2, page.height - 0.7 * MARGIN, 0.5)
        return self._pages

    def _room(self, is_turned: bool) -> tuple[float, float]:
        width, height = reversed(self._size) if is_turned else self._size
        return width - 2 * MARGIN, height - 2 * MARGIN

    def _new_page(self, is_turned: bool) -> None:
        width, height = self._room(is_turned)
        self._pages.append(Page(width + 2 * MARGIN, height + 2 * MARGIN, print_colours(True)))
        self._y, self._is_turned = MARGIN, is_turned

    def _make_room(self, height: float, is_turned: bool = False) -> Page:
        width, tallest = self._room(is_turned)
        headings = [(kind := self._headings[each.level], kind.lines(each.text, width)) for each in self._waiting]
        height += sum((len(lines) + 1) * kind.line for kind, lines in headings)
        if is_turned != self._is_turned or (self._y > MARGIN and self._y + height > MARGIN + tallest):
            self._new_page(is_turned)
        for kind, lines in headings:
            self._y = self._pages[-1].write(lines, kind, MARGIN, self._y + 0.55 * kind.line * (self._y > MARGIN)) + 3
        self._waiting = []
        return self._pages[-1]

    def _text(self, text: str, kind: Type, after: float, is_turned: bool = False) -> None:
        """No line of a paragraph stands alone on a page."""
        lines = kind.lines(text, self._room(is_turned)[0])
        for place, line in enumerate(lines):
            together = len(lines) if len(lines) <= 3 and not place else 2 if place in (0, len(lines) - 2) else 1
            self._y = (
                self._make_room(together * kind.line, is_turned).write([line], kind, MARGIN, self._y) + 0.1 * kind.size
            )
        self._y += after * bool(lines)

    def _figure(self, figure: Figure) -> None:
        drawn, (width, tallest) = page_of(self._document, figure), self._room(False)
        title, note = self._document.caption(figure), figure.caption
        words = (len(self._caption.lines(title, width)) + len(self._small.lines(note, width)) + 1) * self._caption.line
        scale = min((tallest - words - 50) / drawn.height, 1)
        page = self._make_room(scale * drawn.height + words + 6)
        page.place(drawn, MARGIN, self._y + 4, scale)
        self._y += scale * drawn.height + 8
        self._text(title, self._caption, 1)
        self._text(note, self._small, 0)
        self._y += 12

    def _table(self, table: ResultTable) -> None:
        upright, turned = (self._room(each)[0] / TABLE_TEXT for each in (False, True))
        for place, grid in enumerate(fitted(table, self._cell.measure, upright, turned) if table.headings else ()):
            self._grid(grid, self._document.caption(table), is_continued=bool(place))
        for note in table.notes:
            self._text(note, self._small, 0, self._is_turned)
        self._y += 12

    def _grid(self, grid: Grid, caption: str, is_continued: bool) -> None:
        table, widths, (width, tallest) = (
            grid.table,
            [each * TABLE_TEXT for each in grid.widths],
            self._room(grid.is_turned),
        )
        line, pad = self._cell.line, GAP * TABLE_TEXT
        head = [self._bold_cell.lines(each.text, own - pad) for each, own in zip(table.headings, widths, strict=True)]
        rows = [self._cells(grid, at, widths) for at in range(len(table.rows))]
        heights = [max([1, *map(len, cells)]) * line + 3 for cells in rows]
        head_height = max([1, *map(len, head)]) * line + 5
        opening = head_height + (len(self._caption.lines(caption, width)) + 1) * self._caption.line
        closing = sum(len(self._small.lines(note, width)) for note in table.notes) * self._small.line * 1.1 + 6
        whole = opening + sum(heights) + closing

        def open_part(is_later: bool) -> None:
            self._y += 4 * (self._y > MARGIN)
            self._text(
                f"{caption.partition('.')[0]} (continued)" if is_later else caption, self._caption, 3, grid.is_turned
            )
            self._rule(widths, 0.8)
            self._row(grid, widths, head, None, head_height)
            self._rule(widths, 0.4)

        self._make_room(whole if whole < 0.62 * tallest else opening + sum(heights[:4]), grid.is_turned)
        open_part(is_continued)
        for at, (cells, height) in enumerate(zip(rows, heights, strict=True)):
            opens_group = table.stays_with_next(at)
            needed = sum(heights[at:]) + closing if at >= len(rows) - 2 else sum(heights[at : at + 1 + opens_group])
            if at and self._y + min(needed, tallest / 2) > MARGIN + tallest:
                self._rule(widths, 0.4)
                self._new_page(grid.is_turned)
                open_part(True)
            if table.look(at).is_ruled:
                self._rule(widths, 0.4)
            self._row(grid, widths, cells, at, height)
        self._rule(widths, 0.8)
        self._y += 4

    def _cells(self, grid: Grid, at: int, widths: list[float]) -> list[list[str]]:
        kind, texts = grid.table.look(at).kind, [cell.text for cell in grid.table.rows[at]]
        if kind == "heading":
            return [self._cell.lines(texts[0], sum(widths) - GAP * TABLE_TEXT)]
        indents = [INDENT * (kind == "member"), *[0] * (len(texts) - 1)]
        return [
            self._cell.lines(text, own - (GAP + indent) * TABLE_TEXT + 0.5)
            for text, own, indent in zip(texts, widths, indents, strict=True)
        ]

    def _rule(self, widths: list[float], weight: float) -> None:
        self._pages[-1].stroke(MARGIN, self._y, MARGIN + sum(widths), self._y, weight)

    def _row(self, grid: Grid, widths: list[float], cells: list[list[str]], at: int | None, height: float) -> None:
        """Headings stand on their rule; other cells hang from the top of their row."""
        left, kind = MARGIN, self._bold_cell if at is None else self._cell
        for place, (lines, width) in enumerate(zip(cells, widths, strict=False)):
            top = self._y + (height - 2.5 - len(lines) * kind.line if at is None else 1.5)
            if grid.table.headings[place].numeric and not (at is not None and grid.table.look(at).kind == "heading"):
                inset = 0 if at is None else grid.insets[place][at]
                self._pages[-1].write(lines, kind, left + width - (GAP / 2 + inset) * TABLE_TEXT, top, 1)
            else:
                indent = INDENT * (at is not None and not place and grid.table.look(at).kind == "member")
                self._pages[-1].write(lines, kind, left + (GAP / 2 + indent) * TABLE_TEXT, top)
            left += width
        self._y += height

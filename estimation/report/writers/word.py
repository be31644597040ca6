"""A report as a Word document, with real tables in journal style."""

import io
import re
from datetime import UTC, datetime
from typing import Any, BinaryIO

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Emu, Inches, Pt, RGBColor

from estimation.progress import checkpoint
from estimation.report.document import Document, Pictures
from estimation.report.figures import Figure
from estimation.report.table import ResultTable

_TEXT_WIDTH = Cm(17)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FONT_SIZES = {"Normal": 10.5, "Title": 20, "Heading 1": 13, "Caption": 9}


def write_word(document: Document, pictures: Pictures, stream: BinaryIO) -> None:
    file = docx.Document()
    page = file.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    for name, size in _FONT_SIZES.items():
        font = file.styles[name].font
        font.name, font.size, font.color.rgb = "Calibri", Pt(size), RGBColor(0, 0, 0)
    file.styles["Caption"].font.bold = False
    cell_style = file.styles.add_style("Table text", file.styles["Normal"].type)
    cell_style.base_style, cell_style.font.size = file.styles["Normal"], Pt(9)
    cell_style.paragraph_format.space_before = cell_style.paragraph_format.space_after = Pt(1.5)
    cell_style.paragraph_format.line_spacing = 1
    properties = file.core_properties
    properties.title, properties.author, properties.comments = _clean(document.title)[:250], "", ""
    properties.created = properties.modified = datetime.now(UTC)

    file.add_heading(_clean(document.title), 0)
    file.add_paragraph(_clean(document.subtitle))
    for section in document.sections:
        file.add_heading(section.title, 1)
        for block in section.blocks:
            if isinstance(block, ResultTable):
                _add_table(file, block, cell_style.style_id)
            elif isinstance(block, Figure):
                file.add_picture(io.BytesIO(pictures[block].png), width=Inches(pictures[block].width / 96))
                file.paragraphs[-1].paragraph_format.keep_with_next = True
                file.add_paragraph(_clean(block.caption), "Caption")
            else:
                file.add_paragraph(_clean(block))
    file.save(stream)


def _clean(text: str) -> str:
    return _NOT_XML.sub(" ", text)


def _add_table(file: Any, table: ResultTable, cell_style: str) -> None:
    title = file.add_paragraph()
    title.add_run(_clean(table.title)).bold = True
    title.paragraph_format.keep_with_next, title.paragraph_format.space_after = True, Pt(3)
    lines = [[heading.text for heading in table.headings], *([cell.text for cell in row] for row in table.rows)]
    if table.headings:
        grid = file.add_table(0, len(table.headings))
        grid.autofit = False
        for column, width in zip(grid.columns, _widths(lines), strict=True):
            column.width = width
        for number, texts in enumerate(lines):
            checkpoint()
            row = grid.add_row()
            row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit" if number else "w:tblHeader"))
            for cell, text, heading in zip(row.cells, texts, table.headings, strict=True):
                paragraph = cell.paragraphs[0]
                paragraph._p.style = cell_style  # by name, each cell would search all the styles
                paragraph.add_run(_clean(text)).bold = not number or None
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if heading.numeric else None
                paragraph.paragraph_format.keep_with_next = len(lines) < 25 or None
                _rule(cell, ("top", "bottom") if not number else ("bottom",) if texts is lines[-1] else ())
            if number and table.look(number - 1).kind == "member":
                row.cells[0].paragraphs[0].paragraph_format.left_indent = Pt(8)
            elif number and table.look(number - 1).kind == "heading":
                row.cells[0].merge(row.cells[-1]).paragraphs[0].paragraph_format.keep_with_next = True
    file.add_paragraph(_clean("\n".join(table.notes)), "Caption").paragraph_format.space_before = Pt(3)


def _widths(lines: list[list[str]]) -> list[Emu]:
    """By the longest entry; a heading may wrap. When the page is too narrow, the labels give way first."""
    letters = [
        max([*map(len, heading.split()), *map(len, cells), min(len(heading), 10)])
        for heading, *cells in zip(*lines, strict=True)
    ]
    widths = [Pt(4.4) * count + Pt(13) for count in letters]
    widths[0] = max(min(widths[0], _TEXT_WIDTH - sum(widths[1:])), min(widths[0], Cm(2.8)))
    return [Emu(int(width * min(_TEXT_WIDTH / sum(widths), 1.15))) for width in widths]


def _rule(cell: Any, sides: tuple[str, ...]) -> None:
    if sides:
        borders = OxmlElement("w:tcBorders")
        borders.extend(OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): "6"}) for side in sides)
        cell._tc.get_or_add_tcPr().append(borders)

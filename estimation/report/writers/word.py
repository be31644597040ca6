"""A report as a Word document, with named styles, real tables, and fields for the numbers of captions and pages."""

import io
import re
from datetime import UTC, datetime
from typing import Any, BinaryIO
from xml.sax.saxutils import escape

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt, RGBColor

from estimation.progress import checkpoint
from estimation.report.document import MARGIN, TABLE_TEXT, Document, Picture, Pictures, Subheading
from estimation.report.figures import Figure
from estimation.report.layout import GAP, INDENT, Grid, fitted, unbroken, usual_width
from estimation.report.looks import PAGE_POINTS
from estimation.report.table import ResultTable

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_STYLES = {  # the size, whether it is bold, and the space before and after
    "Normal": (10, False, 0, 6),
    "Title": (17, True, 0, 4),
    "Subtitle": (10, False, 0, 6),
    "Heading 1": (13, True, 12, 3),
    "Heading 2": (10.5, True, 8, 2),
    "Caption": (9.5, True, 10, 3),
    "Footer": (8, False, 0, 0),
    "Figure": (10, False, 8, 0),
    "Note": (8, False, 2, 10),
    "Table Text": (TABLE_TEXT, False, 1.5, 1.5),
    "Table Heading": (TABLE_TEXT, True, 2, 2),
}
_ROWS_KEPT_TOGETHER = 28
_TWIPS = 20 * TABLE_TEXT  # for each multiple of the type's size
_PADDING = round(_TWIPS * GAP * 0.4)  # a little is left over, as the widths of words are only estimated
_TABLE_STYLE = f"""<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="JournalTable">
<w:name w:val="Journal Table"/><w:basedOn w:val="TableNormal"/>
<w:tblPr><w:tblBorders><w:top w:val="single" w:sz="6"/><w:bottom w:val="single" w:sz="6"/></w:tblBorders>
<w:tblCellMar><w:left w:w="{_PADDING}" w:type="dxa"/><w:right w:w="{_PADDING}" w:type="dxa"/>
</w:tblCellMar></w:tblPr></w:style>"""


def write_word(document: Document, pictures: Pictures, stream: BinaryIO) -> None:
    writer = _Writer(document)
    for section in document.sections:
        writer.waiting += [Subheading(section.title, 1)] * bool(section.title)
        for block in section.blocks:
            checkpoint()
            if isinstance(block, Subheading):
                writer.waiting.append(block)
            elif isinstance(block, ResultTable):
                writer.add_table(block)
            elif isinstance(block, Figure):
                writer.add_figure(block, pictures[block])
            else:
                writer.turn(False)
                writer.file.add_paragraph(_clean(unbroken(block)))
    writer.file.save(stream)


def _clean(text: str) -> str:
    return _NOT_XML.sub(" ", text)


def _add_field(paragraph: Any, code: str, shown: int) -> None:
    paragraph._p.append(
        parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr=" {code} "><w:r><w:t>{shown}</w:t></w:r></w:fldSimple>')
    )


class _Writer:
    def __init__(self, document: Document) -> None:
        self._document, self._size, self._is_turned = document, PAGE_POINTS[document.page or "A4"], False
        self.file: Any = docx.Document()
        self.waiting: list[Subheading] = []  # so that they go onto the page of what follows them
        self._set_styles()
        section = self.file.sections[0]
        section.page_width, section.page_height = map(Pt, self._size)
        section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Pt(MARGIN)
        section.footer_distance, footer = Pt(MARGIN / 2), section.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        _add_field(footer, "PAGE", 1)
        properties = self.file.core_properties
        properties.title, properties.author, properties.comments = _clean(document.title)[:250], "", ""
        properties.created = properties.modified = datetime.now(UTC)
        self.file.add_paragraph(_clean(document.title), "Title")
        self.file.add_paragraph(_clean(document.subtitle), "Subtitle")

    def _set_styles(self) -> None:
        styles = self.file.styles
        for name, (size, is_bold, before, after) in _STYLES.items():
            style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            for themed in style.element.xpath("w:rPr|w:pPr/w:pBdr"):  # the template's colours, fonts and rules
                themed.getparent().remove(themed)
            style.font.name, style.font.size, style.font.bold, style.font.color.rgb = (
                "Arial",
                Pt(size),
                is_bold,
                RGBColor(0, 0, 0),
            )
            shape = style.paragraph_format
            shape.space_before, shape.space_after, shape.line_spacing = (
                Pt(before),
                Pt(after),
                1.1 if name == "Normal" else 1,
            )
            shape.keep_with_next, shape.widow_control = name in ("Caption", "Figure", "Heading 1", "Heading 2"), True
        styles.element.append(parse_xml(_TABLE_STYLE))

    def turn(self, is_turned: bool) -> None:
        """Go on to a page that lies this way, with any headings that wait."""
        if is_turned != self._is_turned:
            section, self._is_turned = self.file.add_section(), is_turned
            section.orientation = WD_ORIENT.LANDSCAPE if is_turned else WD_ORIENT.PORTRAIT
            section.page_width, section.page_height = map(Pt, reversed(self._size) if is_turned else self._size)
        for heading in self.waiting:
            self.file.add_heading(_clean(heading.text), heading.level)
        self.waiting = []

    def _add_caption(self, block: ResultTable | Figure, is_continued: bool = False) -> Any:
        kind, number, words = self._document.caption_parts(block)
        paragraph = self.file.add_paragraph(f"{kind} ", "Caption")
        _add_field(paragraph, f"SEQ {kind} \\{'c' if is_continued else '* ARABIC'}", number)
        paragraph.add_run(" (continued)" if is_continued else f". {_clean(words)}")
        return paragraph

    def add_figure(self, figure: Figure, picture: Picture) -> None:
        self.turn(False)
        scale = min((self._size[1] - 2 * MARGIN - 110) / picture.height, 1)
        shape = (
            self.file.add_paragraph(style="Figure")
            .add_run()
            .add_picture(io.BytesIO(picture.png), width=Pt(scale * picture.width))
        )
        shape._inline.docPr.set("descr", _clean(self._document.caption(figure)))
        shape = self._add_caption(figure).paragraph_format
        shape.space_before, shape.space_after, shape.keep_with_next = Pt(3), Pt(0), bool(figure.caption)
        if figure.caption:
            self.file.add_paragraph(_clean(figure.caption), "Note")

    def add_table(self, table: ResultTable) -> None:
        upright, turned = ((side - 2 * MARGIN) / TABLE_TEXT for side in self._size)
        for place, grid in enumerate(fitted(table, usual_width, upright, turned) if table.headings else ()):
            self.turn(grid.is_turned)
            self._add_caption(table, is_continued=bool(place))._p.addnext(parse_xml(_table_xml(grid)))
        self.file.add_paragraph(_clean(unbroken("\n".join(table.notes))), "Note")


def _table_xml(grid: Grid) -> str:
    """Written whole, as python-docx looks through every row for each cell that it adds."""
    table, widths = grid.table, [round(_TWIPS * each) for each in grid.widths]

    def cell(text: str, place: int, at: int | None) -> str:
        kind = "plain" if at is None else table.look(at).kind
        is_right = table.headings[place].numeric and kind != "heading"
        stays = (
            at is None
            or len(table.rows) < _ROWS_KEPT_TOGETHER
            or table.stays_with_next(at)
            or not 3 <= at < len(table.rows) - 2
        )
        left = _TWIPS * INDENT * (kind == "member" and not place)
        right = 0 if at is None else _TWIPS * grid.insets[place][at]
        shape = f'<w:tcW w:w="{widths[place]}" w:type="dxa"/>'
        if kind == "heading":
            shape = f'<w:tcW w:w="{sum(widths)}" w:type="dxa"/><w:gridSpan w:val="{len(widths)}"/>'
        elif at is None:
            shape += '<w:tcBorders><w:bottom w:val="single" w:sz="4"/></w:tcBorders><w:vAlign w:val="bottom"/>'
        if at is not None and table.look(at).is_ruled:
            shape += '<w:tcBorders><w:top w:val="single" w:sz="4"/></w:tcBorders>'
        return (
            f'<w:tc><w:tcPr>{shape}</w:tcPr><w:p><w:pPr><w:pStyle w:val="Table{"Heading" if at is None else "Text"}"/>'
            f'{"<w:keepNext/>" * stays}<w:ind w:left="{left:.0f}" w:right="{right:.0f}"/>'
            f'<w:jc w:val="{"right" if is_right else "left"}"/></w:pPr>'
            f'<w:r><w:t xml:space="preserve">{escape(_clean(text))}</w:t></w:r></w:p></w:tc>'
        )

    def line(texts: list[str], at: int | None) -> str:
        is_one = at is not None and table.look(at).kind == "heading"
        cells = "".join(cell(text, place, at) for place, text in enumerate(texts[:1] if is_one else texts))
        return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * (at is None)}</w:trPr>{cells}</w:tr>"

    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    rows = "".join(line([each.text for each in row], at) for at, row in enumerate(table.rows))
    return (
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblStyle w:val="JournalTable"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f'<w:tblLayout w:type="fixed"/></w:tblPr><w:tblGrid>{columns}</w:tblGrid>'
        f"{line([unbroken(each.text) for each in table.headings], None)}{rows}</w:tbl>"
    )

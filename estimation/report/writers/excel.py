"""A report as an Excel workbook: a sheet for each section, with every number at full precision."""

import io
import math
import textwrap
from typing import Any, BinaryIO

from estimation.report.document import Document, Pictures, Subheading
from estimation.report.figures import Figure
from estimation.report.table import Cell, ResultTable
from estimation.report.writers.workbook import workbook, write_text

_ROW_POINTS = 15
_TEXT_COLUMNS, _LETTERS_PER_LINE = 7, 125


def write_excel(document: Document, pictures: Pictures, stream: BinaryIO) -> None:
    with workbook(stream) as book:
        styles = {
            "title": book.add_format({"bold": True}),
            "heading": book.add_format({"bold": True, "top": 1, "bottom": 1, "text_wrap": True, "align": "right"}),
            "left heading": book.add_format({"bold": True, "top": 1, "bottom": 1}),
            "words": book.add_format({"text_wrap": True, "valign": "top"}),
            "percent": book.add_format({"num_format": "0.00%"}),
            "right": book.add_format({"align": "right"}),
        }
        for section in document.sections:
            sheet, line = book.add_worksheet(section.title[:31] or None), 3
            sheet.hide_gridlines(2)
            sheet.set_landscape()
            sheet.fit_to_pages(1, 0)
            sheet.set_column(0, 0, 36)
            sheet.set_column(1, 60, 15)
            write_text(sheet, 0, 0, document.title, styles["title"])
            write_text(sheet, 1, 0, document.subtitle)
            for block in section.blocks:
                if isinstance(block, ResultTable):
                    line = _write_table(sheet, line, block.flat(), document.caption(block), styles)
                elif isinstance(block, Figure):
                    picture = pictures[block]
                    line = _write_words(sheet, line, f"{document.caption(block)}. {block.caption}", styles)
                    sheet.insert_image(
                        line, 0, "figure.png", {"image_data": io.BytesIO(picture.png), "description": block.caption}
                    )
                    line += int(picture.height / _ROW_POINTS) + 1
                elif isinstance(block, Subheading):
                    write_text(sheet, line, 0, block.text, styles["title"])
                else:
                    line = _write_words(sheet, line, block, styles)
                line += 1


def _write_words(sheet: Any, line: int, text: str, styles: dict[str, Any]) -> int:
    # A row is at most 409 points high.
    for part in textwrap.wrap(text, 25 * _LETTERS_PER_LINE):
        sheet.merge_range(line, 0, line, _TEXT_COLUMNS - 1, "", styles["words"])
        write_text(sheet, line, 0, part, styles["words"])
        sheet.set_row(line, 15 * (len(part) // _LETTERS_PER_LINE + 1))
        line += 1
    return line


def _numbers(cell: Cell) -> dict[str, float | str]:
    """What the cell holds, by the name of the column that each part goes to."""
    return dict(cell.parts) or ({"": cell.text if cell.value is None else cell.value} if cell.text else {})


def _write_table(sheet: Any, line: int, table: ResultTable, caption: str, styles: dict[str, Any]) -> int:
    write_text(sheet, line, 0, caption, styles["title"])
    sheet.set_row(line + 1, 32)
    target = 0
    for place, heading in enumerate(table.headings):
        cells = [row[place] for row in table.rows]
        for part in dict.fromkeys(name for cell in cells for name in _numbers(cell)) or [""]:
            title = f"{heading.text}, {part}" if part else heading.text
            write_text(sheet, line + 1, target, title, styles["heading" if heading.numeric else "left heading"])
            for number, cell in enumerate(cells, line + 2):
                value = _numbers(cell).get(part)
                if isinstance(value, str):
                    write_text(sheet, number, target, value, styles["right"] if heading.numeric else None)
                elif value is not None and math.isfinite(value):
                    is_share = part == "share" or cell.text.split(" (")[0].count("%") > 0
                    sheet.write_number(number, target, value, styles["percent"] if is_share else None)
            target += 1
    line += len(table.rows) + 2
    for note in table.notes:
        line = _write_words(sheet, line, note, styles)
    return line

"""HTML: a table for the clipboard, and a whole report as one page that loads nothing from elsewhere."""

import base64
from collections.abc import Callable
from html import escape
from typing import BinaryIO

from estimation.data.reading.apostrophes import inert
from estimation.report.document import Block, Document, Pictures
from estimation.report.figures import Figure
from estimation.report.table import Cell, Heading, ResultTable, for_spreadsheet

_RULE = "1px solid #000"
_STYLE = """
body { font-family: Helvetica, Arial, sans-serif; color: #000; background: #fff; line-height: 1.4;
       max-width: 56em; margin: 2em auto; padding: 0 1em; }
h2 { margin-top: 1.6em; } img { max-width: 100%; height: auto; } small { color: #444; } table { font-size: 92%; }
"""


def table_html(table: ResultTable, for_pasting: bool = False) -> str:
    """In journal style: rules above and below the headings and at the foot."""

    def words(text: str) -> str:
        return escape(inert(text) if for_pasting else text)

    def element(tag: str, cell: Cell, heading: Heading, borders: str, span: int = 1) -> str:
        style = f"padding:2px 6px;{borders}" + (";white-space:nowrap" if heading.numeric and tag == "td" else "")
        # These two tell Excel and LibreOffice that the cell is text, whatever it looks like.
        as_text = ";mso-number-format:'\\@'\" sdnum=\"1033;0;@" if for_pasting and cell.value is None else ""
        text = escape(for_spreadsheet(cell) if for_pasting else cell.text)
        across = f' colspan="{span}"' if span > 1 else ""
        return (
            f'<{tag}{across} align="{"right" if heading.numeric else "left"}" style="{style}{as_text}">{text}</{tag}>'
        )

    def line(cells: tuple[Cell, ...], tag: str, borders: str, kind: str = "plain") -> str:
        styles = [
            f"{borders};padding-left:18px" if kind == "member" and not at else borders for at in range(len(cells))
        ]
        if kind == "heading":
            return f"<tr>{element(tag, cells[0], table.headings[0], borders, len(cells))}</tr>"
        return f"<tr>{''.join(element(tag, *each) for each in zip(cells, table.headings, styles, strict=True))}</tr>"

    head = line(tuple(Cell(each.text) for each in table.headings), "th", f"border-top:{_RULE};border-bottom:{_RULE}")
    body = "".join(
        line(row, "td", f"border-bottom:{_RULE}" if row is table.rows[-1] else "", table.look(at).kind)
        for at, row in enumerate(table.rows)
    )
    notes = f"<p><small>{'<br>'.join(map(words, table.notes))}</small></p>" if table.notes else ""
    grid = f'<table cellspacing="0" style="border-collapse:collapse"><thead>{head}</thead>{body}</table>'
    return f"<p><b>{words(table.title)}</b></p>{grid}{notes}"


def block_html(block: Block, image: Callable[[Figure], str]) -> str:
    """`image` gives the attributes of a figure's image."""
    if isinstance(block, ResultTable):
        return table_html(block)
    if isinstance(block, Figure):
        return f'<p><img {image(block)} alt="{escape(block.caption)}"><br><small>{escape(block.caption)}</small></p>'
    return f"<p>{escape(block)}</p>"


def title_html(document: Document) -> str:
    return f"<h1>{escape(document.title)}</h1><p>{escape(document.subtitle)}</p>"


def write_html(document: Document, pictures: Pictures, stream: BinaryIO) -> None:
    def image(figure: Figure) -> str:
        picture = pictures[figure]
        return f'width="{picture.width}" src="data:image/png;base64,{base64.b64encode(picture.png).decode()}"'

    parts = [
        f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><title>{escape(document.title)}</title>',
        f"<style>{_STYLE}</style></head><body>{title_html(document)}",
    ]
    for section in document.sections:
        parts += [f"<h2>{escape(section.title)}</h2>", *(block_html(block, image) for block in section.blocks)]
    stream.write("\n".join([*parts, "</body></html>\n"]).encode())

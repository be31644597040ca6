"""HTML: a table for the clipboard, and a whole report as one page that loads nothing from elsewhere."""

import base64
from html import escape
from typing import BinaryIO

from estimation.data.reading.apostrophes import inert
from estimation.report.document import Block, Document, Pictures, Subheading
from estimation.report.figures import Figure
from estimation.report.layout import INDENT, decimal_insets, unbroken, usual_width
from estimation.report.table import Cell, ResultTable, for_spreadsheet

_RULE, _POINTS = "1px solid #000", 10
_STYLE = """
body { font: 15px/1.45 Arial, Helvetica, sans-serif; color: #000; background: #fff;
       max-width: 56em; margin: 2em auto; padding: 0 1em; }
h2 { margin: 1.5em 0 .3em; } h3 { margin: 1.1em 0 .2em; font-size: 1.05em; } h3 + p { margin-top: 0; }
h2, h3 { break-after: avoid; } figure, tr { break-inside: avoid; } figure { margin: 1.6em 0; }
img { max-width: 100%; height: auto; display: block; } small { font-size: 85%; }
.table { overflow-x: auto; margin: 1.4em 0; } .table p { margin: .4em 0; }
"""


def table_html(table: ResultTable, caption: str = "", for_pasting: bool = False) -> str:
    """In journal style: rules above and below the headings and at the foot, and decimal points in line."""
    insets = [decimal_insets(table, place, usual_width) for place in range(len(table.headings))]

    def words(text: str) -> str:
        return escape(inert(text) if for_pasting else text)

    def element(tag: str, cell: Cell, place: int, style: str, span: int = 1) -> str:
        is_right = table.headings[place].numeric and span == 1
        style += ";white-space:nowrap" * (is_right and tag == "td" and (cell.value is not None or bool(cell.parts)))
        # These two tell Excel and LibreOffice that the cell is text, whatever it looks like.
        as_text = ";mso-number-format:'\\@'\" sdnum=\"1033;0;@" if for_pasting and cell.value is None else ""
        text = escape(for_spreadsheet(cell) if for_pasting else cell.text)
        across = f' colspan="{span}"' if span > 1 else ""
        return f'<{tag}{across} align="{"right" if is_right else "left"}" style="{style}{as_text}">{text}</{tag}>'

    def line(at: int) -> str:
        cells, kind = table.rows[at], table.look(at).kind
        rule = (
            f";border-bottom:{_RULE}" * (at == len(table.rows) - 1) + f";border-top:{_RULE}" * table.look(at).is_ruled
        )
        pads = [
            f"padding:2pt {4 + _POINTS * own[at]:.1f}pt 2pt "
            f"{4 + _POINTS * INDENT * (kind == 'member' and not place):.0f}pt"
            for place, own in enumerate(insets)
        ]
        if kind == "heading":
            return f"<tr>{element('td', cells[0], 0, pads[0] + rule, len(cells))}</tr>"
        parts = (
            element("td", cell, place, f"{pads[place]};vertical-align:top{rule}") for place, cell in enumerate(cells)
        )
        return f"<tr>{''.join(parts)}</tr>"

    above = f"padding:2pt 4pt;vertical-align:bottom;border-top:{_RULE};border-bottom:{_RULE}"
    head = "".join(element("th", Cell(each.text), place, above) for place, each in enumerate(table.headings))
    grid = (
        f'<table cellspacing="0" style="border-collapse:collapse;font:{_POINTS}pt Arial,Helvetica,sans-serif">'
        f"<thead><tr>{head}</tr></thead>{''.join(map(line, range(len(table.rows))))}</table>"
    )
    notes = f"<p><small>{'<br>'.join(map(words, table.notes))}</small></p>" if table.notes else ""
    return f"<p><b>{words(caption or table.own_caption)}</b></p>{grid}{notes}"


def write_html(document: Document, pictures: Pictures, stream: BinaryIO) -> None:
    def html_of(block: Block) -> str:
        if isinstance(block, ResultTable):
            return f'<div class="table">{table_html(block, document.caption(block))}</div>'
        if isinstance(block, Figure):
            picture, caption = pictures[block], escape(document.caption(block))
            source = f"data:image/png;base64,{base64.b64encode(picture.png).decode()}"
            return (
                f'<figure><img width="{1.6 * picture.width:.0f}" src="{source}" alt="{caption}">'
                f"<figcaption><b>{caption}</b><br><small>{escape(block.caption)}</small></figcaption></figure>"
            )
        return (
            f"<h3>{escape(block.text)}</h3>" if isinstance(block, Subheading) else f"<p>{escape(unbroken(block))}</p>"
        )

    printed = f"@page {{ size: {document.page or 'A4'}; margin: 2cm; @bottom-center {{ content: counter(page); }} }}"
    parts = [
        f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><title>{escape(document.title)}</title>',
        f'<meta name="viewport" content="width=device-width"><style>{_STYLE}{printed}</style></head>',
        f"<body><h1>{escape(document.title)}</h1><p>{escape(document.subtitle)}</p>",
    ]
    for section in document.sections:
        parts += [*[f"<h2>{escape(section.title)}</h2>"] * bool(section.title), *map(html_of, section.blocks)]
    stream.write("\n".join([*parts, "</body></html>\n"]).encode())

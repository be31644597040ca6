"""The one kind of table that the screen, the clipboard and files all show."""

import html
import math
from collections.abc import Callable
from dataclasses import dataclass

from estimation.report.numbers import MINUS, number, span


@dataclass(frozen=True)
class Cell:
    text: str = ""
    value: float | None = None  # the number behind the text, where it is one number


@dataclass(frozen=True)
class Heading:
    text: str
    help: str = ""
    numeric: bool = True


@dataclass(frozen=True)
class ResultTable:
    title: str
    headings: tuple[Heading, ...]
    rows: tuple[tuple[Cell, ...], ...]
    notes: tuple[str, ...] = ()
    keys: tuple[str | None, ...] = ()  # what each row stands for, such as a coefficient's name


def figure(value: float, style: Callable[[float], str] = number) -> Cell:
    return Cell(style(value), float(value) if math.isfinite(value) else None)


def whole(value: float) -> Cell:
    return Cell(f"{value:,.0f}", float(value))


def between(ends: tuple[float, float], style: Callable[[float], str] = number) -> Cell:
    return Cell(span(style(ends[0]), style(ends[1])))


def inert(text: str) -> str:
    """The text so that a spreadsheet does not take it for a formula."""
    return "'" + text if text.lstrip()[:1] in ("=", "+", "-", "@") else text


def _for_spreadsheet(cell: Cell) -> str:
    return cell.text if cell.value is None else cell.text.replace(MINUS, "-").replace(",", "")


def as_tab_separated(table: ResultTable) -> str:
    def field(cell: Cell) -> str:
        text = " ".join(_for_spreadsheet(cell).split())
        text = inert(text) if cell.value is None else text
        return '"' + text.replace('"', '""') + '"' if '"' in text else text

    lines = [(Cell(table.title),), tuple(Cell(each.text) for each in table.headings), *table.rows]
    lines += [(Cell(note),) for note in table.notes]
    return "".join("\t".join(map(field, line)) + "\n" for line in lines)


def as_html(table: ResultTable) -> str:
    """In journal style: rules above and below the headings and at the foot."""
    rule = "1px solid #000"

    def element(tag: str, cell: Cell, heading: Heading, borders: str) -> str:
        style = f"text-align:{'right' if heading.numeric else 'left'};padding:2px 8px;{borders}"
        # These two tell Excel and LibreOffice that the cell is text, whatever it looks like.
        as_text = "" if cell.value is not None else ";mso-number-format:'\\@'\" sdnum=\"1033;0;@"
        return f'<{tag} style="{style}{as_text}">{html.escape(_for_spreadsheet(cell))}</{tag}>'

    head = "".join(
        element("th", Cell(each.text), each, f"border-top:{rule};border-bottom:{rule}") for each in table.headings
    )
    body = "".join(
        "<tr>"
        + "".join(
            element("td", cell, heading, f"border-bottom:{rule}" if row is table.rows[-1] else "border:0")
            for cell, heading in zip(row, table.headings, strict=True)
        )
        + "</tr>"
        for row in table.rows
    )
    notes = "".join(f"<p><small>{html.escape(inert(note))}</small></p>" for note in table.notes)
    return (
        f"<p><b>{html.escape(inert(table.title))}</b></p>"
        f'<table style="border-collapse:collapse"><tr>{head}</tr>{body}</table>{notes}'
    )

"""The one kind of table that the screen, the clipboard and files all show."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from estimation.data.reading.apostrophes import inert
from estimation.report.numbers import MINUS, number, span


@dataclass(frozen=True)
class Cell:
    text: str = ""
    value: float | None = None  # the number behind the text, where it is one number
    parts: tuple[tuple[str, float], ...] = ()  # the named numbers behind it, where it is several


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
    name: str = ""  # what kind of table it is, where the title does not say


def figure(value: float, style: Callable[[float], str] = number) -> Cell:
    return Cell(style(value), float(value) if math.isfinite(value) else None)


def whole(value: float) -> Cell:
    return Cell(f"{value:,.0f}", float(value))


def compound(text: str, **parts: float) -> Cell:
    return Cell(text, None, tuple((name.replace("_", " "), float(value)) for name, value in parts.items() if text))


def between(ends: tuple[float, float], style: Callable[[float], str] = number) -> Cell:
    return compound(span(style(ends[0]), style(ends[1])), low=ends[0], high=ends[1])


def for_spreadsheet(cell: Cell) -> str:
    return cell.text if cell.value is None else cell.text.replace(MINUS, "-").replace(",", "")


def as_tab_separated(table: ResultTable) -> str:
    def field(cell: Cell) -> str:
        text = " ".join(for_spreadsheet(cell).split())
        text = inert(text) if cell.value is None else text
        return '"' + text.replace('"', '""') + '"' if '"' in text else text

    lines = [(Cell(table.title),), tuple(Cell(each.text) for each in table.headings), *table.rows]
    lines += [(Cell(note),) for note in table.notes]
    return "".join("\t".join(map(field, line)) + "\n" for line in lines)

"""The one kind of table that the screen, the clipboard and files all show."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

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
    is_minor: bool = False  # a narrow screen leaves the column out, so that those after it can be seen


@dataclass(frozen=True)
class RowLook:
    # A member is indented under its heading; a row that is “under” goes on with the one above it.
    kind: Literal["plain", "heading", "member", "under"] = "plain"
    label: str = ""  # for where a member stands without its heading
    ratio: tuple[float, float, float] | None = None  # with its interval, for the strip beside the table
    is_ruled: bool = False  # above, as it starts another part


_PLAIN = RowLook()


@dataclass(frozen=True)
class ResultTable:
    title: str
    headings: tuple[Heading, ...]
    rows: tuple[tuple[Cell, ...], ...]
    notes: tuple[str, ...] = ()
    keys: tuple[str | None, ...] = ()  # what each row stands for, such as a coefficient's name
    name: str = ""  # what kind of table it is, where the title does not say
    looks: tuple[RowLook, ...] = ()
    caption: str = ""  # for a page, where the title says too little

    @property
    def own_caption(self) -> str:
        return self.caption or self.title

    def look(self, row: int) -> RowLook:
        return self.looks[row] if self.looks else _PLAIN

    def stays_with_next(self, row: int) -> bool:
        """Whether a page must not end after it."""
        following = self.look(row + 1).kind if row + 1 < len(self.rows) else ""
        return following == "under" or (following == "member" and self.look(row).kind in ("plain", "heading"))

    def flat(self) -> "ResultTable":
        """Without headings among the rows, so that each row can be moved alone."""
        if not self.looks:
            return self
        rows = [(Cell(look.label or row[0].text), *row[1:]) for row, look in zip(self.rows, self.looks, strict=True)]
        plain = replace(self, rows=tuple(rows), looks=tuple(RowLook(ratio=each.ratio) for each in self.looks))
        return plain.picked([at for at, each in enumerate(self.looks) if each.kind != "heading"])

    def sorted_by(self, place: int, descending: bool) -> "ResultTable":
        """Numbers come before words, and blanks last, in either direction."""
        table = self.flat()
        cells = [row[place] for row in table.rows]
        numbers = {at: value for at, cell in enumerate(cells) if not math.isnan(value := _size_of(cell))}
        words = {at: cell.text.casefold() for at, cell in enumerate(cells) if cell.text and at not in numbers}
        order = sorted(numbers, key=numbers.__getitem__, reverse=descending)
        order += sorted(words, key=words.__getitem__, reverse=descending)
        return table.picked(order + [at for at in range(len(cells)) if at not in numbers and at not in words])

    def only(self, places: Sequence[int]) -> "ResultTable":
        """With these columns."""
        rows = tuple(tuple(row[at] for at in places) for row in self.rows)
        return replace(self, headings=tuple(self.headings[at] for at in places), rows=rows)

    def picked(self, order: list[int]) -> "ResultTable":
        return replace(
            self,
            rows=tuple(self.rows[at] for at in order),
            keys=self.keys and tuple(self.keys[at] for at in order),
            looks=self.looks and tuple(self.looks[at] for at in order),
        )


def _size_of(cell: Cell) -> float:
    if cell.value is not None:
        return cell.value
    return cell.parts[0][1] if cell.parts else {"∞": math.inf, MINUS + "∞": -math.inf}.get(cell.text, math.nan)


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

    lines = [(Cell(table.own_caption),), tuple(Cell(each.text) for each in table.headings), *table.flat().rows]
    lines += [(Cell(note),) for note in table.notes]
    return "".join("\t".join(map(field, line)) + "\n" for line in lines)

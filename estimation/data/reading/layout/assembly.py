"""Make a table out of the rows of a text file or a sheet."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from estimation import memory
from estimation.data.levels import as_categories
from estimation.data.reading import limits
from estimation.data.reading.layout.alignment import (
    ParsedRows,
    find_swallowed_rows,
    read_part,
    read_rows,
    stack_part,
    stack_rows,
)
from estimation.data.reading.layout.bounds import bound_notes, check_order, up_to
from estimation.data.reading.layout.edges import Layout, find_footer, find_layout
from estimation.data.reading.layout.signatures import signed_layout
from estimation.data.reading.layout.skipped import Skipped
from estimation.data.reading.layout.source import Part, Row, Source
from estimation.data.reading.layout.subtotals import without_subtotals
from estimation.data.reading.layout.totals import Claim, ends_in_sums, unproven
from estimation.data.reading.options import DecimalMark, ImportOptions
from estimation.data.reading.types.collecting import Collector
from estimation.data.reading.types.number_styles import Style
from estimation.data.reading.types.stacking import part_of, stacked_drafts
from estimation.data.reading.types.typist import Draft, Typist, distinct_names
from estimation.data.table import Column, NumberColumn, Table, TextColumn
from estimation.errors import ImportOptionsError, InputError
from estimation.parallel import THREADS, map_columns
from estimation.phrases import counted, listed
from estimation.progress import checkpoint, report

_HEAD_ROWS = 130
_SURELY_SWALLOWED = 3  # an address may by chance have a row's separators on each of fewer lines
_LAST_HEADER_ROW = 100_000
_WIDE, _SHORT, _MOST_STACKED = 100, 3000, 20_000_000  # columns, rows and cells of a file that is read as one stack
_MUCH_TEXT = 400e6  # past this the columns are finished one at a time, as each needs several copies
_WORKING_MEMORY = 30e6  # for each part that is being parsed


@dataclass(frozen=True)
class Reading:
    table: Table
    header_row: int
    decimal: DecimalMark | None


@dataclass(frozen=True)
class _Ending:
    last_row: Row | None  # of those that were read
    footer: Sequence[Row]
    claims: Sequence[Claim]


@dataclass(frozen=True)
class _Pass:
    """The outcome of going through the source once."""

    layout: Layout
    columns: dict[int, Column]  # by their places in a row
    notes: list[str]
    decimal: DecimalMark | None
    ending: _Ending | None  # None if only the start was read
    above: list[Row]  # between the header and a chosen first row


def read_grid(source: Source, options: ImportOptions, most_rows: int | None = None) -> Reading:
    """The table in the source; with `most_rows`, only its start, typed by a few hundred rows."""
    if not 0 <= (options.header_row or 0) <= _LAST_HEADER_ROW:
        raise ImportOptionsError(
            f"The header row must be from 1 to {_LAST_HEADER_ROW:,}, or 0 if the file has no header."
        )
    if (options.first_row or 0) > _LAST_HEADER_ROW:
        raise ImportOptionsError(f"The first row of data can be at most {_LAST_HEADER_ROW:,}.")
    check_order(options, options.header_row or 0)
    below: list[Row] = []
    source = up_to(source, options.last_row, below)
    found = _read(source, options, most_rows, None)
    skipped = _skipped(found, options)
    if skipped.restored or skipped.unproven:
        # Every row has a say in the types of the columns, so these cannot just be added.
        del found
        found = _read(source, options, most_rows, skipped)
        columns = list(found.columns.values())
    else:
        columns = [_without_last_row(each) if skipped.sums else each for each in found.columns.values()]
    if most_rows is not None and most_rows < len(columns[0]):
        columns = [column.take(np.arange(most_rows)) for column in columns]
    notes = (*found.layout.notes, *skipped.notes(source.line_word, found.ending is not None), *found.notes)
    notes += tuple(bound_notes(found.above, below, source.line_word))
    return Reading(without_subtotals(Table(tuple(columns), notes)), found.layout.header_line, found.decimal)


def _skipped(found: _Pass, options: ImportOptions) -> Skipped:
    ending = found.ending or _Ending(None, (), ())
    sums = (
        [ending.last_row]
        if ending.last_row and not options.last_row and ends_in_sums([*found.columns.values()])
        else []
    )
    data = [] if sums else unproven(ending.claims, found.columns)
    totals = [claim.row for claim in ending.claims[len(data) :]]
    footer = sorted([*ending.footer, *totals], key=lambda row: row.line)
    return Skipped(found.layout.second_header, footer, sums, data, frozenset(options.keep_rows))


def _read(source: Source, options: ImportOptions, most_rows: int | None, skipped: Skipped | None) -> _Pass:
    """Until it is known which rows are `skipped`, every row that is in doubt is left out."""
    parts = source.parts()
    start = options.first_row or options.header_row or 0
    head, is_whole = _head(parts, start)
    limits.check_shape(0, max((len(row.cells) for row in head), default=0) - 1)
    layout = _layout(head, source, options)
    limits.check_shape(0, layout.named_width)
    left_out = skipped.lines if skipped else {row.line for row in layout.second_header}
    body = [row for row in head if row.line > layout.header_line and row.line not in left_out]
    above = [row for row in body if row.line < start and not row.is_empty()]
    body = [row for row in body if row.line >= start]
    width, goes_on = len(layout.names), not is_whole and most_rows is None
    lines = source.estimated_lines if goes_on else len(body)
    is_wide = bool(source.separator) and width >= _WIDE and lines <= min(_SHORT, _MOST_STACKED // width)
    collection = _Collection(source, layout, options, skipped, None if is_wide else [None] * width)
    if is_wide and goes_on:
        _expected_rows(source, layout)
        drafts = collection.read_all(body, parts)
    else:
        collection.add_rows(body, is_last=is_whole)
        drafts = collection.drafts()
    if goes_on and not is_wide:
        # Columns of many numbers are converted part by part. Should a later cell put the style of their
        # first rows in doubt, they are read again and kept as text until all of it has been seen.
        styles = [draft.expected_style() for draft in drafts]
        collection = _Collection(source, layout, options, skipped, styles, _expected_rows(source, layout))
        drafts = collection.read_all(body, parts)
        if any(doubts := [draft.needs_its_text() for draft in drafts]):
            styles = [None if doubt else style for doubt, style in zip(doubts, styles, strict=True)]
            drafts.clear()
            parts = source.parts()
            _head(parts, start)
            collection = _Collection(source, layout, options, skipped, styles, _expected_rows(source, layout))
            drafts = collection.read_all(body, parts)
    if not collection.rows and options.first_row:
        raise ImportOptionsError(f"The file has no data from {source.line_word} {options.first_row:,} on.")
    if not collection.rows:
        raise InputError(f"The file has a header on {source.line_word} {layout.header_line} but no rows of data.")
    typist = Typist.of(drafts, options, source.separator)
    columns, name_notes = _columns(drafts, layout, typist, collection.rows)
    return _Pass(
        layout, columns, [*collection.notes(), *name_notes, *typist.notes], typist.mark, collection.ending, above
    )


def _layout(head: list[Row], source: Source, options: ImportOptions) -> Layout:
    """Once the first row is chosen, nothing below it is taken for a second header."""
    layout, first = signed_layout(head, options.header_row, source.separator), options.first_row
    if first and options.header_row is not None:
        head = [row for row in head if not options.header_row < row.line < first]
    layout = layout or find_layout(head, options, source.line_word)
    check_order(options, layout.header_line)
    return replace(layout, second_header=()) if first else layout


def _expected_rows(source: Source, layout: Layout) -> int:
    """How many rows to make room for, once it is clear that they are within the limits."""
    lines = source.estimated_lines
    limits.check_shape(lines // 2, 0)  # some lines may be empty, or belong to one row
    memory.check_memory(lines * (8 * len(layout.names) + 24) + THREADS * _WORKING_MEMORY)
    return lines


def _head(parts: Iterator[Part], header_row: int) -> tuple[list[Row], bool]:
    """The first rows, and whether they are all that there is."""
    head: list[Row] = []
    filled = cells = 0
    for part in parts:
        checkpoint()
        rows = part.rows()
        head += rows
        below = [row for row in rows if row.line >= header_row and not row.is_empty()]
        filled, cells = filled + len(below), cells + sum(len(row.cells) for row in below)
        if not part.is_last and (filled >= _HEAD_ROWS or (filled >= 12 and cells > 200_000)):
            return head, False
        memory.check_memory(_WORKING_MEMORY)
    return head, True


class _Collection:
    """The cells of every column, as they are gathered from the top of the source to its end."""

    def __init__(
        self,
        source: Source,
        layout: Layout,
        options: ImportOptions,
        skipped: Skipped | None,
        styles: Sequence[Style | None] | None,
        expected_rows: int = 0,
    ) -> None:
        """Without `styles`, all the columns are gathered as one, since each has a cost however short it is."""
        self._source, self._layout, self._options, self._styles = source, layout, options, styles
        self._collectors = [Collector(expected_rows) for _ in styles or [None]]
        self._skipped = skipped
        self.ending: _Ending | None = None
        self._swallowing_row: int | None = None
        self._overlong_lines: list[int] = []
        self._empty_rows = self._bytes = self.rows = 0

    def read_all(self, head: Sequence[Row], parts: Iterator[Part]) -> list[Draft]:
        self.add_rows(head, is_last=False)
        for part, parsed in self._parsed_parts(parts):
            if parsed is None:
                self.add_rows(part.rows(), is_last=True)
            else:
                self._add(parsed)
            report("Reading", 0.9 * part.fraction)
            if self._bytes > _WORKING_MEMORY:
                memory.check_memory(self._bytes / part.fraction)
        return self.drafts()

    def _parsed_parts(self, parts: Iterator[Part]) -> Iterator[tuple[Part, ParsedRows | None]]:
        """Each part with its cells, which other threads parse while this one reads on. The last has none."""
        waiting: deque[tuple[Part, Future[ParsedRows]]] = deque()
        with ThreadPoolExecutor(THREADS, thread_name_prefix="parsing") as pool:
            for part in parts:
                if not part.is_last:
                    waiting.append((part, pool.submit(self._parse, part)))
                while len(waiting) > (0 if part.is_last else THREADS + 1):
                    earliest, parsing = waiting.popleft()
                    yield earliest, parsing.result()
        yield part, None

    def _parse(self, part: Part) -> ParsedRows:
        return read_part(part, self._layout, self._styles) if self._styles else stack_part(part, self._layout)

    def add_rows(self, rows: Sequence[Row], *, is_last: bool) -> None:
        if is_last:
            rows = self._without_footer(rows)
        if self._skipped:
            # A note has fewer cells than the header, and is filled up only because the user asks for it.
            lines, width = {row.line for row in self._skipped.restored}, len(self._layout.names)
            rows = [row.padded(width) if row.line in lines else row for row in rows]
        self._add(read_rows(rows, self._layout, self._styles) if self._styles else stack_rows(rows, self._layout))

    def _without_footer(self, rows: Sequence[Row]) -> list[Row]:
        footer, claims = ([], []) if self._options.last_row else find_footer(rows, self._layout, self._options.missing)
        in_doubt = {row.line for row in (*footer, *(claim.row for claim in claims))}
        left_out = self._skipped.lines if self._skipped else in_doubt
        rows = [row for row in rows if row.line not in left_out]
        while rows and rows[-1].is_empty():
            rows.pop()
        self.ending = _Ending(rows[-1] if rows else None, footer, claims)
        return rows

    def _add(self, parsed: ParsedRows) -> None:
        if self._source.separator and (
            found := find_swallowed_rows(parsed, self._source.separator, self._layout.row_width)
        ):
            row, lines = self.rows + found[0] + 1, found[1]
            if lines >= _SURELY_SWALLOWED:
                raise InputError(
                    f"A stray quote in row {row:,} of the data pairs with another {lines:,} lines below, so the rows "
                    "between them would be read as one cell. Remove those quotes from the file."
                )
            self._swallowing_row = self._swallowing_row or row
        self.rows += len(parsed.columns[0]) // parsed.stacked
        limits.check_shape(self.rows, 0)
        self._empty_rows += parsed.empty_rows
        self._overlong_lines += parsed.overlong_lines
        self._bytes += sum(map(Collector.add, self._collectors, parsed.columns))

    def drafts(self) -> list[Draft]:
        collectors, self._collectors = self._collectors, []
        if not self._styles:
            return (
                stacked_drafts(collectors.pop().finish(), len(self._layout.names), self._options) if self.rows else []
            )
        if self._bytes >= _MUCH_TEXT:
            return list(map(self._draft, collectors))
        return list(map_columns(self._draft, collectors, self.rows))

    def _draft(self, collector: Collector) -> Draft:
        checkpoint()
        return Draft(collector.finish(), self._options)

    def notes(self) -> Iterator[str]:
        if self._empty_rows:
            yield f"Skipped {counted(self._empty_rows, 'empty row')}."
        if lines := self._overlong_lines:
            yield (
                f"Extra separators are ignored at the end of {'lines' if len(lines) > 1 else 'line'} "
                f"{listed(list(map(str, lines)))}. Check that the values there are in the right columns."
            )
        if self._swallowing_row:
            yield (
                f"A cell in row {self._swallowing_row:,} of the data holds what looks like more rows, "
                "between two quotes. If it does, remove those quotes from the file."
            )


def _columns(drafts: list[Draft], layout: Layout, typist: Typist, rows: int) -> tuple[dict[int, Column], list[str]]:
    """The columns that have a name or a value, and notes on their names. Uses up the drafts."""
    kept = {place: draft for place, draft in enumerate(drafts) if layout.names[place] or not draft.is_empty()}
    drafts.clear()
    limits.check_shape(0, len(kept))
    names, notes = distinct_names({place: layout.names[place] for place in kept})
    if skipped := max(kept) - min(kept) + 1 - len(kept):
        notes.append(f"Skipped {counted(skipped, 'empty column')} with no name.")
    sharing: dict[Draft, dict[int, str]] = {}
    for name, place in zip(names, list(kept), strict=True):
        sharing.setdefault(kept.pop(place), {})[place] = name
    columns, waiting = dict[int, Column](), deque(sharing.items())
    sharing.clear()
    while waiting:
        report("Reading", 0.9 + 0.1 * len(columns) / len(names))
        draft, own = waiting.popleft()
        stack = typist.column(next(iter(own.values())), draft)
        for at, (place, name) in enumerate(own.items()):
            column = stack if len(stack) == rows else part_of(stack, name, slice(at * rows, (at + 1) * rows))
            columns[place] = replace(column, label=layout.labels[place]) if layout.labels else column
    return dict(sorted(columns.items())), notes


def _without_last_row(column: Column) -> Column:
    """A level or a stray cell that only that row had goes with it."""
    column = column.take(np.arange(len(column) - 1))
    if isinstance(column, TextColumn):
        return as_categories(column)
    if isinstance(column, NumberColumn) and column.stray is not None:
        stray = as_categories(column.stray)
        return replace(column, stray=stray if stray.levels else None)
    return column

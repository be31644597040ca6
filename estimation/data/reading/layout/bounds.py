"""The first and last rows of data as the user chose them, and the rows of a source to choose them from."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from estimation.data.reading.layout.source import Part, Row, Source, described
from estimation.data.reading.options import ImportOptions
from estimation.errors import ImportOptionsError
from estimation.progress import checkpoint

_ROWS_AT_AN_END, _CELLS_AT_AN_END = 2500, 100_000


def check_order(options: ImportOptions, header_line: int) -> None:
    first = options.first_row or header_line + 1
    if first <= header_line or (options.last_row or first) < first:
        raise ImportOptionsError("The header must come before the first row of data, and that before the last.")


def up_to(source: Source, last_row: int | None, below: list[Row]) -> Source:
    """The source as if it ended at that row. The first row that is then left out is put in `below`."""

    def parts() -> Iterator[Part]:
        remaining = source.parts()
        for part in remaining:
            if last_row is None or not (part.is_last or part.next_line > last_row):
                yield part
                continue
            rows = part.rows()
            later = chain(rows, (row for each in remaining for row in each.rows()))
            if first := next((row for row in later if row.line > last_row and not row.is_empty()), None):
                below[:] = [first]
            yield Part([row for row in rows if row.line <= last_row].copy, 1, True, last_row + 1)
            return

    return replace(source, parts=parts, estimated_lines=min(source.estimated_lines, last_row or source.estimated_lines))


def bound_notes(above: Sequence[Row], below: Sequence[Row], line_word: str) -> Iterator[str]:
    if above:
        yield f"Skipped before the first row that the import options name: {described(above, line_word)}."
    if below:
        yield f"Skipped after the last row that the import options name: {described(below, line_word)} and any below."


def rows_at_the_ends(source: Source) -> list[Row]:
    """Every row of a short source; of a long one, those at its start and its end."""
    head: list[Row] = []
    tail: deque[Part] = deque(maxlen=2)
    most = _ROWS_AT_AN_END
    for part in source.parts():
        checkpoint()
        if len(head) < most:
            head += part.rows()
            most = min(most, max(50, _CELLS_AT_AN_END // max((len(row.cells) for row in head), default=1)))
        else:
            tail.append(part)
    rest = head[most:] + [row for part in tail for row in part.rows()]
    return head[:most] + rest[-most:]

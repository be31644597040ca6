"""Split delimited text into rows of cells, and find the separator that does so best.

Arrow parses the bulk of a file. This is for titles, footers and odd quotes, where Python's `csv` would misread: it lets
an unclosed quote swallow the rows below, drops the quotes of `"Big" Jim`, and misses a quote after a tab or an `=`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import groupby, islice

import numpy as np

from estimation.data.reading.layout.source import Cell, Row
from estimation.data.reading.types.numbers import looks_like_number

# On a tie the earlier one wins: commas are the likeliest to be a part of the values.
SEPARATORS = ("\t", ";", "|", ",")


def split_records(text: str, separator: str, line: int, *, complete: bool = True) -> Iterator[tuple[Row, int]]:
    """Each row of a text that ends in a line end, with the place where the next begins.

    A quote that no quote closes is an ordinary character, so it cannot swallow the rows after it. Unless
    the text is `complete`, the split stops at a row whose quote may be closed by what follows the text.
    """
    field = _field_pattern(separator)
    place = 0
    while place < len(text):
        start, end = place, text.index("\n", place)
        cells: list[Cell] = []
        if text.find('"', start, end) < 0:
            cells += text[start:end].split(separator)
            place = end + 1
        while place == start or text[place - 1] != "\n":
            found = field.match(text, place)
            assert found is not None  # the last alternative matches anything
            if found["open"] and not complete:
                return
            cells.append(found["bare"] if found["quoted"] is None else found["quoted"].replace('""', '"'))
            place = found.end()
        yield Row(line, cells), place
        line += text.count("\n", start, place)


@cache
def _field_pattern(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    space = "[" + " \t\xa0".replace(separator, "") + "]*+"
    inside = '(?:[^"]++|"")*+'
    # A spreadsheet export writes ="007" to keep the zeros.
    quoted = f'{space}=?"(?P<quoted>{inside})"{space}'
    bare = rf'(?:(?={space}(?P<open>"){inside}\Z))?(?P<bare>[^{mark}\n]*+)'
    return re.compile(f"(?:{quoted}|{bare})[{mark}\n]")


def find_separator(opening: str) -> str:
    """The separator that gives the most of the first rows the same number of cells."""
    lines = [line for line in opening.split("\n", 200)[:200] if line.strip()]
    is_number = len(lines) > 1 and all(map(looks_like_number, map(str.strip, lines[1:])))
    if is_number and "," not in lines[0] and '" "' not in lines[0]:
        return SEPARATORS[0]  # one column, whose commas and spaces belong to its numbers
    best = max(SEPARATORS, key=lambda separator: _regularity(opening, separator))
    return " " if lines and _is_spaced(lines, best) else best


def single_spaced(lines: str) -> str:
    """Whole lines with one space between their cells, however those were lined up. Quoted text stays as it is."""
    data = np.frombuffer(lines.replace('\\"', '""').encode(errors="replace"), np.uint8)  # R escapes a quote so
    is_gap, is_end = (data == ord(" ")) | (data == ord("\t")), data == ord("\n")
    if '"' in lines:
        is_gap &= ~np.logical_xor.accumulate(data == ord('"'))
    keeps = ~(is_gap & np.roll(is_gap | is_end, 1))  # neither a second gap nor one that opens a line
    data, is_gap = np.where(is_gap, np.uint8(ord(" ")), data)[keeps], is_gap[keeps]
    return bytes(data[~(is_gap & np.roll(data == ord("\n"), -1))]).decode()


def _is_spaced(lines: list[str], other: str) -> bool:
    """Whether spaces part the cells, and neither the other separator nor the words of a single column."""
    if any(other in re.sub(r'"[^"]*"|(?<=\d),(?=\d)', "", line) for line in lines[:20]):
        return False
    rows = [row.texts() for row, _ in split_records(single_spaced("\n".join(lines) + "\n"), " ", 1)]
    width, count = Counter(map(len, rows[1:] or rows)).most_common(1)[0]
    start = next(place for place, row in enumerate(rows) if len(row) == width or (len(row) == width - 1 > 1))
    if width < 2 or count < max(2, 0.6 * (len(rows) - 1)) or other in lines[start]:
        return False
    columns = [
        set(cells) - {"NA", "."} for cells in zip(*(row for row in rows[start + 1 :] if len(row) == width), strict=True)
    ]
    are_numbers = [len(cells) > 1 and sum(map(looks_like_number, cells)) > 0.7 * len(cells) for cells in columns]
    # Two cells could be an amount and its unit, or a word and its number.
    return '" "' in lines[start] or (all(are_numbers) if width == 2 else any(are_numbers))


def _regularity(opening: str, separator: str) -> tuple[float, int]:
    if separator not in opening:
        return 0, 0
    rows = [row for row, _ in islice(split_records(opening, separator, 1), 200) if not row.is_empty()]
    split = [row for row in rows if len(row.cells) > 1]
    if 4 * len(split) <= len(rows) or (len(split) < 2 < len(rows)):
        return 0, 0
    widths = Counter(len(row.cells) for row in split)
    # A separator at the end of some rows makes them one cell longer than the others.
    usual = max(widths, key=lambda width: widths[width] + widths[width - 1])
    # Counted by line, since a wrong separator takes a line break in a cell for the end of a row.
    fits = [len(row.cells) in (usual, max(2, usual - 1)) for row in rows for _ in "".join(row.texts()).split("\n")]
    # Only the true separator gives one unbroken run from the header down, whatever the titles hold.
    run = max(len(list(group)) for fit, group in groupby(fits) if fit)
    broken_quotes = sum('"' in str(cell) for row in split for cell in row.cells)
    return (sum(fits) + 2 * run) / len(fits), -broken_quotes

"""Find the table among what surrounds it: titles and second headers above, totals and notes below."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median_low

from estimation.data.reading.layout.source import Row, cell_text, described
from estimation.data.reading.layout.totals import SUM, Claim, statistic_named
from estimation.data.reading.options import ImportOptions
from estimation.data.reading.types.dates import ISO_DATE, OTHER_DATE
from estimation.data.reading.types.missing import NO_NUMBER
from estimation.data.reading.types.numbers import looks_like_number
from estimation.errors import ImportOptionsError, InputError

_SAMPLE_ROWS = 120
_SAMPLE_CELLS = 100_000
_TELLING_COLUMNS = 1000  # more would say nothing new about what a row is
_DATE = re.compile(f"{ISO_DATE}|{OTHER_DATE}")
_NO_ANSWER = NO_NUMBER | {"null", "none", "missing", "unknown", "refused", "inf", "-inf", "?", "-"}


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]  # as the header has them: possibly blank or repeated
    header_line: int  # 0 if there is no header
    second_header: tuple[Row, ...]  # units or descriptions
    row_width: int  # how many cells most data rows have
    notes: tuple[str, ...]
    labels: tuple[str, ...] = ()

    @cached_property
    def named_width(self) -> int:
        """The number of columns up to the last that has a name."""
        return max((place + 1 for place, name in enumerate(self.names) if name), default=len(self.names))


class _Pattern:
    """What the data rows are like, against which a row at the edge of the table is judged."""

    def __init__(self, sample: Sequence[Row], missing: Sequence[str]) -> None:
        self._blanks = _NO_ANSWER | {word.lower() for word in missing}
        self.width = max(Counter(len(row.cells) for row in sample).items(), key=lambda pair: pair[::-1])[0]
        self._seen: list[Counter[str]] = [Counter() for _ in range(min(self.width, _TELLING_COLUMNS))]
        for row in sample:
            for seen, text in zip(self._seen, map(cell_text, row.cells), strict=False):
                seen[text] += 1
        later = [row.texts() for row in sample[len(sample) // 2 :]]
        self.filled = median_low([sum(map(bool, texts)) for texts in later])
        self.used = {place for texts in later for place, text in enumerate(texts[: self.width]) if text}
        self.numeric: set[int] = set()  # columns of numbers or dates
        self.repetitive: set[int] = set()  # other columns whose texts recur
        for place in range(len(self._seen)):
            texts = [row[place] for row in later if place < len(row) and row[place].lower() not in self._blanks]
            if 2 * sum(map(_is_value, texts)) > len(texts):
                self.numeric.add(place)
            elif 2 * sum(self._seen[place][text] > 1 for text in texts) > len(texts):
                self.repetitive.add(place)

    def recurs(self, place: int, text: str) -> bool:
        return place < len(self._seen) and self._seen[place][text] > 1

    def compare(self, row: Row) -> tuple[set[int], set[int]]:
        """The places of the cells that are like the rest of their column, and of those that are not."""
        alike: set[int] = set()
        unlike: set[int] = set()
        for place, text in enumerate(map(cell_text, row.cells[:_TELLING_COLUMNS])):
            if text.lower() in self._blanks:
                continue
            if place in self.numeric:
                (alike if _is_value(text) else unlike).add(place)
            elif place in self.repetitive:
                (alike if self.recurs(place, text) else unlike).add(place)
        return alike, unlike

    def is_heading(self, row: Row) -> bool:
        """Whether the row has words where the data have numbers, and nothing that data would have."""
        alike, unlike = self.compare(row)
        if alike or not unlike:
            return False
        # One odd cell may be a stray word in a data row, unless the rest of the row is just as odd.
        places = _filled(row)
        return len(unlike) > 1 or len(places) < self.filled or all(row.texts()[p][0] in "([" for p in places)


def find_layout(head: Sequence[Row], options: ImportOptions, line_word: str) -> Layout:
    """Where the table starts among the first rows of a file, and what its columns are called."""
    rows = [row for row in head if not row.is_empty()]
    if not rows:
        raise InputError("The file is empty.")
    chosen = options.header_row
    start = next((place for place, row in enumerate(rows) if row.line >= (chosen or 0)), len(rows))
    if chosen and (start == len(rows) or rows[start].line != chosen):
        raise ImportOptionsError(
            f"The header row is set to {chosen}, but there are no names in that {line_word}. Choose another."
        )
    pattern = _Pattern(rows[start:][: _sample_size(rows[-1])], options.missing)
    if chosen == 0:
        return Layout(("",) * pattern.width, 0, (), pattern.width, ())
    if chosen is None:
        start = _find_header(rows[: _sample_size(rows[-1])], pattern, line_word)
    header, notes = rows[start], []
    if start:
        notes.append(f"Skipped above the header: {described(rows[:start], line_word)}.")
    end = start + 1
    while end < min(start + 3, len(rows) - 1) and _is_second_header(rows[end], pattern):
        end += 1
    above = rows[start - 1] if start and rows[start - 1].line == header.line - 1 else None
    return Layout(_names(header, above, pattern), header.line, (*rows[start + 1 : end],), pattern.width, (*notes,))


def find_footer(tail: Sequence[Row], layout: Layout, missing: Sequence[str]) -> tuple[list[Row], list[Claim]]:
    """The rows that end the given data rows and cannot be data, and those that their numbers must decide."""
    rows = [row for row in tail if not row.is_empty()]
    if len(rows) < 2:
        return [], []
    rows = rows[-_sample_size(rows[0]) :]
    # The pattern goes by the later half of its sample, and here the footer must not be in that half.
    pattern = _Pattern(rows[::-1], missing)
    empty_lines = [row.line for row in tail if row.is_empty() and rows[0].line < row.line < rows[-1].line]
    last_gap = max(empty_lines, default=rows[-1].line)
    footer: list[Row] = []
    claims: list[Claim] = []
    for row in rows[:0:-1]:
        set_apart = row.line > last_gap or row.line - 1 in empty_lines
        claim = _claim(row, pattern, set_apart)
        if _is_note(row, pattern, layout, set_apart) or (claim and _cannot_be_data(claim, pattern, layout)):
            footer.insert(0, row)
        elif claim:
            claims.insert(0, claim)
        else:
            break
    return footer, claims


def _sample_size(row: Row) -> int:
    return max(12, min(_SAMPLE_ROWS, _SAMPLE_CELLS // len(row.cells)))


def _is_value(text: str) -> bool:
    return looks_like_number(text) or bool(_DATE.match(text))


def _filled(row: Row) -> list[int]:
    return [place for place, cell in enumerate(row.cells) if cell_text(cell)]


def _find_header(rows: Sequence[Row], pattern: _Pattern, line_word: str) -> int:
    def is_title(row: Row) -> bool:
        places = _filled(row)
        if len(row.cells) >= pattern.width and places == sorted(pattern.used)[1:]:
            return False  # only a first column of row labels lacks a name
        return 2 * len(places) <= pattern.filled

    start = next(place for place, row in enumerate(rows) if not is_title(row))
    for place in range(start + 1, min(start + 30, len(rows) - 1)):
        if _is_better_header(rows[place], rows[start:place], pattern):
            start = place
    alike, unlike = pattern.compare(rows[start])
    is_data = not unlike & pattern.numeric and (alike & pattern.numeric or (len(alike) > 1 and not unlike))
    if not is_data or len(rows) == 1:
        return start
    if start and len(_filled(rows[start - 1])) > 1 and pattern.is_heading(rows[start - 1]):
        return start - 1  # a header that leaves most columns without a name
    raise ImportOptionsError(
        f"{line_word.capitalize()} {rows[start].line} ({rows[start].excerpt()}) looks like data, not like "
        f"the names of columns. Set the header row to the {line_word} that has them, or to 0 if none has."
    )


def _is_better_header(row: Row, above: Sequence[Row], pattern: _Pattern) -> bool:
    """Whether the rows above this one are only details of an export, or names for groups of columns."""
    named = set(_filled(row))
    alike, unlike = pattern.compare(row)
    if alike or not unlike:
        return False
    if all(len(other.cells) < min(len(named), pattern.width - 1) for other in above):
        return True
    if all(other.texts()[0].endswith(":") or other.texts()[0].startswith("#") for other in above):
        return len(unlike) > 1 or len(above) > 1
    if not pattern.is_heading(row):
        return False
    if len(above) == 1 and row.line == above[0].line + 1:
        groups = above[0].texts()
        is_sparse = bool((named & pattern.used) - set(_filled(above[0])) - {0}) or len(named) > len(_filled(above[0]))
        return is_sparse or 1.5 * len(set(groups)) <= len(set(row.texts()))
    widest = max(len(_filled(other)) for other in above)
    after_gap = row.line > above[-1].line + 1 and row.texts() != above[0].texts()
    return len(named) > widest or (after_gap and len(named) == widest and len(above) < 10)


def _is_second_header(row: Row, pattern: _Pattern) -> bool:
    unlike = pattern.compare(row)[1] & pattern.numeric
    texts = row.texts()
    if not "".join(texts).strip("-–—:= "):  # a rule under the header, or a dash for each column with no unit
        return True
    return bool(unlike) and pattern.is_heading(row) and not any(pattern.recurs(p, texts[p]) for p in unlike)


def _names(header: Row, above: Row | None, pattern: _Pattern) -> tuple[str, ...]:
    """The header's names. A row of group names above it completes those that are blank or repeated."""
    names = header.texts()
    if above is None or len(above.cells) != len(names) or _filled(above) == [0] or not pattern.is_heading(above):
        return tuple(names)
    counts, group = Counter(names), ""
    for place, text in enumerate(above.texts()):
        group = text or group
        if not names[place]:
            names[place] = text
        elif counts[names[place]] > 1:
            names[place] = f"{group} {names[place]}".strip()
    return tuple(names)


def _words(row: Row) -> list[int]:
    return [place for place, text in enumerate(row.texts()) if text and text != "-" and not _is_value(text)]


def _claim(row: Row, pattern: _Pattern, set_apart: bool) -> Claim | None:
    texts, words = row.texts(), _words(row)
    if not words or pattern.recurs(words[0], texts[words[0]]):
        return None
    statistic = statistic_named(texts[words[0]])
    return Claim(row, statistic, set_apart or words[0] in pattern.numeric) if statistic else None


def _cannot_be_data(claim: Claim, pattern: _Pattern, layout: Layout) -> bool:
    """A dose may be “Max” and a score “Average”, but no number or date is “Total”."""
    if pattern.compare(claim.row)[0] - pattern.numeric:  # it has a level that the data have
        return False
    is_short = len(claim.row.cells) < layout.named_width
    return is_short or (claim.statistic is SUM and _words(claim.row)[0] in pattern.numeric)


def _is_note(row: Row, pattern: _Pattern, layout: Layout, set_apart: bool) -> bool:
    places = _filled(row)
    opening = row.texts()[places[0]]
    if _is_value(opening) or opening.lower() in _NO_ANSWER or pattern.recurs(places[0], opening):
        return False
    alike, unlike = pattern.compare(row)
    is_labelled = ":" in opening or opening[0] in "#*(©"
    if len(row.cells) < layout.named_width:
        return set_apart or is_labelled or not alike
    if len(places) == 1 < pattern.filled:
        return set_apart or is_labelled or (bool(unlike) and (" " in opening or places[0] in pattern.numeric))
    if 2 * len(places) <= pattern.filled:
        return is_labelled or (set_apart and places[0] in unlike)
    return pattern.filled > 1 and not alike and bool(unlike) and (set_apart or is_labelled)

"""Breaking text into lines, and fitting a table's columns to a page. Widths are in multiples of the type's size."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from estimation.report.table import ResultTable

Measure = Callable[[str], float]
INDENT, GAP = 1.1, 1.1
_WORD = re.compile(r"[^ ]*?[^\W\d]{2}[-/_](?=[^\W\d]{3})|[^ ]+ *| +")
_WHOLE_PART = re.compile(r"[(]?([<>] )?[−+]?([\d,]+|∞)")
_FEWEST_FOR_LABELS, _MOST_FOR_WORDS, _USUAL_HEADING = 13, 18, 8
_HELVETICA = {"iljI.,:;'’/|!tf ": 0.28, "r()[]-“”*": 0.35, "mwMW%": 0.88, "−+<>=×": 0.59}


def usual_width(text: str) -> float:
    """Near enough in Arial, for a writer that cannot ask the font; exact for digits."""

    def width(letter: str) -> float:
        usual = 1.0 if unicodedata.east_asian_width(letter) in "WF" else 0.7 if letter.isupper() else 0.556
        return next((each for letters, each in _HELVETICA.items() if letter in letters), usual)

    return sum(map(width, text))


def unbroken(text: str) -> str:
    """So that no line ends within “p < 0.001” or “95% CI”."""
    return re.sub(r" ([<=>]) (?=\d)", "\u00a0\\1\u00a0", text).replace("% CI", "%\u00a0CI").replace("* p", "*\u00a0p")


def words_of(text: str) -> list[str]:
    return _WORD.findall(unbroken(" ".join(text.split())))


def lines_of(text: str, measure: Measure, width: float) -> list[str]:
    """Nothing is left out. Only a word that is wider than a line is broken."""
    lines, used = [""], 0.0
    for word in words_of(text):
        for piece in [word] if measure(word.rstrip()) <= width + 1e-6 else word:
            if lines[-1] and used + measure(piece.rstrip()) > width + 1e-6:
                lines, used = [*lines[:-1], lines[-1].rstrip(), ""], 0.0
            lines[-1], used = lines[-1] + piece, used + measure(piece)
    return lines


def longest_word(text: str, measure: Measure) -> float:
    return max((measure(word.rstrip()) for word in words_of(text)), default=0)


@dataclass(frozen=True)
class Grid:
    """A table with the width of each column, gaps included."""

    table: ResultTable
    widths: tuple[float, ...]
    insets: tuple[tuple[float, ...], ...]  # column, row: from the right, so that decimal points line up
    is_turned: bool = False


def decimal_insets(table: ResultTable, place: int, measure: Measure) -> tuple[float, ...]:
    """For cells that start with a number, down to the foot. None among words, or where they need too much room."""
    foot = next((at for at in range(len(table.rows)) if table.look(at).is_ruled), len(table.rows))
    texts = [row[place].text * (table.headings[place].numeric and at < foot) for at, row in enumerate(table.rows)]
    heads = {text: match.group() for text in texts if (match := _WHOLE_PART.match(text))}
    tails = {text: measure(text) - measure(head) for text, head in heads.items()}
    longest = max(tails.values(), default=0)
    needed = longest + max(map(measure, heads.values()), default=0)
    has_words = 3 * sum(text not in heads for text in filter(None, texts)) >= sum(map(bool, texts))
    if has_words or needed > 1.3 * max(map(measure, heads), default=0):
        tails = {}
    return tuple(longest - tails[text] if text in tails else 0.0 for text in texts)


def _needs(table: ResultTable, place: int, measure: Measure) -> tuple[float, float]:
    """The least width and the ideal one. Numbers are never broken."""
    heading, insets = table.headings[place], decimal_insets(table, place, measure)
    least = 1.1 * min(longest_word(heading.text, measure), _MOST_FOR_WORDS)  # headings are bold
    ideal = max(least, 1.1 * min(measure(heading.text), _USUAL_HEADING * 2))
    for at, (row, inset) in enumerate(zip(table.rows, insets, strict=True)):
        text, kind = row[place].text, table.look(at).kind
        if kind != "heading" and text:
            extra = inset + INDENT * (kind == "member" and not place)
            whole = measure(text) + extra
            is_number = heading.numeric and _WHOLE_PART.match(text) and len(text) < 40
            words = min(longest_word(text, measure), _MOST_FOR_WORDS) + extra
            least = max(least, whole if is_number else words, 0 if heading.numeric else min(whole, _FEWEST_FOR_LABELS))
            ideal = max(ideal, whole)
    return least + GAP, max(least, ideal) + GAP


def fitted(table: ResultTable, measure: Measure, upright: float, turned: float) -> Iterator[Grid]:
    """On an upright page if it can be; else on a turned one, in several parts if even that is too narrow."""
    needs = [_needs(table, place, measure) for place in range(len(table.headings))]
    is_turned = sum(least for least, _ in needs) > upright
    room, parts = turned if is_turned else upright, [[0]]
    for place in range(1, len(needs)):
        if len(parts[-1]) > 1 and sum(needs[at][0] for at in (*parts[-1], place)) > room:
            parts.append([0])
        parts[-1].append(place)
    spanning = (row[0].text for at, row in enumerate(table.rows) if table.look(at).kind == "heading")
    widest_heading = max(map(measure, spanning), default=0) + GAP
    for part in parts:
        least, ideal = (sum(needs[at][side] for at in part) for side in (0, 1))
        share = min(max(room - least, 0) / (ideal - least), 1) if ideal > least else 1
        widths = [needs[at][0] + share * (needs[at][1] - needs[at][0]) for at in part]
        widths[0] += max(min(widest_heading, room) - sum(widths), 0)
        spare = min((room - sum(widths)) / len(part), 1.5)
        own = replace(table.only(part), notes=table.notes if part is parts[-1] else ())
        insets = tuple(decimal_insets(table, at, measure) for at in part)
        yield Grid(own, tuple(width + spare for width in widths), insets, is_turned)

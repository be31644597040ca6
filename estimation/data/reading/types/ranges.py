"""Levels that name ranges of numbers, such as “<=20”, “20-50” and “over 50”, and the order that those give."""

import re
from collections.abc import Sequence

MOST_RANGES = 100

_BELOW = r"<=?|≤|=<|under|below|less than|fewer than|younger than|up to|at most"
_ABOVE = r">=?|≥|=>|over|above|more than|older than|greater than|at least"
_GROUPED = r"[1-9]\d{0,2}(?:[, ]\d{3})+|[1-9]\d{0,2}(?:\.\d{3})+"
_NUMBER = rf"[-−]?[$€£]?(?:(?P<grouped>{_GROUPED})(?!\d)|\d*[.,]?\d+)(?:k\b)?"
_RANGE = re.compile(rf"(?:(?P<below>{_BELOW})|(?P<above>{_ABOVE}))? *(?P<number>{_NUMBER})(?P<rest>.*)", re.S)
_CUT = re.compile(r"[\[(](-?[\d.e+]+|-inf), ?(?:-?[\d.e+]+|inf)[\])]")  # as R's cut writes it
_AND_BELOW = re.compile(r"\D*\b(or|and) (less|fewer|under|below|younger)")
_TIME_UNIT = re.compile(r"minute|hour|day|week|month|year")
_MINUTES = {"minute": 1, "hour": 60, "day": 1440, "week": 10_080, "month": 43_830, "year": 525_960}


def range_order(levels: Sequence[str]) -> list[int] | None:
    """The places of the levels from the lowest range up, and then of the others; None unless most are ranges."""
    texts = [level.casefold() for level in levels]
    ranks = {place: rank for place, text in enumerate(texts) if (rank := _rank(text))}
    if len(ranks) < 2 or 2 * len(ranks) < len(levels):
        return None
    units = {place: _TIME_UNIT.search(texts[place]) for place in ranks}
    if all(units.values()):
        ranks = {at: (ranks[at][0] * _MINUTES[unit[0]], ranks[at][1]) for at, unit in units.items() if unit}
    return sorted(ranks, key=ranks.__getitem__) + [place for place in range(len(levels)) if place not in ranks]


def _rank(text: str) -> tuple[float, int] | None:
    """The first number, and whether the range lies below it, starts at it or lies above it."""
    if cut := _CUT.fullmatch(text):
        try:
            return float(cut[1]), 1
        except ValueError:
            return None
    if not (found := _RANGE.fullmatch(text)):
        return None
    digits = re.sub(r"[$€£k]", "", found["number"]).replace("−", "-")
    number = float(re.sub("[,. ]", "", digits) if found["grouped"] else digits.replace(",", "."))
    side = -1 if found["below"] or _AND_BELOW.match(found["rest"]) else 1 if found["above"] else 0
    return number * (1000 if found["number"].endswith("k") else 1), side

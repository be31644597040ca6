"""Levels that name ranges of numbers, such as “<=20”, “20-50” and “over 50”, and the order that those give."""

import re
from collections.abc import Sequence

MOST_RANGES = 100

_BELOW = r"<=?|≤|=<|under|below|less than|fewer than|younger than|up to|at most"
_ABOVE = r">=?|≥|=>|over|above|more than|older than|greater than|at least"
_DIGITS = r"[-−]?(?:\d{1,3}(?: \d{3})+(?!\d)|[\d.,]*\d(?:e[-+]\d+)?|inf\b|an?\b)"
_RANGE = re.compile(
    rf"(?:(?P<below>{_BELOW})|(?P<above>{_ABOVE}))? *(?P<money>[$€£¥₹])? *"
    rf"(?P<low>{_DIGITS}) *(?P<own>[a-z%]+\b)??"
    rf"(?P<upper> *(?:[-–—]|to|to under) *<? *[$€£¥₹]? *{_DIGITS})? *(?P<unit>(?!or\b|and\b)[a-z%]+)?"
    r"(?P<rest>(?![=:.])\D*)"
)
_CUT = re.compile(r"^[\[(]([^,]+), ?([^,]+)[\])]$")  # as R's cut writes a range
_AND_BELOW = re.compile(r"\b(or|and) (less|fewer|under|below|younger)")
_AND_ABOVE = re.compile(r"\+|\b(or|and) (more|over|above|older|up)")
_MULTIPLES = {"k": 1e3, "thousand": 1e3, "million": 1e6, "bn": 1e9, "billion": 1e9}
_MINUTES = {"min": 1, "h": 60, "d": 1440, "w": 10_080, "mo": 43_830, "y": 525_960}
_TIME = re.compile(r"min(ute)?|h(r|our)?|d(ay)?|w(k|eek)?|mo(nth)?|y(r|ear)?")


def range_order(levels: Sequence[str]) -> list[int] | None:
    """The places of the levels from the lowest range up, and then of the others.

    None unless at least half are numbers, some are ranges, and their units can be compared.
    """
    texts = [_CUT.sub(r"\1 to \2", level.casefold()) for level in levels]
    words = {text.partition(" ")[0] for text in texts if re.search(r"\d", text)}
    if len(words) == 1 and (word := words.pop()).isalpha() and not re.search(f"{_BELOW}|{_ABOVE}", word):
        texts = [text.removeprefix(f"{word} ") for text in texts]
    found = {place: match for place, text in enumerate(texts) if (match := _RANGE.fullmatch(text))}
    if (
        len(found) < 2
        or 2 * len(found) < len(levels)
        or not any(_side(each) or each["upper"] for each in found.values())
    ):
        return None
    numbers, sizes = _numbers([each["low"] for each in found.values()]), _unit_sizes(list(found.values()))
    if numbers is None or sizes is None:
        return None
    ranks = {
        place: (number * size, _side(found[place])) for place, number, size in zip(found, numbers, sizes, strict=True)
    }
    return sorted(ranks, key=ranks.__getitem__) + [place for place in range(len(levels)) if place not in ranks]


def _side(found: re.Match[str]) -> int:
    """Whether the range lies below its first number, or above it."""
    if found["below"] or _AND_BELOW.search(found["rest"]):
        return -1
    return 1 if found["above"] or _AND_ABOVE.search(found["rest"]) else 0


def _numbers(texts: list[str]) -> list[float] | None:
    """A point or a comma parts thousands only if it could do so in all of them."""
    texts = ["1" if text in ("a", "an") else text.replace("−", "-").replace(" ", "") for text in texts]
    for mark in ",.":
        if all(re.fullmatch(rf"-?[1-9]\d{{0,2}}([{mark}]\d{{3}})+", text) for text in texts if mark in text):
            texts = [text.replace(mark, "") for text in texts]
    try:
        return [float(text.replace(",", ".")) for text in texts]
    except ValueError:
        return None


def _unit_sizes(ranges: list[re.Match[str]]) -> list[float] | None:
    units = [(each["own"] or each["unit"] or "").removesuffix("s") for each in ranges]
    multiples = _MULTIPLES | ({"m": 1e6} if any(each["money"] for each in ranges) else {})
    if len(others := set(units) - {"", *multiples}) <= 1:
        return [multiples.get(unit, 1) for unit in units]
    if not all(map(_TIME.fullmatch, others)):
        return None
    sizes = [next((size for start, size in _MINUTES.items() if unit.startswith(start)), 0) for unit in units]
    return [size or max(sizes) for size in sizes]

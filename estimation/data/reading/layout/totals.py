"""Whether the last rows of a table sum up the rows above them. A label only says what to check: Max may be a child."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from estimation.data.reading.layout.source import Row
from estimation.data.reading.options import DecimalMark
from estimation.data.reading.types.numbers import parse_numbers
from estimation.data.table import Column, NumberColumn, TextColumn
from estimation.values import Floats

_COINCIDENCE = 1e-3  # numbers that an ordinary row would have more often than this prove nothing
_MARKS: tuple[DecimalMark, ...] = (".", ",")


@dataclass(frozen=True)
class Statistic:
    plural: str
    labels: str  # a pattern
    of: Callable[[Floats], Any]


SUM = Statistic("sums", r"((grand|sub|overall)[ -]?)?totals?( \(.*\))?|sum|summe|gesamt|totaal|totale", np.sum)
_STATISTICS = (
    SUM,
    Statistic("means", "mean|average", np.mean),
    Statistic("medians", "median", np.median),
    Statistic("counts", "count", len),
    Statistic("minima", "min", np.min),
    Statistic("maxima", "max", np.max),
    Statistic("standard deviations", "sd", lambda values: np.std(values, ddof=min(1, len(values) - 1))),
)


@dataclass(frozen=True)
class Claim:
    """A row whose label says that it sums up the rows above."""

    row: Row
    statistic: Statistic
    is_out_of_place: bool  # it follows an empty row, or its label stands among numbers


def statistic_named(label: str) -> Statistic | None:
    return next((each for each in _STATISTICS if re.fullmatch(f"({each.labels}):?", label, re.I)), None)


def unproven(claims: Sequence[Claim], columns: Mapping[int, Column]) -> list[tuple[Claim, str]]:
    """The claims that are rows of data after all, each with the reason. The columns hold the rows above them all.

    The data end at the first claim that is borne out, so any further claims go with it.
    """
    above = {place: column.values for place, column in columns.items() if isinstance(column, NumberColumn)}
    found: list[tuple[Claim, str]] = []
    for start, claim in enumerate(claims):
        chances = [_chance(each, above) for each in claims[start:]]
        plural = claim.statistic.plural
        if chances[0] is None:
            found.append((claim, f"it does not hold the {plural} of the rows above"))
        elif claim.is_out_of_place or np.prod([each for each in chances if each is not None]) < _COINCIDENCE:
            break
        else:
            found.append((claim, f"it may hold the {plural} of the rows above only by chance"))
        if start + 1 < len(claims):
            for place, readings in _numbers(claim.row, above):
                above[place] = np.append(above[place], readings[0][0])
    return found


def _chance(claim: Claim, above: Mapping[int, Floats]) -> float | None:
    """How often an ordinary row would have the numbers that agree with the label; None if too few agree."""
    numbers = list(_numbers(claim.row, above))
    shares: list[float] = []
    for place, readings in numbers:
        values = above[place][~np.isnan(above[place])]
        if not len(values):
            continue
        with np.errstate(over="ignore", invalid="ignore"):
            expected = claim.statistic.of(values)
            for number, rounding in readings:
                if abs(number - expected) <= (slack := rounding + 1e-9 * abs(number)):
                    shares.append(float(np.mean(np.abs(values - number) <= slack)))
                    break
    # Beside its sums, a row of totals often has a rate or an average.
    needed = len(numbers) // 2 + 1 if claim.statistic is SUM else max(len(numbers), 1)
    return float(np.prod(shares)) if len(shares) >= needed else None


def _numbers(row: Row, above: Mapping[int, Floats]) -> Iterator[tuple[int, list[tuple[float, float]]]]:
    """Each number's place, and its value under either decimal mark with how far it may have been rounded."""
    texts = row.texts()
    parsed = {mark: parse_numbers(texts, mark) for mark in _MARKS}
    for place, text in enumerate(texts):
        readings = []
        for mark, values in parsed.items():
            if place in above and not np.isnan(values[place]):
                decimals = re.search(rf"[{mark}](\d+)", text)
                readings.append((float(values[place]), 0.5 * 10.0 ** -len(decimals[1] if decimals else "")))
        if readings:
            yield place, readings


def ends_in_sums(columns: Sequence[Column]) -> bool:
    """Whether the last row is one of totals under a label that is not known, or under none."""
    last = len(columns[0]) - 1
    filled = [column for column in columns if column.cell(last)]
    numbers = [c.values for c in filled if isinstance(c, NumberColumn) and not np.isnan(c.values[last])]
    labels = [c for c in filled if not isinstance(c, NumberColumn) or np.isnan(c.values[last])]
    if not numbers or len(labels) > 1 or (len(numbers) == 1 and len(filled) == len(columns)):
        return False
    if any(isinstance(c, TextColumn) and np.count_nonzero(c.codes == c.codes[last]) > 1 for c in labels):
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        if not all(np.isclose(np.nansum(values[:last]), values[last], rtol=1e-9, atol=0) for values in numbers):
            return False
    # A few small numbers, or some of either sign, can add up to an ordinary value by chance.
    sizes = [np.abs(values[np.abs(values) > 0]) for values in numbers if values[last]]
    return any(len(size) > 4 and size[-1] > size[:-1].max() for size in sizes)

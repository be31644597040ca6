"""Columns described in groups of rows, as a table."""

from collections.abc import Iterator

import numpy as np

from estimation.analysis.describe import Spread
from estimation.analysis.table_one import FEWEST_FOR_WELCH, Described, TableOne
from estimation.data.levels import NO_AND_YES
from estimation.phrases import WORDING, counted, noun
from estimation.report.event import in_prose, level_words
from estimation.report.numbers import MINUS, number, p_value, percent, short
from estimation.report.sentences import sample_line
from estimation.report.table import Cell, Heading, ResultTable, RowLook, compound, figure, whole

_YES_AFTER_NO = tuple({no: 0, yes: 1} for no, yes in NO_AND_YES)
_LONGEST_IN_A_HEADING = 16
_Row = tuple[list[Cell], RowLook]


def table_one(found: TableOne, name: str = "Table 1") -> ResultTable:
    sample, grouping = found.sample, found.grouping
    title = sample.title(grouping.name) if grouping.name and not (found.is_by_outcome and sample.trials) else ""
    lead = f"{title}: " * (0 < len(title) <= _LONGEST_IN_A_HEADING)
    groups = ("All", *(lead + level for level in level_words(title, grouping.levels)))
    headings = [
        Heading("Characteristic", numeric=False),
        *(Heading(f"{group} (n = {size:,})") for group, size in zip(groups, grouping.sizes, strict=True)),
        Heading("SMD", "The standardised difference between the groups; above 0.1 is commonly called unbalanced"),
        *[Heading("p")] * found.has_tests,
    ]
    rows, looks = [], []
    for each in found.rows:
        ends = [
            figure(each.difference, lambda value: f"{value:.2f}" if np.isfinite(value) else number(value)),
            *[figure(each.p, p_value)] * found.has_tests,
        ]
        for place, (cells, look) in enumerate(_rows(each, sample.title(each.name), len(groups))):
            rows.append((*cells, *([Cell()] * len(ends) if place else ends)))
            looks.append(look)
    by = (found.is_by_outcome and WORDING.get().event) or in_prose(sample, grouping.name)
    caption = f"Characteristics of the {counted(grouping.sizes[0], 'observation')}, by {by}" if grouping.name else ""
    caption = caption or f"{noun('Rows')} with and without missing values"
    return ResultTable(
        sample_line(sample),
        tuple(headings),
        tuple(rows),
        ((f"By {in_prose(sample, grouping.name)}. " if title and not lead else "") + _note(found),),
        name=name,
        looks=tuple(looks),
        caption=caption,
    )


def _note(found: TableOne) -> str:
    grouping = found.grouping
    parts = ["Percentages are of the known values in each column."] * any(not each.spreads for each in found.rows)
    if grouping.weights is not grouping.counts:
        parts.append("Counts are unweighted; all else is weighted.")
    if lacking := grouping.sizes[0] - sum(grouping.sizes[1:]):
        parts.append(f"{lacking:,} with no value of {found.sample.title(grouping.name)} count only under All.")
    if found.sample.imputations:
        parts.append("These are the values seen, before imputation.")
    parts.append(f"SMD: the {'largest ' * (len(grouping.levels) > 2)}standardised mean difference between two groups.")
    if found.has_tests:
        parts.append(
            f"p: Welch’s test for a mean; Kruskal–Wallis for a median, or with a group under {FEWEST_FOR_WELCH}; "
            "Pearson’s for counts, exact or by simulation where one is expected to be under 5."
        )
    return " ".join(filter(None, [*parts, found.why_no_tests]))


def _rows(found: Described, title: str, groups: int) -> Iterator[_Row]:
    levels = [
        (name, list(map(_share, counts, shares)))
        for (name, counts), shares in zip(found.level_counts, found.level_shares, strict=True)
    ]
    senses = next((each for each in _YES_AFTER_NO if each.keys() == {name.casefold() for name, _ in levels}), None)
    lead = title if title.endswith(("?", ".", ":")) else f"{title},"
    if found.shows_median:
        yield [Cell(f"{lead} median (quartiles)"), *map(_median, found.spreads)], RowLook()
    elif found.spreads:
        yield [Cell(f"{lead} mean (SD)"), *(_mean(each, found.spreads[0]) for each in found.spreads)], RowLook()
    elif senses:
        yield [Cell(f"{lead} n (%)"), *next(cells for name, cells in levels if senses[name.casefold()])], RowLook()
    else:
        yield [Cell(f"{lead} n (%)"), *[Cell()] * groups], RowLook()
        yield from (([Cell(name), *cells], RowLook("member", f"{title}: {name}")) for name, cells in levels)
    if found.missing[0]:
        yield [Cell("missing"), *map(whole, found.missing)], RowLook("member", f"{title}: missing")


def _share(count: int, share: float) -> Cell:
    return Cell() if np.isnan(share) else compound(f"{count:,} ({percent(share)})", value=count, share=share)


def _mean(spread: Spread | None, overall: Spread | None) -> Cell:
    """A whole row has the same places: those that give the overall standard deviation three digits."""
    if spread is None or overall is None:
        return Cell()
    places = max(2 - int(np.floor(np.log10(overall.sd))), 0) if 1e-5 < overall.sd < 1e9 else None
    mean, sd = (
        short(value) if places is None or np.isnan(value) else f"{value:,.{places}f}".replace("-", MINUS)
        for value in (spread.mean, spread.sd)
    )
    return compound(f"{mean} ({sd or '–'})", value=spread.mean, SD=spread.sd)


def _median(spread: Spread | None) -> Cell:
    if spread is None:
        return Cell()
    _, lower, median, upper, _ = spread.quartiles
    text = f"{short(median)} ({short(lower)} to {short(upper)})"
    return compound(text, value=median, lower_quartile=lower, upper_quartile=upper)

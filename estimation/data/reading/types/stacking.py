"""Type the columns of a very wide file by the stack: those that must get the same verdict get it together."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from estimation.data.reading import arrays
from estimation.data.reading.options import ImportOptions
from estimation.data.reading.types.collecting import Cells, from_numbers, from_texts
from estimation.data.reading.types.dates import ISO_DATE, OTHER_DATE
from estimation.data.reading.types.missing import USUAL_NO_NUMBER, means_nothing
from estimation.data.reading.types.number_styles import TWO_WAY, Style
from estimation.data.reading.types.numbers import read_numbers
from estimation.data.reading.types.typist import FEW_VALUES, Draft
from estimation.data.table import Column, DateColumn, NumberColumn, TextColumn
from estimation.progress import checkpoint
from estimation.values import Codes, Flags, Indices

_WHOLE = r"(?:0|-?[1-9]\d{0,14})"
_BARE = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][-+]?\d\d?)?"
_GAPS = arrays.from_strings(USUAL_NO_NUMBER)


def stacked_drafts(cells: Cells, width: int, options: ImportOptions) -> list[Draft]:
    """`cells` run row after row. Columns that share a draft stand in it end to end, in their order."""
    codes, drafts = np.ascontiguousarray(cells.codes.reshape(-1, width).T), dict[int, Draft]()
    for places, numbers in _plain_numbers(cells, codes, options):
        drafts |= dict.fromkeys(places.tolist(), Draft(numbers, options))
    alike = defaultdict(list)
    for place in range(width):
        if place not in drafts:
            alike[frozenset(codes[place].tolist())].append(place)
    for members in alike.values():
        checkpoint()
        together = Draft(_own(cells, codes[members]), options)
        if members[1:] and not _is_unanimous(together):
            drafts |= {place: Draft(_own(cells, codes[place]), options) for place in members}
        else:
            drafts |= dict.fromkeys(members, together)
    return [drafts[place] for place in range(width)]


def part_of(stack: Column, name: str, rows: slice) -> Column:
    if isinstance(stack, TextColumn):
        na_cells = None if stack.na_cells is None else stack.na_cells[rows]
        return replace(stack, name=name, codes=stack.codes[rows], na_cells=na_cells)
    if isinstance(stack, NumberColumn):
        return NumberColumn(name, stack.values[rows], spellings=stack.spellings)
    return DateColumn(name, stack.values[rows])


def _own(cells: Cells, codes: Codes) -> Cells:
    return from_texts(arrays.pick(cells.texts, codes.ravel()))


def _plain_numbers(cells: Cells, codes: Codes, options: ImportOptions) -> Iterator[tuple[Indices, Cells]]:
    """The columns whose texts add nothing to their numbers: whole ones, and those of many values with a clear point."""
    texts = cells.texts
    is_gap = arrays.among(texts, _GAPS) | means_nothing(texts, options.missing)
    is_bare = arrays.matches(texts, f"^{_BARE}$") & ~is_gap
    values = np.full(len(texts), np.nan)
    values[is_bare] = read_numbers(arrays.pick(texts, is_bare), ".")

    def in_any(flags: Flags) -> Flags:
        return np.asarray(flags[codes].any(axis=1))

    is_plain = ~in_any(~is_bare & ~is_gap) & in_any(is_bare)
    is_whole = is_plain & ~in_any(is_bare & ~arrays.matches(texts, f"^{_WHOLE}$"))
    has_point = is_bare & arrays.to_numpy(pc.match_substring(texts, ".")) & ~arrays.matches(texts, TWO_WAY)
    decimals = np.flatnonzero(is_plain & in_any(has_point) & (options.decimal != ","))
    is_many = (np.diff(np.sort(values[codes[decimals]])) > 0).sum(axis=1) >= FEW_VALUES
    for places, style in ((np.flatnonzero(is_whole), Style(None)), (decimals[is_many], Style("."))):
        if len(places):
            yield places, from_numbers(values[codes[places]].ravel(), style)


def _is_unanimous(draft: Draft) -> bool:
    """Whether the verdict on these texts is the same however often each occurs, and needs no note."""
    texts, found = arrays.pick(draft.cells.texts, ~draft.no_number), draft.survey
    if not found.numeric.any():
        is_distinct = len(arrays.distinct(pc.ascii_lower(texts))[0]) == len(texts)
        return is_distinct and not arrays.matches(texts, f"^(?:{ISO_DATE}|{OTHER_DATE})").any()
    is_sure = bool(arrays.matches(texts, f"^{_BARE}$").all()) and not found.two_way.any() and found.style.mark != ","
    return is_sure and len(np.unique(read_numbers(texts, "."))) == len(texts)

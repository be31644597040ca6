"""Work out how a column writes its numbers, from all of its cells."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from estimation.data.reading import arrays
from estimation.data.reading.arrays import Texts
from estimation.data.reading.options import DecimalMark
from estimation.data.reading.types.numbers import ANY_SIGN, plain_forms, read_numbers
from estimation.values import Flags, Floats

EXACT_WHOLE_NUMBERS = 2.0**53
TWO_WAY = r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$"


@dataclass(frozen=True)
class Style:
    mark: DecimalMark | None  # None if no cell shows which it is
    sign: str = ""  # the currency or percent sign

    def read_sure(self, texts: Texts) -> Floats:
        """The numbers that are written in this style, and NaN for cells that could put it in doubt."""
        values = read_numbers(texts, self.mark or ".", self.sign)
        data, offsets = arrays.to_bytes(texts)
        if self.mark is None and len(data):
            # On the bytes, each column of a million whole numbers takes 2 ms; by a pattern, 40 ms.
            marks = np.flatnonzero((data == ord(".")) | (data == ord(",")))
            values[np.searchsorted(offsets, marks, side="right") - 1] = np.nan
            values[np.abs(values) >= EXACT_WHOLE_NUMBERS] = np.nan
            if not self.sign:
                has_leading_zero = (data.take(offsets[:-1], mode="clip") == ord("0")) & (np.diff(offsets) > 1)
                values[has_leading_zero] = np.nan
        return values


@dataclass(frozen=True)
class Survey:
    """What the distinct texts of a column say about its numbers."""

    style: Style
    numeric: Flags  # a number under one mark or the other
    two_way: Flags  # like 1,234 or 1.234: a different number under each
    is_mixed: bool  # some cells need a decimal point and some a decimal comma
    is_code: bool  # digits that would not survive as numbers, such as 007


def survey(texts: Texts, counts: NDArray[np.intp], decimal: DecimalMark | None) -> Survey:
    """`counts` says how many cells hold each text; a missing word is given none."""
    if not counts.any():
        return Survey(Style(None), counts > 0, counts > 0, is_mixed=False, is_code=False)
    texts = plain_forms(texts)
    values = read_numbers(texts, ".")
    by_point = ~np.isnan(values) & (counts > 0)
    by_comma = np.zeros(len(texts), bool)
    marked = arrays.matches(texts, "[.,]")
    if (untried := marked & ~by_point & (counts > 0)).any():
        by_comma[untried] = ~np.isnan(read_numbers(arrays.pick(texts, untried), ","))
    numeric = by_point | by_comma
    two_way = by_point & marked
    two_way[np.flatnonzero(two_way)] = arrays.matches(arrays.pick(texts, two_way), TWO_WAY)
    points, commas = counts[by_point & marked & ~two_way].sum(), counts[by_comma].sum()
    is_whole = not marked[numeric].any()
    mark = None if is_whole else decimal or ("," if commas > points else "." if points else None)
    is_code = is_whole and _is_code(arrays.pick(texts, numeric), values[numeric])
    sign = _commonest_sign(arrays.pick(texts, numeric), counts[numeric])
    return Survey(Style(mark, sign), numeric, two_way, bool(points and commas), is_code)


def _is_code(texts: Texts, values: Floats) -> bool:
    if arrays.matches(texts, r"^0\d+$").any():
        return True
    long = np.abs(values) >= EXACT_WHOLE_NUMBERS
    return bool(len(np.unique(values[long])) < np.count_nonzero(long))


def _commonest_sign(texts: Texts, counts: NDArray[np.intp]) -> str:
    signed = arrays.matches(texts, r"[^-+\d.,eE ()']")
    if not signed.any():
        return ""
    found = pc.extract_regex(arrays.pick(texts, signed), f"(?P<sign>{ANY_SIGN})").field(0)
    signs, codes = arrays.distinct(found)
    cells = np.bincount(codes, counts[signed])
    sign: str = signs[int(cells.argmax())].as_py()
    return "" if sign == "%" and 2 * cells.max() <= counts.sum() else sign

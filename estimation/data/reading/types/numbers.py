"""Numbers as people write them: either decimal mark, grouped thousands, currency and percent signs."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from estimation.data.reading import arrays
from estimation.data.reading.arrays import Texts
from estimation.data.reading.options import DecimalMark
from estimation.values import Flags, Floats

ANY_SIGN = r"%|(?:US|[ACR]|NZ|HK)?\$|[€£¥₹₩₽₪₺₫₴₦₱฿¢]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|kr|zł|Kč"

_PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–\xa0\u2009\u202f’￥￡", "--   '¥£"
)
_OTHER_FORMS = "[" + "".join(map(chr, _PLAIN_FORMS)) + "]"
_SWAPPED_MARKS = bytes.maketrans(b".,", b",.")


def parse_numbers(texts: Sequence[str], decimal: DecimalMark) -> Floats:
    """The finite number that each text spells, or NaN. A percentage keeps its figure: 12% is 12."""
    return read_numbers(arrays.from_strings(texts), decimal)


def read_numbers(texts: Texts, mark: DecimalMark, sign: str | None = None) -> Floats:
    """As `parse_numbers`, but if `sign` is given, no other currency or percent sign is accepted."""
    data, offsets = arrays.to_bytes(texts)
    if not len(data):
        return np.full(len(texts), np.nan)
    # Most cells are bare numbers: Arrow converts a million in 17 ms, or in 70 ms if a pattern checks them first.
    likely = filled = offsets[1:] > offsets[:-1]
    if data.max() > ord("9") or data.min() < ord("+"):
        first, last = data.take(offsets[:-1], mode="clip"), data.take(offsets[1:] - 1)
        likely = filled & (first >= ord("+")) & (first <= ord("9")) & arrays.is_digit(last)
    try:
        _converted(texts[:50], mark, likely[:50])  # failing on every text takes long
        values = _converted(texts, mark, likely)
    except pa.ArrowInvalid:
        values = np.full(len(texts), np.nan)
    bare = np.isfinite(values)
    if not bare.all():
        values[~bare] = np.nan
        if (rest := filled & ~bare).any():
            values[rest], bare[rest] = _read_by_pattern(arrays.pick(texts, rest), mark, sign)
    if sign == "%":
        values[bare & (values != 0)] = np.nan  # among percentages, 0.5 may be a half or a half percent
    return values


def plain_forms(texts: Texts) -> Texts:
    """The texts trimmed, with typographic and full-width characters as a keyboard types them."""
    texts = arrays.trimmed(texts)
    if not arrays.beyond_ascii(texts).any():
        return texts
    texts = pc.replace_substring(texts, "\xa0", " ")
    return arrays.rewritten(texts, arrays.matches(texts, _OTHER_FORMS), lambda t: t.translate(_PLAIN_FORMS))


def looks_like_number(text: str) -> bool:
    """Whether one trimmed text is a number under either decimal mark."""
    return bool(_any_number().fullmatch(text if text.isascii() else text.translate(_PLAIN_FORMS)))


@cache
def _any_number() -> re.Pattern[str]:
    return re.compile("|".join([*_patterns(".", None), *_patterns(",", None)]), re.ASCII)


@cache
def _patterns(mark: DecimalMark, sign: str | None) -> tuple[str, str]:
    """What a bare number looks like, and one with grouped thousands, a sign or an accountant's minus."""
    other = "," if mark == "." else r"\."
    grouped = "|".join(rf"[1-9]\d{{0,2}}(?:{between}\d{{3}})+" for between in (other, " ", "'"))
    grouped += rf"|[1-9]\d?(?:{other}\d\d)+{other}\d{{3}}"  # as in India: 12,34,567
    figure = rf"(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)"
    unit = f"(?:{ANY_SIGN if sign is None else re.escape(sign)})"
    amount = f"(?:{figure}|{unit} *{figure}|{figure} *{unit})"
    return (
        rf"[-+]?(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:[eE][-+]?\d+)?",
        rf"[-+]?{amount}|{amount}-|\({amount}\)|{unit} *(?:-{figure}|\({figure}\))",
    )


def _read_by_pattern(texts: Texts, mark: DecimalMark, sign: str | None) -> tuple[Floats, Flags]:
    texts = plain_forms(texts)
    bare_pattern, dressed_pattern = _patterns(mark, sign)
    bare = arrays.matches(texts, f"^(?:{bare_pattern})$")
    values = _converted(texts, mark, bare)
    if not bare.all() and arrays.matches(texts, r"\d")[~bare].any():
        dressed = ~bare & arrays.matches(texts, f"^(?:{dressed_pattern})$")
        values[dressed] = _undressed(arrays.pick(texts, dressed), mark)
    values[np.isinf(values)] = np.nan
    return values, bare


def _undressed(texts: Texts, mark: DecimalMark) -> Floats:
    # On the bytes, each column of a million amounts takes 0.1 s; by Arrow's patterns, 0.3 s.
    data, offsets = arrays.to_bytes(texts)
    figures = arrays.without_bytes(texts, ~arrays.is_digit(data) & (data != ord(mark)))
    values = _converted(figures, mark, np.ones(len(texts), bool))
    minuses = np.flatnonzero((data == ord("-")) | (data == ord("(")))
    values[np.searchsorted(offsets, minuses, side="right") - 1] *= -1
    return values


def _converted(texts: Texts, mark: DecimalMark, which: Flags) -> Floats:
    """The flagged texts as numbers, and NaN for the others. Raises if a flagged one is not a bare number."""
    data, offsets = arrays.to_bytes(texts)
    if mark == ",":
        # Swapping the marks makes a point fail, as it must. Arrow's replacing would treble the time of a column.
        data = np.frombuffer(data.tobytes().translate(_SWAPPED_MARKS), np.uint8)
    numbers = arrays.from_bytes(data, offsets, None if which.all() else which).cast(pa.float64())
    return np.require(arrays.to_numpy(numbers), requirements="W")


def meant_decimals(singles: NDArray[np.floating]) -> Floats:
    """Numbers that were stored in single precision, as the shortest decimals that give them: 24.9, not 24.8999996."""
    if np.array_equal(singles, np.rint(singles), equal_nan=True) and not (np.abs(singles) > 2**24).any():
        return np.asarray(singles, np.float64)
    texts = pa.array(singles.astype(np.float32)).cast(pa.string())
    return np.require(arrays.to_numpy(texts.cast(pa.float64())), requirements="W")

"""Make levels out of the distinct texts of a column: tidy them, order them and find those that look alike."""

import re
import unicodedata
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from estimation.data.reading import arrays
from estimation.data.reading.apostrophes import restored
from estimation.data.reading.arrays import Texts
from estimation.data.reading.types.ranges import MOST_RANGES, range_order
from estimation.data.table import TextColumn
from estimation.values import Codes, Flags, Indices

_ANSWERS = arrays.from_strings(["yes", "no", "true", "false"])
_NA = arrays.from_strings(["NA"])
_NOTHING = arrays.scalar("")
_NUL = arrays.scalar("\0")
_MOST_CATEGORIES, _OPENING = 10_000, 40
_LONGEST_NUMBER = 16  # in digits; longer ones sort as text
_ODD_SPACE = re.compile("[\xa0\u2007\u2009\u202f]")
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—。", "''\"\"--.")


def tidy_text(text: str) -> str:
    return _ODD_SPACE.sub(" ", unicodedata.normalize("NFC", text)).strip(arrays.PADDING)


def tidy_texts(texts: Texts) -> Texts:
    """`tidy_text` for a whole array."""
    return arrays.rewritten(arrays.trimmed(texts), arrays.beyond_ascii(texts), tidy_text)


def restored_texts(texts: Texts) -> Texts:
    """Without the apostrophes that saving put before them. Distinct texts stay distinct."""
    if not len(texts) or not arrays.to_numpy(pc.starts_with(texts, "'")).any():
        return texts
    return arrays.from_strings(restored(arrays.to_strings(texts)))


def text_column(name: str, texts: Texts, codes: Codes, missing: Flags, *, keep_order: bool = False) -> TextColumn:
    """The column whose cells are `texts[codes]`. The texts are tidy and distinct, and each occurs."""
    said_na = arrays.among(texts, _NA) & ~missing
    stands_for = _commonest_answers(texts, codes)
    kept = np.flatnonzero(~missing & ~said_na & (stands_for == np.arange(len(texts))))
    levels = texts if len(kept) == len(texts) else arrays.pick(texts, kept)
    keys, names = _folded(levels), arrays.to_strings(levels)
    order = np.arange(len(kept)) if keep_order else _natural_order(keys, levels)
    if not keep_order and len(order) <= MOST_RANGES and (ranges := range_order([names[at] for at in order])):
        order = order[ranges]
    kept, names, alike = kept[order], [names[at] for at in order.tolist()], arrays.distinct(keys)[1][order]
    recode = np.full(len(texts), -1, np.int32)
    recode[kept] = np.arange(len(kept))
    recode = np.where(missing, np.int32(-1), recode[stands_for])
    na_cells = said_na[codes] if said_na.any() else None
    return TextColumn(name, recode[codes], tuple(names), na_cells=na_cells, lookalikes=_lookalikes(alike, names))


def _commonest_answers(texts: Texts, codes: Codes) -> Indices:
    """For each text its own place, except that yes, YES and Yes all get the place of the commonest."""
    stands_for = np.arange(len(texts))
    lowered = pc.ascii_lower(texts)
    answers = np.flatnonzero(arrays.among(lowered, _ANSWERS))
    words, meanings = arrays.distinct(arrays.pick(lowered, answers))
    if len(words) < len(answers):
        counts = np.bincount(codes, minlength=len(texts))
        for meaning in range(len(words)):
            spellings = answers[meanings == meaning]
            stands_for[spellings] = spellings[counts[spellings].argmax()]
    return stands_for


def _folded(levels: Texts) -> Texts:
    """The levels without their case, width, spacing and final full stop."""
    keys = arrays.rewritten(
        pc.ascii_lower(levels),
        arrays.beyond_ascii(levels),
        lambda text: unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_PUNCTUATION),
    )
    keys = arrays.rewritten(keys, arrays.matches(keys, r"\s\s|[\t\n]"), lambda text: " ".join(text.split()))
    return pc.ascii_rtrim(keys, ".")


def _natural_order(keys: Texts, levels: Texts) -> Indices:
    """The order in which people count, 2 before 10. The levels break ties, so that the order of rows does not.

    The keys are rewritten as bytes: a million IDs are sorted in 0.6 s, against 1.6 s by `re.sub` and 5.6 s by natsort.
    """
    pieces = []
    if len(keys) > _MOST_CATEGORIES:  # these are IDs or free text, whose openings order them well enough
        keys = pc.binary_slice(keys.view(pa.large_binary()), 0, _OPENING).view(arrays.TEXT)
    for span in arrays.spans(len(keys), 50_000):
        # A NUL at the end of each key keeps its digits from running into those of the next.
        closed = pc.binary_join_element_wise(keys[span], _NUL, _NOTHING)
        pieces.append(_with_number_lengths(_without_leading_zeros(closed)))
    both = pa.table([arrays.joined(pieces), levels], names=["key", "level"])
    return arrays.to_numpy(pc.sort_indices(both, [("key", "ascending"), ("level", "ascending")]))


def _without_leading_zeros(keys: Texts) -> Texts:
    data, _ = arrays.to_bytes(keys)
    is_digit = arrays.is_digit(data)
    latest_nonzero = np.maximum.accumulate(np.where(data == ord("0"), -1, np.arange(len(data))))
    precedes_digit = np.roll(is_digit, -1)
    return arrays.without_bytes(keys, is_digit & precedes_digit & ~is_digit[latest_nonzero])


def _with_number_lengths(keys: Texts) -> Texts:
    """Each number after its count of digits, so that a9 and a10 become a19 and a210."""
    data, offsets = arrays.to_bytes(keys)
    edges = np.flatnonzero(np.diff(arrays.is_digit(data), prepend=False))
    starts, ends = edges[::2], edges[1::2]
    lengths = ord("0") + np.minimum(ends - starts, _LONGEST_NUMBER)
    return arrays.from_bytes(np.insert(data, starts, lengths), offsets + np.searchsorted(starts, offsets))


def _lookalikes(group_of: Codes, levels: list[str]) -> tuple[tuple[str, ...], ...]:
    groups: defaultdict[int, list[str]] = defaultdict(list)
    for place in np.flatnonzero(np.bincount(group_of)[group_of] > 1).tolist():
        groups[int(group_of[place])].append(levels[place])
    return tuple(map(tuple, groups.values()))

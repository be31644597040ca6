"""Make levels out of the distinct texts of a column: tidy them, order them and find those that look alike."""

import re
import unicodedata
from collections import defaultdict

import numpy as np
import pyarrow.compute as pc

from estimation.data.reading import arrays
from estimation.data.reading.apostrophes import restored
from estimation.data.reading.arrays import Texts
from estimation.data.table import TextColumn
from estimation.values import Codes, Flags, Indices

_ANSWERS = arrays.from_strings(["yes", "no", "true", "false"])
_NA = arrays.from_strings(["NA"])
_NOTHING = arrays.scalar("")
_NUL = arrays.scalar("\0")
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
    levels = arrays.pick(texts, kept)
    keys = _folded(levels)
    if not keep_order:
        order = _natural_order(keys, levels)
        kept, levels, keys = kept[order], arrays.pick(levels, order), arrays.pick(keys, order)
    recode = np.full(len(texts), -1, np.int32)
    recode[kept] = np.arange(len(kept))
    recode = np.where(missing, np.int32(-1), recode[stands_for])
    names = tuple(arrays.to_strings(levels))
    na_cells = said_na[codes] if said_na.any() else None
    return TextColumn(name, recode[codes], names, na_cells=na_cells, lookalikes=_lookalikes(keys, names))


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
    """The order in which people count, 2 before 10. The levels break ties, so that the order of rows does not."""
    marked = arrays.joined([_with_number_lengths(keys[span]) for span in arrays.spans(len(keys), 200_000)])
    return arrays.to_numpy(pc.sort_indices(pc.binary_join_element_wise(marked, levels, _NOTHING)))


def _with_number_lengths(keys: Texts) -> Texts:
    """Each key with a NUL at its end, and each number in it, less its leading zeros, after its length: a010 is a210."""
    keys = pc.replace_substring_regex(keys, r"(^|\D)0+(\d)", r"\1\2")
    # On the bytes, a column of a million IDs is sorted in 0.7 s; by `re.sub` in 1.6 s, and by natsort in 5.6 s.
    data, offsets = arrays.to_bytes(pc.binary_join_element_wise(keys, _NUL, _NOTHING))
    edges = np.flatnonzero(np.diff(arrays.is_digit(data), prepend=False))
    starts, ends = edges[::2], edges[1::2]
    lengths = ord("0") + np.minimum(ends - starts, _LONGEST_NUMBER)
    return arrays.from_bytes(np.insert(data, starts, lengths), offsets + np.searchsorted(starts, offsets))


def _lookalikes(keys: Texts, levels: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    different, group_of = arrays.distinct(keys)
    if len(different) == len(keys):
        return ()
    groups: defaultdict[int, list[str]] = defaultdict(list)
    for place in np.flatnonzero(np.bincount(group_of)[group_of] > 1).tolist():
        groups[int(group_of[place])].append(levels[place])
    return tuple(map(tuple, groups.values()))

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
        order = arrays.to_numpy(pc.sort_indices(_natural_keys(keys, levels)))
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


def _natural_keys(keys: Texts, levels: Texts) -> Texts:
    """Bytes that sort as people count: each run of digits, less its leading zeros, follows its length.

    The level itself comes last, so that the order of lookalikes does not depend on the order of the rows.
    """
    pieces = []
    for span in arrays.spans(len(keys), 200_000):
        data, offsets = arrays.to_bytes(keys[span])
        digit = data - ord("0") < 10
        continues = np.zeros(len(data) + 1, bool)  # a digit that follows a digit of the same text
        continues[1:-1] = digit[1:] & digit[:-1]
        continues[offsets] = False
        starts = np.flatnonzero(digit & ~continues[:-1])
        ends = np.flatnonzero(digit & ~continues[1:]) + 1
        significant = np.flatnonzero((data != ord("0")) | ~continues[1:])
        firsts = significant[np.searchsorted(significant, starts)]
        edges = np.zeros(len(data) + 1, np.int8)
        edges[starts] += 1
        edges[firsts] -= 1
        zeros = np.flatnonzero(np.cumsum(edges, dtype=np.int8))
        lengths = (ord("0") + np.minimum(ends - firsts, 16)).astype(np.uint8)
        marked = np.insert(np.delete(data, zeros), starts - np.searchsorted(zeros, starts), lengths)
        shifts = np.searchsorted(starts, offsets) - np.searchsorted(zeros, offsets)
        pieces.append(arrays.from_bytes(marked, offsets + shifts))
    return pc.binary_join_element_wise(arrays.joined(pieces), levels, arrays.from_strings(["\0"])[0])


def _lookalikes(keys: Texts, levels: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    different, group_of = arrays.distinct(keys)
    if len(different) == len(keys):
        return ()
    groups: defaultdict[int, list[str]] = defaultdict(list)
    for place in np.flatnonzero(np.bincount(group_of)[group_of] > 1).tolist():
        groups[int(group_of[place])].append(levels[place])
    return tuple(map(tuple, groups.values()))

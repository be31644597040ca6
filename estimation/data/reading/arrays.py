"""Arrow's arrays as the formats, the layout and the types use them: with NumPy or Python values going in and out.

`pa.array`, `pa.scalar` and `Array.to_numpy` are avoided, since they import pandas: a whole run on a small file
would take 0.70 s instead of 0.46 s, and launching the window with one 1.3 s instead of 1.0 s.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from estimation.progress import checkpoint
from estimation.values import Codes, Flags

Texts: TypeAlias = Any  # an Arrow array of large strings, with no nulls
Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]

TEXT = pa.large_string()
_SPACES = " \t\n\r\v\f\0\x1a\xa0\u1680\u2028\u2029\u202f\u205f\u2060\u3000\ufeff"
PADDING = _SPACES + "".join(map(chr, [*range(0x2000, 0x200C), 0x200E, 0x200F]))


def spans(count: int, size: int = 20_000) -> Iterator[slice]:
    """Stretches short enough that a call which holds the interpreter lock lets the window draw between."""
    for start in range(0, count, size):
        checkpoint()
        yield slice(start, start + size)


def from_bytes(data: Bytes, offsets: Offsets, present: Flags | None = None) -> Texts:
    validity = None if present is None else pa.py_buffer(np.packbits(present, bitorder="little"))
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, [validity, *map(pa.py_buffer, (offsets, data))])


def to_bytes(texts: Texts) -> tuple[Bytes, Offsets]:
    """The UTF-8 of all the texts end to end, and where each begins and the last ends."""
    if not len(texts):
        return np.empty(0, np.uint8), np.zeros(1, np.int64)
    _, starts, data = texts.buffers()
    offsets = np.frombuffer(starts, np.int64, len(texts) + 1, 8 * texts.offset)
    content = np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]
    return content, offsets - offsets[0] if offsets[0] else offsets


def is_digit(data: Bytes) -> Flags:
    return (data >= ord("0")) & (data <= ord("9"))


def without_bytes(texts: Texts, dropped: Flags) -> Texts:
    data, offsets = to_bytes(texts)
    return from_bytes(data[~dropped], offsets - np.searchsorted(np.flatnonzero(dropped), offsets))


def from_strings(strings: Sequence[str]) -> Texts:
    pieces = []
    for span in spans(len(strings)):
        encoded = [string.encode(errors="replace") for string in strings[span]]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        pieces.append(from_bytes(np.frombuffer(b"".join(encoded), np.uint8), offsets))
    return joined(pieces)


def scalar(text: str) -> Any:
    return from_strings([text])[0]


def to_strings(texts: Texts) -> list[str]:
    strings: list[str] = []
    for span in spans(len(texts)):
        strings += texts[span].to_pylist()
    return strings


def joined(pieces: Sequence[Texts]) -> Texts:
    if len(pieces) == 1:
        return pieces[0]
    return pa.concat_arrays(pieces) if pieces else pa.nulls(0, TEXT)


def to_numpy(array: Any) -> NDArray[Any]:
    """Flags, or a read-only view of numbers. Only floats may be null, which becomes NaN."""
    if array.type == pa.bool_():
        return np.from_dlpack(array.cast(pa.uint8())).astype(bool)
    if array.null_count:
        array = array.fill_null(scalar("nan").cast(array.type))
    return np.from_dlpack(array)


def pick(texts: Texts, which: NDArray[Any]) -> Texts:
    """The texts at the given places, or where the given flags are set."""
    places = np.flatnonzero(which) if which.dtype == bool else np.ascontiguousarray(which, np.int64)
    return texts.take(pa.Array.from_buffers(pa.int64(), len(places), [None, pa.py_buffer(places)]))


def distinct(texts: Texts) -> tuple[Texts, Codes]:
    """Each text once, and where each of the given texts stands among those."""
    encoded = pc.dictionary_encode(texts)
    return encoded.dictionary, to_numpy(encoded.indices)


def matches(texts: Texts, pattern: str) -> Flags:
    if not len(texts):
        return np.zeros(0, bool)  # without compiling the pattern, which tells in a file of many columns
    return to_numpy(pc.match_substring_regex(texts, pattern))


def among(texts: Texts, words: Texts) -> Flags:
    return to_numpy(pc.is_in(texts, value_set=words))


def trimmed(texts: Texts) -> Texts:
    return pc.utf8_trim(texts, PADDING)


def beyond_ascii(texts: Texts) -> Flags:
    return ~to_numpy(pc.string_is_ascii(texts))


def rewritten(texts: Texts, which: Flags, rewrite: Callable[[str], str]) -> Texts:
    """The texts, with only the flagged ones passed through Python."""
    if not which.any():
        return texts
    pieces = []
    for span in spans(len(texts)):
        own, flags = texts[span], which[span]
        changed, places = from_strings(list(map(rewrite, pick(own, flags).to_pylist()))), np.arange(len(own))
        places[flags] = len(own) + np.arange(len(changed))
        pieces.append(pick(joined([own, changed]), places))
    return joined(pieces)

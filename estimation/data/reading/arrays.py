"""Move between Arrow, NumPy and Python by their buffers: pyarrow's own ways import pandas."""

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


def from_strings(strings: Sequence[str]) -> Texts:
    pieces = []
    for span in spans(len(strings)):
        encoded = [string.encode(errors="replace") for string in strings[span]]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        pieces.append(from_bytes(np.frombuffer(b"".join(encoded), np.uint8), offsets))
    return joined(pieces)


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
    """Flags, signed whole numbers or floats, in the same memory where possible. Only floats may be null."""
    validity, content = array.buffers()
    if array.type == pa.bool_():
        return _flags(content, array)
    kind = np.dtype(f"{'f' if pa.types.is_floating(array.type) else 'i'}{array.type.byte_width}")
    values = np.frombuffer(content or b"", kind, len(array), array.offset * kind.itemsize if len(array) else 0)
    return np.where(_flags(validity, array), values, np.nan) if array.null_count else values


def _flags(bits: Any, array: Any) -> Flags:
    unpacked = np.unpackbits(np.frombuffer(bits or b"", np.uint8), bitorder="little")
    return unpacked[array.offset : array.offset + len(array)].view(bool)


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
    if is_ascii(texts):
        return pc.ascii_trim(texts, PADDING.encode("ascii", "ignore").decode())
    return pc.utf8_trim(texts, PADDING)


def is_ascii(texts: Texts) -> bool:
    return bool(to_bytes(texts)[0].max(initial=0) < 128)


def rewritten(texts: Texts, which: Flags, rewrite: Callable[[str], str]) -> Texts:
    """The texts, with only the flagged ones passed through Python."""
    if not which.any():
        return texts
    changed = from_strings([rewrite(text) for text in to_strings(pick(texts, which))])
    places = np.arange(len(texts))
    places[which] = len(texts) + np.arange(len(changed))
    return pick(joined([texts, changed]), places)

"""Collect a column's cells compactly, some rows at a time, before its type is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from estimation.data.reading import arrays
from estimation.data.reading.arrays import Texts
from estimation.data.reading.layout.source import Cell
from estimation.data.reading.types.number_styles import Style
from estimation.data.reading.types.words import tidy_texts
from estimation.values import Codes, Floats


@dataclass(frozen=True)
class Cells:
    """Cells as numbers where that much is sure, and as codes for distinct texts where it is not."""

    texts: Texts
    codes: Codes  # one for each cell, or if there are `numbers`, one for each NaN among them
    numbers: Floats | None = None
    style: Style | None = None  # how `numbers` were written, if the file did not store them as numbers

    def __len__(self) -> int:
        return len(self.codes if self.numbers is None else self.numbers)

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self.texts))


_NO_TEXTS = arrays.from_strings([])
_NOT_FINITE = arrays.from_strings(["", "inf", "-inf"])
_NO_CODES = np.empty(0, np.int32)


def from_texts(texts: Texts, style: Style | None = None) -> Cells:
    """Given a style, the cells that are written in it are converted at once and their text is let go."""
    if style is None:
        return Cells(*arrays.distinct(texts))
    numbers = style.read_sure(texts)
    rest = np.isnan(numbers)
    others, codes = arrays.distinct(arrays.pick(texts, rest)) if rest.any() else (_NO_TEXTS, _NO_CODES)
    return Cells(others, codes, numbers, style)


def from_numbers(numbers: Floats, style: Style | None = None) -> Cells:
    """Numbers with NaN for missing. Infinities become text, and so are reported as stray."""
    finite = np.isfinite(numbers)
    if finite.all():
        return Cells(_NO_TEXTS, _NO_CODES, numbers, style)
    odd = numbers[~finite]
    places = np.select([np.isposinf(odd), np.isneginf(odd)], [1, 2], default=0)
    texts, codes = arrays.distinct(arrays.pick(_NOT_FINITE, places))
    return Cells(texts, codes, np.where(finite, numbers, np.nan), style)


def from_values(values: Sequence[Cell], style: Style | None = None) -> Cells:
    texts = [value for value in values if isinstance(value, str)]
    if len(texts) == len(values):
        return from_texts(arrays.from_strings(texts), style)
    numbers = np.array([np.nan if isinstance(value, str) else value for value in values] if texts else values)
    return Cells(*arrays.distinct(arrays.from_strings(texts)), numbers)


class _Growing:
    """An array that is filled from the front. Room that is never written takes no memory."""

    def __init__(self, kind: type[np.generic], room: int) -> None:
        self._array = np.empty(room, kind)
        self._length = 0

    def extend(self, values: NDArray[Any]) -> None:
        end = self._length + len(values)
        if end > len(self._array):
            larger = np.empty(end + end // 2, self._array.dtype)
            larger[: self._length] = self.filled()
            self._array = larger
        self._array[self._length : end] = values
        self._length = end

    def filled(self) -> NDArray[Any]:
        return self._array[: self._length]


class Collector:
    """One column's cells from every part of a file, end to end."""

    def __init__(self, expected_rows: int = 0) -> None:
        self._room = expected_rows
        self._numbers: _Growing | None = None
        self._codes = _Growing(np.int32, 0)
        self._texts: list[Texts] = []
        self._text_count = 0
        self._style: Style | None = None

    def add(self, cells: Cells) -> int:
        """Append the cells, and return about how many more bytes their texts will take at the peak."""
        if cells.numbers is not None and self._numbers is None:
            self._numbers = _Growing(np.float64, self._room)
            self._numbers.extend(np.full(len(self._codes.filled()), np.nan))
        if self._numbers is not None:
            self._numbers.extend(np.full(len(cells), np.nan) if cells.numbers is None else cells.numbers)
        elif not self._texts:
            self._codes = _Growing(np.int32, self._room)
        self._style = cells.style or self._style
        if not len(cells.codes):
            return 0
        self._codes.extend(cells.codes + np.int32(self._text_count))
        self._texts.append(cells.texts)
        self._text_count += len(cells.texts)
        # A text that becomes a level is also a Python string, and has sort keys for a while.
        return int(5 * cells.texts.nbytes + 200 * len(cells.texts))

    def finish(self) -> Cells:
        """All the cells, with texts that are tidy and distinct. The collector is then spent."""
        texts = arrays.joined(self._texts)
        del self._texts  # each step lets go of the copy before it
        texts = tidy_texts(texts)
        texts, recode = arrays.distinct(texts)
        codes = recode.take(self._codes.filled())
        del self._codes
        return Cells(texts, codes, None if self._numbers is None else self._numbers.filled(), self._style)

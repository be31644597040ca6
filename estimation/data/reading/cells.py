"""Collect a column's cells compactly, a block of rows at a time, before its type is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from estimation.data.reading import arrays
from estimation.data.reading.arrays import Texts
from estimation.data.reading.rows import Cell
from estimation.data.reading.styles import Style
from estimation.data.reading.words import tidy_texts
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
_NO_CODES = np.empty(0, np.int32)


def from_texts(texts: Texts, style: Style | None = None) -> Cells:
    """Given a style, the cells that are written in it are converted at once and their text is let go."""
    if style is None:
        return Cells(*arrays.distinct(texts))
    numbers = style.read_sure(texts)
    rest = np.isnan(numbers)
    others, codes = arrays.distinct(arrays.pick(texts, rest)) if rest.any() else (_NO_TEXTS, _NO_CODES)
    return Cells(others, codes, numbers, style)


def from_numbers(numbers: Floats) -> Cells:
    """Stored numbers, with NaN for missing. Infinities become text, and so are reported as stray."""
    odd = ~np.isfinite(numbers)
    if not odd.any():
        return Cells(_NO_TEXTS, _NO_CODES, numbers)
    kinds = np.isposinf(numbers[odd]) + 2 * np.isneginf(numbers[odd])
    texts, codes = arrays.distinct(arrays.pick(arrays.from_strings(["", "inf", "-inf"]), kinds))
    return Cells(texts, codes, np.where(odd, np.nan, numbers))


def from_values(values: Sequence[Cell], style: Style | None = None) -> Cells:
    texts = [value for value in values if isinstance(value, str)]
    if len(texts) == len(values):
        return from_texts(arrays.from_strings(texts), style)
    numbers = np.array([np.nan if isinstance(value, str) else value for value in values] if texts else values)
    return Cells(*arrays.distinct(arrays.from_strings(texts)), numbers)


class Collector:
    """One column's blocks, end to end. Growing a buffer in place avoids holding the numbers twice."""

    def __init__(self) -> None:
        self._numbers: bytearray | None = None
        self._codes = bytearray()
        self._texts: list[Texts] = []
        self._text_count = 0
        self._style: Style | None = None

    def add(self, block: Cells) -> int:
        """Append the block, and return about how many bytes it will take at the peak of the reading."""
        if block.numbers is not None and self._numbers is None:
            self._numbers = bytearray(np.full(len(self._codes) // 4, np.nan).data)
        if self._numbers is not None:
            self._numbers += (np.full(len(block), np.nan) if block.numbers is None else block.numbers).data
        self._style = block.style or self._style
        if not len(block.codes):
            return 9 * len(block)
        self._codes += (block.codes + np.int32(self._text_count)).data
        self._texts.append(block.texts)
        self._text_count += len(block.texts)
        # A text that becomes a level is also a Python string, and has sort keys for a while.
        return int(9 * len(block) + 4 * len(block.codes) + 3 * block.texts.nbytes + 60 * len(block.texts))

    def finish(self) -> Cells:
        """All the cells, with texts that are tidy and distinct."""
        texts, recode = arrays.distinct(tidy_texts(arrays.joined(self._texts)))
        codes = recode[np.frombuffer(self._codes, np.int32)]
        self._codes, self._texts = bytearray(), []
        numbers = None if self._numbers is None else np.frombuffer(self._numbers, np.float64)
        return Cells(texts, codes, numbers, self._style)

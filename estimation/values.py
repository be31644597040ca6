"""Types that every layer shares."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Codes = NDArray[np.int32]
Flags = NDArray[np.bool_]
Interval = tuple[float, float]
_Value = TypeVar("_Value")


class Choice(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Something the user chose: immutable, compared by value, and part of the analysis file."""


class cached(Generic[_Value]):
    """`cached_property` without its lock, which in Python 3.11 lets only one thread work on any instance."""

    def __init__(self, work: Callable[[Any], _Value]) -> None:
        self._work = work

    def __get__(self, instance: object, _: type | None = None) -> _Value:
        value = vars(instance)[self._work.__name__] = self._work(instance)
        return value

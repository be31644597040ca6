"""Types that every layer shares."""

from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Codes = NDArray[np.int32]
Flags = NDArray[np.bool_]
Interval = tuple[float, float]


class Choice(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Something the user chose: immutable, compared by value, and part of the analysis file."""

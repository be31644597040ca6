"""Types that every layer shares."""

import msgspec
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Codes = NDArray[np.int32]
Flags = NDArray[np.bool_]
Interval = tuple[float, float]


class Choice(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Something the user chose: immutable, compared by value, and part of the analysis file."""

"""The standard error read off the likelihood: one over the root of its curvature at the peak."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.method.landscape import ChanceLandscape, Landscape
from estimation.errors import InputError
from estimation.values import Floats

_SPAN, _POINTS = 3.0, 25
_PROBE = 0.02  # standard errors on each side of the peak


@dataclass(frozen=True, eq=False)
class Curvature:
    values: Floats
    heights: Floats  # the log-likelihood less its maximum
    peak: float
    curvature: float
    flanks: Floats  # the coefficients one standard error below the peak, and one above

    @property
    def error(self) -> float:
        return float(self.curvature**-0.5)

    def parabola(self, values: Floats) -> Floats:
        return -self.curvature * (values - self.peak) ** 2 / 2


def measure_curvature(line: Landscape) -> Curvature:
    """From the heights alone, so that its agreement with the table is a finding and not a definition."""
    (peak,), (error,) = line.peak, line.errors
    if not error:
        raise InputError("The peak lies at the end of the scale, where the likelihood has a slope and no curvature.")
    ends = peak + _SPAN * error * np.array([-1, 1])
    low, high = np.clip(ends, 0, 1) if isinstance(line, ChanceLandscape) else ends
    values = np.linspace(low, high, _POINTS)

    def height(value: float) -> float:
        return -line.at(np.array([value])).drop

    step = _PROBE * error
    curvature = (2 * height(peak) - height(peak - step) - height(peak + step)) / step**2
    flanks = np.array([line.at(line.peak + side * line.errors).beta for side in (-1, 1)])
    return Curvature(values, np.array([height(value) for value in values]), float(peak), float(curvature), flanks)

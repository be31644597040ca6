"""How one predictor becomes columns of the design.

The solver sees working columns, centred and scaled, so that results do not depend on units or offsets.
The user sees raw ones. Each variable knows how its raw columns are made from its working ones.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from estimation.data.table import holds_only
from estimation.errors import InputError
from estimation.model.spec import Shape, Shaped
from estimation.phrases import quoted
from estimation.values import Floats, Interval, cached

Values = NDArray[Any]  # numbers in their own units, or the codes of a factor

_PROBE_ROWS, _RUN = 1001, 2**14


@dataclass(frozen=True, eq=False)
class Factor:
    name: str
    levels: tuple[str, ...]
    reference: int

    @property
    def is_constant(self) -> bool:
        return len(self.levels) == 1

    @cached
    def compared(self) -> tuple[int, ...]:
        """The code of the level behind each column."""
        return tuple(code for code in range(len(self.levels)) if code != self.reference)

    @cached
    def labels(self) -> tuple[str, ...]:
        return tuple(f"{self.name}[{self.levels[code]}]" for code in self.compared)

    def working(self, codes: Values) -> Floats:
        return np.equal.outer(self.compared, codes).astype(np.float64)


@dataclass(frozen=True, eq=False)
class Numeric:
    name: str
    shape: Shape
    extent: Interval
    centre: float  # of the logarithm, under that shape
    scale: float
    knots: tuple[float, ...] = ()

    @property
    def is_constant(self) -> bool:
        return self.extent[0] == self.extent[1]

    @cached
    def labels(self) -> tuple[str, ...]:
        match self.shape:
            case "linear":
                return (self.name,)
            case "log":
                return (f"log({self.name})",)
            case "quadratic":
                return (self.name, f"{self.name}^2")
            case "spline":
                return tuple(f"spline({self.name})[{place}]" for place in range(1, len(self.knots)))

    def working(self, values: Values, derivative: bool = False) -> Floats:
        """The working columns at these values, one a row; or their slopes per unit of the values."""
        z = ((np.log(values) if self.shape == "log" else values) - self.centre) / self.scale
        match self.shape:
            case "linear":
                columns = [np.full(len(z), 1 / self.scale) if derivative else z]
            case "log":
                columns = [1 / (values * self.scale) if derivative else z]
            case "quadratic":
                columns = [np.full(len(z), 1 / self.scale), 2 * z / self.scale] if derivative else [z, z * z]
            case "spline":
                if not derivative:
                    return self._spline_at(z)
                columns = self._spline(np.clip(z, self._spline.x[0], self._spline.x[-1]), 1).T / self.scale
        return np.ascontiguousarray(columns, dtype=np.float64)

    def _spline_at(self, z: Floats) -> Floats:
        """What each piece adds up to there; past the outer knots it goes on straight. SciPy's blocks threads."""
        knots, found = self._spline.x, np.empty((len(self.knots) - 1, len(z)))
        weights = np.vstack([self._spline(knots[[0, -1]], 1), *self._spline.c[2::-1]]).T
        lows, highs = np.r_[-np.inf, np.zeros(len(knots))][:, None], np.r_[0, np.inf, np.diff(knots)][:, None]
        origins, count = np.r_[knots[[0, -1]], knots[:-1]][:, None], len(knots) - 1
        for start in range(0, len(z), _RUN):
            own = z[start : start + _RUN]
            powers = np.empty((weights.shape[1], len(own)))
            straight, (parts, squares, cubes) = powers[: 2 + count], powers[2:].reshape(3, count, -1)
            np.clip(np.subtract(own, origins, out=straight), lows, highs, out=straight)
            np.multiply(np.multiply(parts, parts, out=squares), parts, out=cubes)
            np.matmul(weights, powers, out=found[:, start : start + _RUN])
        return found

    def raw_from_working(self, column: int) -> dict[int | None, float]:
        """One raw column as a sum of working columns; None stands for the constant."""
        if self.shape == "spline":
            return {column: 1.0}
        centre, scale = self.centre, self.scale
        if column == 0:
            return {None: centre, 0: scale}
        return {None: centre * centre, 0: 2 * centre * scale, 1: scale * scale}

    def truncated_powers(self, column: int) -> tuple[float, Floats]:
        """A spline's column as slope · (x − first knot) + Σ c · max(x − knot, 0)³: that slope, and each knot's c."""
        cubics = self._spline.c[:, :, column]
        return float(cubics[2, 0] / self.scale), np.diff(cubics[0], prepend=0, append=0) / self.scale**3

    @cached
    def reach(self) -> Floats:
        """The largest size of each working column in the data."""
        places = np.linspace(*self.extent, 1000) if self.shape == "spline" else np.array(self.extent)
        return np.asarray(np.abs(self.working(places)).max(axis=1))

    @cached
    def _spline(self) -> Any:
        """Natural cubics that are 1 at one knot and 0 at the rest: a coefficient then compares two knots."""
        from scipy.interpolate import CubicSpline  # slow to import, and seldom needed

        knots = (np.array(self.knots) - self.centre) / self.scale
        return CubicSpline(knots, np.eye(len(knots))[:, 1:], bc_type="natural")


Variable = Factor | Numeric


def numeric_variable(
    name: str, shaped: Shaped | None, values: Floats, extent: Interval, weights: Floats | None
) -> Numeric:
    shape = shaped.shape if shaped else "linear"
    if max(-extent[0], extent[1]) > 1e60 or 0 < extent[1] - extent[0] < 1e-60:
        raise InputError(f"The numbers in {quoted(name)} are too extreme to work with. Rescale the column.")
    knots: tuple[float, ...] = ()
    if shaped and shape == "spline":
        if extent[0] == extent[1]:
            shape = "linear"  # a constant is dropped whatever its shape
        else:
            knots = tuple(_knots(values, extent, weights, shaped.df).tolist())
    probe, ends = np.sort(values[:: len(values) // _PROBE_ROWS + 1]), np.array(extent)
    if shape == "log":
        probe, ends = np.log(probe), np.log(ends)
    # A value from the middle and a typical distance from it, which a few wild cells cannot move.
    centre = float(probe[len(probe) // 2])
    distances = np.sort(np.abs(probe[probe != centre] - centre))
    scale = float(distances[len(distances) // 2]) if len(distances) else float(ends[1] - ends[0])
    return Numeric(name, shape, extent, centre, scale or 1.0, knots)


def _knots(values: Floats, extent: Interval, weights: Floats | None, df: int) -> Floats:
    """At quantiles. Where ties make two coincide: of the rows between the ends, or else of the distinct values."""
    shares = np.linspace(0, 1, df + 1)
    knots = quantiles(values, shares, weights)
    if (np.diff(knots) > 0).all():
        return knots
    distinct = np.unique(values)
    if len(distinct) <= df + 1:
        return distinct
    inner = (values > extent[0]) & (values < extent[1])
    knots[1:-1] = quantiles(values[inner], shares[1:-1], None if weights is None else weights[inner])
    return knots if (np.diff(knots) > 0).all() else quantiles(distinct, shares, None)


def is_two_valued(variable: Numeric, values: Values) -> bool:
    """Whether the column holds just two values."""
    return holds_only(values, variable.extent)


def quantiles(values: Floats, shares: Floats, weights: Floats | None, between: bool = True) -> Floats:
    """Quantiles as R gives them by default, of the rows written out. Without `between`, only values that occur."""
    places = shares * ((len(values) if weights is None else weights.sum()) - 1)
    ranks = np.array([np.floor(places), np.ceil(places)])
    if weights is not None:
        order = np.argsort(values)
        # A survey's weights have fractions, so the last rank can lie past their sum.
        below, above = values[order.take(np.searchsorted(np.cumsum(weights[order]), ranks, side="right"), mode="clip")]
    elif len(shares) == 1:
        # NumPy has vector code for a sort and for a partition at one place, but not for np.quantile's several.
        low, high = ranks[:, 0].astype(np.intp)
        parted = np.partition(values, high)
        below, above = parted[:high].max(keepdims=True) if low < high else parted[[high]], parted[[high]]
    else:
        below, above = (values if (values[1:] >= values[:-1]).all() else np.sort(values))[ranks.astype(np.intp)]
    return np.asarray(below + (above - below) * (places - ranks[0]) if between else below)

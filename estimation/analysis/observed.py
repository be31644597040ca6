"""Events out of observations, as they stand in the data: by level, and in bins of a number."""

from dataclasses import dataclass

import numpy as np

from estimation.model.design.variables import Factor, quantiles
from estimation.model.sample.sample import Sample
from estimation.parallel import map_columns
from estimation.values import Floats, Indices

_FEWEST_BINS, _MOST_BINS, _ROWS_IN_A_BIN = 3, 10, 20


@dataclass(frozen=True, eq=False)
class Tally:
    places: Floats  # the code of each level, or the mean of each bin
    events: Floats
    sizes: Floats

    @property
    def shares(self) -> Floats:
        """NaN where there are no observations."""
        return self.events / np.where(self.sizes > 0, self.sizes, np.nan)


def level_tallies(sample: Sample) -> dict[str, Tally]:
    """Of each factor, and of each predictor that is 0 or 1."""
    return _tallies(sample, [name for name in sample.variables if _level_count(sample, name)])


def observed_shares(sample: Sample) -> dict[str, Tally]:
    return _tallies(sample, list(sample.variables))


def tally(sample: Sample, name: str) -> Tally:
    """A number is cut at its quantiles, and equal values stay together."""
    values, weights = sample.values[name], sample.weights
    if count := _level_count(sample, name):
        return Tally(np.arange(count, dtype=float), *_counts(sample, values.astype(np.intp), count))
    count = int(np.clip(sample.observations // _ROWS_IN_A_BIN, _FEWEST_BINS, _MOST_BINS))
    tops, repeats = np.unique(
        quantiles(values, np.linspace(0, 1, count + 1)[1:], weights, between=False), return_counts=True
    )
    # A value that fills several bins has one to itself.
    tops = np.union1d(tops, [below.max() for top in tops[repeats > 1] if len(below := values[values < top])])
    bins = np.searchsorted(tops, values)
    events, sizes = _counts(sample, bins, len(tops))
    return Tally(np.bincount(bins, values if weights is None else values * weights) / sizes, events, sizes)


def _tallies(sample: Sample, names: list[str]) -> dict[str, Tally]:
    return dict(zip(names, map_columns(lambda name: tally(sample, name), names, len(sample.y)), strict=True))


def _level_count(sample: Sample, name: str) -> int:
    variable = sample.variables[name]
    return len(variable.levels) if isinstance(variable, Factor) else 2 if name in sample.flags else 0


def _counts(sample: Sample, groups: Indices, count: int) -> tuple[Floats, Floats]:
    cells = np.bincount(2 * groups + sample.y, sample.weights, 2 * count).reshape(count, 2).astype(float)
    return cells[:, 1], cells.sum(axis=1)

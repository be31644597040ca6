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
    shares: Floats  # with any weights; NaN where there are no observations


def level_tallies(sample: Sample) -> dict[str, Tally]:
    """Of each factor, and of each predictor that is 0 or 1."""
    return _tallies(sample, [name for name in sample.variables if _level_count(sample, name)])


def observed_shares(sample: Sample) -> dict[str, Tally]:
    return _tallies(sample, list(sample.variables))


def tally(sample: Sample, name: str) -> Tally:
    """A number is cut at its quantiles, and equal values stay together."""
    if sample.imputations and name in sample.imputations.gaps:  # only what was seen
        seen = np.flatnonzero(sample.imputations.is_seen(name))
        weights = None if sample.weights is None else sample.weights[seen]
        sample = sample.completed(0).with_terms(((name,),)).subset(seen, sample.y[seen], weights, "auto")
    values, weights = sample.values[name], sample.population_weights
    if count := _level_count(sample, name):
        return Tally(np.arange(count, dtype=float), *_counts(sample, values.astype(np.intp), count))
    count = int(np.clip(sample.observations // _ROWS_IN_A_BIN, _FEWEST_BINS, _MOST_BINS))
    tops, repeats = np.unique(
        quantiles(values, np.linspace(0, 1, count + 1)[1:], sample.counts, between=False), return_counts=True
    )
    # A value that fills several bins has one to itself.
    tops = np.union1d(tops, [below.max() for top in tops[repeats > 1] if len(below := values[values < top])])
    bins = np.searchsorted(tops, values)
    means = np.bincount(bins, values if weights is None else values * weights) / np.bincount(bins, weights)
    return Tally(means, *_counts(sample, bins, len(tops)))


def _tallies(sample: Sample, names: list[str]) -> dict[str, Tally]:
    return dict(zip(names, map_columns(lambda name: tally(sample, name), names, len(sample.y)), strict=True))


def _level_count(sample: Sample, name: str) -> int:
    variable = sample.variables[name]
    return len(variable.levels) if isinstance(variable, Factor) else 2 if name in sample.flags else 0


def _counts(sample: Sample, groups: Indices, count: int) -> tuple[Floats, Floats, Floats]:
    def cells(weights: Floats | None) -> Floats:
        return np.bincount(2 * groups + sample.y, weights, 2 * count).reshape(count, 2).astype(float)

    counted = cells(sample.counts)
    weighted = counted if sample.population_weights is sample.counts else cells(sample.population_weights)
    return (
        counted[:, 1],
        counted.sum(axis=1),
        weighted[:, 1] / np.where(weighted.any(axis=1), weighted.sum(axis=1), np.nan),
    )

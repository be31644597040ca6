"""Coefficient vectors drawn once from their sampling distribution, and reused for every question."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from estimation.errors import InputError
from estimation.model.design.variables import Factor
from estimation.model.estimates import Estimates
from estimation.parallel import ordered_map
from estimation.progress import checkpoint
from estimation.values import Floats, Interval

KEPT_DRAWS = 10_000  # any others are drawn again from the seed when needed, so that they take no memory
_MOST_CELLS = 2 * 10**8
_LATTICE = (46368, 75025)


@dataclass(frozen=True, eq=False)
class Draws:
    fit: Estimates
    count: int
    seed: int
    betas: Floats  # the first of them, one a row
    typical: dict[str, float]  # found here, once, so that a prediction need not look at the rows
    base: dict[str, float]  # where the case that a lone scenario's odds are compared with differs from the typical

    def along(self, combinations: Floats) -> Floats:
        """Every draw of each combination of the coefficients."""
        if self.count * len(combinations) > _MOST_CELLS:
            raise InputError(
                f"{self.count:,} draws of {len(combinations):,} columns are too many. Ask for fewer draws."
            )
        centres, loadings = combinations @ self.fit.beta, combinations @ self.fit.root

        def later(start: int) -> Floats:
            rng, count = np.random.default_rng([self.seed, start]), min(self.count - start, KEPT_DRAWS)
            return np.asarray(centres[:, None] + loadings @ self.fit.inference.noise(rng, count, loadings.shape[1]).T)

        return np.hstack([combinations @ self.betas.T, *ordered_map(later, range(KEPT_DRAWS, self.count, KEPT_DRAWS))])


def draw_coefficients(fit: Estimates, count: int, seed: int) -> Draws:
    """Normal around the estimates; multivariate t where the intervals use t."""
    noise = fit.inference.noise(np.random.default_rng(seed), min(count, KEPT_DRAWS), fit.root.shape[1])
    checkpoint()
    typical = dict(fit.outline.typical) | _leading(fit, 1)
    return Draws(fit, count, seed, fit.beta + noise @ fit.root.T, typical, _leading(fit, 0))


def _leading(fit: Estimates, side: int) -> dict[str, float]:
    """Without probabilities there is only a comparison to show, so it starts as one along the first predictor."""
    if fit.inference.offers("probabilities") or not fit.slopes.size:
        return {}
    name = fit.leading if fit.leading in fit.predictors else fit.coefficients[fit.slopes[0]].term[0]
    assert name
    marks = fit.outline.landmarks(name)
    return {name: marks[0] if not side else marks[1] if isinstance(fit.variables[name], Factor) else marks[-1]}


def percentile_interval(draws: Floats, confidence: float) -> Interval:
    low, high = np.quantile(draws, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


@lru_cache(8)
def even_draws(freedom: int | None) -> Floats:
    """Pairs spread evenly over the standard normal or t distribution (a Fibonacci lattice), in place of random ones."""
    shares = (np.arange(_LATTICE[1]) + 0.5) / _LATTICE[1]
    squares = -2 * np.log(shares) if freedom is None else freedom * (shares ** (-2 / freedom) - 1)
    angles = 2 * np.pi * (np.arange(_LATTICE[1]) * _LATTICE[0] % _LATTICE[1]) / _LATTICE[1]
    return np.asarray(np.sqrt(squares) * np.array([np.cos(angles), np.sin(angles)]))

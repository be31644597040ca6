"""Coefficient vectors drawn once from their sampling distribution, and reused for every question."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from estimation.errors import InputError
from estimation.model.design.variables import Factor
from estimation.model.estimates import Estimates
from estimation.progress import checkpoint
from estimation.values import Floats, Interval

_MOST_CELLS = 2 * 10**8
_LATTICE = (46368, 75025)


@dataclass(frozen=True, eq=False)
class Draws:
    fit: Estimates
    betas: Floats  # one a row
    typical: dict[str, float]  # found here, once, so that a prediction need not look at the rows
    base: dict[str, float]  # where the case that a lone scenario's odds are compared with differs from the typical


def draw_coefficients(fit: Estimates, count: int, seed: int) -> Draws:
    """Normal around the estimates; multivariate t where the intervals use t."""
    if count * len(fit.beta) > _MOST_CELLS:
        raise InputError(f"{count:,} draws of {len(fit.beta):,} coefficients are too many. Ask for fewer draws.")
    noise = fit.inference.noise(np.random.default_rng(seed), count, fit.root.shape[1])
    checkpoint()
    return Draws(fit, fit.beta + noise @ fit.root.T, dict(fit.outline.typical) | _leading(fit, 1), _leading(fit, 0))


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

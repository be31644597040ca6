"""Coefficient vectors drawn once from their sampling distribution, and reused for every question."""

from dataclasses import dataclass

import numpy as np

from estimation.errors import InputError
from estimation.model.fit import Fit
from estimation.progress import checkpoint
from estimation.values import Floats, Interval

_MOST_CELLS = 2 * 10**8


@dataclass(frozen=True, eq=False)
class Draws:
    fit: Fit
    betas: Floats  # one a row
    typical: dict[str, float]  # found here, once, so that a prediction need not look at the rows
    flags: frozenset[str]


def draw_coefficients(fit: Fit, count: int, seed: int) -> Draws:
    """Normal around the estimates; multivariate t where the intervals use t."""
    if count * len(fit.beta) > _MOST_CELLS:
        raise InputError(f"{count:,} draws of {len(fit.beta):,} coefficients are too many. Ask for fewer draws.")
    chance = np.random.default_rng(seed)
    noise = chance.standard_normal((count, len(fit.beta)))
    if freedom := fit.covariance.degrees_of_freedom:
        noise /= np.sqrt(chance.chisquare(freedom, (count, 1)) / freedom)
    checkpoint()
    return Draws(fit, fit.beta + noise @ fit.covariance.root.T, fit.sample.typical, fit.sample.flags)


def percentile_interval(draws: Floats, confidence: float) -> Interval:
    low, high = np.quantile(draws, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)

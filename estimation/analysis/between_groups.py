"""How much the groups of a random intercept differ, and where each of them lies."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.likelihood.held import single_drops_at_zero
from estimation.analysis.likelihood.intervals import profile_intervals
from estimation.model.fitted import Fit
from estimation.model.fitting.marginal import MarginalLikelihood
from estimation.special import chdtrc, ndtri
from estimation.values import Floats, Indices, Interval

MOST_GROUPS_SHOWN = 300


@dataclass(frozen=True)
class SpreadInterval:
    ends: Interval
    p: float  # against no spread


@dataclass(frozen=True, eq=False)
class GroupEffects:
    """In rising order; of very many groups, an even spread from the lowest to the highest."""

    names: tuple[str, ...]
    ranks: Indices
    effects: Floats  # on the log-odds
    margins: Floats


def intraclass_correlation(spread: float) -> float:
    """On the scale of the log-odds, on which a single case has the variance of the logistic distribution."""
    return 1 - 1 / (1 + spread**2 * 3 / np.pi**2)


def spread_interval(fit: Fit, confidence: float) -> SpreadInterval:
    """A spread cannot be negative, so half of all samples without one give χ² = 0, and p is halved."""
    low, high = profile_intervals(fit, fit.to_raw[-1:], confidence)[0].tolist()
    chi2 = 2 * float(single_drops_at_zero(fit, fit.to_raw[-1:])[0])
    return SpreadInterval((low, high), float(chdtrc(1, chi2)) / 2 if fit.link.spread else 1.0)


def group_effects(fit: Fit, confidence: float) -> GroupEffects:
    assert isinstance(fit.objective, MarginalLikelihood) and fit.sample.groups
    effects, errors = fit.objective.group_effects(fit.beta)
    ranks = np.linspace(0, len(effects) - 1, min(len(effects), MOST_GROUPS_SHOWN)).round().astype(np.intp)
    shown = np.argsort(effects, kind="stable")[ranks]
    names = tuple(map(fit.sample.groups.name, shown))
    return GroupEffects(names, ranks + 1, effects[shown], ndtri((1 + confidence) / 2) * errors[shown])

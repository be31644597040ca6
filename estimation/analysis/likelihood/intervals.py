"""Profile-likelihood intervals for any linear combination of the coefficients."""

from dataclasses import replace
from functools import cache

import numpy as np

from estimation.analysis.likelihood.held import (
    Directions,
    Peak,
    Search,
    held_maxima,
    require_likelihood,
    split_directions,
)
from estimation.analysis.likelihood.nearby import nearby_ends
from estimation.analysis.likelihood.unbounded import Retreat, alike, retreats
from estimation.model.fitted import Fit
from estimation.model.fitting.marginal import NODE_COUNTS, MarginalLikelihood
from estimation.progress import report
from estimation.special import ndtri
from estimation.values import Floats

_MOST_ROUNDS = 100
_WIDEST_SPREAD = 15


def profile_intervals(fit: Fit, combinations: Floats, confidence: float) -> Floats:
    """A row of [low, high] for each row of `combinations`. An end that cannot be found is NaN."""
    require_likelihood(fit, "Profile intervals")
    ends = fit.ends(combinations)
    intervals, finite = np.outer(ends, [1, 1]), ends == 0
    of_spread = fit.encoding.has_spread & ~combinations[:, :-1].any(axis=1)
    peak, waiting = Peak.of(fit), finite & ~of_spread
    if not peak.rugged.any():
        intervals[waiting] = nearby_ends(fit, combinations[waiting], float(ndtri((1 + confidence) / 2)))
        waiting &= np.isnan(intervals).any(axis=1)
    intervals[waiting] = intervals_around(peak, combinations[waiting], confidence)
    if of_spread.any():
        intervals[of_spread] = _spread_interval(fit, confidence)
    if not finite.all():
        unbounded = np.flatnonzero(~finite)
        intervals[unbounded] = [-np.inf, np.inf]
        for places, group in alike(retreats(fit, combinations[unbounded])):
            rows = unbounded[places]
            intervals[rows, (ends[rows] < 0).astype(np.intp)] = _bounds(fit, group, confidence)
    return intervals


def _spread_interval(fit: Fit, confidence: float) -> Floats:
    """It stops at zero, beyond which the likelihood only mirrors itself."""
    from scipy.optimize import brentq

    peak, critical, estimate = Peak.of(fit), float(ndtri((1 + confidence) / 2)), float(fit.beta[-1])
    directions = split_directions(peak, fit.to_raw[None, -1:])
    error = float(directions.triangle[0, 0, 0])

    @cache
    def excess(spread: float) -> float:
        report("Finding the interval of the spread between groups")
        start, own, drop = fit.beta + directions.held[:, :, 0] * (spread - estimate) / error, peak, 0.0
        assert isinstance(fit.objective, MarginalLikelihood)
        # The wider the spread, the more nodes it takes. A drop that they cannot confirm sets no bound.
        for more in (each for each in NODE_COUNTS if each > fit.objective.nodes and spread != estimate):
            found, finer = held_maxima(own, start, directions.free), fit.objective.with_nodes(more)
            if abs(float(peak.values[0] - finer.values(found.betas)[0] - found.drops[0])) < 2e-3:
                drop = float(found.drops[0])
                break
            start, own = found.betas, replace(peak, objective=finer)
        return float(np.sqrt(2 * max(drop, 0)) - critical)

    def end(side: int) -> float:
        near, reach = estimate, critical * min(error, 1 + estimate)
        while excess(far := max(estimate + side * reach, 0)) < 0:
            if not 0 < far < _WIDEST_SPREAD:
                return np.inf if far else 0.0
            near, reach = far, 1.5 * reach
        return float(brentq(excess, near, far, xtol=1e-4 * min(error, 1)))

    return np.array([end(-1), end(1)])


def _bounds(fit: Fit, group: list[Retreat], confidence: float) -> Floats:
    """The one finite end of each interval."""
    peak, critical = Peak.of(fit), float(ndtri((1 + confidence) / 2))
    inside = np.log(critical**2 / 2) - 1  # even with no other coefficient giving way, less is lost here

    def of_batch(batch: slice) -> Floats:
        own = group[batch]
        held, free = np.array([each.held for each in own]), np.array([each.free for each in own])
        origins = np.array([each.origin for each in own]) + inside * held
        start = replace(peak, betas=origins, roots=free, values=peak.values.repeat(len(own)))
        directions = Directions(held[:, :, None], free, np.ones((len(own), 1, 1)))
        return _distances(start, directions, critical, np.ones(len(own)), held.copy(), "local")

    distances = inside + peak.in_batches("Finding the bounds", len(group), of_batch)
    return np.array([each.value + each.rate * distance for each, distance in zip(group, distances, strict=True)])


def intervals_around(peak: Peak, combinations: Floats, confidence: float) -> Floats:
    """Each combination belongs to the matching row of the peak, or to its only row."""
    owners = np.arange(len(combinations)).repeat(2)
    signs = np.tile([-1.0, 1.0], len(combinations))
    critical = float(ndtri((1 + confidence) / 2))

    def of_batch(batch: slice) -> Floats:
        own = peak.of_problems(owners[batch])
        directions = split_directions(own, (signs[batch, None] * combinations[owners[batch]])[:, None])
        rays = directions.held[:, :, 0].copy()
        distances = _distances(own, directions, critical, np.full(len(rays), critical), rays, "local")
        if own.rugged.any():  # usually one round confirms that no other peak is higher at these ends
            distances = _distances(own, directions, critical, np.nan_to_num(distances, nan=critical), rays, "wide")
        return distances * directions.triangle[:, 0, 0]

    reaches = peak.in_batches("Finding profile intervals", len(owners), of_batch)
    return np.asarray(np.vecdot(combinations, peak.betas)[:, None] + (signs * reaches).reshape(-1, 2))


def _distances(
    peak: Peak, directions: Directions, critical: float, distances: Floats, rays: Floats, search: Search
) -> Floats:
    """How many standard errors each combination can rise until √(2·drop) is `critical`.

    That root is nearly a straight line in the distance, so Newton's method needs two or three rounds.
    Each round starts along `rays`, which are updated in place to point at the last maxima.
    """
    count, held = len(distances), directions.held[:, :, 0]
    inside, outside = np.zeros(count), np.full(count, np.inf)
    answers, active = np.full(count, np.nan), np.arange(count)
    for _ in range(_MOST_ROUNDS):
        now, own = distances[active], peak.of_problems(active)
        maxima = held_maxima(own, own.betas + now[:, None] * rays[active], directions.free[active], search)
        roots = np.sqrt(2 * np.maximum(maxima.drops, 0))
        within = roots < critical  # a failed search counts as too far
        inside[active[within]], outside[active[~within]] = now[within], now[~within]
        found = np.isfinite(roots)
        rays[active[found]] = (maxima.betas - own.betas)[found] / now[found, None]
        with np.errstate(all="ignore"):
            proposed = now - (critical - roots) * roots / np.vecdot(maxima.scores, held[active])
        # The error left after a Newton step is about the square of the step.
        done = (np.abs(proposed - now) < 1e-4 * now) & (np.abs(roots - critical) < 1e-3 * critical)
        answers[active[done]] = proposed[done]
        # A point found too far may only have been climbed to a lower peak, so it is not believed for ever.
        outside[active[within & (proposed > outside[active]) & (outside[active] < 1.1 * now)]] = np.inf
        limit = np.minimum(outside[active], 4 * now)
        safe = (proposed > inside[active]) & (proposed < limit)
        distances[active] = np.where(safe, proposed, (inside[active] + limit) / 2)
        active = active[~done]
        if not len(active):
            break
    return answers

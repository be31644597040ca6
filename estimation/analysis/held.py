"""Maximising again while some linear combinations of the coefficients are held at chosen values."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from estimation.errors import InputError, Remedy
from estimation.model.fit import Fit
from estimation.model.solver import Stopping, maximise
from estimation.values import Floats

_BATCH_CELLS = 2**22  # each problem keeps a few square matrices
# The decrement is twice the gain that may be left, which the quadratic approximation then supplies.
_THOROUGH = Stopping(decrement=1e-9)
_ROUGH = Stopping(decrement=1e-4)
_FEW_OBSERVATIONS_EACH = 20
_HOPELESS_DROP = 25


@dataclass(frozen=True)
class Directions:
    """At β̂ + held·u + free·z the combinations are their estimates + triangle·u, whatever z is.

    A unit of u or z is one standard error, and z = 0 is the maximum of the quadratic approximation.
    """

    held: Floats
    free: Floats
    triangle: Floats


@dataclass(frozen=True)
class Maxima:
    betas: Floats
    drops: Floats  # how far each lies below the overall maximum; NaN where the search failed
    scores: Floats


def require_likelihood(fit: Fit, what: str) -> None:
    if fit.is_robust:
        raise InputError(
            f"{what} rest on the likelihood, which does not hold with robust or clustered standard errors.",
            [Remedy("Use model-based standard errors", replace(fit.sample.model, covariance="model"))],
        )


def batch_size(fit: Fit) -> int:
    return max(min(_BATCH_CELLS // len(fit.beta) ** 2, max(2**19 // len(fit.sample.y), 64)), 2)


def split_directions(fit: Fit, combinations: Floats) -> Directions:
    """For a stack of problems, each with the same number of combinations, one a row."""
    rows = combinations @ fit.information_root
    axes = np.repeat(fit.information_root[None], len(rows), axis=0)
    count = rows.shape[1]
    for place in range(count):
        # A Householder reflection turns this combination onto one axis.
        mirror = rows[:, place, place:] / np.linalg.norm(rows[:, place, place:], axis=1, keepdims=True)
        sides = np.where(mirror[:, 0] < 0, -1.0, 1.0)
        mirror[:, 0] += sides
        mirror /= np.linalg.norm(mirror, axis=1, keepdims=True)
        for matrices in (rows[:, :, place:], axes[:, :, place:]):
            matrices -= 2 * np.matvec(matrices, mirror)[:, :, None] * mirror[:, None, :]
            matrices[:, :, 0] *= -sides[:, None]
    return Directions(axes[:, :, :count], axes[:, :, count:], np.tril(rows[:, :, :count]))


def held_maxima(fit: Fit, starts: Floats, free: Floats, thorough: bool = True) -> Maxima:
    """The maximum from each start along its free directions. All may share one set of them."""
    if not free.shape[-1]:
        values, scores, _ = fit.objective.evaluate(starts)
        return Maxima(starts, fit.point.value - values, scores)
    count = len(starts)
    if fit.firth and fit.sample.observations <= _FEW_OBSERVATIONS_EACH * len(fit.beta):
        starts = np.concatenate([starts, *_other_starts(starts, free, thorough)])
        free = free if len(free) == 1 else np.tile(free, (len(starts) // count, 1, 1))
    found = maximise(fit.objective, starts, np.eye(free.shape[-1]), _THOROUGH if thorough else _ROUGH, free)
    best = np.where(found.converged, found.values, found.values - 1).reshape(-1, count).argmax(axis=0)
    best = best * count + np.arange(count)
    drops = fit.point.value - found.values[best]
    # A search that ran out of digits still shows that the point lies very deep.
    drops[~found.converged[best] & (drops < _HOPELESS_DROP)] = np.nan
    return Maxima(found.betas[best], drops, found.scores[best])


def _other_starts(starts: Floats, free: Floats, thorough: bool) -> list[Floats]:
    """With very few rows the penalised likelihood can have several peaks, so it is climbed from several sides.

    The penalty is highest where the coefficients are least, so that point is always tried.
    """
    least = starts - np.matvec(free, np.matvec(np.linalg.pinv(free), starts))
    jumps = np.random.default_rng(0).normal(0, 1.5, (8 * thorough, free.shape[-1]))
    return [least, *(starts + np.matvec(free, side * jump) for jump in jumps for side in (1, -1))]


def drops_at_zero(fit: Fit, combinations: Floats) -> Floats:
    """How much of the maximum is lost by holding each set of combinations at zero."""
    drops = []
    for start in range(0, len(combinations), batch_size(fit)):
        batch = combinations[start : start + batch_size(fit)]
        directions = split_directions(fit, batch)
        distances = np.linalg.solve(directions.triangle, -(batch @ fit.beta)[:, :, None])[:, :, 0]
        starts = fit.beta + np.matvec(directions.held, distances)
        far = np.linalg.norm(distances, axis=1) > 3
        if far.any():
            # Far from the estimate the quadratic approximation can be a worse start than no effects at all.
            values = fit.objective.values(np.vstack([starts[far], np.zeros(len(fit.beta))]))
            starts[np.flatnonzero(far)[~(values[:-1] > values[-1])]] = 0
        drops.append(held_maxima(fit, starts, directions.free).drops)
    return np.maximum(np.concatenate(drops), 0)

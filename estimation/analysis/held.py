"""Maximising again while some linear combinations of the coefficients are held at chosen values."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from estimation.errors import InputError, Remedy
from estimation.model.fit import Fit
from estimation.model.solver import Objective, Stopping, maximise
from estimation.values import Floats, Indices

_BATCH_CELLS = 2**22  # each problem keeps a few square matrices
# The decrement is twice the gain that may be left, which the quadratic approximation then supplies.
_THOROUGH = Stopping(decrement=1e-9)
_ROUGH = Stopping(decrement=1e-4)
_FEW_OBSERVATIONS_EACH = 20
_HOPELESS_DROP = 25


@dataclass(frozen=True)
class Peak:
    """The overall maximum that each problem is measured against: one row for all, or one for each."""

    objective: Objective
    betas: Floats
    roots: Floats  # of the inverse information
    values: Floats
    observations: int
    penalised: bool

    @classmethod
    def of(cls, fit: Fit) -> "Peak":
        values = np.array([fit.point.value])
        return cls(
            fit.objective, fit.beta[None], fit.information_root[None], values, fit.sample.observations, fit.firth
        )

    @property
    def batch_size(self) -> int:
        return max(min(_BATCH_CELLS // self.betas.shape[1] ** 2, max(2**19 // self.observations, 64)), 2)

    def of_problems(self, problems: Indices) -> "Peak":
        if len(self.betas) == 1:
            return self
        objective, betas = self.objective.of_problems(problems), self.betas[problems]
        return replace(self, objective=objective, betas=betas, roots=self.roots[problems], values=self.values[problems])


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
            [Remedy("Use model-based standard errors", msgspec.structs.replace(fit.sample.model, covariance="model"))],
        )


def split_directions(peak: Peak, combinations: Floats) -> Directions:
    """For a stack of problems, each with the same number of combinations, one a row."""
    rows = combinations @ peak.roots
    axes = np.broadcast_to(peak.roots, (len(rows), *peak.roots.shape[1:])).copy()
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


def held_maxima(peak: Peak, starts: Floats, free: Floats, thorough: bool = True) -> Maxima:
    """The maximum from each start along its free directions. All may share one set of them."""
    if not free.shape[-1]:
        values, scores, _ = peak.objective.evaluate(starts)
        return Maxima(starts, peak.values - values, scores)
    count, objective = len(starts), peak.objective
    if peak.penalised and peak.observations <= _FEW_OBSERVATIONS_EACH * starts.shape[1]:
        starts = np.concatenate([starts, *_other_starts(starts, free, thorough)])
        owners = np.arange(len(starts)) % count
        objective, free = peak.of_problems(owners).objective, free if len(free) == 1 else free[owners]
    found = maximise(objective, starts, np.eye(free.shape[-1]), _THOROUGH if thorough else _ROUGH, free)
    best = np.where(found.converged, found.values, found.values - 1).reshape(-1, count).argmax(axis=0)
    best = best * count + np.arange(count)
    drops = peak.values - found.values[best]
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
    drops, peak = [], Peak.of(fit)
    for start in range(0, len(combinations), peak.batch_size):
        batch = combinations[start : start + peak.batch_size]
        directions = split_directions(peak, batch)
        distances = np.linalg.solve(directions.triangle, -(batch @ fit.beta)[:, :, None])[:, :, 0]
        starts = fit.beta + np.matvec(directions.held, distances)
        far = np.linalg.norm(distances, axis=1) > 3
        if far.any():
            # Far from the estimate the quadratic approximation can be a worse start than no effects at all.
            values = fit.objective.values(np.vstack([starts[far], np.zeros(len(fit.beta))]))
            starts[np.flatnonzero(far)[~(values[:-1] > values[-1])]] = 0
        drops.append(held_maxima(peak, starts, directions.free).drops)
    return np.asarray(np.maximum(np.concatenate(drops), 0))

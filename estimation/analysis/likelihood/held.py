"""Maximising again while some linear combinations of the coefficients are held at chosen values."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from estimation.analysis.likelihood.nearby import DECREMENT, nearby_drops
from estimation.analysis.likelihood.unbounded import Retreat, alike, retreats
from estimation.errors import InputError
from estimation.model.fitted import Fit
from estimation.model.fitting.solver import Objective, Stopping, maximise
from estimation.model.uncertainty import model_errors
from estimation.parallel import ordered_map
from estimation.progress import report
from estimation.values import Flags, Floats, Indices

_BATCH_CELLS = 2**17  # each problem keeps a few square matrices
_PRECISE = Stopping(decrement=DECREMENT)
_ROUGH = Stopping(decrement=1e-4)
_JUMPS = 10
_LITTLE_INFORMATION_EACH = 1.0  # Σπ(1 − π) for each coefficient; a balanced observation brings ¼
# Rows × coefficients³, which is about the work of one climb for every coefficient.
_MOST_WORK_FOR_STARTS, _MOST_WORK_FOR_JUMPS = 3e7, 3e6
_HOPELESS_DROP = 25

# Where there may be several peaks: climb only from the start given, from a few more, or from many.
Search = Literal["local", "rough", "wide"]


@dataclass(frozen=True)
class Peak:
    """The overall maximum that each problem is measured against: one row for all, or one for each."""

    objective: Objective
    betas: Floats
    roots: Floats  # upper triangular, of the inverse information
    values: Floats
    observations: int
    penalised: bool
    intercept: int  # its place, under a penalty
    has_spread: bool = False  # the last coefficient is that of a random intercept

    @classmethod
    def of(cls, fit: Fit) -> "Peak":
        values = np.array([fit.point.value])
        return cls(
            fit.objective,
            fit.beta[None],
            fit.information_root[None],
            values,
            fit.sample.observations,
            fit.inference.tests == "penalised",
            fit.likelihood.intercept if fit.encoding.has_intercept else 0,
            fit.encoding.has_spread,
        )

    @property
    def work(self) -> int:
        return int(self.observations * self.betas.shape[1] ** 3)

    @cached_property
    def rugged(self) -> Flags:
        """With very little information the penalised likelihood can have several peaks."""
        count = self.betas.shape[1]
        if not self.penalised or self.work > _MOST_WORK_FOR_STARTS:
            return np.zeros(len(self.roots), dtype=bool)
        information = np.sum(np.linalg.solve(self.roots, np.eye(count)[self.intercept]) ** 2, axis=-1)
        return np.asarray(information <= _LITTLE_INFORMATION_EACH * count)

    def in_batches(self, stage: str, count: int, work: Callable[[slice], Floats]) -> Floats:
        """A number for each of `count` problems. Those in one batch share their passes over the rows."""
        cells = self.betas.shape[1] ** 2
        if self.observations > 2**14:  # a pass over many rows costs more than the matrices do
            size = int(np.clip(32 * _BATCH_CELLS // cells, 2, 64))
        else:
            size = max(min(_BATCH_CELLS // cells, 2**20 // self.observations), 4)
        batches = [slice(start, start + size) for start in range(0, count, size)]
        found: list[Floats] = [np.zeros(0)]
        report(stage)
        for each in (map if self.observations > 2**14 else ordered_map)(work, batches):
            found.append(each)
            report(stage, len(found) / (len(batches) + 1))
        return np.concatenate(found)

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
    if reason := fit.inference.why_not("profiles"):
        raise InputError(f"{what} rest on the likelihood. {reason}", model_errors(fit.sample.model))


def split_directions(peak: Peak, combinations: Floats) -> Directions:
    """For a stack of problems, each with the same number of combinations, one a row."""
    count, turned = combinations.shape[1], (combinations @ peak.roots).mT
    if count == 1 and turned.any(axis=1).all():  # one reflection, applied without ever being written out
        triangles = -np.copysign(np.linalg.norm(turned, axis=1, keepdims=True), turned[:, :1])
        turned[:, :1] -= triangles
        axes = peak.roots + peak.roots @ turned / (triangles * turned[:, :1]) * turned.mT
    else:
        turns, triangles = np.linalg.qr(turned, mode="complete")
        axes = peak.roots @ turns
    signs = np.sign(np.linalg.diagonal(triangles))[:, None, :]  # so that u raises its combination
    return Directions(axes[:, :, :count] * signs, axes[:, :, count:], triangles[:, :count].mT * signs)


def held_maxima(peak: Peak, starts: Floats, free: Floats, search: Search = "wide") -> Maxima:
    """The maximum from each start along its free directions. All may share one set of them."""
    if not free.shape[-1]:
        values, scores, _ = peak.objective.evaluate(starts)
        return Maxima(starts, peak.values - values, scores)
    count, objective = len(starts), peak.objective
    starts = _off_zero_spread(starts, free) if peak.has_spread else starts
    owners = np.arange(count)
    if search != "local" and len(rugged := np.flatnonzero(np.broadcast_to(peak.rugged, count))):
        jumps = _JUMPS if search == "wide" and peak.work <= _MOST_WORK_FOR_JUMPS else 0
        others = _other_starts(starts[rugged], free if len(free) == 1 else free[rugged], jumps, search)
        starts, owners = np.concatenate([starts, *others]), np.r_[owners, np.tile(rugged, len(others))]
        objective, free = peak.of_problems(owners).objective, free if len(free) == 1 else free[owners]
    found = maximise(objective, starts, np.eye(free.shape[-1]), _ROUGH if search == "rough" else _PRECISE, free)
    order = np.lexsort((np.where(found.converged, -found.values, 1 - found.values), owners))
    best = order[np.searchsorted(owners[order], np.arange(count))]
    drops = peak.values - found.values[best]
    # A search that ran out of digits still shows that the point lies very deep.
    drops[~found.converged[best] & (drops < _HOPELESS_DROP)] = np.nan
    return Maxima(found.betas[best], drops, found.scores[best])


def _off_zero_spread(starts: Floats, free: Floats) -> Floats:
    """At a spread of zero the likelihood is level, so a climb would stay there even if it is no maximum."""
    moves = np.matvec(free, free[:, -1])
    errors = np.sqrt(np.maximum(moves[:, -1], 0))
    lacking = np.where(errors > 1e-8, np.maximum(np.minimum(errors, 0.5) - np.abs(starts[:, -1]), 0), 0)
    return np.asarray(starts + (np.copysign(lacking, starts[:, -1]) / np.maximum(errors**2, 1e-16))[:, None] * moves)


def _other_starts(starts: Floats, free: Floats, jumps: int, search: Search) -> list[Floats]:
    """Other peaks lie where the free coefficients are least, which the penalty favours, or far out."""
    loose = np.matvec(free, np.linalg.solve(free.mT @ free, np.vecmat(starts, free)[:, :, None])[:, :, 0])
    moves = np.random.default_rng(0).normal(size=(jumps, free.shape[-1])) * np.geomspace(1, 6, jumps)[:, None]
    scaled = [starts + multiple * loose for multiple in ((-1, 1, 3) if search == "wide" else (-1, 1))]
    return [*scaled, *(starts + np.matvec(free, side * move) for move in moves for side in (1, -1))]


def drops_at_zero(fit: Fit, combinations: Floats) -> Floats:
    """How much of the maximum is lost by holding each set of combinations at zero. They must be finite."""
    peak, nothing = Peak.of(fit), fit.limits.offset if fit.limits else np.zeros(len(fit.beta))

    def of_batch(batch: slice) -> Floats:
        directions = split_directions(peak, combinations[batch])
        distances = np.linalg.solve(directions.triangle, -(combinations[batch] @ fit.beta)[:, :, None])[:, :, 0]
        starts = fit.beta + np.matvec(directions.held, distances)
        far = np.linalg.norm(distances, axis=1) > 3
        if far.any():
            # Far from the estimate the quadratic approximation can be a worse start than no effects at all.
            values = fit.objective.values(np.vstack([starts[far], nothing]))
            starts[np.flatnonzero(far)[~(values[:-1] > values[-1])]] = nothing
        return held_maxima(peak, starts, directions.free).drops

    return np.asarray(np.maximum(peak.in_batches("Testing", len(combinations), of_batch), 0))


def single_drops_at_zero(fit: Fit, combinations: Floats) -> Floats:
    """`drops_at_zero` for one combination at a time, finite or not. NaN where the data cannot say."""
    drops, finite = np.full(len(combinations), np.nan), fit.ends(combinations) == 0
    if not Peak.of(fit).rugged.any():
        drops[finite] = np.maximum(nearby_drops(fit, combinations[finite]), 0)
    waiting = finite & np.isnan(drops)
    drops[waiting] = drops_at_zero(fit, combinations[waiting][:, None])
    if not finite.all():
        for places, group in alike(retreats(fit, combinations[~finite])):
            distances = np.array([-each.value / each.rate for each in group])
            drops[np.flatnonzero(~finite)[places]] = drops_on_retreat(fit, group, distances)
    return drops


def drops_on_retreat(fit: Fit, group: list[Retreat], distances: Floats) -> Floats:
    peak = Peak.of(fit)

    def of_batch(batch: slice) -> Floats:
        starts = [
            each.origin + distance * each.held for each, distance in zip(group[batch], distances[batch], strict=True)
        ]
        return held_maxima(peak, np.array(starts), np.array([each.free for each in group[batch]])).drops

    return np.asarray(np.maximum(peak.in_batches("Testing", len(group), of_batch), 0))

"""Newton's method with step shortening, on many problems at once so that they share each pass over the rows.

Where the curvature is dear it is computed only when progress stalls, and is carried between those times
by BFGS secant updates.
"""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from estimation.values import Flags, Floats, Indices


class Evaluation(NamedTuple):
    values: Floats
    scores: Floats
    curvatures: Floats | None  # minus the second derivatives


class Objective(Protocol):
    @property
    def exact_curvature(self) -> bool: ...

    def cheap_curvature(self, problems: int) -> bool: ...

    def of_problems(self, problems: Indices) -> "Objective":
        """The objective of these problems, in this order. Where all share one, it is that one."""

    def evaluate(self, betas: Floats, curvature: bool = False) -> Evaluation: ...

    def values(self, betas: Floats) -> Floats: ...


@dataclass(frozen=True)
class Stopping:
    # The decrement is the squared distance from the maximum in standard errors, and twice the gain left.
    decrement: float = 1e-16
    most_steps: int = 200
    # A step is also negligible when each coefficient moves by less than this.
    negligible: Floats | None = None
    # Whether to end on a point at which the curvature was computed.
    with_curvature: bool = False
    # The curvature is computed anew when a step leaves more than this share of the decrement.
    slow_rate: float = 0.1


@dataclass
class Solution:
    betas: Floats
    values: Floats
    scores: Floats
    steps: Floats  # the last step, which is too small to need checking; already added to `betas`
    inverses: Floats  # of the curvature along the free directions
    converged: Flags
    path: list[Floats] = field(default_factory=list)  # of the first problem


def maximise(
    objective: Objective, starts: Floats, inverses: Floats, stopping: Stopping, free: Floats | None = None
) -> Solution:
    """Climb from each row of `starts`. `inverses` guesses the inverse curvature there.

    With `free`, problem i moves only along the columns of `free[i]`, each about a standard error long.
    """
    climb = _Climb(starts, inverses, free, objective.exact_curvature)
    active, refresh = np.arange(len(starts)), False
    for _ in range(stopping.most_steps + 1):
        refresh = refresh or objective.cheap_curvature(len(active))
        trials = climb.trials(active)
        moved = climb.move(active, trials, objective.of_problems(active).evaluate(trials, refresh))
        all_moved = len(moved) == len(active)
        active = climb.judge(moved, stopping, may_stop=refresh or not stopping.with_curvature)
        if not len(active):
            break
        refresh = not all_moved or climb.wants_curvature(moved, stopping)
    return climb.finish()


class _Climb:
    """Where each problem stands, and the step that it will try next."""

    def __init__(self, starts: Floats, inverses: Floats, free: Floats | None, exact_curvature: bool) -> None:
        count, size = len(starts), inverses.shape[-1]
        self.free, self.exact_curvature = free, exact_curvature
        self.at = Solution(
            betas=starts.copy(),
            values=np.full(count, -np.inf),
            scores=np.zeros(starts.shape),
            steps=np.zeros(starts.shape),
            inverses=np.broadcast_to(inverses, (count, size, size)).copy(),
            converged=np.zeros(count, dtype=bool),
        )
        self.gradients, self.directions = np.zeros((2, count, size))  # along the free directions
        self.lengths, self.rates, self.decrements = np.ones(count), np.ones(count), np.full(count, np.inf)
        self.tries, self.idling = 0, np.zeros(count, dtype=int)

    def trials(self, active: Indices) -> Floats:
        return np.asarray(self.at.betas[active] + self.lengths[active, None] * self.at.steps[active])

    def move(self, active: Indices, trials: Floats, found: Evaluation) -> Indices:
        """Take the trials that are no worse and plan their next steps; shorten the others. Gives those taken."""
        self.tries += 1
        at, is_start = self.at, self.tries == 1
        # The slack is the rounding error of a long sum or of a determinant, within which values cannot be compared.
        slack = 1e-11 * (1 + np.abs(at.values[active])) + (0 if self.exact_curvature else 1e-7)
        better = np.isfinite(found.values) & (found.values >= at.values[active] - slack)
        self.lengths[active[~better]] *= 0 if is_start else 0.25  # a start with no finite value leads nowhere
        moved = active[better]
        at.betas[moved], at.values[moved], at.scores[moved] = trials[better], found.values[better], found.scores[better]
        if len(moved) and moved[0] == 0:
            at.path.append(at.betas[0].copy())

        free = self.free if self.free is None or len(self.free) == 1 else self.free[moved]
        gradients = at.scores[moved] if free is None else np.vecmat(at.scores[moved], free)
        if found.curvatures is not None:
            at.inverses[moved] = _inverses(found.curvatures[better], free, gradients)
        elif not is_start:
            moves = self.lengths[moved, None] * self.directions[moved]
            at.inverses[moved] = _secant_update(at.inverses[moved], moves, self.gradients[moved] - gradients)
        directions = np.matvec(at.inverses[moved], gradients)
        decrements = np.abs(np.vecdot(gradients, directions))
        if not is_start:
            self.rates[moved] = np.minimum(decrements / np.maximum(self.decrements[moved], 1e-300), 1)
        self.gradients[moved], self.directions[moved], self.decrements[moved] = gradients, directions, decrements
        at.steps[moved] = directions if free is None else np.matvec(free, directions)
        self.lengths[moved] = _first_lengths(at.betas[moved], at.steps[moved])
        return np.asarray(moved)

    def judge(self, moved: Indices, stopping: Stopping, may_stop: bool) -> Indices:
        """Mark the problems that have converged, and give those that go on."""
        at = self.at
        if may_stop:
            at.converged[moved] = _close(stopping, self.decrements[moved], at.steps[moved])
        if not self.exact_curvature:
            # Rounding in a determinant can keep the decrement hovering just above its limit.
            self.idling += self.decrements < min(1e4 * stopping.decrement, 1e-3)
            at.converged |= self.idling > 10
        # No shorter step helps: rounding has the last word, which is fine only next to the maximum.
        stuck = (self.lengths < 1e-9) & (np.abs(at.steps).max(axis=1) * self.lengths < 1e-9)
        at.converged |= stuck & (self.decrements < max(1e-7, 100 * stopping.decrement))
        return np.flatnonzero(~at.converged & ~stuck)

    def wants_curvature(self, moved: Indices, stopping: Stopping) -> bool:
        """When progress is slow, or when the next point looks like the last and must have it."""
        going = moved[~self.at.converged[moved]]
        rates, decrements = self.rates[going], self.decrements[going]
        # A stand-in curvature is worse than the secant updates once the maximum is near.
        slow = (self.tries > 1) & (rates > stopping.slow_rate) & (self.exact_curvature | (decrements > 0.01))
        ending = _close(stopping, decrements * rates, self.at.steps[going] * np.sqrt(rates)[:, None])
        return bool(slow.any() or (stopping.with_curvature and ending.any()))

    def finish(self) -> Solution:
        at = self.at
        at.betas[at.converged] += at.steps[at.converged]
        at.values[at.converged] += self.decrements[at.converged] / 2
        return at


def _close(stopping: Stopping, decrements: Floats, steps: Floats) -> Flags:
    close = decrements <= stopping.decrement
    if stopping.negligible is not None:
        close |= (np.abs(steps) <= stopping.negligible).all(axis=1)
    return close


def _first_lengths(betas: Floats, steps: Floats) -> Floats:
    """Where the curvature has all but vanished a full step is absurd; on working columns 1 is a lot."""
    longest = 5 + 2 * np.abs(betas).max(axis=1)
    return np.asarray(longest / np.maximum(np.abs(steps).max(axis=1), longest))


def _inverses(curvatures: Floats, free: Floats | None, gradients: Floats) -> Floats:
    if free is not None:
        curvatures = free.mT @ curvatures @ free
    diagonals = np.einsum("mii->mi", curvatures)
    diagonals *= 1 + 1e-14  # keeps a matrix that rounding made singular invertible
    diagonals += 1e-100
    if free is not None:
        # Far from the estimate some directions are flat. This damps them, and fades as the gradient does.
        diagonals += 1e-3 * np.minimum(np.vecdot(gradients, gradients), 1)[:, None] + 1e-13
    return np.asarray(np.linalg.inv(curvatures))


def _secant_update(inverses: Floats, moves: Floats, changes: Floats) -> Floats:
    """BFGS. A move along which the objective did not bend downwards teaches nothing and is passed over."""
    bends = np.vecdot(moves, changes)
    weights = np.divide(1, bends, out=np.zeros(len(bends)), where=bends > 1e-100)[:, None]
    mapped = np.matvec(inverses, changes)
    other = weights * ((1 + weights * np.vecdot(changes, mapped)[:, None]) / 2 * moves - mapped)
    update = moves[:, :, None] * other[:, None, :]
    return np.asarray(inverses + update + update.mT)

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
    count = len(starts)
    active = np.arange(count)
    inverses = np.broadcast_to(inverses, (count, *inverses.shape[-2:])).copy()
    state = Solution(starts.copy(), np.full(count, -np.inf), 0 * starts, 0 * starts, inverses, np.zeros(count, bool))
    gradients, directions = np.zeros((2, count, inverses.shape[-1]))
    decrements, lengths = np.full(count, np.inf), np.ones(count)
    refresh, idling = False, np.zeros(count, dtype=int)
    for attempt in range(stopping.most_steps + 1):
        refresh = refresh or objective.cheap_curvature(len(active))
        trials = state.betas[active] + lengths[active, None] * state.steps[active]
        found = objective.of_problems(active).evaluate(trials, refresh)
        # The slack is the rounding error of a long sum or of a determinant, within which values cannot be compared.
        slack = 1e-11 * (1 + np.abs(state.values[active])) + 1e-7 * (not objective.exact_curvature)
        better = found.values >= state.values[active] - slack
        better &= np.isfinite(found.values)
        moved = active[better]
        lengths[active[~better]] *= 0.25 if attempt else 0  # a start with no finite value leads nowhere
        along = None if free is None else free if len(free) == 1 else free[moved]

        state.betas[moved], state.values[moved] = trials[better], found.values[better]
        state.scores[moved] = found.scores[better]
        new = found.scores[better] if along is None else np.vecmat(found.scores[better], along)
        if found.curvatures is not None:
            inverses[moved] = _inverses(found.curvatures[better], along, new)
        elif attempt:
            inverses[moved] = _secant_update(
                inverses[moved], lengths[moved, None] * directions[moved], gradients[moved] - new
            )
        gradients[moved], directions[moved] = new, np.matvec(inverses[moved], new)
        steps = state.steps[moved] = directions[moved] if along is None else np.matvec(along, directions[moved])
        left = np.abs(np.vecdot(new, directions[moved]))
        rates = np.minimum(left / np.maximum(decrements[moved], 1e-300), 1)
        decrements[moved], lengths[moved] = left, _first_lengths(state.betas[moved], steps)
        if len(moved) and moved[0] == 0:
            state.path.append(state.betas[0].copy())

        if refresh or not stopping.with_curvature:
            state.converged[moved] = _close(stopping, left, steps)
        if not objective.exact_curvature:
            # Rounding in a determinant can keep the decrement hovering just above its limit.
            idling[active] += decrements[active] < min(1e4 * stopping.decrement, 1e-3)
            state.converged |= idling > 10
        # No shorter step helps: rounding has the last word, which is fine only next to the maximum.
        stuck = (lengths < 1e-9) & (np.abs(state.steps).max(axis=1) * lengths < 1e-9)
        state.converged |= stuck & (decrements < max(1e-7, 100 * stopping.decrement))
        active = np.flatnonzero(~state.converged & ~stuck)
        if not len(active):
            break
        slow = (rates > 0.1) & (objective.exact_curvature | (left > 0.01)) & ~state.converged[moved]
        expected = rates if attempt else np.ones(len(moved))
        ending = _close(stopping, left * expected, steps * np.sqrt(expected)[:, None])
        refresh = bool(slow.any() or not better.all() or (stopping.with_curvature and ending.any()))
    done = state.converged
    state.betas[done] += state.steps[done]
    state.values[done] += decrements[done] / 2
    return state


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

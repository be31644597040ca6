"""Finding the maximum of the plain or the penalised likelihood."""

from dataclasses import dataclass, replace

import numpy as np

from estimation.errors import InputError
from estimation.model.firth import PenalisedLikelihood
from estimation.model.likelihood import Likelihood
from estimation.model.separation import Separation, find_separation, proves_overlap
from estimation.model.solver import Objective, Solution, Stopping, maximise
from estimation.progress import report
from estimation.values import Floats

# Ordinary data need five to eight steps. Past this many, separation is likelier than slow convergence.
STEPS_BEFORE_SUSPICION = 14
# No coefficient's last step may move a linear predictor by more than this. The step is still taken, which
# leaves its square as the error of the estimates; the standard errors are then right to about six digits.
_NEGLIGIBLE_SHIFT = 5e-6
_PILOT_SHIFT = 0.05
FIRTH_STOPPING = Stopping(1e-15, 500)


@dataclass(frozen=True)
class Point:
    """Where the solver stands, with the inverse curvature there and the way it came."""

    beta: Floats
    inverse: Floats
    value: float = np.nan
    path: tuple[Floats, ...] = ()


def null_start(share: float, gram: Floats) -> Point:
    beta = np.zeros(len(gram))
    beta[0] = np.log(share / (1 - share))
    return Point(beta, np.linalg.inv(gram * share * (1 - share)))


def maximum_likelihood(likelihood: Likelihood, start: Point, pilot: Likelihood | None = None) -> Point | Separation:
    """The maximum, with the inverse information there; or the reason why there is none."""
    design = likelihood.design
    suspicious = False
    if pilot:
        start, solution = _climb(
            pilot, start, Stopping(0, STEPS_BEFORE_SUSPICION, _PILOT_SHIFT / design.reach, with_curvature=True)
        )
        suspicious = not solution.converged[0]
    # Small data can afford to go on to the limit of the arithmetic.
    negligible = None if likelihood.cheap_curvature(1) else _NEGLIGIBLE_SHIFT / design.reach
    stopping = Stopping(negligible=negligible, with_curvature=True)
    point = start
    if not suspicious:
        point, solution = _climb(likelihood, start, replace(stopping, most_steps=STEPS_BEFORE_SUSPICION))
        observations = design.rows if likelihood.weights is None else likelihood.weights.sum()
        if (solution.converged & proves_overlap(solution.steps, solution.inverses, design.reach, observations))[0]:
            return point
    if separation := find_separation(likelihood):
        return separation
    report("Fitting")
    return _finish(likelihood, point, stopping)


def firth_estimate(likelihood: Likelihood, start: Point, pilot: Likelihood | None = None) -> Point:
    report("Fitting by Firth’s method")
    reach = likelihood.design.reach
    if pilot:
        start, _ = _climb(PenalisedLikelihood(pilot), start, Stopping(0, 100, _PILOT_SHIFT / reach))
    # Without the exact curvature the last step does not square the error, so it has to be smaller.
    return _finish(PenalisedLikelihood(likelihood), start, replace(FIRTH_STOPPING, negligible=1e-8 / reach))


def _climb(objective: Objective, start: Point, stopping: Stopping) -> tuple[Point, Solution]:
    solution = maximise(objective, start.beta[None], start.inverse, stopping)
    path = (*start.path, *solution.path[bool(start.path) :])
    return Point(solution.betas[0], solution.inverses[0], float(solution.values[0]), path), solution


def _finish(objective: Objective, start: Point, stopping: Stopping) -> Point:
    point, solution = _climb(objective, start, stopping)
    if not solution.converged[0]:
        raise InputError(
            "The fit did not settle on an answer, so none is shown. Look for extreme values among the "
            "predictors, or try fewer of them."
        )
    return point

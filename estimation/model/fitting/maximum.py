"""Finding the maximum of the plain or the penalised likelihood."""

from dataclasses import dataclass, replace

import numpy as np

from estimation.errors import InputError
from estimation.model.fitting.firth import PenalisedLikelihood, Tilted
from estimation.model.fitting.likelihood import Bernoulli, Likelihood
from estimation.model.fitting.separation import Separation, find_separation, proves_overlap
from estimation.model.fitting.solver import Objective, Solution, Stopping, maximise
from estimation.progress import report
from estimation.values import Flags, Floats

# Ordinary data need five to eight steps. Past this many, separation is likelier than slow convergence.
STEPS_BEFORE_SUSPICION = 14
# No coefficient's last step may move a linear predictor by more than this. The step is still taken, which
# leaves its square as the error of the estimates; the standard errors are then right to about six digits.
_NEGLIGIBLE_SHIFT = 5e-6
_PILOT_SHIFT = 0.05
_AMPLE_INFORMATION_EACH = 10  # Σπ(1 − π) for each coefficient, past which the penalty is too weak to make a second peak
_FURTHER_STARTS = 3
# With so many, the information costs five to ten scores, so slower progress is borne before it is computed.
_MANY_COEFFICIENTS, _PATIENT_RATE = 64, 0.25
FIRTH_STOPPING = Stopping(1e-15, 500)


@dataclass(frozen=True)
class Point:
    """Where the solver stands, with the inverse curvature there and the way it came."""

    beta: Floats
    inverse: Floats
    value: float = np.nan
    path: tuple[Floats, ...] = ()


def null_starts(shares: Floats, grams: Floats, intercept: int) -> tuple[Floats, Floats]:
    """For each share of events, the coefficients that give it to every row, and the inverse information there."""
    betas = np.zeros(grams.shape[:2])
    betas[:, intercept] = np.log(shares / (1 - shares))
    return betas, np.linalg.inv(grams * (shares * (1 - shares))[:, None, None])


def maximum_likelihood(likelihood: Likelihood, start: Point, pilot: Likelihood | None = None) -> Point | Separation:
    """The maximum, with the inverse information there; or the reason why there is none."""
    design = likelihood.design
    suspicious, null = False, start
    is_dear = design.width >= _MANY_COEFFICIENTS
    if pilot:
        rough = Stopping(0, STEPS_BEFORE_SUSPICION, _PILOT_SHIFT / design.reach, with_curvature=not is_dear)
        start, solution = _climb(pilot, start, rough)
        suspicious = not solution.converged[0]
    # Small data can afford to go on to the limit of the arithmetic.
    negligible = None if likelihood.cheap_curvature(1) else _NEGLIGIBLE_SHIFT / design.reach
    stopping = Stopping(negligible=negligible, with_curvature=True)
    if is_dear and pilot:
        stopping = replace(stopping, slow_rate=_PATIENT_RATE)
    point = start
    if not suspicious:
        point, solution = _climb(likelihood, start, replace(stopping, most_steps=STEPS_BEFORE_SUSPICION))
        if is_ordinary(solution, design.reach, likelihood.observations)[0]:
            return point
    if separation := find_separation(likelihood, pilot):
        return separation
    report("Fitting")
    if pilot:  # the data are odd in some way that the pilot may have missed, so it is not trusted
        curvatures = likelihood.evaluate(null.beta[None], curvature=True).curvatures
        assert curvatures is not None
        point = Point(null.beta, np.linalg.inv(curvatures[0]))
    return _settled(*_climb(likelihood, point, stopping))


def is_ordinary(solution: Solution, reach: Floats, observations: float) -> Flags:
    """Whether each climb has ended on a maximum that is surely finite."""
    return solution.converged & proves_overlap(solution.steps, solution.inverses, reach, observations)


def firth_estimate(likelihood: Likelihood, start: Point, pilot: Likelihood | None = None) -> Point:
    report("Fitting by Firth’s method")
    reach = likelihood.design.reach
    if pilot:
        start, _ = _climb(
            PenalisedLikelihood(pilot), start, Stopping(0, 100, _PILOT_SHIFT / reach, with_curvature=True)
        )
        beta = start.beta[None]
        slope = (PenalisedLikelihood(pilot).evaluate(beta).scores - pilot.evaluate(beta).scores)[0]
        nearer, solution = _climb(Tilted(likelihood, slope), start, Stopping(1e-3, most_steps=6))
        start = nearer if solution.converged[0] else start
    # Without the exact curvature the last step does not square the error, so it has to be smaller.
    stopping = replace(FIRTH_STOPPING, negligible=1e-8 / reach)
    solution = highest_penalised(likelihood, start.beta[None], start.inverse, stopping)
    return _settled(_point(start, solution), solution)


def highest_penalised(likelihood: Bernoulli, starts: Floats, inverses: Floats, stopping: Stopping) -> Solution:
    """With little information the highest peak can lie far out, on the way that the plain likelihood climbs."""
    objective = PenalisedLikelihood(likelihood)
    best = maximise(objective, starts, inverses, stopping)
    information = likelihood.total(lambda _, terms: (terms.variances().sum(axis=-1),), best.betas)[0]
    if best.converged.all() and (information > _AMPLE_INFORMATION_EACH * starts.shape[1]).all():
        return best
    for _ in range(_FURTHER_STARTS):
        plain = maximise(likelihood, starts, inverses, Stopping(most_steps=3))
        starts, other = plain.betas, maximise(objective, plain.betas, inverses, stopping)
        higher = other.converged & ((other.values > best.values + 1e-6) | ~best.converged)
        for name in ("betas", "values", "inverses", "converged"):
            getattr(best, name)[higher] = getattr(other, name)[higher]
        best.path = other.path if higher[0] else best.path
        if plain.converged.all():
            break
    return best


def _climb(objective: Objective, start: Point, stopping: Stopping) -> tuple[Point, Solution]:
    solution = maximise(objective, start.beta[None], start.inverse, stopping)
    return _point(start, solution), solution


def _point(start: Point, solution: Solution) -> Point:
    path = (*start.path, *solution.path[1:]) if start.path else tuple(solution.path)
    return Point(solution.betas[0], solution.inverses[0], float(solution.values[0]), path)


def _settled(point: Point, solution: Solution) -> Point:
    if not solution.converged[0]:
        raise InputError(
            "The fit did not settle on an answer, so none is shown. Look for extreme values among the "
            "predictors, or try fewer of them."
        )
    return point

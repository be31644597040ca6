"""The steps by which several methods reach the peak. They are for showing; no result comes from them."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from estimation.analysis.method.landscape import CoefficientLandscape, Landscape, Trial
from estimation.values import Floats, Interval

Climber = Literal["newton", "bfgs", "nelder_mead"]

ARRIVED = 5e-4  # so far below the peak, a point is a thirtieth of a standard error from it
_MOST_STEPS, _MOST_HALVINGS = 80, 40


@dataclass(frozen=True, eq=False)
class Step:
    trial: Trial
    bracket: Floats | None = None  # the ends of what is left to search


def climb(landscape: CoefficientLandscape, start: Floats, climber: Climber) -> list[Step]:
    steps = [Step(landscape.at(start))]
    {"newton": _newton, "bfgs": _bfgs, "nelder_mead": _nelder_mead}[climber](landscape, steps)
    return steps


def bounded_search(landscape: Landscape, ends: Interval) -> list[Step]:
    """Brent's method. With one peak, it lies between the two tried points that flank the best so far."""
    from scipy.optimize import minimize_scalar

    steps: list[Step] = []

    def drop(value: float) -> float:
        trials = [*(each.trial for each in steps), landscape.at(np.array([value]))]
        best, tried = min(trials, key=lambda each: each.drop).place[0], [each.place[0] for each in trials]
        low = max((each for each in tried if each < best), default=ends[0])
        high = min((each for each in tried if each > best), default=ends[1])
        steps.append(Step(trials[-1], np.array([low, high])))
        return trials[-1].drop

    minimize_scalar(drop, bounds=ends, method="bounded", options={"xatol": 1e-12, "maxiter": _MOST_STEPS})
    return steps[: next((at + 1 for at, each in enumerate(steps) if each.trial.drop < ARRIVED), None)]


def _is_done(steps: list[Step]) -> bool:
    return steps[-1].trial.drop < ARRIVED or len(steps) > _MOST_STEPS


def _newton(landscape: CoefficientLandscape, steps: list[Step]) -> None:
    while not _is_done(steps):
        here, errors = steps[-1].trial, landscape.errors
        gradient, curvature = landscape.slopes(here)
        move = np.linalg.lstsq(curvature * np.outer(errors, errors), gradient * errors)[0]
        move *= errors * min(1, 20 / max(np.abs(move).max(), 1e-300))  # far out, the ground is nearly flat
        tries = (landscape.at(here.place + move / 2**halvings) for halvings in range(_MOST_HALVINGS))
        if (higher := next((each for each in tries if each.drop < here.drop), None)) is None:
            return
        steps.append(Step(higher))


def _minimise(landscape: CoefficientLandscape, steps: list[Step], **choices: Any) -> None:
    """SciPy's climbers get the axes in standard errors, so that the units of the data do not slow them."""
    from scipy.optimize import minimize

    def trial(scaled: Floats) -> Trial:
        return landscape.at(landscape.peak + scaled * landscape.errors)

    def depth(scaled: Floats) -> Any:
        found = trial(scaled)
        return (found.drop, -landscape.slopes(found)[0] * landscape.errors) if choices.get("jac") else found.drop

    def record(scaled: Floats) -> None:
        if (found := trial(scaled)).drop < steps[-1].trial.drop:
            steps.append(Step(found))
        if _is_done(steps):
            raise StopIteration

    if not _is_done(steps):
        start = (steps[0].trial.place - landscape.peak) / landscape.errors
        minimize(depth, start, callback=record, **choices)  # type: ignore[call-overload]


def _bfgs(landscape: CoefficientLandscape, steps: list[Step]) -> None:
    _minimise(landscape, steps, method="BFGS", jac=True)


def _nelder_mead(landscape: CoefficientLandscape, steps: list[Step]) -> None:
    start = (steps[0].trial.place - landscape.peak) / landscape.errors
    triangle = start + np.array([[0, 0], [0.5, 0], [0, 0.5]])
    _minimise(landscape, steps, method="Nelder-Mead", options={"initial_simplex": triangle})

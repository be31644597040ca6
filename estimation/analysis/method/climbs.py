"""The steps by which several methods reach the peak. They are for showing; no result comes from them."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from estimation.analysis.method.landscape import CoefficientLandscape, Landscape, Trial
from estimation.errors import InputError
from estimation.values import Floats, Interval

Climber = Literal["newton", "bfgs", "nelder_mead"]

ARRIVED = 5e-4  # so far below the peak, a point is a thirtieth of a standard error from it
_MOST_STEPS, _MOST_HALVINGS, _TRACE = 80, 60, 1e-6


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
    errors = np.outer(landscape.errors, landscape.errors)
    at_peak = landscape.slopes(landscape.at(landscape.peak))[1] * errors
    while not _is_done(steps):
        here = steps[-1].trial
        gradient, curvature = landscape.slopes(here)
        # Far out every chance is 0 or 1 and nothing curves, so a trace of the peak's curvature shows the way.
        move = np.linalg.lstsq(curvature * errors + _TRACE * at_peak, gradient * landscape.errors)[0] * landscape.errors
        best = here
        for halvings in range(_MOST_HALVINGS):
            trial = _within_reach(landscape, here.place + move / 2**halvings)
            if trial and trial.drop < best.drop:
                best = trial
            elif best is not here:
                break
        if best is here:
            return
        steps.append(Step(best))


def _within_reach(landscape: Landscape, place: Floats) -> Trial | None:
    try:
        return landscape.at(place)
    except InputError:
        return None


def _minimise(landscape: CoefficientLandscape, steps: list[Step], **choices: Any) -> None:
    """SciPy's climbers get the axes in standard errors, so that the units of the data do not slow them."""
    from scipy.optimize import minimize

    def trial(scaled: Floats) -> Trial | None:
        return _within_reach(landscape, landscape.peak + scaled * landscape.errors)

    def depth(scaled: Floats) -> Any:
        if (found := trial(scaled)) is None:
            return (np.inf, np.zeros(2)) if choices.get("jac") else np.inf
        return (found.drop, -landscape.slopes(found)[0] * landscape.errors) if choices.get("jac") else found.drop

    def record(scaled: Floats) -> None:
        if (found := trial(scaled)) and found.drop < steps[-1].trial.drop:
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

"""The log-odds as a sum of parts, one for each predictor: as a points score, and by how much each part matters."""

from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from estimation.analysis.predictions import design_rows
from estimation.errors import InputError
from estimation.model.design.variables import Factor, is_two_valued
from estimation.model.fitted import Fit
from estimation.phrases import listed
from estimation.special import expit
from estimation.values import Floats

_MOST_LINES, _STEPS, _TOTALS = 120, 8, 20
_TOP_POINTS = 100


def parts_of_fit(fit: Fit) -> list[tuple[str, ...]]:
    """Predictors that interact make one part."""
    parts = [{name} for name in fit.predictors]
    for term in fit.term_sizes:
        joined = set[str]().union(*(part for part in parts if part & set(term)))
        parts = [part for part in parts if not part & joined] + [joined]
    ordered = [tuple(name for name in fit.predictors if name in part) for part in parts]
    return sorted(ordered, key=lambda part: fit.predictors.index(part[0]))


def drivers(fit: Fit) -> dict[tuple[str, ...], float]:
    """How far each part moves a case's log-odds from the average, on average. The largest comes first."""
    sample, found = fit.sample, {}
    for part in parts_of_fit(fit):
        own = np.array([bool(each.parts) and each.term[0] in part for each in fit.coefficients])
        moves = fit.likelihood.design.times(np.linalg.solve(fit.to_kept, own * (fit.to_kept @ fit.beta)))
        centred = moves - np.average(moves, weights=sample.population_weights)
        found[part] = fit.link.recalibration[1] * float(np.average(np.abs(centred), weights=sample.population_weights))
    return dict(sorted(found.items(), key=lambda pair: -pair[1]))


@dataclass(frozen=True, eq=False)
class PointsScore:
    lines: dict[tuple[str, ...], list[tuple[tuple[float, ...], int]]]  # each part's values, with their points
    totals: Floats  # rows: a total of points, and its probability
    log_odds_a_point: float


def round_values(low: float, high: float, steps: int) -> Floats:
    """About so many equal steps of 1, 2 or 5 times a power of ten, which cover the range."""
    size = 10 ** np.floor(np.log10((high - low) / steps))
    size *= next(each for each in (1, 2, 5, 10) if (high - low) / (each * size) <= steps * 1.4)
    places = np.arange(np.floor(low / size + 1e-9), np.ceil(high / size - 1e-9) + 1)
    return np.array([float(f"{each:.12g}") for each in places * size])


def _values(fit: Fit, name: str, steps: int) -> list[float]:
    variable, values = fit.variables[name], fit.sample.values[name]
    if isinstance(variable, Factor):
        return list(range(len(variable.levels)))
    if is_two_valued(variable, values):
        return list(variable.extent)
    (low, high), is_whole = variable.extent, not (values[:1000] % 1).any()
    marks: Floats
    if variable.shape == "log":
        marks = np.outer(10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high) + 1), [1, 2, 5]).ravel().round(30)
        marks = marks if high > 20 * low else round_values(low, high, steps)
    else:
        marks = round_values(low, high, min(steps, int(high - low)) if is_whole else steps)
    marks = np.union1d(marks, [float(f"{knot:.2g}") for knot in variable.knots[1:-1]])  # where a spline bends most
    near = 0.03 * np.abs([low, high]).clip(max=high - low)  # a mark so close to an end would only repeat it
    return [low, *marks[(marks > low + near[0]) & (marks < high - near[1])].tolist(), high]


def points_score(fit: Fit) -> PointsScore:
    """The part with the widest range runs from 0 to 100 points."""
    typical, shifts = fit.sample.typical, {}

    def predictors(changed: dict[str, Floats], count: int) -> Floats:
        values = {name: changed.get(name, np.full(count, value)) for name, value in typical.items()}
        return np.asarray(design_rows(fit, values)[0] @ fit.beta)

    base = float(predictors({}, 1)[0])
    for part in parts_of_fit(fit):
        values = [_values(fit, name, _STEPS if len(part) == 1 else _STEPS // 2) for name in part]
        if prod(map(len, values)) > _MOST_LINES:
            raise InputError(f"{listed(part)} would take over {_MOST_LINES} lines of a points score. Use a calculator.")
        settings = list(product(*values))
        changed = {name: np.array(own) for name, own in zip(part, zip(*settings, strict=True), strict=True)}
        shifts[part] = settings, predictors(changed, len(settings)) - base
    unit = max((float(np.ptp(each)) for _, each in shifts.values()), default=0) / _TOP_POINTS
    if unit < 1e-12:
        raise InputError("No predictor changes the probability, so there are no points to give.")
    lines = {
        part: list(zip(settings, ((each - each.min()) / unit).round().astype(int).tolist(), strict=True))
        for part, (settings, each) in shifts.items()
    }
    lowest, most = (
        base + sum(each.min() for _, each in shifts.values()),
        sum(max(n for _, n in own) for own in lines.values()),
    )
    totals = round_values(0, most, _TOTALS)
    chances = expit(fit.link.log_odds(lowest + unit * totals))
    telling = np.flatnonzero((chances > 0.0005) & (chances < 0.9995))
    if len(telling) > 1:  # the lines go where the probability moves
        totals = np.unique(
            round_values(totals[max(telling[0] - 1, 0)], totals[min(telling[-1] + 1, len(totals) - 1)], _TOTALS).round()
        )
    return PointsScore(
        lines, np.array([totals, expit(fit.link.log_odds(lowest + unit * totals))]), unit * fit.link.recalibration[1]
    )

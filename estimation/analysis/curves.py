"""The probability against one predictor, with the others held at a scenario."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.predictions import Predictions, design_rows
from estimation.model.design.variables import Factor, quantiles
from estimation.model.estimates import Estimates
from estimation.model.fitted import Fit
from estimation.parallel import map_columns
from estimation.special import expit
from estimation.values import Flags, Floats

MOST_SPLITS = 6
_POINTS = 60
_RUG_MARKS = 201


@dataclass(frozen=True)
class Line:
    split_value: float | None
    chances: Floats  # rows: the estimate, and the low and high ends of its normal interval; NaN where unknown


@dataclass(frozen=True)
class Curve:
    name: str
    values: Floats  # of a factor, the codes
    discrete: bool
    lines: tuple[Line, ...]
    current: float
    rug: Floats


@dataclass(frozen=True, eq=False)
class Curves:
    fit: Estimates
    each: tuple[Curve, ...]
    split_by: str | None
    first: int  # the place of the first among the predictors


def rugs(fit: Fit) -> dict[str, Floats]:
    """Evenly spaced quantiles stand for the rows, however many there are. A factor gets its commonest codes."""
    sample = fit.sample

    def rug(name: str) -> Floats:
        values = sample.values[name]
        if isinstance(sample.variables[name], Factor):
            return np.sort(np.argsort(-np.bincount(values, sample.weights), kind="stable")[:MOST_SPLITS]).astype(float)
        return quantiles(values, np.linspace(0, 1, _RUG_MARKS), sample.weights, between=False)

    return dict(zip(fit.predictors, map_columns(rug, fit.predictors, len(sample.y)), strict=True))


def is_discrete(fit: Estimates, name: str) -> bool:
    return isinstance(fit.variables[name], Factor) or name in fit.outline.flags


def curve_values(fit: Estimates, name: str) -> Floats:
    variable = fit.variables[name]
    if isinstance(variable, Factor):
        return np.arange(len(variable.levels), dtype=float)
    return np.linspace(*variable.extent, 2 if name in fit.outline.flags else _POINTS)


def rows_at(fit: Estimates, values: dict[str, Floats], ignored: frozenset[str]) -> tuple[Floats, Flags]:
    """The design's rows, and which of them the data can estimate."""
    coded = {
        name: each.astype(np.int32) if isinstance(fit.variables[name], Factor) else each
        for name, each in values.items()
    }
    rows, estimable = design_rows(fit, coded, ignored)
    return rows, estimable & np.isfinite(rows).all(axis=1)


def effect_curves(
    predictions: Predictions, marks: dict[str, Floats], scenario: int, split_by: str | None, first: int, count: int
) -> Curves:
    """Of `count` predictors from the `first` on. Takes the same short time whatever the number of rows."""
    fit, at = predictions.draws.fit, predictions.each[scenario]
    split_by = split_by if split_by in marks else None
    first = first if first < len(fit.predictors) else 0
    if not (names := fit.predictors[first : first + count]):
        return Curves(fit, (), None, 0)

    splits: list[float | None] = [None]
    if split_by:
        # A number is split at its 10th, 50th and 90th percentiles.
        splits = np.unique(marks[split_by][slice(None) if is_discrete(fit, split_by) else slice(20, None, 80)]).tolist()
    grids = {name: curve_values(fit, name) for name in names}
    for name, grid in grids.items():  # so that the scenario's own point lies on the line
        if not is_discrete(fit, name) and grid[0] < at.values[name] < grid[-1]:
            grid[np.abs(grid[1:-1] - at.values[name]).argmin() + 1] = at.values[name]
    pieces = [(name, value) for name in names for value in ([None] if name == split_by else splits)]
    edges = np.cumsum([0, *(len(grids[name]) for name, _ in pieces)])
    values = {name: np.full(edges[-1], float(value)) for name, value in at.values.items()}
    for (name, value), start, end in zip(pieces, edges, edges[1:], strict=False):
        values[name][start:end] = grids[name]
        if split_by and value is not None:
            values[split_by][start:end] = value
    with np.errstate(all="ignore"):  # a scenario may ask for the logarithm of zero
        rows, estimable = rows_at(fit, values, at.ignored)
        log_odds, gradients = fit.log_odds_of(rows)
        margins = fit.margin_of(gradients, predictions.confidence)
        log_odds = np.where(estimable, log_odds + fit.ends(rows), np.nan)
        chances = expit(np.array([log_odds, log_odds - margins, log_odds + margins]))
    lines: dict[str, list[Line]] = {name: [] for name in names}
    for (name, value), part in zip(pieces, np.split(chances, edges[1:-1], axis=1), strict=True):
        lines[name].append(Line(value, part))
    each = (
        Curve(name, grids[name], is_discrete(fit, name), tuple(lines[name]), at.values[name], marks[name])
        for name in names
    )
    return Curves(fit, tuple(each), split_by, first)

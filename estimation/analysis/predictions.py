"""The probability of the event in a scenario, with its uncertainty."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from estimation.analysis.draws import Draws, draw_coefficients, percentile_interval
from estimation.analysis.likelihood.intervals import profile_intervals
from estimation.analysis.proportion import wilson_interval
from estimation.data.levels import find_level
from estimation.data.table import NumberColumn, find_name, spell_number
from estimation.errors import InputError
from estimation.model.design.blocks import RowBlock
from estimation.model.design.matrix import Design
from estimation.model.design.variables import Factor, Values, Variable
from estimation.model.estimates import Estimates
from estimation.model.fitted import Fit
from estimation.phrases import listed, quoted
from estimation.special import expit
from estimation.values import Flags, Floats, Interval

Scenario = Mapping[str, str | float]


@dataclass(frozen=True, eq=False)
class Estimate:
    row: Floats  # of the design, on the fitted columns
    log_odds: float
    gradient: Floats  # of the log-odds; the row itself, unless they are averaged over groups
    probability: float
    se_delta: float
    draws: Floats
    se_simulated: float
    simulated: Interval
    interval: Interval  # what `simulated` tends to with ever more draws; of a plain proportion, Wilson's

    @property
    def chance_gradient(self) -> Floats:
        return np.asarray(expit(self.log_odds) * expit(-self.log_odds) * self.gradient)


@dataclass(frozen=True, eq=False)
class Certainty:
    """A scenario in a level that has one outcome only. Its probability is 0 or 1, and only a bound means anything."""

    row: Floats
    probability: float


@dataclass(frozen=True, eq=False)
class Prediction:
    values: dict[str, float]  # of every predictor; a factor's is the code of its level
    outside: tuple[str, ...]  # the predictors whose value lies outside the data
    ignored: frozenset[str]  # dropped predictors that the scenario does not set
    estimate: Estimate | None
    reason: str = ""  # why there is no estimate
    certainty: Certainty | None = None


@dataclass(frozen=True, eq=False)
class Predictions:
    draws: Draws
    confidence: float
    each: tuple[Prediction, ...]

    def profiled(self, wanted: bool) -> list[Floats | None]:
        """The design's row for each scenario whose interval must come from the likelihood."""
        fit = self.draws.fit
        if fit.link.spread is not None:  # its log-odds are no linear combination of the coefficients
            return [None] * len(self.each)
        return [
            each.estimate.row
            if each.estimate and fit.inference.uses_profiles(wanted)
            else each.certainty.row
            if each.certainty and fit.inference.offers("profiles")
            else None
            for each in self.each
        ]


def design_rows(
    fit: Estimates, values: dict[str, Values], ignored: frozenset[str] = frozenset()
) -> tuple[Floats, Flags]:
    """The design's rows at these values, and whether the data can estimate each."""
    count = len(next(iter(values.values()))) if values else 1
    return fit.on_fitted_columns(Design(fit.encoding, values, count).block(slice(None)).matrix(), ignored)


def log_odds_at(
    fit: Estimates, values: dict[str, Values], count: int, confidence: float = 0.95
) -> tuple[Floats, Floats]:
    """The log-odds of many rows with the margins of their intervals.

    Both are NaN where the data cannot estimate them. In a level with one outcome only, the margin is.
    """

    def of_block(block: RowBlock, _: slice) -> Floats:
        rows, estimable = fit.on_fitted_columns(block.matrix())
        log_odds, gradients = fit.log_odds_of(rows)
        return np.where(estimable, [log_odds, fit.margin_of(gradients, confidence)], np.nan)

    log_odds, errors = np.hstack(list(Design(fit.encoding, values, count).map(of_block, len(fit.encoding) // 4 + 1)))
    return log_odds, errors


def scenario_value(variable: Variable, given: str | float) -> float:
    """The number, or the code of the level, that the user means."""
    if isinstance(variable, Factor):
        code = find_level(given, variable.levels)
        if code is None:
            raise InputError(
                f"{quoted(variable.name)} has no level {quoted(given)} among the rows used. "
                f"Its levels are {listed([quoted(level) for level in variable.levels])}."
            )
        return code
    try:
        value = float(given)
    except ValueError:
        value = np.nan
    if not abs(value) < 1e60:
        raise InputError(f"{quoted(variable.name)} needs a number in a scenario, not {quoted(given)}.")
    return value


def spell_value(variable: Variable, value: float) -> str:
    return variable.levels[int(value)] if isinstance(variable, Factor) else spell_number(float(value))


def given_values(fit: Estimates, scenario: Scenario, strict: bool = False) -> dict[str, float]:
    """The scenario's values that fit this model. Any other is passed over, or with `strict` refused."""
    variables, given = fit.variables, {}
    names = list(variables)
    for name, value in scenario.items():
        try:
            if (place := find_name(name, names)) is None:
                raise not_a_predictor(name)
            given[names[place]] = scenario_value(variables[names[place]], value)
        except InputError:
            if strict:
                raise
    return given


def predict(draws: Draws, scenarios: Sequence[Scenario], confidence: float) -> Predictions:
    """Takes the same short time whatever the number of rows."""
    return Predictions(draws, confidence, tuple(_predict(draws, each, confidence) for each in scenarios))


def _predict(draws: Draws, scenario: Scenario, confidence: float) -> Prediction:
    fit, variables = draws.fit, draws.fit.variables
    given = given_values(fit, scenario)
    values, ignored = draws.typical | given, frozenset(variables).difference(fit.predictors, given)
    numeric = {name: each for name, each in variables.items() if not isinstance(each, Factor)}
    outside = tuple(name for name, each in numeric.items() if not each.extent[0] <= values[name] <= each.extent[1])
    for name, each in numeric.items():
        if each.shape == "log" and values[name] <= 0:
            reason = f"The model uses the logarithm of {quoted(name)}, which needs a value above zero."
            return Prediction(values, outside, ignored, None, reason)
    if reason := fit.inference.why_not("probabilities"):
        return Prediction(values, outside, ignored, None, reason)
    rows, estimable = design_rows(fit, {name: np.array([value]) for name, value in values.items()}, ignored)
    if not estimable[0]:
        return Prediction(values, outside, ignored, None, _why_not(fit, values, ignored))
    if (end := fit.ends(rows[0])) != 0:
        certainty = None if np.isnan(end) else Certainty(rows[0], float(end > 0))
        return Prediction(values, outside, ignored, None, _why_certain(fit, rows[0]), certainty)
    log_odds, gradient = fit.log_odds_of(rows[0])
    margin = fit.margin_of(gradient, confidence)
    interval = (float(expit(log_odds - margin)), float(expit(log_odds + margin)))
    if not fit.terms and fit.inference.offers("deviances"):
        interval = wilson_interval(fit.outline.events, fit.outline.observations, confidence)
    chances = fit.link.drawn_chances(*draws.along(np.vstack([rows[0], np.arange(len(fit.beta)) == len(fit.beta) - 1])))
    estimate = Estimate(
        row=rows[0],
        log_odds=float(log_odds),
        gradient=gradient,
        probability=float(expit(log_odds)),
        se_delta=float(fit.error_of(expit(log_odds) * expit(-log_odds) * gradient)),
        draws=chances,
        se_simulated=float(chances.std(ddof=1)),
        simulated=percentile_interval(chances, confidence),
        interval=interval,
    )
    return Prediction(values, outside, ignored, estimate)


def scenario_row(fit: Estimates, scenario: Scenario) -> Floats | None:
    estimate = _predict(draw_coefficients(fit, 2, 0), scenario, 0.5).estimate
    return estimate.row if estimate else None


def _why_not(fit: Estimates, values: dict[str, float], ignored: frozenset[str]) -> str:
    involved = {name for each in fit.aliased if ignored.isdisjoint(each.term) for name in each.term}
    for place in np.flatnonzero(fit.rank.recipes.any(axis=1)):
        involved.update(fit.coefficients[place].term)
    variables = fit.variables
    settings = [f"{name} = {spell_value(variables[name], values[name])}" for name in variables if name in involved]
    return f"The data cannot estimate this: they have no rows like {listed(settings)}."


def _why_certain(fit: Estimates, row: Floats) -> str:
    assert fit.limits
    levels = (each for each, pull in zip(fit.limits.levels, fit.limits.pulls(row), strict=True) if pull)
    return f"In the data, {listed([str(each) for each in levels])}."


def prediction_profiles(fit: Fit, predictions: Predictions, wanted: bool) -> tuple[Interval | None, ...]:
    rows = predictions.profiled(wanted)
    if not (needed := [row for row in rows if row is not None]):
        return (None,) * len(rows)
    link = predictions.draws.fit.link
    ends = iter(expit(link.log_odds(profile_intervals(fit, np.array(needed), predictions.confidence))).tolist())
    return tuple(None if row is None else tuple(next(ends)) for row in rows)


def row_scenario(fit: Fit, row: int) -> dict[str, str | float] | None:
    """A table row's values; None if it lacks one, or has a level that the model has not seen."""
    cells = {name: fit.sample.table.column(name) for name in fit.predictors}
    scenario: dict[str, str | float] = {
        name: float(column.values[row])
        if isinstance(column, NumberColumn) and not isinstance(fit.variables[name], Factor)
        else column.cell(row)
        for name, column in cells.items()
    }
    return scenario if len(given_values(fit, scenario)) == len(scenario) else None


def not_a_predictor(name: str) -> InputError:
    return InputError(f"A scenario sets {quoted(name)}, which is not a predictor of the model.")

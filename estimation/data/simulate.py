"""Data drawn from a logistic model whose coefficients are known."""

import string
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from estimation.data.dataset import SIMULATED_OUTCOME, Dataset
from estimation.data.table import MOST_ROWS, NumberColumn, Table, TextColumn
from estimation.errors import InputError
from estimation.phrases import listed, quoted
from estimation.progress import checkpoint, report
from estimation.special import expit, logit, ndtr, ndtri
from estimation.values import Choice, Floats

_MOST_CELLS = 420_000_000

Distribution = Literal["normal", "uniform", "binary", "categorical"]
Seed = Annotated[int, Meta(ge=0)]
Rows = Annotated[int, Meta(ge=1, le=MOST_ROWS)]
Share = Annotated[float, Meta(gt=0, lt=1)]


class Predictor(Choice, frozen=True):
    """A categorical predictor has equally likely levels A, B, …, with a coefficient for each after A."""

    name: str
    distribution: Distribution = "normal"
    coefficient: float | tuple[float, ...] = 0.0
    mean: float = 0.0
    sd: Annotated[float, Meta(gt=0)] = 1.0
    low: float = 0.0
    high: float = 1.0
    probability: Share = 0.5

    @property
    def coefficients(self) -> tuple[float, ...]:
        return self.coefficient if isinstance(self.coefficient, tuple) else (self.coefficient,)


class Pair(Choice, frozen=True):
    columns: tuple[str, str]
    value: float


class Simulation(Choice, frozen=True):
    rows: Rows = 100
    seed: Seed = 1
    intercept: float = 0.0
    predictors: tuple[Predictor, ...] = ()
    event_rate: Share | None = None  # in place of the intercept
    correlations: tuple[Pair, ...] = ()  # of the normal scores from which the predictors are made
    interactions: tuple[Pair, ...] = ()  # coefficients of products; a categorical predictor counts as “not A”


def simulate(simulation: Simulation) -> Dataset:
    check_simulation(simulation)
    intercept = simulation.intercept
    if simulation.event_rate is not None:
        # From a large sample of its own, so that the truth does not depend on the seed or the size.
        intercept = shift_for_rate(_predictors(simulation, np.random.default_rng(0), 200_000)[1], simulation.event_rate)
    rng, rows = np.random.default_rng(simulation.seed), simulation.rows
    columns, log_odds = _predictors(simulation, rng, rows)
    log_odds += intercept
    events = rng.logistic(size=rows) < log_odds
    return Dataset(Table((NumberColumn(SIMULATED_OUTCOME, events.astype(float)), *columns)), rows, log_odds)


def shift_for_rate(log_odds: Floats, rate: float, weights: Floats | None = None) -> float:
    """What must be added to the log-odds for their mean probability to be `rate`."""
    from scipy.optimize import brentq

    def excess(shift: float) -> float:
        checkpoint()
        return float(np.average(expit(log_odds + shift), weights=weights)) - rate

    return float(brentq(excess, logit(rate) - log_odds.max() - 1, logit(rate) - log_odds.min() + 1, maxiter=500))


def _predictors(
    simulation: Simulation, rng: np.random.Generator, rows: int
) -> tuple[list[NumberColumn | TextColumn], Floats]:
    """The columns, and the log-odds without the intercept."""
    count = len(simulation.predictors)
    if rows * count > _MOST_CELLS:
        raise InputError(f"Rows times predictors may be at most {_MOST_CELLS:,}.")
    scores = np.empty((count, rows))
    for place in range(count):
        report("Simulating", place / count)
        rng.standard_normal(out=scores[place])
    if simulation.correlations:
        scores = _correlation_root(simulation) @ scores
    columns = {each.name: _from_scores(each, own) for each, own in zip(simulation.predictors, scores, strict=True)}
    log_odds = np.zeros(rows)
    for predictor in simulation.predictors:
        column = columns[predictor.name]
        if isinstance(column, TextColumn):
            log_odds += np.array([0.0, *predictor.coefficients])[column.codes]
        else:
            log_odds += predictor.coefficients[0] * column.values
    for pair in simulation.interactions:
        first, second = (
            each.codes > 0 if isinstance(each, TextColumn) else each.values
            for each in map(columns.__getitem__, pair.columns)
        )
        log_odds += pair.value * first * second
    return list(columns.values()), log_odds


def _correlation_root(simulation: Simulation) -> Floats:
    names = [predictor.name for predictor in simulation.predictors]
    matrix = np.eye(len(names))
    for pair in simulation.correlations:
        first, second = map(names.index, pair.columns)
        matrix[first, second] = matrix[second, first] = pair.value
    try:
        return np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        raise InputError(
            "These correlations cannot all hold at once. Each must be between −1 and 1; try weaker ones."
        ) from None


def check_simulation(simulation: Simulation) -> None:
    names = [SIMULATED_OUTCOME]
    for predictor in simulation.predictors:
        name, count = predictor.name, len(predictor.coefficients)
        if not name.strip() or name in names:
            raise InputError(f"Each predictor needs a name of its own, other than y; {quoted(name)} will not do.")
        names.append(name)
        if not 1 <= count <= (25 if predictor.distribution == "categorical" else 1):
            raise InputError(
                f"{quoted(name)} has {count} coefficients. A categorical predictor takes 1 to 25, one for each "
                "level after the first, and any other takes one."
            )
        if predictor.low >= predictor.high:
            raise InputError(f"The lower end of {quoted(name)} must be below its upper end.")
    for pair in (*simulation.correlations, *simulation.interactions):
        if len(set(pair.columns) & set(names[1:])) < 2:
            raise InputError(
                f"A correlation or interaction needs two different predictors, not {listed(pair.columns)}."
            )
    _correlation_root(simulation)


def _from_scores(predictor: Predictor, scores: Floats) -> NumberColumn | TextColumn:
    """A standard normal score becomes the value at the same quantile of the predictor's distribution."""
    match predictor.distribution:
        case "normal":
            scores *= predictor.sd
            scores += predictor.mean
            return NumberColumn(predictor.name, scores)
        case "uniform":
            return NumberColumn(predictor.name, predictor.low + (predictor.high - predictor.low) * ndtr(scores))
        case "binary":
            return NumberColumn(predictor.name, (scores > -ndtri(predictor.probability)).astype(float))
        case "categorical":
            levels = tuple(string.ascii_uppercase[: len(predictor.coefficients) + 1])
            cuts = ndtri(np.arange(1, len(levels)) / len(levels))
            return TextColumn(predictor.name, np.searchsorted(cuts, scores).astype(np.int32), levels)

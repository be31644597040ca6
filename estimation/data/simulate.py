"""Data drawn from a logistic model whose coefficients are known."""

import string
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from estimation.data.table import NumberColumn, Table, TextColumn
from estimation.errors import InputError, quoted
from estimation.progress import report
from estimation.values import Choice, Floats

OUTCOME = "y"
MOST_ROWS = 20_000_000

Distribution = Literal["normal", "uniform", "binary", "categorical"]
Seed = Annotated[int, Meta(ge=0)]


class Predictor(Choice, frozen=True):
    """A categorical predictor has equally likely levels A, B, …, with a coefficient for each after A."""

    name: str
    distribution: Distribution = "normal"
    coefficient: float | tuple[float, ...] = 0.0
    mean: float = 0.0
    sd: Annotated[float, Meta(gt=0)] = 1.0
    low: float = 0.0
    high: float = 1.0
    probability: Annotated[float, Meta(gt=0, lt=1)] = 0.5

    @property
    def coefficients(self) -> tuple[float, ...]:
        return self.coefficient if isinstance(self.coefficient, tuple) else (self.coefficient,)


class Simulation(Choice, frozen=True):
    rows: Annotated[int, Meta(ge=1, le=MOST_ROWS)] = 100
    seed: Seed = 1
    intercept: float = 0.0
    predictors: tuple[Predictor, ...] = ()


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    true_log_odds: Floats | None = None  # known only for simulated data


def simulate(simulation: Simulation) -> Dataset:
    check_simulation(simulation)
    chance, rows = np.random.default_rng(simulation.seed), simulation.rows
    log_odds = np.full(rows, float(simulation.intercept))
    columns: list[NumberColumn | TextColumn] = []
    for place, predictor in enumerate(simulation.predictors):
        report("Simulating", place / len(simulation.predictors))
        columns.append(_draw(predictor, chance, rows))
        log_odds += _effect(predictor, columns[-1])
    events = chance.logistic(size=rows) < log_odds
    return Dataset(Table((NumberColumn(OUTCOME, events.astype(float)), *columns)), log_odds)


def check_simulation(simulation: Simulation) -> None:
    names = [OUTCOME]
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


def _draw(predictor: Predictor, chance: np.random.Generator, rows: int) -> NumberColumn | TextColumn:
    match predictor.distribution:
        case "normal":
            return NumberColumn(predictor.name, chance.normal(predictor.mean, predictor.sd, rows))
        case "uniform":
            return NumberColumn(predictor.name, chance.uniform(predictor.low, predictor.high, rows))
        case "binary":
            return NumberColumn(predictor.name, (chance.random(rows) < predictor.probability).astype(float))
        case "categorical":
            levels = tuple(string.ascii_uppercase[: len(predictor.coefficients) + 1])
            return TextColumn(predictor.name, chance.integers(len(levels), size=rows, dtype=np.int32), levels)


def _effect(predictor: Predictor, column: NumberColumn | TextColumn) -> Floats:
    if isinstance(column, TextColumn):
        return np.array([0.0, *predictor.coefficients])[column.codes]
    return np.asarray(predictor.coefficients[0] * column.values)

"""A known truth to draw samples from: a pool of predictor rows, and coefficients."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from msgspec import Meta

from estimation.data.dataset import Dataset
from estimation.data.simulate import Rows, Seed, Share, shift_for_rate
from estimation.data.table import Table, TextColumn
from estimation.model.design.encoding import INTERCEPT
from estimation.model.fitted import Fit
from estimation.model.spec import Model
from estimation.special import expit
from estimation.values import Choice, Floats, Indices


class Truth(Choice, frozen=True):
    """Changes to a model's coefficients. Unless the intercept is among them, it is set to give the event rate."""

    coefficients: dict[str, Annotated[float, Meta(gt=-1e60, lt=1e60)]] = {}  # noqa: RUF012  (msgspec copies it)
    event_rate: Share | None = None  # None keeps the rate as it is


class Likeness(Choice, frozen=True):
    """Data like a fitted model's: its predictors resampled, and outcomes drawn from its coefficients."""

    model: Model
    rows: Rows
    seed: Seed = 1
    truth: Truth = Truth()


@dataclass(frozen=True, eq=False)
class World:
    pool: Fit  # lends its rows and its coding
    beta: Floats

    @cached_property
    def log_odds(self) -> Floats:
        return self.pool.likelihood.design.times(self.beta)

    @cached_property
    def event_rate(self) -> float:
        return float(np.average(expit(self.log_odds), weights=self.pool.sample.weights))

    @cached_property
    def _ends(self) -> Floats | None:
        return None if self.pool.sample.weights is None else np.cumsum(self.pool.sample.weights)

    def draw_rows(self, rng: np.random.Generator, count: int) -> Indices:
        places = rng.integers(self.pool.sample.observations, size=count)
        return places if self._ends is None else np.searchsorted(self._ends, places, side="right")

    def changed(self, truth: Truth) -> "World":
        fit, beta = self.pool, self.beta
        edits = {name: value for name, value in truth.coefficients.items() if name in fit.finite_names}
        if edits:
            raw = fit.to_raw @ beta
            beta = beta + np.linalg.solve(
                fit.to_raw, [edits.get(name, old) - old for name, old in zip(fit.names, raw, strict=True)]
            )
        if INTERCEPT not in edits and (edits or truth.event_rate):
            shift = shift_for_rate(
                fit.likelihood.design.times(beta), truth.event_rate or self.event_rate, fit.sample.weights
            )
            beta = beta + shift * np.eye(len(beta))[fit.likelihood.intercept]
        return self if beta is self.beta else World(fit, beta)


def draw_dataset(world: World, rows: int, seed: int) -> Dataset:
    sample, rng = world.pool.sample, np.random.default_rng(seed)
    drawn = world.draw_rows(rng, rows)
    events = rng.logistic(size=rows) < world.log_odds[drawn]
    levels = sample.event_choices or ("0", "1")
    event = sample.event or "1"
    codes = np.where(events, levels.index(event), 1 - levels.index(event)).astype(np.int32)
    source = drawn if sample.rows is None else sample.rows[drawn]
    predictors = (sample.table.column(name).take(source) for name in sample.variables)
    table = Table((TextColumn(sample.outcome, codes, levels), *predictors), confirmed=sample.table.confirmed)
    return Dataset(table, rows, world.log_odds[drawn], (sample.outcome, event))

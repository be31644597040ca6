"""Repeating simulate-and-fit, and summarising how the estimates and intervals behave."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from estimation.analysis.predictions import Scenario, scenario_row
from estimation.analysis.study.replicate import Batch, Fate, Method, Replications
from estimation.analysis.study.world import Truth, World
from estimation.data.simulate import Rows, Seed
from estimation.errors import InputError
from estimation.model.design.encoding import INTERCEPT
from estimation.model.fitted import Fit
from estimation.parallel import ordered_map
from estimation.progress import current_monitor, quietly, report
from estimation.special import expit
from estimation.values import Choice, Floats

PROBABILITY = "(Probability)"
MOST_CELLS = 20_000_000  # of one sample's design
_BATCH_CELLS = 100_000
_SECONDS_BETWEEN_PREVIEWS = 0.3


class Study(Choice, frozen=True):
    replications: Annotated[int, Meta(ge=2, le=1_000_000)] = 2000
    seed: Seed = 1
    rows: Rows | None = None  # None: as many as the data have
    truth: Truth = Truth()
    with_firth: bool = False  # Firth's method beside the model's own
    focus: str | None = None  # the quantity that the plots show
    power: Annotated[float, Meta(ge=0.5, le=0.99)] = 0.8

    def coefficient(self, fit: Fit) -> str:
        """The one in focus, or else the first slope."""
        if not (names := fit.finite_names):
            raise InputError("Every coefficient is infinite, so there is no truth to study. Merge levels first.")
        return self.focus if self.focus in names else next((name for name in names if name != INTERCEPT), names[0])


@dataclass(frozen=True)
class Measured:
    value: float
    error: float  # Monte Carlo standard error


@dataclass(frozen=True, eq=False)
class Performance:
    """Of one quantity under one method, over the replications that estimated it."""

    truth: float
    figures: Floats  # one row a replication: estimate, standard error, low, high
    bias: Measured
    sd: Measured
    mean_se: Measured
    coverage: Measured
    power: Measured | None  # the share of intervals that leave out zero; a probability has none
    infinite: int  # estimates that are infinite, which count only toward coverage and power

    @classmethod
    def of(cls, truth: float, figures: Floats, has_null: bool) -> "Performance":
        finite = figures[np.isfinite(figures[:, 1])]
        estimates, errors, low, high = *finite[:, :2].T, *figures[:, 2:].T

        def mean(values: Floats) -> Measured:
            return Measured(float(values.mean()), float(values.std(ddof=1) / np.sqrt(len(values))))

        # The error of the standard deviation comes from the fourth moment, as estimates can have long tails.
        squares, sd = mean((estimates - estimates.mean()) ** 2), float(estimates.std(ddof=1))
        return cls(
            truth=truth,
            figures=finite,
            bias=mean(estimates - truth),
            sd=Measured(sd, squares.error / (2 * sd) if sd else 0.0),
            mean_se=mean(errors),
            coverage=mean((~(low > truth) & ~(high < truth)).astype(float)),
            power=mean(((low > 0) | (high < 0)).astype(float)) if has_null else None,
            infinite=len(figures) - len(finite),
        )


@dataclass(frozen=True, eq=False)
class StudyResult:
    world: World
    rows: int
    confidence: float
    done: int
    planned: int
    separated: int
    unfitted: int
    performances: dict[str, dict[Method, Performance]]


def replicate(
    world: World, quantities: Floats, methods: tuple[Method, ...], rows: int, count: int, seed: int, confidence: float
) -> Iterator[dict[Method, Replications]]:
    """Batch sizes and seeds follow from the arguments alone, so the number of threads changes nothing."""
    if rows * len(world.beta) > MOST_CELLS:
        raise InputError(f"A study of this model takes at most {MOST_CELLS // len(world.beta):,} rows. Set fewer rows.")
    size = int(np.clip(_BATCH_CELLS // (rows * len(world.beta)), 1, 250))
    _ = world.log_odds  # once, before the threads start

    def batch(start: int) -> dict[Method, Replications]:
        with quietly():
            rng = np.random.default_rng([seed, rows, start])
            return Batch(world, rng, min(size, count - start), rows).fit(quantities, methods, confidence)

    return ordered_map(batch, range(0, count, size))


def run_study(world: World, rows: int, study: Study, scenario: Scenario, confidence: float) -> StudyResult:
    pool, row = world.pool, scenario_row(world.pool, scenario)
    study.coefficient(pool)  # refuses a model with none to study
    names = pool.finite_names if row is None else (*pool.finite_names, PROBABILITY)
    quantities = pool.to_raw[np.isfinite(pool.estimates)]
    quantities = quantities if row is None else np.vstack([quantities, row])
    methods: tuple[Method, ...] = ("auto", "firth") if study.with_firth else (pool.sample.model.method,)
    batches: list[dict[Method, Replications]] = []

    def summarise() -> StudyResult:
        performances: dict[str, dict[Method, Performance]] = {name: {} for name in names}
        for method in methods:
            figures = np.concatenate([each[method].figures for each in batches])
            for name, truth, own in zip(names, true_values(world, quantities), figures.transpose(1, 0, 2), strict=True):
                own = own[~np.isnan(own[:, 0])]
                if name == PROBABILITY:
                    chances = expit(own)
                    chances[:, 1] = own[:, 1] * chances[:, 0] * (1 - chances[:, 0])
                    own, truth = chances, expit(truth)
                if np.isfinite(own[:, 1]).sum() > 1:
                    performances[name][method] = Performance.of(float(truth), own, name != PROBABILITY)
        fates = np.bincount(np.concatenate([each[methods[0]].fates for each in batches]), minlength=len(Fate)).tolist()
        counts = (sum(fates), study.replications, fates[Fate.SEPARATED], fates[Fate.UNFITTED])
        return StudyResult(world, rows, confidence, *counts, performances)

    done, shown = 0, time.monotonic()
    for batch in replicate(world, quantities, methods, rows, study.replications, study.seed, confidence):
        batches.append(batch)
        done += len(batch[methods[0]].fates)
        report("Simulating and fitting", done / study.replications)
        if time.monotonic() > shown + _SECONDS_BETWEEN_PREVIEWS:
            current_monitor().preview(summarise)
            shown = time.monotonic()
    return summarise()


def true_values(world: World, quantities: Floats) -> Floats:
    """A value that is zero but for rounding is zero."""
    values = quantities @ world.beta
    return np.where(np.abs(values) < 1e-9 * np.abs(quantities).max(axis=1), 0, values)

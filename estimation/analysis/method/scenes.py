"""The observed 0s and 1s against a predictor, and the curve that any coefficients draw over them."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.curves import curve_values, is_discrete, rows_at
from estimation.analysis.observed import Tally, tally
from estimation.analysis.predictions import Prediction
from estimation.model.fitted import Fit
from estimation.model.sample.sample import Sample
from estimation.special import expit
from estimation.values import Flags, Floats, Indices

MOST_DOTS = 400


@dataclass(frozen=True, eq=False)
class Scene:
    name: str | None  # of the predictor; None for a proportion, whose observations stand in a row
    is_discrete: bool
    values: Floats
    rows: Floats  # of the design at those values; NaN where the data cannot estimate it
    dots: Floats  # where some of the observations lie
    outcomes: Flags
    observed: Tally | None

    def chances(self, betas: Floats) -> Floats:
        return np.asarray(expit(betas @ self.rows.T))


def proportion_scene(sample: Sample) -> Scene:
    chosen = _some_rows(sample)
    dots = np.arange(1.0, len(chosen) + 1)
    return Scene(None, False, np.array([0, len(chosen) + 1.0]), np.ones((2, 1)), dots, sample.y[chosen], None)


def predictor_scene(fit: Fit, name: str, at: Prediction) -> Scene:
    """The other predictors are held as they are in the scenario."""
    sample, values = fit.sample, curve_values(fit, name)
    held = {other: np.full(len(values), float(value)) for other, value in at.values.items()}
    with np.errstate(all="ignore"):  # a scenario may ask for the logarithm of zero
        rows, estimable = rows_at(fit, held | {name: values}, at.ignored)
    chosen = _some_rows(sample)
    rows, dots = np.where(estimable[:, None], rows, np.nan), sample.values[name][chosen].astype(float)
    return Scene(name, is_discrete(fit, name), values, rows, dots, sample.y[chosen], tally(sample, name))


def _some_rows(sample: Sample) -> Indices:
    """A row for each observation, or for a random few where they are many."""
    count = sample.observations
    chosen = np.sort(np.random.default_rng(0).choice(count, min(count, MOST_DOTS), replace=False))
    return chosen if sample.weights is None else np.searchsorted(np.cumsum(sample.weights), chosen, side="right")

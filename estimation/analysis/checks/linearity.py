"""Whether each number's effect on the log-odds has the shape that the model gives it."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.compare import nested_test
from estimation.analysis.term_tests import Test
from estimation.errors import InputError
from estimation.model.design.variables import Numeric, is_two_valued, quantiles
from estimation.model.edits import set_shape
from estimation.model.fit import fit_model
from estimation.model.fitted import IMPUTATIONS_IN_PLOTS, Fit
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Model, Shaped
from estimation.progress import each_reported
from estimation.values import Floats


@dataclass(frozen=True, eq=False)
class Linearity:
    variable: Numeric
    values: Floats  # the mean of each bin
    departures: Floats  # how far the bin's log-odds lie from the model's, by one Newton step
    errors: Floats
    spline: Model | None  # the model with a spline in place of the straight line, if it can be fitted
    test: Test | None
    obstacle: str = ""  # why a straight line could not be tested


def check_linearity(fit: Fit) -> dict[str, Linearity]:
    sample, counts = fit.sample, fit.likelihood.counts(slice(None))
    members = [(each.sample.values, each.expected_outcomes()) for each in fit.members(IMPUTATIONS_IN_PLOTS)]
    counts, chances = np.tile(counts / len(members), len(members)), np.concatenate([each for _, each in members])
    residuals, variances = counts * (np.tile(sample.y, len(members)) - chances), counts * chances * (1 - chances)
    shares = np.linspace(0, 1, int(np.clip(min(sample.events, sample.observations - sample.events) // 8, 4, 20)) + 1)

    is_independent = sample.units is None and sample.survey is None and not fit.pooling

    def check(variable: Numeric) -> Linearity:
        values = np.concatenate([each[variable.name] for each, _ in members])
        bins = np.searchsorted(np.unique(quantiles(sample.values[variable.name], shares[1:-1], sample.counts)), values)
        sizes, totals, gaps, spread = (
            np.bincount(bins, each) for each in (counts, counts * values, residuals, variances)
        )
        seen = spread > 1e-8
        plotted = (
            totals[seen] / sizes[seen],
            gaps[seen] / spread[seen],
            spread[seen] ** -0.5 * (1 if is_independent else np.nan),
        )
        if variable.shape != "linear":
            return Linearity(variable, *plotted, None, None)
        spline, tested = (
            set_shape(each, Shaped(variable.name, "spline")) for each in (sample.model, sample.fitted_model)
        )
        try:
            curved = fit_model(
                select_sample(sample.table, tested, sample.gappy_columns, sample.seed).with_covariance_of(sample)
            )
        except InputError as error:
            return Linearity(variable, *plotted, None, None, str(error))
        test = nested_test(fit, curved, known_nested=True)
        if test is None or np.isnan(test.p):
            return Linearity(variable, *plotted, None, None, "The data cannot tell a curve from the other terms.")
        return Linearity(variable, *plotted, spline, test)

    numbers = [
        each
        for name in fit.predictors
        if isinstance(each := sample.variables[name], Numeric) and not is_two_valued(each, sample.values[name])
    ]
    return {each.variable.name: each for each in each_reported("Checking each predictor’s shape", check, numbers)}

"""Whether each number's effect on the log-odds has the shape that the model gives it."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.compare import nested_test
from estimation.analysis.term_tests import Test, chi2_test
from estimation.errors import InputError
from estimation.model.design.encoding import Encoding
from estimation.model.design.matrix import Design
from estimation.model.design.variables import Numeric, is_two_valued, numeric_variable, quantiles
from estimation.model.edits import set_shape
from estimation.model.fit import fit_model
from estimation.model.fitted import IMPUTATIONS_CHECKED, Fit
from estimation.model.fitting.likelihood import Likelihood
from estimation.model.fitting.maximum import STEPS_BEFORE_SUSPICION, is_ordinary
from estimation.model.fitting.pilot import draw_pilot
from estimation.model.fitting.rank import is_well_conditioned
from estimation.model.fitting.solver import Stopping, maximise
from estimation.model.inference import LIKELIHOOD
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Model, Shaped
from estimation.parallel import ordered_map
from estimation.progress import each_reported, report
from estimation.values import Floats, Indices

_DOING = "Checking each predictor’s shape"
_MANY_ROWS, _RUN = 50_000, 2**15
_ENOUGH_FOR_A_TEST = Stopping(1e-5, STEPS_BEFORE_SUSPICION)  # the gain that is left is added, so χ² errs by far less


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
    members = [(each.sample.values, each.expected_outcomes()) for each in fit.members(IMPUTATIONS_CHECKED)]
    counts, chances = np.tile(counts / len(members), len(members)), np.concatenate([each for _, each in members])
    residuals, variances = counts * (np.tile(sample.y, len(members)) - chances), counts * chances * (1 - chances)
    shares = np.linspace(0, 1, int(np.clip(min(sample.events, sample.observations - sample.events) // 8, 4, 20)) + 1)

    is_independent = sample.units is None and sample.survey is None and not fit.pooling

    is_large = (
        len(sample.y) >= _MANY_ROWS and fit.inference == LIKELIHOOD and not fit.limits and not len(fit.rank.aliased)
    )

    def check(variable: Numeric) -> Linearity:
        values = np.concatenate([each[variable.name] for each, _ in members])
        own = sample.values[variable.name]
        ordered = np.sort(own) if sample.counts is None else own  # sorted once, for the bins and the knots
        bins = _bins(np.unique(quantiles(ordered, shares[1:-1], sample.counts)), values)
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
        if is_large and (test := _quick_test(fit, variable, ordered)):
            return Linearity(variable, *plotted, spline, test)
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
    if not is_large:
        return {each.variable.name: each for each in each_reported(_DOING, check, numbers)}
    found: dict[str, Linearity] = {}
    for done in ordered_map(check, numbers):
        found[done.variable.name] = done
        report(_DOING, len(found) / len(numbers))
    return found


def _bins(edges: Floats, values: Floats) -> Indices:
    """By comparing with each edge, as the branches of a binary search cannot be foreseen."""
    parts = (values[start : start + _RUN] for start in range(0, len(values), _RUN))
    return np.concatenate([(part > edges[:, None]).sum(axis=0, dtype=np.uint8) for part in parts], dtype=np.intp)


def _quick_test(fit: Fit, variable: Numeric, ordered: Floats) -> Test | None:
    """The likelihood ratio needs no standard errors, and the climb can start from the straight line."""
    sample, name = fit.sample, variable.name
    curved = numeric_variable(name, Shaped(name, "spline"), ordered, variable.extent, sample.counts)
    encoding = Encoding(sample.variables | {name: curved}, sample.terms)
    likelihood = Likelihood(Design(encoding, sample.values, len(sample.y)), sample.y, sample.weights)
    pilot = draw_pilot(likelihood)
    if pilot is None or len(encoding) == len(fit.encoding) or not is_well_conditioned(gram := pilot.gram()):
        return None
    line = Design(fit.encoding, pilot.design.values, pilot.design.rows).on(fit.rank.basis).times(fit.beta)
    crossed = pilot.design.block(slice(None)).sums((line * pilot.counts(slice(None)))[None])
    start = np.linalg.solve(gram, crossed.T).T
    curvatures = pilot.evaluate(start, curvature=True).curvatures
    assert curvatures is not None
    found = maximise(likelihood, start, np.linalg.inv(curvatures), _ENOUGH_FOR_A_TEST)
    if not is_ordinary(found, likelihood.design.reach, likelihood.observations)[0]:
        return None
    return chi2_test(fit, 2 * (float(found.values[0]) - fit.log_likelihood), len(encoding) - len(fit.encoding))

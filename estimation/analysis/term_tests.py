"""Tests of whole terms, so that a factor or a curve has one p-value, and of the model against no predictors."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc

from estimation.analysis.held import drops_at_zero
from estimation.model.fit import Fit, null_log_likelihood
from estimation.model.spec import Term
from estimation.values import Floats

Places = tuple[int, ...]


@dataclass(frozen=True)
class Test:
    chi2: float
    df: int
    p: float


def term_tests(fit: Fit) -> dict[Term, Test]:
    """Type II: each term is tested in the model that lacks the interactions containing it."""
    pairs: dict[Term, tuple[Places, Places]] = {}
    for term in fit.sample.terms:
        holding = [(place, each) for place, each in enumerate(fit.coefficients) if set(term) <= set(each.term)]
        above = tuple(place for place, each in holding if len(each.term) > len(term))
        if len(above) < len(holding):
            pairs[term] = tuple(place for place, _ in holding), above
    found = _statistics(fit, {places for pair in pairs.values() for places in pair if places}) | {(): 0.0}
    return {
        term: chi2_test(fit, found[whole] - found[above], len(whole) - len(above))
        for term, (whole, above) in pairs.items()
    }


def null_test(fit: Fit) -> Test | None:
    slopes = tuple(range(1, len(fit.beta)))
    if not slopes:
        return None
    if fit.firth or fit.is_robust:
        return chi2_test(fit, _statistics(fit, {slopes})[slopes], len(slopes))
    return chi2_test(fit, 2 * (fit.log_likelihood - null_log_likelihood(fit.sample)), len(slopes))


def chi2_test(fit: Fit, statistic: float, df: int) -> Test:
    statistic, freedom = float(np.maximum(statistic, 0)), fit.covariance.degrees_of_freedom
    # With few clusters, F stands to χ² as t stands to the normal.
    return Test(statistic, df, float(chdtrc(df, statistic) if freedom is None else fdtrc(df, freedom, statistic / df)))


def _statistics(fit: Fit, hypotheses: set[Places]) -> dict[Places, float]:
    """χ² for holding each set of coefficients at zero.

    A set holds a term with all the terms above it, so it may be zeroed on the centred columns.
    """
    if fit.is_robust:
        return {places: wald_statistic(fit, fit.to_kept[list(places)]) for places in hypotheses}
    by_size: dict[int, list[Places]] = defaultdict(list)
    for places in sorted(hypotheses):
        by_size[len(places)].append(places)
    found: dict[Places, float] = {}
    for alike in by_size.values():
        found.update(zip(alike, (2 * drops_at_zero(fit, fit.to_kept[np.array(alike)])).tolist(), strict=True))
    return found


def wald_statistic(fit: Fit, rows: Floats) -> float:
    """χ² for these combinations of the coefficients all being zero."""
    rows = rows / fit.covariance.standard_errors(rows)[:, None]
    axes, sizes, _ = np.linalg.svd(rows @ fit.covariance.root, full_matrices=False)
    # G clusters can test at most G − 1 coefficients at once.
    if sizes[-1] < 1e-7 * sizes[0] or 0 < fit.covariance.clusters <= len(rows):
        return np.nan
    return float(np.sum((rows @ fit.beta @ axes / sizes) ** 2))

"""Tests of whole terms, so that a factor or a curve has one p-value, and of the model against no predictors."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from estimation.analysis.likelihood.held import drops_at_zero
from estimation.errors import InputError
from estimation.model.estimates import Estimates
from estimation.model.fit import fit_model
from estimation.model.fitted import Fit, null_log_likelihood
from estimation.model.imputing.rubin import Pooling
from estimation.model.spec import Term
from estimation.progress import quietly
from estimation.special import chdtrc, fdtrc
from estimation.values import Floats

Terms = frozenset[Term]

_CLUSTERS_A_COEFFICIENT = 8


@dataclass(frozen=True)
class Test:
    chi2: float
    df: int
    p: float

    @property
    def statistic(self) -> float:
        return self.chi2


@dataclass(frozen=True)
class FTest(Test):
    f: float
    f_df: float  # the second degrees of freedom

    @property
    def statistic(self) -> float:
        return self.f


def term_tests(fit: Fit) -> dict[Term, Test]:
    """Type II: each term is tested in the model that lacks the interactions containing it."""
    pairs: dict[Term, tuple[Terms, Terms]] = {}
    for term in fit.term_sizes:
        above = frozenset(other for other in fit.terms if set(term) < set(other))
        pairs[term] = above | {term}, above
    hypotheses = {terms: constraints(fit, terms) for pair in pairs.values() for terms in pair}
    found = {} if fit.pooling else _statistics(fit, hypotheses)
    return {
        term: _pooled_test(fit, fit.pooling, hypotheses[whole], hypotheses[above])
        if fit.pooling
        else chi2_test(fit, found[whole] - found[above], df)
        for term, (whole, above) in pairs.items()
        if (df := len(hypotheses[whole]) - len(hypotheses[above]))
    }


def leading_terms(fit: Estimates) -> tuple[Term, ...]:
    """What the answer is about: the leading predictor or, where it has any, all its interactions."""
    terms = [term for term in fit.term_sizes if fit.leading in term]
    return tuple(term for term in terms if len(term) > 1) or tuple(terms)


def needs_joint_test(fit: Estimates) -> bool:
    """Whether no single odds ratio can stand for the leading terms."""
    terms = leading_terms(fit)
    return any(len(term) > 1 for term in terms) or sum(fit.term_sizes[term] for term in terms) > 1


def leading_test(fit: Fit) -> Test | None:
    return joint_test(fit, frozenset(leading_terms(fit))) if needs_joint_test(fit) else None


def joint_test(fit: Fit, terms: Terms) -> Test | None:
    """The terms must come with all those above them."""
    return _test_at_zero(fit, terms, rows) if len(rows := constraints(fit, terms)) else None


def has_too_few_clusters(fit: Estimates, test: Test) -> bool:
    """A joint test then finds far too much: with 10 clusters and 5 levels, something in a quarter of null samples."""
    return test.df > 1 and 0 < fit.inference.clusters < _CLUSTERS_A_COEFFICIENT * test.df


def constraints(fit: Fit, terms: Terms) -> Floats:
    """The combinations of coefficients that are zero in the model without these terms.

    The terms come with all those above them, so they may be zeroed on the centred columns. A column of
    another term that was redundant beside them comes back, and frees whatever it is made of.
    """
    places = [place for place, each in enumerate(fit.coefficients) if each.term in terms]
    present = {each.term for each in fit.coefficients} - terms
    returning = [place for place in fit.unfilled if fit.aliased[place].term in present]
    freed = fit.rank.recipes[np.ix_(places, returning)]
    if not freed.any():
        return fit.to_kept[places]
    axes, sizes, _ = np.linalg.svd(freed)
    return np.asarray(axes[:, np.count_nonzero(sizes > 1e-6) :].T @ fit.to_kept[places])


def null_test(fit: Fit) -> Test | None:
    slopes, terms = fit.to_kept[fit.slopes], frozenset(fit.terms)
    if not len(slopes):
        return None
    if fit.inference.tests != "likelihood_ratio" or not fit.inference.offers("deviances"):
        return _test_at_zero(fit, terms, slopes)
    return chi2_test(fit, 2 * (fit.log_likelihood - null_log_likelihood(fit.sample)), len(slopes))


def _test_at_zero(fit: Fit, terms: Terms, rows: Floats) -> Test:
    return (
        wald_test(fit, rows)
        if fit.inference.tests == "wald"
        else chi2_test(fit, _statistics(fit, {terms: rows})[terms], len(rows))
    )


def wald_test(fit: Estimates, rows: Floats) -> Test:
    return (
        _pooled_test(fit, fit.pooling, rows, rows[:0])
        if fit.pooling
        else chi2_test(fit, wald_statistic(fit, rows), len(rows))
    )


def _pooled_test(fit: Estimates, pooling: Pooling, rows: Floats, given: Floats) -> Test:
    """Of what `rows` hold at zero beyond the `given` ones."""
    df = len(rows) - len(given)
    if np.isnan(wald_statistic(fit, rows)):
        return Test(np.nan, df, np.nan)
    if len(given):
        crossed = given @ pooling.within
        rows = np.linalg.svd(rows - rows @ crossed.T @ np.linalg.solve(crossed @ given.T, given)).Vh[:df]
    factor, complete = fit.inference.f_form(df) if fit.inference.freedom else (1 / df, pooling.complete_freedom)
    statistic, freedom = pooling.joint_test(rows, complete)
    adjusted = statistic * df * factor
    return FTest(statistic * df, df, float(fdtrc(df, freedom, adjusted)), adjusted, freedom)


def chi2_test(fit: Estimates, statistic: float, df: int) -> Test:
    statistic = float(np.maximum(statistic, 0))
    if fit.inference.freedom is None:
        return Test(statistic, df, float(chdtrc(df, statistic)))
    factor, freedom = fit.inference.f_form(df)
    return FTest(statistic, df, float(fdtrc(df, freedom, statistic * factor)), statistic * factor, freedom)


def _statistics(fit: Fit, hypotheses: dict[Terms, Floats]) -> dict[Terms, float]:
    """χ² for holding each set of combinations at zero."""
    by_size: dict[int, list[Terms]] = defaultdict(list)
    found: dict[Terms, float] = {}
    is_wald = fit.inference.tests == "wald"
    for terms, rows in hypotheses.items():
        if not len(rows):
            found[terms] = 0.0
        elif fit.ends(rows).any():
            found[terms] = np.nan if is_wald else _by_refitting(fit, terms)
        else:
            by_size[len(rows)].append(terms)
    for alike in by_size.values():
        stack = np.array([hypotheses[terms] for terms in alike])
        values = [wald_statistic(fit, rows) for rows in stack] if is_wald else 2 * drops_at_zero(fit, stack)
        found.update(zip(alike, map(float, values), strict=True))
    return found


def _by_refitting(fit: Fit, terms: Terms) -> float:
    """An infinite coefficient is too far from zero to start from."""
    sample = fit.sample.as_independent()
    try:
        with quietly():
            smaller = fit_model(replace(sample, terms=tuple(term for term in sample.terms if term not in terms)))
    except InputError:
        return np.nan
    return 2 * (fit.log_likelihood - smaller.log_likelihood) if smaller.inference == fit.inference else np.nan


def wald_statistic(fit: Estimates, rows: Floats) -> float:
    """χ² for these combinations of the coefficients all being zero."""
    if fit.ends(rows).any():
        return np.nan
    rows = rows / fit.error_of(rows)[:, None]
    axes, sizes, _ = np.linalg.svd(rows @ fit.root, full_matrices=False)
    # G clusters can test at most G − 1 coefficients at once.
    if sizes[-1] < 1e-7 * sizes[0] or 0 < fit.inference.clusters <= len(rows):
        return np.nan
    return float(np.sum((rows @ fit.beta @ axes / sizes) ** 2))

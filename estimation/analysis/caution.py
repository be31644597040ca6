"""A second test, for the cases in which the usual one is known to find too much. A verdict must pass both."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod
from typing import Literal

import numpy as np

from estimation.analysis.checks.effective_clusters import too_few_units
from estimation.analysis.group_tests import FEWEST_EXPECTED, counts_p
from estimation.analysis.observed import tally
from estimation.analysis.term_tests import Terms, Test, constraints, joint_test, leading_terms, wald_test
from estimation.errors import InputError
from estimation.model.design.blocks import RowBlock
from estimation.model.design.variables import Factor
from estimation.model.fit import fit_model
from estimation.model.fitted import Fit
from estimation.model.fitting.dispersion import excess_dispersion
from estimation.model.fitting.likelihood import RowTerms, add_up
from estimation.model.sample.sample import Sample
from estimation.model.spec import Term
from estimation.progress import quietly
from estimation.special import chdtrc, fdtrc
from estimation.values import Floats

Reason = Literal["counts", "groups", "units", "dispersion"]

_FEW_GROUPS, _LITTLE_WITHIN = 30, 0.3
# On few degrees of freedom the second test has little power, so it takes more to call for it.
_HINT_OF_DISPERSION, _HINT_FOR_EACH_DF = 0.3, 0.03
_SHARE_OF_THIN_CELLS = 0.2  # Cochran's rule
_MOST_TESTS = 20  # the words speak of fewer


@dataclass(frozen=True)
class Second:
    p: float
    reason: Reason


@dataclass(frozen=True, eq=False)
class Cautions:
    seconds: dict[Terms, Second]

    def overturning(self, terms: Collection[Term], p: float, confidence: float) -> Second | None:
        """The second test of these terms, if the usual one finds something and it does not."""
        second = self.seconds.get(frozenset(terms))
        return second if second and p < 1 - confidence <= second.p else None


@dataclass(frozen=True)
class _Allowance:
    """The variance may be `scale` times what is reported, and is known only to so many degrees of freedom."""

    scale: float
    freedom: float
    reason: Reason

    def applied(self, test: Test) -> Second:
        return Second(float(fdtrc(test.df, self.freedom, test.chi2 / test.df / self.scale)), self.reason)


def cautions(fit: Fit, only: Terms | None = None) -> Cautions:
    """For `only` these terms together; or else for the leading ones together, and for each term."""
    each = (frozenset([term]) for term in fit.term_sizes)
    tested = [only] if only else list(dict.fromkeys(filter(None, [frozenset(leading_terms(fit)), *each])))
    allowances, seconds = _for_dispersion(fit) or _for_groups(fit) or _for_units(fit), {}
    for terms in [terms for terms in tested if _has_verdict(fit, terms)][:_MOST_TESTS]:
        found = [Second(_score_p(fit, terms), "counts")] if _is_sparse(fit, terms) else []
        if (own := [allowances[term] for term in terms if term in allowances]) and len(rows := constraints(fit, terms)):
            # An infinite estimate has no Wald test.
            usual = joint_test(fit, terms) if fit.ends(rows).any() else wald_test(fit, rows)
            found += [allowance.applied(usual) for allowance in own if usual]
        if found := [second for second in found if not np.isnan(second.p)]:
            seconds[terms] = max(found, key=lambda second: second.p)
    return Cautions(seconds)


def _has_verdict(fit: Fit, terms: Terms) -> bool:
    """A term in an interaction has none of its own."""
    return not any(
        set(term) < set(other) for other in fit.terms if len(other) > 1 and other not in terms for term in terms
    )


def between_few_groups(fit: Fit) -> list[Term]:
    """The terms that differ mainly between the groups of a random intercept, if those are few."""
    sample, groups = fit.sample, fit.sample.groups
    if not (sample.model.random_intercept and groups) or len(groups) >= _FEW_GROUPS + len(fit.beta):
        return []
    names = {each for each in fit.predictors if groups.share_within(sample.values[each]) < _LITTLE_WITHIN}
    terms = [term for term in fit.term_sizes if names.issuperset(term)]
    return terms if len(groups) <= _FEW_GROUPS + sum(map(fit.term_sizes.__getitem__, terms)) else []


def _for_groups(fit: Fit) -> dict[Term, _Allowance]:
    """As for a regression on the groups' means, whose variance maximum likelihood would also put too low."""
    terms, count = between_few_groups(fit), len(fit.sample.groups or ())
    left = max(count - 1 - sum(map(fit.term_sizes.__getitem__, terms)), 1)
    return dict.fromkeys(terms, _Allowance(count / left if fit.link.spread else 1, left, "groups"))


def _for_dispersion(fit: Fit) -> dict[Term, _Allowance]:
    core = fit.rest or fit
    if not (fit.sample.trials and fit.sample.is_counted) or fit.inference.covariance != "model" or fit.sample.groups:
        return {}
    if _rows_are_cells(fit.sample):
        return {}
    found = excess_dispersion(core.sample, core.likelihood.design.times(core.beta), len(core.beta), _HINT_OF_DISPERSION)
    if not found or found.p > _HINT_FOR_EACH_DF * found.df:
        return {}
    return dict.fromkeys(fit.term_sizes, _Allowance(found.ratio, found.df, "dispersion"))


def _rows_are_cells(sample: Sample) -> bool:
    """In a table with one row for each combination of levels, a poor fit is an interaction and not chance."""
    assert sample.rows is not None
    if not all(map(sample.is_discrete, sample.variables)):
        return False
    patterns = np.column_stack([np.zeros(len(sample.y)), *sample.values.values()])
    return len(np.unique(patterns, axis=0)) == len(np.unique(sample.rows)) and sample.model.weights is None


def _for_units(fit: Fit) -> dict[Term, _Allowance]:
    few = sorted(too_few_units(fit).items(), key=lambda pair: -pair[1])  # a term gets the least of its coefficients'
    return {fit.coefficients[fit.place(name)].term: _Allowance(1, count, "units") for name, count in few}


def _is_sparse(fit: Fit, terms: Terms) -> bool:
    """Whether the likelihood ratio on several coefficients rests on levels that expect few events, or few others."""
    sample, names = fit.sample, {name for term in terms for name in term}
    df = sum(map(fit.term_sizes.__getitem__, terms))
    if df < 2 or fit.inference.tests != "likelihood_ratio" or fit.inference.method != "ml":
        return False
    rarer = min(sample.event_share, 1 - sample.event_share)
    if len(terms) > 1 or not all(map(sample.is_discrete, names)):
        return rarer * sample.observations < FEWEST_EXPECTED * (df + 1)
    return bool(np.mean(rarer * _cell_sizes(sample, list(names)) < FEWEST_EXPECTED) >= _SHARE_OF_THIN_CELLS)


def _cell_sizes(sample: Sample, names: list[str]) -> Floats:
    shape = [len(each.levels) if isinstance(each := sample.variables[name], Factor) else 2 for name in names]
    cells = np.ravel_multi_index([sample.values[name].astype(np.intp) for name in names], shape)
    sizes = np.bincount(cells, sample.weights, prod(shape))
    return np.asarray(sizes[sizes > 0], float)


def _score_p(fit: Fit, terms: Terms) -> float:
    """Rao's test; for a lone factor, that of the Groups view. NaN if it cannot be made."""
    likelihood, (name, *others) = fit.likelihood, fit.variables
    if not others and isinstance(fit.variables[name], Factor):
        counts = tally(fit.sample, name)
        if not np.isnan(p := counts_p(np.column_stack([counts.events, counts.sizes - counts.events]).astype(float))):
            return p
    with suppress(InputError), quietly():
        smaller = fit_model(replace(fit.sample, terms=tuple(term for term in fit.terms if term not in terms)))
        if smaller.inference.method == "ml":
            log_odds = smaller.likelihood.design.times(smaller.beta)

            def of_block(block: RowBlock, rows: slice) -> tuple[Floats, Floats]:
                own = RowTerms(log_odds[None, rows].copy(), likelihood.y[rows], likelihood.counts(rows))
                return block.sums(own.residuals())[0], block.grams(own.variances())[0]

            score, information = add_up(likelihood.design.map(of_block))
            chi2 = score @ np.linalg.pinv(information, 1e-10, hermitian=True) @ score
            return float(chdtrc(max(len(fit.beta) - len(smaller.beta), 1), chi2))
    return np.nan

"""Every column that could be a predictor: how strong it is alone, and what it would add to the model."""

import dataclasses
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from estimation.analysis.checks.accuracy import Ranking
from estimation.analysis.describe import ColumnFacts
from estimation.analysis.term_tests import Test, joint_test
from estimation.analysis.validation.cases import Cases
from estimation.data.levels import as_categories
from estimation.data.table import Column, NumberColumn
from estimation.errors import InputError
from estimation.model.edits import add_terms
from estimation.model.fit import fit_model
from estimation.model.fitted import Fit
from estimation.model.roles import role_columns
from estimation.model.sample.selection import select_sample
from estimation.parallel import ordered_map
from estimation.progress import report
from estimation.special import chdtrc, expit
from estimation.values import Flags, Floats, Indices

_NEARLY_ALL, _MOST_OF_IT, _EVENTS_TO_JUDGE = 0.97, 0.75, 5
_CANDIDATES_IN_A_BATCH, _BATCH_CELLS = 25, 2**22


@dataclass(frozen=True)
class Candidate:
    name: str
    is_in_model: bool
    missing: int  # of the rows used
    coefficients: int
    auc: float = np.nan
    adds: Test | None = None
    restates: bool = False
    has_doubt: bool = False

    @property
    def gain(self) -> float:
        """About how much it would lower the AIC."""
        return self.adds.chi2 - 2 * self.adds.df if self.adds else np.nan


@dataclass(frozen=True, eq=False)
class Candidates:
    fit: Fit
    each: tuple[Candidate, ...]  # those that would add most come first
    left_out: tuple[str, ...]

    @property
    def addable(self) -> list[str]:
        return [each.name for each in self.each if not (each.is_in_model or each.restates or each.has_doubt)]


def list_candidates(fit: Fit, facts: Mapping[str, ColumnFacts]) -> Candidates:
    sample = fit.sample
    taken = {sample.table.column(name).name for name in role_columns(sample.model).values()} - set(sample.variables)
    offered = [each for name, each in facts.items() if name not in taken]
    usable = [each for each in offered if each.may_predict and (each.kind == "number" or each.levels)]
    screen, found = _Screen(fit), list[Candidate]()
    size = 1 if sample.groups else int(np.clip(_BATCH_CELLS // len(sample.y), 1, _CANDIDATES_IN_A_BATCH))
    batches = [usable[start : start + size] for start in range(0, len(usable), size)]
    for done in ordered_map(lambda batch: [screen.of(each) for each in batch], batches):
        found += done
        report("Weighing the candidates", len(found) / len(usable))
    found.sort(key=lambda each: (each.is_in_model, -np.nan_to_num(each.gain, nan=-np.inf), -np.nan_to_num(each.auc)))
    names = {each.name for each in found}
    return Candidates(fit, tuple(found), tuple(each.column.name for each in offered if each.column.name not in names))


def _restates(ranking: Ranking | None, coefficients: int) -> bool:
    """It ranks nearly every case rightly, or one end of it holds most of the rarer outcome and next to nothing else."""
    if ranking is None:
        return False
    rarer, other = sorted((ranking.events, ranking.others), key=np.sum)
    if rarer.sum() < _EVENTS_TO_JUDGE * coefficients or (auc := max(ranking.auc, 1 - ranking.auc)) < _MOST_OF_IT:
        return False
    ends = ((rarer[::side].cumsum(), other[::side].cumsum()) for side in (1, -1))
    return auc >= _NEARLY_ALL or any(
        ((own >= _MOST_OF_IT * own[-1]) & (rest <= 0.02 * own)).any() for own, rest in ends
    )


class _Screen:
    """Rao's score test needs no fit for a candidate. With weights or clusters it takes its variance from the rows."""

    def __init__(self, fit: Fit) -> None:
        if fit.pooling:  # imputations that were made without a candidate would favour it
            fit = fit_model(select_sample(fit.sample.table, replace(fit.sample.model, impute=None)))
        self._fit = fit
        self._sample, self._cases = fit.sample, Cases.of(fit)
        if fit.sample.groups is None:
            design, self._weights = fit.likelihood.design, fit.likelihood.counts(slice(None))
            chances = expit(design.times(fit.beta))
            self._residuals, self._variances = fit.sample.y - chances, self._weights * chances * (1 - chances)
            self._blocks = [(design.block(rows), rows) for rows in design.runs()]
            self._score = self._sums((self._weights * self._residuals)[None])[0]
            self._gram = sum(block.grams(self._variances[None, rows])[0] for block, rows in self._blocks)
            self._inverse = np.linalg.pinv(self._gram, 1e-12, hermitian=True)

    def of(self, facts: ColumnFacts) -> Candidate:
        sample, name = self._sample, facts.column.name
        column = facts.column if sample.rows is None else facts.column.take(sample.rows)
        if facts.kind == "categories" or name in sample.model.categorical:
            column = as_categories(column)
        gaps, is_in = column.missing() if column.missing_count else None, name in sample.variables
        count = 1 if isinstance(column, NumberColumn) else max(len(as_categories(column).levels) - 1, 0)
        count = len(sample.variables[name].labels) if is_in else count
        missing = (
            0 if gaps is None else len(np.unique(sample.rows[gaps])) if sample.rows is not None else int(gaps.sum())
        )
        if facts.doubt or column.missing_count == len(column):
            return Candidate(name, is_in, missing, count, has_doubt=True)
        alone = self._ranking(column, gaps)
        auc = max(alone.auc, 1 - alone.auc) if alone else np.nan
        of_gaps = None if gaps is None else Ranking.of(gaps.astype(float), sample.y, sample.weights)
        adds = None if is_in or not count else self._refitted(name) if sample.groups else self._score_test(column, gaps)
        return Candidate(name, is_in, missing, count, auc, adds, _restates(alone, count) or _restates(of_gaps, 1))

    def _ranking(self, column: Column, gaps: Flags | None) -> Ranking | None:
        """A number ranks the rows as it is; categories, by their shares of events."""
        known, weights = slice(None) if gaps is None else ~gaps, self._sample.weights
        y, weights = self._sample.y[known], None if weights is None else weights[known]
        if y.all() or not y.any():
            return None
        if isinstance(column, NumberColumn):
            values = column.values[known]
            return Ranking.of(values / (np.abs(values).max() or 1), y, weights)
        levels = as_categories(column)
        cells = np.bincount(2 * levels.codes[known] + y, weights, 2 * len(levels.levels)).reshape(-1, 2)
        order = np.argsort(shares := cells[:, 1] / np.maximum(cells.sum(axis=1), 1e-300))
        return Ranking(shares[order], cells[order, 1], cells[order, 0])

    def _sums(self, factors: Floats) -> Floats:
        return np.asarray(sum(block.sums(factors[:, rows]) for block, rows in self._blocks))

    def _score_test(self, column: Column, gaps: Flags | None) -> Test | None:
        """On the rows where it is known. The efficient score allows for the model being off its maximum there."""
        score, inverse = self._score, self._inverse
        if isinstance(column, NumberColumn):
            values = column.values if gaps is None else np.where(gaps, np.nanmean(column.values), column.values)
            centred = values - values[len(values) // 2]
            own = (centred if gaps is None else centred * ~gaps)[None]
        else:
            levels = as_categories(column)
            own = np.equal.outer(np.arange(1, len(levels.levels)), levels.codes).astype(float)
        if gaps is not None:
            lost: Indices = np.flatnonzero(gaps)
            _, scores, grams = self._fit.likelihood.take(lost).evaluate(self._fit.beta[None], curvature=True)
            assert grams is not None
            score, inverse = score - scores[0], np.linalg.pinv(self._gram - grams[0], 1e-12, hermitian=True)
        weighted = own * self._variances
        crossed, square = self._sums(weighted), weighted @ own.T
        slopes = crossed @ inverse
        efficient, variance = own @ (self._weights * self._residuals) - slopes @ score, square - slopes @ crossed.T
        sizes, axes = np.linalg.eigh(variance)
        axes = axes[:, sizes > 1e-9 * square.diagonal().max()]
        variances = [variance]
        if self._fit.inference.tests == "wald":
            # With few events the residuals understate the variance, so what the model expects of them sets a floor.
            left = (own - np.hstack([block.times(slopes) for block, _ in self._blocks])) * (
                1 if gaps is None else ~gaps
            )
            cases = Cases(self._cases.log_odds, self._cases.y, self._weights, self._sample.counts, self._sample.units)
            expected = dataclasses.replace(cases, units=None).covariance(
                left * np.sqrt(self._variances / self._weights)
            )
            variances = [cases.covariance(left * self._residuals), expected]
        if not axes.size or not np.isfinite(variances).all() or axes.shape[1] > self._cases.freedom:
            return None
        turned = efficient @ axes
        chi2 = min(float(turned @ np.linalg.lstsq(axes.T @ each @ axes, turned)[0]) for each in variances)
        return Test(chi2, len(turned), float(chdtrc(len(turned), chi2)))

    def _refitted(self, name: str) -> Test | None:
        sample = self._sample
        with suppress(InputError):
            grown = select_sample(sample.table, add_terms(sample.fitted_model, [(name,)]), sample.gappy_columns)
            return joint_test(fit_model(grown), frozenset({(name,)}))
        return None

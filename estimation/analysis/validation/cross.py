"""Cross-validation: each observation is predicted by a model that has not seen it.

Ranks are compared only within a fold. Across folds they would compare different models, each of which leans away
from its own fold, and the AUC would come out too low.
"""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.checks.accuracy import TIE, Accuracy, Ranking
from estimation.analysis.validation.bootstrap import predicted_by
from estimation.analysis.validation.cases import Cases
from estimation.analysis.validation.judgement import THRESHOLDS, Judgement, apparent_values, line_of, measured, named
from estimation.errors import InputError
from estimation.model.fit import fit_model
from estimation.model.fitted import IMPUTATIONS_CHECKED
from estimation.model.sample.sample import Sample
from estimation.model.stepwise import QUICK, selected
from estimation.progress import each_reported
from estimation.values import Flags, Floats, Indices

FOLDS = 10
_MOST_REPEATS = 5
_WORK_FOR_REPEATS = 500_000  # rows × coefficients²; more rows need fewer repeats, as the split then matters less
_ROC_GRID = np.linspace(0, 1, 201)


@dataclass(frozen=True, eq=False)
class _Fold:
    log_odds: Floats
    y: Flags
    counts: Floats
    clusters: Indices | None
    unpredicted: float

    def concordance(self) -> Floats:
        """The pairs of an event and a non-event that are ranked rightly, and all such pairs.

        Two cases on new data almost never share a cluster, so such pairs do not count.
        """
        found = _concordance(self.log_odds, self.y, self.counts, np.zeros(len(self.y), dtype=np.intp))
        if self.clusters is not None:
            found -= _concordance(self.log_odds, self.y, self.counts, self.clusters)
        return found


def held_out_counts(sample: Sample, rng: np.random.Generator) -> list[Floats]:
    """How many of each row's observations fall in each fold. A cluster stays whole; otherwise events are spread."""
    rows = len(sample.y)
    if (units := sample.units) is not None:
        count = units.max() + 1
        folds = (rng.permutation(count) % np.clip(count // 2, 1, FOLDS))[units]
    elif sample.counts is not None:
        return list(rng.multinomial(sample.counts.astype(np.int64), np.full(FOLDS, 1 / FOLDS)).T.astype(float))
    else:
        shuffled = rng.permutation(rows)
        folds = np.empty(rows, dtype=np.intp)
        folds[np.r_[shuffled[sample.y[shuffled]], shuffled[~sample.y[shuffled]]]] = np.arange(rows) % FOLDS
    members = np.equal.outer(np.arange(folds.max() + 1), folds)
    return list(members if sample.weights is None else members * sample.weights)


def cross_validate(accuracy: Accuracy, seed: int) -> Judgement:
    fit, rng = accuracy.fit, np.random.default_rng(seed)
    sample = fit.sample.before_selection
    repeats = int(
        np.clip(
            _WORK_FOR_REPEATS // (len(sample.y) * len(fit.beta) ** 2),
            1,
            1 if sample.groups or fit.sample.selection else _MOST_REPEATS,
        )
    )
    fits = [each.sample for each in fit.members(IMPUTATIONS_CHECKED)] if fit.pooling else [sample] * repeats
    repeats, splits = len(fits), [held_out_counts(sample, rng) for _ in fits]
    held = [(own, counts) for own, split in zip(fits, splits, strict=True) for counts in split if counts.any()]
    folds = each_reported("Cross-validating", lambda pair: _predict_fold(*pair), held)
    right, pairs = np.array([fold.concordance() for fold in folds]).T
    if not pairs.any():
        raise InputError("There are too few events, non-events or clusters to cross-validate.")
    rates = [_found_at_each_rate(fold) for fold, count in zip(folds, pairs, strict=True) if count]
    pooled = Cases(
        np.concatenate([fold.log_odds for fold in folds]),
        np.concatenate([fold.y for fold in folds]),
        np.concatenate([fold.counts for fold in folds]),
    )
    cases, thresholds = Cases.of(fit), accuracy.ranking.thresholds(THRESHOLDS)
    optimism = accuracy.ranking.rates_at(thresholds) - pooled.ranking.rates_at(thresholds)
    unpredicted = round(sum(fold.unpredicted for fold in folds) / repeats)
    return Judgement(
        accuracy=accuracy,
        way="cross_validation",
        apparent=apparent_values(accuracy, cases),
        values=named(measured(pooled.ranking, line_of(pooled) if fit.slopes.size else np.full(3, np.nan)))
        | {"auc": float(right.sum() / pairs.sum())},
        ranking=accuracy.ranking.lowered(thresholds, optimism),
        cases=cases,
        roc=np.array([np.r_[0, _ROC_GRID], np.r_[0, np.average(rates, axis=0, weights=pairs[pairs > 0])]]),
        rounds=(len(splits[0]), repeats),
        unscored={"Could not be predicted from the other folds": unpredicted} if unpredicted else {},
    ).completed()


def _predict_fold(sample: Sample, held: Floats) -> _Fold:
    whole = np.ones(len(held)) if sample.weights is None else sample.weights
    left, tested = whole - held, np.flatnonzero(held)
    rows = np.flatnonzero(left)
    training = sample.subset(rows, sample.y[rows], None if sample.weights is None else left[rows], sample.model.method)
    try:
        log_odds = predicted_by(fit_model(selected(training, QUICK)), sample, tested)
    except InputError:
        log_odds = np.full(len(tested), np.nan)
    known = np.isfinite(log_odds)
    rows, unpredicted = tested[known], float(held[tested[~known]].sum())
    clusters = None if sample.units is None else sample.units[rows]
    if sample.population_weights is not None:
        held = held * sample.population_weights / whole
    return _Fold(log_odds[known], sample.y[rows], held[rows].astype(float), clusters, unpredicted)


def _concordance(log_odds: Floats, y: Flags, counts: Floats, groups: Indices) -> Floats:
    """Within each group, and added up. A tie counts a half."""
    if not len(y):
        return np.zeros(2)
    order = np.lexsort((log_odds, groups))
    opens_group = np.diff(groups[order], prepend=-1) > 0
    starts = np.flatnonzero(opens_group | (np.diff(log_odds[order], prepend=-np.inf) > TIE))
    events, others = (np.add.reduceat(counts[order] * each[order], starts) for each in (y, ~y))
    firsts, group_of = np.flatnonzero(opens_group[starts]), np.cumsum(opens_group[starts]) - 1
    below = np.cumsum(others) - others
    right = events @ (below - below[firsts][group_of] + others / 2)
    return np.array([right, np.add.reduceat(events, firsts) @ np.add.reduceat(others, firsts)])


def _found_at_each_rate(fold: _Fold) -> Floats:
    false_rates, true_rates = Ranking.of(fold.log_odds, fold.y, fold.counts).roc[:, ::-1]
    return np.asarray(np.interp(_ROC_GRID, false_rates, true_rates))

"""Cross-validation: each observation is predicted by a model that has not seen it."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.checks.accuracy import Bins, Ranking
from estimation.analysis.predictions import log_odds_at
from estimation.errors import InputError
from estimation.model.fit import Fit, fit_model
from estimation.model.sample import Sample
from estimation.progress import each_reported
from estimation.values import Flags, Floats

FOLDS = 10


@dataclass(frozen=True, eq=False)
class Validation:
    folds: int
    ranking: Ranking
    deciles: Bins
    unpredicted: int  # observations whose level or combination the other folds lacked


def held_out_counts(sample: Sample, seed: int) -> Floats:
    """How many of each row's observations fall in each fold. A cluster stays whole; otherwise events are spread."""
    chance, rows = np.random.default_rng(seed), len(sample.y)
    if sample.clusters is not None:
        folds = (chance.permutation(len(sample.clusters.levels)) % FOLDS)[sample.clusters.codes]
    elif sample.weights is not None:
        return chance.multinomial(sample.weights.astype(np.int64), np.full(FOLDS, 1 / FOLDS)).T.astype(float)
    else:
        shuffled = chance.permutation(rows)
        folds = np.empty(rows, dtype=np.intp)
        folds[np.r_[shuffled[sample.y[shuffled]], shuffled[~sample.y[shuffled]]]] = np.arange(rows) % FOLDS
    members = np.equal.outer(np.arange(folds.max() + 1), folds)
    return np.asarray(members if sample.weights is None else members * sample.weights)


def cross_validate(fit: Fit, seed: int) -> Validation:
    sample = fit.sample

    def predict_fold(held: Floats) -> tuple[Floats, Flags, Floats]:
        left = fit.likelihood.counts(slice(None)) - held
        rows, tested = np.flatnonzero(left), np.flatnonzero(held)
        training = sample.subset(
            rows, sample.y[rows], None if sample.weights is None else left[rows], sample.model.method
        )
        try:
            values = {name: each[tested] for name, each in sample.values.items()}
            log_odds, _ = log_odds_at(fit_model(training), values, len(tested))
        except InputError:
            log_odds = np.full(len(tested), np.nan)
        return log_odds, sample.y[tested], held[tested].astype(float)

    folds = [held for held in held_out_counts(sample, seed) if held.any()]
    log_odds, y, counts = map(np.concatenate, zip(*each_reported("Cross-validating", predict_fold, folds), strict=True))
    known = np.isfinite(log_odds)
    if y[known].all() or not y[known].any():
        raise InputError("There are too few events or non-events to cross-validate.")
    ranking = Ranking.of(log_odds[known], y[known], counts[known])
    _ = ranking.auc_and_error, ranking.roc, ranking.brier  # here, not on the window's thread
    return Validation(len(folds), ranking, ranking.bins(10), int(counts[~known].sum()))

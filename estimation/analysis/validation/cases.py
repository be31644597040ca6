"""Predictions beside outcomes, and the sampling error of what is measured on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from estimation.analysis.checks.accuracy import Ranking
from estimation.model.fitted import Fit
from estimation.special import expit
from estimation.values import Flags, Floats, Indices

# Log-odds that stand for a probability of 0 or 1, which can be ranked but say nothing of a calibration slope.
CERTAIN = 30.0
_THRESHOLDS_FOR_DESIGN_EFFECTS = 9


@dataclass(frozen=True, eq=False)
class Cases:
    log_odds: Floats
    y: Flags
    weights: Floats  # with any counts
    counts: Floats | None = None
    units: Indices | None = None  # from 0, with none unused

    @classmethod
    def of(cls, fit: Fit) -> "Cases":
        """The rows that it was fitted to; of a pooled fit, those of the first imputation."""
        sample, weights = fit.sample, fit.sample.population_weights
        log_odds = next(fit.members()).row_log_odds().clip(-CERTAIN, CERTAIN)
        return cls(
            log_odds, sample.y, np.ones(len(sample.y)) if weights is None else weights, sample.counts, sample.units
        )

    @cached_property
    def chances(self) -> Floats:
        return np.asarray(expit(self.log_odds))

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking.of(self.log_odds, self.y, self.weights)

    @cached_property
    def is_independent(self) -> bool:
        return self.units is None and bool((self.weights == (1 if self.counts is None else self.counts)).all())

    @property
    def observations(self) -> int:
        return len(self.y) if self.counts is None else int(self.counts.sum())

    @property
    def events(self) -> int:
        return int(self.y.sum() if self.counts is None else self.counts @ self.y)

    @property
    def freedom(self) -> float:
        return np.inf if self.units is None else float(self.units.max())

    def covariance(self, influences: Floats) -> Floats:
        """Of the weighted totals of these rows of values, each of which is centred. NaN with one cluster."""
        parts = influences * self.weights
        if self.units is None:
            return np.asarray((parts if self.counts is None else parts / self.counts) @ parts.T)
        totals = np.array([np.bincount(self.units, each) for each in parts])
        return np.asarray(totals @ totals.T * (1 + 1 / self.freedom if self.freedom else np.nan))

    def auc_influence(self) -> Floats:
        """DeLong's placements, scaled so that their total has the variance of the AUC."""
        ranking, y = self.ranking, self.y
        place = np.searchsorted(ranking.chances, self.chances, side="right") - 1
        own = np.where(y, ranking.placements[1, place], 1 - ranking.placements[0, place]) - ranking.auc
        totals, sizes = np.bincount(y, self.weights), np.bincount(y, self.counts)
        unbiased = np.sqrt(sizes / np.where(sizes > 1, sizes - 1, np.nan)) if self.units is None else 1
        return np.asarray(own * (unbiased / totals)[y.astype(np.intp)])

    def design_effects(self) -> tuple[Floats, dict[str, Floats]]:
        """At some thresholds, the weight that is worth one independent case to each rate of a classification."""
        thresholds, found = self.ranking.thresholds(_THRESHOLDS_FOR_DESIGN_EFFECTS), dict[str, list[float]]()
        thresholds = thresholds if len(thresholds) else np.array([0.5])
        for called in (self.chances >= threshold for threshold in thresholds):
            for name, among in {"sensitivity": self.y, "specificity": ~self.y, "ppv": called, "npv": ~called}.items():
                total, is_right = float(self.weights @ among), called == self.y
                rate = self.weights @ (is_right & among) / (total or 1)
                variance = self.covariance(((is_right - rate) * among)[None])[0, 0]
                # Clusters seldom make a rate more exact, though an estimate from a few of them often says so.
                least = (self.weights**2 / (1 if self.counts is None else self.counts)) @ among / (total or 1)
                effect = variance / (total * rate * (1 - rate)) if 1e-9 < rate < 1 - 1e-9 else 0.0
                found.setdefault(name, []).append(float(np.maximum(effect, least or 1)))
        return thresholds, {name: np.array(each) for name, each in found.items()}

"""How well probabilities tell events from non-events (discrimination) and match their rates (calibration)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from estimation.analysis.proportion import wilson_intervals
from estimation.analysis.term_tests import Test
from estimation.model.fitted import Fit, null_log_likelihood
from estimation.model.imputing.rubin import pool_one
from estimation.special import chdtrc, expit, ndtri
from estimation.values import Flags, Floats, Interval

_CURVE_POINTS, _MOST_STACKED = 400, 300_000
TIE = 1e-11  # equal rows can differ this much in their log-odds, as matrix products round by position


@dataclass(frozen=True)
class Confusion:
    threshold: float
    true_positives: float
    false_positives: float
    false_negatives: float
    true_negatives: float

    def pairs(self) -> dict[str, tuple[float, float]]:
        """For each rate, the cases that are called rightly and wrongly."""
        return {
            "sensitivity": (self.true_positives, self.false_negatives),
            "specificity": (self.true_negatives, self.false_positives),
            "ppv": (self.true_positives, self.false_positives),
            "npv": (self.true_negatives, self.false_negatives),
        }

    def rates(self) -> dict[str, float]:
        return {
            name: good / (good + bad) if good + bad > 1e-9 else np.nan for name, (good, bad) in self.pairs().items()
        }


@dataclass(frozen=True)
class Bins:
    """Observations grouped by their predicted probability."""

    sizes: Floats
    events: Floats
    expected: Floats
    variances: Floats

    @property
    def predicted(self) -> Floats:
        return self.expected / self.sizes

    @property
    def observed(self) -> Floats:
        return self.events / self.sizes

    @property
    def errors(self) -> Floats:
        """Of the observed rates, if the predictions are right."""
        return np.sqrt(self.variances) / self.sizes

    def observed_intervals(self, confidence: float) -> Floats:
        return wilson_intervals(self.events, self.sizes, confidence)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The distinct predicted probabilities in rising order, with the events and non-events at each."""

    chances: Floats
    events: Floats
    others: Floats

    @classmethod
    def of(cls, log_odds: Floats, y: Flags, weights: Floats | None) -> "Ranking":
        return next(cls.of_each(log_odds, y, [weights]))

    @classmethod
    def of_each(cls, log_odds: Floats, y: Flags, weightings: Sequence[Floats | None]) -> Iterator["Ranking"]:
        """One sort serves them all."""
        order = np.argsort(log_odds)
        rising, is_event = log_odds[order], y[order]
        is_start = np.ones(len(y), dtype=bool)
        np.greater(rising[1:] - rising[:-1], TIE, out=is_start[1:])
        starts = None if is_start.all() else np.flatnonzero(is_start)
        chances = expit(rising if starts is None else rising[starts])
        for weights in weightings:
            counts = np.ones(len(y)) if weights is None else weights[order]
            events = counts * is_event
            both = (events, counts - events)
            yield cls(chances, *(both if starts is None else (np.add.reduceat(each, starts) for each in both)))

    @cached_property
    def _below(self) -> Floats:
        """Rows: the events and the non-events below each probability, and last in all."""
        below = np.zeros((2, len(self.chances) + 1))
        np.cumsum(self.events, out=below[0, 1:])
        np.cumsum(self.others, out=below[1, 1:])
        return below

    @property
    def size(self) -> float:
        return float(self._below[:, -1].sum())

    @property
    def event_share(self) -> float:
        return float(self._below[0, -1] / self.size)

    @property
    def auc(self) -> float:
        events, others = self._below[:, -1]
        return float((self.events @ self._below[1, 1:] - self.events @ self.others / 2) / (events * others))

    @property
    def placements(self) -> Floats:
        """Rows: the share of the events, and of the non-events, below each probability. A tie counts a half."""
        return np.asarray((self._below[:, 1:] + self._below[:, :-1]) / 2 / self._below[:, -1:])

    @cached_property
    def auc_and_error(self) -> tuple[float, float]:
        """With the standard error of DeLong, DeLong and Clarke-Pearson (1988)."""
        auc, totals, places = self.auc, self._below[:, -1], self.placements
        if totals.min() < 2:
            return auc, np.nan
        squares = np.array([self.events @ (places[1] - auc) ** 2, self.others @ (1 - places[0] - auc) ** 2])
        return auc, float(np.sqrt((squares / (totals - 1) / totals).sum()))

    def rates_at(self, thresholds: Floats) -> Floats:
        """Rows: the share of the events, and of the non-events, at or above each threshold."""
        return np.asarray(1 - self._below[:, np.searchsorted(self.chances, thresholds)] / self._below[:, -1:])

    def thresholds(self, most: int) -> Floats:
        """Spread evenly over the cases, each half way between two neighbouring probabilities."""
        ends = self._below.sum(axis=0)[1:]
        places = np.unique(np.searchsorted(ends, np.arange(1, most + 1) / (most + 1) * ends[-1]))
        places = np.arange(len(ends) - 1) if len(ends) <= most else places[places < len(ends) - 1]
        return np.asarray((self.chances[places] + self.chances[places + 1]) / 2)

    def lowered(self, thresholds: Floats, optimism: Floats) -> "Ranking":
        """The same probabilities, with the outcomes moved until `rates_at` these thresholds are so much lower."""
        if not len(thresholds):
            return self
        between, counts = (self.chances[:-1] + self.chances[1:]) / 2, []
        places = np.r_[self.chances[0], thresholds, self.chances[-1]]
        for below, excess in zip(self._below, optimism, strict=True):
            moved = (below[1:-1] + below[-1] * np.interp(between, places, np.r_[0, excess, 0])).clip(0, below[-1])
            rising = (np.maximum.accumulate(moved) + np.minimum.accumulate(moved[::-1])[::-1]) / 2
            counts.append(np.diff(rising, prepend=0, append=below[-1]))
        return Ranking(self.chances, *counts)

    @cached_property
    def roc(self) -> Floats:
        """Rows: the false-positive and true-positive rates, at no more points than can be seen."""
        rates = 1 - self._below / self._below[:, -1:]
        travelled = 2 - rates.sum(axis=0)
        kept = np.searchsorted(travelled, np.linspace(0, 2, _CURVE_POINTS)).clip(1, len(travelled) - 1)
        return np.asarray(rates[::-1, np.union1d(kept - 1, kept)])

    @cached_property
    def brier(self) -> float:
        return float((self.events @ (1 - self.chances) ** 2 + self.others @ self.chances**2) / self.size)

    @cached_property
    def tjur(self) -> float:
        return float(np.average(self.chances, weights=self.events) - np.average(self.chances, weights=self.others))

    def confusion(self, threshold: float) -> Confusion:
        """A probability at or above the threshold predicts the event."""
        missed, cleared = self._below[:, np.searchsorted(self.chances, threshold)]
        return Confusion(threshold, self._below[0, -1] - missed, self._below[1, -1] - cleared, missed, cleared)

    def residual_bins(self, observations: int) -> Bins:
        return self.bins(int(np.clip(np.sqrt(observations), 4, 60)))

    def bins(self, count: int) -> Bins:
        """Cut at quantiles. Equal probabilities stay together, so there may be fewer bins."""
        ends = self._below.sum(axis=0)[1:]
        tops = np.searchsorted(ends, np.floor(np.arange(1, count) / count * (self.size - 1) + 1e-9), side="right")
        # As in R's cut, the lowest value belongs to the first interval and never makes a bin alone.
        starts = np.unique(np.r_[0, tops[tops > 0] + 1]) if len(ends) > count else np.arange(len(ends))
        sizes = self.events + self.others
        parts = (sizes, self.events, sizes * self.chances, sizes * self.chances * (1 - self.chances))
        sums = np.array([np.add.reduceat(part, starts[starts < len(ends)]) for part in parts])
        return Bins(*sums[:, sums[0] > 0])


@dataclass(frozen=True, eq=False)
class Accuracy:
    fit: Fit
    ranking: Ranking
    deciles: Bins
    residual_bins: Bins
    hosmer_lemeshow: Test | None
    mcfadden: float
    nagelkerke: float
    aucs: Floats  # rows: the AUC of each imputation, or of the one sample, and its standard error

    @property
    def auc(self) -> float:
        return float(self.aucs[0].mean())

    @property
    def has_bands(self) -> bool:
        """Whether the rates in groups of rows are binomial."""
        return self.fit.inference.offers("independent_checks") and not self.fit.pooling

    def auc_interval(self, confidence: float) -> Interval:
        margin = ndtri((1 + confidence) / 2) * self.aucs[1, 0]
        if self.fit.pooling:
            margin = pool_one(self.aucs[0], self.aucs[1], self.fit.pooling.complete_freedom, confidence)[2]
        low, high = np.clip(self.auc + margin * np.array([-1, 1]), 0, 1)
        return float(low), float(high)


def assess_accuracy(fit: Fit) -> Accuracy:
    fit.inference.require("ranking")
    sample = fit.sample
    null = np.nan if sample.groups or sample.model.prevalence else null_log_likelihood(sample)
    ranking, aucs = _rank(fit)
    _ = ranking.roc, ranking.brier, ranking.tjur  # here, not on the window's thread
    deciles, test = ranking.bins(10), None
    # The test needs independent rows, and more distinct probabilities than the model can match exactly.
    if (
        len(deciles.sizes) > 2
        and len(ranking.chances) > len(fit.beta)
        and fit.inference.offers("independent_checks")
        and not fit.pooling
    ):
        spread = np.maximum(deciles.expected * (1 - deciles.expected / deciles.sizes), 1e-300)
        chi2, df = float(((deciles.events - deciles.expected) ** 2 / spread).sum()), len(deciles.sizes) - 2
        test = Test(chi2, df, float(chdtrc(df, chi2)))
    size = sample.observations
    return Accuracy(
        fit=fit,
        ranking=ranking,
        deciles=deciles,
        residual_bins=ranking.residual_bins(size),
        hosmer_lemeshow=test,
        mcfadden=1 - fit.log_likelihood / null,
        nagelkerke=float(np.expm1(2 * (null - fit.log_likelihood) / size) / np.expm1(2 * null / size)),
        aucs=aucs,
    )


def _rank(fit: Fit) -> tuple[Ranking, Floats]:
    """Imputed sets are stacked, each with its share of a row's weight."""
    sample, aucs, stacked = fit.sample, [], list[Floats]()
    for member in fit.members():
        log_odds = member.row_log_odds()
        ranking = Ranking.of(log_odds, sample.y, sample.population_weights)
        aucs.append(ranking.auc_and_error)
        stacked += [log_odds] * (len(stacked) < max(2, _MOST_STACKED // len(log_odds)))
    if count := len(stacked) * bool(fit.pooling):
        weights = np.ones(len(sample.y)) if sample.population_weights is None else sample.population_weights
        ranking = Ranking.of(np.concatenate(stacked), np.tile(sample.y, count), np.tile(weights / count, count))
    return ranking, np.array(aucs).T

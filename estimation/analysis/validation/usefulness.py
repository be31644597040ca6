"""What acting on the probabilities would bring: gains and lift, and net benefit."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.checks.accuracy import Ranking
from estimation.values import Floats

_POINTS = 99
_CLEAR = 2.3  # standard errors, at the best of so many thresholds


def gains(ranking: Ranking) -> Floats:
    """Rows: the share of the cases that is taken, from the highest probability down, and of the events found."""
    false_rates, true_rates = ranking.roc[:, ::-1]
    return np.array([ranking.event_share * true_rates + (1 - ranking.event_share) * false_rates, true_rates])


@dataclass(frozen=True, eq=False)
class NetBenefit:
    """For each case: the events found, less the false alarms at the odds of the threshold (Vickers and Elkin 2006)."""

    thresholds: Floats
    model: Floats
    everyone: Floats

    @classmethod
    def of(cls, ranking: Ranking, thresholds: Floats) -> "NetBenefit":
        share, odds = ranking.event_share, thresholds / (1 - thresholds)
        found, alarms = ranking.rates_at(thresholds)
        return cls(thresholds, share * found - (1 - share) * alarms * odds, share - (1 - share) * odds)


def useful_range(ranking: Ranking, thresholds: Floats, cases: float) -> tuple[float, float] | None:
    """The thresholds over which the model beats acting on everyone and on no one, if anywhere it clearly does.

    `cases` is the number of independent ones that the ranking is worth.
    """
    found, (events, alarms), share = (
        NetBenefit.of(ranking, thresholds),
        ranking.rates_at(thresholds),
        ranking.event_share,
    )
    taken, odds = share * events + (1 - share) * alarms, thresholds / (1 - thresholds)
    leads = np.array([found.model, found.model - found.everyone])
    scores = (leads / np.sqrt(np.maximum([taken, 1 - taken], 1e-12) * odds / cases)).min(axis=0)
    if scores.max() < _CLEAR:
        return None
    best, worse = scores.argmax(), np.flatnonzero(leads.min(axis=0) <= 1e-9)
    first, last = worse[worse < best].max(initial=-1) + 1, worse[worse > best].min(initial=len(thresholds)) - 1
    return float(thresholds[first]), float(thresholds[last])


def decision_thresholds(ranking: Ranking) -> Floats:
    """Up to a round probability that few cases pass."""
    high = ranking.thresholds(50).max(initial=2 * ranking.event_share)
    top = next((top for top in (0.001, 0.01, 0.05, 0.1, 0.2, 0.5) if high <= top), 1.0)
    return np.asarray((top * np.arange(1, _POINTS + 1) / (_POINTS + 1)).round(10))

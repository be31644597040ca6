"""What acting on the probabilities would bring: gains and lift, and net benefit."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.checks.accuracy import Ranking
from estimation.values import Floats

_POINTS = 99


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

    def useful_range(self) -> tuple[float, float] | None:
        """The longest run of thresholds over which the model beats acting on everyone and on no one."""
        is_better = self.model > np.maximum(self.everyone, 0) + 1e-9
        starts, ends = np.flatnonzero(np.diff(is_better, prepend=False, append=False)).reshape(-1, 2).T
        if not len(starts):
            return None
        longest = (ends - starts).argmax()
        return float(self.thresholds[starts[longest]]), float(self.thresholds[ends[longest] - 1])


def decision_thresholds(ranking: Ranking) -> Floats:
    """Up to a round probability that few cases pass."""
    high = ranking.thresholds(50).max(initial=2 * ranking.event_share)
    top = next((top for top in (0.001, 0.01, 0.05, 0.1, 0.2, 0.5) if high <= top), 1.0)
    return np.asarray((top * np.arange(1, _POINTS + 1) / (_POINTS + 1)).round(10))

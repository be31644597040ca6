"""The exact coverage of a proportion's four intervals, by adding up binomial probabilities."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.proportion import binomial_intervals
from estimation.progress import checkpoint
from estimation.special import betainc
from estimation.values import Floats

_CHANCES = np.linspace(0, 1, 402)[1:-1]


@dataclass(frozen=True)
class ExactCoverage:
    rows: int
    confidence: float
    chances: Floats
    coverages: dict[str, Floats]


def exact_coverage(rows: int, confidence: float) -> ExactCoverage:
    """Each interval's ends rise with the count of events, so the counts that cover a chance form one run."""
    names = list(binomial_intervals(np.zeros(1), rows, confidence))
    # For each method, end and chance: the least count whose end is past the chance.
    low = np.full((len(names), 2, len(_CHANCES)), -1.0)
    high = np.full_like(low, rows + 1)
    while (open_ := high - low > 1).any():
        checkpoint()
        middle = ((low + high) // 2).clip(0, rows)
        counts, places = np.unique(middle, return_inverse=True)
        intervals = binomial_intervals(counts, rows, confidence)
        past = np.array(
            [[intervals[name][end, places[at, end]] > _CHANCES for end in (0, 1)] for at, name in enumerate(names)]
        )
        low, high = np.where(open_ & ~past, middle, low), np.where(open_ & past, middle, high)
    at_least = np.where(
        high > rows, 0, np.where(high <= 0, 1, betainc(high.clip(1), (rows - high + 1).clip(1), _CHANCES))
    )
    return ExactCoverage(rows, confidence, _CHANCES, dict(zip(names, at_least[:, 1] - at_least[:, 0], strict=True)))

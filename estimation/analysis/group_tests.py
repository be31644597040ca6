"""The classical tests and intervals for comparing groups of independent rows."""

import numpy as np

from estimation.analysis.proportion import wilson_intervals
from estimation.analysis.term_tests import Test
from estimation.special import chdtrc, fdtrc, gammaln, ndtri
from estimation.values import Floats, Indices, Interval

FEWEST_EXPECTED = 5
_SHUFFLES, _MOST_TO_SHUFFLE = 9999, 5_000_000


def pearson_test(cells: Floats) -> tuple[Test, float]:
    """Without a correction for continuity; and the least expected count."""
    cells = cells[cells.any(axis=1)][:, cells.any(axis=0)]
    if min(cells.shape) < 2:
        return Test(np.nan, 0, np.nan), 0.0
    expected = np.outer(cells.sum(axis=1), cells.sum(axis=0)) / cells.sum()
    chi2, df = float(((cells - expected) ** 2 / expected).sum()), (len(cells) - 1) * (cells.shape[1] - 1)
    return Test(chi2, df, float(chdtrc(df, chi2))), float(expected.min())


def fisher_p(cells: Floats) -> float:
    """Two-sided, of a 2 × 2 table: the chance of all tables that are no likelier."""
    (first, second), events, seen = cells.sum(axis=1), cells[:, 0].sum(), cells[0, 0]
    centre = first * events / (first + second)
    reach = min(3 * abs(seen - centre), 60 * np.sqrt(centre) + 1e3) + 40 * np.sqrt(centre) + 100  # the rest add nothing
    if reach > 2e7:  # the normal approximation is then right to the digits shown
        return pearson_test(cells)[0].p
    counts = np.append(
        np.arange(max(0, events - second, np.floor(centre - reach)), min(first, events, centre + reach) + 1e-9), seen
    )
    logs = -sum(gammaln(each + 1) for each in (counts, first - counts, events - counts, second - events + counts))
    chances = np.exp(logs - np.max(logs))
    return min(float(chances[:-1][chances[:-1] <= chances[-1] * (1 + 1e-7)].sum() / chances[:-1].sum()), 1.0)


def counts_p(cells: Floats) -> float:
    """Pearson's. With a small expected count, Fisher's or, in a larger table, Pearson's against shuffled tables."""
    (test, least), cells = pearson_test(cells), cells[cells.any(axis=1)][:, cells.any(axis=0)]
    if not test.df or least >= FEWEST_EXPECTED:
        return test.p
    if test.df == 1:
        return fisher_p(cells)
    if cells.sum() > _MOST_TO_SHUFFLE or cells.size > _MOST_TO_SHUFFLE // 2000:
        return np.nan
    from scipy.stats import random_table  # slow to import, and seldom needed

    rows, columns = cells.sum(axis=1).astype(int), cells.sum(axis=0).astype(int)
    count, expected = min(_SHUFFLES, _MOST_TO_SHUFFLE // cells.size), np.outer(rows, columns) / cells.sum()
    drawn = random_table(rows, columns, seed=1).rvs(count)
    return float((1 + (((drawn - expected) ** 2 / expected).sum(axis=(1, 2)) > test.chi2 - 1e-9).sum()) / (1 + count))


def _moments(values: Floats, groups: Indices, counts: Floats | None) -> tuple[Floats, Floats, Floats]:
    """The size, the mean and the sum of squares of each group that has rows."""
    groups, counts = np.unique(groups, return_inverse=True)[1], np.ones(len(values)) if counts is None else counts
    sizes = np.bincount(groups, counts).astype(float)
    means = np.bincount(groups, counts * values) / sizes
    return sizes, means, np.bincount(groups, counts * (values - means[groups]) ** 2).astype(float)


def welch_p(values: Floats, groups: Indices, counts: Floats | None) -> float:
    sizes, means, squares = _moments(values, groups, counts)
    if (count := len(sizes)) < 2 or not squares.all():
        return np.nan
    weights = sizes * (sizes - 1) / squares
    unequal = float(((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum()) / (count**2 - 1)
    between = weights @ (means - np.average(means, weights=weights)) ** 2 / (count - 1)
    return float(fdtrc(count - 1, 1 / (3 * unequal), between / (1 + 2 * (count - 2) * unequal)))


def rank_p(values: Floats, groups: Indices, counts: Floats | None) -> float:
    """Kruskal and Wallis's, with ties."""
    places = np.unique(values, return_inverse=True)[1]
    ties = np.bincount(places, counts)
    sizes, means, squares = _moments((np.cumsum(ties) - ties / 2)[places], groups, counts)
    if len(sizes) < 2 or len(ties) < 2:
        return np.nan
    between = sizes @ (means - np.average(means, weights=sizes)) ** 2
    return float(chdtrc(len(sizes) - 1, (sizes.sum() - 1) * between / (between + squares.sum())))


def newcombe_interval(own: Floats, base: Floats, confidence: float) -> Interval:
    """Of the difference of two proportions, each given as events and size."""
    events, sizes = np.array([own, base]).T
    (first, second), ends = events / sizes, wilson_intervals(events, sizes, confidence)
    low = first - second - np.hypot(first - ends[0, 0], ends[1, 1] - second)
    return float(low), float(first - second + np.hypot(ends[1, 0] - first, second - ends[0, 1]))


def koopman_interval(own: Floats, base: Floats, confidence: float) -> Interval:
    """Of their ratio, by bisection on its logarithm."""
    (events, size), (base_events, base_size) = own, base
    if not events + base_events:
        return 0.0, np.inf
    centre = np.clip(np.log(max(events, 1e-300) / size) - np.log(max(base_events, 1e-300) / base_size), -80, 80)
    inside, outside, critical = np.full(2, centre), np.array([-80.0, 80.0]), ndtri((1 + confidence) / 2) ** 2
    for _ in range(60):
        ratios = np.exp(middle := (inside + outside) / 2)
        linear, total = ratios * (size + base_events) + events + base_size, events + base_events
        chances = 2 * total / (linear + np.sqrt(np.maximum(linear**2 - 4 * ratios * (size + base_size) * total, 0)))
        chi2 = _misfit(events, size, ratios * chances) + _misfit(base_events, base_size, chances)
        inside, outside = np.where(chi2 <= critical, middle, inside), np.where(chi2 <= critical, outside, middle)
    return float(np.exp(inside[0])) if events else 0.0, float(np.exp(inside[1])) if base_events else np.inf


def _misfit(events: float, size: float, chances: Floats) -> Floats:
    chances = np.clip(chances, 1e-200, 1 - 1e-15)
    return np.asarray((events - size * chances) ** 2 / (size * chances * (1 - chances)))


def holm(p_values: Floats) -> Floats:
    """A test that could not be made does not count."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted

"""The classical tests of whether groups of independent rows differ."""

import numpy as np

from estimation.analysis.term_tests import Test
from estimation.special import chdtrc, fdtrc, gammaln
from estimation.values import Floats, Indices

_FEWEST_EXPECTED = 5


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
    """Pearson's, or Fisher's for a 2 × 2 table with a small expected count."""
    test, least = pearson_test(cells)
    is_small = test.df == 1 and least < _FEWEST_EXPECTED
    return fisher_p(cells[cells.any(axis=1)][:, cells.any(axis=0)]) if is_small else test.p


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

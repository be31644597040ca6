"""Whether events out of trials vary between rows more than the binomial distribution allows."""

from dataclasses import dataclass

import numpy as np

from estimation import special
from estimation.data.table import NumberColumn
from estimation.model.sample.sample import Sample
from estimation.values import Floats

_FEWEST_DF, _LEVEL = 10, 0.01


@dataclass(frozen=True)
class Dispersion:
    """Pearson's test over the rows of the file."""

    chi2: float
    df: int
    p: float

    @property
    def ratio(self) -> float:
        return self.chi2 / self.df

    @property
    def is_decisive(self) -> bool:
        """With fewer rows, robust errors are too unsteady to be used unasked."""
        return self.df >= _FEWEST_DF


def excess_dispersion(sample: Sample, log_odds: Floats, coefficients: int, level: float = _LEVEL) -> Dispersion | None:
    """The test, if it shows too much variation."""
    assert sample.rows is not None and sample.weights is not None
    rows, groups = np.unique(sample.rows, return_inverse=True)
    repeats = sample.table.column(sample.model.weights) if sample.model.weights else None
    count = int(repeats.values[rows].sum()) if isinstance(repeats, NumberColumn) else len(rows)
    df = count - coefficients
    if df < 1 or count == sample.observations:  # single trials cannot vary too much
        return None
    chances, others = special.expit(log_odds), special.expit(-log_odds)
    gaps = np.bincount(groups, sample.weights * np.where(sample.y, others, -chances))
    variances = np.bincount(groups, sample.weights * chances * others)
    chi2 = float(np.sum(gaps**2 / np.maximum(variances, 1e-300)))
    p = float(special.chdtrc(df, chi2))
    return Dispersion(chi2, df, p) if p < level else None

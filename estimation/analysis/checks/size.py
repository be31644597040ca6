"""How many observations a prediction model needs, by the criteria of Riley and others (2020)."""

from dataclasses import dataclass
from math import ceil, expm1, log

from estimation.model.design.encoding import Encoding
from estimation.model.fitted import Fit, null_log_likelihood

_CAUTIOUS_SHARE = 0.15  # of the greatest R², which Riley and others advise where nothing better is known


@dataclass(frozen=True)
class NeededSize:
    coefficients: int  # before any selection
    r2: float  # Cox and Snell's
    is_own_r2: bool
    for_shrinkage: int  # of no more than 10%
    for_optimism: int  # of no more than 0.05 in Nagelkerke's R²
    for_overall_risk: int  # within 0.05

    @property
    def observations(self) -> int:
        return max(self.for_shrinkage, self.for_optimism, self.for_overall_risk)


def riley_size(coefficients: int, share: float, r2: float | None) -> NeededSize:
    greatest = -expm1(2 * (share * log(share) + (1 - share) * log(1 - share)))
    used = _CAUTIOUS_SHARE * greatest if r2 is None else min(r2, 0.9 * greatest)

    def size(shrinkage: float) -> int:
        return ceil(coefficients / ((shrinkage - 1) * log(1 - used / shrinkage)))

    overall = ceil((1.96 / 0.05) ** 2 * share * (1 - share))
    return NeededSize(coefficients, used, r2 is not None, size(0.9), size(used / (used + 0.05 * greatest)), overall)


def needed_size(fit: Fit) -> NeededSize:
    """With the model's own R², less the share that its coefficients would explain by chance, if any is left."""
    sample, r2 = fit.sample, None
    count = len(Encoding(own.full.variables, own.full.terms)) - 1 if (own := sample.selection) else len(fit.slopes)
    if (
        fit.inference.offers("deviances")
        and (chi2 := 2 * (fit.log_likelihood - null_log_likelihood(sample))) > count + 1e-6
    ):
        r2 = -expm1(-chi2 / sample.observations) * (1 - count / chi2)
    return riley_size(count, sample.event_share, r2)

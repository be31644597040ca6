"""Each coefficient's interval and p-value, and the figures for the model as a whole."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.held import drops_at_zero
from estimation.analysis.profile import profile_intervals
from estimation.model.fit import Fit, null_log_likelihood
from estimation.special import chdtrc
from estimation.values import Floats


@dataclass(frozen=True, eq=False)
class Coefficients:
    fit: Fit
    confidence: float
    z: Floats
    wald: Floats
    p: Floats  # under Firth's method, from the penalised likelihood ratio
    chi2: Floats | None = None  # that ratio's statistic
    profile: Floats | None = None

    @property
    def intervals(self) -> Floats:
        """The ones to lead with."""
        return self.wald if self.profile is None else self.profile


@dataclass(frozen=True)
class FitStatistics:
    deviance: float
    null_deviance: float
    residual_df: int
    null_df: int
    aic: float  # NaN under Firth's method, which does not maximise the likelihood that they rest on
    bic: float


def wald_coefficients(fit: Fit, confidence: float) -> Coefficients:
    """What is known as soon as the fit is. Under Firth's method the p-values and intervals are yet to come."""
    z = fit.estimates / fit.standard_errors
    margins = fit.covariance.critical_value(confidence) * fit.standard_errors
    wald = fit.estimates[:, None] + np.outer(margins, [-1, 1])
    if fit.firth:
        return Coefficients(fit, confidence, z, wald, z * np.nan, z * np.nan, wald * np.nan)
    return Coefficients(fit, confidence, z, wald, fit.covariance.p_values(z))


def infer_coefficients(fit: Fit, confidence: float, profile: bool) -> Coefficients:
    first = wald_coefficients(fit, confidence)
    if not (profile or fit.firth):
        return first
    intervals, p, chi2 = profile_intervals(fit, fit.to_raw, confidence), first.p, None
    if fit.firth:
        chi2 = 2 * drops_at_zero(fit, fit.to_raw[:, None])
        p = chdtrc(1, chi2)
    return Coefficients(fit, confidence, first.z, first.wald, p, chi2, intervals)


def fit_statistics(fit: Fit) -> FitStatistics:
    count, size = len(fit.beta), fit.sample.observations
    deviance = -2 * fit.log_likelihood
    base = np.nan if fit.firth else deviance
    return FitStatistics(
        deviance=deviance,
        null_deviance=-2 * null_log_likelihood(fit.sample),
        residual_df=size - count,
        null_df=size - 1,
        aic=base + 2 * count,
        bic=base + count * float(np.log(size)),
    )

"""Each coefficient's interval and p-value, and the figures for the model as a whole."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from estimation.analysis.conditional import Conditional, conditionals
from estimation.analysis.likelihood.held import single_drops_at_zero
from estimation.analysis.likelihood.intervals import profile_intervals
from estimation.model.estimates import Estimates
from estimation.model.fitted import Fit, null_log_likelihood
from estimation.progress import current_monitor, quietly, report
from estimation.special import chdtrc
from estimation.values import Flags, Floats, Indices

_QUICK_WORK, _AT_A_TIME = 3e9, 16  # past these rows × coefficients³, the table fills in as its rows come


@dataclass(frozen=True, eq=False)
class Coefficients:
    """Each array has an entry for each of the fit's coefficients, and then for each conditional one."""

    fit: Estimates
    confidence: float
    conditionals: tuple[Conditional, ...]
    combinations: Floats
    estimates: Floats
    errors: Floats
    z: Floats
    wald: Floats
    p_wald: Floats
    profiled: Flags  # whether the interval and the p-value to show are those of the likelihood
    chi2: Floats  # the likelihood ratio's statistic; it and the next two are NaN until they are found
    p_profile: Floats
    profile: Floats

    @cached_property
    def intervals(self) -> Floats:
        return np.where(self.profiled[:, None], self.profile, self.wald)

    @cached_property
    def p(self) -> Floats:
        """From the same method as the interval, so that the two never disagree."""
        return np.where(self.profiled, self.p_profile, self.p_wald)

    @property
    def all_profiled(self) -> bool:
        return bool(self.profiled.all())


@dataclass(frozen=True)
class FitStatistics:
    deviance: float
    null_deviance: float
    residual_df: int
    null_df: int
    aic: float  # NaN under a penalty, as the likelihood that it rests on is then not maximised
    bic: float


def wald_intervals(estimates: Floats, errors: Floats, critical: float) -> Floats:
    return np.stack([estimates - critical * errors, estimates + critical * errors], axis=-1)


def needs_profile(fit: Estimates, values: Floats) -> Flags:
    """Which of these values of the fit have no use for Wald's interval, and can have the likelihood's."""
    if not fit.inference.offers("wald_intervals"):
        return np.ones(len(values), dtype=bool)
    return np.asarray(~np.isfinite(values) & fit.inference.offers("profiles"))


def wald_coefficients(fit: Estimates, confidence: float, only: tuple[Conditional, ...] | None = None) -> Coefficients:
    """What is known as soon as the fit is."""
    conditional = conditionals(fit) if only is None else only
    combinations = np.vstack([fit.to_raw, *(each.combination for each in conditional)])
    estimates, errors = fit.value_of(combinations), fit.error_of(combinations)
    z, wald = estimates / errors, wald_intervals(estimates, fit.margin_of(combinations, confidence), 1)
    profiled = needs_profile(fit, estimates)
    p, blank = fit.p_of(combinations), np.full(len(z), np.nan)
    return Coefficients(
        fit, confidence, conditional, combinations, estimates, errors, z, wald, p, profiled, blank, blank, wald * np.nan
    )


def infer_coefficients(
    fit: Fit, confidence: float, profile: bool, only: tuple[Conditional, ...] | None = None
) -> Coefficients:
    """With `only`, those are the conditional values, and nothing else is profiled."""
    first = wald_coefficients(fit, confidence, only)
    profiled = first.profiled | fit.inference.uses_profiles(profile)
    profiled[: 0 if only is None else len(fit.beta)] = False
    if not profiled.any():
        return first
    intervals, chi2 = first.profile.copy(), first.chi2.copy()

    def find(rows: Flags | Indices) -> Coefficients:
        """Gives all that is known so far."""
        intervals[rows] = profile_intervals(fit, first.combinations[rows], confidence)
        chi2[rows] = 2 * single_drops_at_zero(fit, first.combinations[rows])
        return replace(first, profiled=profiled, chi2=chi2.copy(), p_profile=chdtrc(1, chi2), profile=intervals.copy())

    if profiled.sum() <= 2 * _AT_A_TIME or len(fit.sample.y) * len(fit.beta) ** 3 <= _QUICK_WORK:
        return find(profiled)
    return _in_parts(find, profiled, [*fit.names, *(fit.names[each.place] for each in first.conditionals)])


def _in_parts(find: Callable[[Indices], Coefficients], wanted: Flags, names: list[str]) -> Coefficients:
    """A few rows at a time, those in view first."""
    monitor, waiting = current_monitor(), wanted.copy()
    while True:
        report("Finding profile intervals", 1 - waiting.sum() / wanted.sum())
        in_view = np.isin(names, list(monitor.in_view())) & waiting
        rows = np.flatnonzero(in_view if in_view.any() else waiting)[:_AT_A_TIME]
        with quietly():
            found = find(rows)
        waiting[rows] = False
        if not waiting.any():
            return found
        monitor.preview(partial(replace, found))


def fit_statistics(fit: Fit) -> FitStatistics:
    count, size = len(fit.beta), fit.sample.observations
    deviance = -2 * fit.log_likelihood
    base = np.nan if fit.inference.tests == "penalised" or fit.sample.survey else deviance
    return FitStatistics(
        deviance=deviance,
        null_deviance=np.nan if fit.sample.groups or fit.pooling else -2 * null_log_likelihood(fit.sample),
        residual_df=size - count,
        null_df=size - 1,
        aic=base + 2 * count,
        bic=base + count * float(np.log(size)),
    )

"""A single proportion, in closed form, with four intervals."""

from dataclasses import dataclass

import numpy as np

from estimation import special
from estimation.analysis.profile_curve import ProfileCurve
from estimation.model.fit import fit_model, has_both_outcomes
from estimation.model.sample.sample import Sample
from estimation.values import Floats, Interval


@dataclass(frozen=True, eq=False)
class Proportion:
    sample: Sample
    confidence: float
    estimate: float
    se: float
    intervals: dict[str, Interval]  # the one to lead with comes first


def log_likelihood(events: Floats | float, size: Floats | float, chance: Floats | float) -> Floats:
    return np.asarray(special.xlogy(events, chance) + special.xlog1py(size - events, -chance))


def wilson_intervals(events: Floats, size: Floats | float, confidence: float) -> Floats:
    """The lower ends and the upper ends."""
    z, share = special.ndtri((1 + confidence) / 2), events / size
    margin = z * np.sqrt(share * (1 - share) / size + (z / (2 * size)) ** 2)
    ends = (share + z * z / (2 * size) + np.array([-margin, margin])) / (1 + z * z / size)
    return np.where([events == 0, events == size], share, ends)


def wilson_interval(events: float, size: float, confidence: float) -> Interval:
    low, high = wilson_intervals(np.array([events]), size, confidence)[:, 0].tolist()
    return low, high


def binomial_intervals(events: Floats, size: Floats | float, confidence: float) -> dict[str, Floats]:
    """For each method, the lower ends and the upper ends at these counts of events."""
    tail = (1 - confidence) / 2
    z, share = -special.ndtri(tail), events / size
    sides = np.array([[-1.0], [1.0]])
    variance = share * (1 - share) / size
    exact = [
        special.betaincinv(events, size - events + 1, tail),
        special.betainccinv(events + 1, size - events, tail),
    ]
    # Bisection between the estimate and each end of the scale.
    cutoff = log_likelihood(events, size, share) - z * z / 2
    inside, outside = share + 0 * sides, 0 * share + (sides + 1) / 2
    for _ in range(100):
        middle = (inside + outside) / 2
        within = log_likelihood(events, size, middle) >= cutoff
        inside, outside = np.where(within, middle, inside), np.where(within, outside, middle)
    at_edge = np.array([events == 0, events == size])
    return {
        "wilson": wilson_intervals(events, size, confidence),
        "wald": share + sides * z * np.sqrt(variance),
        "profile": inside,
        "exact": np.where(at_edge, share, exact),
    }


def estimate_proportion(sample: Sample, confidence: float) -> Proportion:
    share = sample.events / sample.observations
    may_be_robust = sample.model.asks_robust or (sample.model.trials is not None and has_both_outcomes(sample))
    fit = fit_model(sample) if may_be_robust else None
    if fit is None or fit.inference.offers("profiles"):
        found = binomial_intervals(np.array([float(sample.events)]), sample.observations, confidence)
        intervals = {name: (float(ends[0, 0]), float(ends[1, 0])) for name, ends in found.items()}
        return Proportion(sample, confidence, share, (share * (1 - share) / sample.observations) ** 0.5, intervals)
    # The binomial intervals assume independent rows, which robust errors are chosen to avoid.
    (log_odds,), (error,) = fit.estimates, fit.standard_errors
    margins = fit.inference.critical_value(confidence) * error * np.array([-1, 1])
    logit, wald = special.expit(log_odds + margins), share + share * (1 - share) * margins
    error = share * (1 - share) * float(error)
    return Proportion(sample, confidence, share, error, {"logit": (logit[0], logit[1]), "wald": (wald[0], wald[1])})


def likelihood_curve(proportion: Proportion) -> ProfileCurve:
    sample, share = proportion.sample, proportion.estimate
    events, size = float(sample.events), sample.observations
    widest = 1 - (1 - proportion.confidence) / 100
    low, high = binomial_intervals(np.array([events]), size, widest)["profile"][:, 0]
    chances = np.linspace(low, high, 301)
    profile = log_likelihood(events, size, chances) - log_likelihood(events, size, share)
    quadratic = -(((chances - share) / proportion.se) ** 2) / 2 if has_both_outcomes(sample) else None
    cutoff = -float(special.ndtri((1 + proportion.confidence) / 2) ** 2) / 2
    interval = proportion.intervals.get("profile", (np.nan, np.nan))
    return ProfileCurve("Proportion", chances, profile, quadratic, share, cutoff, interval)

"""A single proportion, in closed form, with four intervals."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from estimation import special
from estimation.analysis.profile_curve import ProfileCurve
from estimation.model.fit import fit_model
from estimation.model.fitted import has_both_outcomes
from estimation.model.inference import LIKELIHOOD, PENALISED, chosen_inference
from estimation.model.sample.sample import Sample
from estimation.values import Floats, Interval


@dataclass(frozen=True, eq=False)
class Proportion:
    sample: Sample
    confidence: float
    estimate: float
    se: float
    intervals: dict[str, Interval]  # the one to lead with comes first

    @property
    def design_effect(self) -> float:
        """The variance over that of a simple random sample of as many observations, drawn with replacement."""
        return self.se**2 * (self.sample.observations - 1) / (self.estimate * (1 - self.estimate))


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
    share, size = sample.event_share, sample.observations
    is_plain = chosen_inference(replace(sample.model, impute=None)) in (LIKELIHOOD, PENALISED)
    fit = None if is_plain and (sample.model.trials is None or not has_both_outcomes(sample)) else fit_model(sample)
    if fit is None or fit.inference.offers("deviances"):
        found = binomial_intervals(np.array([float(sample.events)]), size, confidence)
        intervals = {name: (float(ends[0, 0]), float(ends[1, 0])) for name, ends in found.items()}
        return Proportion(sample, confidence, share, (share * (1 - share) / size) ** 0.5, intervals)
    # The binomial intervals assume independent rows.
    log_odds, gradient = fit.log_odds_of(fit.to_raw[0])
    share, error = float(special.expit(log_odds)), float(fit.error_of(gradient))
    margins = fit.inference.critical_value(confidence) * error * np.array([-1, 1])
    logit, wald = special.expit(log_odds + margins), share + share * (1 - share) * margins
    error *= share * (1 - share)
    return Proportion(sample, confidence, share, error, {"logit": (logit[0], logit[1]), "wald": (wald[0], wald[1])})


def overall_proportion(sample: Sample, confidence: float) -> Proportion:
    """In the rows of a model with predictors."""
    return estimate_proportion(sample.with_terms(()), confidence)


def likelihood_curve(proportion: Proportion) -> ProfileCurve:
    sample, share = proportion.sample, proportion.estimate
    size = sample.observations
    events = share * size if "logit" in proportion.intervals else float(sample.events)
    widest = 1 - (1 - proportion.confidence) / 100
    low, high = binomial_intervals(np.array([events]), size, widest)["profile"][:, 0]
    chances = np.linspace(low, high, 301)
    profile = log_likelihood(events, size, chances) - log_likelihood(events, size, share)
    quadratic = -(((chances - share) / proportion.se) ** 2) / 2 if has_both_outcomes(sample) else None
    cutoff = -float(special.ndtri((1 + proportion.confidence) / 2) ** 2) / 2
    interval = proportion.intervals.get("profile", (np.nan, np.nan))
    return ProfileCurve("Proportion", chances, profile, quadratic, share, cutoff, interval)

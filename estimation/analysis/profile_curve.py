"""The profile likelihood of one coefficient."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.likelihood.held import Peak, drops_on_retreat, held_maxima, split_directions
from estimation.analysis.likelihood.intervals import profile_intervals
from estimation.analysis.likelihood.unbounded import retreats
from estimation.errors import InputError
from estimation.model.design.encoding import SPREAD
from estimation.model.fitted import Fit
from estimation.special import ndtri
from estimation.values import Floats, Interval

_CURVE_POINTS = 41


@dataclass(frozen=True)
class ProfileCurve:
    """A log-likelihood in one quantity, less its maximum, beside its quadratic approximation."""

    name: str
    values: Floats
    profile: Floats
    quadratic: Floats | None
    estimate: float
    cutoff: float  # the height at which the interval ends
    interval: Interval


def profile_curve(fit: Fit, name: str, confidence: float) -> ProfileCurve:
    combination = fit.to_raw[[fit.place(name)]]
    estimate, critical = float(fit.estimates[fit.place(name)]), float(ndtri((1 + confidence) / 2))
    low, high = profile_intervals(fit, combination, confidence)[0]
    if not np.isfinite(estimate):
        return _one_sided_curve(fit, name, (low, high), -(critical**2) / 2)
    peak = Peak.of(fit)
    directions = split_directions(peak, combination[None])
    error = directions.triangle[0, 0, 0]
    distances = 1.4 * np.linspace(
        np.fmin((low - estimate) / error, -critical),
        np.clip(np.nan_to_num((high - estimate) / error), critical, 100),
        _CURVE_POINTS,
    )
    if name == SPREAD:
        distances = np.linspace(max(distances[0], -estimate / error), distances[-1], _CURVE_POINTS)
    starts = fit.beta + np.outer(distances, directions.held[0, :, 0])
    drops = peak.in_batches(
        "Profiling", len(starts), lambda batch: held_maxima(peak, starts[batch], directions.free).drops
    )
    values, quadratic = estimate + error * distances, -(distances**2) / 2
    return ProfileCurve(name, values, -drops, quadratic, estimate, -(critical**2) / 2, (low, high))


def _one_sided_curve(fit: Fit, name: str, interval: Interval, cutoff: float) -> ProfileCurve:
    place = fit.place(name)
    (retreat,), bound = retreats(fit, fit.to_raw[[place]]), min(interval, key=abs)
    if retreat is None or not np.isfinite(bound):
        raise InputError("The data set no bound on this coefficient, so its likelihood is flat.")
    values = np.sort(bound + retreat.rate * np.linspace(-6, 1.5, _CURVE_POINTS))
    drops = drops_on_retreat(fit, [retreat] * len(values), (values - retreat.value) / retreat.rate)
    return ProfileCurve(name, values, -drops, None, float(fit.estimates[place]), cutoff, interval)

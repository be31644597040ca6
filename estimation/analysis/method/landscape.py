"""The log-likelihood over one or two quantities, exact at whatever point is asked for."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from estimation import special
from estimation.analysis.likelihood.held import Peak, held_maxima
from estimation.analysis.likelihood.plane import SurfaceKind, plane_directions
from estimation.analysis.proportion import Proportion, log_likelihood
from estimation.errors import InputError
from estimation.model.fitted import Fit
from estimation.progress import checkpoint
from estimation.values import Floats

_NEAREST_TO_AN_END = 1e-12


@dataclass(frozen=True, eq=False)
class Trial:
    place: Floats  # on the axes
    drop: float  # below the peak
    beta: Floats  # all the coefficients there, on the fitted columns


class Landscape(ABC):
    peak: Floats
    errors: Floats  # along each axis, by the curvature alone

    @abstractmethod
    def at(self, place: Floats) -> Trial: ...


class ChanceLandscape(Landscape):
    """Over the chance of a single proportion."""

    def __init__(self, found: Proportion) -> None:
        self._counts = float(found.sample.events), float(found.sample.observations)
        self.peak = np.array([found.estimate])
        self.errors = np.sqrt(self.peak * (1 - self.peak) / self._counts[1])
        self.maximum = float(log_likelihood(*self._counts, found.estimate))

    def at(self, place: Floats) -> Trial:
        chance = np.clip(place, _NEAREST_TO_AN_END, 1 - _NEAREST_TO_AN_END)
        return Trial(chance, self.maximum - log_likelihood(*self._counts, chance).item(), special.logit(chance))


class CoefficientLandscape(Landscape):
    """Over one or two coefficients, in the user's units. As on the surface, the others are refitted or left."""

    def __init__(self, fit: Fit, places: list[int], kind: SurfaceKind = "profile") -> None:
        self._fit, self._peak = fit, Peak.of(fit)
        along, self._free, triangle = plane_directions(fit, places, kind)
        self.peak, self.errors = fit.estimates[places], np.linalg.norm(triangle, axis=1)
        self._along = np.linalg.solve(triangle.T, along.T).T  # how the coefficients move with each axis

    def at(self, place: Floats) -> Trial:
        checkpoint()
        start = self._fit.beta + self._along @ (place - self.peak)
        found = held_maxima(self._peak, start[None], self._free[None], "local")
        if not np.isfinite(found.drops[0]):
            raise InputError("So far from the peak, the likelihood is too small to work with. Try a nearer point.")
        return Trial(place, max(float(found.drops[0]), 0.0), found.betas[0])

    def slopes(self, trial: Trial) -> tuple[Floats, Floats]:
        """The gradient along the axes, and the curvature that is left once the other coefficients have followed."""
        _, scores, curvatures = self._fit.objective.evaluate(trial.beta[None], curvature=True)
        assert curvatures is not None
        along, free, whole = self._along, self._free, curvatures[0]
        shared = free.T @ whole @ along
        followed = shared.T @ np.linalg.pinv(free.T @ whole @ free, hermitian=True) @ shared
        return scores[0] @ along, along.T @ whole @ along - followed

"""The log-likelihood over two coefficients, with the others re-fitted (profile) or left as they are (slice)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from estimation.analysis.likelihood.intervals import intervals_around
from estimation.analysis.likelihood.plane import Plane, SurfaceKind
from estimation.errors import InputError
from estimation.model.design.encoding import INTERCEPT, SPREAD
from estimation.model.fitted import Fit
from estimation.values import Choice, Floats, Interval

_SPAN = 3.5  # standard errors on each side of the estimate


_MOST_WIDENINGS = 6
_PICTURE_SIDE = 161
_QUICK_PROFILE_WORK = 3e7


class SurfaceChoice(Choice, frozen=True):
    x: str | None = None
    y: str | None = None
    kind: SurfaceKind = "profile"
    x_range: Interval | None = None
    y_range: Interval | None = None
    points: Annotated[int, Meta(ge=2, le=1001)] | None = None


@dataclass(frozen=True, eq=False)
class Surface:
    fit: Fit
    kind: SurfaceKind
    places: tuple[int, int]
    x: Floats
    y: Floats
    drops: Floats  # below the maximum, at x[i], y[j]
    root: Floats  # of the two coefficients' covariance, as the Wald ellipse shows it

    @property
    def names(self) -> tuple[str, str]:
        return self.fit.names[self.places[0]], self.fit.names[self.places[1]]

    @property
    def maximum(self) -> float:
        return self.fit.maximum

    def project(self, betas: Floats) -> Floats:
        """Where coefficient vectors fall on the two axes."""
        places = betas @ self.fit.to_raw[list(self.places)].T
        return np.where([name == SPREAD for name in self.names], np.abs(places), places)

    def wald_ellipse(self, confidence: float) -> Floats:
        angles = np.linspace(0, 2 * np.pi, 181)
        circle = np.sqrt(self.fit.inference.squared_radius(confidence)) * np.column_stack(
            [np.cos(angles), np.sin(angles)]
        )
        return np.asarray(self.project(self.fit.beta) + circle @ self.root.T)


def region_depth(confidence: float) -> float:
    """How far below the maximum a likelihood-ratio region ends: half of χ² on two degrees of freedom."""
    return -float(np.log1p(-confidence))


def profile_axis(fit: Fit, chosen: str | None) -> str | None:
    """The coefficient whose profile stands in for the surface: the one chosen, or one for want of a surface."""
    if not fit.inference.offers("profiles"):
        return None
    return chosen if chosen in fit.names else fit.names[-1] if len(fit.finite_names) < 2 else None


def surface_axes(fit: Fit, choice: SurfaceChoice) -> tuple[str, str]:
    """The chosen coefficients that the fit has; in place of any other, the first slopes."""
    names = fit.finite_names
    if len(names) < 2:
        raise InputError("A likelihood surface needs two finite coefficients, and this model has fewer.")
    defaults = (
        names
        if len(names) == 2
        else sorted(
            (name for name in names if name != INTERCEPT),
            key=lambda name: fit.coefficients[fit.place(name)].term != (fit.outline.main,),
        )[:2]
    )
    x = choice.x if choice.x in names else next(name for name in defaults if name != choice.y)
    y = choice.y if choice.y in names and choice.y != x else next(name for name in defaults if name != x)
    return x, y


def likelihood_surface(fit: Fit, choice: SurfaceChoice, confidence: float) -> Surface:
    names = surface_axes(fit, choice)
    places = [fit.place(name) for name in names]
    plane, ranges = Plane(fit, places, choice.kind), _chosen_ranges(choice, names)
    root = plane.triangle
    if not fit.inference.offers("profiles"):
        root = np.linalg.qr((fit.to_raw[places] @ fit.root).T).R.T
    spans, depth = _first_spans(fit, places, plane, root, confidence), region_depth(max(confidence, 0.99))
    count = choice.points or _PICTURE_SIDE
    side_to_fit = choice.points or plane.affordable_side(_PICTURE_SIDE)
    for _ in range(_MOST_WIDENINGS + 1):
        ends = [
            own or estimate + span for own, estimate, span in zip(ranges, fit.estimates[places], spans, strict=True)
        ]
        ends = [np.maximum(own, [0, 1e-3]) if name == SPREAD else own for name, own in zip(names, ends, strict=True)]
        x, y, drops = _tabulate(plane, ends, count, side_to_fit)
        count = len(x)
        # A skewed likelihood reaches further on one side than its standard error says.
        cut = np.array([drops[[0, -1]].min(axis=1), drops[:, [0, -1]].min(axis=0)]) < depth
        cut[[each is not None for each in ranges]] = False
        cut[:, 0] &= [name != SPREAD or axis[0] > 0 for name, axis in zip(names, (x, y), strict=True)]
        if not cut.any():
            break
        spans[cut] *= 1.6
    return Surface(fit, choice.kind, (places[0], places[1]), x, y, drops, root)


def _chosen_ranges(choice: SurfaceChoice, names: tuple[str, str]) -> list[Interval | None]:
    """Ranges belong to the axes that they were chosen for."""
    if (choice.x or names[0], choice.y or names[1]) != names:
        return [None, None]
    if any(each and not each[0] < each[1] for each in (choice.x_range, choice.y_range)):
        raise InputError("A range of the surface must go from a lower value to a higher one.")
    return [choice.x_range, choice.y_range]


def _first_spans(fit: Fit, places: list[int], plane: Plane, root: Floats, confidence: float) -> Floats:
    """How far each axis reaches below and above the estimate."""
    errors = np.maximum(np.linalg.norm(root, axis=1), plane.errors)
    spans = np.outer(max(_SPAN, 1.4 * fit.inference.critical_value(confidence)) * errors, [-1, 1])
    # Penalised likelihoods are skewed, and dear to map twice.
    if plane.has_several_peaks and plane.peak.work < _QUICK_PROFILE_WORK:
        reaches = intervals_around(plane.peak, fit.to_raw[places], 0.999) - fit.estimates[places][:, None]
        spans = np.fmax(np.abs(spans), np.abs(reaches)) * [-1, 1]
    return spans


def _tabulate(
    plane: Plane, ends: Sequence[Interval | Floats], count: int, side_to_fit: int
) -> tuple[Floats, Floats, Floats]:
    """On a coarser grid if the surface has creases, as every point must then be fitted."""
    x, y = (np.linspace(low, high, count) for low, high in ends)
    drops = plane.drops(x, y, side_to_fit)
    return _tabulate(plane, ends, side_to_fit, side_to_fit) if drops is None else (x, y, drops)

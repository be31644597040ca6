"""The log-likelihood over two coefficients, with the others re-fitted (profile) or left as they are (slice)."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from estimation.analysis.likelihood.held import Peak, held_maxima, split_directions
from estimation.analysis.likelihood.interpolation import tabulate_bowl
from estimation.analysis.likelihood.intervals import intervals_around
from estimation.analysis.likelihood.rugged import highest_peaks
from estimation.errors import InputError
from estimation.model.design.encoding import INTERCEPT
from estimation.model.fit import Fit
from estimation.special import fdtri
from estimation.values import Choice, Floats, Interval

_SPAN = 3.5  # standard errors on each side of the estimate


_PICTURE_SIDE = 161
_QUICK_PROFILE_WORK = 3e7


class SurfaceChoice(Choice, frozen=True):
    x: str | None = None
    y: str | None = None
    kind: Literal["profile", "slice"] = "profile"
    x_range: Interval | None = None
    y_range: Interval | None = None
    points: Annotated[int, Meta(ge=2, le=1001)] | None = None


@dataclass(frozen=True, eq=False)
class Surface:
    fit: Fit
    kind: Literal["profile", "slice"]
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
        """Under Firth's method it includes the penalty, with the information taken in the user's units."""
        shift = np.log(np.abs(self.fit.to_raw.diagonal())).sum() if self.fit.firth else 0.0
        return float(self.fit.point.value - shift)

    def project(self, betas: Floats) -> Floats:
        """Where coefficient vectors fall on the two axes."""
        return np.asarray(betas @ self.fit.to_raw[list(self.places)].T)

    def wald_ellipse(self, confidence: float) -> Floats:
        freedom = self.fit.covariance.degrees_of_freedom
        squared = 2 * (region_depth(confidence) if freedom is None else fdtri(2, freedom, confidence))
        angles = np.linspace(0, 2 * np.pi, 181)
        circle = np.sqrt(squared) * np.column_stack([np.cos(angles), np.sin(angles)])
        return np.asarray(self.project(self.fit.beta) + circle @ self.root.T)


def region_depth(confidence: float) -> float:
    """How far below the maximum a likelihood-ratio region ends: half of χ² on two degrees of freedom."""
    return -float(np.log1p(-confidence))


def profile_axis(fit: Fit, chosen: str | None) -> str | None:
    """The coefficient whose profile stands in for the surface: the one chosen, or one for want of a surface."""
    if chosen in fit.names and not fit.is_robust:
        return chosen
    return fit.names[-1] if len(fit.finite_names) < 2 and not fit.is_robust else None


def surface_axes(fit: Fit, choice: SurfaceChoice) -> tuple[str, str]:
    """The chosen coefficients that the fit has; in place of any other, the first slopes."""
    names = fit.finite_names
    if len(names) < 2:
        raise InputError("A likelihood surface needs two finite coefficients, and this model has fewer.")
    defaults = names if len(names) == 2 else [name for name in names if name != INTERCEPT][:2]
    x = choice.x if choice.x in names else next(name for name in defaults if name != choice.y)
    y = choice.y if choice.y in names and choice.y != x else next(name for name in defaults if name != x)
    return x, y


def likelihood_surface(fit: Fit, choice: SurfaceChoice, confidence: float) -> Surface:
    names, peak = surface_axes(fit, choice), Peak.of(fit)
    places = [fit.place(name) for name in names]
    along, free, triangle = _plane(fit, places, choice.kind)
    root = triangle
    if fit.is_robust:
        root = np.linalg.qr((fit.to_raw[places] @ fit.covariance.root).T).R.T
    errors = np.linalg.norm(triangle, axis=1)
    # A narrow diagonal ridge is tabulated along and across itself.
    frame = triangle if triangle[1, 1] < 0.7 * errors[1] else np.diag(errors)
    along = along @ np.linalg.solve(triangle, frame)

    def exact(points: Floats) -> Floats:
        def of_batch(batch: slice) -> Floats:
            betas = fit.beta + points[batch] @ along.T
            if free.shape[-1]:
                return held_maxima(peak, betas, free[None], "rough").drops
            return fit.point.value - fit.objective.values(betas)

        return peak.in_batches("Mapping the likelihood", len(points), of_batch)

    # Ranges belong to the axes that they were chosen for.
    same_axes = (choice.x or names[0], choice.y or names[1]) == names
    ranges = [choice.x_range, choice.y_range] if same_axes else [None, None]
    if any(each and not each[0] < each[1] for each in ranges):
        raise InputError("A range of the surface must go from a lower value to a higher one.")
    wider = np.maximum(np.linalg.norm(root, axis=1), errors)
    spans = np.outer(max(_SPAN, 1.4 * fit.covariance.critical_value(confidence)) * wider, [-1, 1])
    estimates, depth = fit.estimates[places], region_depth(max(confidence, 0.99))
    count, coarse = choice.points or _PICTURE_SIDE, choice.points or _affordable_side(fit, bool(free.shape[-1]))
    has_peaks = fit.firth and bool(free.shape[-1])
    if has_peaks and peak.work < _QUICK_PROFILE_WORK:  # penalised likelihoods are skewed, and dear to map twice
        reaches = intervals_around(peak, fit.to_raw[places], 0.999) - estimates[:, None]
        spans = np.fmax(np.abs(spans), np.abs(reaches)) * [-1, 1]
    for is_last in [False] * 6 + [True]:
        ends = [each or estimate + span for each, estimate, span in zip(ranges, estimates, spans, strict=True)]
        x, y = (np.linspace(low, high, count) for low, high in ends)
        offsets = np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1).reshape(-1, 2) - estimates
        across = offsets[:, 0] / frame[0, 0]
        points = np.column_stack([across, (offsets[:, 1] - frame[1, 0] * across) / frame[1, 1]])
        drops, doubtful = tabulate_bowl(exact, points, coarse**2)
        if doubtful.any() and count > coarse and not is_last:
            count = coarse  # the surface has creases, so every point must be fitted
            continue
        if doubtful.any() and has_peaks:
            drops[doubtful] = highest_peaks(peak, fit.beta + points @ along.T, free, doubtful)
        elif doubtful.any():
            drops[doubtful] = exact(points[doubtful])
        drops = np.clip(drops, 0, 1e3).reshape(count, count)
        # A skewed likelihood reaches further on one side than its standard error says.
        cut = np.array([drops[[0, -1]].min(axis=1), drops[:, [0, -1]].min(axis=0)]) < depth
        cut[[each is not None for each in ranges]] = False
        if not cut.any():
            break
        spans[cut] *= 1.6
    return Surface(fit, choice.kind, (places[0], places[1]), x, y, drops, root)


def _affordable_side(fit: Fit, is_refitted: bool) -> int:
    """The side of a grid whose points can all be fitted in about a second."""
    work = (len(fit.sample.y) * (len(fit.beta) ** 2 if is_refitted or fit.firth else 1) + 2000) * (
        10 if fit.firth else 1
    )
    return int(np.clip(np.sqrt(1.5e9 / work), 36, 61 if fit.firth and is_refitted else _PICTURE_SIDE))


def _plane(fit: Fit, places: list[int], kind: str) -> tuple[Floats, Floats, Floats]:
    """At β̂ + along·u the two coefficients have moved by triangle·u, and about |u|²/2 is lost."""
    if kind == "profile":
        directions = split_directions(Peak.of(fit), fit.to_raw[places][None])
        return directions.held[0], directions.free[0], directions.triangle[0]
    axes = np.linalg.solve(fit.to_raw, np.eye(len(fit.beta))[:, places])
    curvature_root = np.linalg.qr(np.linalg.solve(fit.completed_root(1e12), axes)[:, ::-1]).R[::-1, ::-1]
    (a, _), (b, c) = curvature_root * np.sign(curvature_root.diagonal())[:, None]
    triangle = np.array([[1 / a, 0], [-b / (a * c), 1 / c]])
    return axes @ triangle, np.zeros((len(fit.beta), 0)), triangle

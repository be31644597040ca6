"""The log-likelihood over two coefficients, tabulated on a grid by the cheapest route that is accurate."""

from typing import Literal

import numpy as np

from estimation.analysis.likelihood.held import Peak, held_maxima, split_directions
from estimation.analysis.likelihood.interpolation import tabulate_bowl
from estimation.analysis.likelihood.rugged import highest_peaks
from estimation.model.fitted import Fit
from estimation.values import Floats

SurfaceKind = Literal["profile", "slice"]

_DEEPEST = 1e3
_WORK_A_SECOND = 1.5e9
_FEWEST_POINTS, _MOST_RUGGED_POINTS = 36, 61
_POINTS_WITH_A_SPREAD = 19


class Plane:
    def __init__(self, fit: Fit, places: list[int], kind: SurfaceKind) -> None:
        self._fit, self._places, self.peak = fit, places, Peak.of(fit)
        along, self._free, self.triangle = plane_directions(fit, places, kind)
        self.errors = np.linalg.norm(self.triangle, axis=1)
        # A narrow diagonal ridge is tabulated along and across itself.
        self._frame = self.triangle if self.triangle[1, 1] < 0.7 * self.errors[1] else np.diag(self.errors)
        self._along = along @ np.linalg.solve(self.triangle, self._frame)

    @property
    def is_refitted(self) -> bool:
        return bool(self._free.shape[-1])

    @property
    def has_several_peaks(self) -> bool:
        return self.peak.penalised and self.is_refitted

    def affordable_side(self, most: int) -> int:
        """The side of a grid whose points can all be fitted in about a second."""
        fit = self._fit
        if fit.encoding.has_spread:
            return _POINTS_WITH_A_SPREAD
        work = len(fit.sample.y) * (len(fit.beta) ** 2 if self.is_refitted or self.peak.penalised else 1) + 2000
        work *= 10 if self.peak.penalised or fit.sample.groups else 1
        return int(
            np.clip(
                np.sqrt(_WORK_A_SECOND / work), _FEWEST_POINTS, _MOST_RUGGED_POINTS if self.has_several_peaks else most
            )
        )

    def drops(self, x: Floats, y: Floats, side_to_fit: int) -> Floats | None:
        """Below the maximum, at x[i], y[j]. None if creases call for fitting a grid finer than `side_to_fit`."""
        offsets = np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1).reshape(-1, 2) - self._fit.estimates[self._places]
        across = offsets[:, 0] / self._frame[0, 0]
        points = np.column_stack([across, (offsets[:, 1] - self._frame[1, 0] * across) / self._frame[1, 1]])
        drops, doubtful = tabulate_bowl(self._exact, points, side_to_fit**2)
        # Where a refitted spread leaves zero, only the curvature jumps. A picture can do without the last digit there.
        if doubtful.any() and not (self._fit.encoding.has_spread and len(x) > side_to_fit):
            if len(x) > side_to_fit:
                return None
            if self.has_several_peaks:
                drops[doubtful] = highest_peaks(self.peak, self._betas(points), self._free, doubtful)
            else:
                drops[doubtful] = self._exact(points[doubtful])
        return np.clip(drops, 0, _DEEPEST).reshape(len(x), len(y))

    def _betas(self, points: Floats) -> Floats:
        return self._fit.beta + points @ self._along.T

    def _exact(self, points: Floats) -> Floats:
        def of_batch(batch: slice) -> Floats:
            if self.is_refitted:
                return held_maxima(self.peak, self._betas(points[batch]), self._free[None], "rough").drops
            return self._fit.point.value - self._fit.objective.values(self._betas(points[batch]))

        return self.peak.in_batches("Mapping the likelihood", len(points), of_batch)


def plane_directions(fit: Fit, places: list[int], kind: SurfaceKind) -> tuple[Floats, Floats, Floats]:
    """At β̂ + along·u the two coefficients have moved by triangle·u, and about |u|²/2 is lost."""
    if kind == "profile":
        directions = split_directions(Peak.of(fit), fit.to_raw[places][None])
        return directions.held[0], directions.free[0], directions.triangle[0]
    axes = np.linalg.solve(fit.to_raw, np.eye(len(fit.beta))[:, places])
    curvature_root = np.linalg.qr(np.linalg.solve(fit.completed_root(1e12), axes)[:, ::-1]).R[::-1, ::-1]
    (a, _), (b, c) = curvature_root * np.sign(curvature_root.diagonal())[:, None]
    triangle = np.array([[1 / a, 0], [-b / (a * c), 1 / c]])
    return axes @ triangle, np.zeros((len(fit.beta), 0)), triangle

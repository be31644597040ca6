"""Tabulating a smooth bowl from few exact points, by Chebyshev interpolation with a check of its error."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from estimation.values import Flags, Floats

DEPTH = 25.0  # values are accurate up to here; beyond it they are only known to be larger
_TOLERANCE = 0.003
_SIDES = (4, 7, 13, 25, 49)  # each grid holds the one before
_FIRST_LIMIT = 8.0  # a unit bowl is 32 deep here


def tabulate_bowl(exact: Callable[[Floats], Floats], points: Floats, most_exact: int) -> tuple[Floats, Flags]:
    """A function near |point|²/2, with its least value 0 at the origin, at each of many points.

    Also gives the points, if any, at which the interpolation is not good enough. It gives up
    once the next grid would cost half as much as `most_exact` exact points.
    """
    wanted = np.array([np.minimum(points.min(axis=0), -0.5), np.maximum(points.max(axis=0), 0.5)])
    limits = np.array([[-_FIRST_LIMIT] * 2, [_FIRST_LIMIT] * 2])
    while True:
        box = np.clip(wanted, *limits)
        known: Floats = np.zeros((0, 0))
        for side in _SIDES:
            series, known = _interpolate(exact, box, side, known)
            shallow = (box != wanted) & (_edge_depths(series) < DEPTH + 1)
            accurate = _is_accurate(series, box)
            if shallow.any() or accurate or 2 * (2 * side - 1) ** 2 > most_exact:
                break
        if not shallow.any():
            break
        limits[shallow] *= 1.6
    # A point outside the box is deeper than the edge on its way from the origin, at least in proportion.
    stretch = np.maximum(np.maximum(points / box[0], points / box[1]).max(axis=1), 1)
    values = _evaluate(series, box, points / stretch[:, None]) * stretch
    return np.maximum(values, 0), np.zeros(len(points), dtype=bool) if accurate else stretch == 1


def _interpolate(exact: Callable[[Floats], Floats], box: Floats, side: int, known: Floats) -> tuple[Floats, Floats]:
    nodes = chebyshev.chebpts2(side)
    values, new = np.empty((side, side)), np.ones((side, side), dtype=bool)
    if known.size:
        values[::2, ::2], new[::2, ::2] = known, False
    grid = np.stack(np.meshgrid(nodes, nodes, indexing="ij"), axis=-1)
    values[new] = exact(box.mean(axis=0) + grid[new] * (box[1] - box[0]) / 2)
    from_values = np.linalg.inv(chebyshev.chebvander(nodes, side - 1))
    # A point at which the search failed lies very deep; any large value there fails the error check.
    return from_values @ np.where(np.isfinite(values), values, 1e3) @ from_values.T, values


def _evaluate(series: Floats, box: Floats, points: Floats) -> Floats:
    scaled = (points - box.mean(axis=0)) / (box[1] - box[0]) * 2
    first, second = (chebyshev.chebvander(axis, len(series) - 1) for axis in scaled.T)
    return np.asarray(np.vecdot(first @ series, second))


def _edge_depths(series: Floats) -> Floats:
    """The least value along the low and the high edge of each axis."""
    along, ends = np.linspace(-1, 1, 101), np.array([-1.0, 1.0])
    return np.column_stack([chebyshev.chebgrid2d(ends, along, each).min(axis=1) for each in (series, series.T)])


def _is_accurate(series: Floats, box: Floats) -> bool:
    """The terms left out are smaller than the last ones kept. Two degrees count, as symmetry can zero one."""
    last = max(len(series) - 2, 3)
    tail = np.abs(series).sum() - np.abs(series[:last, :last]).sum()
    at_origin = _evaluate(series, box, np.zeros((1, 2)))[0]
    return bool(tail < 3 * _TOLERANCE and abs(at_origin) < _TOLERANCE / 3)

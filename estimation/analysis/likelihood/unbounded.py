"""Holding a combination of the coefficients that maximum likelihood takes to infinity at a finite value."""

from dataclasses import dataclass

import numpy as np

from estimation.model.fitted import Fit
from estimation.values import Floats


@dataclass(frozen=True)
class Retreat:
    """The way back from infinity. At `origin` + u·`held` + `free`·z the combination is `value` + u·`rate`.

    At u = 0 its levels expect one of the outcome that they lack, and that number grows as eᵘ.
    """

    origin: Floats
    held: Floats
    free: Floats
    value: float
    rate: float


def retreats(fit: Fit, combinations: Floats) -> list[Retreat | None]:
    """None where the data set no bound: the combination is pulled both ways, or other levels explain its rows."""
    limits = fit.limits
    assert limits
    part = fit.likelihood.take(np.flatnonzero(fit.pure_rows))
    signs, finite = np.where(part.y, 1, -1), fit.beta - limits.offset
    losses = np.log(part.counts(slice(None))) - signs * part.design.times(finite)
    covers = signs * part.design.times(limits.directions.sum(axis=0))

    def retreat(combination: Floats, pulls: Floats) -> Retreat | None:
        own = limits.directions[pulls != 0]
        ahead = own.sum(axis=0)
        exposed = np.abs(covers - signs * part.design.times(ahead)) < 0.5
        if pulls.min() < 0 < pulls.max() or not exposed.any():
            return None
        origin = fit.beta + (np.logaddexp.reduce(losses[exposed]) - limits.reach) * ahead
        # Several levels may trade their shares of the combination among themselves.
        loose = np.hstack([fit.information_root, own[1:].T])
        free = loose - np.outer(own[0], combination @ loose) / (combination @ own[0])
        return Retreat(origin, -ahead, free, float(combination @ origin), float(-combination @ ahead))

    return list(map(retreat, combinations, limits.pulls(combinations)))


def alike(found: list[Retreat | None]) -> list[tuple[list[int], list[Retreat]]]:
    """The retreats, with their places, in groups that can be solved together."""
    groups: dict[int, tuple[list[int], list[Retreat]]] = {}
    for place, each in enumerate(found):
        if each:
            places, members = groups.setdefault(each.free.shape[1], ([], []))
            places.append(place)
            members.append(each)
    return list(groups.values())

"""From a row's linear predictor to the probability that is shown."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from estimation.special import expit, logit
from estimation.values import Floats

_REACH = 7.0  # in standard deviations


class Response(NamedTuple):
    """The probability, and its derivatives by the linear predictor and by the groups' spread."""

    chance: Floats
    other: Floats  # 1 − chance, accurate near 1 too
    slope: Floats
    bend: Floats
    chance_by_spread: Floats
    slope_by_spread: Floats


@dataclass(frozen=True)
class Link:
    shift: float = 0.0  # from the sample's log-odds to the population's
    spread: float | None = None  # of the groups that probabilities are averaged over; it is the last coefficient
    recalibration: tuple[float, float] = (0.0, 1.0)  # an intercept and a slope for the log-odds; `response` lacks it

    def response(self, predictors: Floats) -> Response:
        total = None
        for node, weight in zip(*normal_nodes(self.spread or 0), strict=True):
            log_odds = predictors + (self.shift + (self.spread or 0) * node)
            chance, other = expit(log_odds), expit(-log_odds)
            slope = chance * other
            bend = slope * (other - chance)
            if not self.spread:
                return Response(chance, other, slope, bend, *np.zeros((2, *[1] * np.ndim(predictors))))
            own = weight * np.array([chance, other, slope, bend, node * slope, node * bend])
            total = own if total is None else total + own
        assert total is not None
        return Response(*total)

    def log_odds(self, predictors: Floats) -> Floats:
        """Of the probability that is shown."""
        intercept, slope = self.recalibration
        if not self.spread:
            return slope * predictors + (slope * self.shift + intercept)
        found = self.response(np.clip(predictors, -500, 500))
        return np.asarray(intercept + slope * (np.log(found.chance) - np.log(found.other)))

    def gradients(self, rows: Floats, predictors: Floats) -> Floats:
        """Of those log-odds by the coefficients, for these rows of the design."""
        slope = self.recalibration[1]
        if not self.spread:
            return rows if slope == 1 else slope * rows
        found = self.response(np.clip(predictors, -500, 500))
        gradients = rows * np.expand_dims(found.slope, -1)
        gradients[..., -1] = found.chance_by_spread
        return np.asarray(slope * gradients / np.expand_dims(found.chance * found.other, -1))

    def drawn_chances(self, predictors: Floats, spreads: Floats) -> Floats:
        """For each draw, with its own last coefficient as the spread, where there is one."""
        if self.spread is None:
            return np.asarray(expit(self.log_odds(predictors)))
        predictors, (intercept, slope) = predictors + self.shift, self.recalibration
        nodes = zip(*normal_nodes(min(float(np.quantile(np.abs(spreads), 0.99)), 20)), strict=True)
        chances = sum(weight * expit(predictors + node * spreads) for node, weight in nodes)
        return np.asarray(expit(intercept + slope * logit(np.minimum(chances, 1))))


def normal_nodes(spread: float) -> tuple[Floats, Floats]:
    """The trapezoid rule over a standard normal. Steps of 1/spread leave an error near 10⁻⁸ for a logistic curve."""
    if not spread:
        return np.zeros(1), np.ones(1)
    step = min(0.7, 1 / spread)
    nodes = step * np.arange(-(count := np.ceil((_REACH + min(spread, 3)) / step)), count + 1)
    weights = np.exp(-(nodes**2) / 2)
    return nodes, weights / weights.sum()

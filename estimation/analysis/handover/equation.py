"""The model as plain arithmetic on the predictors in their own units."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Literal, NamedTuple

from estimation.errors import InputError
from estimation.model.design.variables import Factor, Variable
from estimation.model.fitted import Fit
from estimation.model.link import normal_nodes
from estimation.phrases import listed


class Piece(NamedTuple):
    """`cube` is max(x − at, 0)³; `level` is 1 where the code of the level is `at`."""

    name: str
    kind: Literal["level", "value", "square", "log", "cube"]
    at: float = 0


@dataclass(frozen=True, eq=False)
class Equation:
    """The sum of the terms is the log-odds. With a random intercept, it is that of an average group.

    The probability is then the weighted mean over the offsets, and any recalibration comes after that.
    """

    fit: Fit
    terms: dict[tuple[Piece, ...], float]  # each the product of its pieces; the constant has none
    offsets: tuple[tuple[float, float], ...] = ((0.0, 1.0),)  # each with its weight
    recalibration: tuple[float, float] = (0.0, 1.0)

    @property
    def variables(self) -> list[Variable]:
        return [self.fit.variables[name] for name in self.fit.predictors]


def _pieces(variable: Variable, column: int) -> list[tuple[Piece | None, float]]:
    """One raw column as a sum; None is the constant."""
    name = variable.name
    if isinstance(variable, Factor):
        return [(Piece(name, "level", variable.compared[column]), 1.0)]
    if variable.shape != "spline":
        return [(Piece(name, "log" if variable.shape == "log" else "square" if column else "value"), 1.0)]
    slope, jumps = variable.truncated_powers(column)
    cubes = [(Piece(name, "cube", knot), jump) for knot, jump in zip(variable.knots, jumps.tolist(), strict=True)]
    return [(None, -slope * variable.knots[0]), (Piece(name, "value"), slope), *cubes]


def equation_of(fit: Fit) -> Equation:
    fit.inference.require("probabilities")
    if fit.limits:
        raise InputError(
            f"One outcome only: {listed([str(each) for each in fit.limits.levels], most=3)}. The model cannot be "
            "handed over with a probability of 0 or 1. Merge levels, or choose Firth’s method under Options."
        )
    if len(fit.unfilled):
        raise InputError(
            "Some combinations of the predictors never occur, so the model has no probability for them and cannot "
            "be handed over. Merge levels, or leave out a term."
        )
    terms, link = defaultdict[tuple[Piece, ...], float](float, {(): fit.link.shift}), fit.link
    for coefficient, estimate in zip(fit.coefficients[: len(fit.listed_names)], fit.estimates.tolist(), strict=False):
        for parts in product(*(_pieces(fit.variables[name], column) for name, column in coefficient.parts)):
            pieces = sorted((piece for piece, _ in parts if piece), key=lambda piece: fit.predictors.index(piece.name))
            terms[tuple(pieces)] += estimate * prod(factor for _, factor in parts)
    if link.spread:
        nodes, weights = normal_nodes(link.spread)
        return Equation(
            fit,
            dict(terms),
            tuple(zip((link.spread * nodes).tolist(), weights.tolist(), strict=True)),
            link.recalibration,
        )
    intercept, slope = link.recalibration
    return Equation(fit, {pieces: slope * value + intercept * (not pieces) for pieces, value in terms.items()})

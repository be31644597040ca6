"""Many problems on one set of rows: each with weights of its own, or with some coefficients held at zero."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from estimation.model.design.blocks import Products, RowBlock
from estimation.model.fitting.likelihood import Bernoulli, Likelihood, RowTerms, add_up
from estimation.model.fitting.solver import Evaluation, Objective
from estimation.values import Flags, Floats, Indices

_CHEAP_WIDTH = 16  # up to here the information costs less than the exponentials of the pass that it saves
_RIDGE = 1e-9  # keeps the curvature invertible where a resample lacks a level; it moves no maximum


@dataclass(frozen=True, eq=False)
class Reweighted(Bernoulli):
    whole: Likelihood
    weights: Floats  # problem, row; in place of the rows' own

    def total(self, work: Callable[[Products, RowTerms], tuple[Any, ...]], betas: Floats) -> list[Any]:
        def of_block(block: RowBlock, rows: slice) -> tuple[Any, ...]:
            return work(block, RowTerms(block.times(betas), self.whole.y[rows], self.weights[:, rows]))

        return add_up(self.whole.design.map(of_block, len(betas)))

    def cheap_curvature(self, problems: int) -> bool:
        return self.whole.design.width <= _CHEAP_WIDTH or self.whole.cheap_curvature(problems)

    def of_problems(self, problems: Indices) -> "Reweighted":
        is_all = np.array_equal(problems, np.arange(len(self.weights)))
        return self if is_all else Reweighted(self.whole, self.weights[problems])


@dataclass(frozen=True, eq=False)
class Masked:
    """A coefficient that is not free stays at its start."""

    whole: Objective
    free: Flags  # problem, coefficient
    to_fitted: Floats | None = None  # where the objective's own columns are mixtures of these

    @property
    def exact_curvature(self) -> bool:
        return self.whole.exact_curvature

    def cheap_curvature(self, problems: int) -> bool:
        return self.whole.cheap_curvature(problems)

    def of_problems(self, problems: Indices) -> "Masked":
        return Masked(self.whole.of_problems(problems), self.free[problems], self.to_fitted)

    def evaluate(self, betas: Floats, curvature: bool = False) -> Evaluation:
        change = self.to_fitted
        values, scores, curvatures = self.whole.evaluate(betas if change is None else betas @ change.T, curvature)
        if curvatures is not None:
            curvatures = only_among(curvatures if change is None else change.T @ curvatures @ change, self.free)
            np.einsum("mii->mi", curvatures)[:] += _RIDGE
        return Evaluation(values, (scores if change is None else scores @ change) * self.free, curvatures)

    def values(self, betas: Floats) -> Floats:
        return self.evaluate(betas).values


def only_among(matrices: Floats, chosen: Flags) -> Floats:
    """Each matrix with the identity's rows and columns in place of those not chosen."""
    return np.where(chosen[:, :, None] & chosen[:, None, :], matrices, np.eye(chosen.shape[1]))

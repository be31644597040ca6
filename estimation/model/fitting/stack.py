"""The likelihoods of many small data sets of one shape, so that the solver can fit them all at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from estimation.model.design.blocks import Products
from estimation.model.fitting.likelihood import CHEAP_INFORMATION, Bernoulli, RowTerms
from estimation.progress import checkpoint
from estimation.values import Flags, Floats, Indices


@dataclass(frozen=True, eq=False)
class Stack(Bernoulli):
    columns: Floats  # data set, column, row
    y: Flags  # data set, row
    weights: Floats | None = None  # of each row, in every data set

    def total(self, work: Callable[[Products, RowTerms], tuple[Any, ...]], betas: Floats) -> list[Any]:
        checkpoint()
        return list(work(self, RowTerms(self.times(betas), self.y, self.weights)))

    def cheap_curvature(self, problems: int) -> bool:
        return bool(self.columns[0].size * self.columns.shape[1] <= CHEAP_INFORMATION)

    def of_problems(self, problems: Indices) -> "Stack":
        if len(self.y) == 1 or np.array_equal(problems, np.arange(len(self.y))):
            return self
        return Stack(self.columns[problems], self.y[problems], self.weights)

    def times(self, betas: Floats) -> Floats:
        return np.asarray((betas[:, None] @ self.columns)[:, 0])

    def sums(self, factors: Floats) -> Floats:
        return np.asarray((self.columns @ factors[:, :, None])[:, :, 0])

    def grams(self, weights: Floats) -> Floats:
        return np.asarray((self.columns * weights[:, None]) @ self.columns.mT)

    def quadratic_forms(self, matrices: Floats) -> Floats:
        return np.asarray(((matrices @ self.columns) * self.columns).sum(axis=1))

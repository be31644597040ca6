"""The Bernoulli log-likelihood with its score and information, for many coefficient vectors in one pass."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from estimation.model.design.blocks import Products, RowBlock
from estimation.model.design.matrix import Basis, Design, Rows
from estimation.model.fitting.solver import Evaluation
from estimation.values import Flags, Floats, Indices

# Far beyond this, products of chances become so small that the processor slows down a hundredfold.
_LARGEST_EXPONENT = 350.0
_FACTORS = 32  # rows that share a logarithm
CHEAP_INFORMATION = 2**22  # multiplications up to which the information costs little more than the score


class RowTerms:
    """Each row's share of the log-likelihood and its derivatives, accurate far into both tails."""

    def __init__(self, predictors: Floats, y: Flags, weights: Floats | None, starts: Indices | None = None) -> None:
        """`predictors` holds the linear predictor of each problem and row, and is overwritten.

        With the rows at which groups start, the log-likelihood is that of each group.
        """
        self._against: Floats = 1.0 - 2.0 * y
        self.weights = weights
        exponents = np.multiply(predictors, self._against, out=predictors)
        # log(1 + exp(t)) is t to the last digit for large t, so the excess is added as it is.
        excess, largest = None, exponents.max()
        if not -_LARGEST_EXPONENT <= exponents.min() <= largest <= _LARGEST_EXPONENT:
            excess = np.maximum(exponents - _LARGEST_EXPONENT, 0)
            np.clip(exponents, -_LARGEST_EXPONENT, _LARGEST_EXPONENT, out=exponents)
        odds = np.exp(exponents, out=exponents)  # against the outcome that was seen
        self._denominator: Floats = odds + 1
        if weights is None and starts is None and len(y) >= _FACTORS**2 and _FACTORS * largest < 2 * _LARGEST_EXPONENT:
            self.log_likelihood = -_sum_of_logs(self._denominator)
        else:
            self.log_likelihood = -_total(
                np.log1p(odds) if excess is None else np.log1p(odds) + excess, weights, starts
            )
        self._other: Floats = np.divide(odds, self._denominator, out=odds)  # chance of the outcome not seen

    def residuals(self) -> Floats:
        """w (y − π)"""
        return self._other * -(self._against if self.weights is None else self._against * self.weights)

    def variances(self) -> Floats:
        """w π (1 − π)"""
        variances = self._other / self._denominator
        return variances if self.weights is None else variances * self.weights

    def half_less_chances(self) -> Floats:
        """½ − π"""
        return (0.5 - self._other) * self._against


def _sum_of_logs(values: Floats) -> Floats:
    """Through products: without AVX-512, a logarithm for each row takes a third of a pass."""
    whole = values.shape[-1] // _FACTORS * _FACTORS
    products = values[..., :whole].reshape(*values.shape[:-1], _FACTORS, -1).prod(axis=-2)
    return np.asarray(np.log(products).sum(axis=-1) + np.log(values[..., whole:]).sum(axis=-1))


def _total(losses: Floats, weights: Floats | None, starts: Indices | None) -> Floats:
    if starts is not None:
        return np.add.reduceat(losses if weights is None else losses * weights, starts, axis=-1)
    return np.asarray(losses.sum(axis=-1) if weights is None else np.vecdot(losses, weights))


def add_up(parts: Iterable[tuple[Any, ...]]) -> list[Any]:
    """The sums, place by place, of the arrays that each block gave. A place may hold None throughout."""
    iterator = iter(parts)
    totals = list(next(iterator))
    for part in iterator:
        totals = [None if total is None else total + more for total, more in zip(totals, part, strict=True)]
    return totals


class Bernoulli(ABC):
    """The log-likelihood of some rows. A subclass says how the rows are gone through."""

    exact_curvature = True

    @abstractmethod
    def total(self, work: Callable[[Products, RowTerms], tuple[Any, ...]], betas: Floats) -> list[Any]:
        """The sums of what `work` gives for each block of rows."""

    @abstractmethod
    def cheap_curvature(self, problems: int) -> bool: ...

    def of_problems(self, problems: Indices) -> Self:
        return self

    def evaluate(self, betas: Floats, curvature: bool = False) -> Evaluation:
        def of_block(block: Products, terms: RowTerms) -> tuple[Floats, Floats, Floats | None]:
            information = block.grams(terms.variances()) if curvature else None
            return terms.log_likelihood, block.sums(terms.residuals()), information

        return Evaluation(*self.total(of_block, betas))

    def values(self, betas: Floats) -> Floats:
        return np.asarray(self.total(lambda _, terms: (terms.log_likelihood,), betas)[0])


@dataclass(frozen=True, eq=False)
class Likelihood(Bernoulli):
    """Every problem has the same rows."""

    design: Design
    y: Flags
    weights: Floats | None

    def total(self, work: Callable[[Products, RowTerms], tuple[Any, ...]], betas: Floats) -> list[Any]:
        return add_up(self.design.map(lambda block, rows: work(block, self.row_terms(block, rows, betas)), len(betas)))

    def cheap_curvature(self, problems: int) -> bool:
        return problems * self.design.rows * self.design.width**2 <= CHEAP_INFORMATION

    @property
    def observations(self) -> float:
        return self.design.rows if self.weights is None else float(self.weights.sum())

    @property
    def intercept(self) -> int:
        """Its place among the fitted columns."""
        return int(np.searchsorted(self.design.basis.kept, self.design.encoding.place(())))

    def row_terms(self, block: RowBlock, rows: Rows, betas: Floats) -> RowTerms:
        return RowTerms(block.times(betas), self.y[rows], None if self.weights is None else self.weights[rows])

    def counts(self, rows: Rows) -> Floats:
        return np.ones(len(self.y[rows])) if self.weights is None else self.weights[rows]

    def gram(self) -> Floats:
        """X′ X of the rows written out."""
        grams = self.design.map(lambda block, rows: (block.grams(self.counts(rows)[None])[0],))
        return np.asarray(add_up(grams)[0])

    def on(self, basis: Basis) -> "Likelihood":
        return Likelihood(self.design.on(basis), self.y, self.weights)

    def take(self, rows: Indices, multipliers: Floats | None = None) -> "Likelihood":
        weights = None if self.weights is None else self.weights[rows]
        if multipliers is not None:
            weights = self.counts(rows) * multipliers
        return Likelihood(self.design.take(rows), self.y[rows], weights)

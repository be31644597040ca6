"""Matrix products with a run of rows of the design. Every operand holds one problem in each row."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from estimation.model.design.coded import Coded
from estimation.values import Floats, Indices

# With few columns and several problems, one product with all pairs of columns beats one product a problem.
_PAIRED_COLUMNS = 24
_FEW_COLUMNS, _LONG_RUN = 11, 4096
_BAND = 64
_STACK_CELLS = 2**16  # of a stack of small products that still fits the cache


class Products(Protocol):
    def times(self, betas: Floats) -> Floats: ...
    def sums(self, factors: Floats) -> Floats: ...
    def grams(self, weights: Floats) -> Floats: ...
    def quadratic_forms(self, matrices: Floats) -> Floats: ...


@dataclass(frozen=True)
class RowBlock:
    """Column j of the block is what stands in slot `slots[j]`, times `scales[j]`.

    The first slots are the rows of `dense`; the others belong to the coded columns.
    """

    dense: Floats
    coded: Coded | None
    slots: Indices
    scales: Floats
    kept_pairs: Callable[[], Floats] | None = None  # gives `pair_products(dense)`, perhaps without the work

    def times(self, betas: Floats) -> Floats:
        """X β"""
        spread = np.zeros((len(betas), self._slot_count))
        spread[:, self.slots] = betas * self.scales
        product = np.dot(spread[:, : len(self.dense)], self.dense)
        if self.coded:
            self.coded.add_times(spread[:, len(self.dense) :], product)
        return np.asarray(product)

    def sums(self, factors: Floats) -> Floats:
        """X′ r"""
        sums = np.dot(factors, self.dense.T)
        if self.coded:
            sums = np.hstack([sums, self.coded.sums(factors)])
        return np.asarray(sums[:, self.slots] * self.scales)

    def grams(self, weights: Floats) -> Floats:
        """X′ diag(w) X, for weights that are not negative."""
        if self._use_pairs(len(weights)):
            grams = np.empty((len(weights), len(self.dense), len(self.dense)))
            first, second = np.triu_indices(len(self.dense))
            grams[:, first, second] = grams[:, second, first] = weights @ self._pairs.T
        elif self._is_small_stack(len(weights)):
            grams = np.concatenate([(self.dense * part[:, None]) @ self.dense.T for part in self._in_parts(weights)])
        else:
            grams = np.array([self._gram(row) for row in weights])
        return np.asarray(grams.take(self.slots, axis=1).take(self.slots, axis=2) * self._scale_products)

    def quadratic_forms(self, matrices: Floats) -> Floats:
        """x′ V x for each row x, with V symmetric."""
        spread = np.zeros((len(matrices), self._slot_count, self._slot_count))
        spread[:, self.slots[:, None], self.slots] = matrices * self._scale_products
        if self._use_pairs(len(matrices)):
            first, second = np.triu_indices(len(self.dense))
            return np.asarray((spread[:, first, second] * np.where(first == second, 1, 2)) @ self._pairs)
        if self._is_small_stack(len(matrices)):
            products = (part @ self.dense for part in self._in_parts(spread))
            return np.concatenate([np.einsum("mji,ji->mi", each, self.dense) for each in products])
        return np.array([self._quadratic_form(matrix) for matrix in spread])

    def matrix(self) -> Floats:
        """X itself, with a row for each of the block's rows."""
        full = self.dense
        if self.coded:
            full = np.vstack([full, np.zeros((self.coded.width, full.shape[1]))])
            self.coded.fill(full[len(self.dense) :])
        columns = full[self.slots]
        columns *= self.scales[:, None]
        return columns.T

    @property
    def _slot_count(self) -> int:
        return len(self.dense) + (self.coded.width if self.coded else 0)

    @property
    def _scale_products(self) -> Floats:
        return np.outer(self.scales, self.scales)

    def _use_pairs(self, problems: int) -> bool:
        return not self.coded and len(self.dense) <= min(_PAIRED_COLUMNS, 2 * problems - 2)

    def _is_small_stack(self, problems: int) -> bool:
        return not self.coded and problems > 1 and 2 * self.dense.size <= _STACK_CELLS

    def _in_parts(self, stack: Floats) -> list[Floats]:
        size = _STACK_CELLS // self.dense.size
        return [stack[start : start + size] for start in range(0, len(stack), size)]

    @property
    def _pairs(self) -> Floats:
        return self.kept_pairs() if self.kept_pairs else pair_products(self.dense)

    def _gram(self, weights: Floats) -> Floats:
        """BLAS's symmetric product is slow on few columns, and on any past a multiple of four; those go singly."""
        dense, top = self.dense, len(self.dense)
        gram, singly = np.zeros((self._slot_count, self._slot_count)), 0
        if dense.shape[1] >= _LONG_RUN:
            singly = top if top <= _FEW_COLUMNS else top % 4
        weighted = dense[: top if self.coded else singly] * weights
        for place, row in enumerate(weighted[:singly]):
            gram[place, place:top] = gram[place:top, place] = np.dot(dense[place:], row)
        if singly < top:
            scaled = dense[singly:] * np.sqrt(weights)
            gram[singly:top, singly:top] = np.dot(scaled, scaled.T)
        if self.coded:
            gram[:top, top:] = self.coded.sums(weighted)
            gram[top:, :top] = gram[:top, top:].T
            gram[top:, top:] = self.coded.gram(weights)
        return gram

    def _quadratic_form(self, matrix: Floats) -> Floats:
        top = len(self.dense)
        # By symmetry a band of rows needs only the columns from its own on, which saves a third of a wide product.
        halfway = np.empty(self.dense.shape)
        for start in range(0, top, _BAND):
            band = slice(start, min(start + _BAND, top))
            doubled = np.hstack([matrix[band, band], 2 * matrix[band, band.stop : top]])
            np.matmul(doubled, self.dense[start:], out=halfway[band])
        if self.coded:
            self.coded.add_times(2 * matrix[:top, top:], halfway)
        forms = np.einsum("ji,ji->i", halfway, self.dense)
        if self.coded:
            self.coded.add_quadratic_form(matrix[top:, top:], forms)
        return np.asarray(forms)


def pair_products(dense: Floats) -> Floats:
    """The product of each row with itself and with each later row."""
    products, start = np.empty((len(dense) * (len(dense) + 1) // 2, dense.shape[1])), 0
    for place, row in enumerate(dense):
        np.multiply(row, dense[place:], out=products[start : (start := start + len(dense) - place)])
    return products

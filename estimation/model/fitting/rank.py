"""Finding the redundant columns of a design, and taming those that are nearly so."""

from dataclasses import dataclass

import numpy as np

from estimation.model.design.matrix import Basis
from estimation.model.design.variables import Numeric
from estimation.model.fitting.likelihood import Likelihood
from estimation.values import Floats, Indices

# X′X squares the condition number. A column with more than this share of its length left, once the
# earlier ones are taken out, still gives standard errors to about ten digits.
_SAFE_SHARE = 1e-3
# A column with less than this share left is a combination of the others, blurred only by rounding.
_REDUNDANT_SHARE = 1e-9


@dataclass(frozen=True)
class Rank:
    basis: Basis
    gram: Floats  # X′X of the fitted columns, perhaps estimated from part of the rows
    aliased: Indices
    recipes: Floats  # each aliased working column, as a combination of the kept ones

    def from_working(self, betas: Floats) -> Floats:
        """Coefficients of all the working columns, one set a column, as those of the fitted ones."""
        kept = betas[self.basis.kept] + self.recipes @ betas[self.aliased]
        return kept if self.basis.mixing is None else np.asarray(np.linalg.solve(self.basis.mixing, kept))


def is_well_conditioned(gram: Floats) -> bool:
    """Of a stack of matrices: whether all are."""
    try:
        pivots = np.linalg.diagonal(np.linalg.cholesky(gram))
    except np.linalg.LinAlgError:
        return False
    return bool((pivots > _SAFE_SHARE * np.sqrt(np.linalg.diagonal(gram))).all())


def find_rank(likelihood: Likelihood, pilot: Likelihood | None) -> Rank:
    """Keep each column unless the earlier ones already hold it."""
    width = likelihood.design.width
    # Columns that are independent on some of the rows are independent on all of them.
    for rows in filter(None, (pilot, likelihood)):
        gram = rows.gram()
        if is_well_conditioned(gram):
            return Rank(likelihood.design.basis, gram, np.arange(0), np.zeros((width, 0)))

    lengths, size = np.sqrt(gram.diagonal()), likelihood.observations
    safe, mixing = _orthogonalise(gram, _SAFE_SHARE * lengths, np.zeros(width))
    doubtful = np.setdiff1d(np.arange(width), safe)
    kept, fine_gram = safe, gram
    if lengths[doubtful].any():
        # What is left of the doubtful columns is measured on the rows, where no digits are lost.
        fine_gram = _with_remainders(likelihood, gram, mixing, doubtful)
        noise = 8 * np.finfo(float).eps * _offsets(likelihood) @ np.abs(mixing) * np.sqrt(size)
        coarse = np.eye(width)
        coarse[:, doubtful] = mixing[:, doubtful]
        noise[safe] = 0
        kept, fine = _orthogonalise(fine_gram, _REDUNDANT_SHARE * lengths, noise)
        mixing = coarse @ fine
    aliased = np.setdiff1d(np.arange(width), kept)
    recipes = -mixing[np.ix_(kept, aliased)]
    recipes[np.abs(recipes) < 1e-10] = 0
    if np.isin(kept, safe).all():
        return Rank(Basis(kept), gram[np.ix_(kept, kept)], aliased, recipes)
    orthonormal = mixing[np.ix_(kept, kept)] * np.sqrt(size)
    return Rank(Basis(kept, orthonormal), size * np.eye(len(kept)), aliased, recipes)


def _orthogonalise(gram: Floats, least: Floats, noise: Floats) -> tuple[Indices, Floats]:
    """Gram–Schmidt in order. Column j of the matrix gives what is left of column j, at length 1 if kept."""
    kept: list[int] = []
    directions, products, mixing = np.zeros((3, *gram.shape))
    for column in range(len(gram)):
        count = len(kept)
        shares = products[:count, column]
        mixing[column] = -shares @ directions[:count]
        mixing[column, column] = 1
        left = gram[column, column] - shares @ shares
        if left > max(least[column], noise[column]) ** 2:
            mixing[column] /= np.sqrt(left)
            directions[count] = mixing[column]
            products[count] = (gram[column] - shares @ products[:count]) / np.sqrt(left)
            kept.append(column)
    return np.array(kept), mixing.T


def _with_remainders(likelihood: Likelihood, gram: Floats, mixing: Floats, doubtful: Indices) -> Floats:
    """X′X with each doubtful column replaced by what is left of it."""
    crossed, own = np.zeros((len(doubtful), len(gram))), np.zeros((len(doubtful), len(doubtful)))
    for rows in likelihood.design.runs(len(doubtful)):
        block = likelihood.design.block(rows)
        remainders = block.times(mixing[:, doubtful].T)
        weighted = remainders * likelihood.counts(rows)
        crossed += block.sums(weighted)
        own += weighted @ remainders.T
    crossed[:, doubtful] = own
    fine = gram.copy()
    fine[doubtful], fine[:, doubtful] = crossed, crossed.T
    return fine


def _offsets(likelihood: Likelihood) -> Floats:
    """How far each column lies from zero in units of its spread, which is how much rounding it carries."""
    encoding = likelihood.design.encoding
    offsets = {
        name: abs(each.centre) / each.scale if isinstance(each, Numeric) else 0.0
        for name, each in encoding.variables.items()
    }
    return np.array([sum(offsets[name] for name in each.term) for each in encoding.coefficients], float)


def rank_of(gram: Floats) -> Rank:
    """From X′X alone, which can tell a redundant column only to about seven digits."""
    kept, mixing = _orthogonalise(gram, 1e-6 * np.sqrt(gram.diagonal()), np.zeros(len(gram)))
    kept = kept.astype(np.intp)
    aliased = np.setdiff1d(np.arange(len(gram)), kept)
    recipes = -mixing[np.ix_(kept, aliased)]
    return Rank(Basis(kept), gram[np.ix_(kept, kept)], aliased, np.where(np.abs(recipes) < 1e-8, 0, recipes))


def with_one_more(rank: Rank) -> Rank:
    """With a last column that is kept whatever it holds."""

    def bordered(matrix: Floats) -> Floats:
        grown = np.pad(matrix, (0, 1))
        grown[-1, -1] = 1
        return grown

    kept, mixing = np.append(rank.basis.kept, len(rank.basis.kept) + len(rank.aliased)), rank.basis.mixing
    basis = Basis(kept, None if mixing is None else bordered(mixing))
    return Rank(basis, bordered(rank.gram), rank.aliased, np.pad(rank.recipes, ((0, 1), (0, 0))))

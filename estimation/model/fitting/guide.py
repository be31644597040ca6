"""A stand-in for the objective near its maximum, which is cheap for many coefficient vectors at once."""

from dataclasses import dataclass, replace

import numpy as np

from estimation.model.design.blocks import RowBlock
from estimation.model.fitting.likelihood import Likelihood, add_up
from estimation.parallel import ordered_map
from estimation.values import Floats

_MOST_CELLS, _RUN = 2**23, 256


@dataclass(frozen=True, eq=False)
class Guide:
    """Firth's penalty is followed by giving each row h/2 more events and non-events, h being its leverage at the
    maximum, and by a quadratic for the way that the leverages move. Without a penalty the guide is exact."""

    likelihood: Likelihood
    centre: Floats
    root: Floats  # of the inverse curvature there
    leverages: Floats | None = None
    bend: Floats | None = None

    def evaluate(self, betas: Floats) -> tuple[Floats, Floats]:
        """The values, apart from a constant, and the scores."""

        def of_block(block: RowBlock, rows: slice) -> tuple[Floats, Floats]:
            terms = self.likelihood.row_terms(block, rows, betas)
            if self.leverages is None:
                return terms.log_likelihood, block.sums(terms.residuals())
            penalty = np.log(terms.variances()) @ self.leverages[rows] / 2
            residuals = terms.residuals() + self.leverages[rows] * terms.half_less_chances()
            return terms.log_likelihood + penalty, block.sums(residuals)

        values, scores = add_up(self.likelihood.design.map(of_block, len(betas)))
        if self.bend is None:
            return values, scores
        pulls = (betas - self.centre) @ self.bend
        return values + np.vecdot(pulls, betas - self.centre) / 2, scores + pulls


def with_penalty(plain: Guide) -> Guide | None:
    """None if the penalised likelihood does not bend downwards in every direction."""
    likelihood, beta, covariance = plain.likelihood, plain.centre[None], (plain.root @ plain.root.T)[None]

    def of_block(block: RowBlock, rows: slice) -> Floats:
        terms = likelihood.row_terms(block, rows, beta)
        return np.vstack([terms.variances(), block.quadratic_forms(covariance), terms.half_less_chances()])

    variances, forms, offsets = np.hstack(list(likelihood.design.map(of_block)))
    leverages = variances * forms
    weights = variances + leverages * (0.25 - offsets**2)
    (curvature,) = add_up(likelihood.design.map(lambda block, rows: (block.grams(weights[None, rows])[0],)))
    bend = None
    if len(variances) <= len(plain.centre) ** 2 and len(variances) * len(plain.centre) <= _MOST_CELLS:
        bend = _bend(plain, variances, leverages, offsets)  # on more rows it costs more, and matters less
        curvature = curvature - bend
    try:
        root = np.linalg.inv(np.linalg.cholesky(curvature)).T
    except np.linalg.LinAlgError:
        return None
    return replace(plain, root=root, leverages=leverages, bend=bend)


def _bend(plain: Guide, variances: Floats, leverages: Floats, offsets: Floats) -> Floats:
    """2 X′D(diag h − H∘H)DX, with H the hat matrix and D the diagonal of ½ − π."""
    matrix = plain.likelihood.design.block(slice(None)).matrix()
    halves, tilted = matrix @ plain.root * np.sqrt(variances)[:, None], matrix * offsets[:, None]

    def of_run(start: int) -> tuple[Floats]:
        rows = slice(start, start + _RUN)
        return (tilted[rows].T @ (leverages[rows, None] * tilted[rows] - (halves[rows] @ halves.T) ** 2 @ tilted),)

    return np.asarray(2 * add_up(ordered_map(of_run, range(0, len(matrix), _RUN)))[0])

"""Firth's penalised log-likelihood, ℓ(β) + ½ log det I(β), whose maximum is always finite."""

from dataclasses import dataclass

import numpy as np

from estimation.model.blocks import Block
from estimation.model.likelihood import Likelihood, add_up
from estimation.model.solver import Evaluation
from estimation.values import Floats, Indices


@dataclass(frozen=True, eq=False)
class PenalisedLikelihood:
    plain: Likelihood

    # The true second derivative costs p times as much as the stand-in below; secant updates close the gap.
    exact_curvature = False

    def cheap_curvature(self, problems: int) -> bool:
        return False

    def evaluate(self, betas: Floats, curvature: bool = False, which: Indices | None = None) -> Evaluation:
        values, information = self._values_and_information(betas)
        inverses = np.linalg.inv(information)

        def of_block(block: Block, rows: slice) -> tuple[Floats, Floats | None]:
            terms = self.plain.row_terms(block, rows, betas)
            variances = terms.variances()
            leverages = np.clip(variances * block.quadratic_forms(inverses), 0, 1)
            score = block.sums(terms.residuals() + leverages * terms.half_less_chances())
            if not curvature:
                return score, None
            # The information if each row had h/2 more events and h/2 more non-events.
            return score, block.grams(variances * (1 + leverages / self.plain.counts(rows)))

        return Evaluation(values, *add_up(self.plain.design.map(of_block, len(betas))))

    def values(self, betas: Floats) -> Floats:
        return self._values_and_information(betas)[0]

    def _values_and_information(self, betas: Floats) -> tuple[Floats, Floats]:
        def of_block(block: Block, rows: slice) -> tuple[Floats, Floats]:
            terms = self.plain.row_terms(block, rows, betas)
            return terms.log_likelihood, block.grams(terms.variances())

        values, information = add_up(self.plain.design.map(of_block, len(betas)))
        signs, log_determinants = np.linalg.slogdet(information)
        # So far out that the information has vanished, the penalty is minus infinity.
        vanished = (signs <= 0) | (np.einsum("mii->mi", information).min(axis=1) < 1e-200)
        information[vanished] = np.eye(betas.shape[1])
        return np.where(vanished, -np.inf, values + log_determinants / 2), information

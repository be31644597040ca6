"""Firth's penalised log-likelihood, ℓ(β) + ½ log det I(β), whose maximum is always finite."""

from dataclasses import dataclass

import numpy as np

from estimation.model.design.blocks import Products
from estimation.model.fitting.likelihood import Bernoulli, RowTerms
from estimation.model.fitting.solver import Evaluation
from estimation.values import Floats, Indices


@dataclass(frozen=True, eq=False)
class PenalisedLikelihood:
    plain: Bernoulli

    # The true second derivative costs p times as much as the stand-in below; secant updates close the gap.
    exact_curvature = False

    def cheap_curvature(self, problems: int) -> bool:
        return False

    def of_problems(self, problems: Indices) -> "PenalisedLikelihood":
        return PenalisedLikelihood(self.plain.of_problems(problems))

    def evaluate(self, betas: Floats, curvature: bool = False) -> Evaluation:
        values, inverses = self._values_and_inverses(betas)

        def of_block(block: Products, terms: RowTerms) -> tuple[Floats, Floats | None]:
            variances = terms.variances()
            leverages = np.clip(variances * block.quadratic_forms(inverses), 0, 1)
            score = block.sums(terms.residuals() + leverages * terms.half_less_chances())
            if not curvature:
                return score, None
            # The information if each row had h/2 more events and h/2 more non-events.
            return score, block.grams(
                variances * (1 + (leverages if terms.weights is None else leverages / terms.weights))
            )

        return Evaluation(values, *self.plain.total(of_block, betas))

    def values(self, betas: Floats) -> Floats:
        return self._values_and_inverses(betas)[0]

    def _values_and_inverses(self, betas: Floats) -> tuple[Floats, Floats]:
        values, information = self.plain.total(
            lambda block, terms: (terms.log_likelihood, block.grams(terms.variances())), betas
        )
        # So far out that the information is lost in rounding, the penalty counts as minus infinity.
        with np.errstate(all="ignore"):
            signs, log_determinants = np.linalg.slogdet(information)
            usable = (signs > 0) & np.isfinite(log_determinants)
            information[~usable] = np.eye(betas.shape[1])
            inverses = np.linalg.inv(information)
            variances = np.linalg.diagonal(inverses)
            usable &= ((variances > 0) & (variances < np.minimum(1e13 / np.linalg.diagonal(information), 1e100))).all(
                axis=1
            )
        inverses[~usable] = 0
        return np.where(usable, values + log_determinants / 2, -np.inf), inverses


@dataclass(frozen=True, eq=False)
class Tilted:
    """The likelihood with a straight line in place of the penalty: near enough on many rows, and far cheaper."""

    plain: Bernoulli
    slope: Floats

    exact_curvature = True

    def cheap_curvature(self, problems: int) -> bool:
        return False

    def of_problems(self, problems: Indices) -> "Tilted":
        return self

    def evaluate(self, betas: Floats, curvature: bool = False) -> Evaluation:
        values, scores, curvatures = self.plain.evaluate(betas, curvature)
        return Evaluation(values + betas @ self.slope, scores + self.slope, curvatures)

    def values(self, betas: Floats) -> Floats:
        return self.evaluate(betas).values

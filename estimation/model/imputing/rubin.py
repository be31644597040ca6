"""Rubin's rules, with the degrees of freedom of Barnard and Rubin (1999)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from estimation.model.fitting.solver import Evaluation
from estimation.special import stdtrit
from estimation.values import Floats, Indices


def pooled_freedom(within: Floats, between: Floats, times: int, complete: float) -> Floats:
    """`between` has the factor 1 + 1/m in it already."""
    share = np.clip(between / np.maximum(within + between, 1e-300), 1e-4, 1 - 1e-9)
    observed = (complete + 1) / (complete + 3) * complete * (1 - share)
    return np.asarray(1 / (share**2 / (times - 1) + 1 / observed))


def pool_one(estimates: Floats, errors: Floats, complete: float, confidence: float) -> tuple[float, float, float]:
    """The estimate, its standard error and the margin of its interval."""
    with np.errstate(invalid="ignore"):
        within, between = np.mean(errors**2), np.var(estimates, ddof=1) * (1 + 1 / len(estimates))
        error = float(np.sqrt(within + between))
    critical = stdtrit(
        pooled_freedom(np.asarray(within), np.asarray(between), len(estimates), complete), (1 + confidence) / 2
    )
    return float(np.mean(estimates)), error, float(critical * error)


def root_of(covariance: Floats, width: int) -> Floats:
    """With so many columns. The covariance may be singular."""
    sizes, axes = np.linalg.eigh(covariance)
    root = axes[:, -width:] * np.sqrt(np.maximum(sizes[-width:], 0))
    return np.asarray(root @ axes.T if width == len(covariance) else root)


@dataclass(frozen=True, eq=False)
class Pooling:
    betas: Floats  # imputation, coefficient
    roots: Floats  # of each imputation's covariance
    complete_freedom: float  # that the fit would have with no value missing

    @cached_property
    def within(self) -> Floats:
        return np.asarray(np.einsum("mij,mkj->ik", self.roots, self.roots, optimize=True) / len(self.betas))

    @cached_property
    def between(self) -> Floats:
        """With the factor 1 + 1/m, for having only m imputations."""
        return np.asarray(np.atleast_2d(np.cov(self.betas.T)) * (1 + 1 / len(self.betas)))

    def variances(self, combinations: Floats) -> tuple[Floats, Floats]:
        within, between = (np.vecdot(combinations @ each, combinations) for each in (self.within, self.between))
        return within, between

    def freedom_of(self, combinations: Floats) -> Floats:
        return pooled_freedom(*self.variances(combinations), len(self.betas), self.complete_freedom)

    def missing_information(self, combinations: Floats) -> Floats:
        within, between = self.variances(combinations)
        return np.asarray(
            (between + 2 * within / (self.freedom_of(combinations) + 3)) / np.maximum(within + between, 1e-300)
        )

    def monte_carlo_errors(self, combinations: Floats) -> Floats:
        return np.asarray(np.sqrt(self.variances(combinations)[1] / (len(self.betas) + 1)))

    def joint_test(self, rows: Floats, complete: float) -> tuple[float, float]:
        """D1 (Li, Raghunathan and Rubin 1991) for these being zero: F, and its second degrees of freedom."""
        count, values, times = len(rows), rows @ self.betas.mean(axis=0), len(self.betas)
        inverse = np.linalg.inv(rows @ self.within @ rows.T)
        increase = max(float(np.vdot(inverse, rows @ self.between @ rows.T)) / count, 1e-8)
        statistic, cells = float(values @ inverse @ values) / (count * (1 + increase)), count * (times - 1)
        if count == 1:
            return statistic, float(self.freedom_of(rows)[0])
        large = cells * (1 + 1 / count) * (1 + 1 / increase) ** 2 / 2
        if cells > 4:
            large = 4 + (cells - 4) * (1 + (1 - 2 / cells) / increase) ** 2
        return statistic, 1 / (1 / large + (complete + 3) * (1 + increase) / ((complete + 1) * complete))


@dataclass(frozen=True, eq=False)
class Quadratic:
    """The logarithm of a normal curve, which stands in for the likelihood that pooled estimates lack."""

    centre: Floats
    precision: Floats

    exact_curvature = True

    def cheap_curvature(self, problems: int) -> bool:
        return problems * len(self.centre) ** 2 < 2**20

    def of_problems(self, problems: Indices) -> Self:
        return self

    def evaluate(self, betas: Floats, curvature: bool = False) -> Evaluation:
        scores = (self.centre - betas) @ self.precision
        curvatures = np.tile(self.precision, (len(betas), 1, 1)) if curvature else None
        return Evaluation(np.vecdot(scores, betas - self.centre) / 2, scores, curvatures)

    def values(self, betas: Floats) -> Floats:
        return self.evaluate(betas).values

"""A fit: estimates together with the rows and the likelihood that they came from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from estimation.model.design.matrix import Design
from estimation.model.estimates import Estimates
from estimation.model.fitting.conditional import ConditionalLikelihood
from estimation.model.fitting.dispersion import Dispersion
from estimation.model.fitting.guide import Guide, with_penalty
from estimation.model.fitting.likelihood import Likelihood
from estimation.model.fitting.limits import rows_in
from estimation.model.fitting.maximum import Point
from estimation.model.fitting.separation import Separation
from estimation.model.fitting.solver import Objective
from estimation.model.sample.sample import Sample
from estimation.progress import checkpoint
from estimation.special import expit
from estimation.values import Flags, Floats, cached

IMPUTATIONS_CHECKED = 5  # in plots and resamples


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(Estimates):
    outline: Sample
    likelihood: Likelihood  # of the rows as if they were independent; it also holds the design
    objective: Objective  # what was maximised
    point: Point
    information_root: Floats  # of the inverse Fisher information
    log_likelihood: float  # without any penalty
    separation: Separation = ()
    dispersion: Dispersion | None = None  # of trials, if they vary too much
    stepped: tuple[int, ...] = ()  # see `Covariance`
    rest: "Fit | None" = None  # of the rows outside the levels that have one outcome only
    first_imputation: "Fit | None" = None  # of a pooled fit, whose `likelihood` is only of that one

    @property
    def sample(self) -> Sample:
        return self.outline

    @property
    def maximum(self) -> float:
        """Under Firth's method it includes the penalty, with the information taken in the user's units."""
        shift = np.log(np.abs(self.to_raw.diagonal())).sum() if self.inference.tests == "penalised" else 0.0
        return float(self.point.value - shift)

    @property
    def pure_rows(self) -> Flags:
        return rows_in(self.sample, self.limits.levels if self.limits else ())

    @property
    def unpenalised(self) -> Objective:
        return self.likelihood if self.inference.tests == "penalised" else self.objective

    @cached
    def guide(self) -> Guide | None:
        """Where the rows are independent and every estimate is finite."""
        if self.unpenalised is not self.likelihood or self.limits:
            return None
        plain = Guide(self.likelihood, self.beta, self.information_root)
        return with_penalty(plain) if self.inference.tests == "penalised" else plain

    def members(self, most: int | None = None) -> Iterator["Fit"]:
        """The fits to the first imputations, each with its rows; or this fit alone, if it is not pooled."""
        if self.pooling is None or self.first_imputation is None:
            yield self
            return
        for place, (beta, root) in enumerate(zip(self.pooling.betas[:most], self.pooling.roots, strict=False)):
            checkpoint()
            sample = self.sample.completed(place)
            design = Design(self.encoding, sample.values, len(sample.y)).on(self.rank.basis)
            likelihood = Likelihood(design, sample.y, sample.weights)
            yield replace(self.first_imputation, outline=sample, beta=beta, root=root, likelihood=likelihood)

    def row_log_odds(self) -> Floats:
        """Of the probability that is shown for each row."""
        return self.link.log_odds(self.likelihood.design.times(self.beta))

    def expected_outcomes(self) -> Floats:
        """Each row's chance of the event as the rows were sampled."""
        if isinstance(self.objective, ConditionalLikelihood):
            return self.objective.chances(self.beta, self.sample.y)
        return np.asarray(expit(self.row_log_odds() - self.link.shift))

    def completed_root(self, length: float) -> Floats:
        """The square root of the inverse information, with this length in place of an infinite one."""
        if self.limits is None:
            return self.information_root
        axes = np.linalg.svd(self.limits.directions).Vh[: len(self.beta) - self.information_root.shape[1]]
        return np.hstack([self.information_root, length * axes.T])


def null_log_likelihood(sample: Sample) -> float:
    shares = np.array([sample.event_share, 1 - sample.event_share])
    return float(sample.observations * shares @ np.log(shares))


def has_both_outcomes(sample: Sample) -> bool:
    return 0 < sample.events < sample.observations

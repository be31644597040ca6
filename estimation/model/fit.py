"""Fitting a model to a sample: the one way in, for the window and the command line alike."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from estimation.errors import InputError, Remedy, listed, quoted
from estimation.model.covariance import Covariance, robust_covariance, upper_root
from estimation.model.design import Design
from estimation.model.encoding import Coefficient, Encoding
from estimation.model.estimate import Point, firth_estimate, maximum_likelihood, null_start
from estimation.model.firth import PenalisedLikelihood
from estimation.model.likelihood import Likelihood
from estimation.model.pilot import draw_pilot
from estimation.model.rank import Rank, find_rank
from estimation.model.sample import Sample
from estimation.model.separation import Separation, describe
from estimation.model.spec import Term
from estimation.model.variables import Factor
from estimation.progress import report
from estimation.values import Flags, Floats, Indices


@dataclass(frozen=True, eq=False)
class Fit:
    """Vectors and matrices are on the fitted (working) columns; `to_raw` leads to the user's units."""

    sample: Sample
    likelihood: Likelihood
    rank: Rank
    firth: bool
    separation: Separation
    point: Point
    information_root: Floats  # of the inverse Fisher information
    covariance: Covariance
    log_likelihood: float  # without Firth's penalty

    @property
    def beta(self) -> Floats:
        return self.point.beta

    @property
    def encoding(self) -> Encoding:
        return self.likelihood.design.encoding

    @property
    def objective(self) -> Likelihood | PenalisedLikelihood:
        """What was maximised."""
        return PenalisedLikelihood(self.likelihood) if self.firth else self.likelihood

    @property
    def is_robust(self) -> bool:
        """Then the likelihood is only a device for finding the estimates, and no inference rests on it."""
        return self.covariance.kind != "model"

    @cached_property
    def coefficients(self) -> tuple[Coefficient, ...]:
        return tuple(self.encoding.coefficients[place] for place in self.rank.basis.kept)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(coefficient.name for coefficient in self.coefficients)

    @cached_property
    def aliased(self) -> tuple[Coefficient, ...]:
        return tuple(self.encoding.coefficients[place] for place in self.rank.aliased)

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """The columns that kept a coefficient."""
        present = {name for coefficient in self.coefficients for name in coefficient.term}
        return tuple(name for name in self.sample.variables if name in present)

    @cached_property
    def unfilled(self) -> Indices:
        """Which of the aliased columns belong to terms that stay in the model, such as an empty cell."""
        terms = {each.term for each in self.coefficients}
        variables = self.sample.variables

        def has_cells(term: Term) -> bool:
            return any(isinstance(variables[name], Factor) for name in term) or len(term) > 1

        # An interaction that lost its only column to an empty cell has changed the meaning of its parts.
        stays = [
            has_cells(each.term)
            and (each.term in terms or (len(each.term) > 1 and set(each.term) <= set(self.predictors)))
            for each in self.aliased
        ]
        return np.flatnonzero(stays)

    @cached_property
    def entangled(self) -> Flags:
        """The coefficients that have absorbed such a column, and so no longer compare what their names say."""
        return np.asarray((np.abs(self.rank.recipes[:, self.unfilled]) > 1e-6).any(axis=1))

    @cached_property
    def to_kept(self) -> Floats:
        """From coefficients of the fitted columns to those of the kept working columns."""
        mixing = self.rank.basis.mixing
        return np.eye(len(self.beta)) if mixing is None else mixing

    @cached_property
    def to_raw(self) -> Floats:
        kept, raw = self.rank.basis.kept, self.encoding.raw_from_working()
        from_raw = raw[np.ix_(kept, kept)] + self.rank.recipes @ raw[np.ix_(self.rank.aliased, kept)]
        return np.asarray(np.linalg.solve(np.triu(from_raw), self.to_kept))

    @cached_property
    def estimates(self) -> Floats:
        return self.to_raw @ self.beta

    @cached_property
    def standard_errors(self) -> Floats:
        return self.covariance.standard_errors(self.to_raw)

    def on_fitted_columns(self, full: Floats, ignored: frozenset[str] = frozenset()) -> tuple[Floats, Flags]:
        """Rows over every working column as rows over the fitted ones, and whether the data can estimate each.

        They can where a row obeys the same redundancies as the data. Redundant columns of `ignored`
        predictors are taken to follow from the others.
        """
        kept, mixing = full[:, self.rank.basis.kept], self.rank.basis.mixing
        checked = [place for place, each in enumerate(self.aliased) if ignored.isdisjoint(each.term)]
        recipes = self.rank.recipes[:, checked]
        gaps = np.abs(full[:, self.rank.aliased[checked]] - kept @ recipes)
        estimable = (gaps <= 1e-6 * np.abs(full).max(axis=1, keepdims=True)).all(axis=1)
        return kept if mixing is None else kept @ mixing, estimable

    def place(self, name: str) -> int:
        if name not in self.names:
            dropped = any(each.name == name for each in self.aliased)
            reason = "was dropped as redundant" if dropped else "is not in the model"
            raise InputError(f"The coefficient {quoted(name)} {reason}.")
        return self.names.index(name)


def null_log_likelihood(sample: Sample) -> float:
    counts = np.array([sample.events, sample.observations - sample.events], float)
    return float(counts @ np.log(counts / sample.observations))


def has_both_outcomes(sample: Sample) -> bool:
    return 0 < sample.events < sample.observations


def fit_model(sample: Sample) -> Fit:
    model, robust = sample.model, sample.model.covariance != "model"
    if not has_both_outcomes(sample) and not sample.terms:
        raise InputError(
            f"{'Every' if sample.events else 'No'} observation is an event, so the estimate lies at the end of the "
            "scale. Its standard error is zero there, and draws from a normal curve would all be the same. "
            "The Wilson interval still holds."
        )
    if not has_both_outcomes(sample):
        raise InputError(
            f"The outcome {quoted(sample.outcome)} is the same in all {sample.observations:,} observations used, "
            "so there is nothing for predictors to explain."
        )
    use_model_errors = Remedy("Use model-based standard errors", replace(model, covariance="model"))
    if robust and model.method == "firth":
        raise InputError(
            "Robust or clustered standard errors cannot be used with Firth’s method. Choose one of the two.",
            [use_model_errors],
        )
    report("Fitting")
    design = Design(Encoding(sample.variables, sample.terms), sample.values, len(sample.y))
    likelihood = Likelihood(design, sample.y, sample.weights)
    pilot = draw_pilot(likelihood)
    rank = find_rank(likelihood, pilot)
    likelihood, pilot = likelihood.on(rank.basis), pilot and pilot.on(rank.basis)

    start = null_start(sample.events / sample.observations, rank.gram)
    found = maximum_likelihood(likelihood, start, pilot)
    if isinstance(found, Point) and model.method == "auto":
        root = upper_root(found.inverse)
        covariance = Covariance("model", root)
        if robust:
            covariance = robust_covariance(likelihood, found, root, sample.clusters)
        fit = Fit(sample, likelihood, rank, False, (), found, root, covariance, found.value)
        if robust:
            _require_spread(fit, use_model_errors)
        return fit

    separation = () if isinstance(found, Point) else found
    if robust:
        raise InputError(
            f"The data are separated: {describe(separation)} That calls for Firth’s method, which cannot be used "
            "with robust or clustered standard errors.",
            [use_model_errors],
        )
    # On large data the ordinary estimates, where they exist, are the nearest start.
    if isinstance(found, Point) and not likelihood.cheap_curvature(1):
        start, pilot = found, None
    point = firth_estimate(likelihood, start, pilot)
    values, _, information = likelihood.evaluate(point.beta[None], curvature=True)
    assert information is not None
    root = upper_root(np.linalg.inv(information[0]))
    return Fit(sample, likelihood, rank, True, separation, point, root, Covariance("model", root), float(values[0]))


def _require_spread(fit: Fit, remedy: Remedy) -> None:
    """Where a cluster is fitted exactly, its residuals cancel and the sandwich reports no uncertainty at all."""
    flat = fit.standard_errors < 1e-6 * np.linalg.norm(fit.to_raw @ fit.information_root, axis=1)
    if flat.any():
        names = listed([quoted(fit.names[place]) for place in np.flatnonzero(flat)], most=3)
        raise InputError(
            f"Clustered standard errors cannot be found for {names}, because each rests on single clusters that "
            "the model fits exactly. Remove the predictor that tells the clusters apart, or use model-based errors.",
            [remedy],
        )

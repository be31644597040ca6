"""Fitting a model to a sample: the one way in, for the window and the command line alike."""

import dataclasses
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec.structs import replace

from estimation.errors import InputError, Remedy
from estimation.model.design.encoding import Encoding
from estimation.model.design.matrix import Design
from estimation.model.estimates import Estimates
from estimation.model.fitting.covariance import robust_covariance, scaled_covariance, upper_root
from estimation.model.fitting.dispersion import Dispersion, excess_dispersion
from estimation.model.fitting.firth import PenalisedLikelihood
from estimation.model.fitting.likelihood import Likelihood
from estimation.model.fitting.limits import FAR, Limits, contradicted_stretches, outweighed_levels, pure_levels, rows_in
from estimation.model.fitting.maximum import Point, firth_estimate, maximum_likelihood, null_starts
from estimation.model.fitting.pilot import draw_pilot
from estimation.model.fitting.rank import Rank, find_rank
from estimation.model.fitting.separation import Separation, describe
from estimation.model.inference import LIKELIHOOD, PENALISED, chosen_inference
from estimation.model.sample.sample import Sample
from estimation.model.sample.selection import row_clusters
from estimation.model.spec import Model
from estimation.phrases import listed, quoted
from estimation.progress import report
from estimation.values import Flags, Floats

Route = Literal["plain", "limit", "firth"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(Estimates):
    """Estimates together with the rows and the likelihood that they came from."""

    outline: Sample
    likelihood: Likelihood
    objective: Likelihood | PenalisedLikelihood  # what was maximised
    point: Point
    information_root: Floats  # of the inverse Fisher information
    log_likelihood: float  # without any penalty
    separation: Separation = ()
    dispersion: Dispersion | None = None  # of trials, if they vary too much
    stepped: tuple[int, ...] = ()  # see `Covariance`
    rest: "Fit | None" = None  # of the rows outside the levels that have one outcome only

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

    def completed_root(self, length: float) -> Floats:
        """The square root of the inverse information, with this length in place of an infinite one."""
        if self.limits is None:
            return self.information_root
        axes = np.linalg.svd(self.limits.directions).Vh[: len(self.beta) - self.information_root.shape[1]]
        return np.hstack([self.information_root, length * axes.T])


def null_log_likelihood(sample: Sample) -> float:
    counts = np.array([sample.events, sample.observations - sample.events], float)
    return float(counts @ np.log(counts / sample.observations))


def has_both_outcomes(sample: Sample) -> bool:
    return 0 < sample.events < sample.observations


def fit_model(sample: Sample, encoding: Encoding | None = None) -> Fit:
    """With the `encoding` of another fit, the coefficients mean the same as its own and can be pooled with them."""
    sample = sample.coded_by(encoding) if encoding else sample
    _check_fittable(sample)
    report("Fitting")
    likelihood, pilot, rank = _set_up(sample)
    fit = _at_limit(sample, likelihood, rank) if first_route(sample) == "limit" else None
    return _with_covariance(fit or _finite_fit(sample, likelihood, pilot, rank))


def first_route(sample: Sample) -> Route:
    """How the sample is to be fitted. Where that finds no maximum, Firth's method takes over."""
    if sample.model.method == "firth":
        return "firth"
    return "limit" if pure_levels(sample) else "plain"


def _check_fittable(sample: Sample) -> None:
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
    if sample.model.method == "firth" and (reason := chosen_inference(sample.model).why_not("firth")):
        raise InputError(f"{reason} Choose one of the two.", [use_model_errors(sample.model)])


def use_model_errors(model: Model) -> Remedy:
    return Remedy("Use model-based standard errors", replace(model, covariance="model"))


def _set_up(sample: Sample) -> tuple[Likelihood, Likelihood | None, Rank]:
    """The likelihood and its pilot, on the columns that are not redundant."""
    design = Design(Encoding(sample.variables, sample.terms), sample.values, len(sample.y))
    likelihood = Likelihood(design, sample.y, sample.weights)
    pilot = draw_pilot(likelihood)
    rank = find_rank(likelihood, pilot)
    return likelihood.on(rank.basis), pilot and pilot.on(rank.basis), rank


def _start(sample: Sample, likelihood: Likelihood, rank: Rank) -> Point:
    share = np.array([sample.events / sample.observations])
    betas, inverses = null_starts(share, rank.gram[None], likelihood.intercept)
    return Point(betas[0], inverses[0])


def _plain_fit(sample: Sample, likelihood: Likelihood, rank: Rank, point: Point, root: Floats) -> Fit:
    return Fit(
        outline=sample,
        encoding=likelihood.design.encoding,
        rank=rank,
        beta=point.beta,
        root=root,
        inference=LIKELIHOOD,
        likelihood=likelihood,
        objective=likelihood,
        point=point,
        information_root=root,
        log_likelihood=point.value,
    )


def _finite_fit(sample: Sample, likelihood: Likelihood, pilot: Likelihood | None, rank: Rank) -> Fit:
    """By maximum likelihood; or by Firth's method where that is chosen, or the data are separated."""
    start, is_chosen = _start(sample, likelihood, rank), sample.model.method == "firth"
    found = maximum_likelihood(likelihood, start, pilot)
    if isinstance(found, Point) and not is_chosen:
        return _plain_fit(sample, likelihood, rank, found, upper_root(found.inverse))
    separation = () if isinstance(found, Point) else found
    if sample.model.asks_robust:
        raise InputError(
            f"The data are separated: {describe(separation)} That calls for Firth’s method, which cannot be used "
            "with robust or clustered standard errors.",
            [use_model_errors(sample.model)],
        )
    # On large data the ordinary estimates, where they exist, are the nearest start.
    if isinstance(found, Point) and not likelihood.cheap_curvature(1):
        start, pilot = found, None
    point = firth_estimate(likelihood, start, pilot)
    values, _, information = likelihood.evaluate(point.beta[None], curvature=True)
    assert information is not None
    plain = _plain_fit(sample, likelihood, rank, point, upper_root(np.linalg.inv(information[0])))
    doubtful = outweighed_levels(sample) + contradicted_stretches(sample, separation, _lone_slopes(plain))
    return dataclasses.replace(
        plain,
        inference=PENALISED,
        objective=PenalisedLikelihood(likelihood),
        log_likelihood=float(values[0]),
        separation=separation,
        doubtful=doubtful,
        outweighed=() if is_chosen else doubtful,
    )


def _lone_slopes(fit: Fit) -> dict[str, float]:
    """Of the predictors that have one coefficient and no interaction."""
    uses = Counter(name for each in fit.coefficients for name in each.term)
    pairs = zip(fit.coefficients, fit.estimates, strict=True)
    return {each.term[0]: float(value) for each, value in pairs if len(each.term) == 1 and uses[each.term[0]] == 1}


def _at_limit(sample: Sample, likelihood: Likelihood, rank: Rank) -> Fit | None:
    """Maximum likelihood with the pure levels at infinity. None unless the other rows settle everything else."""
    levels = pure_levels(sample)
    pure = rows_in(sample, levels)
    rows = np.flatnonzero(~pure)
    others = sample.subset(rows, sample.y[rows], None if sample.weights is None else sample.weights[rows], "auto")
    if not has_both_outcomes(others):
        return None
    their_likelihood, pilot, their_rank = _set_up(others)
    directions = rank.from_working(np.array([each.direction(likelihood.design.encoding) for each in levels]).T).T
    if np.linalg.matrix_rank(directions, 1e-7) != len(rank.basis.kept) - len(their_rank.basis.kept):
        return None
    found = maximum_likelihood(their_likelihood, _start(others, their_likelihood, their_rank), pilot)
    if not isinstance(found, Point):
        return None
    rest = _plain_fit(others, their_likelihood, their_rank, found, upper_root(found.inverse))
    lift = _lift(rest, rank)
    reach = FAR + float(np.abs(likelihood.design.take(np.flatnonzero(pure)).times(lift @ rest.beta)).max())
    limits, root = Limits(levels, directions, reach), lift @ rest.root
    path = tuple(lift @ each + limits.offset for each in found.path)
    point = Point(lift @ found.beta + limits.offset, root @ root.T, found.value, path)
    fit = _plain_fit(sample, likelihood, rank, point, root)
    return dataclasses.replace(fit, separation=limits.as_separation(), limits=limits, rest=rest)


def _lift(rest: Fit, rank: Rank) -> Floats:
    """From the coefficients of the fit to the other rows to those of the whole."""
    working = np.zeros((len(rest.encoding), len(rest.beta)))
    working[rest.rank.basis.kept] = rest.to_kept
    return rank.from_working(working)


def _with_covariance(fit: Fit) -> Fit:
    """Robust errors where they are chosen, or where trials vary too much and nothing else is."""
    sample, model, core = fit.sample, fit.sample.model, fit.rest or fit
    if model.trials is not None and sample.is_counted and not model.asks_robust:  # a study draws single trials
        dispersion = excess_dispersion(core.sample, core.likelihood.design.times(core.beta), len(core.beta))
        fit = dataclasses.replace(fit, dispersion=dispersion)
        is_free = model.covariance == "auto" and fit.inference.offers("robust_errors")
        if dispersion and dispersion.is_decisive and is_free:
            sample = dataclasses.replace(sample, clusters=row_clusters(sample.table, sample.rows))
    if not model.asks_robust and sample.clusters is None:
        return fit
    clusters = sample.clusters
    if clusters and fit.limits:
        clusters = clusters.take(np.flatnonzero(~fit.pure_rows))
    try:
        found = robust_covariance(
            core.likelihood, core.point, core.root, clusters, sample.observations, is_unasked=not model.asks_robust
        )
    except InputError as error:
        if fit.dispersion is None:
            raise InputError(str(error), [use_model_errors(model)]) from None
        found = scaled_covariance(core.root, fit.dispersion)
    root = _lift(fit.rest, fit.rank) @ found.root if fit.rest else found.root
    robust = dataclasses.replace(fit, outline=sample, root=root, inference=found.inference, stepped=found.stepped)
    # Where a cluster is fitted exactly, its residuals cancel and the sandwich reports no uncertainty at all.
    if (flat := robust.standard_errors < 1e-6 * fit.standard_errors).any():
        names = listed([quoted(fit.names[place]) for place in np.flatnonzero(flat)], most=3)
        raise InputError(
            f"Clustered standard errors cannot be found for {names}, because each rests on single clusters that "
            "the model fits exactly. Remove the predictor that tells the clusters apart, or use model-based errors.",
            [use_model_errors(model)],
        )
    return robust

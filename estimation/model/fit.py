"""Fitting a model to a sample: the one way in, for the window and the command line alike."""

import dataclasses
from collections import Counter
from typing import Literal

import numpy as np
from msgspec.structs import replace

from estimation.errors import InputError, Remedy
from estimation.model.design.encoding import Encoding
from estimation.model.design.matrix import Design
from estimation.model.fitted import Fit, has_both_outcomes
from estimation.model.fitting.covariance import upper_root
from estimation.model.fitting.firth import PenalisedLikelihood
from estimation.model.fitting.likelihood import Likelihood
from estimation.model.fitting.limits import FAR, Limits, contradicted_stretches, outweighed_levels, pure_levels, rows_in
from estimation.model.fitting.maximum import Point, firth_estimate, maximum_likelihood, null_starts
from estimation.model.fitting.pilot import draw_pilot
from estimation.model.fitting.rank import Rank, find_rank
from estimation.model.fitting.separation import describe
from estimation.model.grouped import fit_matched, with_random_intercept
from estimation.model.inference import LIKELIHOOD, PENALISED, as_sampled, chosen_inference
from estimation.model.link import Link
from estimation.model.pooled import fit_pooled
from estimation.model.sample.sample import Sample
from estimation.model.uncertainty import lift_from, model_errors, with_covariance
from estimation.phrases import quoted
from estimation.progress import report
from estimation.values import Floats

Route = Literal["plain", "limit", "firth"]


def fit_model(sample: Sample) -> Fit:
    _check_fittable(sample)
    if sample.imputations:
        return fit_pooled(sample, fit_model)
    report("Fitting")
    if sample.model.matched is not None:
        return fit_matched(sample)
    likelihood, pilot, rank = _set_up(sample)
    fit = _at_limit(sample, likelihood, rank) if first_route(sample) == "limit" else None
    fit = fit or _finite_fit(sample, likelihood, pilot, rank)
    return with_random_intercept(fit) if sample.groups else _as_sampled(with_covariance(fit))


def _as_sampled(fit: Fit) -> Fit:
    model, share = fit.sample.model, fit.sample.event_share
    if model.sampled_by_outcome is None:
        return fit
    prevalence = model.prevalence or share
    shift = float(np.log(prevalence / (1 - prevalence) * (1 - share) / share))
    return dataclasses.replace(fit, link=Link(shift), inference=as_sampled(fit.inference, model))


def first_route(sample: Sample) -> Route:
    """How the sample is to be fitted. Where that finds no maximum, Firth's method takes over."""
    if sample.model.method == "firth":
        return "firth"
    return "limit" if pure_levels(sample) else "plain"


def _check_fittable(sample: Sample) -> None:
    if not sample.terms and (sample.model.matched is not None or sample.model.sampled_by_outcome is not None):
        raise InputError(
            "Tick a predictor. With rows matched or sampled by their outcome, the share of events says nothing."
        )
    if not has_both_outcomes(sample) and not sample.terms:
        raise InputError(
            f"{'Every' if sample.events else 'No'} observation is an event, so the estimate lies at the end of the "
            "scale. Its standard error is zero there, and draws from a normal curve would all be the same. "
            "The Wilson interval holds only if the rows are independent."
        )
    if not has_both_outcomes(sample):
        raise InputError(
            f"The outcome {quoted(sample.outcome)} is the same in all {sample.observations:,} observations used, "
            "so there is nothing for predictors to explain."
        )
    if sample.model.method == "firth" and (reason := chosen_inference(sample.model).why_not("firth")):
        plain = Remedy("Use maximum likelihood", replace(sample.model, method="auto"))
        raise InputError(f"{reason} Choose one of the two.", [*model_errors(sample.model), plain])


def _set_up(sample: Sample) -> tuple[Likelihood, Likelihood | None, Rank]:
    """The likelihood and its pilot, on the columns that are not redundant."""
    design = Design(Encoding(sample.variables, sample.terms), sample.values, len(sample.y))
    likelihood = Likelihood(design, sample.y, sample.weights)
    pilot = draw_pilot(likelihood)
    rank = find_rank(likelihood, pilot)
    return likelihood.on(rank.basis), pilot and pilot.on(rank.basis), rank


def _start(sample: Sample, likelihood: Likelihood, rank: Rank) -> Point:
    share = np.array([sample.event_share])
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
    if reason := chosen_inference(sample.model).why_not("firth"):
        raise InputError(
            f"The data are separated: {describe(separation)} That calls for Firth’s method. {reason} "
            "Merge levels, or leave that predictor out.",
            model_errors(sample.model),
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
    if not len(rows):
        return None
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
    lift = lift_from(rest, rank)
    reach = FAR + float(np.abs(likelihood.design.take(np.flatnonzero(pure)).times(lift @ rest.beta)).max())
    limits, root = Limits(levels, directions, reach), lift @ rest.root
    path = tuple(lift @ each + limits.offset for each in found.path)
    point = Point(lift @ found.beta + limits.offset, root @ root.T, found.value, path)
    fit = _plain_fit(sample, likelihood, rank, point, root)
    return dataclasses.replace(fit, separation=limits.as_separation(), limits=limits, rest=rest)

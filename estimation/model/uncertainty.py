"""The standard errors that a fit gets in place of its likelihood's."""

import dataclasses

import numpy as np
from msgspec.structs import replace

from estimation.errors import InputError, Remedy
from estimation.model.fitted import Fit
from estimation.model.fitting.covariance import (
    Covariance,
    robust_covariance,
    scaled_covariance,
    survey_root,
)
from estimation.model.fitting.dispersion import excess_dispersion
from estimation.model.fitting.rank import Rank
from estimation.model.inference import survey_inference
from estimation.model.sample.sample import row_clusters
from estimation.model.sample.survey import SurveyDesign
from estimation.model.spec import Model
from estimation.phrases import listed, quoted
from estimation.values import Floats


def model_errors(model: Model) -> list[Remedy]:
    """The way out of robust errors, where they were chosen and are no part of the design."""
    remedy = Remedy("Use model-based standard errors", replace(model, covariance="model"))
    return [] if model.survey or model.matched or model.random_intercept else [remedy]


def lift_from(rest: Fit, rank: Rank) -> Floats:
    """From the coefficients of the fit to the other rows to those of the whole."""
    working = np.zeros((len(rest.encoding), len(rest.beta)))
    working[rest.rank.basis.kept] = rest.to_kept
    return rank.from_working(working)


def with_covariance(fit: Fit) -> Fit:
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
        found = (
            _of_survey(fit, sample.survey)
            if sample.survey
            else robust_covariance(
                core.likelihood, core.point, core.root, clusters, sample.observations, is_unasked=not model.asks_robust
            )
        )
    except InputError as error:
        if fit.dispersion is None:
            raise InputError(str(error), model_errors(model)) from None
        found = scaled_covariance(core.root, fit.dispersion)
    root = lift_from(fit.rest, fit.rank) @ found.root if fit.rest else found.root
    robust = dataclasses.replace(fit, outline=sample, root=root, inference=found.inference, stepped=found.stepped)
    # Where a cluster is fitted exactly, its residuals cancel and the sandwich reports no uncertainty at all.
    if (flat := robust.standard_errors < 1e-6 * fit.standard_errors).any():
        names = listed([quoted(fit.names[place]) for place in np.flatnonzero(flat)], most=3)
        raise InputError(
            f"Clustered standard errors cannot be found for {names}, because each rests on single clusters that "
            "the model fits exactly. Remove the predictor that tells the clusters apart.",
            model_errors(model),
        )
    return robust


def _of_survey(fit: Fit, survey: SurveyDesign) -> Covariance:
    if survey.freedom < 1:
        raise InputError(
            "No stratum has rows of two clusters, so the survey has no degrees of freedom for standard errors. "
            "Check that the strata and the clusters are the right columns, and not the other way round."
        )
    core, own = fit.rest or fit, survey.take(np.flatnonzero(~fit.pure_rows)) if fit.rest else survey
    return Covariance(survey_root(core.likelihood, core.point, core.root, own), survey_inference(survey.freedom))

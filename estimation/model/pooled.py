"""One fit out of those to each imputed set of rows."""

import dataclasses
from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from estimation.errors import InputError
from estimation.model.fitted import Fit
from estimation.model.fitting.maximum import Point
from estimation.model.imputing.rubin import Pooling, Quadratic, root_of
from estimation.model.inference import chosen_inference, pooled_inference
from estimation.model.sample.sample import Sample
from estimation.phrases import listed, quoted
from estimation.progress import quietly, report


def fit_pooled(sample: Sample, fit_one: Callable[[Sample], Fit]) -> Fit:
    """If any set is separated other than as all are, every one is fitted by Firth's method."""
    assert sample.imputations
    first, betas, roots, information, separation = None, [], [], 0.0, None
    for place in range(sample.imputations.times):
        report("Fitting each imputation", place / sample.imputations.times)
        with quietly():
            fit = fit_one(sample.completed(place))
        first, separation = first or fit, separation or fit.separation
        if _route(fit) != _route(first):
            return _all_by_firth(sample, fit_one)
        if not np.array_equal(fit.rank.basis.kept, first.rank.basis.kept):
            names = listed([quoted(name) for name in sorted(set(fit.names) ^ set(first.names))], most=3)
            raise InputError(
                f"The fits cannot be pooled, as a combination of levels is so rare that only some imputations can "
                f"estimate {names}. Merge rare levels."
            )
        change = np.linalg.solve(first.to_kept, fit.to_kept)
        betas.append(change @ (fit.beta - (fit.limits.offset if fit.limits else 0)))
        roots.append(change @ fit.root)
        information += (own := change @ fit.information_root) @ own.T / sample.imputations.times
    assert first
    complete = (
        first.inference.freedom or max(first.inference.clusters - 1, 0) or max(sample.observations - len(first.beta), 1)
    )
    far, width = first.limits.offset if first.limits else 0, first.root.shape[1]
    pooling = Pooling(np.array(betas) + far, np.array(roots), complete)
    beta, model_root = pooling.betas.mean(axis=0), root_of(information + pooling.between, width)
    back = np.linalg.pinv(model_root)
    return dataclasses.replace(
        first,
        outline=sample,
        beta=beta,
        root=root_of(pooling.within + pooling.between, width),
        inference=pooled_inference(first.inference),
        pooling=pooling,
        first_imputation=first,
        objective=Quadratic(beta, back.T @ back),
        point=Point(beta, model_root @ model_root.T, 0.0),
        information_root=model_root,
        log_likelihood=np.nan,
        separation=separation or (),
        rest=None,
    )


def _route(fit: Fit) -> tuple[object, ...]:
    levels = [(each.variable.name, each.value, each.is_event) for each in fit.limits.levels] if fit.limits else []
    return fit.inference.method, levels


def _all_by_firth(sample: Sample, fit_one: Callable[[Sample], Fit]) -> Fit:
    if reason := chosen_inference(sample.model).why_not("firth"):
        raise InputError(
            f"A level has one outcome only in some of the imputations, which calls for Firth’s method. {reason} "
            "Merge rare levels."
        )
    fit = fit_pooled(dataclasses.replace(sample, model=replace(sample.model, method="firth")), fit_one)
    return dataclasses.replace(fit, outline=sample, outweighed=fit.doubtful)

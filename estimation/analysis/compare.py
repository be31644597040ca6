"""Several models side by side. Each keeps its own rows; only what compares two fits is on the rows they share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from estimation.analysis.coefficients import Coefficients, infer_coefficients
from estimation.analysis.likelihood.held import Peak, held_maxima
from estimation.analysis.likelihood.span import express
from estimation.analysis.term_tests import Test, chi2_test, wald_test
from estimation.errors import InputError
from estimation.model.design.matrix import Design
from estimation.model.fit import fit_model
from estimation.model.fitted import Fit
from estimation.model.roles import role_columns
from estimation.model.sample.sample import Sample
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Model
from estimation.phrases import quoted
from estimation.progress import each_reported, report
from estimation.values import Choice

CURRENT, COMPLETE = "Current model", "Complete rows"


class KeptModel(Choice, frozen=True):
    name: str
    model: Model


@dataclass(frozen=True, eq=False)
class Compared:
    name: str
    coefficients: Coefficients
    on_common_rows: Fit | None  # those of all the models; None if it cannot be fitted to them
    against: str | None = None  # the nearest earlier model with which this one is nested
    test: Test | None = None
    rows_tested: int = 0


@dataclass(frozen=True, eq=False)
class Comparison:
    models: tuple[Compared, ...]
    left_out: tuple[str, ...]  # a sentence for each kept model that could not take part


@dataclass(frozen=True, eq=False)
class CrudeAndAdjusted:
    crude: tuple[Coefficients, ...]
    adjusted: Coefficients


def compare_models(current: Fit, kept: Sequence[KeptModel], confidence: float, profile: bool) -> Comparison:
    own = current.sample.model
    candidates = [*kept] if any(each.model == own for each in kept) else [*kept, KeptModel(CURRENT, own)]
    if current.pooling and not any(each.model == replace(own, impute=None) for each in kept):
        candidates.append(KeptModel(COMPLETE, replace(own, impute=None)))
    fits, left_out = [], []
    for place, each in enumerate(candidates):
        report("Comparing models", place / len(candidates))
        try:
            fits.append((each.name, current if each.model == own else _fit_beside(current, each.model)))
        except InputError as error:
            left_out.append(f"{quoted(each.name)} is left out. {error}")
    models: list[Compared] = []
    for place, (name, fit) in enumerate(fits):
        coefficients = infer_coefficients(fit, confidence, profile and fit.inference.offers("profiles"))
        # A likelihood that is conditional on the sets is not one of the same data.
        is_alike = fit.sample.model.matched == current.sample.model.matched and not fit.pooling
        common = _on_rows_of(fit, [other for _, other in fits]) if is_alike else None
        models.append(Compared(name, coefficients, common, *_nearest_test(fit, fits[:place])))
    return Comparison(tuple(models), tuple(left_out))


def _fit_beside(current: Fit, model: Model) -> Fit:
    sample = select_sample(current.sample.table, model, seed=current.sample.seed)
    if _cases(sample) != _cases(current.sample):
        raise InputError("It has another outcome, event or count column than the current model.")
    return fit_model(sample)


def _cases(sample: Sample) -> tuple[object, ...]:
    roles = role_columns(sample.model).items()
    return sample.event, {role: sample.table.column(name) for role, name in roles if role.defines_the_cases}


def _on_rows_of(fit: Fit, others: Sequence[Fit]) -> Fit | None:
    """The fit on the rows that the others can use too."""
    columns = [column for other in (fit, *others) for column in other.sample.gappy_columns]
    if set(columns) == set(fit.sample.gappy_columns):
        return fit
    try:
        return fit_model(select_sample(fit.sample.table, fit.sample.model, columns).with_covariance_of(fit.sample))
    except InputError:
        return None


def _nearest_test(fit: Fit, earlier: Sequence[tuple[str, Fit]]) -> tuple[str | None, Test | None, int]:
    for name, other in reversed(earlier):
        if _likelihood_of(fit) == _likelihood_of(other) and "wald" not in (fit.inference.tests, other.inference.tests):
            first, second = _on_rows_of(other, [fit]), _on_rows_of(fit, [other])
            if first and second and (test := nested_test(first, second, _has_terms_of(first, second))):
                return name, test, first.sample.rows_used
    return None, None, 0


def _likelihood_of(fit: Fit) -> tuple[str | None, ...]:
    return fit.sample.model.matched, fit.sample.model.random_intercept


def _has_terms_of(first: Fit, second: Fit) -> bool:
    """Whether a grouped fit has every coefficient of the other. Only plain fits can be compared by their columns."""
    names = sorted((set(first.names), set(second.names)), key=len)
    return first.sample.groups is not None and names[0] <= names[1]


def nested_test(first: Fit, second: Fit, known_nested: bool = False) -> Test | None:
    """The test of the smaller model, if the larger can reproduce its every column. Wald's with robust errors."""
    small, large = sorted((first, second), key=lambda fit: len(fit.beta))
    df = len(large.beta) - len(small.beta)
    is_plain = large.inference.tests == "likelihood_ratio" and small.inference.tests != "penalised"
    if df and is_plain and known_nested:
        return chi2_test(large, 2 * (large.log_likelihood - small.log_likelihood), df)
    design = small.likelihood.design
    if large.pooling:  # the two may have imputations of their own
        design = Design(small.encoding, large.sample.values, design.rows).on(design.basis)
    columns = express(large, lambda rows: design.block(rows).matrix().T) if df else None
    if columns is None:
        return None
    if large.inference.tests == "wald":
        return wald_test(large, np.linalg.svd(columns).Vh[-df:])
    if is_plain:
        return nested_test(small, large, known_nested=True)
    if large.limits:
        return None  # the smaller is Firth's fit, and an infinite estimate cannot be held to its penalty
    # The smaller model is fitted again inside the larger one, so that both have one penalty.
    start = small.beta - small.limits.offset if small.limits else small.beta
    free = columns.T @ small.completed_root(1.0)
    return chi2_test(large, 2 * float(held_maxima(Peak.of(large), (start @ columns)[None], free[None]).drops[0]), df)


def crude_and_adjusted(fit: Fit, adjusted: Coefficients) -> CrudeAndAdjusted:
    """Each predictor alone, on the rows of the full model."""

    def alone(name: str) -> Coefficients:
        crude = fit_model(fit.sample.with_terms(((name,),)).with_covariance_of(fit.sample))
        return infer_coefficients(crude, adjusted.confidence, adjusted.all_profiled)

    names = [name for name in fit.predictors if (name,) in fit.term_sizes or not fit.sample.model.matched]
    return CrudeAndAdjusted(tuple(each_reported("Fitting each predictor alone", alone, names)), adjusted)

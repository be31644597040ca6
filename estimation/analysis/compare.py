"""Several models side by side, always refitted to the rows that all of them can use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from estimation.analysis.coefficients import Coefficients, infer_coefficients
from estimation.analysis.held import Peak, held_maxima
from estimation.analysis.span import express
from estimation.analysis.term_tests import Test, chi2_test, wald_statistic
from estimation.errors import InputError, quoted
from estimation.model.fit import Fit, fit_model
from estimation.model.sample import model_columns, select_sample
from estimation.model.spec import Model, shapes_of
from estimation.progress import each_reported, report
from estimation.values import Choice

CURRENT = "Current model"


class KeptModel(Choice, frozen=True):
    name: str
    model: Model


@dataclass(frozen=True, eq=False)
class Compared:
    name: str
    coefficients: Coefficients
    against: str | None  # the nearest earlier model with which this one is nested
    test: Test | None


@dataclass(frozen=True, eq=False)
class Comparison:
    models: tuple[Compared, ...]
    left_out: tuple[str, ...]  # a sentence for each kept model that could not take part


@dataclass(frozen=True, eq=False)
class CrudeAndAdjusted:
    crude: tuple[Coefficients, ...]
    adjusted: Coefficients


def compare_models(current: Fit, kept: Sequence[KeptModel], confidence: float, profile: bool) -> Comparison:
    table, own = current.sample.table, current.sample.model
    candidates = [*kept] if any(each.model == own for each in kept) else [*kept, KeptModel(CURRENT, own)]
    usable, left_out = [], []
    for each in candidates:
        try:
            sample = select_sample(table, each.model)
            mine, theirs = (
                (one.outcome, one.event, one.model.weights, one.model.trials) for one in (current.sample, sample)
            )
            if mine != theirs:
                raise InputError("It has another outcome, event or count column than the current model.")
            usable.append(each)
        except InputError as error:
            left_out.append(f"{quoted(each.name)} is left out. {error}")
    shared = [column for each in usable for column in model_columns(table, each.model)]
    models: list[Compared] = []
    for place, each in enumerate(usable):
        report("Comparing models", place / len(usable))
        try:
            fit = fit_model(select_sample(table, each.model, shared))
        except InputError as error:
            left_out.append(f"{quoted(each.name)} is left out. {error}")
            continue
        rivals = [other for other in reversed(models) if not (fit.is_robust or other.coefficients.fit.is_robust)]
        tests = ((other.name, nested_test(other.coefficients.fit, fit)) for other in rivals)
        against, test = next((pair for pair in tests if pair[1]), (None, None))
        coefficients = infer_coefficients(fit, confidence, profile and not fit.is_robust)
        models.append(Compared(each.name, coefficients, against, test))
    return Comparison(tuple(models), tuple(left_out))


def nested_test(first: Fit, second: Fit, known_nested: bool = False) -> Test | None:
    """The test of the smaller model, if the larger can reproduce its every column. Wald's with robust errors."""
    small, large = sorted((first, second), key=lambda fit: len(fit.beta))
    df = len(large.beta) - len(small.beta)
    is_plain = not (large.is_robust or large.firth or small.firth)
    if df and is_plain and known_nested:
        return chi2_test(large, 2 * (large.log_likelihood - small.log_likelihood), df)
    columns = express(large, lambda rows: small.likelihood.design.block(rows).matrix().T) if df else None
    if columns is None:
        return None
    if large.is_robust:
        return chi2_test(large, wald_statistic(large, np.linalg.svd(columns).Vh[-df:]), df)
    if is_plain:
        return nested_test(small, large, known_nested=True)
    # The smaller model is fitted again inside the larger one, so that both have one penalty.
    free = columns.T @ small.information_root
    return chi2_test(
        large, 2 * float(held_maxima(Peak.of(large), (small.beta @ columns)[None], free[None]).drops[0]), df
    )


def crude_and_adjusted(adjusted: Coefficients) -> CrudeAndAdjusted:
    """Each predictor alone, on the rows of the full model."""
    fit, table, model = adjusted.fit, adjusted.fit.sample.table, adjusted.fit.sample.model
    shapes, shared = shapes_of(model, lambda name: table.column(name).name), model_columns(table, model)
    profile = adjusted.profile is not None

    def alone(name: str) -> Coefficients:
        sample = select_sample(table, replace(model, terms=(shapes.get(name, name),)), shared)
        return infer_coefficients(fit_model(sample), adjusted.confidence, profile)

    return CrudeAndAdjusted(tuple(each_reported("Fitting each predictor alone", alone, fit.predictors)), adjusted)

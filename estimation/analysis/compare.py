"""Several models side by side. Each keeps its own rows; only what compares two fits is on the rows they share."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from estimation.analysis.coefficients import Coefficients, infer_coefficients
from estimation.analysis.likelihood.held import Peak, held_maxima
from estimation.analysis.likelihood.span import express
from estimation.analysis.term_tests import Test, chi2_test, wald_test
from estimation.data.preparing.steps import Filter
from estimation.data.table import Table
from estimation.errors import InputError
from estimation.model.design.matrix import Design
from estimation.model.fit import fit_model
from estimation.model.fitted import Fit
from estimation.model.roles import role_columns
from estimation.model.sample.sample import Sample
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Model
from estimation.model.stepwise import selected
from estimation.phrases import quoted
from estimation.progress import each_reported, report
from estimation.values import Choice

CURRENT, COMPLETE = "Current model", "Complete rows"


class KeptFilter(Choice, frozen=True):
    step: Filter
    after: Annotated[int, Meta(ge=0)] = 0  # this many steps that are no filters


class KeptModel(Choice, frozen=True):
    name: str
    model: Model
    filters: tuple[KeptFilter, ...] | None = None  # None: those of the analysis, whatever they are


@dataclass(frozen=True, eq=False)
class Compared:
    name: str
    filters: tuple[Filter, ...]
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


OwnRows = Mapping[str, tuple[Table | InputError, tuple[Filter, ...]]]  # of the kept models whose filters differ


def compare_models(
    current: Fit,
    own_rows: OwnRows,
    kept: Sequence[KeptModel],
    filters: tuple[Filter, ...],
    confidence: float,
    profile: bool,
) -> Comparison:
    own, table = current.sample.model, current.sample.table
    alike = [each.model for each in kept if each.name not in own_rows]
    candidates = [(each, *own_rows.get(each.name, (table, filters))) for each in kept]
    for name, model in {CURRENT: own, **({COMPLETE: replace(own, impute=None)} if current.pooling else {})}.items():
        free = f"{name} (now)" if any(each.name == name for each in kept) else name
        candidates += [(KeptModel(free, model), table, filters)] * (model not in alike)
    fits, left_out = [], []
    for place, (each, rows, used) in enumerate(candidates):
        report("Comparing models", place / len(candidates))
        try:
            fits.append(
                (
                    each.name,
                    used,
                    current if (each.model, rows) == (own, table) else _fit_beside(current, each.model, rows),
                )
            )
        except InputError as error:
            left_out.append(f"{quoted(each.name)} is left out. {error}")
    models: list[Compared] = []
    for place, (name, used, fit) in enumerate(fits):
        coefficients = infer_coefficients(fit, confidence, profile and fit.inference.offers("profiles"))
        rivals = [other for _, _, other in fits if _is_rival(other, current)]
        common = _on_rows_of(fit, rivals) if _is_rival(fit, current) else None
        earlier = [(title, other) for title, _, other in fits[:place] if other.sample.table is fit.sample.table]
        models.append(Compared(name, used, coefficients, common, *_nearest_test(fit, earlier)))
    return Comparison(tuple(models), tuple(left_out))


def _is_rival(fit: Fit, current: Fit) -> bool:
    """Whether its likelihood is one of the same data. That of matched sets is conditional on them."""
    return (
        fit.sample.table is current.sample.table
        and fit.sample.model.matched == current.sample.model.matched
        and not fit.pooling
    )


def _fit_beside(current: Fit, model: Model, table: Table | InputError) -> Fit:
    if isinstance(table, InputError):
        raise table
    sample = selected(select_sample(_held_like(table, current), model, seed=current.sample.seed))
    if _cases(sample) != _cases(current.sample):
        raise InputError("It has another outcome, event or count column than the current model.")
    return fit_model(sample)


def _held_like(table: Table, current: Fit) -> Table:
    own = current.sample.table
    return table if table is own else dataclasses.replace(table, held_out=own.held_out)


def _cases(sample: Sample) -> tuple[object, ...]:
    roles = role_columns(sample.model).items()
    return sample.event, {role: sample.table.column(name).name for role, name in roles if role.defines_the_cases}


def _on_rows_of(fit: Fit, others: Sequence[Fit]) -> Fit | None:
    """The fit on the rows that the others can use too."""
    columns = [column for other in (fit, *others) for column in other.sample.gappy_columns]
    if set(columns) == set(fit.sample.gappy_columns):
        return fit
    try:
        return fit_model(
            select_sample(fit.sample.table, fit.sample.fitted_model, columns).with_covariance_of(fit.sample)
        )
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

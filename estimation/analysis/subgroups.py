"""The main predictor's odds ratio within each level of other columns, and whether it differs between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from estimation.analysis.caution import Second, cautions
from estimation.analysis.checks.effective_clusters import too_few_units
from estimation.analysis.coefficients import Coefficients, infer_coefficients
from estimation.analysis.conditional import Conditional, partners_of, row_at
from estimation.analysis.term_tests import Test, joint_test
from estimation.data.levels import count_distinct
from estimation.data.table import Table
from estimation.errors import InputError
from estimation.model.design.variables import Factor, Numeric
from estimation.model.edits import add_terms, set_reference
from estimation.model.fit import fit_model
from estimation.model.fitted import Fit
from estimation.model.sample.sample import Sample
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Model, main_of
from estimation.phrases import quoted
from estimation.progress import each_reported
from estimation.values import Floats

MOST_LEVELS = 12


@dataclass(frozen=True, eq=False)
class Subgroup:
    name: str
    levels: tuple[str, ...]
    found: Coefficients  # its conditional values are the main predictor's, in each level that has one
    counts: Floats  # level, the main predictor's level (a number has one), and then events and observations
    test: Test | None
    second: Second | None  # a more cautious test, where it overturns that one
    is_rough: bool  # few clusters or unequal weights carry some level

    @property
    def is_clear(self) -> bool:
        return bool(self.test and self.test.p < 1 - self.found.confidence and not self.second)

    def places(self, level: int) -> list[int]:
        """In the arrays of `found`."""
        return [
            at
            for at, each in enumerate(self.found.conditionals, len(self.found.fit.beta))
            if dict(each.at)[self.name] == level
        ]


@dataclass(frozen=True, eq=False)
class Subgroups:
    main: str
    each: tuple[Subgroup, ...]
    left_out: dict[str, str]  # the columns that could not be used, with the reason


def subgroup_model(table: Table, model: Model, column: str) -> Model:
    main, name = main_of(model), table.column(column).name
    if main is None or table.column(main).name == name:
        raise InputError("Subgroups need a main predictor, and other columns to divide the rows by.")
    if count_distinct(table.column(name), MOST_LEVELS) > MOST_LEVELS:
        raise InputError(f"{quoted(name)} has more than {MOST_LEVELS} values. Cut it into bands first.")
    return add_terms(
        model if name in model.categorical else set_reference(model, name, None), [(table.column(main).name, name)]
    )


def subgroup_effects(fit: Fit, columns: Sequence[str], confidence: float, profile: bool) -> Subgroups:
    sample, main, left_out = fit.sample, fit.sample.main, {}
    if main is None or main not in fit.predictors:
        raise InputError("Subgroups need a main predictor. Choose one from the menu beside a ticked predictor.")
    if isinstance(variable := fit.variables[main], Numeric) and variable.shape in ("spline", "quadratic"):
        raise InputError(f"{quoted(main)} enters as a curve, so it has no single odds ratio to compare.")

    def within(name: str) -> Subgroup | None:
        try:
            model = subgroup_model(sample.table, sample.fitted_model, name)
            own = select_sample(sample.table, model, sample.gappy_columns, sample.seed)
            return _subgroup(fit_model(own.with_covariance_of(sample)), main, name, confidence, profile)
        except InputError as error:
            left_out[name] = str(error)
            return None

    names = list(dict.fromkeys(sample.table.column(name).name for name in columns))
    return Subgroups(main, tuple(filter(None, each_reported("Fitting the subgroups", within, names))), left_out)


def _subgroup(fit: Fit, main: str, name: str, confidence: float, profile: bool) -> Subgroup:
    factor, wanted = fit.variables[name], []
    assert isinstance(factor, Factor)
    for level in range(len(factor.levels)):
        for place, coefficient in enumerate(fit.coefficients):
            if coefficient.term == (main,):
                at = tuple(
                    (other, level if other == name else fit.sample.typical[other])
                    for other in partners_of(fit, coefficient)
                )
                (row,), (is_estimable,) = fit.on_fitted_columns(row_at(fit, coefficient, at)[None])
                wanted += [Conditional(place, at, row)] * bool(is_estimable)
    found = infer_coefficients(fit, confidence, profile and fit.inference.offers("profiles"), tuple(wanted))
    terms = frozenset(term for term in fit.terms if {main, name} <= set(term))
    test, counts = joint_test(fit, terms), _counts(fit.sample, main, name, len(factor.levels))
    second = cautions(fit, terms).overturning(terms, test.p, confidence) if test else None
    return Subgroup(name, factor.levels, found, counts, test, second, bool(too_few_units(fit)))


def _counts(sample: Sample, main: str, name: str, levels: int) -> Floats:
    variable, weights = sample.variables[main], np.ones(len(sample.y)) if sample.counts is None else sample.counts
    arms = len(variable.levels) if isinstance(variable, Factor) else 2 if main in sample.flags else 1
    cells = sample.values[name] * arms + (sample.values[main].astype(np.intp) if arms > 1 else 0)
    if sample.imputations:
        weights = weights * (sample.imputations.is_seen(main) & sample.imputations.is_seen(name))
    totals = [np.bincount(cells, each, levels * arms) for each in (weights * sample.y, weights)]
    return np.array(totals, float).T.reshape(levels, arms, 2)

"""The table of coefficients or, with no predictors, of the proportion."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from estimation.analysis.coefficients import Coefficients, fit_statistics
from estimation.model.design.variables import Factor
from estimation.model.fitted import has_both_outcomes
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import model_tables, sentences
from estimation.report.coefficient_table import coefficient_table, on_the_log_odds
from estimation.report.designs import spread_sentence
from estimation.report.document import Shown
from estimation.report.table import ResultTable


class CoefficientTable(View):
    title, help = "Table", "Each coefficient with its interval and odds ratio"
    place, section, needs_predictors = "estimates", "coefficients", False

    def is_in_paper(self, analysis: Analysis) -> bool:
        return analysis.is_proportion

    def is_printed(self, analysis: Analysis) -> bool:
        return True

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.PROPORTION] if known.analysis.is_proportion else [stages.WALD, stages.TRUTH]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        model = known.analysis.model
        spread = [stages.SPREAD_INTERVAL] if model and model.random_intercept else []
        if known.analysis.is_proportion:
            return [stages.FIT, stages.TRUE_CHANCE, *spread]
        return [stages.LEVEL_COUNTS, stages.NULL_TEST, *profile_stages(known), *spread]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.per,)

    def blocks(self, known: Known) -> Iterator[Shown]:
        if known.analysis.is_proportion:
            chance = known.so_far(stages.TRUE_CHANCE)
            table = model_tables.proportion_table(known.get(stages.PROPORTION), known.so_far(stages.FIT), chance)
            yield _with_spread(known, table) if known.on_screen else table.only([0, *range(2, len(table.headings))])
        else:
            about = sentences.fit_line(known.get(stages.FIT), known.so_far(stages.NULL_TEST))
            truth, counts = known.so_far(stages.TRUTH), known.so_far(stages.LEVEL_COUNTS)
            table = coefficient_table(best_coefficients(known), known.analysis.per, about, truth, counts)
            yield _with_spread(known, table) if known.on_screen else on_the_log_odds(table)

    def add_json(self, known: Known, output: Json) -> None:
        sample = known.get(stages.SAMPLE)
        for name in known.analysis.per:
            sample.table.column(name)
        if not sample.terms:
            proportion = known.get(stages.PROPORTION)
            output["proportion"] = {"estimate": proportion.estimate, "se": proportion.se, **proportion.intervals}
            if sample.survey:
                output["proportion"]["design_effect"] = proportion.design_effect
        if not sample.terms and not has_both_outcomes(sample):
            output |= _at_the_boundary(sample.observations)
        else:
            output |= _fit_json(known)


def _with_spread(known: Known, table: ResultTable) -> ResultTable:
    fit = known.so_far(stages.FIT)
    if not (known.on_screen and fit and fit.encoding.has_spread):
        return table
    sentence = spread_sentence(fit, known.so_far(stages.SPREAD_INTERVAL), known.analysis.confidence)
    return replace(table, notes=(sentence, *table.notes))


def profile_stages(known: Known) -> list[Stage[Any]]:
    fit = known.so_far(stages.FIT)
    is_slow = fit and (fit.limits or fit.inference.uses_profiles(stages.wants_profile(known.analysis)))
    return [stages.COEFFICIENTS] if is_slow else []


def best_coefficients(known: Known) -> Coefficients:
    """On the screen, Wald's stand in until the profiles have come."""
    if known.on_screen:
        return known.so_far(stages.COEFFICIENTS) or known.get(stages.WALD)
    return known.get(stages.COEFFICIENTS)


def coefficients_json(found: Coefficients) -> Json:
    return {name: _entry(found, place) for place, name in enumerate(found.fit.listed_names)}


def _fit_json(known: Known) -> Json:
    fit, found = known.get(stages.FIT), known.get(stages.COEFFICIENTS)
    statistics = fit_statistics(fit)
    output: Json = {
        "method": fit.inference.method,
        "separated": bool(fit.separation),
        "aliased": [each.name for each in fit.aliased],
        "covariance": "pooled" if fit.pooling else fit.inference.covariance,
        "log_likelihood": fit.log_likelihood,
        "deviance": statistics.deviance,
        "null_deviance": statistics.null_deviance,
        "aic": statistics.aic,
        "bic": statistics.bic,
        "coefficients": coefficients_json(found),
    }
    if found.conditionals:
        output["conditional_effects"] = _conditionals(found)
    if fit.sample.survey:
        output["design_df"] = fit.sample.survey.freedom
    if fit.dispersion:
        output["dispersion"] = fit.dispersion
    return output


def _at_the_boundary(observations: int) -> Json:
    """With one outcome only, the proportion has an estimate but its log-odds has none."""
    return {
        "method": "ml",
        "separated": False,
        "aliased": [],
        **dict.fromkeys(("log_likelihood", "deviance", "null_deviance"), 0.0),
        "aic": 2.0,
        "bic": np.log(observations),
        "coefficients": {"(Intercept)": dict.fromkeys(("estimate", "se", "z", "p", "wald"))},
    }


def _conditionals(found: Coefficients) -> list[Json]:
    fit = found.fit

    def spelled(name: str, value: float) -> str | float:
        variable = fit.variables[name]
        return variable.levels[int(value)] if isinstance(variable, Factor) else value

    return [
        {"coefficient": fit.names[each.place], "at": {name: spelled(name, value) for name, value in each.at}}
        | _entry(found, index)
        for index, each in enumerate(found.conditionals, len(fit.names))
    ]


def _entry(found: Coefficients, index: int) -> Json:
    columns = {
        "estimate": found.estimates,
        "se": found.errors,
        "z": found.z,
        "p": found.p_wald if found.fit.inference.offers("wald_intervals") else found.p_profile,
        "wald": found.wald,
    }
    if found.profiled[index]:
        columns |= {"profile": found.profile, "p_profile": found.p_profile}
    return {key: values[index] for key, values in columns.items()}

"""The main predictor's association with the outcome, crude and adjusted, on three scales."""

from contextlib import suppress
from dataclasses import dataclass

from estimation.analysis.coefficients import Coefficients, infer_coefficients
from estimation.analysis.effects import AverageEffects, average_effects
from estimation.analysis.groups import MOST_LEVELS, Groups, GroupsChoice, compare_groups
from estimation.analysis.observed import Tally, tally
from estimation.errors import InputError
from estimation.model.fit import fit_model
from estimation.model.fitted import Fit


@dataclass(frozen=True, eq=False)
class MainEffect:
    fit: Fit
    name: str
    confidence: float
    counts: Tally | None  # of a predictor with levels
    groups: Groups | None  # the same, where there are probabilities
    crude: Coefficients | None
    crude_effects: AverageEffects | None  # of a number
    adjusted: Coefficients | None  # None with nothing to adjust for
    adjusted_effects: AverageEffects | None


def main_effect(fit: Fit, found: Coefficients) -> MainEffect | None:
    sample, name, confidence = fit.sample, fit.sample.main, found.confidence
    if name is None or name not in fit.predictors:
        return None
    has_chances, is_adjusted = fit.inference.offers("probabilities"), len(fit.predictors) > 1
    counts = tally(sample, name) if sample.is_discrete(name) else None
    groups = crude = crude_effects = None
    with suppress(InputError):  # the adjusted figures stand without the crude ones
        alone = fit_model(sample.with_terms(((name,),)).with_covariance_of(sample)) if is_adjusted else fit
        crude = infer_coefficients(alone, confidence, found.all_profiled) if is_adjusted else found
        if has_chances and counts is None:
            crude_effects = average_effects(alone, confidence)
        elif has_chances and counts is not None and len(counts.sizes) <= MOST_LEVELS:
            groups = compare_groups(sample, GroupsChoice(name), confidence)
    effects = average_effects(fit, confidence, name) if has_chances and is_adjusted else None
    return MainEffect(
        fit, name, confidence, counts, groups, crude, crude_effects, found if is_adjusted else None, effects
    )

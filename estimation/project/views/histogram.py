"""The draws of each scenario's probability, or of one scenario against another."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from estimation.analysis.contrasts import Against
from estimation.analysis.odds_contrast import odds_contrast
from estimation.analysis.predictions import given_values, not_a_predictor, spell_value
from estimation.model.fitted import has_both_outcomes
from estimation.phrases import capitalised, listed, noun
from estimation.project import edits, stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import sentences
from estimation.report.document import Shown
from estimation.report.event import chance_phrase
from estimation.report.figures import (
    DrawsFigure,
    Series,
)
from estimation.report.numbers import level, percent, ratio, span
from estimation.special import expit
from estimation.values import Interval

_NAME = "Histogram of prediction draws"


class Histogram(View):
    title, place, section, needs_predictors = "Predicted probability", "prediction", "plots", False

    def is_printed(self, analysis: Analysis) -> bool:
        return bool(analysis.scenarios)

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.PREDICTIONS, stages.CONTRAST]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.TRUTH, *prediction_profile_stages(known)]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.scenario_names, analysis.scenario_place, analysis.contrast)

    def blocks(self, known: Known) -> Iterator[Shown]:
        against = known.analysis.contrast
        if not known.get(stages.PREDICTIONS).draws.fit.inference.offers("probabilities"):
            yield from _odds_ratio(known)
            return
        if against is None or not known.on_screen:
            yield from _probabilities(known)
        if against:
            yield from _contrast(known, against)

    def add_json(self, known: Known, output: Json) -> None:
        sample, analysis = known.get(stages.SAMPLE), known.analysis
        keys = ("probability", "se_delta", "se_simulated", "simulated", "interval")
        if not sample.terms and not has_both_outcomes(sample):
            for name in (name for scenario in analysis.scenarios for name in scenario):
                raise not_a_predictor(name)
            share = sample.events / sample.observations
            output["scenarios"] = [dict.fromkeys(keys) | {"probability": share} for _ in analysis.scenarios]
        if not has_both_outcomes(sample):
            return
        fit, output["scenarios"] = known.get(stages.FIT), []
        for scenario in analysis.scenarios:
            given_values(fit, scenario, strict=True)
        pairs = zip(known.get(stages.PREDICTIONS).each, known.get(stages.PREDICTION_PROFILES), strict=True)
        for number, (each, profile) in enumerate(pairs, 1):
            entry = {key: each.estimate and getattr(each.estimate, key) for key in keys}
            if each.certainty:
                entry["probability"] = each.certainty.probability
            if each.reason:
                entry["reason"] = each.reason
            if profile or fit.inference.uses_profiles(stages.wants_profile(analysis)):
                entry["profile"] = profile
            if number > 1 and not fit.inference.offers("probabilities"):
                found = known.get(stages.PREDICTIONS)
                odds = odds_contrast(found.draws, found.each[0].values, each.values, analysis.confidence)
                entry["odds_ratio"] = odds and {"estimate": odds.estimate, "interval": odds.interval}
            output["scenarios"].append(entry)
            remarks = filter(None, (each.reason, sentences.outside_sentence(fit, each)))
            output["notices"] += [f"Scenario {number}: {text}" for text in remarks]


def prediction_profile_stages(known: Known) -> list[Stage[Any]]:
    found = known.so_far(stages.PREDICTIONS)
    rows = found.profiled(stages.wants_profile(known.analysis)) if found else []
    return [stages.PREDICTION_PROFILES] if any(row is not None for row in rows) else []


def prediction_profiles(known: Known) -> Sequence[Interval | None]:
    found = known.so_far(stages.PREDICTION_PROFILES) if prediction_profile_stages(known) else None
    return found or [None] * len(known.get(stages.PREDICTIONS).each)


def scenario_names(analysis: Analysis) -> list[str]:
    """A proportion is the same in every scenario."""
    names = [name for name, _ in edits.named_scenarios(analysis)]
    return names[:1] if analysis.is_proportion else names


def _probabilities(known: Known) -> Iterator[Shown]:
    """Where normal intervals are a poor guide, none is drawn until the profiles have come."""
    found, profiles, truth = known.get(stages.PREDICTIONS), prediction_profiles(known), known.so_far(stages.TRUTH)
    fit, names, series = found.draws.fit, scenario_names(known.analysis), []
    is_normal = fit.inference.offers("wald_intervals")
    for place, (name, each, profile) in enumerate(zip(names, found.each, profiles, strict=False)):
        if estimate := each.estimate:
            ends = profile or (estimate.interval if is_normal else None)
            true_chance = None if truth is None else float(expit(estimate.row @ truth))
            series.append(Series(name, place, estimate.draws, estimate.probability, ends, true_chance))
        elif each.certainty:
            series.append(Series(name, place, np.zeros(0), each.certainty.probability, profile))
    kind = "interval" if is_normal and not all(profiles) else "profile interval"
    axis = fit.inference.words.tagged(capitalised(chance_phrase(fit.outline)))
    axis = ", ".join(filter(None, [axis, fit.inference.words.chances]))
    place, interval_name = min(known.analysis.scenario_place, len(names) - 1), f"{level(found.confidence)} {kind}"
    own, lead = next((each for each in series if each.place == place and len(each.draws)), None), ("", "")
    if own and own.interval:
        lead = percent(own.estimate), fit.inference.words.tagged(f"{interval_name} {span(*map(percent, own.interval))}")
    yield DrawsFigure(
        _NAME, "From draws of the coefficients, for each scenario.", series, axis, interval_name, lead=lead
    )
    text = sentences.prediction_sentence(fit, found.each[place], found.confidence, profiles[place])
    yield f"{names[place]}: {text}" if len(names) > 1 else text
    if detail := sentences.outside_sentence(fit, found.each[place]) or sentences.draws_sentence(found.each[place]):
        yield detail


def _contrast(known: Known, against: Against) -> Iterator[Shown]:
    found, contrast, own = known.get(stages.PREDICTIONS), known.get(stages.CONTRAST), known.analysis.scenario_place
    first, second, names = found.each[against.scenario], found.each[own], scenario_names(known.analysis)
    is_ratio = against.kind == "risk_ratio"
    axis, null = ("Risk ratio", 1.0) if is_ratio else ("Difference, in percentage points", 0.0)
    series = [Series(axis, own, contrast.draws, contrast.estimate, contrast.interval)] if contrast else []
    caption = f"Draws of {names[own]} against {names[against.scenario]}."
    yield DrawsFigure(
        "Draws of one scenario against another",
        caption,
        series,
        axis,
        f"{level(found.confidence)} interval",
        not is_ratio,
        null,
    )
    if contrast:
        yield sentences.contrast_sentence(found, contrast, names[own], names[against.scenario], is_ratio)
    else:
        yield f"{first.reason or second.reason} The two cannot be compared."
    fit = found.draws.fit
    if detail := sentences.outside_sentence(fit, second) or sentences.outside_sentence(fit, first):
        yield detail


def compared_with(analysis: Analysis) -> int | None:
    """The scenario that an odds ratio is against; None while there is only one."""
    others = [place for place in range(len(analysis.scenarios)) if place != analysis.scenario_place]
    return analysis.contrast.scenario if analysis.contrast else next(iter(others), None)


def _odds_ratio(known: Known) -> Iterator[Shown]:
    found, place, names = known.get(stages.PREDICTIONS), known.analysis.scenario_place, scenario_names(known.analysis)
    fit, own, other = found.draws.fit, found.each[place], compared_with(known.analysis)
    base = found.draws.typical | found.draws.base if other is None else found.each[other].values
    contrast, interval_name = (
        odds_contrast(found.draws, base, own.values, found.confidence),
        f"{level(found.confidence)} interval",
    )
    changes = [
        f"{fit.outline.title(name)} = {spell_value(each, own.values[name])} against {spell_value(each, base[name])}"
        for name, each in fit.variables.items()
        if own.values[name] != base[name]
    ]
    series, lead = [], ("", "")
    sentence = (
        "The data cannot compare these two scenarios. They may differ in something that the "
        f"{noun('rows')} were matched on."
    )
    if contrast:
        series = [Series("Odds ratio", place, contrast.draws, contrast.estimate, contrast.interval)]
        lead = ratio(contrast.estimate), f"{interval_name} {span(*map(ratio, contrast.interval))}"
        sentence = f"The odds ratio is {lead[0]} ({lead[1]})."
    axis = f"Odds ratio against {'a typical row' if other is None else names[other]}"
    yield DrawsFigure(
        _NAME, "Draws of the odds ratio between two scenarios.", series, axis, interval_name, False, 1.0, lead
    )
    yield sentence
    yield f"For {listed(changes, most=3)}." if changes else "The two scenarios are the same. Change a value."
    yield sentences.outside_sentence(fit, own) or fit.inference.why_not("probabilities")

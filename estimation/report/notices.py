"""What happened to the data on the way to a fit, what was done about it, and what to try."""

import re
from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from estimation.analysis.observed import Tally
from estimation.data.preparing.questions import confirmation, is_confirmed
from estimation.data.preparing.steps import Levels, StepEdit
from estimation.data.table import NumberColumn, Table, spell_number
from estimation.errors import Concern, Notice, Remedy
from estimation.model.design.variables import Factor, Numeric
from estimation.model.edits import set_reference
from estimation.model.fitted import Fit
from estimation.model.fitting.covariance import FEWEST_CLUSTERS_FOR_SANDWICH
from estimation.model.fitting.limits import Limits
from estimation.model.fitting.separation import describe
from estimation.model.sample.outcome import as_survey
from estimation.model.sample.predictors import repeated_ids
from estimation.model.sample.sample import Sample
from estimation.model.spec import Cluster
from estimation.model.stepwise import without_selection
from estimation.phrases import counted, listed, noun, quoted
from estimation.report.choosing import selection_sentence
from estimation.report.designs import design_notices
from estimation.report.labels import coefficient_label
from estimation.report.missing import imputation_notices, loss_notice
from estimation.report.model_tables import AFTER_SELECTION
from estimation.report.sentences import dispersion_phrase

_FEW_IN_A_REFERENCE = 3
_SAMPLING_WEIGHT = re.compile(
    r"pw|wt(mec|int|saf|fa)\w*|_?(samp(le|ling)?|survey|svy|design|llcp|p|d|ana|psp)[ _.]?(weight|wght|wgt|wt)s?",
    re.IGNORECASE,
)
_CONTROL = re.compile(r"placebo|control( group)?|sham|untreated|no treatment|(usual|standard) care", re.IGNORECASE)


def reading_notices(table: Table) -> list[Notice]:
    return [Notice(" ".join(table.notes))] if table.notes else []


def sample_notices(sample: Sample) -> list[Notice]:
    notices = list(sample.notices)
    notices += [Notice(f"Not used: {counted(count, 'row')} {reason}.") for reason, count in sample.set_aside.items()]
    if sample.rows_incomplete:
        notices.insert(0, loss_notice(sample))
    if sample.selection:
        notices.append(Concern(f"{AFTER_SELECTION} {selection_sentence(sample)}", (without_selection(sample.model),)))
    return [
        *repeat_concerns(sample),
        *notices,
        *_category_offers(sample),
        *_control_offers(sample),
        *_weight_offers(sample),
    ]


def repeat_concerns(sample: Sample) -> list[Notice]:
    model = sample.model
    if sample.units is not None or sample.survey or model.trials or model.weights:
        return []
    for column in repeated_ids(sample.table, sample.rows):
        if column.name not in sample.variables and not is_confirmed(sample.table, column, "independent"):
            grouped = replace(model, covariance=Cluster(column.name), method="auto")
            text = (
                f"Several {noun('rows')} share each value of {quoted(column.name)}, but were taken to be independent. "
                "If they are of one person or site, the intervals may be far too narrow."
            )
            offers = (
                Remedy(f"Group by {column.name}", grouped),
                confirmation("They are independent", column, "independent"),
            )
            return [Concern(text, offers)]
    return []


def _category_offers(sample: Sample) -> list[Notice]:
    """A few whole numbers often stand for groups, and a slope across groups means nothing."""
    notices = []
    for name, count in sample.possible_codes.items():
        column, variable = sample.table.column(name), sample.variables[name]
        assert isinstance(variable, Numeric)
        if is_confirmed(sample.table, column, "amounts"):
            continue
        low, high = (spell_number(end) for end in variable.extent)
        text = f"{quoted(name)} holds only {count} whole numbers, from {low} to {high}, and is fitted as an amount."
        as_categories = Remedy("Treat as categories", set_reference(sample.model, name, None))
        notices.append(
            Notice(
                text,
                (as_categories, confirmation("They are amounts", column, "amounts")),
                "If they are codes for groups, treat it as categories.",
            )
        )
    return notices


def _control_offers(sample: Sample) -> list[Notice]:
    """The default reference goes by order, but a trial is read against its control."""
    chosen = {sample.table.column(name).name for name, level in sample.model.categorical.items() if level is not None}
    for name, factor in sample.variables.items():
        if isinstance(factor, Factor) and name not in chosen:
            controls, reference = list(filter(_CONTROL.fullmatch, factor.levels)), factor.levels[factor.reference]
            if len(controls) == 1 and controls != [reference]:
                advice = f"{quoted(sample.title(name))} is compared with {quoted(reference)}, not with its control."
                offer = Remedy(f"Compare with {controls[0]}", set_reference(sample.model, name, controls[0]))
                return [Notice("", (offer,), advice)]
    return []


def _weight_offers(sample: Sample) -> list[Notice]:
    model, table = sample.model, sample.table
    if model.survey or model.weights or model.trials or model.matched or model.group:
        return []
    for column in (table.column(name) for name in table.names if _SAMPLING_WEIGHT.fullmatch(name)):
        is_free = column.name not in (sample.outcome, *sample.variables) and not is_confirmed(
            table, column, "not_counts"
        )
        if isinstance(column, NumberColumn) and is_free:
            advice = f"{quoted(column.name)} is named like a survey’s weight, but these results are unweighted."
            return [
                Concern(
                    "", (as_survey(model, column.name), confirmation("Go on without", column, "not_counts")), advice
                )
            ]
    return []


def _limit_concern(fit: Fit, limits: Limits) -> Concern:
    model, several = fit.sample.model, len(limits.levels) > 1
    ratios = "Their odds ratios are 0 or infinite" if several else "Its odds ratio is 0 or infinite"
    advice = (
        f"Quote only the bound, which a handful of {noun('rows')} makes rough."
        if fit.inference.offers("profiles")
        else ""
    )
    text = f"One outcome only: {listed([str(each) for each in limits.levels], most=3)}. {ratios}."
    names = dict.fromkeys(each.variable.name for each in limits.levels)
    remedies = list(filter(None, (_merge(fit.sample, name, limits) for name in names)))[:2]
    if fit.inference.offers("firth"):
        remedies.append(Remedy("Use Firth’s method", replace(model, method="firth")))
    return Concern(text, tuple(remedies), advice)


def _merge(sample: Sample, name: str, limits: Limits) -> Remedy | None:
    """Unless they have both outcomes between them, the smallest other level joins them."""
    factor, own = sample.variables[name], [each for each in limits.levels if each.variable.name == name]
    if not isinstance(factor, Factor):
        return None
    codes, label = [int(each.value) for each in own], f"Merge these levels of {name}"
    if len({each.is_event for each in own}) == 1:
        by_size = np.argsort(np.bincount(sample.values[name], sample.weights), kind="stable").tolist()
        codes.append(next(code for code in by_size if code not in codes))
        which = own[0].level if len(own) == 1 else f"{len(own)} levels of {name}"
        label = f"Merge {which} with {factor.levels[codes[-1]]}"
    if len(codes) == len(factor.levels):
        return None
    levels = [factor.levels[code] for code in sorted(codes)]
    merged = " or ".join(levels) if len(levels) <= 3 else f"Other ({len(levels)} levels)"
    return Remedy(label, StepEdit((Levels(name, dict.fromkeys(levels, merged)),)))


def fit_notices(fit: Fit) -> list[Notice]:
    concerns: list[Notice] = []

    def warn(text: str, advice: str = "") -> None:
        concerns.append(Concern(text, (), advice))

    if fit.separation and not fit.limits:
        warn(
            f"{'Some imputed sets' if fit.pooling else 'The data'} are separated: {describe(fit.separation)} "
            "Ordinary estimates would be infinite, so these come from Firth’s penalised likelihood.",
            "Report them as such, and check that no predictor merely restates the outcome.",
        )
    if fit.outweighed:
        warn(
            "No odds ratio is given where Firth’s method would outweigh the data: "
            f"{listed([str(each) for each in fit.outweighed])}."
        )
    if fit.entangled.any():
        names = [quoted(coefficient_label(fit, fit.coefficients[at])) for at in np.flatnonzero(fit.entangled)]
        warn(
            f"Some combinations of the predictors never occur, so the data cannot make these comparisons: "
            f"{listed(names, most=3)}. Their estimates take in other effects and have no odds ratio. Predictions "
            "still hold.",
            "Merge levels, choose other reference levels, or leave out a term.",
        )
    texts = _dropped(fit)
    if fit.dispersion and fit.inference.is_unasked:
        texts.append(
            f"Standard errors are robust, because {dispersion_phrase(fit.dispersion)}. "
            "A missing predictor can cause this."
        )
    if fit.inference.covariance == "jackknife":
        texts.append(
            f"With {fit.inference.clusters} clusters, fewer than {FEWEST_CLUSTERS_FOR_SANDWICH}, the usual formula "
            "can give intervals that are too narrow. Standard errors come from leaving out each cluster in turn "
            f"(the jackknife), and intervals use t on {fit.inference.freedom} degrees of freedom."
        )
    if fit.stepped and fit.sample.clusters:
        crucial = listed([fit.sample.clusters.levels[code] for code in fit.stepped])
        warn(
            f"Without {fit.sample.clusters.name} {crucial} the data are separated, so some coefficient rests on one "
            "cluster and its standard error is only rough.",
            "Merge rare levels.",
        )
    limits = [_limit_concern(fit, fit.limits)] if fit.limits else []
    if fit.dispersion and not fit.inference.is_unasked:
        text = f"These intervals may be too narrow: {dispersion_phrase(fit.dispersion)}."
        limits.append(Concern(text, (), f"A predictor that tells the {noun('rows')} apart may be missing."))
    return [
        *limits,
        *concerns,
        *map(Concern if fit.sample.model.matched else Notice, texts),
        *design_notices(fit),
        *imputation_notices(fit),
    ]


def thin_references(fit: Fit, counts: Mapping[str, Tally]) -> list[Notice]:
    """Every odds ratio of a factor rests on its reference, so one or two rows there can sway them all."""
    notices: list[Notice] = []
    for name, tally in counts.items():
        factor, rarer = fit.variables[name], np.minimum(tally.events, tally.sizes - tally.events)
        if not (isinstance(factor, Factor) and name in fit.predictors and len(factor.levels) > 2):
            continue
        own, best = rarer[factor.reference], factor.levels[int(rarer.argmax())]
        if 0 < own <= _FEW_IN_A_REFERENCE and rarer.max() >= 5 * _FEW_IN_A_REFERENCE:
            kind = "event" if own == tally.events[factor.reference] else "non-event"
            text = (
                f"The reference level {quoted(factor.levels[factor.reference])} of {quoted(fit.sample.title(name))} "
                f"has only {counted(own, kind)}, so all its odds ratios are unsteady."
            )
            notices.append(
                Concern(text, (Remedy(f"Compare with {best}", set_reference(fit.sample.model, name, best)),))
            )
    return notices


def _dropped(fit: Fit) -> list[str]:
    sample = fit.sample
    constant = [name for name, each in sample.variables.items() if each.is_constant]
    texts = [
        f"{quoted(name)} is the same in every {noun('row')} used that has a value, so it was dropped."
        for name in constant
    ]
    empty, redundant, absorbed, matched = [], [], [], []
    for place, coefficient in enumerate(fit.aliased):
        label = quoted(coefficient_label(fit, coefficient))
        if set(constant).isdisjoint(coefficient.term):
            recipe = zip(fit.coefficients, fit.rank.recipes[:, place], strict=True)
            sources = dict.fromkeys(
                quoted(" × ".join(each.term)) for each, share in recipe if each.term and abs(share) > 1e-6
            )
            if sample.model.matched and not sources:
                matched.append(label)
            elif sources and place in fit.unfilled:
                absorbed.append(label)
            elif sources:
                redundant.append(f"{label} (it follows from {listed(list(sources), most=4)})")
            else:
                empty.append(label)
    if matched:
        texts.append(
            f"Dropped because it does not differ within sets that have both outcomes: {listed(matched)}. "
            "The matching already adjusts for it, and leaves its own odds ratio unknown."
        )
    if empty:
        texts.append(f"Dropped because no {noun('row')} has that combination: {listed(empty)}.")
    if absorbed:
        texts.append(f"Dropped because the other coefficients already cover it: {listed(absorbed)}.")
    if redundant:
        texts.append(f"Dropped as redundant: {listed(redundant)}.")
    return texts

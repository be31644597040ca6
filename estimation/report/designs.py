"""Surveys, matched sets and groups: their tables, their notices and their sentences of method."""

import numpy as np
from msgspec.structs import replace

from estimation.analysis.between_groups import SpreadInterval, intraclass_correlation
from estimation.analysis.caution import between_few_groups
from estimation.analysis.matched_sets import MatchedSets, Pairs
from estimation.errors import Concern, Notice, Remedy
from estimation.model.edits import without_design
from estimation.model.fitted import Fit
from estimation.model.fitting.marginal import MarginalLikelihood
from estimation.model.sample.sample import Sample
from estimation.model.spec import Cluster
from estimation.phrases import WORDING, counted, listed, noun, quoted
from estimation.report.labels import coefficient_labels
from estimation.report.numbers import level, number, p_phrase, percent, span
from estimation.report.table import Cell, Heading, ResultTable, whole

_KINDS_LISTED, _FEW_DEGREES = 12, 8


def design_sentences(fit: Fit) -> list[str]:
    """For the methods."""
    sample, model, sentences = fit.sample, fit.sample.model, []
    if sample.survey and model.survey:
        survey, names = sample.survey, model.survey
        parts = [f"sampling weights ({sample.title(names.weights)})"] if names.weights else []
        parts += (
            [f"{counted(survey.strata_used, 'stratum', 'strata')} ({sample.title(names.strata)})"]
            if names.strata
            else []
        )
        parts += (
            [f"{counted(survey.clusters_used, 'cluster')} ({sample.title(names.cluster)})"] if names.cluster else []
        )
        sentences.append(
            f"The {noun('rows') + ' used' if _subpopulation(sample) else 'survey'} had "
            f"{listed(parts) or 'equal weights'}, "
            "with units drawn with replacement."
        )
        sentences += filter(None, [_subpopulation(sample), _lonely(sample)])
    if model.matched and sample.groups:
        sentences.append(
            f"{noun('Rows')} were compared within {counted(len(sample.groups), 'matched set')} "
            f"({sample.title(model.matched)})."
        )
        sentences += filter(None, [_uninformative(sample)])
    if model.random_intercept and sample.groups and isinstance(fit.objective, MarginalLikelihood):
        sentences.append(
            f"Each of {len(sample.groups):,} {WORDING.get().groups or 'groups'} "
            f"({sample.title(model.random_intercept)}) had a normal "
            f"random intercept, integrated out by adaptive Gauss–Hermite quadrature with {fit.objective.nodes} nodes. "
            f"Odds ratios compare {noun('cases')} whose groups have the same intercept."
        )
    if model.sampled_by_outcome is not None and not model.matched:
        corrected = f"probabilities were {fit.inference.words.chances}, taken as known"
        sentences.append(
            f"{noun('Rows')} were sampled by their outcome, so "
            f"{corrected if model.prevalence else 'no probabilities are given'}."
        )
    return sentences


def _subpopulation(sample: Sample) -> str:
    if sample.survey is None or sample.survey.rows_drawn <= sample.rows_used:
        return ""
    lead = "The analysis is of a subpopulation, so" if sample.is_filtered else "Though some were not used,"
    return f"{lead} the design of all {counted(sample.survey.rows_drawn, 'row')} counts in the standard errors."


def _lonely(sample: Sample) -> str:
    if sample.survey is None or not (count := sample.survey.lonely_strata):
        return ""
    which = "One stratum has" if count == 1 else f"{count:,} strata have"
    return f"{which} a single cluster, which is centred at the overall mean."


def _uninformative(sample: Sample) -> str:
    assert sample.groups
    events = sample.groups.events(sample.y)
    if not (count := int(np.count_nonzero((events == 0) | (events == sample.groups.sizes)))):
        return ""
    verbs = "has one outcome only, and is" if count == 1 else "have one outcome only, and are"
    return f"{count:,} of {counted(len(events), 'set')} {verbs} uninformative."


def design_notices(fit: Fit) -> list[Notice]:
    sample, model = fit.sample, fit.sample.model
    notices = [Notice(text) for text in (_lonely(sample), _subpopulation(sample)) if text]
    if sample.survey and sample.survey.freedom < max(_FEW_DEGREES, len(fit.slopes)):
        notices.append(
            Concern(
                f"The design has only {counted(sample.survey.freedom, 'degree')} of freedom (clusters less strata) for "
                f"{counted(len(fit.beta), 'coefficient')}, so the standard errors are unsteady."
            )
        )
    if model.matched:
        notices += map(Notice, filter(None, [_uninformative(sample)]))
    if model.random_intercept and sample.groups:
        notices += _of_random_intercept(fit, model.random_intercept)
    if model.prevalence and not model.matched:
        notices.append(Notice(f"Probabilities are {fit.inference.words.chances}. The intercept is the sample’s."))
    return notices


def few_units(fit: Fit, few: dict[str, float]) -> list[Notice]:
    labels = coefficient_labels(fit)
    if not few:
        return []
    which = listed([quoted(labels[name]) for name in few], most=3) if fit.terms else "the proportion"
    return [
        Concern(
            f"Intervals may be too narrow for {which}. Weights or clusters are so unequal that in effect as few as "
            f"{min(few.values()):.0f} sampling units carry the estimate."
        )
    ]


def _of_random_intercept(fit: Fit, name: str) -> list[Notice]:
    sample, groups = fit.sample, fit.sample.groups
    assert groups
    clustered = Remedy("Use clustered errors", replace(without_design(sample.model), covariance=Cluster(name)))
    text = (
        f"These odds ratios compare {noun('cases')} in the same {quoted(sample.title(name))}, or in two "
        "that are otherwise "
        "alike. Those with clustered errors compare the population as a whole, and usually lie nearer to 1. "
        "Probabilities are averaged over groups."
    )
    if not fit.link.spread:
        text = "The groups differ no more than chance explains: their standard deviation is estimated as zero."
    notices = [Notice(text)]
    if between := [term[0] for term in between_few_groups(fit) if len(term) == 1]:
        titles = listed([quoted(sample.title(each)) for each in between])
        text = (
            f"With only {len(groups)} groups, intervals are too narrow for what differs mainly between them: {titles}."
        )
        notices.append(Concern(text, (clustered,)))
    return notices


def spread_sentence(fit: Fit, found: SpreadInterval | None, confidence: float) -> str:
    spread = fit.link.spread or 0.0
    sd, icc = number(spread, 2), number(intraclass_correlation(spread), 2)
    if found:
        ends = span(*(number(end, 2) for end in found.ends))
        sd += f" ({level(confidence)} profile interval {ends}; against none, {p_phrase(found.p)})"
        icc += f" ({span(*(number(intraclass_correlation(end), 2) for end in found.ends))})"
    return f"The groups’ standard deviation was {sd} on the log-odds, an intraclass correlation of {icc}."


def sets_table(found: MatchedSets) -> ResultTable:
    headings = (Heading("Events"), Heading("Non-events"), Heading("Sets"), Heading("", numeric=False))
    rows = tuple(
        (*map(whole, kind), Cell("" if min(kind[:2]) else "uninformative")) for kind in found.kinds[:_KINDS_LISTED]
    )
    rarer = sum(count for _, _, count in found.kinds[_KINDS_LISTED:])
    note = f"{counted(found.sets, 'set')}, {found.uninformative:,} of them with one outcome only."
    return ResultTable(
        "Matched sets", headings, rows, (note + f" {rarer:,} of rarer kinds are not listed." * bool(rarer),)
    )


def pairs_table(sample: Sample, pairs: Pairs) -> ResultTable:
    names = [f"{sample.title(pairs.predictor)} = {each}" for each in pairs.levels]
    headings = (Heading("Pairs", numeric=False), *(Heading(f"Non-event has {name}") for name in names))
    rows = tuple((Cell(f"Event has {name}"), *map(whole, own)) for name, own in zip(names, pairs.counts, strict=True))
    first, second = pairs.counts[1][0], pairs.counts[0][1]
    note = "No pair is discordant, so there is nothing to test."
    if first + second:
        note = (
            f"Only the discordant pairs count: {first:,} against {second:,} ({percent(first / (first + second))}). "
            f"McNemar’s test, uncorrected: χ²(1) = {number(pairs.chi2, 2)}, {p_phrase(pairs.p)}; "
            f"exact {p_phrase(pairs.exact_p)}."
        )
    return ResultTable("Discordant pairs", headings, rows, (note,))

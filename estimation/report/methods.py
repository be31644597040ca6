"""The methods in words, under headings. The same choices always give the same words."""

from collections.abc import Iterator, Sequence
from functools import partial

from estimation import VERSION
from estimation.analysis.caution import Cautions
from estimation.analysis.coefficients import Coefficients
from estimation.analysis.compare import COMPLETE, CURRENT, Comparison
from estimation.analysis.proportion import Proportion
from estimation.analysis.subgroups import Subgroups
from estimation.data.preparing.sequence import columns_used
from estimation.data.preparing.steps import (
    Confirm,
    Distinct,
    Filter,
    Label,
    Levels,
    MissingAsLevel,
    Rename,
    Step,
    made_by,
)
from estimation.model.design.variables import Factor
from estimation.model.fitted import Fit
from estimation.model.fitting.separation import describe
from estimation.model.roles import role_columns
from estimation.model.sample.sample import Sample
from estimation.phrases import WORDING, capitalised, counted, listed, noun, quoted
from estimation.report.choosing import selection_sentence
from estimation.report.designs import design_sentences
from estimation.report.event import chance_phrase, event_words, in_prose
from estimation.report.flow import criterion_words
from estimation.report.model_tables import AFTER_SELECTION, INTERVAL_NAMES
from estimation.report.numbers import level, percent
from estimation.report.sentences import dispersion_phrase

SOFTWARE = f"The analysis was made with LogitLab {VERSION}."


def _all(names: Sequence[str]) -> str:
    return listed(names, most=len(names))


def data_sentences(sample: Sample, steps: Sequence[Step]) -> Iterator[str]:
    title = in_prose(sample, sample.outcome)
    if sample.event is None:
        yield f"The outcome was {title}, counted out of {in_prose(sample, sample.trials or '')}."
    else:
        other = "".join(f" as against {quoted(each)}" for each in sample.event_choices if each != sample.event)
        if (own := WORDING.get().event) and own != title:
            yield (
                f"The outcome was {own}, recorded as {quoted(sample.event)}{other} in "
                f"{quoted(sample.title(sample.outcome))}."
            )
        else:
            yield f"The outcome was {title} ({quoted(sample.event)}{other})."
    yield from inclusion_sentences(sample, steps)
    for each in (each for each in steps if isinstance(each, Distinct)):
        alike = f"records with the same {_all([in_prose(sample, name) for name in each.columns])}"
        yield f"Of {alike if each.columns else 'identical records'}, the first was kept."
    wanted, made = {sample.outcome, *sample.variables, *role_columns(sample.model).values()}, []
    for step in reversed(steps):
        if isinstance(step, Filter | Distinct):
            wanted |= set(columns_used(step))
        elif not wanted.isdisjoint([made_by(step)] if made_by(step) else columns_used(step)):
            wanted |= set(columns_used(step))
            made += [str(step)] * (not _changes_only_names(step))
    if made:
        yield f"The variables were prepared in {counted(len(made), 'step')}. {'. '.join(reversed(made))}."


def inclusion_sentences(sample: Sample, steps: Sequence[Step]) -> Iterator[str]:
    if criteria := inclusion_words(sample, [each for each in steps if isinstance(each, Filter)]):
        yield f"The {noun('rows')} included are those where {criteria}."


def inclusion_words(sample: Sample, filters: Sequence[Filter]) -> str:
    return ", and ".join(
        "either " * (each.match == "any" and len(each.conditions) > 1)
        + criterion_words(partial(in_prose, sample), each)
        for each in filters
    )


def further_analyses(sample: Sample, comparison: Comparison) -> Iterator[str]:
    own = next((each.filters for each in comparison.models if each.name == CURRENT), ())
    for each in (each for each in comparison.models if each.name != CURRENT):
        fit, rule = each.coefficients.fit, inclusion_words(sample, each.filters)
        terms = [" × ".join(in_prose(fit.outline, name) for name in term) for term in fit.terms]
        whom = "" if each.filters == own else f", where {rule}" if rule else ", with no criteria for inclusion"
        if each.name == COMPLETE:
            yield "The model was also fitted to the complete records."
        else:
            yield f"A further model, {quoted(each.name)}, was of {_all(terms) or 'no predictor'}{whom}."


def _changes_only_names(step: Step) -> bool:
    if isinstance(step, Levels):  # codes are given words, and no two the same
        words = {each for each in step.rename.values() if not each.isdigit()}
        return all(map(str.isdigit, step.rename)) and len(words) == len(step.rename)
    return isinstance(step, Label | Rename | Confirm)


def design_paragraph(fit: Fit) -> Iterator[str]:
    sample, cluster, groups = fit.sample, fit.sample.model.cluster, WORDING.get().groups
    if sample.is_randomised and sample.main:
        whole = capitalised(groups) or f"Whole groups of {noun('cases')}"
        who = noun("Cases") if sample.units_by_level(sample.main) is None else whole
        yield f"{who} were assigned to {in_prose(sample, sample.main)} at random."
    yield from design_sentences(fit)
    if cluster:
        yield f"{noun('Cases')} came from {fit.inference.clusters:,} {groups or 'clusters'} ({sample.title(cluster)})."
    if fit.dispersion and fit.inference.is_unasked:
        yield f"Robust errors were used because {dispersion_phrase(fit.dispersion)}."


def proportion_method(found: Proportion, fit: Fit | None) -> str:
    name, errors = next(iter(found.intervals)), fit.inference.words.with_errors if fit else ""
    kind = "Wilson interval" if name == "wilson" else f"interval, {INTERVAL_NAMES[name][0].lower()}{errors}"
    return f"The {chance_phrase(found.sample)} was estimated as a proportion, with a {level(found.confidence)} {kind}."


def _is_straight(sample: Sample, name: str) -> bool:
    variable = sample.variables[name]
    return not isinstance(variable, Factor) and variable.shape == "linear" and name not in sample.flags


def model_sentences(fit: Fit) -> Iterator[str]:
    sample, words = fit.sample, fit.inference.words

    def with_shape(name: str) -> str:
        variable, title = sample.variables[name], in_prose(sample, name)
        if isinstance(variable, Factor) or variable.shape == "linear":
            return title
        spline = f"a natural cubic spline with {len(variable.knots) - 1} degrees of freedom"
        shape = {"log": "its logarithm", "quadratic": "a quadratic", "spline": spline}[variable.shape]
        return f"{title} (as {shape})"

    main = sample.main if sample.main in fit.predictors else None
    terms = [with_shape(name) for name in fit.predictors if name != main]
    terms += [
        f"the interaction of {listed([in_prose(sample, name) for name in term])}"
        for term in sample.terms
        if len(term) > 1
    ]
    if main:
        adjusted = f" It was adjusted for {_all(terms)}." * bool(terms)
        yield (
            f"The association of {with_shape(main)} with {event_words(sample)} was estimated by {words.kind}, fitted "
            f"by {words.method}.{adjusted}"
        )
    else:
        yield (
            f"The {chance_phrase(sample)} was modelled by {words.kind}, fitted by {words.method}, on "
            f"{_all(terms) or 'no predictor'}."
        )
    if amounts := [in_prose(sample, name) for name in fit.predictors if _is_straight(sample, name)]:
        yield f"The log-odds were taken to be linear in {_all(amounts)}."
    if sample.selection:
        yield from (selection_sentence(sample), AFTER_SELECTION)
    if fit.limits:
        pure = listed([str(each) for each in fit.limits.levels], most=10)
        bound = ", with a one-sided profile-likelihood bound" if fit.inference.offers("profiles") else ""
        yield f"A level with one outcome only has an odds ratio of 0 or infinity{bound}: {pure}."
    elif fit.separation:
        yield f"Firth’s method was needed because the data were separated: {describe(fit.separation)}"
    if dropped := [in_prose(sample, name) for name in sample.variables if name not in fit.predictors]:
        why = "the same within each matched set" if sample.model.matched else "constant or redundant"
        yield f"Dropped as {why}: {_all(dropped)}."


def interval_sentences(fit: Fit, found: Coefficients, has_score_intervals: bool) -> Iterator[str]:
    words = fit.inference.words
    kind, test = (words.profile, words.test) if found.all_profiled else ("Wald", "Wald")
    yield (
        f"Odds ratios have {level(found.confidence)} {kind} confidence intervals (CI) and two-sided {test} "
        f"p-values{words.with_errors}."
    )
    if fit.inference.freedom and fit.inference.covariance != "survey" and not fit.pooling:
        yield f"They rest on the t distribution with {counted(fit.inference.freedom, 'degree')} of freedom."
    if has_score_intervals:
        yield "Crude risk differences and ratios have Newcombe’s and Koopman’s score intervals."
    if fit.inference.offers("probabilities") and (len(fit.predictors) > 1 or not has_score_intervals):
        whose = f" and {words.chances}" if words.chances else ""
        yield (
            f"The model’s chances are averaged over the sample{whose}, with delta-method intervals{words.with_caveat}."
        )


def second_test_sentences(cautions: Cautions) -> Iterator[str]:
    tests = {
        "counts": "a score test, where counts were small",
        "groups": "an F test on the groups’ degrees of freedom, for what differed mainly between them",
        "units": "an F test on the effective number of sampling units, where that was small",
        "dispersion": "a quasi-binomial F test",
    }
    if used := list(dict.fromkeys(tests[each.reason] for each in cautions.seconds.values())):
        yield f"An association was claimed only if it also passed {', and '.join(used)}."


def subgroup_method(sample: Sample, found: Subgroups) -> str:
    names = _all([in_prose(sample, each.name) for each in found.each])
    return (
        f"Subgroups by {names} were examined in turn, by adding an interaction with "
        f"{in_prose(sample, found.main)} and testing it."
    )


def missing_sentences(sample: Sample, steps: Sequence[Step]) -> Iterator[str]:
    if gaps := sum(each.with_gaps for each in sample.table.removals):
        yield f"Of those excluded, {counted(gaps, 'row')} lacked a value that a criterion needed."
    if as_levels := [name for each in steps if isinstance(each, MissingAsLevel) for name in each.columns]:
        yield f"Missing values of {_all([in_prose(sample, name) for name in as_levels])} were kept as a level."
    if count := sample.rows_incomplete:
        which = _all([f"{in_prose(sample, name)} ({number:,})" for name, number in sample.missing.items()])
        lead = (
            "Left out for a missing value were"
            if sample.imputations
            else "The analysis was of complete records, which left out"
        )
        yield (
            f"{lead} {counted(count, 'row')} ({percent(count / sample.rows_offered)}). Values were missing for {which}."
        )
    elif not sample.imputations:
        yield f"No {'other ' * bool(gaps or as_levels)}value was missing."

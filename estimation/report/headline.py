"""The answer in one sentence, about the main or first predictor, and the line that says what it rests on."""

import math

import numpy as np

from estimation.analysis.caution import Cautions, Second
from estimation.analysis.coefficients import Coefficients
from estimation.analysis.groups import Groups
from estimation.analysis.proportion import Proportion
from estimation.analysis.term_tests import Test, has_too_few_clusters, leading_terms, needs_joint_test
from estimation.model.design.variables import Factor, Variable
from estimation.model.estimates import Estimates
from estimation.phrases import counted, noun, quoted
from estimation.report.event import chance_phrase, event_words
from estimation.report.labels import OddsRatio, Units, odds_ratio, rise_phrase, unit_of
from estimation.report.numbers import level, p_phrase, percent, points, ratio, short, span
from estimation.report.sentences import counts_line, second_phrase


def proportion_headline(found: Proportion) -> str:
    ends = span(*map(percent, next(iter(found.intervals.values()))))
    return (
        f"The {chance_phrase(found.sample)} is {percent(found.estimate)} ({level(found.confidence)} interval {ends})."
    )


def model_headline(found: Coefficients, per: Units, test: Test | None, cautions: Cautions) -> str:
    """`test` is the joint test of the leading term, where it needs one and has it."""
    fit, terms = found.fit, leading_terms(found.fit)
    odds = f"odds of {event_words(fit.outline)}"
    if not terms and fit.predictors:
        return f"The main predictor was dropped, so the data say nothing of it and the {odds}."
    if not terms:
        return f"No predictor is left to explain the {odds}."
    assert fit.leading
    term, name = terms[0], quoted(fit.outline.title(fit.leading))
    if any(each.variable.name == fit.leading for each in fit.doubtful):
        return f"Some values of {name} have too few {noun('rows')} for one answer about the {odds}."
    if needs_joint_test(fit):
        second = cautions.overturning(terms, test.p, found.confidence) if test else None
        return _joint(fit, odds, test, second, 1 - found.confidence)
    place = next(at for at, each in enumerate(fit.coefficients) if each.term == term)
    found_ratio = odds_ratio(found, place, per)
    if found_ratio is None or any(map(math.isnan, found_ratio.interval)):
        return f"See the table for how the {odds} go with {name}."
    comparison = _comparison(fit, fit.variables[term[0]], fit.coefficients[place].parts[0][1], per)
    second = cautions.overturning(terms, found.p[place], found.confidence)
    sentence = _single(found_ratio, odds, name, comparison, level(found.confidence), second)
    is_cause = fit.outline.is_randomised and sentence.startswith(f"The {odds} were")
    return f"{name} changed the {odds}: they were{sentence.removeprefix(f'The {odds} were')}" if is_cause else sentence


def two_groups_headline(found: Groups) -> str | None:
    """With nothing to adjust for, the two proportions say it best."""
    sample, (pair, *others) = found.sample, found.against_reference
    if others or np.isnan(pair.p) or np.isnan(pair.difference.interval).any():
        return None
    name, (base, own), chance = quoted(sample.title(found.name)), found.shares, chance_phrase(sample)
    first, second = f"where {name} is {quoted(own.level)}", f"where it is {quoted(base.level)}"
    if found.name in sample.flags:
        first, second = f"with {name}", "without"
    low, high = pair.difference.interval
    ends = f"{level(found.confidence)} interval {span(points(low), points(high))}"
    ends += f", but {p_phrase(pair.p)}" * (low * high > 0 and pair.p >= 1 - found.confidence)
    ends += second_phrase(found.second)
    size = (
        f"{percent(own.estimate)} {first} and {percent(base.estimate)} {second}, a difference of "
        f"{points(pair.difference.estimate)} points "
        f"({ends}){', allowing for the groups' * bool(sample.groups and not found.second)}."
    )
    if found.second or not (low * high > 0 and pair.p < 1 - found.confidence):
        return f"No clear difference: the {chance} was {size}"
    return f"{name} changed the {chance}: it was {size}" if sample.is_randomised else f"The {chance} was {size}"


def basis_line(fit: Estimates) -> str:
    others = len(fit.predictors) - len({name for term in leading_terms(fit) for name in term})
    adjusted = f"adjusted for {counted(others, 'other predictor')}" if others else ""
    return " · ".join(
        filter(
            None,
            [
                counts_line(fit.outline),
                adjusted,
                fit.inference.words.remark,
                "after selection" * fit.outline.is_selected,
            ],
        )
    )


def _comparison(fit: Estimates, variable: Variable, column: int, per: Units) -> str:
    name = quoted(fit.outline.title(variable.name))
    if isinstance(variable, Factor):
        own, reference = (quoted(variable.levels[code]) for code in (variable.compared[column], variable.reference))
        return f"where {name} is {own} as where it is {reference}"
    if variable.shape == "spline":
        return f"where {name} is {short(variable.knots[column + 1])} as where it is {short(variable.knots[0])}"
    if variable.name in fit.outline.flags and unit_of(variable, per) == 1:
        return f"with {name} as without"
    return f"for each {rise_phrase(variable, per)} {name}"


def _single(found: OddsRatio, odds: str, name: str, comparison: str, confidence: str, second: Second | None) -> str:
    low, high = found.interval
    is_clear = (low > 1 or high < 1) and not second
    if found.estimate in (0, math.inf):
        if not is_clear:
            return f"The data are too few to tell whether the {odds} depend on {name}."
        bound = f"at least {ratio(low)}" if found.estimate else f"at most {ratio(high)}"
        return f"The {odds} were {bound} times as high {comparison} ({confidence} bound)."
    estimate, interval = found.texts()
    size = f"{estimate} times as high {comparison} ({confidence} interval {interval}{second_phrase(second)})"
    return f"The {odds} were {size}." if is_clear else f"No clear association: the {odds} were {size}."


def _joint(fit: Estimates, odds: str, test: Test | None, second: Second | None, alpha: float) -> str:
    first = fit.leading or ""
    name = quoted(fit.outline.title(first))
    others = dict.fromkeys(each for term in leading_terms(fit) for each in term if each != first)
    partners = " or ".join(quoted(fit.outline.title(each)) for each in others)
    if test is None or math.isnan(test.p):
        return f"See the table for how the {odds} go with {name}."
    if has_too_few_clusters(fit, test):
        units = noun("rows") if fit.inference.is_unasked else "groups"
        return f"{fit.inference.clusters:,} {units} are too few for one reliable test of {name}."
    if partners:
        claim = f"the association of {name} with the {odds} depends on {partners}"
    else:
        claim = f"the {odds} {'differ by' if isinstance(fit.variables[first], Factor) else 'vary with'} {name}"
    evidence = "evidence" if test.p < alpha and not second else "no clear evidence"
    return f"There is {evidence} that {claim} ({p_phrase(test.p)}{second_phrase(second)})."

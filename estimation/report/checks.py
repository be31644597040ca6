"""Each check of the model as a table, and a sentence on what it shows here and what to do about it."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from estimation.analysis.checks.collinearity import Inflation
from estimation.analysis.checks.influence import Influence
from estimation.analysis.checks.linearity import Linearity
from estimation.analysis.checks.size import NeededSize
from estimation.analysis.term_tests import Test
from estimation.errors import Concern, Notice, Remedy
from estimation.model.fitted import Fit
from estimation.model.inference import LIKELIHOOD
from estimation.model.spec import Term
from estimation.phrases import counted, listed, noun
from estimation.report.labels import term_title
from estimation.report.model_tables import P_HEADING
from estimation.report.numbers import number, p_phrase, p_value, percent
from estimation.report.table import Cell, Heading, ResultTable, figure, whole

_ROWS_LISTED = 50
_HIGH_ERROR_MULTIPLE = 5**0.5  # a variance inflation of 5
_EXTREME_ERROR_MULTIPLE = 10
_FEW_EVENTS_EACH = 10
_FEW_GROUPS_EACH = 3


@dataclass(frozen=True)
class Check:
    findings: tuple[Notice, ...]
    table: ResultTable


def finding(text: str, is_concern: bool, advice: str = "") -> Notice:
    return (Concern if is_concern else Notice)(text, (), advice)


def _linearity_tests(found: dict[str, Linearity]) -> dict[str, Test]:
    return {name: each.test for name, each in found.items() if each.test}


def least_straight(found: dict[str, Linearity]) -> str:
    """The predictor to look at first."""
    tested = _linearity_tests(found)
    return min(tested, key=lambda name: tested[name].p, default=next(iter(found), ""))


def linearity(fit: Fit, found: dict[str, Linearity]) -> Check:
    tested = _linearity_tests(found)
    bent = sorted((name for name, test in tested.items() if test.p < 0.05), key=lambda name: tested[name].p)
    findings: list[Notice] = [
        Concern(
            f"A curve fits {fit.sample.title(name)} better than a straight line ({p_phrase(tested[name].p)}), "
            "so its one odds ratio may mislead.",
            (Remedy("Use a spline", spline),) if (spline := found[name].spline) else (),
        )
        for name in bent
    ]
    untested = [
        Concern(f"{fit.sample.title(name)} could not be tested against a curve. {each.obstacle}")
        for name, each in found.items()
        if each.obstacle
    ]
    if not found:
        findings = [Notice("No predictor is a number with more than two values, so there is no shape to check.")]
    elif not bent:
        which = listed([fit.sample.title(name) for name in tested])
        verdict = f"No curve fits clearly better than the straight line for {which}. " if tested else ""
        findings = [Notice(verdict.strip(), (), "In the plot, points should scatter around zero without a bend.")]
    findings += untested
    headings = (
        Heading("Predictor", numeric=False),
        Heading("Shape", numeric=False),
        Heading("F" if fit.inference.has_t else "χ²"),
        Heading("df"),
        P_HEADING,
    )
    rows = tuple(
        (
            Cell(fit.sample.title(name)),
            Cell(each.variable.shape),
            *(
                (figure(test.statistic, lambda v: number(v, 2)), whole(test.df), figure(test.p, p_value))
                if (test := tested.get(name))
                else [Cell()] * 3
            ),
        )
        for name, each in found.items()
    )
    note = (
        "Each straight line against a spline with 3 degrees of freedom, or 2 for three values "
        f"({fit.inference.words.test} test)."
    )
    return Check(tuple(findings), ResultTable("Linearity", headings, rows, (note,), tuple(found)))


def influence(found: Influence) -> Check:
    sample = found.fit.sample
    numbers = [sample.table.row_number(sample.table_row(row)) for row in found.rows[:_ROWS_LISTED]]
    largest = found.distances[0]
    text = f"The most influential row is {numbers[0]:,}, with a Cook’s distance of {number(largest, 2)}"
    advice = ""
    if largest > 0.5 and sample.trials and len(found.rows) <= _FEW_GROUPS_EACH * len(found.fit.beta):
        text, advice = f"{text}. With so few {noun('rows')}, each one matters.", "Check that their counts are right."
    elif largest > 0.5:
        text += ": it moves the estimates noticeably."
        advice = "Check it for errors, and report the fit with and without it."
    else:
        reach = np.sqrt(largest * len(found.fit.beta))
        text += f". Without it, no estimate would move by much more than {number(reach, 1, 1)} of its standard errors."
    headings = (
        Heading("Row"),
        Heading("Outcome"),
        Heading("Predicted"),
        Heading("Leverage", "How unusual the row’s predictors are"),
        Heading("Cook’s distance", "How far the estimates would move without the row"),
    )
    rows = tuple(
        (
            whole(shown),
            Cell(f"{events:,.0f} of {size:,.0f}" if sample.trials else "event" if events else "no event"),
            figure(chance, percent),
            figure(leverage),
            figure(distance),
        )
        for shown, events, size, chance, leverage, distance in zip(
            numbers, found.events, found.sizes, found.chances, found.leverages, found.distances, strict=False
        )
    )
    notes = () if sample.trials or not sample.is_counted else ("The figures are for one of a row’s cases.",)
    table = ResultTable("Influence", headings, rows, notes, tuple(map(str, found.rows[:_ROWS_LISTED])))
    return Check((finding(text, largest > 0.5, advice),), table)


def _inflated(fit: Fit, found: dict[Term, Inflation], multiple: float) -> list[str]:
    """Terms in an interaction are left out, as their inflation depends on the coding."""
    terms = (term for term, each in found.items() if each.error_multiple > multiple and not each.in_interaction)
    return [term_title(fit, term) for term in terms]


def near_copies(fit: Fit, found: dict[Term, Inflation]) -> list[Notice]:
    """Overlap so great that the estimates should not be read without knowing of it."""
    if not (titles := _inflated(fit, found, _EXTREME_ERROR_MULTIPLE)):
        return []
    return [
        Concern(
            f"Almost determined by the other predictors, so their odds ratios are unstable: {listed(titles)}.",
            advice="If they measure one thing, keep one.",
        )
    ]


def information(fit: Fit, found: dict[Term, Inflation]) -> Check:
    sample, slopes = fit.sample, len(fit.slopes)
    rarer = min(sample.events, sample.observations - sample.events)
    each_has = rarer / max(slopes, 1)
    kind = "events" if rarer == sample.events else "non-events"
    events = f"There are {number(each_has, 1)} {kind} per coefficient ({rarer:,} for {slopes:,})"
    advice = ""
    if each_has >= _FEW_EVENTS_EACH:
        events += ", which is enough by the usual rule of 10."
    else:
        advice = "Use fewer predictors"
        if fit.inference == LIKELIHOOD:
            advice += ", profile intervals or Firth’s method"
        events, advice = f"{events}, fewer than the usual 10, so estimates may be unstable.", f"{advice}."
    titles = {term: term_title(fit, term) for term in found}
    high = _inflated(fit, found, _HIGH_ERROR_MULTIPLE)
    overlap = "No predictor is so closely tied to the others that its standard error suffers much."
    if high:
        overlap = f"Closely tied to other predictors, which widens their intervals: {listed(high)}."
    elif found and all(each.in_interaction for each in found.values()):
        overlap = "Every term is part of an interaction, where inflation depends on the coding and calls for no action."
    headings = (
        Heading("Term", numeric=False),
        Heading("Generalised VIF", "How many times larger the variance is than with unrelated predictors"),
        Heading("df"),
        Heading("SE multiplied by", "The VIF to the power 1/(2 df), which compares across terms"),
    )
    rows = tuple(
        (
            Cell(f"{titles[term]} *" if each.in_interaction else titles[term]),
            figure(each.vif, lambda v: number(v, 2)),
            whole(each.df),
            figure(each.error_multiple, lambda v: number(v, 2)),
        )
        for term, each in found.items()
    )
    note = "* In an interaction: a high value depends on the coding and is no cause for concern."
    notes = (note,) if any(each.in_interaction for each in found.values()) else ()
    findings = (
        finding(overlap, bool(high), "If they measure one thing, keep one." * bool(high)),
        finding(events, each_has < _FEW_EVENTS_EACH, advice),
    )
    return Check(findings, ResultTable("Overlap among predictors", headings, rows, notes))


def size_check(fit: Fit, found: NeededSize) -> Check:
    have, share = fit.sample.observations, fit.sample.event_share
    text = (
        f"To predict with {counted(found.coefficients, 'coefficient')}, the criteria of Riley and others (2020) "
        f"ask for {found.observations:,} {noun('observations')}, "
        f"with {ceil(found.observations * share):,} events. There are {have:,}."
    )
    text += f" {noun('Rows')} that are not independent count for less." * (
        not fit.inference.offers("independent_checks")
    )
    sizes = {
        "Shrinkage of no more than 10%": found.for_shrinkage,
        "Optimism in Nagelkerke’s R² of no more than 0.05": found.for_optimism,
        "The overall risk within 5 points": found.for_overall_risk,
    }
    source = "this model’s own, adjusted for chance" if found.is_own_r2 else "15% of its greatest possible value"
    note = f"With a Cox–Snell R² of {number(found.r2)}: {source}."
    rows = tuple((Cell(name), whole(size)) for name, size in sizes.items())
    headings = (Heading("Criterion", numeric=False), Heading(noun("Observations")))
    return Check(
        (Notice(text, (), "Count every coefficient that was ever tried."),),
        ResultTable(f"{noun('Observations')} needed for prediction", headings, rows, (note,)),
    )

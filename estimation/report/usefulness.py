"""Gains, lift and net benefit, as tables and sentences."""

import numpy as np

from estimation.analysis.validation.judgement import Judgement
from estimation.analysis.validation.usefulness import NetBenefit, gains, useful_range
from estimation.phrases import noun
from estimation.report.numbers import number, percent
from estimation.report.table import Cell, Heading, ResultTable, figure, whole
from estimation.report.validation import method_notes, where_judged

_TOP_SHARE = 0.2


def gains_sentence(judged: Judgement) -> str:
    found = float(np.interp(_TOP_SHARE, *gains(judged.ranking)))
    return (
        f"The {percent(_TOP_SHARE, 0)} of {noun('cases')} with the highest probabilities hold "
        f"{percent(found, 0)} of the events, "
        f"a lift of {number(found / _TOP_SHARE, 1)} ({where_judged(judged)})."
    )


def deciles_table(judged: Judgement) -> ResultTable:
    bins, total = judged.deciles, judged.ranking.size
    assert bins
    sizes, events, predicted = bins.sizes[::-1], bins.events[::-1], bins.predicted[::-1]
    are_counts = judged.is_on_new_rows and bool((sizes % 1 == 0).all())
    columns = {
        Heading("Tenth", "From the highest probabilities down"): [whole(at + 1) for at in range(len(sizes))],
        Heading(noun("Cases")): [whole(each) if are_counts else figure(each / total, percent) for each in sizes],
        **({Heading("Events"): [whole(each) for each in events]} if are_counts else {}),
        Heading("Predicted"): [figure(each, percent) for each in predicted],
        Heading("Observed"): [figure(each, percent) for each in (events / sizes).round(6)],
        Heading("Lift", f"The observed rate over that of all {noun('cases')}"): [
            figure(each, lambda value: number(value, 2, 1))
            for each in (events / sizes / judged.ranking.event_share).round(6)
        ],
        Heading("Events found so far"): [figure(each, percent) for each in (np.cumsum(events) / events.sum()).round(9)],
    }
    ties = (f"{noun('Cases')} with equal probabilities stay together, so there are fewer than ten groups.",) * (
        len(sizes) < 10
    )
    rows = tuple(zip(*columns.values(), strict=True))
    return ResultTable(
        "Events by tenths of the predicted probability",
        tuple(columns),
        rows,
        (*method_notes(judged), *ties),
        name="Deciles",
    )


def benefit_sentence(judged: Judgement, found: NetBenefit) -> str:
    if (useful := useful_range(judged.ranking, found.thresholds, judged.independent_cases)) is None:
        return f"At no threshold does the model clearly beat acting on everyone or on no one ({where_judged(judged)})."
    return (
        f"At thresholds from {percent(useful[0])} to {percent(useful[1])}, acting on the model has a higher net "
        f"benefit than acting on everyone or on no one ({where_judged(judged)})."
    )


def benefit_table(judged: Judgement, found: NetBenefit) -> ResultTable:
    def per_hundred(value: float) -> Cell:
        return figure(round(100 * value, 6), lambda each: number(each, 1, 1))

    headings = (
        Heading("Threshold", "The probability at which acting and not acting are equally good"),
        Heading("By the model"),
        Heading("On everyone"),
    )
    places = [4, *range(9, len(found.thresholds), 10)]
    rows = tuple(
        (figure(found.thresholds[at], percent), per_hundred(found.model[at]), per_hundred(found.everyone[at]))
        for at in places
    )
    note = (
        f"Events found per 100 {noun('cases')}, less the false alarms at the odds of the threshold. No action gives 0."
    )
    return ResultTable("Net benefit", headings, rows, (note, *method_notes(judged)))

"""Each check of the model as a table, and a sentence on what it shows here and what to do about it."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.checks.accuracy import Accuracy, Confusion, Ranking
from estimation.analysis.checks.collinearity import Inflation
from estimation.analysis.checks.influence import Influence
from estimation.analysis.checks.linearity import Linearity
from estimation.analysis.checks.validation import Validation
from estimation.analysis.term_tests import Test
from estimation.errors import Concern, Notice, Remedy
from estimation.model.fitted import Fit
from estimation.model.inference import LIKELIHOOD
from estimation.model.spec import Term
from estimation.phrases import counted, listed
from estimation.report.labels import term_title
from estimation.report.model_tables import P_HEADING
from estimation.report.numbers import level, number, p_phrase, p_value, percent
from estimation.report.table import Cell, Heading, ResultTable, between, figure, whole

_ROWS_LISTED = 50
_HIGH_ERROR_MULTIPLE = 5**0.5  # a variance inflation of 5
_EXTREME_ERROR_MULTIPLE = 10
_FEW_EVENTS_EACH = 10
_FEW_GROUPS_EACH = 3
_MEASURE = Heading("Measure", numeric=False)
_APPARENT = Heading("These data", "Measured on the rows that the model was fitted to (apparent)")
_VALIDATED = Heading("Cross-validated", "Each row predicted by a model fitted without it; closer to new data")


@dataclass(frozen=True)
class Check:
    findings: tuple[Notice, ...]
    table: ResultTable


def threshold_of(ranking: Ranking, chosen: float | None) -> float:
    return float(f"{ranking.event_share:.2g}") if chosen is None else chosen


def _finding(text: str, is_concern: bool) -> Notice:
    return Concern(text) if is_concern else Notice(text)


def _validation_note(fit: Fit, validation: Validation | None) -> tuple[str, ...]:
    if validation is None:
        return ()
    note = f"{validation.folds}-fold cross-validation"
    if fit.sample.units is not None:
        note += f", with each {'group' if fit.sample.groups else 'cluster'} kept whole"
    if fit.pooling:
        note += (
            f", in each of {validation.repeats} imputations, which have seen every outcome and so flatter it a little"
        )
    elif validation.repeats > 1:
        note += f", repeated {validation.repeats} times"
    note += "; the AUC compares cases within each fold"
    if validation.unpredicted:
        note += f"; {counted(validation.unpredicted, 'observation')} could not be predicted from the other folds"
    return (note + ".",)


def discrimination(found: Accuracy, validation: Validation | None, confidence: float) -> Check:
    auc, independent = found.auc, found.fit.inference.offers("independent_checks")
    text = (
        f"Given one row with the event and one without, the model ranks them correctly {percent(auc, 0)} of the "
        f"time (AUC {auc:.2f}; 0.5 is chance)."
    )
    new = validation.auc if validation else auc
    is_flattered = new < auc - 0.03
    if new <= 0.5:
        text += " On new data expect it to do no better than chance."
    elif is_flattered:
        text += f" On new data expect about {new:.2f}: quote that, or use fewer predictors."
    elif auc < 0.7:
        text += " That is weak for classifying single cases, though the odds ratios can still be sound."
    elif validation:
        text += " Cross-validation gives about the same, so the figure can be quoted."
    rows = [(Cell("AUC"), figure(auc), figure(validation.auc) if validation else Cell())]
    if independent:
        rows.append(
            (
                Cell(f"{level(confidence)} CI (DeLong)"),
                between(found.auc_interval(confidence)),
                Cell(),
            )
        )
    notes = _validation_note(found.fit, validation)
    if not independent:
        notes += (found.fit.inference.why_not("independent_checks"),)
    if whose := found.fit.inference.words.chances:
        notes += (f"Probabilities and rates are {whose}.",)
    finding = _finding(text, is_flattered or auc < 0.7)
    return Check((finding,), ResultTable("Discrimination", (_MEASURE, _APPARENT, _VALIDATED), tuple(rows), notes))


def confusion_table(found: Confusion, as_shares: bool = False) -> ResultTable:
    """Weighted or imputed rows are no counts, and are given as shares of all."""
    total = found.true_positives + found.false_positives + found.false_negatives + found.true_negatives

    def amount(count: float) -> Cell:
        return figure(count / total, percent) if as_shares else whole(count)

    rates = {name: figure(value, percent) for name, value in found.rates().items()}
    headings = (
        Heading("Predicted", numeric=False),
        Heading("Event"),
        Heading("No event"),
        Heading("Predictive value", "How often this prediction is right (positive and negative predictive value)"),
    )
    rows = (
        (Cell("Event"), amount(found.true_positives), amount(found.false_positives), rates["ppv"]),
        (Cell("No event"), amount(found.false_negatives), amount(found.true_negatives), rates["npv"]),
        (Cell("Sensitivity"), rates["sensitivity"], Cell(), Cell()),
        (Cell("Specificity"), Cell(), rates["specificity"], Cell()),
    )
    note = f"A probability of {percent(found.threshold)} or more predicts the event. Columns are what happened."
    return ResultTable("Classification", headings, rows, (note,))


def calibration(found: Accuracy, validation: Validation | None) -> Check:
    bins, test = found.residual_bins, found.hosmer_lemeshow
    outside = int((np.abs(bins.events - bins.expected) > 2 * np.sqrt(bins.variances)).sum())
    gap = float(np.max(np.abs(found.deciles.events - found.deciles.expected) / found.deciles.sizes))
    text = (
        f"Predicted and observed rates differ by at most {number(100 * gap, 1, 1)} percentage points in "
        f"{counted(len(found.deciles.sizes), 'group')}"
    )
    if test is None:
        text += "; judge from the plot whether the points follow the diagonal."
    elif test.p < 0.05:
        text += (
            f", more than chance explains ({p_phrase(test.p)}). If that size matters, try a curve or an interaction."
        )
    else:
        text += f", which chance can explain ({p_phrase(test.p)}), so nothing here asks for a change."
    residuals = (
        f"{outside} of {counted(len(bins.sizes), 'binned residual')} {'lies' if outside == 1 else 'lie'} outside "
        "the band, where about 1 in 20 is expected"
    )
    is_misfit = outside > max(2, 0.15 * len(bins.sizes))
    residuals += ": look for a missing curve or predictor." if is_misfit else ", so they show no misfit."
    rows = [
        (
            Cell("Brier score (lower is better)"),
            figure(found.ranking.brier),
            figure(validation.brier) if validation else Cell(),
        ),
        (Cell("Tjur’s R²"), figure(found.ranking.tjur), Cell()),
    ]
    if not np.isnan(found.mcfadden):
        rows += [
            (Cell("McFadden’s R²"), figure(found.mcfadden), Cell()),
            (Cell("Nagelkerke’s R²"), figure(found.nagelkerke), Cell()),
        ]
    notes = _validation_note(found.fit, validation)
    if test:
        rows += [
            (Cell(f"Hosmer–Lemeshow χ²({test.df})"), figure(test.chi2, lambda v: number(v, 2)), Cell()),
            (Cell("Hosmer–Lemeshow p"), figure(test.p, p_value), Cell()),
        ]
    else:
        too_few = "The Hosmer–Lemeshow test needs more distinct probabilities than coefficients."
        pooled = "The Hosmer–Lemeshow test cannot be pooled." * bool(found.fit.pooling)
        notes += (found.fit.inference.why_not("independent_checks") or pooled or too_few,)
    findings = (_finding(text, bool(test and test.p < 0.05)), _finding(residuals, is_misfit))
    return Check(
        findings if found.has_bands else findings[:1],
        ResultTable("Calibration", (_MEASURE, _APPARENT, _VALIDATED), tuple(rows), notes),
    )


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
        findings = [Notice(f"{verdict}In the plot, points should scatter around zero without a bend.")]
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
    if largest > 0.5 and sample.trials and len(found.rows) <= _FEW_GROUPS_EACH * len(found.fit.beta):
        text += ". With so few rows, each one matters; check that their counts are right."
    elif largest > 0.5:
        text += ": it moves the estimates noticeably. Check it for errors, and report the fit with and without it."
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
    return Check((_finding(text, largest > 0.5),), table)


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
            f"Almost determined by the other predictors, so their odds ratios are unstable: {listed(titles)}. "
            "If they measure one thing, keep one."
        )
    ]


def information(fit: Fit, found: dict[Term, Inflation]) -> Check:
    sample, slopes = fit.sample, len(fit.slopes)
    rarer = min(sample.events, sample.observations - sample.events)
    each_has = rarer / max(slopes, 1)
    kind = "events" if rarer == sample.events else "non-events"
    events = f"There are {number(each_has, 1)} {kind} per coefficient ({rarer:,} for {slopes:,})"
    if each_has >= _FEW_EVENTS_EACH:
        events += ", which is enough by the usual rule of 10."
    else:
        advice = "use fewer predictors"
        if fit.inference == LIKELIHOOD:
            advice += ", profile intervals or Firth’s method"
        events += f", fewer than the usual 10, so estimates may be unstable: {advice}."
    titles = {term: term_title(fit, term) for term in found}
    high = _inflated(fit, found, _HIGH_ERROR_MULTIPLE)
    overlap = "No predictor is so closely tied to the others that its standard error suffers much."
    if high:
        overlap = (
            f"Closely tied to other predictors, which widens their intervals: {listed(high)}. If they measure one "
            "thing, keep one."
        )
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
    findings = (_finding(overlap, bool(high)), _finding(events, each_has < _FEW_EVENTS_EACH))
    return Check(findings, ResultTable("Overlap among predictors", headings, rows, notes))

"""Discrimination and calibration, on the fitted rows and as they are to be expected on new ones."""

from collections.abc import Callable, Iterator

import numpy as np

from estimation.analysis.checks.accuracy import Accuracy, Confusion, Ranking
from estimation.analysis.validation.judgement import Judgement, Way
from estimation.errors import Notice
from estimation.model.fitted import Fit
from estimation.phrases import capitalised, counted, listed, noun, quoted
from estimation.report.checks import Check, finding
from estimation.report.numbers import level, number, p_phrase, p_value, percent, span
from estimation.report.table import Cell, Heading, ResultTable, between, compound, figure, whole
from estimation.values import Interval

WAY_NAMES: dict[Way, str] = {
    "cross_validation": "Cross-validated",
    "bootstrap": "Corrected",
    "held_out": "Held out",
    "file": "Other file",
}
_MEASURE = Heading("Measure", numeric=False)
_APPARENT = Heading("These data", "Measured on the rows that the model was fitted to (apparent)")
_RATE_NAMES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}
_FEW_NEW_EVENTS, _LOW_SLOPE = 100, 0.8


def threshold_of(ranking: Ranking, chosen: float | None) -> float:
    return float(f"{ranking.event_share:.2g}") if chosen is None else chosen


def where_judged(judged: Judgement) -> str:
    """Ready to open a sentence."""
    return {
        "cross_validation": "by cross-validation",
        "bootstrap": "corrected for optimism by the bootstrap",
        "held_out": f"in the {noun('rows')} held out",
        "file": f"in {quoted(judged.title)}",
    }[judged.way]


def _headings(judged: Judgement | None) -> tuple[Heading, ...]:
    if judged is None:
        return _MEASURE, _APPARENT
    return (
        _MEASURE,
        _APPARENT,
        Heading(WAY_NAMES[judged.way], f"What to expect on new {noun('cases')}, {where_judged(judged)}"),
    )


def _with_interval(value: float, ends: Interval, style: Callable[[float], str] = number) -> Cell:
    if np.isnan([value, *ends]).any():
        return figure(value, style)
    return compound(f"{style(value)} ({span(*map(style, ends))})", estimate=value, low=ends[0], high=ends[1])


def _phrase(judged: Judgement, measure: str, confidence: float) -> str:
    value, ends = judged.values[measure], judged.interval(measure, confidence)
    interval = "" if np.isnan(ends).any() else f" ({level(confidence)} CI {span(*(number(end, 2) for end in ends))})"
    return number(value, 2) + interval


def method_sentence(judged: Judgement) -> str:
    fit, (first, second) = judged.fit, judged.rounds
    unit = "group" if fit.sample.groups else "cluster"
    if judged.is_on_new_rows:
        size, events = judged.cases.observations, judged.cases.events
        what = quoted(judged.title) if judged.title else f"the {noun('rows')} held out"
        return f"The model was judged on {what}: {counted(size, 'observation')} with {counted(events, 'event')}."
    if judged.way == "bootstrap":
        text = f"Performance was corrected for optimism with {first:,} bootstrap samples"
        text += f" of whole {unit}s" * (fit.sample.units is not None)
    else:
        text = f"Performance was estimated by {first}-fold cross-validation"
        text += f", with each {unit} kept whole" * (fit.sample.units is not None)
        text += f", repeated {second} times" * (second > 1 and not fit.pooling)
    text += ", with the selection of predictors repeated in each" * fit.sample.is_selected
    return (
        text
        + ", within imputations, which have seen every outcome and so flatter it a little" * bool(fit.pooling)
        + "."
    )


def method_notes(judged: Judgement | None) -> tuple[str, ...]:
    if judged is None:
        return ()
    notes, (fitted, tried) = [method_sentence(judged), *judged.remarks], judged.rounds
    if judged.way == "cross_validation":
        notes.append(f"The AUC compares {noun('cases')} within each fold.")
    if judged.way == "bootstrap":
        notes += [f"{tried - fitted:,} more could not be fitted."] * (fitted < tried)
        notes += [f"{judged.separated:,} were separated, and were fitted as such data are."] * bool(judged.separated)
    if not judged.is_on_new_rows:
        notes += unscored_sentences(judged)
    elif not judged.cases.freedom:
        notes.append(f"The {noun('rows')} are all of one cluster, so there are no intervals.")
    elif not judged.cases.is_independent:
        notes.append("Intervals allow for the weights and clusters.")
    return (" ".join(notes),)


def unscored_sentences(judged: Judgement) -> list[str]:
    reasons = listed([f"{reason} ({count:,})" for reason, count in judged.unscored.items()])
    outside = f"Of those, {counted(judged.extrapolated, 'row')} had a value outside the range of the fitted data."
    return [f"Not scored, {counted(sum(judged.unscored.values()), 'row')}: {reasons}."] * bool(reasons) + [
        outside
    ] * bool(judged.extrapolated)


def new_rows_notice(judged: Judgement) -> Notice:
    text, cases = " ".join([method_sentence(judged), *unscored_sentences(judged)]), judged.cases
    is_few = min(cases.events, cases.observations - cases.events) < _FEW_NEW_EVENTS
    return finding(text, False, f"With under {_FEW_NEW_EVENTS} of either outcome, these figures are rough." * is_few)


def performance_sentence(judged: Judgement, confidence: float) -> str:
    parts = [f"the AUC was {_phrase(judged, 'auc', confidence)}"]
    if judged.fit.inference.offers("probabilities"):
        names = {"brier": "Brier score", "slope": "calibration slope"}
        if judged.is_on_new_rows:
            names |= {
                "intercept": "calibration intercept",
                "observed_over_expected": "ratio of observed to expected events",
            }
        parts += [
            f"the {name} {_phrase(judged, key, confidence)}"
            for key, name in names.items()
            if np.isfinite(judged.values[key])
        ]
    where = where_judged(judged)
    return f"{capitalised(where)}, {listed(parts)}. In the fitted data the AUC was {judged.accuracy.auc:.2f}."


def discrimination(found: Accuracy, judged: Judgement | None, confidence: float) -> Check:
    auc, independent = found.auc, found.fit.inference.offers("independent_checks")
    text = (
        f"Given one {noun('row')} with the event and one without, the model ranks them correctly "
        f"{percent(auc, 0)} of the "
        f"time (AUC {auc:.2f}; 0.5 is chance)."
    )
    new = judged.values["auc"] if judged else auc
    is_flattered, advice = new < auc - 0.03, ""
    if judged and judged.is_on_new_rows:
        text += f" It is {_phrase(judged, 'auc', confidence)} {where_judged(judged)}."
    elif new <= 0.5:
        text += " On new data expect it to do no better than chance."
    elif judged:
        text += f" On new data expect about {new:.2f}."
        advice = "Quote that, or use fewer predictors." * is_flattered
    if not advice and 0.5 < new < 0.7:
        advice = f"That is weak for classifying single {noun('cases')}, though the odds ratios can still be sound."
    ends = found.auc_interval(confidence) if independent else (np.nan, np.nan)
    columns = [(auc, ends), *([(new, judged.interval("auc", confidence))] if judged else [])]
    rows = [(Cell("AUC"), *(figure(value) for value, _ in columns))]
    if any(np.isfinite(each).all() for _, each in columns):
        rows.append((Cell(f"{level(confidence)} CI (DeLong)"), *(between(each) for _, each in columns)))
    notes = (
        ()
        if judged and judged.is_on_new_rows and judged.cases.is_independent and not judged.remarks
        else method_notes(judged)
    )
    if not independent:
        notes += (found.fit.inference.why_not("independent_checks"),)
    if whose := found.fit.inference.words.chances:
        notes += (f"Probabilities and rates are {whose}.",)
    table = ResultTable(
        "Discrimination", _headings(judged), tuple(rows), notes, caption="The area under the ROC curve (AUC)"
    )
    return Check((finding(text, is_flattered or new < 0.7, advice),), table)


def rates_table(found: Accuracy, judged: Judgement | None, threshold: float, confidence: float) -> ResultTable:
    columns = [[figure(rate, percent) for rate in found.ranking.confusion(threshold).rates().values()]]
    note = f"A probability of {percent(threshold)} or more predicts the event."
    if judged:
        rates, ends = judged.ranking.confusion(threshold).rates(), judged.rate_intervals(threshold, confidence)
        columns.append([_with_interval(rates[name], ends[name], percent) for name in _RATE_NAMES])
        width = "" if judged.is_on_new_rows else f", as wide as for the fitted {noun('rows')}"
        note += f" In brackets, {level(confidence)} Wilson intervals{width}." * judged.has_bands
    rows = tuple((Cell(name), *cells) for name, *cells in zip(_RATE_NAMES.values(), *columns, strict=True))
    return ResultTable("Sensitivity, specificity and predictive values", _headings(judged), rows, (note,))


def confusion_table(found: Confusion, where: str, as_shares: bool = False) -> ResultTable:
    """Weighted or imputed rows are no counts, and are given as shares of all."""
    total = found.true_positives + found.false_positives + found.false_negatives + found.true_negatives

    def amount(count: float) -> Cell:
        return figure(count / total, percent) if as_shares else whole(count)

    rows = (
        (Cell("Predicted event"), amount(found.true_positives), amount(found.false_positives)),
        (Cell("Predicted no event"), amount(found.false_negatives), amount(found.true_negatives)),
    )
    return ResultTable("Classification", (Heading(where, numeric=False), Heading("Event"), Heading("No event")), rows)


def _of_fitted_rows(found: Accuracy) -> Iterator[Notice]:
    bins, test = found.residual_bins, found.hosmer_lemeshow
    gap = float(np.max(np.abs(found.deciles.events - found.deciles.expected) / found.deciles.sizes))
    text = (
        f"On these data, predicted and observed rates differ by at most {number(100 * gap, 1, 1)} percentage points "
        f"in {counted(len(found.deciles.sizes), 'group')}"
    )
    if test is None:
        yield finding(f"{text}.", False, "Judge from the plot whether the points follow the diagonal.")
    elif test.p < 0.05:
        yield finding(
            f"{text}, more than chance explains ({p_phrase(test.p)}).",
            True,
            "If that size matters, try a curve or an interaction.",
        )
    else:
        yield Notice(f"{text}, which chance can explain ({p_phrase(test.p)}).")
    outside = int((np.abs(bins.events - bins.expected) > 2 * np.sqrt(bins.variances)).sum())
    if found.has_bands and outside > max(2, 0.15 * len(bins.sizes)):
        text = f"{outside} of {len(bins.sizes)} binned residuals lie outside the band, where 1 in 20 is expected."
        yield finding(text, True, "Look for a missing curve or predictor.")


def _of_new_rows(judged: Judgement, confidence: float) -> Notice:
    observed, (low, high) = judged.ranking.event_share, judged.interval("slope", confidence)
    where, ratio = where_judged(judged), judged.interval("observed_over_expected", confidence)
    text = (
        f"{capitalised(where)} the model predicts {percent(observed / judged.values['observed_over_expected'])} "
        "where "
        f"{percent(observed)} occurred: observed over expected "
        f"is {_phrase(judged, 'observed_over_expected', confidence)}."
    )
    if np.isfinite(judged.values["slope"]):
        verdict = (
            ", so its predictions are too extreme"
            if high < 1
            else ", so its predictions are too cautious"
            if low > 1
            else ""
        )
        text += f" The slope is {_phrase(judged, 'slope', confidence)}{verdict}."
    return finding(text, high < 1 or low > 1 or ratio[1] < 1 or ratio[0] > 1)


def slope_finding(judged: Judgement, confidence: float) -> Notice | None:
    if judged.is_on_new_rows:
        return _of_new_rows(judged, confidence)
    if np.isnan(slope := judged.values["slope"]):
        return None
    if slope <= 0:
        return finding("The model is too weak to have a calibration slope on new data.", True)
    text = f"On new data expect a calibration slope of about {number(slope, 2)}, where 1 is ideal"
    if judged.way == "bootstrap" and slope < 1:
        text += "; that is also the shrinkage factor"
    return finding(f"{text}.", is_overfitted(judged), "The predictions are too extreme." * is_overfitted(judged))


def is_overfitted(judged: Judgement) -> bool:
    """The slope comes out a little low for sound models too, and one or two coefficients gain nothing by shrinking."""
    return judged.values["slope"] < _LOW_SLOPE and (len(judged.fit.slopes) > 2 or judged.fit.sample.is_selected)


def calibration(found: Accuracy, judged: Judgement | None, confidence: float) -> Check:
    """The findings are those on the fitted rows."""

    def line(title: str, key: str) -> tuple[Cell, ...]:
        assert judged
        apparent = figure(round(judged.apparent[key], 7) + 0.0)
        return Cell(title), apparent, _with_interval(judged.values[key], judged.interval(key, confidence))

    brier, test = "Brier score (lower is better)", found.hosmer_lemeshow
    rows = [line(brier, "brier") if judged else (Cell(brier), figure(found.ranking.brier))]
    if judged:
        titles = {
            "slope": "Calibration slope",
            "intercept": "Calibration intercept",
            "observed_over_expected": "Observed over expected",
        }
        rows += [line(title, key) for key, title in titles.items()]
    apparent = {
        "Tjur’s R²": figure(found.ranking.tjur),
        "McFadden’s R²": figure(found.mcfadden),
        "Nagelkerke’s R²": figure(found.nagelkerke),
    }
    notes = method_notes(judged)
    if test:
        apparent[f"Hosmer–Lemeshow χ²({test.df})"] = figure(test.chi2, lambda value: number(value, 2))
        apparent["Hosmer–Lemeshow p"] = figure(test.p, p_value)
    else:
        notes += (_why_no_test(found.fit),)
    rows += [(Cell(title), cell, *[Cell()] * bool(judged)) for title, cell in apparent.items() if cell.text]
    if judged and judged.is_on_new_rows:
        notes += (f"In brackets, {level(confidence)} intervals. The intercept holds the slope at 1.",)
    findings = () if judged and judged.is_on_new_rows else tuple(_of_fitted_rows(found))
    return Check(
        findings,
        ResultTable("Calibration", _headings(judged), tuple(rows), notes, caption="Calibration and overall fit"),
    )


def _why_no_test(fit: Fit) -> str:
    too_few = "The Hosmer–Lemeshow test needs more distinct probabilities than coefficients."
    pooled = "The Hosmer–Lemeshow test cannot be pooled." * bool(fit.pooling)
    return fit.inference.why_not("independent_checks") or pooled or too_few


def recalibration_sentence(judged: Judgement) -> str:
    if judged.recalibration is None:
        return "There is no finite slope above zero to recalibrate with."
    intercept, slope = judged.recalibration
    how = "updated, with the intercept and slope fitted together" if judged.is_on_new_rows else "shrunk"
    return (
        f"For prediction the model was {how}: its log-odds were multiplied by {number(slope)}, "
        f"and {number(intercept)} was added."
    )

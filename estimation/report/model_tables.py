"""The tables about one model."""

import numpy as np

from estimation.analysis.coefficients import Coefficients
from estimation.analysis.crosscheck import CrossCheck
from estimation.analysis.proportion import Proportion
from estimation.analysis.term_tests import Test
from estimation.model.design.variables import Factor
from estimation.model.fit import Fit
from estimation.model.spec import Term
from estimation.phrases import capitalised, listed
from estimation.report.labels import Units, lines, title_of
from estimation.report.numbers import level, number, p_value, percent
from estimation.report.sentences import errors_phrase, fit_line, sample_line, test_name
from estimation.report.table import Cell, Heading, ResultTable, between, compound, figure, whole
from estimation.values import Floats

P_HEADING = Heading("p", "How often chance alone would give a result this far from “no association”")
INTERVAL_NAMES = {
    "wilson": ("Wilson", "Recommended: accurate at any size, even with no events"),
    "wald": ("Normal (Wald)", "Estimate ± a multiple of its SE; poor with few events"),
    "profile": ("Likelihood ratio", "Where the likelihood curve stays above its cut-off"),
    "exact": ("Exact (Clopper–Pearson)", "Never covers too little, so a little wide"),
    "logit": ("Normal on the log-odds scale", "Recommended with robust or clustered errors"),
}


def interval_note(found: Coefficients) -> str:
    fit = found.fit
    if fit.firth:
        return "Firth’s method: penalised profile-likelihood intervals and penalised likelihood-ratio p-values."
    if found.all_profiled:
        return "Profile-likelihood intervals and likelihood-ratio p-values."
    note = "Wald intervals and p-values" + (f", with {errors_phrase(fit)}." if fit.is_robust else ".")
    if fit.limits and fit.is_robust:
        return f"{note} These give no bound for an infinite estimate."
    return f"{note} An infinite estimate has its profile bound and likelihood-ratio p-value." if fit.limits else note


def reading_notes(fit: Fit) -> list[str]:
    """What a reader could get wrong about this model's odds ratios."""
    variables, notes = fit.sample.variables, []
    if any(len(term) > 1 for term in fit.sample.terms):
        notes.append(
            "A predictor in an interaction has an odds ratio at each level or quartile of its partner; "
            "a row with × is a ratio of odds ratios."
        )
    if any(not isinstance(each, Factor) and each.shape == "quadratic" for each in variables.values()):
        notes.append("A quadratic has no single odds ratio.")
    return notes


def coefficient_table(
    found: Coefficients, per: Units, against_null: Test | None = None, truth: Floats | None = None
) -> ResultTable:
    fit, confidence = found.fit, level(found.confidence)
    statistic = Heading("t" if fit.covariance.degrees_of_freedom else "z", "The estimate divided by its SE")
    if found.all_profiled:
        statistic = Heading("χ²", f"The {test_name(fit)} statistic, on one degree of freedom")
    headings = [
        Heading("Predictor", numeric=False),
        *[Heading("Truth", "The value that the data were simulated with")] * (truth is not None),
        Heading("Estimate", "The change in the log-odds of the event for one unit more (the coefficient)"),
        Heading("SE", "How much the estimate would vary from sample to sample (standard error)"),
        statistic,
        P_HEADING,
        Heading(f"{confidence} CI", "The confidence interval of the estimate"),
        Heading("Odds ratio", "The odds of the event are multiplied by this; 1 means no association"),
        Heading(f"{confidence} CI of odds ratio", "The confidence interval of the odds ratio"),
    ]
    true_values = None if truth is None else found.combinations @ truth
    rows, keys = [], []
    for line in lines(found, per):
        place, odds = line.index, line.odds_ratio
        odds_texts = odds.texts() if odds else ("", "")
        error = found.errors[place]
        keys.append(fit.names[place] if place < len(fit.names) else None)
        rows.append(
            (
                Cell(line.label),
                # Rounding error would otherwise show a true zero as 1e-17.
                *([] if true_values is None else [figure(np.round(true_values[place] / error, 7) * error)]),
                figure(found.estimates[place]),
                figure(error),
                figure((found.chi2 if found.all_profiled else found.z)[place], lambda value: number(value, 2, 1)),
                figure(found.p[place], p_value),
                between(found.intervals[place]),
                Cell(odds_texts[0], odds.estimate if odds and np.isfinite(odds.estimate) else None),
                compound(odds_texts[1], low=odds.interval[0], high=odds.interval[1]) if odds else Cell(),
            )
        )
    notes = filter(None, [fit_line(fit, against_null), " ".join([interval_note(found), *reading_notes(fit)])])
    return ResultTable(sample_line(fit.sample, fit.firth), tuple(headings), tuple(rows), tuple(notes), tuple(keys))


def proportion_table(found: Proportion, fit: Fit | None = None, truth: float | None = None) -> ResultTable:
    headings = (
        Heading("Interval", numeric=False),
        Heading("About it", numeric=False),
        *[Heading("Truth", "The chance that the data were simulated with")] * (truth is not None),
        Heading("Proportion", "Events divided by observations"),
        Heading("SE", "How much the proportion would vary from sample to sample (standard error)"),
        Heading(f"{level(found.confidence)} CI", "The confidence interval of the proportion"),
    )
    rows = tuple(
        (
            *map(Cell, INTERVAL_NAMES[name]),
            *([] if truth is None else [figure(truth, percent)]),
            figure(found.estimate, percent),
            figure(found.se, lambda value: percent(value, 2)),
            between(ends, percent),
        )
        for name, ends in found.intervals.items()
    )
    notes = [] if fit is None else [f"With {errors_phrase(fit)}." if fit.is_robust else fit_line(fit, None)]
    return ResultTable(sample_line(found.sample), headings, rows, tuple(notes))


def term_table(fit: Fit, tests: dict[Term, Test]) -> ResultTable:
    freedom = fit.covariance.degrees_of_freedom
    headings = (
        Heading("Term", numeric=False),
        Heading("F" if freedom else "χ²", "How much worse the model fits without the term"),
        Heading("df", "The number of coefficients tested (degrees of freedom)"),
        P_HEADING,
    )
    rows = tuple(
        (
            Cell(" × ".join(title_of(fit.sample, name) for name in term)),
            figure(test.chi2 / test.df if freedom else test.chi2, lambda value: number(value, 2)),
            whole(test.df),
            figure(test.p, p_value),
        )
        for term, test in tests.items()
    )
    note = (
        f"{capitalised(test_name(fit))} tests (type II): each term is tested with all the others in the model, "
        "except interactions that contain it."
    )
    if fit.is_robust:
        note += f" With {errors_phrase(fit)}."
    if fit.is_robust and fit.limits:
        note += " Wald’s test cannot be made of a term with an infinite estimate."
    elif any(np.isnan(test.p) for test in tests.values()) and fit.is_robust:
        note += " A blank test has more coefficients than the clusters can bear."
    return ResultTable(sample_line(fit.sample, fit.firth), headings, rows, (note,))


def cross_check_table(check: CrossCheck, title: str) -> ResultTable:
    def precise(value: float) -> str:
        return number(value, 6, 5)

    def tiny(value: float) -> str:
        return "" if np.isnan(value) else f"{value:.0e}" if value else "0"

    headings = [
        Heading("Quantity", numeric=False),
        Heading(check.ours.method, "The result in the other views"),
    ]
    for other in check.others:
        headings += [
            Heading(other.method),
            Heading("Difference", f"{other.method} less {check.ours.method}, in size"),
        ]
    answers = (check.ours, *check.others)
    quantities = [(name, [each.estimates[place] for each in answers]) for place, name in enumerate(check.names)]
    quantities += [
        (f"SE of {name}", [each.standard_errors[place] for each in answers]) for place, name in enumerate(check.names)
    ]
    quantities.append(("Log-likelihood", [each.maximum for each in answers]))
    rows = tuple(
        (
            Cell(name),
            figure(ours, precise),
            *(cell for value in others for cell in (figure(value, precise), figure(abs(value - ours), tiny))),
        )
        for name, (ours, *others) in quantities
    )
    verdict = "They agree" if check.largest_gap < 1e-3 else "A general optimiser stopped short"
    effort = listed([f"{each.method} took {each.evaluations:,}" for each in check.others])
    note = (
        f"{verdict}: the largest difference is {tiny(check.largest_gap)} standard errors. SciPy’s optimisers saw "
        f"only values of the {'penalised ' * check.penalised}log-likelihood ({effort}), and their standard errors "
        "come from a numerical Hessian. All standard errors here are model-based."
    )
    return ResultTable(title, tuple(headings), rows, (note,))

"""The tables about one model."""

import numpy as np

from estimation.analysis.coefficients import Coefficients
from estimation.analysis.crosscheck import CrossCheck
from estimation.analysis.proportion import Proportion
from estimation.analysis.term_tests import Test, has_too_few_clusters
from estimation.model.design.variables import Factor
from estimation.model.estimates import Estimates
from estimation.model.fitted import Fit
from estimation.model.spec import Term
from estimation.phrases import capitalised, listed, noun
from estimation.report.event import chance_phrase
from estimation.report.labels import term_title
from estimation.report.numbers import level, number, p_value, percent
from estimation.report.sentences import fit_heading, fit_line, sample_line
from estimation.report.table import Cell, Heading, ResultTable, between, figure, whole

P_HEADING = Heading("p", "How often chance alone would give a result this far from “no association”")
AFTER_SELECTION = "The data chose the predictors, so intervals are too narrow and p-values too small."
INTERVAL_NAMES = {
    "wilson": ("Wilson", "Recommended: accurate at any size, even with no events"),
    "wald": ("Normal (Wald)", "Estimate ± a multiple of its SE; poor with few events"),
    "profile": ("Likelihood ratio", "Where the likelihood curve stays above its cut-off"),
    "exact": ("Exact (Clopper–Pearson)", "Never covers too little, so a little wide"),
    "logit": ("Normal on the log-odds scale", "Recommended where rows are not independent"),
}


def interval_note(found: Coefficients) -> str:
    fit, words = found.fit, found.fit.inference.words
    if found.all_profiled:
        note = f"{words.profile} intervals and {words.test} p-values."
        return f"{words.remark}: {note}" if words.remark else capitalised(note)
    note = f"Wald intervals and p-values{words.with_errors}."
    if not fit.limits:
        return note
    if fit.inference.offers("profiles"):
        return f"{note} An infinite estimate has its profile bound and likelihood-ratio p-value."
    return f"{note} These give no bound for an infinite estimate."


def truth_heading(truth: object, help: str) -> list[Heading]:
    return [] if truth is None else [Heading("Truth", help)]


def counts_notes(fit: Estimates, has_counts: bool) -> list[str]:
    notes = ["Events/N are unweighted, and any percentages weighted."] * (fit.inference.covariance == "survey")
    return [*notes, *["Events/N count only values that were seen."] * fit.inference.is_pooled] * has_counts


def reading_notes(fit: Estimates, has_ratios: bool = True) -> list[str]:
    """What a reader could get wrong about this model's odds ratios."""
    variables, notes = fit.variables, [AFTER_SELECTION] * fit.outline.is_selected
    if not has_ratios:
        return notes
    if fit.encoding.has_spread:
        notes.append(f"Odds ratios compare {noun('cases')} in the same group, or in two that are alike.")
    if any(len(term) > 1 for term in fit.terms):
        notes.append(
            "A predictor in an interaction has an odds ratio at each level or quartile of its partner; "
            "a line with × is a ratio of odds ratios."
        )
    if any(not isinstance(each, Factor) and each.shape == "quadratic" for each in variables.values()):
        notes.append("A quadratic has no single odds ratio.")
    return notes


def proportion_table(found: Proportion, fit: Fit | None = None, truth: float | None = None) -> ResultTable:
    headings = (
        Heading("Interval", numeric=False),
        Heading("About it", numeric=False, is_minor=True),
        *truth_heading(truth, "The chance that the data were simulated with"),
        Heading("Proportion", f"Events divided by {noun('observations')}"),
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
    notes = [] if fit is None else [fit_line(fit, None) or f"With {fit.inference.words.errors}."]
    if fit and fit.inference.words.chances:
        notes.append(f"The proportion is {fit.inference.words.chances}.")
    if found.sample.survey:
        notes.append(
            f"Design effect {number(found.design_effect, 2)}: its variance over that of a simple random sample."
        )
    return ResultTable(
        sample_line(found.sample),
        headings,
        rows,
        tuple(notes),
        name="Coefficient table",
        caption=f"The {chance_phrase(found.sample)}",
    )


def term_table(fit: Estimates, tests: dict[Term, Test]) -> ResultTable:
    headings = (
        Heading("Term", numeric=False),
        Heading("F" if fit.inference.has_t else "χ²", "How much worse the model fits without the term"),
        Heading("df", "The number of coefficients tested (degrees of freedom)"),
        P_HEADING,
    )
    rows = tuple(
        (
            Cell(term_title(fit, term)),
            figure(test.statistic, lambda value: number(value, 2)),
            whole(test.df),
            figure(test.p, p_value),
        )
        for term, test in tests.items()
    )
    note = (
        f"{capitalised(fit.inference.words.test)} tests (type II): each term is tested with all the others in the "
        "model, except interactions that contain it."
    )
    if errors := fit.inference.words.errors:
        note += f" With {errors}."
    if fit.inference.tests == "wald" and fit.limits:
        note += " Wald’s test cannot be made of a term with an infinite estimate."
    elif any(np.isnan(test.p) for test in tests.values()) and fit.inference.freedom:
        note += " A blank test has more coefficients than the clusters can bear."
    if any(has_too_few_clusters(fit, test) and not np.isnan(test.p) for test in tests.values()):
        note += " With so few clusters, tests on several degrees of freedom give p-values that are too small."
    note += f" {AFTER_SELECTION}" * fit.outline.is_selected
    return ResultTable(fit_heading(fit), headings, rows, (note,), name="Term tests", caption="A test of each term")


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
        f"only values of the logarithm of the {check.inference.words.objective} ({effort}), and their standard errors "
        "come from a numerical Hessian. All standard errors here are model-based."
    )
    return ResultTable(
        title, tuple(headings), rows, (note,), name="Cross-check", caption="The fit beside those of general optimisers"
    )

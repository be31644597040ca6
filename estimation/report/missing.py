"""Missing values and their imputation, in tables and sentences."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from estimation.analysis.checks.imputed import ImputedColumn
from estimation.analysis.missing import Costs, Patterns
from estimation.errors import Concern, Notice, Remedy
from estimation.model.fitted import Fit
from estimation.model.imputing.chains import FEWEST_CHAINS_TO_JUDGE
from estimation.model.imputing.draws import DONORS
from estimation.model.sample.sample import Sample
from estimation.model.spec import Impute
from estimation.phrases import counted, listed, noun
from estimation.report.event import in_prose
from estimation.report.labels import coefficient_labels
from estimation.report.numbers import number, percent, short
from estimation.report.table import Cell, Heading, ResultTable, figure, whole

_SHARE_TO_WARN, _MONTE_CARLO_SHARE = 0.1, 0.15


def loss_notice(sample: Sample) -> Notice:
    dropped, model = sample.rows_incomplete, sample.model
    by_column = listed([f"{name} in {count:,}" for name, count in sample.missing.items()], most=10)
    text = f"{counted(dropped, 'row')} {'was' if dropped == 1 else 'were'} left out for missing values: {by_column}."
    if dropped <= _SHARE_TO_WARN * sample.rows_offered:
        return Notice(text)
    can_help = model.can_impute and model.impute is None and not sample.missing.keys().isdisjoint(sample.variables)
    remedies = (Remedy("Impute them", replace(model, impute=Impute())),) if can_help else ()
    return Concern(
        f"{text} That is {percent(dropped / sample.rows_offered, 0)} of the {noun('rows')}, and can bias the results.",
        remedies,
    )


def imputation_notices(fit: Fit) -> list[Notice]:
    found, sample = fit.sample.imputations, fit.sample
    if found is None or fit.pooling is None:
        return []
    text = (
        f"Values in {counted(sample.rows_imputed, 'row')} were imputed {found.times:,} times, and the fits pooled. "
        "This assumes that the columns used explain which values are missing."
    )
    notices = [Notice(text)]
    if unsettled := [sample.title(name) for name in found.unsettled]:
        notices.append(
            Concern(
                f"After {found.sweeps} sweeps the imputations of {listed(unsettled)} still drift.",
                advice="Columns that nearly repeat each other cause this; keep one of them.",
            )
        )
    if np.nanmax(fit.pooling.monte_carlo_errors(fit.to_raw) / fit.standard_errors, initial=0) > _MONTE_CARLO_SHARE:
        assert sample.model.impute
        more = min(max(4 * found.times, 20), 1000)
        remedy = Remedy(
            f"Impute {more:,} times", replace(sample.model, impute=replace(sample.model.impute, times=more))
        )
        notices.append(Notice("With another seed, some estimates would move noticeably.", (remedy,)))
    return notices


def imputation_sentences(fit: Fit, columns: dict[str, ImputedColumn]) -> list[str]:
    """For the methods."""
    sample, found = fit.sample, fit.sample.imputations
    if found is None or fit.pooling is None:
        return []

    def titles(names: list[str]) -> str:
        return listed([in_prose(sample, name) for name in names], most=len(names))

    counts = [
        f"{in_prose(sample, name)} in {each.gaps:,} ({percent(each.gaps / sample.rows_used)})"
        for name, each in columns.items()
    ]
    ways = {
        "predictive mean matching": f"predictive mean matching with {DONORS} donors",
        "logistic": "logistic regression",
        "multinomial": "multinomial regression",
    }
    methods = [
        f"{words} for {titles(names)}"
        for way, words in ways.items()
        if (names := [name for name, each in columns.items() if each.method == way])
    ]
    sources = ["the outcome", "the other predictors"]
    if any(len(term) > 1 for term in sample.terms):
        sources.append("their interactions, also with the outcome")
    sources += ["the design"] * bool(found.inputs.groupings)
    if auxiliary := [name for name in found.variables if name not in sample.variables]:
        sources.append(f"the auxiliary {'columns' if auxiliary[1:] else 'column'} {titles(auxiliary)}")
    largest = np.nanmax(
        np.where(np.isfinite(fit.estimates), fit.pooling.missing_information(fit.to_raw), np.nan), initial=0
    )
    return [
        f"{counted(sample.rows_imputed, 'row')} ({percent(sample.rows_imputed / sample.rows_used)}) lacked a "
        f"predictor. Values were missing for {listed(counts, most=len(counts))}.",
        f"They were taken to be missing at random and imputed {found.times:,} times by chained equations "
        f"({counted(found.sweeps, 'iteration')}, seed {found.seed}), with {'; '.join(methods)}.",
        f"Each imputation model held {listed(sources)}. The outcome was not imputed.",
        "Estimates were pooled by Rubin’s rules with Barnard and Rubin’s degrees of freedom, and terms tested by D1. "
        f"The largest fraction of missing information was {number(largest, 2)}.",
    ]


def costs_table(costs: Costs, title: Callable[[str], str]) -> ResultTable:
    headings = (
        Heading("Column", numeric=False),
        Heading("Missing"),
        Heading("Share"),
        Heading(f"{noun('Rows')} that it alone costs", "These would be complete without this column"),
    )
    rows = tuple(
        (Cell(title(name)), whole(gaps), figure(gaps / costs.rows, percent), whole(alone))
        for name, (gaps, alone) in costs.in_model.items()
    )
    return ResultTable(
        "Missing values", headings, rows, (f"{costs.complete:,} of {counted(costs.rows, 'row')} are complete.",)
    )


def patterns_table(patterns: Patterns, rows: int, title: Callable[[str], str]) -> ResultTable:
    lines = [(listed(list(map(title, names)), most=5) or "Nothing", count) for names, count in patterns.each]
    lines += [("Other patterns", patterns.other_rows)] * bool(patterns.other_rows)
    headings = (Heading(f"What the {noun('rows')} lack", numeric=False), Heading(noun("Rows")), Heading("Share"))
    return ResultTable(
        "Patterns of missing values",
        headings,
        tuple((Cell(text), whole(count), figure(count / rows, percent)) for text, count in lines),
    )


def information_table(fit: Fit) -> ResultTable:
    assert fit.pooling
    headings = (
        Heading("Coefficient", numeric=False),
        Heading("Missing information", "The fraction of what the data could say of it that the gaps have cost"),
        Heading("Monte Carlo error", "How much the estimate would vary with the seed"),
        Heading("As a share of its SE"),
        Heading("df"),
    )
    errors = fit.pooling.monte_carlo_errors(fit.to_raw)
    columns = (
        fit.pooling.missing_information(fit.to_raw),
        errors,
        errors / fit.standard_errors,
        fit.pooling.freedom_of(fit.to_raw),
    )
    rows = tuple(
        (Cell(label), figure(lost, lambda value: number(value, 2, 1)), figure(error), figure(share, percent), whole(df))
        for label, lost, error, share, df in zip(coefficient_labels(fit).values(), *columns, strict=True)
        if np.isfinite(share)
    )
    return ResultTable("Missing information", headings, rows)


def imputed_sentence(sample: Sample, column: ImputedColumn) -> Notice:
    title = sample.title(column.name)
    if column.levels:
        place = int(np.abs(np.diff(column.shares, axis=0)).argmax())
        seen, drawn = map(percent, column.shares[:, place])
        text = f"{title} is {column.levels[place]} in {seen} of the values seen, and {drawn} of those imputed."
    else:
        seen, drawn = (f"{short(mean)} (SD {short(sd)})" for mean, sd in column.moments)
        text = f"The mean of {title} is {seen} where it was seen, and {drawn} where it was imputed."
    if not column.is_settled:
        return Concern(f"{text} Its chains have not settled.")
    verdict = (
        "have settled" if len(column.trace) >= FEWEST_CHAINS_TO_JUDGE else "are too few to show whether they settled"
    )
    chains = f" Its chains {verdict}." * (column.trace.shape[1] > 1)
    return Notice(text + chains, (), f"Seen and imputed values may differ, as incomplete {noun('rows')} often do.")

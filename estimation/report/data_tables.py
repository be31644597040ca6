"""The tables and lines that describe the data."""

import numpy as np

from estimation.analysis.describe import ColumnFacts, ColumnSummary, Spread, TableOne
from estimation.data.dataset import Dataset
from estimation.model.sample.sample import Sample
from estimation.phrases import counted
from estimation.report.event import event_phrase
from estimation.report.numbers import MINUS, percent, short
from estimation.report.sentences import sample_line
from estimation.report.table import Cell, Heading, ResultTable, compound, whole


def column_summary(facts: ColumnFacts, summary: ColumnSummary) -> str:
    if summary.commonest:
        shown = [f"{name} ({count:,})" for name, count in summary.commonest]
        more = ", …" if summary.distinct_levels > len(shown) else ""
        return f"{counted(summary.distinct_levels, 'level')}: {', '.join(shown)}{more}"
    if summary.spread is None:
        return "empty"
    low, _, median, _, high = summary.spread.quartiles
    if facts.kind == "date":
        return " to ".join(str(np.datetime64(int(end), "s").astype("datetime64[D]")) for end in (low, high))
    return f"{short(low)} to {short(high)} · median {short(median)} · mean {short(summary.spread.mean)}"


def data_line(title: str, dataset: Dataset) -> str:
    table, rows = dataset.table, counted(dataset.rows_read, "row")
    kept = f"{len(table):,} of {rows}" if len(table) < dataset.rows_read else rows
    return " · ".join([title, kept, counted(len(table.columns), "column")])


def columns_table(facts: dict[str, ColumnFacts], summaries: dict[str, ColumnSummary]) -> ResultTable:
    words = (Heading(text, numeric=False) for text in ("Column", "Type", "Label"))
    rows = (
        (
            Cell(name),
            Cell(each.kind),
            Cell(each.column.label),
            whole(summaries[name].missing),
            Cell(column_summary(each, summaries[name])),
        )
        for name, each in facts.items()
    )
    return ResultTable("Columns", (*words, Heading("Missing"), Heading("Summary", numeric=False)), tuple(rows))


def account_table(rows_read: int, sample: Sample) -> ResultTable:
    lines = [
        ("Rows read", rows_read),
        ("Filtered out", rows_read - len(sample.table)),
        ("Left out for missing values", sample.rows_incomplete),
        *((f"    missing {sample.title(name)}", count) for name, count in sample.missing.items()),
        *((f"Not used: rows {reason}", count) for reason, count in sample.set_aside.items()),
        ("Rows used", sample.rows_used),
    ]
    if sample.groups:
        lines.append(("Matched sets" if sample.model.matched else "Groups", len(sample.groups)))
    if sample.survey:
        lines += [("Strata", sample.survey.strata_used), ("Sampling units", sample.survey.clusters_used)]
    if sample.is_counted:
        lines.append(("Observations that they stand for", sample.observations))
    lines.append((f"Events ({event_phrase(sample)})", sample.events))
    notes = ("A row can be missing in more than one column.",) if len(sample.missing) > 1 else ()
    headings = (Heading("Sample", numeric=False), Heading("Count"))
    rows = tuple((Cell(label), whole(count)) for label, count in lines)
    return ResultTable("Account of the sample", headings, rows, notes)


def table_one(described: TableOne) -> ResultTable:
    sample = described.sample
    sizes = (sample.observations, sample.events, sample.observations - sample.events)
    other = [f"{sample.outcome} = {value}" for value in sample.event_choices if value != sample.event]
    groups = ("All", event_phrase(sample) if other else "Events", other[0] if other else "Non-events")
    rows: list[tuple[Cell, ...]] = []
    for each in described.rows:
        title = sample.title(each.name)
        if each.spreads:
            rows.append((Cell(f"{title}, mean (SD)"), *(_mean(spread, each.spreads[0]) for spread in each.spreads)))
            rows.append((Cell(f"{title}, median (quartiles)"), *map(_median, each.spreads)))
        for (name, counts), shares in zip(each.level_counts, each.level_shares, strict=True):
            rows.append((Cell(f"{title}: {name}"), *map(_share, counts, shares)))
    headings = (
        Heading("Predictor", numeric=False),
        *(Heading(f"{group} (n = {size:,})") for group, size in zip(groups, sizes, strict=True)),
    )
    note = "The model’s predictors, in the rows that it uses. Percentages are of each column."
    note += " Counts are unweighted; all else is weighted." * sample.is_weighted
    return ResultTable(sample_line(sample), headings, tuple(rows), (note,), name="Table 1")


def _share(count: int, share: float) -> Cell:
    return Cell() if np.isnan(share) else compound(f"{count:,} ({percent(share)})", value=count, share=share)


def _mean(spread: Spread | None, overall: Spread | None) -> Cell:
    """A whole row has the same places: those that give the overall standard deviation three digits."""
    if spread is None or overall is None:
        return Cell()
    places = max(2 - int(np.floor(np.log10(overall.sd))), 0) if 1e-5 < overall.sd < 1e9 else None
    mean, sd = (
        short(value) if places is None or np.isnan(value) else f"{value:,.{places}f}".replace("-", MINUS)
        for value in (spread.mean, spread.sd)
    )
    return compound(f"{mean} ({sd or '–'})", value=spread.mean, SD=spread.sd)


def _median(spread: Spread | None) -> Cell:
    if spread is None:
        return Cell()
    _, lower, median, upper, _ = spread.quartiles
    text = f"{short(median)} ({short(lower)} to {short(upper)})"
    return compound(text, value=median, lower_quartile=lower, upper_quartile=upper)

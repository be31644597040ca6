"""The tables and lines that describe the data."""

import numpy as np

from estimation.analysis.describe import ColumnFacts, ColumnSummary
from estimation.data.dataset import Dataset
from estimation.model.sample.sample import Sample
from estimation.phrases import capitalised, counted, noun
from estimation.report.event import event_phrase
from estimation.report.numbers import short
from estimation.report.table import Cell, Heading, ResultTable, RowLook, whole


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
        (f"{noun('Rows')} read", rows_read),
        ("Filtered out", rows_read - len(sample.table)),
        ("Left out for missing values", sample.rows_incomplete),
        *((f"    missing {sample.title(name)}", count) for name, count in sample.missing.items()),
        *((f"Not used: {noun('rows')} {reason}", count) for reason, count in sample.set_aside.items()),
        (f"{noun('Rows')} used", sample.rows_used),
    ]
    if sample.imputations:
        lines.append(("    with an imputed value", sample.rows_imputed))
    if sample.groups:
        lines.append(("Matched sets" if sample.model.matched else "Groups", len(sample.groups)))
    if sample.survey:
        lines += [("Strata", sample.survey.strata_used), ("Sampling units", sample.survey.clusters_used)]
    if sample.is_counted:
        lines.append((f"{noun('Observations')} that they stand for", sample.observations))
    lines.append((f"Events ({event_phrase(sample)})", sample.events))
    notes = (f"A {noun('row')} can be missing in more than one column.",) if len(sample.missing) > 1 else ()
    headings = (Heading("Sample", numeric=False), Heading("Count"))
    rows = tuple((Cell(capitalised(label.strip())), whole(count)) for label, count in lines)
    looks = tuple(RowLook("member" if label.startswith(" ") else "plain") for label, _ in lines)
    return ResultTable("Account of the sample", headings, rows, notes, looks=looks)

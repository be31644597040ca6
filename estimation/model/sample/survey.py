"""The design of a survey: each row's weight, stratum and cluster, and how many clusters each stratum had."""

from dataclasses import dataclass

import numpy as np

from estimation.data.preparing.steps import Condition, Filter, StepEdit
from estimation.data.table import Column, NumberColumn, Table
from estimation.errors import InputError, Remedy
from estimation.model.sample.groups import Groups, close_codes
from estimation.model.sample.outcome import refuse_rows
from estimation.model.spec import Survey
from estimation.phrases import counted, quoted
from estimation.values import Flags, Floats, Indices


@dataclass(frozen=True, eq=False)
class SurveyDesign:
    strata: Indices  # of the rows used
    clusters: Indices | None  # None where each row is its own
    drawn: Indices  # the clusters of each stratum in the whole sample, whether or not a row of them is used
    rows_drawn: int

    @property
    def strata_used(self) -> int:
        return int(np.count_nonzero(np.bincount(self.strata)))

    @property
    def clusters_used(self) -> int:
        return len(self.strata) if self.clusters is None else int(np.count_nonzero(np.bincount(self.clusters)))

    @property
    def freedom(self) -> int:
        return self.clusters_used - self.strata_used

    @property
    def lonely_strata(self) -> int:
        return int(np.count_nonzero(np.bincount(self.strata, minlength=len(self.drawn))[self.drawn == 1]))

    def take(self, rows: Indices) -> "SurveyDesign":
        clusters = None if self.clusters is None else self.clusters[rows]
        return SurveyDesign(self.strata[rows], clusters, self.drawn, self.rows_drawn)


def design_columns(table: Table, survey: Survey | None) -> list[Column]:
    names = (survey.weights, survey.strata, survey.cluster) if survey else ()
    return [table.column(name) for name in names if name is not None]


def weighted_rows(table: Table, survey: Survey, rows: Indices | None) -> tuple[Indices | None, Floats | None]:
    """Those of the rows that have a weight above zero, and their weights scaled to a mean of 1."""
    for column in design_columns(table, survey):
        if column.missing_count and (gaps := column.missing() & _among(table, rows)).any():
            first = table.row_number(int(gaps.argmax()))
            raise InputError(
                f"The survey’s design needs {quoted(column.name)} in every row, but it is missing in "
                f"{counted(gaps.sum(), 'row')}, first in row {first:,}. Correct the file or, if those rows are no "
                "part of the sample, leave them out.",
                [Remedy("Leave those rows out", StepEdit((Filter((Condition(column.name, "not_missing"),)),)))],
            )
    if survey.weights is None:
        return rows, None
    column = table.column(survey.weights)
    if not isinstance(column, NumberColumn):
        raise InputError(f"Survey weights must be numbers, but {quoted(column.name)} does not hold numbers.")
    refuse_rows(table, column, column.values < 0, f"The survey weights in {quoted(column.name)} cannot be negative")
    weights = column.values if rows is None else column.values[rows]
    if not weights.any():
        raise InputError(f"Every row has a weight of zero in {quoted(column.name)}, so there is nothing to fit.")
    if not weights.all():
        rows, weights = np.flatnonzero(_among(table, rows) & (column.values > 0)), weights[weights > 0]
    weights = weights / weights.max()
    return rows, weights / weights.mean()


def _among(table: Table, rows: Indices | None) -> Flags:
    among = np.zeros(len(table), dtype=bool)
    among[slice(None) if rows is None else rows] = True
    return among


def survey_design(table: Table, survey: Survey, rows: Indices | None) -> SurveyDesign:
    """Rows that are filtered out or incomplete were drawn too, so the rows used are a subpopulation."""
    names = [column.name for column in design_columns(table, survey)]
    whole = table.with_filtered_rows(names) if table.with_filtered_rows else table
    sources = whole.source_rows if whole.source_rows is not None else np.arange(len(whole))
    if gappy := [column.missing() for column in map(whole.column, names) if column.missing_count]:
        known = np.flatnonzero(~np.any(gappy, axis=0))
        whole, sources = Table(tuple(whole.column(name).take(known) for name in dict.fromkeys(names))), sources[known]
    used: Indices | slice = slice(None) if rows is None else rows
    if whole is not table:
        used = np.searchsorted(sources, table.rows_as_read()[used])
    strata = np.zeros(len(whole), np.intp) if survey.strata is None else Groups.of(whole.column(survey.strata)).codes
    if survey.cluster is None:
        return SurveyDesign(strata[used], None, np.bincount(strata), len(whole))
    own = Groups.of(whole.column(survey.cluster))
    clusters = close_codes(strata * len(own) + own.codes)
    stratum_of = np.zeros(clusters.max() + 1, np.intp)
    stratum_of[clusters] = strata
    return SurveyDesign(strata[used], clusters[used], np.bincount(stratum_of), len(whole))

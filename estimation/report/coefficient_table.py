"""The table of coefficients, with levels grouped under their predictor."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from estimation.analysis.coefficients import Coefficients
from estimation.analysis.curves import is_discrete
from estimation.analysis.observed import Tally
from estimation.model.design.variables import Factor
from estimation.model.spec import Term
from estimation.report.event import event_words
from estimation.report.labels import Line, Units, lines_by_term, term_title
from estimation.report.model_tables import P_HEADING, counts_notes, interval_note, reading_notes, truth_heading
from estimation.report.numbers import level, number, p_value
from estimation.report.sentences import fit_heading
from estimation.report.table import Cell, Heading, ResultTable, RowLook, between, compound, figure
from estimation.values import Floats

_EVENTS = "Events/N"
_Row = tuple[tuple[Cell, ...], str | None, RowLook]


def coefficient_table(
    found: Coefficients,
    per: Units,
    about_the_fit: str = "",
    truth: Floats | None = None,
    counts: Mapping[str, Tally] | None = None,
) -> ResultTable:
    fit, maker = found.fit, _Rows(found, truth, counts or {})
    groups = sorted(lines_by_term(found, per), key=lambda group: not group[0])  # the intercept is seldom the question
    rows, keys, looks = zip(*(row for group in groups for row in maker.of_term(*group)), strict=True)
    notes = filter(
        None, [about_the_fit, " ".join([interval_note(found), *reading_notes(fit), *counts_notes(fit, bool(counts))])]
    )
    return ResultTable(
        fit_heading(fit),
        maker.headings,
        rows,
        tuple(notes),
        keys,
        "Coefficient table",
        looks,
        f"Coefficients and odds ratios of {event_words(fit.outline)}",
    )


def on_the_log_odds(table: ResultTable) -> ResultTable:
    """Without the odds ratios, which a report has in a table of their own."""
    kept = [at for at, each in enumerate(table.headings[:-2]) if each.text != _EVENTS]
    names = (re.sub(r"(^| \()odds ratio per [^),]*\)?,?", "", row[0].text).strip() for row in table.rows)
    rows = tuple(
        (Cell(name + " (reference)" * (row[-1].text == "reference")), *row[1:])
        for name, row in zip(names, table.rows, strict=True)
    )
    return replace(table, rows=rows, caption="The coefficients, on the scale of the log-odds and for a rise of 1").only(
        kept
    )


class _Rows:
    def __init__(self, found: Coefficients, truth: Floats | None, counts: Mapping[str, Tally]) -> None:
        self._found, self._fit, self._counts = found, found.fit, counts
        self._truth = None if truth is None else found.combinations @ truth
        fit, confidence = found.fit, level(found.confidence)
        self._has_levels = any(is_discrete(fit, name) for name in fit.predictors)
        events = Heading(_EVENTS, "Events out of observations in this level, or where this predictor is 1")
        statistic = Heading("t" if fit.inference.has_t else "z", "The estimate divided by its SE")
        if found.all_profiled:
            statistic = Heading("χ²", f"The {fit.inference.words.test} statistic, on one degree of freedom")
        self.headings = (
            Heading("Predictor", numeric=False),
            *([events] if self._has_levels else []),
            *truth_heading(truth, "The value that the data were simulated with"),
            Heading("Estimate", "The change in the log-odds of the event for one unit more (the coefficient)"),
            Heading("SE", "How much the estimate would vary from sample to sample (standard error)"),
            statistic,
            P_HEADING,
            Heading(f"{confidence} CI", "The confidence interval of the estimate", is_minor=True),
            Heading("Odds ratio", "The odds of the event are multiplied by this; 1 means no association"),
            Heading(f"{confidence} CI of odds ratio", "The confidence interval of the odds ratio"),
        )

    def of_term(self, term: Term, factor: Factor | None, group: list[Line]) -> Iterator[_Row]:
        if len(group) == 1 and not factor:
            yield self._of_line(group[0], self._events(term[0], 1) if len(term) == 1 else Cell(), is_member=False)
            return
        title = term_title(self._fit, term)
        yield self._padded([Cell(title)], []), None, RowLook("heading")
        # A line that holds at one value of a partner is not about the whole level.
        is_alone = not any(len(other) > 1 and term[0] in other for other in self._fit.terms)
        if factor:
            name = factor.levels[factor.reference]
            events = self._events(factor.name, factor.reference) if is_alone else Cell()
            cells = self._padded([Cell(name), events][: 1 + self._has_levels], [Cell("1", 1), Cell("reference")])
            yield cells, None, RowLook("member", f"{title}: {name} (reference)", (1, 1, 1))
        for line in group:
            events = Cell()
            if factor and is_alone:
                events = self._events(factor.name, factor.compared[line.coefficient.parts[0][1]])
            yield self._of_line(line, events, is_member=True)

    def _padded(self, first: list[Cell], last: list[Cell]) -> tuple[Cell, ...]:
        return (*first, *[Cell()] * (len(self.headings) - len(first) - len(last)), *last)

    def _events(self, name: str, code: int) -> Cell:
        if name not in self._counts:
            return Cell()
        events, size = self._counts[name].events[code], self._counts[name].sizes[code]
        return compound(f"{events:,.0f}/{size:,.0f}", events=events, N=size)

    def _of_line(self, line: Line, events: Cell, is_member: bool) -> _Row:
        found, place, odds = self._found, line.index, line.odds_ratio
        odds_texts, error = odds.texts() if odds else ("", ""), found.errors[place]
        cells = (
            Cell(line.brief or line.label if is_member else line.label),
            *([events] if self._has_levels else []),
            # Rounding error would otherwise show a true zero as 1e-17.
            *([] if self._truth is None else [figure(np.round(self._truth[place] / error, 7) * error)]),
            figure(found.estimates[place]),
            figure(error),
            figure((found.chi2 if found.all_profiled else found.z)[place], lambda value: number(value, 2, 1)),
            figure(found.p[place], p_value),
            between(found.intervals[place]),
            Cell(odds_texts[0], odds.estimate if odds and np.isfinite(odds.estimate) else None),
            compound(odds_texts[1], low=odds.interval[0], high=odds.interval[1]) if odds else Cell(),
        )
        ratio = (odds.estimate, *odds.interval) if odds else None
        look = RowLook("member" if is_member else "plain", line.label, ratio)
        return cells, self._fit.names[place] if place < len(self._fit.names) else None, look

"""A probability and its interval for each row of a table, or the reason why there is none."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.predictions import log_odds_at
from estimation.data.levels import as_categories, same_level
from estimation.data.preparing.missing_codes import missing_codes
from estimation.data.table import Column, NumberColumn, Table, TextColumn
from estimation.model.design.variables import Factor, Numeric, Values
from estimation.model.estimates import Estimates
from estimation.progress import report
from estimation.special import expit
from estimation.values import Flags, Floats


class Notes:
    """The first remark that applies to each row."""

    def __init__(self, rows: int) -> None:
        self.codes = np.full(rows, -1, dtype=np.int32)
        self.texts: list[str] = []

    def add(self, rows: Flags, text: str) -> None:
        rows = rows & (self.codes < 0)
        if rows.any():
            self.codes[rows] = len(self.texts)
            self.texts.append(text)


@dataclass(frozen=True, eq=False)
class Scores:
    log_odds: Floats  # NaN in a row without a probability
    margins: Floats
    notes: Notes  # why it has none, or else that it is an extrapolation


def score(fit: Estimates, prepared: Table, confidence: float = 0.95) -> Scores:
    """`prepared` has the predictors as the model knows them."""
    report("Scoring the rows")
    variables, notes = fit.variables, Notes(len(prepared))
    values = {name: _values(fit, name, prepared.column(name), notes) for name in variables}
    log_odds, margins = log_odds_at(fit, values, len(prepared), confidence)
    notes.add(np.isnan(log_odds), "The data cannot estimate this combination of values")
    for level in fit.limits.levels if fit.limits else ():
        notes.add(values[level.variable.name] == level.value, f"No estimate: in the fitted data, {level}")
    notes.add(np.isnan(margins), "No estimate: a value of a predictor has one outcome only in the fitted data")
    log_odds = np.where(notes.codes < 0, log_odds, np.nan)
    for name, each in variables.items():
        if isinstance(each, Numeric):
            outside = (values[name] < each.extent[0]) | (values[name] > each.extent[1])
            notes.add(outside, f"Extrapolation: {name} is outside the fitted data")
    return Scores(log_odds, margins, notes)


def score_rows(fit: Estimates, prepared: Table, shown: Table, confidence: float) -> Table:
    """`shown` has the same rows as `prepared`, and gets the scores added."""
    fit.inference.require("probabilities")
    found = score(fit, prepared, confidence)
    chances, notes = expit(found.log_odds + np.outer([0, -1, 1], found.margins)), found.notes

    def free(name: str) -> str:
        return free(f"{name} (new)") if name in shown.names else name

    interval = f"{100 * confidence:g}% normal interval"
    is_mended = fit.link.recalibration != (0, 1)
    titles = (
        fit.inference.words.tagged("Recalibrated probability" if is_mended else "Probability"),
        f"{interval}, low",
        f"{interval}, high",
    )
    added = [NumberColumn(free(title), each) for title, each in zip(titles, chances, strict=True)]
    return Table((*shown.columns, *added, TextColumn(free("Note"), notes.codes, tuple(notes.texts))))


def _values(fit: Estimates, name: str, column: Column, notes: Notes) -> Values:
    variable = fit.variables[name]
    gaps_matter = not variable.is_constant
    if isinstance(variable, Factor):
        return _codes(variable, column, notes, gaps_matter)
    return _numbers(variable, column, notes, gaps_matter)


def _codes(factor: Factor, column: Column, notes: Notes, gaps_matter: bool) -> Values:
    text = as_categories(column)
    notes.add(text.missing() & gaps_matter, f"{factor.name} is missing")
    places = [same_level(level, factor.levels) for level in text.levels]
    codes = np.array([-1 if place is None else place for place in (*places, None)], dtype=np.int32)[text.codes]
    notes.add((codes < 0) & ~text.missing(), f"{factor.name} has a level that the model has not seen")
    return np.maximum(codes, 0)


def _numbers(variable: Numeric, column: Column, notes: Notes, gaps_matter: bool) -> Values:
    name = variable.name
    if isinstance(column, NumberColumn):
        values, stray = column.values, np.zeros(len(column), bool) if column.stray is None else ~column.stray.missing()
    else:
        from estimation.data.reading.types.numbers import parse_numbers

        text = as_categories(column)
        # With so few numbers the decimal mark is unknown, so only those that need none are trusted.
        point, comma = parse_numbers(text.levels, "."), parse_numbers(text.levels, ",")
        values = np.append(np.where((point == comma) | np.isnan(comma), point, np.nan), np.nan)[text.codes]
        stray = np.isnan(values) & ~text.missing()
    notes.add(stray | (np.abs(values) > 1e60), f"{name} is not a usable number")
    notes.add(np.isnan(values) & gaps_matter, f"{name} is missing")
    if isinstance(column, NumberColumn):
        unseen = [code for code in missing_codes(column) if not variable.extent[0] <= code <= variable.extent[1]]
        notes.add(np.isin(values, unseen), f"{name} looks like a code for a missing value")
    if variable.shape == "log":
        notes.add(values <= 0, f"{name} must be above zero for its logarithm")
    return np.where((notes.codes < 0) & ~np.isnan(values), values, variable.extent[0])

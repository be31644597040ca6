"""Judging a model on rows that it was not fitted to: those held out, or those of another file."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from estimation.analysis.checks.accuracy import Accuracy
from estimation.analysis.scoring import Notes, score
from estimation.analysis.validation.calibration import line_errors
from estimation.analysis.validation.cases import CERTAIN, Cases
from estimation.analysis.validation.judgement import Judgement, apparent_values, line_of, measured, named
from estimation.data.levels import as_categories, same_level
from estimation.data.table import NumberColumn, Table
from estimation.errors import InputError
from estimation.model.fitted import Fit
from estimation.model.sample.groups import close_codes
from estimation.model.sample.hold_out import unit_codes, unit_columns
from estimation.model.sample.sample import Sample
from estimation.phrases import counted, listed, quoted
from estimation.values import Flags, Floats, Indices


@dataclass(frozen=True, eq=False)
class NewRows:
    prepared: Callable[[Sequence[str]], Table]  # with at least these columns, meaning what they do in the fit
    title: str = ""  # of the other file
    excluded: Mapping[str, Flags] = field(default_factory=dict)  # by the reason

    @classmethod
    def among(cls, table: Table, chosen: Flags) -> "NewRows":
        rows = np.flatnonzero(chosen)
        return cls(lambda names: Table(tuple(table.column(name).take(rows) for name in dict.fromkeys(names))))


@dataclass(frozen=True, eq=False)
class Matched:
    """New rows with their outcomes, and with the predictions of each of some models."""

    cases: tuple[Cases, ...]
    unscored: dict[str, int]
    extrapolated: int
    remarks: tuple[str, ...]


def match_rows(sample: Sample, fits: Sequence[Fit], new: NewRows) -> Matched:
    """Only rows that every one of the models can score."""
    model = sample.model
    amounts = list(filter(None, [model.weights, model.trials]))
    table = new.prepared([sample.outcome, *amounts, *(name for fit in fits for name in fit.variables)])
    if not len(table):
        raise InputError("No row is held out, so there is none to judge the model on. Change the condition.")
    notes, remarks = Notes(len(table)), list[str]()
    for reason, is_excluded in new.excluded.items():
        notes.add(is_excluded, reason)
    counts = _outcomes(sample, table, notes)
    weights, units = _design(sample, new, notes, remarks)
    scores = [score(fit, table) for fit in fits]
    for each in scores:
        for code, text in enumerate(each.notes.texts):
            notes.add((each.notes.codes == code) & np.isnan(each.log_odds), text)
    unscored = dict(zip(notes.texts, np.bincount(notes.codes + 1)[1:].tolist(), strict=True))
    counts[notes.codes >= 0] = 0
    rows, sides = np.nonzero(counts if weights is None else counts * weights[:, None])
    y, counted_cases = sides == 1, counts[rows, sides]
    if y.all() or not y.any():
        raise InputError(_too_few(new, len(table), y, unscored))
    scaled = counted_cases if weights is None else weights[rows] / weights[rows].mean()
    if model.prevalence and not new.title:
        share = np.average(y, weights=scaled)
        scaled = scaled * np.where(y, model.prevalence / share, (1 - model.prevalence) / (1 - share))
    elif model.prevalence:
        remarks.append("The file’s rows are taken as a sample of the population, not as sampled by their outcome.")
    if units is None and sample.clusters is not None and model.trials:
        units = np.arange(len(table))
    shared = (y, scaled, counted_cases if amounts else None, None if units is None else close_codes(units[rows]))
    cases = tuple(Cases(each.log_odds[rows].clip(-CERTAIN, CERTAIN), *shared) for each in scores)
    return Matched(cases, unscored, int(((scores[0].notes.codes >= 0) & (notes.codes < 0)).sum()), tuple(remarks))


def _amounts(table: Table, name: str, notes: Notes, are_whole: bool = True) -> Floats:
    column = table.column(name)
    values = column.values if isinstance(column, NumberColumn) else np.full(len(table), np.nan)
    is_usable = (values >= 0) & (values < 1e15) & ((values == np.floor(values)) | (not are_whole))
    notes.add(~is_usable, f"{name} is missing, or is not a {'count' if are_whole else 'weight'}")
    return np.where(is_usable, values, 0.0)


def _outcomes(sample: Sample, table: Table, notes: Notes) -> Floats:
    """The non-events and the events of each row."""
    name, model = sample.outcome, sample.model
    if model.trials:
        events, trials = (_amounts(table, each, notes) for each in (name, model.trials))
        notes.add(events > trials, f"{name} is above {model.trials}")
        counts = np.column_stack([trials - events, events])
    else:
        column, choices = as_categories(table.column(name)), sample.event_choices
        places = [same_level(level, choices) for level in column.levels]
        sides = np.array([*(-1 if at is None else choices[at] == sample.event for at in places), -1])[column.codes]
        notes.add(column.missing(), f"{name} is missing")
        notes.add(sides < 0, f"{name} is neither {' nor '.join(map(quoted, choices))}")
        counts = np.equal.outer(sides, [0, 1]).astype(float)
    return counts * _amounts(table, model.weights, notes)[:, None] if model.weights else counts


def _design(sample: Sample, new: NewRows, notes: Notes, remarks: list[str]) -> tuple[Floats | None, Indices | None]:
    """Survey weights and clusters, where the new rows have those columns."""
    weights = units = None
    if name := sample.model.survey and sample.model.survey.weights:
        with suppress(InputError):
            weights = _amounts(new.prepared([name]), name, notes, are_whole=False)
        remarks += [f"The file has no {quoted(name)}, so its rows are not weighted."] * (weights is None)
    if names := unit_columns(sample.model):
        with suppress(InputError):
            table = new.prepared(names)
            units = unit_codes(table, names)
            for each in names:
                notes.add(table.column(each).missing(), f"{each} is missing")
        remarks += [f"The file has no {quoted(names[-1])}, so its rows count as independent."] * (units is None)
    return weights, units


def _too_few(new: NewRows, rows: int, y: Flags, unscored: dict[str, int]) -> str:
    if not rows:
        return "No row is held out. Change the condition."
    what = (
        "None can be scored" if not len(y) else f"Those that can be scored are all {'events' if y[0] else 'non-events'}"
    )
    reasons = listed([f"{reason} ({count:,})" for reason, count in unscored.items()])
    where = f"{quoted(new.title)} has {counted(rows, 'row')}" if new.title else f"{rows:,} rows are held out"
    return (
        f"{where}. {what}, so the model cannot be judged on them."
        + f" Not scored: {reasons}." * bool(reasons)
        + " The file must spell each value as the fitted data do."
        * any("neither" in each or "not seen" in each for each in unscored)
    )


def judge_on(accuracy: Accuracy, new: NewRows) -> Judgement:
    fit = accuracy.fit
    found = match_rows(fit.sample, [fit], new)
    (cases,) = found.cases
    line, total = line_of(cases), cases.weights.sum()
    values = named(measured(cases.ranking, line))
    influences = [
        cases.auc_influence(),
        ((cases.y - cases.chances) ** 2 - values["brier"]) / total,
        (cases.y - values["observed_over_expected"] * cases.chances) / (cases.weights @ cases.y),
    ]
    auc, brier, ratio = np.sqrt(cases.covariance(np.array(influences)).diagonal())
    return Judgement(
        accuracy=accuracy,
        way="file" if new.title else "held_out",
        apparent=apparent_values(accuracy, Cases.of(fit)),
        values=values,
        errors=named(np.array([auc, brier, *line_errors(cases, line), ratio])),
        ranking=cases.ranking,
        cases=cases,
        recalibration=(float(line[0]), float(line[1])) if line[1] > 0 else None,
        title=new.title,
        unscored=found.unscored,
        extrapolated=found.extrapolated,
        remarks=found.remarks,
    ).completed()

"""Choosing the rows and coding the columns that a model is fitted to."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from estimation.data.levels import as_categories, count_distinct
from estimation.data.preparing.questions import column_notices, require_settled
from estimation.data.table import Column, DateColumn, NumberColumn, Table, TextColumn
from estimation.errors import InputError
from estimation.model.design.variables import (
    Values,
    Variable,
    numeric_variable,
)
from estimation.model.imputing.chains import FEWEST_IMPUTATIONS, impute, rows_with_gaps
from estimation.model.imputing.equations import Inputs
from estimation.model.inference import check_choices
from estimation.model.roles import role_columns
from estimation.model.sample.count_tables import as_non_events, require_single_cases, trials_offers
from estimation.model.sample.event import choose_event
from estimation.model.sample.groups import Groups, close_codes
from estimation.model.sample.outcome import case_counts, outcome_categories, possible_events, refuse_rows, whole_counts
from estimation.model.sample.predictors import as_factor, check_number, count_codes
from estimation.model.sample.sample import Sample, row_clusters
from estimation.model.sample.survey import design_columns, survey_design, weighted_rows
from estimation.model.spec import MOST_COEFFICIENTS, Cluster, Model, expand_terms, shapes_of
from estimation.parallel import map_columns
from estimation.phrases import listed, quoted
from estimation.values import Flags, Floats, Indices

_FEWEST_TO_IMPUTE_FROM = 5
HELD_OUT = "held out to judge the model"


def model_columns(table: Table, model: Model) -> list[Column]:
    """Every column that the model uses: the outcome first."""
    predictors = [term[0] for term in expand_terms(model) if len(term) == 1]
    outcome, *others = role_columns(model).values()
    return list(dict.fromkeys(map(table.column, [outcome, *predictors, *others])))


def select_sample(table: Table, model: Model, also_complete_in: Sequence[Column] = (), seed: int = 1) -> Sample:
    """Drop the rows with a missing value, code the outcome, and only then find the levels."""

    def resolve(name: str) -> str:
        return table.column(name).name

    check_choices(model)
    columns = model_columns(table, model)
    outcome, terms, shapes = columns[0], expand_terms(model, resolve), shapes_of(model, resolve)
    predictors = [table.column(term[0]) for term in terms if len(term) == 1]
    references = {resolve(name): level for name, level in model.categorical.items()}
    if outcome in predictors:
        raise InputError(f"{quoted(outcome.name)} is the outcome, so it cannot also be a predictor.")
    if model.exposure is not None and table.column(model.exposure) not in predictors:
        raise InputError(f"The main predictor {quoted(model.exposure)} must be one of the terms.")
    grouping = model.matched or model.random_intercept
    if grouping is not None and table.column(grouping) in (outcome, *predictors):
        raise InputError(f"{quoted(grouping)} names the groups, so it cannot also be the outcome or a predictor.")
    if len(predictors) >= MOST_COEFFICIENTS:
        raise InputError(f"The model has more than the limit of {MOST_COEFFICIENTS:,} coefficients.")
    require_single_cases(table, model)
    list(map_columns(lambda column: column.missing_count, columns, len(table)))  # read once, on all cores
    named = dict.fromkeys(map(table.column, model.impute.auxiliary if model.impute else ()))
    auxiliary = [column for column in named if column not in columns]
    amounts = [column for column in (*predictors, *auxiliary) if column.name not in references]
    if model.trials is None and count_distinct(outcome, enough=2) > 2:
        amounts.append(outcome)
    for column in (*columns, *auxiliary):
        require_settled(table, column, as_amounts=column in amounts)
    spared = set(design_columns(table, model.survey)).difference([outcome, *predictors])
    if model.impute:
        spared |= set(predictors).difference(map(table.column, role_columns(model).values()))
    rows, missing = _complete_rows(
        table, [each for each in columns if each not in spared], predictors, also_complete_in
    )
    rows, held = _without_held_out(table, rows)
    complete, survey_weights = len(table) if rows is None else len(rows), None
    if model.survey is not None:
        rows, survey_weights = weighted_rows(table, model.survey, rows)
    rows_used = len(table) if rows is None else len(rows)

    event, choices, y, weights, rows = _code_outcome(table, model, outcome, rows)
    observations = len(y) if weights is None else float(weights.sum())
    if not observations:
        raise InputError("Every row has a count of zero, so there is nothing to fit.")

    gaps = _gaps([*predictors, *auxiliary], rows) if model.impute else {}

    def prepare(column: Column) -> tuple[Variable, Values]:
        if column.name not in gaps:
            is_spared = column.missing_count and column.name not in missing and not model.impute
            return code(
                column, _filled(_of_rows(column, rows)) if is_spared else _of_rows(column, rows), rows, y, observations
            )
        # The levels, the scale and any knots come from the values that were seen.
        seen = np.delete(np.arange(len(y)), gaps[column.name])
        own = seen if rows is None else rows[seen]
        variable, known = code(column, column.take(own), own, y[seen], len(seen))
        values = np.full(len(y), known[0])
        values[seen] = known
        return variable, values

    def code(column: Column, kept: Column, rows: Indices | None, y: Flags, size: float) -> tuple[Variable, Values]:
        if isinstance(kept, NumberColumn) and column.name not in references:
            check_number(table, column, kept, shapes.get(column.name), rows, size)
            shaped = shapes.get(column.name)
            return numeric_variable(kept.name, shaped, kept.values, kept.extent, weights), kept.values
        if column.name in shapes and shapes[column.name].shape != "linear":
            raise InputError(f"{quoted(column.name)} holds categories, and only a number can have a shape.")
        if isinstance(kept, DateColumn) and column.name not in references:
            raise InputError(f"{quoted(column.name)} holds dates. Take its year or month on the Data tab and use that.")
        return as_factor(table, kept, model, references, y, size)

    prepared = list(map_columns(prepare, predictors, 0 if rows is None else len(y)))
    sample = Sample(
        model=model,
        table=table,
        outcome=outcome.name,
        event=event,
        event_choices=choices,
        terms=terms,
        variables={variable.name: variable for variable, _ in prepared},
        values={variable.name: values for variable, values in prepared},
        y=y,
        weights=weights if survey_weights is None else survey_weights,
        is_weighted=survey_weights is not None,
        survey=None if model.survey is None else survey_design(table, model.survey, rows),
        groups=None if grouping is None else Groups.of(_of_rows(table.column(grouping), rows)),
        set_aside={
            why: count
            for why, count in {HELD_OUT: held, "with a weight of zero": complete - rows_used}.items()
            if count
        },
        clusters=_clusters(table, model, rows),
        rows=rows,
        rows_used=rows_used,
        missing=missing,
        notices=tuple(notice for column in columns for notice in column_notices(column)),
        possible_codes={each.name: count for each, values in prepared if (count := count_codes(each, values))},
        seed=seed,
    )
    if gaps.keys().isdisjoint(sample.variables):
        return sample
    return _imputed(sample, [*prepared, *map(prepare, auxiliary)], gaps)


def _without_held_out(table: Table, rows: Indices | None) -> tuple[Indices | None, int]:
    if table.held_out is None:
        return rows, 0
    rows = np.arange(len(table)) if rows is None else rows
    held = table.held_out(table)[rows]
    if held.all():
        raise InputError("Every complete row is held out, so none is left to fit. Change that on the Checks tab.")
    return rows[~held], int(held.sum())


def _gaps(columns: list[Column], rows: Indices | None) -> dict[str, Indices]:
    found = {each.name: np.flatnonzero(_of_rows(each, rows).missing()) for each in columns if each.missing_count}
    for name, gaps in found.items():
        if len(gaps) > len(columns[0] if rows is None else rows) - _FEWEST_TO_IMPUTE_FROM:
            raise InputError(
                f"{quoted(name)} has fewer than {_FEWEST_TO_IMPUTE_FROM} values to impute from. Leave it out."
            )
    return {name: gaps for name, gaps in found.items() if len(gaps)}


def _imputed(sample: Sample, coded: list[tuple[Variable, Values]], gaps: dict[str, Indices]) -> Sample:
    assert sample.model.impute
    place = sample.table.names.index
    coded = sorted(coded, key=lambda pair: place(pair[0].name))
    products = (tuple(sorted(term, key=place)) for term in sample.terms if len(term) > 1)
    groupings = [close_codes(sample.survey.strata)] if sample.survey else []
    inputs = Inputs(
        variables={variable.name: variable for variable, _ in coded},
        values={variable.name: values for variable, values in coded},
        gaps={name: gaps[name] for name in sorted(gaps, key=place)},
        interactions=tuple(sorted(products, key=lambda term: list(map(place, term)))),
        outcome=sample.y != sample.y[0],
        weights=sample.weights,
        groupings=groupings + ([] if sample.units is None else [sample.units]),
    )
    incomplete = rows_with_gaps(gaps, sample.variables)
    times = sample.model.impute.times or max(FEWEST_IMPUTATIONS, round(100 * incomplete / len(sample.y)))
    found = replace(sample, imputations=impute(inputs, times, sample.seed, sample.table.donors))
    return replace(found, values=found.completed(0).values)


def _of_rows(column: Column, rows: Indices | None) -> Column:
    return column if rows is None else column.take(rows)


def _complete_rows(
    table: Table, columns: list[Column], predictors: list[Column], also: Sequence[Column]
) -> tuple[Indices | None, dict[str, int]]:
    """A predictor that is constant will be dropped, so its gaps cost no row."""
    if not len(table):
        raise InputError("The data have no rows.")
    columns = list(dict.fromkeys([*columns, *also]))
    gappy = {column: column.missing_count for column in columns if column.missing_count}
    if not gappy:
        return None, {}
    complete = _complete_in(table, list(gappy))
    if not complete.any():
        worst = sorted(gappy, key=gappy.__getitem__, reverse=True)
        counted = [f"{quoted(column.name)} in {gappy[column]:,}" for column in worst]
        raise InputError(f"No row is complete: of {len(table):,} rows, values are missing for {listed(counted)}.")
    spared = [each for each in predictors if each in gappy and each not in also and _is_constant(each, complete)]
    while spared:
        wider = _complete_in(table, [column for column in gappy if column not in spared])
        if (still := [column for column in spared if _is_constant(column, wider)]) == spared:
            complete = wider
            break
        spared = still
    return np.flatnonzero(complete), {column.name: count for column, count in gappy.items() if column not in spared}


def _complete_in(table: Table, columns: list[Column]) -> Flags:
    complete = np.ones(len(table), dtype=bool)
    for column in columns:
        complete &= ~column.missing()
    return complete


def _is_constant(column: Column, rows: Flags) -> bool:
    if count_distinct(column.take(np.flatnonzero(rows[:100])), enough=1) > 1:
        return False
    return count_distinct(column.take(np.flatnonzero(rows)), enough=1) == 1


def _code_outcome(
    table: Table, model: Model, outcome: Column, rows: Indices | None
) -> tuple[str | None, tuple[str, ...], Flags, Floats | None, Indices | None]:
    """The event, the values it could be, and each sample row's outcome, count and table row."""
    kept = slice(None) if rows is None else rows
    weights = None
    if model.weights is not None:
        weights = case_counts(table, model)[kept]
    if model.trials is None:
        if weights is not None and weights.any() and not weights.all():
            rows, weights = np.arange(len(table))[kept][weights > 0], weights[weights > 0]
        categories = outcome_categories(_of_rows(outcome, rows), partial(trials_offers, table, model))
        choices = possible_events(outcome, categories.levels)
        event = choose_event(table, model, choices)
        y = categories.codes == (categories.levels.index(event) if event in categories.levels else -2)
        return event, choices, y, weights, rows
    events = whole_counts(table, outcome, "events")
    trials = whole_counts(table, table.column(model.trials), "trials")
    rule = f"{quoted(outcome.name)} cannot count more events than there are trials in {quoted(model.trials)}"
    refuse_rows(table, outcome, events > trials, rule, remedies=[as_non_events(table, outcome.name, model.trials)])
    # Each row becomes two: its events and its non-events.
    counts = np.column_stack([events[kept], (trials - events)[kept]])
    weights = (counts if weights is None else counts * weights[:, None]).ravel()
    y, source = np.tile([True, False], len(counts)), np.arange(len(table))[kept].repeat(2)
    return None, (), y[weights > 0], weights[weights > 0], source[weights > 0]


def _filled(column: Column) -> Column:
    """A constant column with its one value in every row."""
    return column.take(np.full(len(column), np.argmin(column.missing())))


def _clusters(table: Table, model: Model, rows: Indices | None) -> TextColumn | None:
    if isinstance(model.covariance, Cluster):
        column = table.column(model.covariance.cluster)
        return as_categories(_of_rows(column, rows))
    return row_clusters(table, rows) if model.covariance == "robust" and model.trials is not None else None

"""The rows and events of each level, from which to judge which are too rare to stand alone."""

import numpy as np

from estimation.data.levels import as_categories, find_level, level_counts
from estimation.data.preparing.changes import as_text, common_levels
from estimation.data.preparing.steps import GroupRare
from estimation.data.table import Column, NumberColumn, Table, TextColumn
from estimation.model.spec import Model
from estimation.phrases import counted, quoted
from estimation.values import Floats


def level_sizes(table: Table, step: GroupRare, model: Model | None) -> tuple[str, Table]:
    """A sentence on what the step does, and a table of the levels with the commonest first."""
    column = as_categories(as_text(table.column(step.column)))
    kept = set(common_levels(column, step)) - {step.level}
    is_rare, rows = (
        np.array([level not in kept for level in column.levels], bool),
        np.array(level_counts(column), float),
    )
    order = np.argsort(-rows, kind="stable")
    shown: list[Column] = [
        TextColumn("Level", order.astype(np.int32), column.levels),
        NumberColumn("Rows", rows[order]),
    ]
    summary = (
        f"Kept: {counted(len(kept), 'level')}. {quoted(step.level)}: {counted(is_rare.sum(), 'level')}, "
        f"{counted(rows[is_rare].sum(), 'row')}"
    )
    if (is_event := _events(table, model)) is not None:
        events = np.array(level_counts(column, is_event), float)
        shown.append(NumberColumn("Events", events[order]))
        summary += f", {counted(events[is_rare].sum(), 'event')}"
    shown.append(TextColumn("Becomes", np.where(is_rare[order], 0, -1).astype(np.int32), (step.level,)))
    return f"{summary}.", Table(tuple(shown))


def _events(table: Table, model: Model | None) -> Floats | None:
    """Only where a row is one case, so that events can stand beside rows."""
    if model is None or model.event is None or model.weights or model.trials or not table.has(model.outcome):
        return None
    outcome = as_categories(table.column(model.outcome))
    place = find_level(model.event, outcome.levels)
    return None if place is None else (outcome.codes == place).astype(float)

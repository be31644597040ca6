"""Carrying out the preparation steps. The table that was read is never changed."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import msgspec
import numpy as np

from estimation.data.preparing import rows, scales, steps
from estimation.data.preparing.changes import changed, common_levels
from estimation.data.preparing.derived import derive, with_amounts, with_cuts
from estimation.data.preparing.formula_syntax import parse
from estimation.data.preparing.formulas import calculate
from estimation.data.preparing.questions import require_settled
from estimation.data.preparing.sequence import columns_used
from estimation.data.preparing.steps import Step, StepEdit, made_by, one_by_one
from estimation.data.table import Column, Removal, Table, find_name, undated_note
from estimation.errors import InputError, Remedy
from estimation.phrases import listed, quoted
from estimation.progress import report
from estimation.values import Choice


def prepare(table: Table, all_steps: Sequence[Step]) -> Table:
    source, is_distinct = table, np.ones(len(table), dtype=bool)
    for position, step in enumerate(all_steps):
        before = table
        report("Preparing the data", position / len(all_steps))
        try:
            for each in one_by_one(step):
                table = _apply(table, each)
        except InputError as error:
            # A remedy has to take effect before the step that needed it.
            remedies = [Remedy(each.label, _placed(each.change, step, position)) for each in error.remedies]
            removal = Remedy("Remove this step", StepEdit(position=position, remove=1))
            raise InputError(f"Step {position + 1} ({step}): {error}", [*remedies, removal]) from None
        if isinstance(step, steps.Filter | steps.Distinct):
            gaps = _rows_with_gaps(before, step) - _rows_with_gaps(table, step)
            table = replace(table, removals=(*table.removals, Removal(position, len(before) - len(table), gaps)))
        if isinstance(step, steps.Distinct):
            is_distinct[slice(None) if before.source_rows is None else before.source_rows] = False
            is_distinct[table.source_rows] = True

    def with_filtered_rows(names: Sequence[str]) -> Table:
        alike = prepare_alike(source, source, all_steps, names)
        return rows.only(Table(tuple(map(alike.column, names)) or alike.columns[:1]), np.flatnonzero(is_distinct))

    return table if table.unfiltered is None else replace(table, with_filtered_rows=with_filtered_rows)


def _placed(change: Choice, step: Step, position: int) -> StepEdit:
    """A remedy that replaces a step of many columns must cover them all."""
    assert isinstance(change, StepEdit)
    if change.remove and isinstance(step, steps.OfColumns):
        insert = tuple(msgspec.structs.replace(each, column=step.column, also=step.also) for each in change.insert)
        return StepEdit(insert, position, change.remove)
    return msgspec.structs.replace(change, position=position)


def prepare_alike(new: Table, original: Table, all_steps: Sequence[Step], needed: Sequence[str]) -> Table:
    """Prepare other rows as the original ones were, so that the `needed` columns mean the same in both.

    No row is removed, whatever a step learns from the rows is the original's, and a doubtful cell is missing.
    """
    fixed: list[Step] = []
    for step in chain.from_iterable(map(one_by_one, all_steps)):
        if not isinstance(step, steps.Filter | steps.Distinct):
            fixed.append(_as_learnt(original, step))
        original = _apply(original, step)
    sources, replayed = list(needed), []
    for step in reversed(fixed):
        used = columns_used(step)
        if (place := find_name(made_by(step) or used[0], sources)) is not None:
            sources = list(dict.fromkeys([*sources[:place], *used, *sources[place + 1 :]]))
            replayed.append(step)
    if absent := [quoted(name) for name in sources if find_name(name, new.names) is None]:
        raise InputError(f"The rows cannot be scored, because the file lacks {listed(absent)}.")
    for step in reversed(replayed):
        new = _apply(new, step, strict=False)
    return new


def _as_learnt(table: Table, step: Step) -> Step:
    match step:
        case steps.Rescale():
            return with_amounts(table.column(step.column), step)
        case steps.Bands():
            return with_cuts(table.column(step.column), step)
        case steps.GroupRare():
            return msgspec.structs.replace(step, keep=common_levels(table.column(step.column), step))
        case steps.Scale():
            return scales.with_ends(table, step)
        case steps.AsDates():
            return msgspec.structs.replace(step, others_missing=True)
    return step


def _apply(table: Table, step: Step, strict: bool = True) -> Table:
    match step:
        case steps.Filter():
            return rows.filtered(table, step)
        case steps.Distinct():
            return rows.without_duplicates(table, step)
        case steps.YesNo():
            return _add(*rows.yes_no(table, step, strict), after=step.condition.column)
        case steps.Formula():
            new, notes = calculate(parse(step.formula), table, step.into)
            _require_amounts(table, step, strict)
            return _add(table, new, notes=notes)
        case steps.Scale():
            _require_amounts(table, step, strict)
            scored = scales.score(table, step, strict)
            return _add(table, scored.column, notes=[scored.agreement(quoted(step.into))])
        case steps.Bands() | steps.Rescale() | steps.DatePart():
            _require_amounts(table, step, strict)
            return _add(table, derive(table.column(step.column), step), after=step.column)
    column = table.column(step.column)
    if strict and isinstance(step, steps.GroupRare | steps.MissingAsLevel):
        require_settled(table, column)
    if isinstance(step, steps.Confirm):
        return replace(table, confirmed=table.confirmed | {(column.name, step.answer)})
    if isinstance(step, steps.Rename):
        check_new_name(step.name, [name for name in table.names if name != column.name])
        carried = {(step.name, answer) for name, answer in table.confirmed if name == column.name}
        weight = step.name if table.weighted_by == column.name else table.weighted_by
        table = replace(table, confirmed=table.confirmed | carried, weighted_by=weight)
    new = changed(table, column, step)
    if isinstance(step, steps.AsDates):
        table = replace(table, notes=tuple(note for note in table.notes if note != undated_note(column.name)))
    return replace(table, columns=tuple(new if each is column else each for each in table.columns))


def _require_amounts(table: Table, step: Step, strict: bool) -> None:
    for name in dict.fromkeys(columns_used(step)) if strict else ():
        require_settled(table, table.column(name), as_amounts=True)


def check_new_name(name: str, others: Sequence[str]) -> None:
    if not name.strip():
        raise InputError("The column needs a name.")
    if name in others:
        raise InputError(f"There is already a column named {quoted(name)}.")


def _add(table: Table, new: Column, after: str | None = None, notes: Sequence[str] = ()) -> Table:
    check_new_name(new.name, table.names)
    place = len(table.names) if after is None else table.names.index(table.column(after).name) + 1
    return replace(table, columns=(*table.columns[:place], new, *table.columns[place:]), notes=(*table.notes, *notes))


def _rows_with_gaps(table: Table, step: Step) -> int:
    columns = [table.column(each.column) for each in step.conditions] if isinstance(step, steps.Filter) else []
    return int(np.any([each.missing() for each in columns if each.missing_count], axis=0).sum())

"""The rows that are kept from the fit, to judge it on."""

from dataclasses import replace
from functools import partial

import numpy as np

from estimation.data.levels import as_categories
from estimation.data.preparing.conditions import holds
from estimation.data.preparing.questions import require_settled
from estimation.data.preparing.steps import Condition
from estimation.data.table import Table
from estimation.errors import InputError
from estimation.model.spec import Model
from estimation.values import Flags


def unit_columns(model: Model | None) -> tuple[str, ...]:
    """The columns that together name the cluster, set or group of a row."""
    if model is None:
        return ()
    if model.survey and model.survey.cluster:
        return tuple(filter(None, [model.survey.strata, model.survey.cluster]))
    return tuple(filter(None, [model.matched or model.group]))


def unit_codes(table: Table, names: tuple[str, ...]) -> np.typing.NDArray[np.int64]:
    codes = np.zeros(len(table), dtype=np.int64)
    for column in (as_categories(table.column(name)) for name in names):
        codes = codes * (len(column.levels) + 1) + column.codes + 1
    return codes


def with_hold_out(table: Table, rule: Condition | float, units: tuple[str, ...], is_counted: bool, seed: int) -> Table:
    if isinstance(rule, Condition):
        require_settled(table, table.column(rule.column))
        return replace(table, held_out=lambda rows: holds(rule, rows.column(rule.column)))
    if is_counted:
        raise InputError(
            "Each row stands for many cases, so a share of the rows is no fair share of the cases. "
            "Hold rows out by a condition, or use the bootstrap."
        )
    return replace(table, held_out=partial(_drawn, rule, units, seed))


def _drawn(share: float, units: tuple[str, ...], seed: int, table: Table) -> Flags:
    """Drawn before any filter, so that models with other filters hold out the same rows."""
    whole = table.with_filtered_rows(units) if table.with_filtered_rows and units else table.unfiltered or table
    codes = np.unique(unit_codes(whole, units), return_inverse=True)[1] if units else np.arange(len(whole))
    count = codes.max() + 1
    held = (np.random.default_rng([seed, 1]).permutation(count) < max(round(share * count), 1))[codes]
    if table.source_rows is None:
        return np.asarray(held)
    own = table.source_rows if whole.source_rows is None else np.searchsorted(whole.source_rows, table.source_rows)
    return np.asarray(held[own])

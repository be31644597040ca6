"""Another file, prepared as the fitted data were, to be scored or to judge the model on."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from estimation.analysis.scoring import score_rows
from estimation.analysis.validation.new_rows import NewRows
from estimation.data.dataset import Dataset
from estimation.data.levels import count_distinct
from estimation.data.preparing.conditions import equals_any
from estimation.data.preparing.prepare import prepare_alike
from estimation.data.preparing.rows import repeats
from estimation.data.preparing.steps import Distinct, Filter, Step, YesNo
from estimation.data.table import Table
from estimation.errors import InputError, Remedy
from estimation.model.fitted import Fit
from estimation.phrases import quoted
from estimation.project.analysis import Analysis, Judging
from estimation.values import Flags


def score_file(fit: Fit, analysis: Analysis, original: Table, table: Table) -> Table:
    """`original` is the fitted data as they were read."""
    alike = prepare_alike(table, original, analysis.prepare, list(fit.variables))
    return score_rows(fit, alike, table, analysis.confidence)


def has_outcome(fit: Fit, analysis: Analysis, original: Table, table: Table) -> bool:
    outcome = fit.sample.outcome
    with suppress(InputError):
        return count_distinct(prepare_alike(table, original, analysis.prepare, [outcome]).column(outcome), 1) > 1
    return False


def rows_of_file(source: Dataset, other: Dataset, steps: Sequence[Step], judging: Judging) -> NewRows:
    """Prepared as the fitted rows were. Those that a filter or a search for duplicates would remove are excluded."""
    title, excluded = Path(judging.path or "").name, dict[str, Flags]()

    def alike(own_steps: Sequence[Step], names: Sequence[str]) -> Table:
        return prepare_alike(other.table, source.table, own_steps, names)

    try:
        for place, step in enumerate(steps if judging.filters else ()):
            if isinstance(step, Filter):
                name = f"Passes step {place + 1}"
                test = YesNo(name, step.conditions[0], step.conditions[1:], step.match)
                excluded[f"Filtered out by step {place + 1}"] = ~equals_any(
                    alike([*steps[:place], test], [name]).column(name), ("yes",)
                )
            elif isinstance(step, Distinct):
                excluded[f"A duplicate by step {place + 1}"] = repeats(alike(steps[:place], step.columns), step)
        if excluded and np.any(list(excluded.values()), axis=0).all():
            raise InputError(f"No row of {quoted(title)} passes the filters.")
    except InputError as error:
        raise InputError(str(error), [without_filters(judging)]) from None
    return NewRows(partial(alike, steps), title, excluded)


def without_filters(judging: Judging) -> Remedy:
    return Remedy("Ignore the filters there", replace(judging, filters=False))

"""What missing values cost: by column, by pattern, and in how the rows left out differ from those used."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.table_one import Grouping, TableOne, describe_groups
from estimation.data.table import Table
from estimation.errors import InputError
from estimation.model.sample.sample import Sample
from estimation.model.sample.selection import model_columns
from estimation.model.spec import Model

MOST_PATTERNS = 12


@dataclass(frozen=True)
class Costs:
    rows: int
    complete: int
    in_model: dict[str, tuple[int, int]]  # the rows that lack each column, and those that lack nothing else
    others: dict[str, int]  # the complete rows that each other column lacks, where there are any

    @property
    def has_gaps(self) -> bool:
        return bool(self.in_model or self.others)


@dataclass(frozen=True)
class Patterns:
    each: tuple[tuple[tuple[str, ...], int], ...]  # the columns that some rows lack together; the commonest first
    other_rows: int


def missing_costs(table: Table, model: Model | None) -> Costs:
    try:
        used = [each for each in model_columns(table, model) if each.missing_count] if model else []
    except InputError:  # the results say why
        used = []
    lacking = np.sum([each.missing() for each in used], axis=0) if used else np.zeros(len(table), dtype=int)
    is_complete, lacks_one = lacking == 0, lacking == 1
    in_model = {each.name: (each.missing_count, int(np.count_nonzero(each.missing() & lacks_one))) for each in used}
    gappy = (each for each in table.columns if each.missing_count and each.name not in in_model)
    others = {each.name: cost for each in gappy if (cost := int(np.count_nonzero(each.missing() & is_complete)))}
    return Costs(len(table), int(is_complete.sum()), in_model, others)


def missing_patterns(table: Table, costs: Costs) -> Patterns:
    names = list(costs.in_model)
    if not names:
        return Patterns((), 0)
    packed = np.ascontiguousarray(np.packbits([table.column(name).missing() for name in names], axis=0).T)
    _, firsts, counts = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    flags = np.unpackbits(packed[firsts[order[:MOST_PATTERNS]]], axis=1, count=len(names))
    each = (
        (tuple(names[at] for at in np.flatnonzero(own)), int(counts[place]))
        for own, place in zip(flags, order, strict=False)
    )
    return Patterns(tuple(each), int(counts[order[MOST_PATTERNS:]].sum()))


def complete_against_incomplete(sample: Sample) -> TableOne | None:
    """The outcome and the predictors, row by row of the file and without weights."""
    table, gaps = sample.table, sample.imputations.gaps if sample.imputations else {}
    gappy = [
        table.column(name) for name in (*sample.missing, *gaps) if name in sample.missing or name in sample.variables
    ]
    if not gappy:
        return None
    codes = np.any([each.missing() for each in gappy], axis=0).astype(np.intp)
    levels = ("Complete", "Incomplete") if sample.imputations else ("Used", "Left out")
    grouping = Grouping("", levels, codes, np.arange(len(table)), None, None)
    columns = [table.column(name) for name in (sample.outcome, *sample.variables)]
    return TableOne(sample, grouping, describe_groups(sample, grouping, columns, set(), False))

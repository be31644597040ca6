"""A kept model's own filters, and the rows that they give it."""

from collections.abc import Sequence

from msgspec.structs import replace

from estimation.analysis.compare import KeptFilter, KeptModel, OwnRows
from estimation.data.dataset import Dataset
from estimation.data.preparing.prepare import prepare
from estimation.data.preparing.sequence import columns_used
from estimation.data.preparing.steps import Filter, Step, made_by
from estimation.data.table import Table
from estimation.errors import InputError
from estimation.project.analysis import Analysis


def filters_of(steps: Sequence[Step]) -> tuple[Filter, ...]:
    return tuple(step for step in steps if isinstance(step, Filter))


def keep_model(analysis: Analysis, name: str) -> Analysis:
    assert analysis.model
    places = [place for place, step in enumerate(analysis.prepare) if isinstance(step, Filter)]
    filters = tuple(
        KeptFilter(step, place - count)
        for count, (step, place) in enumerate(zip(filters_of(analysis.prepare), places, strict=True))
    )
    others = tuple(each for each in analysis.kept if each.name != name)
    return replace(analysis, kept=(*others, KeptModel(name, analysis.model, filters)))


def steps_for(kept: KeptModel, steps: Sequence[Step]) -> tuple[Step, ...]:
    """Today's steps with its filters in place of today's, each where it stood and after the columns that it needs."""
    if kept.filters is None or tuple(each.step for each in kept.filters) == filters_of(steps):
        return tuple(steps)
    others: list[Step] = [step for step in steps if not isinstance(step, Filter)]
    for each in reversed(kept.filters):
        needs = (place + 1 for place, step in enumerate(others) if made_by(step) in columns_used(each.step))
        others.insert(max(each.after, *needs, 0), each.step)
    return tuple(others)


def own_rows(source: Dataset, steps: Sequence[Step], kept: Sequence[KeptModel]) -> OwnRows:
    tables: dict[tuple[Filter, ...], Table | InputError] = {}
    found = {}
    for each in kept:
        own = steps_for(each, steps)
        if (filters := filters_of(own)) != filters_of(steps):
            try:
                tables[filters] = tables.get(filters) or prepare(source.table, own)
            except InputError as error:
                tables[filters] = error
            found[each.name] = tables[filters], filters
    return found

"""How the rows that were read became those analysed: as a diagram, and in words."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from estimation.analysis.observed import Tally
from estimation.analysis.predictions import spell_value
from estimation.data.preparing.steps import Distinct, Filter, Step
from estimation.data.table import Table
from estimation.model.sample.sample import Sample
from estimation.phrases import WORDING, counted, listed, noun
from estimation.report.event import level_words
from estimation.report.figures import FlowFigure

_MOST_GROUPS = 4


def criterion_words(title: Callable[[str], str], step: Filter) -> str:
    titled = (replace(each, column=title(each.column)) for each in step.conditions)
    return (" and " if step.match == "all" else " or ").join(map(str, titled))


def removals(table: Table, steps: Sequence[Step]) -> Iterator[tuple[int, str]]:
    """For each step that removes rows, their number and why."""
    for place, count, gaps in table.removals:
        step = steps[place]
        if isinstance(step, Filter):
            yield (
                count,
                f"not meeting the criterion: {criterion_words(table.title, step)}"
                + f"\n{gaps:,} of them lacked the value" * bool(gaps),
            )
        elif isinstance(step, Distinct):
            yield count, "repeating an earlier record" + f" in {listed(step.columns)}" * bool(step.columns)


def flow_figure(sample: Sample, steps: Sequence[Step], counts: Tally | None) -> FlowFigure:
    """`counts` are of the main predictor's levels."""
    losses = [(count, f"excluded for {why}") for count, why in removals(sample.table, steps)]
    if sample.rows_incomplete:
        lacking = (f"{sample.title(name)}: {count:,}" for name, count in sample.missing.items())
        losses.append((sample.rows_incomplete, "\n".join(["left out for missing values", *lacking])))
    losses += [(count, why) for why, count in sample.set_aside.items()]
    stages, left = list[tuple[str, str]](), len(sample.table) + sum(each.rows for each in sample.table.removals)
    for count, why in losses:
        stages.append((f"{counted(left, 'row')} {'remained' if stages else 'in the data'}", f"{count:,} {why}"))
        left -= count
    last = [
        f"{counted(left, 'row')} analysed{_in_groups(sample)}",
        *[counted(sample.observations, "observation")] * sample.is_counted,
    ]
    last += [
        counted(sample.events, "event"),
        *[f"{sample.rows_imputed:,} with an imputed value"] * bool(sample.rows_imputed),
    ]
    groups: tuple[str, ...] = ()
    if (
        (main := sample.main)
        and counts
        and len(counts.sizes) <= _MOST_GROUPS
        and counts.sizes.sum() == sample.observations
    ):
        title, levels = sample.title(main), [spell_value(sample.variables[main], at) for at in range(len(counts.sizes))]
        groups = tuple(
            f"{title}: {level}\n{counted(size, 'observation')}{own}\n{counted(events, 'event')}"
            for level, size, events, own in zip(
                level_words(title, levels), counts.sizes, counts.events, _arms(sample, main, len(levels)), strict=True
            )
        )
    note = "More than one value can be missing at once." * (len(sample.missing) > 1)
    return FlowFigure(f"The flow of {noun('rows')}", note, (*stages, ("\n".join(last), "")), groups)


def _from(count: int) -> str:
    return f", from {count:,} {WORDING.get().groups or 'groups'}"


def _in_groups(sample: Sample) -> str:
    return _from(int(sample.units.max()) + 1) if sample.model.group and sample.units is not None else ""


def _arms(sample: Sample, main: str, levels: int) -> list[str]:
    """The groups in each level, where whole groups have one."""
    counts = sample.units_by_level(main) if sample.model.group else None
    return [""] * levels if counts is None or len(counts) != levels else list(map(_from, counts.tolist()))


def flow_sentence(sample: Sample) -> str:
    filtered = sum(each.rows for each in sample.table.removals)
    causes = {"excluded": filtered, "left out for missing values": sample.rows_incomplete, **sample.set_aside}
    losses = [f"{count:,} {'was' if count == 1 else 'were'} {cause}" for cause, count in causes.items() if count]
    losses = [re.sub("(was|were) with ", "had ", each) for each in losses]
    if not losses:
        return f"All {counted(sample.rows_used, 'row')} were analysed{_in_groups(sample)}."
    return (
        f"Of {counted(filtered + len(sample.table), 'row')}, {listed(losses)}, leaving "
        f"{sample.rows_used:,}{_in_groups(sample)}."
    )

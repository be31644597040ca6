"""An analysis from a count that is typed, such as “7 of 10”, and the coin that can be flipped again."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from estimation.data.preparing.steps import Label, Levels
from estimation.errors import InputError
from estimation.model.spec import Model
from estimation.phrases import quoted
from estimation.project.analysis import Analysis, DataSource
from estimation.special import expit, logit

_WHOLE = r"(\d{1,3}(?:[,. ]\d{3}){1,3}|\d{1,12})"
_COUNT = re.compile(rf"{_WHOLE} ?(?:out of|of|in|/) ?{_WHOLE}", re.I)


def typed_count(text: str) -> Analysis:
    match = _COUNT.fullmatch(" ".join(text.split()))
    if not match:
        raise InputError("Type two whole numbers, the events and the total, such as 7 of 10.")
    events, total = (int(re.sub(r"\D", "", each)) for each in match.groups())
    if not total or events > total:
        raise InputError("The total must be above zero, and at least as large as the events.")
    table = f"success\tcount\nyes\t{events}\nno\t{total - events}\n"
    return Analysis(DataSource(pasted=table), Model("success", "yes", weights="count"), (Label("success", "Success"),))


def typed_groups(groups: Sequence[tuple[str, int, int]]) -> Analysis:
    """Each with its name, events and total. The names stay out of the pasted text, where they could be misread."""
    names = [name for name, _, _ in groups]
    if len(set(names)) < max(len(names), 2):
        raise InputError("Give at least two groups, each with a name of its own.")
    for name, events, total in groups:
        if not total or events > total:
            raise InputError(f"The total of {quoted(name)} must be above zero, and at least as large as its events.")
    lines = (f"{place}\t{events}\t{total}\n" for place, (_, events, total) in enumerate(groups, 1))
    data = DataSource(
        pasted="group\tevents\ttotal\n" + "".join(lines), header_row=1, first_row=2, last_row=len(groups) + 1
    )
    steps = (
        Levels("group", {str(place): name for place, name in enumerate(names, 1)}),
        Label("group", "Group"),
        Label("events", "The event"),
    )
    model = Model("events", None, ("group",), {"group": names[0]}, trials="total", exposure="group")
    return Analysis(data, model, steps, compute=("groups",))


def is_coin(analysis: Analysis) -> bool:
    return analysis.data.simulate is not None and not analysis.data.simulate.predictors and analysis.like is None


def coin_of(analysis: Analysis) -> tuple[int, float]:
    """The number of flips, and the chance of heads."""
    simulation = analysis.data.simulate
    assert simulation
    return simulation.rows, simulation.event_rate or float(expit(simulation.intercept))


def flipped(analysis: Analysis, flips: int, chance: float, is_anew: bool = False) -> Analysis:
    """Unless they are made anew, the first flips stay as they were when more are added."""
    old = analysis.data.simulate
    assert old
    new = replace(old, rows=flips, intercept=float(logit(chance)), event_rate=None, seed=old.seed + is_anew)
    return replace(analysis, data=replace(analysis.data, simulate=new))

"""An analysis from a count that is typed, such as “7 of 10”, and the coin that can be flipped again."""

import re

from msgspec.structs import replace

from estimation.data.preparing.steps import Label
from estimation.errors import InputError
from estimation.model.spec import Model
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

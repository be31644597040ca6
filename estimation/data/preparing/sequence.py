"""How the steps depend on each other through the columns that they use."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from estimation.data.preparing import steps
from estimation.data.preparing.formula_syntax import FormulaError, parse, with_names
from estimation.data.preparing.steps import Condition, Step, made_by


def columns_used(step: Step) -> list[str]:
    match step:
        case steps.Formula():
            return [each.text for each in parse(step.formula).columns()]
        case steps.YesNo() | steps.Filter():
            return [each.column for each in step.conditions]
        case steps.Scale():
            return list(step.items)
        case steps.Distinct() | steps.OfColumns():
            return list(step.columns)
    return [step.column]


def place_for(step: Step, earlier: Sequence[Step]) -> int | None:
    """Codes for missing values are cleared before anything is made from their column. Other steps go last."""
    place = None
    if not isinstance(step, steps.SetMissing):
        return None
    for at, other in reversed(list(enumerate(earlier))):
        try:
            uses_them = not set(columns_used(other)).isdisjoint(step.columns)
        except FormulaError:
            continue
        recodes = isinstance(
            other, steps.Levels | steps.GroupRare | steps.MissingAsLevel | steps.AsNumbers | steps.AsDates
        )
        if made_by(other) in step.columns or (uses_them and recodes):
            break
        place = at if uses_them and made_by(other) else place
    return place


def renamed(step: Step, rename: Callable[[str], str]) -> Step:
    """The step with other names for the columns that it uses."""

    def condition(old: Condition) -> Condition:
        return replace(old, column=rename(old.column))

    ways: dict[str, Callable[[Any], object]] = {
        "column": rename,
        "condition": condition,
        "formula": lambda text: with_names(text, rename),
        **dict.fromkeys(("also", "columns", "items", "reversed"), lambda names: tuple(map(rename, names))),
        **dict.fromkeys(("conditions", "more"), lambda conditions: tuple(map(condition, conditions))),
    }
    return replace(step, **{key: way(getattr(step, key)) for key, way in ways.items() if key in step.__struct_fields__})

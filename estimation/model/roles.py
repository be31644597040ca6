"""The parts that a column can play in a model, other than that of a predictor."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from estimation.model.spec import Cluster, Model, Survey


@dataclass(frozen=True)
class Role:
    name: str
    column: Callable[[Model], str | None]
    assign: Callable[[Model, str], Model]
    is_exclusive: bool = True  # the column cannot be a predictor as well
    defines_the_cases: bool = True  # models can be compared only if they agree on it


def _of_survey(name: str, key: str, is_exclusive: bool) -> Role:
    return Role(
        name,
        lambda model: getattr(model.survey, key, None),
        lambda model, column: replace(model, survey=replace(model.survey or Survey(), **{key: column})),
        is_exclusive,
        defines_the_cases=False,
    )


ROLES = (
    Role("outcome", lambda model: model.outcome, lambda model, name: replace(model, outcome=name)),
    Role("weights", lambda model: model.weights, lambda model, name: replace(model, weights=name)),
    Role("trials", lambda model: model.trials, lambda model, name: replace(model, trials=name)),
    Role(
        "cluster",
        lambda model: model.cluster,
        lambda model, name: replace(model, covariance=Cluster(name)),
        is_exclusive=False,
        defines_the_cases=False,
    ),
    _of_survey("survey weight", "weights", is_exclusive=True),
    _of_survey("strata", "strata", is_exclusive=False),
    _of_survey("survey cluster", "cluster", is_exclusive=False),
    Role("matched set", lambda model: model.matched, lambda model, name: replace(model, matched=name), True, False),
    Role(
        "group",
        lambda model: model.random_intercept,
        lambda model, name: replace(model, random_intercept=name),
        defines_the_cases=False,
    ),
)


def role_columns(model: Model) -> dict[Role, str]:
    """The roles that are filled, with the outcome first."""
    return {role: name for role in ROLES if (name := role.column(model)) is not None}

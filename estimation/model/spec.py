"""What the user asks to be fitted. Terms are data; no text of the user's is ever evaluated."""

from collections.abc import Callable
from itertools import combinations
from typing import Annotated, Literal

from msgspec import Meta

from estimation.errors import InputError
from estimation.phrases import quoted
from estimation.values import Choice

MOST_COEFFICIENTS = 2000

Shape = Literal["linear", "log", "quadratic", "spline"]
Term = tuple[str, ...]  # one column, or the columns of an interaction


class Shaped(Choice, frozen=True):
    column: str
    shape: Shape = "linear"
    df: Annotated[int, Meta(ge=1, le=20)] = 3  # of a spline


class Cluster(Choice, frozen=True):
    cluster: str


class Survey(Choice, frozen=True):
    weights: str | None = None
    strata: str | None = None
    cluster: str | None = None  # nested in the strata


class ByOutcome(Choice, frozen=True):
    """Rows were sampled by their outcome, as in a case–control study."""

    prevalence: Annotated[float, Meta(gt=0, lt=1)] | None = None  # of the event, in the population


class Impute(Choice, frozen=True):
    times: Annotated[int, Meta(ge=2, le=1000)] | None = None  # None: the percentage of incomplete rows, at least 20
    auxiliary: tuple[str, ...] = ()


class Model(Choice, frozen=True):
    outcome: str
    event: str | bool | float | None = None
    terms: tuple[str | Shaped | tuple[str | Shaped, ...], ...] = ()
    categorical: dict[str, str | bool | float | None] = {}  # noqa: RUF012  (msgspec copies the default)
    weights: str | None = None
    trials: str | None = None
    method: Literal["auto", "firth"] = "auto"
    covariance: Literal["auto", "model", "robust"] | Cluster = "auto"  # robust only for trials that vary too much
    survey: Survey | None = None
    matched: str | None = None
    random_intercept: str | None = None
    sampled_by_outcome: ByOutcome | None = None
    impute: Impute | None = None
    exposure: str | None = None  # the main predictor
    randomised: bool = False  # its values were assigned at random
    select: Literal["backward"] | None = None

    @property
    def asks_robust(self) -> bool:
        return self.covariance not in ("auto", "model") or self.survey is not None

    @property
    def cluster(self) -> str | None:
        return self.covariance.cluster if isinstance(self.covariance, Cluster) else None

    @property
    def group(self) -> str | None:
        """The column of the people or sites that have several rows."""
        return self.cluster or self.random_intercept

    @property
    def can_impute(self) -> bool:
        return all(each is None for each in (self.weights, self.trials, self.matched, self.random_intercept))

    @property
    def prevalence(self) -> float | None:
        return self.sampled_by_outcome.prevalence if self.sampled_by_outcome else None


def column_of(part: str | Shaped) -> str:
    return part if isinstance(part, str) else part.column


def parts_of(term: str | Shaped | tuple[str | Shaped, ...]) -> tuple[str | Shaped, ...]:
    return term if isinstance(term, tuple) else (term,)


def expand_terms(model: Model, resolve: Callable[[str], str] = str) -> tuple[Term, ...]:
    """Every term once, each interaction with its lower-order terms, single columns first."""
    terms: dict[frozenset[str], Term] = {}
    written = [
        tuple(map(resolve, map(column_of, term))) if isinstance(term, tuple) else (resolve(column_of(term)),)
        for term in model.terms
    ]
    if all(len(columns) == 1 for columns in written):
        return tuple(dict.fromkeys(written))
    for columns in written:
        if not columns or len(set(columns)) < len(columns):
            raise InputError(
                "An interaction needs different columns. For a column times itself, use the quadratic shape."
            )
        if 2 ** len(columns) > MOST_COEFFICIENTS:
            raise InputError(
                f"An interaction of {len(columns)} columns needs more than the limit of "
                f"{MOST_COEFFICIENTS:,} coefficients."
            )
        for size in range(1, len(columns) + 1):
            for term in combinations(columns, size):
                terms.setdefault(frozenset(term), term)
    terms.update({frozenset(columns): columns for columns in reversed(written)})  # keep the user's order
    return tuple(sorted(terms.values(), key=len))


def main_of(model: Model | None) -> str | None:
    """The starred predictor, or a lone one."""
    if model is None or model.exposure:
        return model.exposure if model else None
    names = (column_of(part) for term in model.terms for part in parts_of(term))
    first = next(names, None)
    return first if all(name == first for name in names) else None


def shapes_of(model: Model, resolve: Callable[[str], str] = str) -> dict[str, Shaped]:
    """The shape of each column that has one. It holds in all of that column's terms."""
    shapes: dict[str, Shaped] = {}
    plain = {resolve(term) for term in model.terms if isinstance(term, str)}
    for part in (part for term in model.terms for part in parts_of(term) if isinstance(part, Shaped)):
        name = resolve(part.column)
        first = shapes.setdefault(name, part)
        # A quadratic or a spline holds the straight line already; a logarithm does not.
        if (first.shape, first.df) != (part.shape, part.df) or (part.shape == "log" and name in plain):
            raise InputError(f"{quoted(name)} is in the model with two shapes. Keep one of them.")
    return shapes

"""The list of a model's coefficients, and how the raw columns follow from the working ones."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

import numpy as np

from estimation.errors import InputError
from estimation.model.design.variables import Numeric, Variable
from estimation.model.spec import MOST_COEFFICIENTS, Term
from estimation.phrases import quoted
from estimation.values import Floats

INTERCEPT, SPREAD = "(Intercept)", "(SD between groups)"

Part = tuple[str, int]  # a variable, and which of its columns


@dataclass(frozen=True)
class Coefficient:
    """A column of the design: the product of its parts. The intercept has none."""

    name: str
    parts: tuple[Part, ...]

    @property
    def term(self) -> Term:
        return tuple(name for name, _ in self.parts)


class Encoding:
    def __init__(
        self,
        variables: dict[str, Variable],
        terms: tuple[Term, ...],
        has_intercept: bool = True,
        has_spread: bool = False,
    ) -> None:
        """Only a likelihood that no constant can change, such as that of matched sets, goes without an intercept.

        The spread of a random intercept comes last, as a coefficient whose column is zero. So whatever works on
        coefficients, such as a profile or a draw, takes it along.
        """
        self.has_spread = has_spread
        self.has_intercept = has_intercept
        self.variables = variables
        self.terms = terms
        sizes = {term: prod(len(variables[name].labels) for name in term) for term in terms}
        if 1 + sum(sizes.values()) > MOST_COEFFICIENTS:
            largest = max(sizes, key=sizes.__getitem__)
            raise InputError(
                f"The model needs {1 + sum(sizes.values()):,} coefficients, and the limit is "
                f"{MOST_COEFFICIENTS:,}. {quoted(' × '.join(largest))} alone takes {sizes[largest]:,}; "
                "merge some levels or leave it out."
            )
        self.coefficients = [Coefficient(INTERCEPT, ())] if has_intercept else []
        names = {INTERCEPT, SPREAD}
        for term in terms:
            # The first column varies fastest, as in R.
            for columns in product(*(range(len(variables[name].labels)) for name in reversed(term))):
                parts = tuple(zip(term, reversed(columns), strict=True))
                name = ":".join(variables[variable].labels[column] for variable, column in parts)
                if name in names:
                    raise InputError(f"Two coefficients would both be named {quoted(name)}. Rename a column.")
                names.add(name)
                self.coefficients.append(Coefficient(name, parts))
        self._places = {frozenset(each.parts): place for place, each in enumerate(self.coefficients)}
        if has_spread:
            self.coefficients.append(Coefficient(SPREAD, ()))

    def __len__(self) -> int:
        return len(self.coefficients)

    def place(self, parts: tuple[Part, ...]) -> int:
        """Every subset of a coefficient's parts is a coefficient too, as lower-order terms are always in."""
        return self._places[frozenset(parts)]

    @cached_property
    def reach(self) -> Floats:
        """An upper bound on the size of each working column."""
        return np.array([prod(self._reach(part) for part in each.parts) for each in self.coefficients], float)

    def raw_from_working(self) -> Floats:
        """The upper triangular M for which the raw design is the working design times M."""
        matrix = np.eye(len(self))
        for place, coefficient in enumerate(self.coefficients[: len(self) - self.has_spread]):
            for pieces in product(*(self._expansion(part) for part in coefficient.parts)):
                parts = tuple(part for part, _ in pieces if part)
                if parts or self.has_intercept:
                    matrix[self.place(parts), place] = prod(factor for _, factor in pieces)
        return matrix

    def _reach(self, part: Part) -> float:
        variable = self.variables[part[0]]
        return float(variable.reach[part[1]]) if isinstance(variable, Numeric) else 1.0

    def _expansion(self, part: Part) -> list[tuple[Part | None, float]]:
        variable = self.variables[part[0]]
        if not isinstance(variable, Numeric):
            return [(part, 1.0)]
        pieces = variable.raw_from_working(part[1]).items()
        return [(None if column is None else (part[0], column), factor) for column, factor in pieces]

"""What each incomplete column is imputed from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from estimation.errors import InputError
from estimation.model.design.encoding import Encoding, Part
from estimation.model.design.variables import Factor, Numeric, Values, Variable, is_two_valued
from estimation.model.sample.groups import close_codes
from estimation.model.spec import Term
from estimation.phrases import quoted
from estimation.values import Flags, Floats, Indices

OUTCOME = "\0outcome"  # a name that no column has
_MOST_PARAMETERS = 1500
_FEWEST_DONORS_OF_A_CELL, _BANDS_OF_A_PARTNER = 15, 4
_MOST_DUMMIES, _ROWS_FOR_A_DUMMY = 60, 15


@dataclass(frozen=True, eq=False)
class Inputs:
    """All that the imputations depend on. The order of terms, the references and the event are no part of it."""

    variables: dict[str, Variable]  # the predictors and auxiliary columns, in the table's order
    values: Mapping[str, Values]  # with any seen value in the gaps
    gaps: dict[str, Indices]
    interactions: tuple[Term, ...]
    outcome: Flags
    weights: Floats | None
    groupings: Sequence[Indices]  # strata and clusters


@dataclass(frozen=True, eq=False)
class Equation:
    name: str
    gaps: Indices
    seen: Indices
    uses: Indices  # rows of the working matrix; for a number, its own comes last
    holds: Indices  # those that change with it
    levels: Indices | None  # a row that has each level, the commonest first; None for a number
    indicators: Floats
    pools: tuple[tuple[Indices, Indices], ...]  # rows that may give, and the places of the gaps that they may fill


class Equations:
    """Every column has the model's other terms, the outcome, the design and the auxiliary columns as predictors.

    For a column in an interaction to keep it, the outcome must be multiplied by that column's partners.
    """

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        variables = {name: _canonical(each, inputs.values[name]) for name, each in inputs.variables.items()}
        variables[OUTCOME] = Factor(OUTCOME, ("0", "1"), 0)
        partners = {
            tuple(each for each in term if each != name)
            for term in inputs.interactions
            for name in term
            if name in inputs.gaps
        }
        order = list(variables)
        products = sorted(
            ((*term, OUTCOME) for term in partners), key=lambda term: [order.index(name) for name in term]
        )
        terms = (*((name,) for name in variables), *inputs.interactions, *products)
        self.parts: list[tuple[Part, ...]] = [each.parts for each in Encoding(variables, terms).coefficients]
        values = {**inputs.values, OUTCOME: inputs.outcome}
        self.working = {name: _working(each, values[name]) for name, each in variables.items()}
        # Rows of the matrix past the shared ones serve one column alone.
        fixed, owners = _of_design(inputs), dict[int, str]()
        for name in inputs.gaps:
            self.parts.append(((name, len(self.working[name]) - 1),))
            owners[len(self.parts) - 1] = name
        responses = {name: place for place, name in owners.items()}
        for name in inputs.gaps:
            for row in _group_means(inputs, name, self.working[name][: max(len(self.working[name]) - 1, 1)]):
                owners[len(self.parts) + len(fixed)] = name
                fixed.append(row)
        self.fixed = np.array(fixed).reshape(len(fixed), len(inputs.outcome))
        self.each = [self._equation(variables[name], owners, responses[name]) for name in inputs.gaps]

    def columns(self, places: Sequence[int] | Indices, sources: Mapping[str, Indices], rows: Indices | slice) -> Floats:
        """These rows of the working matrix. `sources` names the row whose value each incomplete column has."""

        def part(name: str, column: int) -> Floats:
            return self.working[name][column, sources[name][rows] if name in sources else rows]

        ones = np.ones(len(self.inputs.outcome[rows]))
        return np.array([reduce(np.multiply, (part(*each) for each in self.parts[place]), ones) for place in places])

    def _equation(self, variable: Variable, owners: dict[int, str], response: int) -> Equation:
        name, inputs = variable.name, self.inputs
        gaps, values = inputs.gaps[name], inputs.values[name]
        seen = np.delete(np.arange(len(values)), gaps)
        holds = [place for place, parts in enumerate(self.parts) if name in dict(parts)]
        width = len(self.parts) + len(self.fixed)
        uses = [place for place in range(width) if place not in holds and owners.get(place, name) == name]
        if isinstance(variable, Numeric) and not is_two_valued(variable, values):
            pools = _pools(_kinds_of_donor(inputs, variable), seen, gaps)
            return Equation(name, gaps, seen, np.array([*uses, response]), np.array(holds), None, np.zeros(0), pools)
        _, firsts, codes, counts = np.unique(values[seen], return_index=True, return_inverse=True, return_counts=True)
        if (len(counts) - 1) * len(uses) > _MOST_PARAMETERS:
            raise InputError(
                f"{quoted(name)} has {len(counts):,} levels, too many to impute from so many other columns. On the "
                "Data tab, group its rare levels or make missing a level of it."
            )
        order = np.argsort(-counts, kind="stable")
        indicators = np.equal.outer(order[1:], codes).astype(float)
        return Equation(name, gaps, seen, np.array(uses), np.array(holds), seen[firsts[order]], indicators, ())


def _canonical(variable: Variable, values: Values) -> Variable:
    return replace(variable, reference=int(np.bincount(values).argmax())) if isinstance(variable, Factor) else variable


def _working(variable: Variable, values: Values) -> Floats:
    """The working columns, and last the value that is to be predicted, or whose mean is to be watched."""
    if isinstance(variable, Factor):
        return np.vstack([variable.working(values), values == variable.reference])
    straight = variable if variable.shape == "log" else replace(variable, shape="linear")
    return np.vstack([variable.working(values), straight.working(values)])


def needs_own_outcome(inputs: Inputs, variable: Numeric) -> bool:
    return variable.shape not in ("linear", "log") or any(variable.name in term for term in inputs.interactions)


def _kinds_of_donor(inputs: Inputs, variable: Numeric) -> list[Indices]:
    """Ways to divide the donors, the finest first.

    A curve or an interaction means that such cells differ in more than their mean, which only their own donors keep.
    """
    partners = dict.fromkeys(name for term in inputs.interactions if variable.name in term for name in term)
    if not needs_own_outcome(inputs, variable):
        return []
    cells = [inputs.outcome.astype(np.intp)]
    for name in (name for name in partners if name not in inputs.gaps):
        own, values = inputs.variables[name], inputs.values[name]
        if not isinstance(own, Factor) and not is_two_valued(own, values):
            values = np.searchsorted(np.quantile(values, np.linspace(0, 1, _BANDS_OF_A_PARTNER + 1)[1:-1]), values)
        codes = close_codes(values)
        cells.insert(0, close_codes(cells[0] * (codes.max() + 1) + codes))
    return cells


def _pools(ways: list[Indices], seen: Indices, gaps: Indices) -> tuple[tuple[Indices, Indices], ...]:
    for cells in ways:
        pools = tuple(
            (seen[cells[seen] == cell], np.flatnonzero(cells[gaps] == cell)) for cell in np.unique(cells[gaps])
        )
        if min(len(donors) for donors, _ in pools) >= _FEWEST_DONORS_OF_A_CELL:
            return pools
    return ((seen, np.arange(len(gaps))),)


def has_dummies(groups: Indices) -> bool:
    return bool(groups.max() < min(_MOST_DUMMIES, len(groups) // _ROWS_FOR_A_DUMMY))


def _of_design(inputs: Inputs) -> list[Floats]:
    rows: list[Floats] = [] if inputs.weights is None else [np.log(inputs.weights), inputs.weights - 1]
    for groups in inputs.groupings:
        if has_dummies(groups):
            rows += list(np.equal.outer(np.arange(1, groups.max() + 1), groups).astype(float))
        else:
            rows.append(_mean_of_the_others(inputs.outcome - inputs.outcome.mean(), np.ones(len(groups)), groups))
    return rows


def _group_means(inputs: Inputs, name: str, columns: Floats) -> list[Floats]:
    """Groups that are too many for a coefficient each lend the mean of what was seen in their other rows."""
    is_seen = np.ones(len(inputs.outcome))
    is_seen[inputs.gaps[name]] = 0
    return [
        _mean_of_the_others((column - np.average(column, weights=is_seen)) * is_seen, is_seen, groups)
        for groups in inputs.groupings
        if not has_dummies(groups)
        for column in columns
    ]


def _mean_of_the_others(centred: Floats, counts: Floats, groups: Indices) -> Floats:
    others = np.bincount(groups, counts)[groups] - counts
    return np.asarray((np.bincount(groups, centred)[groups] - centred) / np.maximum(others, 1))

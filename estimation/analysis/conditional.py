"""A coefficient of a predictor in an interaction, at each level or quartile of its partners."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from estimation.model.design.encoding import Coefficient
from estimation.model.design.variables import Factor, Numeric
from estimation.model.estimates import Estimates
from estimation.values import Floats

_MOST_SETTINGS = 12  # past this, several partners are varied one at a time

Setting = tuple[tuple[str, float], ...]  # each partner with its value; a factor's is the code of its level


@dataclass(frozen=True, eq=False)
class Conditional:
    place: int  # of the coefficient
    at: Setting
    combination: Floats  # on the fitted columns


def partners_of(fit: Estimates, coefficient: Coefficient) -> tuple[str, ...]:
    own = set(coefficient.term)
    above = (term for term in fit.terms if len(term) > len(own) > 0 and own < set(term))
    return tuple(dict.fromkeys(name for term in above for name in term if name not in own))


def base_setting(fit: Estimates, coefficient: Coefficient) -> Setting:
    """Where the coefficient itself holds: where its partners' columns are all zero."""

    def base(name: str) -> float:
        variable = fit.variables[name]
        if isinstance(variable, Factor):
            return variable.reference
        return variable.knots[0] if variable.knots else 1.0 if variable.shape == "log" else 0.0

    return tuple((name, base(name)) for name in partners_of(fit, coefficient))


def conditionals(fit: Estimates) -> tuple[Conditional, ...]:
    """Those that the data can estimate. Half of a quadratic has none, as it means nothing alone."""
    found = []
    values = {name: fit.outline.landmarks(name) for term in fit.terms if len(term) > 1 for name in term}
    for place, coefficient in enumerate(fit.coefficients if values else ()):
        partners, own = partners_of(fit, coefficient), [fit.variables[name] for name in coefficient.term]
        if not partners or any(isinstance(each, Numeric) and each.shape == "quadratic" for each in own):
            continue
        settings = list(_settings(fit, {name: values[name] for name in partners}))
        rows, estimable = fit.on_fitted_columns(np.array([row_at(fit, coefficient, at) for at in settings]))
        found += [Conditional(place, settings[at], rows[at]) for at in np.flatnonzero(estimable)]
    return tuple(found)


def _settings(fit: Estimates, values: dict[str, list[float]]) -> Iterator[Setting]:
    if len(values) == 1 or prod(map(len, values.values())) <= _MOST_SETTINGS:
        return (tuple(zip(values, each, strict=True)) for each in product(*values.values()))
    usual = {name: min(each, key=lambda value: abs(value - fit.outline.typical[name])) for name, each in values.items()}
    return iter(dict.fromkeys(tuple((usual | {name: value}).items()) for name in values for value in values[name]))


def row_at(fit: Estimates, coefficient: Coefficient, at: Setting) -> Floats:
    """The change in every working column for one raw unit of the coefficient's own."""
    encoding, variables = fit.encoding, fit.variables
    unit = prod(
        1 / each.scale
        for name in coefficient.term
        if isinstance(each := variables[name], Numeric) and each.shape != "spline"
    )
    columns = {name: variables[name].working(np.array([value]))[:, 0] for name, value in at}
    row = np.zeros(len(encoding))
    for term in encoding.terms:
        if set(coefficient.term) <= set(term):
            others = [name for name in term if name not in coefficient.term]
            for chosen in product(*(np.flatnonzero(columns[name]).tolist() for name in others)):
                parts = tuple(zip(others, chosen, strict=True))
                row[encoding.place((*coefficient.parts, *parts))] = unit * prod(columns[n][c] for n, c in parts)
    return row

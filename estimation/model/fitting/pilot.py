"""A weighted subset of a large sample, whose fit puts the solver next to the answer."""

import numpy as np

from estimation.model.design.variables import Factor, Numeric, Values
from estimation.model.fitting.likelihood import Likelihood
from estimation.values import Flags, Indices

_SHARE = 32
_ROWS_PER_COEFFICIENT = 30
_FEWEST_ROWS = 6000
_WILD_REACH = 50  # in typical distances from the middle; a normal column reaches about 8
_THIN_CELL = 3  # a cell with fewer rows than this in the subset joins it whole


def draw_pilot(likelihood: Likelihood) -> Likelihood | None:
    """Events and non-events spread evenly over the file, and every row of a rare level. None if not worth it."""
    design, y = likelihood.design, likelihood.y
    size = max(design.rows // _SHARE, _ROWS_PER_COEFFICIENT * design.width, _FEWEST_ROWS)
    if design.rows < 4 * size:
        return None
    # The seed is fixed so that a fit is repeatable; chance only guards against files that repeat in cycles.
    rng = np.random.default_rng(0)
    chosen, multipliers = [], []
    for members in (np.flatnonzero(y), np.flatnonzero(~y)):
        count = min(len(members), size // 2)
        edges = np.linspace(0, len(members), count + 1).astype(np.intp)
        chosen.append(members[rng.integers(edges[:-1], edges[1:])])
        multipliers.append(np.diff(edges).astype(float))
    rows, multiplier = np.concatenate(chosen), np.concatenate(multipliers)

    rare = _rare_rows(likelihood, rows)
    if rare is not None:
        common, extra = ~rare[rows], np.flatnonzero(rare)
        rows, multiplier = np.r_[rows[common], extra], np.r_[multiplier[common], np.ones(len(extra))]
    return likelihood.take(rows, multiplier) if 2 * len(rows) < design.rows else None


def _rare_rows(likelihood: Likelihood, chosen: Indices) -> Flags | None:
    """The rows of each cell, by outcome, that the subset all but missed; and those far out in a tail."""
    design, y = likelihood.design, likelihood.y
    encoding = design.encoding

    def cells(names: list[str], rows: Indices | slice) -> tuple[Values, int]:
        codes, count = y[rows].astype(np.intp), 2
        for name in names:
            variable, values = encoding.variables[name], design.values[name][rows]
            codes += count * (values if isinstance(variable, Factor) else values != variable.centre)
            count *= len(variable.levels) if isinstance(variable, Factor) else 2
        return codes, count

    def is_grouping(name: str) -> bool:
        variable = encoding.variables[name]
        return isinstance(variable, Factor) or np.mean(design.values[name][chosen[::16]] == variable.centre) > 0.5

    rare = None
    groupings = set(filter(is_grouping, encoding.variables))
    for term in encoding.terms:
        if groupings.issuperset(term):
            codes, count = cells(list(term), chosen)
            thin = np.bincount(codes, minlength=count) < _THIN_CELL
            if thin.any():
                rows = thin[cells(list(term), slice(None))[0]]
                rare = rows if rare is None else rare | rows
    for name, variable in encoding.variables.items():
        # A few wild values can outweigh all the other rows.
        if isinstance(variable, Numeric) and variable.reach[0] > _WILD_REACH:
            values = design.values[name]
            low, high = np.sort(values[chosen])[[_THIN_CELL, -1 - _THIN_CELL]]
            rows = (values < low) | (values > high)
            rare = rows if rare is None else rare | rows
    return rare

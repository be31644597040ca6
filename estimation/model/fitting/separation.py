"""Deciding whether the predictors separate the outcomes, so that maximum likelihood has no finite answer.

The data are separated when some direction d ≠ 0 has s x·d ≥ 0 in every row, where s is +1 for an event and
−1 otherwise.
"""

from dataclasses import dataclass

import numpy as np

from estimation.data.table import spell_number
from estimation.errors import InputError
from estimation.model.design.matrix import Basis
from estimation.model.design.variables import Factor, Numeric, Values
from estimation.model.fitting.likelihood import Likelihood, add_up
from estimation.model.fitting.rank import is_well_conditioned
from estimation.model.fitting.solver import Stopping, maximise
from estimation.model.spec import Term
from estimation.phrases import listed, quoted
from estimation.progress import report
from estimation.values import Flags, Floats, Indices

# Rows have length 1 and directions at most 1 in each coordinate, so margins this small are rounding.
_TIE = 1e-9
_MOST_TERMS_TO_NARROW = 40


@dataclass(frozen=True)
class PureCells:
    """Levels, or combinations of levels, in which every row has the same outcome."""

    term: Term
    cells: tuple[tuple[str, ...], ...]
    is_event: bool

    def __str__(self) -> str:
        cells = [
            " with ".join(f"{n} = {level}" for n, level in zip(self.term, cell, strict=True)) for cell in self.cells
        ]
        return f"the event {_how_often(self.is_event)} occurs for {listed(cells)}"


@dataclass(frozen=True)
class Threshold:
    """Every row above `above` has one outcome, and every row below `below` has the other."""

    name: str
    below: float | None
    above: float | None
    events_above: bool

    def __str__(self) -> str:
        sides = [("above", self.above, self.events_above), ("below", self.below, not self.events_above)]
        return "the event " + " and ".join(
            f"{_how_often(is_event)} occurs when {self.name} is {side} {spell_number(value)}"
            for side, value, is_event in sides
            if value is not None
        )


@dataclass(frozen=True)
class Combination:
    terms: tuple[Term, ...]

    def __str__(self) -> str:
        names = listed([quoted(" × ".join(term)) for term in self.terms], most=12)
        verb = "together predict" if len(self.terms) > 1 else "predicts"
        return f"{names} {verb} the outcome without error in some or all rows"


Separation = tuple[PureCells | Threshold | Combination, ...]


def describe(separation: Separation) -> str:
    return "; ".join(map(str, separation)) + "."


def _how_often(is_event: bool) -> str:
    return "always" if is_event else "never"


def proves_overlap(steps: Floats, inverses: Floats, reach: Floats, observations: float) -> Flags:
    """Whether each Newton step is short enough to prove that its data are not separated.

    With q the fitted chance of the outcome not seen, the weights q − q(1 − q) s x·step make the rows s x sum
    to zero. They are all positive if no |x·step| reaches 1, and then no direction separates (Stiemke's lemma).
    """
    score_error = 4 * np.finfo(float).eps * observations * reach
    doubt = np.abs(steps) + np.matvec(np.abs(inverses), score_error)
    return np.asarray(np.vecdot(doubt, reach) < 0.5)


def is_separated(likelihood: Likelihood) -> bool:
    terms = likelihood.design.encoding.terms
    return any(_separates_alone(likelihood, term) for term in terms) or _Program(likelihood).separates(list(terms))


def find_separation(likelihood: Likelihood, pilot: Likelihood | None = None) -> Separation:
    """What separates the outcomes; empty if nothing does."""
    report("Checking for separation")
    encoding = likelihood.design.encoding
    causes: list[PureCells | Threshold | Combination] = []
    blamed: list[set[str]] = []
    for term in encoding.terms:
        if not any(names <= set(term) for names in blamed) and (found := _separates_alone(likelihood, term)):
            causes += found
            blamed.append(set(term))
    others = [term for term in encoding.terms if not any(names <= set(term) for names in blamed)]
    if not others or (causes and likelihood.design.basis.mixing is not None):
        return tuple(causes)
    # Rows that overlap in a subset overlap in the whole, and a quick fit can show that they do.
    if causes and _fit_proves_overlap(pilot or likelihood, others):
        return tuple(causes)
    program = _Program(likelihood)
    if program.separates(others):
        # Mixed columns no longer belong to one term each.
        if len(others) <= _MOST_TERMS_TO_NARROW and likelihood.design.basis.mixing is None:
            others = program.narrow(others)
        causes.append(Combination(tuple(others)))
    return tuple(causes)


def _fit_proves_overlap(likelihood: Likelihood, terms: list[Term]) -> bool:
    design, allowed = likelihood.design, {(), *terms}
    kept = [place for place in design.basis.kept if design.encoding.coefficients[place].term in allowed]
    part = likelihood.on(Basis(np.array(kept)))
    gram = part.gram()
    if not is_well_conditioned(gram):
        return False
    stopping = Stopping(1e-8, most_steps=14, with_curvature=True)
    found = maximise(part, np.zeros((1, len(kept))), np.linalg.inv(gram / 4), stopping)
    return bool(
        (found.converged & proves_overlap(found.steps, found.inverses, part.design.reach, part.observations))[0]
    )


def _separates_alone(likelihood: Likelihood, term: Term) -> list[PureCells | Threshold]:
    design, y = likelihood.design, likelihood.y
    variables = [design.encoding.variables[name] for name in term]
    factors = [each for each in variables if isinstance(each, Factor)]
    if len(factors) == len(term):
        shape = tuple(len(factor.levels) for factor in factors)
        cells = np.ravel_multi_index([design.values[name] for name in term], shape)
        seen = np.bincount(2 * cells + y, minlength=2 * int(np.prod(shape))).reshape(*shape, 2) > 0
        found: list[PureCells | Threshold] = []
        for is_event in (False, True):
            pure = np.argwhere(seen[..., int(is_event)] & ~seen.all(axis=-1))
            levels = tuple(tuple(each.levels[c] for each, c in zip(factors, cell, strict=True)) for cell in pure)
            found += [PureCells(term, levels, is_event)] if levels else []
        return found
    if len(term) == 1 and isinstance(variables[0], Numeric):
        return _threshold(variables[0], design.values[term[0]], y)
    return []


def _threshold(variable: Numeric, values: Values, y: Flags) -> list[PureCells | Threshold]:
    def overlap(rows: slice, events_above: bool) -> tuple[float, float]:
        upper = y[rows] == events_above
        return float(values[rows][~upper].max(initial=-np.inf)), float(values[rows][upper].min(initial=np.inf))

    for events_above in (True, False):
        # A few rows nearly always overlap, which spares a look at the rest.
        for rows in (slice(None, None, len(values) // 1000 + 1), slice(None)):
            top, bottom = overlap(rows, events_above)
            if top > bottom:
                break
        else:
            below, above = bottom if bottom > values.min() else None, top if top < values.max() else None
            return [] if below is above is None else [Threshold(variable.name, below, above, events_above)]
    return []


class _Program:
    """Maximise the sum of the margins with none negative, adding rows to the program as they are violated."""

    def __init__(self, likelihood: Likelihood) -> None:
        self._design = design = likelihood.design
        identity = np.eye(design.width)[None]
        lengths = np.concatenate(list(design.map(lambda block, _: np.sqrt(block.quadratic_forms(identity)[0]))))
        self._factors = np.where(likelihood.y, 1, -1) / lengths
        self._total = add_up(design.map(lambda block, rows: (block.sums(self._factors[None, rows])[0],)))[0]
        self._batch = 200 + 4 * design.width
        self._rows = np.arange(0, design.rows, design.rows // self._batch + 1)
        self._terms = [design.encoding.coefficients[place].term for place in design.basis.kept]

    def separates(self, terms: list[Term]) -> bool:
        from scipy.optimize import linprog  # slow to import, and most fits prove overlap without it

        allowed = {(), *terms}
        free = np.array([term in allowed for term in self._terms])
        while True:
            constraints = self._design.block(self._rows).matrix()[:, free] * self._factors[self._rows, None]
            answer = linprog(
                -self._total[free],
                A_ub=-1e3 * constraints,  # scaled, as the solver drops entries below 1e-9
                b_ub=np.zeros(len(constraints)),
                bounds=(-1, 1),
                options={"presolve": False},
            )
            if answer.x is None:
                raise InputError("It could not be decided whether the predictors separate the outcomes.")
            # A direction that separates can be stretched until it touches the bounds.
            if np.abs(answer.x).max() < 0.5:
                return False
            direction = np.zeros(len(free))
            direction[free] = answer.x
            margins = self._design.times(direction) * self._factors
            margins[self._rows] = np.maximum(margins[self._rows], 0)
            violated = np.flatnonzero(margins < -_TIE)
            if not len(violated):
                return bool(margins.max() > _TIE)
            self._rows = np.union1d(self._rows, self._choose(violated, margins[violated]))

    def narrow(self, terms: list[Term]) -> list[Term]:
        """A set of the terms that separates, and from which none can be spared."""
        for term in reversed(terms):
            fewer = [other for other in terms if other != term]
            # An interaction is only meaningful with its lower-order terms.
            if fewer and not any(set(term) < set(other) for other in fewer) and self.separates(fewer):
                terms = fewer
        return terms

    def _choose(self, violated: Indices, margins: Floats) -> Indices:
        """The worst rows, and a spread of the others in case the worst are all alike."""
        half = self._batch // 2
        if len(violated) <= half:
            return violated
        return np.concatenate([violated[np.argpartition(margins, half)[:half]], violated[:: len(violated) // half]])

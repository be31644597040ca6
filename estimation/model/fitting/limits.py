"""Levels in which every row has the same outcome, and where maximum likelihood goes for them.

The coefficient of such a level runs to infinity, which fits its rows exactly. All else is then estimated from
the other rows.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from estimation.data.table import spell_number
from estimation.model.design.encoding import Encoding
from estimation.model.design.variables import Factor, Variable, is_two_valued
from estimation.model.fitting.separation import PureCells, Separation, Threshold
from estimation.model.sample.predictors import outcomes_seen
from estimation.model.sample.sample import Sample
from estimation.phrases import counted
from estimation.values import Flags, Floats

# Log-odds this large stand in for infinity: the chance that they leave is far below any rounding error.
FAR = 100.0
_ROUNDING = 1e-7


@dataclass(frozen=True)
class PureLevel:
    variable: Variable
    value: float  # of a factor, the code
    is_event: bool
    observations: int
    relation: str = "="  # or “above” or “below”, for a stretch of a number

    @property
    def level(self) -> str:
        if isinstance(self.variable, Factor):
            return self.variable.levels[int(self.value)]
        return spell_number(self.value)

    @property
    def events(self) -> int:
        return self.observations if self.is_event else 0

    def __str__(self) -> str:
        rows = f"{self.variable.name} {self.relation} {self.level}"
        return f"{rows} has {counted(self.events, 'event')} in {self.observations:,}"

    def direction(self, encoding: Encoding) -> Floats:
        """Coefficients of the working columns that move this level's log-odds by 1 toward its outcome, and no other."""
        variable, direction, intercept = self.variable, np.zeros(len(encoding)), encoding.place(())
        places = [encoding.place(((variable.name, column),)) for column in range(len(variable.labels))]
        if not isinstance(variable, Factor):
            own, other = variable.working(np.array([self.value, sum(variable.extent) - self.value])).T
            direction[places] = (own - other) / np.sum((own - other) ** 2)
            direction[intercept] = -direction[places] @ other
        elif self.value == variable.reference:
            direction[intercept], direction[places] = 1, -1
        else:
            direction[places[variable.compared.index(int(self.value))]] = 1
        return direction if self.is_event else -direction


@dataclass(frozen=True, eq=False)
class Limits:
    levels: tuple[PureLevel, ...]
    directions: Floats  # one a level, on the fitted columns
    reach: float  # how far the estimates stand along each

    @cached_property
    def offset(self) -> Floats:
        """The part of the estimates that stands for infinity."""
        return np.asarray(self.reach * self.directions.sum(axis=0))

    def as_separation(self) -> Separation:
        cells: dict[tuple[str, bool], list[tuple[str, ...]]] = {}
        for each in self.levels:
            cells.setdefault((each.variable.name, each.is_event), []).append((each.level,))
        return tuple(PureCells((name,), tuple(own), is_event) for (name, is_event), own in cells.items())

    def pulls(self, combinations: Floats) -> Floats:
        """How fast each combination of the coefficients moves along each direction."""
        pulls = combinations @ self.directions.T
        sizes = np.abs(combinations).max(axis=-1, keepdims=True)
        return np.where(np.abs(pulls) > _ROUNDING * sizes, pulls, 0)

    def ends(self, combinations: Floats) -> Floats:
        """0 for a combination that stays finite, ±∞ for one that does not, and NaN for one that is pulled both ways."""
        pulls = self.pulls(combinations)
        up, down = (pulls > 0).any(axis=-1), (pulls < 0).any(axis=-1)
        return np.select([up & down, up, down], [np.nan, np.inf, -np.inf], 0.0)


def pure_levels(sample: Sample) -> tuple[PureLevel, ...]:
    """Those of the predictors that are in no interaction. None at all if one of them calls for Firth's method."""
    found = _all_pure_levels(sample)
    has_no_firth = sample.is_weighted or sample.groups is not None or sample.survey is not None
    is_telling = not has_no_firth and any(is_pair and _expected_lacking(each, sample) >= 1 for each, is_pair in found)
    return () if is_telling else tuple(each for each, _ in found)


def outweighed_levels(sample: Sample) -> tuple[PureLevel, ...]:
    """Those so small that the half event which Firth's method adds is more than they would be expected to hold."""
    return tuple(each for each, _ in _all_pure_levels(sample) if _expected_lacking(each, sample) < 0.5)


def contradicted_stretches(
    sample: Sample, separation: Separation, slopes: Mapping[str, float]
) -> tuple[PureLevel, ...]:
    """Stretches of a number with one outcome only, where the penalty has turned its slope toward the other outcome."""
    found = []
    for each in separation:
        if isinstance(each, Threshold) and slopes.get(each.name, 0) * (1 if each.events_above else -1) < 0:
            values, variable = sample.values[each.name], sample.variables[each.name]
            if isinstance(variable, Factor) or is_two_valued(variable, values):
                continue  # its levels are judged by their size
            end, relation = (each.below, "below") if each.above is None else (each.above, "above")
            assert end is not None
            rows = values > end if relation == "above" else values < end
            size = rows.sum() if sample.counts is None else sample.counts[rows].sum()
            found.append(PureLevel(variable, end, bool(sample.y[rows][0]), int(size), relation))
    return tuple(found)


def _all_pure_levels(sample: Sample) -> list[tuple[PureLevel, bool]]:
    """Each with whether its predictor has just two values."""
    interacting = {name for term in sample.terms if len(term) > 1 for name in term}
    found: list[tuple[PureLevel, bool]] = []
    for name, *_ in sample.terms:
        variable, values = sample.variables[name], sample.values[name]
        if name in interacting or not (isinstance(variable, Factor) or is_two_valued(variable, values)):
            continue
        if isinstance(variable, Factor):
            codes, stands_for = values, np.arange(float(len(variable.levels)))
        else:
            codes, stands_for = values == variable.extent[1], np.array(variable.extent)
        seen = outcomes_seen(codes, len(stands_for), sample.y)
        if not len(pure := np.flatnonzero(seen[:, 0] != seen[:, 1])):
            continue
        sizes = np.bincount(codes, sample.counts, len(stands_for))
        own = [PureLevel(variable, float(stands_for[at]), bool(seen[at, 1]), int(sizes[at])) for at in pure]
        found += [(each, bool(np.count_nonzero(sizes) == 2)) for each in own]
    return found


def rows_in(sample: Sample, levels: tuple[PureLevel, ...]) -> Flags:
    rows = np.zeros(len(sample.y), dtype=bool)
    for name in {each.variable.name for each in levels}:
        rows |= np.isin(sample.values[name], [each.value for each in levels if each.variable.name == name])
    return rows


def _expected_lacking(level: PureLevel, sample: Sample) -> float:
    """How often the outcome that the level lacks would occur in it, at the overall rate."""
    lacking = sample.observations - sample.events if level.is_event else sample.events
    return level.observations * lacking / sample.observations

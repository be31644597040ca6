"""Plain names for the outcome and the coefficients, and the odds ratio that each coefficient stands for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import log, prod

import numpy as np

from estimation.analysis.coefficients import Coefficients
from estimation.data.table import find_name
from estimation.model.encoding import Coefficient, Part
from estimation.model.fit import Fit
from estimation.model.sample import Sample
from estimation.model.variables import Factor, Numeric
from estimation.report.numbers import ratio, ratio_decimals, short, span
from estimation.report.table import Cell, compound
from estimation.values import Interval

Units = Mapping[str, float]


@dataclass(frozen=True)
class OddsRatio:
    estimate: float
    interval: Interval

    def texts(self) -> tuple[str, str]:
        decimals = ratio_decimals(self.estimate, *self.interval)
        return ratio(self.estimate, decimals), span(*(ratio(end, decimals) for end in self.interval))

    def cell(self) -> Cell:
        return compound(str(self), odds_ratio=self.estimate, low=self.interval[0], high=self.interval[1])

    def __str__(self) -> str:
        estimate, interval = self.texts()
        return f"{estimate} ({interval})" if interval else estimate


@dataclass(frozen=True)
class Effect:
    """A row of a table or a forest plot. A reference level has no odds ratio."""

    label: str
    odds_ratio: OddsRatio | None
    p: float = np.nan

    def cell(self) -> Cell:
        return self.odds_ratio.cell() if self.odds_ratio else Cell()


def event_phrase(sample: Sample) -> str:
    if sample.event is None:
        return f"{sample.outcome} out of {sample.model.trials}"
    return f"{sample.outcome} = {sample.event}"


def chance_phrase(sample: Sample) -> str:
    return f"chance {'of' if sample.event is None else 'that'} {event_phrase(sample)}"


def title_of(sample: Sample, name: str) -> str:
    return sample.table.column(name).label or name


def unit_of(variable: Numeric, per: Units) -> float:
    """The rise that an odds ratio is for: an amount, or under a logarithm a multiple."""
    place = find_name(variable.name, list(per))
    unit = None if place is None else list(per.values())[place]
    return (unit if unit and unit != 1 else 2) if variable.shape == "log" else unit or 1


def _part_label(sample: Sample, part: Part, per: Units | None) -> str:
    variable, column = sample.variables[part[0]], part[1]
    title = title_of(sample, variable.name)
    if isinstance(variable, Factor):
        return f"{title}: {variable.levels[variable.compared[column]]} vs {variable.levels[variable.reference]}"
    unit = unit_of(variable, per or {})
    match variable.shape:
        case "linear":
            return title if unit == 1 else f"{title} (odds ratio per {short(unit)})"
        case "log":
            rise = "doubling" if unit == 2 else f"{short(unit)}-fold rise"
            return f"log {title}" if per is None else f"log {title} (odds ratio per {rise})"
        case "quadratic":
            return f"{title} squared" if column else title
        case "spline":
            return f"{title}: {short(variable.knots[column + 1])} vs {short(variable.knots[0])}"


def coefficient_label(sample: Sample, coefficient: Coefficient, per: Units | None = None) -> str:
    """With `per`, the label also says what the odds ratio is for."""
    return " × ".join(_part_label(sample, part, per) for part in coefficient.parts) or "Intercept"


def coefficient_labels(fit: Fit) -> dict[str, str]:
    return {each.name: coefficient_label(fit.sample, each) for each in fit.coefficients}


def odds_ratio(found: Coefficients, place: int, per: Units) -> OddsRatio | None:
    """None where it means nothing alone: the intercept, half of a quadratic, or a comparison that the data lack."""
    fit = found.fit
    numbers = [
        variable
        for name in fit.coefficients[place].term
        if isinstance(variable := fit.sample.variables[name], Numeric) and variable.shape != "spline"
    ]
    if not place or fit.entangled[place] or any(each.shape == "quadratic" for each in numbers):
        return None
    rise = prod(log(unit_of(each, per)) if each.shape == "log" else unit_of(each, per) for each in numbers)
    with np.errstate(over="ignore"):
        estimate, *ends = np.exp(rise * np.array([fit.estimates[place], *found.intervals[place]])).tolist()
    return OddsRatio(estimate, (ends[0], ends[1]) if rise > 0 else (ends[1], ends[0]))


def effects(found: Coefficients, per: Units, with_references: bool = False) -> Iterator[Effect]:
    sample, previous = found.fit.sample, None
    for place, coefficient in enumerate(found.fit.coefficients):
        if with_references and len(coefficient.term) == 1 and coefficient.term != previous:
            variable = sample.variables[coefficient.term[0]]
            if isinstance(variable, Factor):
                yield Effect(f"{title_of(sample, variable.name)}: {variable.levels[variable.reference]}", None)
        previous = coefficient.term
        if value := odds_ratio(found, place, per):
            yield Effect(coefficient_label(sample, coefficient, per), value, float(found.p[place]))

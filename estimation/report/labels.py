"""Plain names for the outcome and the coefficients, and the odds ratio that each coefficient stands for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress
from math import log, prod

import numpy as np

from estimation.analysis.coefficients import Coefficients
from estimation.analysis.conditional import Setting, base_setting
from estimation.data.table import find_name
from estimation.model.design.encoding import Coefficient, Part
from estimation.model.design.variables import Factor, Numeric
from estimation.model.estimates import Estimates
from estimation.model.fitting.limits import PureLevel
from estimation.model.sample.outline import Outline
from estimation.phrases import counted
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
        low, high = (ratio(end, decimals) for end in self.interval)
        return ratio(self.estimate, decimals), span(low, high)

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
    coefficient: str = ""  # the name of the one that it comes from

    def cell(self) -> Cell:
        return self.odds_ratio.cell() if self.odds_ratio else Cell()


def event_phrase(sample: Outline) -> str:
    if sample.event is None:
        return f"{sample.outcome} out of {sample.trials}"
    return f"{sample.outcome} = {sample.event}"


def chance_phrase(sample: Outline) -> str:
    return f"chance {'of' if sample.event is None else 'that'} {event_phrase(sample)}"


def unit_of(variable: Numeric, per: Units) -> float:
    """The rise that an odds ratio is for: an amount, or under a logarithm a multiple."""
    place = find_name(variable.name, list(per))
    unit = None if place is None else list(per.values())[place]
    return (unit if unit and unit != 1 else 2) if variable.shape == "log" else unit or 1


def _part_label(fit: Estimates, part: Part, per: Units | None) -> str:
    variable, column = fit.variables[part[0]], part[1]
    title = fit.outline.title(variable.name)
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


def _setting_label(fit: Estimates, at: Setting) -> str:
    def spelled(name: str, value: float) -> str:
        variable = fit.variables[name]
        return variable.levels[int(value)] if isinstance(variable, Factor) else short(value)

    return (
        ", at " + " and ".join(f"{fit.outline.title(name)} = {spelled(name, value)}" for name, value in at)
        if at
        else ""
    )


def coefficient_label(fit: Estimates, coefficient: Coefficient, per: Units | None = None, at: Setting = ()) -> str:
    """With `per`, the label also says what the odds ratio is for; with `at`, where it holds."""
    own = " × ".join(_part_label(fit, part, per) for part in coefficient.parts)
    return (own or "Intercept") + _setting_label(fit, at)


def coefficient_labels(fit: Estimates) -> dict[str, str]:
    return {each.name: coefficient_label(fit, each, at=base_setting(fit, each)) for each in fit.coefficients}


@dataclass(frozen=True)
class Line:
    """A coefficient, or in an interaction one of its conditional values."""

    index: int  # in the arrays of the `Coefficients`
    coefficient: Coefficient
    label: str
    odds_ratio: OddsRatio | None


def lines(found: Coefficients, per: Units) -> Iterator[Line]:
    """Each coefficient, followed by its conditional values. One that holds where no row is has no odds ratio."""
    fit = found.fit
    conditional: dict[int, dict[Setting, int]] = {}
    for index, each in enumerate(found.conditionals, len(fit.beta)):
        conditional.setdefault(each.place, {})[each.at] = index
    for place, coefficient in enumerate(fit.coefficients):
        base, others = base_setting(fit, coefficient), conditional.get(place, {})
        label = coefficient_label(fit, coefficient, per, base) + _counts_label(fit, place)
        if base and (base not in others or fit.entangled[place]):
            yield Line(place, coefficient, coefficient_label(fit, coefficient, None, base), None)
        else:
            yield Line(place, coefficient, label, odds_ratio(found, place, per))
            others.pop(base, None)
        for at, index in others.items():
            label = coefficient_label(fit, coefficient, per, at)
            yield Line(index, coefficient, label, _odds_ratio(found, index, coefficient, per))


def _counts_label(fit: Estimates, place: int) -> str:
    """Why a coefficient is infinite."""
    coefficient, parts = fit.coefficients[place], []
    levels = _outweighed(fit, coefficient)
    if coefficient.parts and fit.limits:
        levels = list(compress(fit.limits.levels, fit.limits.pulls(fit.to_raw[place])))
    for each in levels[:2]:
        counts = f"{counted(each.events, 'event')} in {each.observations:,}"
        parts.append(counts if coefficient.name == f"{each.variable.name}[{each.level}]" else f"{each.level}: {counts}")
    return f" ({'; '.join(parts)})" if parts else ""


def _outweighed(fit: Estimates, coefficient: Coefficient) -> list[PureLevel]:
    """The levels on either side of the coefficient's comparison that are too small for Firth's method."""
    return [
        each
        for each in fit.outweighed
        if coefficient.term == (each.variable.name,)
        and (
            not isinstance(each.variable, Factor)
            or each.value in (each.variable.reference, each.variable.compared[coefficient.parts[0][1]])
        )
    ]


def odds_ratio(found: Coefficients, place: int, per: Units) -> OddsRatio | None:
    """None where it means nothing alone: the intercept, half of a quadratic, or a comparison that the data lack."""
    if (
        not found.fit.coefficients[place].parts
        or found.fit.entangled[place]
        or _outweighed(found.fit, found.fit.coefficients[place])
    ):
        return None
    return _odds_ratio(found, place, found.fit.coefficients[place], per)


def _odds_ratio(found: Coefficients, index: int, coefficient: Coefficient, per: Units) -> OddsRatio | None:
    numbers = [
        variable
        for name in coefficient.term
        if isinstance(variable := found.fit.variables[name], Numeric) and variable.shape != "spline"
    ]
    if any(each.shape == "quadratic" for each in numbers) or np.isnan(found.estimates[index]):
        return None
    rise = prod(log(unit_of(each, per)) if each.shape == "log" else unit_of(each, per) for each in numbers)
    with np.errstate(over="ignore"):
        estimate, *ends = np.exp(rise * np.array([found.estimates[index], *found.intervals[index]])).tolist()
    return OddsRatio(estimate, (ends[0], ends[1]) if rise > 0 else (ends[1], ends[0]))


def effects(found: Coefficients, per: Units, with_references: bool = False) -> Iterator[Effect]:
    fit, previous = found.fit, None
    for line in lines(found, per):
        term = line.coefficient.term
        if with_references and len(term) == 1 and term != previous:
            variable = fit.variables[term[0]]
            if isinstance(variable, Factor):
                yield Effect(f"{fit.outline.title(variable.name)}: {variable.levels[variable.reference]}", None)
        previous = term
        if line.odds_ratio:
            yield Effect(line.label, line.odds_ratio, float(found.p[line.index]), line.coefficient.name)

"""Plain names for the coefficients, and the odds ratio that each coefficient stands for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, groupby
from math import exp, floor, log, log10, prod

import numpy as np

from estimation.analysis.coefficients import Coefficients
from estimation.analysis.conditional import Setting, base_setting
from estimation.data.table import find_name
from estimation.model.design.encoding import SPREAD, Coefficient, Part
from estimation.model.design.variables import Factor, Numeric, Variable
from estimation.model.estimates import Estimates
from estimation.model.fitting.limits import PureLevel
from estimation.model.spec import Term
from estimation.phrases import counted
from estimation.report.numbers import level, ratio, ratio_decimals, short, span
from estimation.report.table import Cell, compound
from estimation.values import Interval

Units = Mapping[str, float]

_ORDINARY_SCALES = (0.5, 50)
_LETTERS_IN_A_LINE, _LINES_ON_A_PAGE = 40, 52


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
    group: str = ""  # the heading that it may stand under
    brief: str = ""  # and its label there
    counts: str = ""  # events out of N

    @property
    def short_label(self) -> str:
        """For where a heading already says “odds ratio”."""
        return re.sub(r" \(odds ratio (per [^()]*)\)$", r", \1", self.label)

    def cell(self) -> Cell:
        return self.odds_ratio.cell() if self.odds_ratio else Cell()


def round_unit(spread: float) -> float:
    """1, unless a typical difference between rows is so large or small that a rise of 1 would say nothing."""
    low, high = _ORDINARY_SCALES
    return 1 if low <= spread < high else 10.0 ** floor(log10(2 * spread) + 1e-9)


def unit_of(variable: Numeric, per: Units) -> float:
    """The rise that an odds ratio is for: an amount, or under a logarithm a multiple."""
    place = find_name(variable.name, list(per))
    unit = None if place is None else list(per.values())[place]
    return (unit if unit and unit != 1 else 2) if variable.shape == "log" else unit or round_unit(variable.scale)


def rise_phrase(variable: Numeric, per: Units) -> str:
    """Ready to stand between “each” and the predictor's name."""
    unit = unit_of(variable, per)
    if variable.shape != "log":
        return f"rise of {short(unit)} in"
    return "doubling of" if unit == 2 else f"{short(unit)}-fold rise in"


def slope_unit(variable: Numeric, per: Units) -> float:
    """The rise that an average slope is for. It is an amount even under a logarithm."""
    return round_unit(exp(variable.centre) * variable.scale) if variable.shape == "log" else unit_of(variable, per)


def _part_label(fit: Estimates, part: Part, per: Units | None) -> str:
    variable, column = fit.variables[part[0]], part[1]
    title, detail = fit.outline.title(variable.name), _part_detail(fit, part, per)
    if isinstance(variable, Factor) or variable.shape == "spline":
        return f"{title}: {detail}"
    if variable.shape == "quadratic":
        return f"{title} squared" if column else title
    title = f"log {title}" if variable.shape == "log" else title
    return f"{title} ({detail})" if detail else title


def _part_detail(fit: Estimates, part: Part, per: Units | None) -> str:
    """What tells a coefficient from the others of its predictor, or what its odds ratio is for."""
    variable, column = fit.variables[part[0]], part[1]
    if isinstance(variable, Factor):
        return f"{variable.levels[variable.compared[column]]} vs {variable.levels[variable.reference]}"
    unit = None if per is None else unit_of(variable, per)
    match variable.shape:
        case "linear":
            return f"odds ratio per {short(unit)}" if unit and unit != 1 else ""
        case "log":
            return f"odds ratio per {'doubling' if unit == 2 else f'{short(unit)}-fold rise'}" if unit else ""
        case "quadratic":
            return "squared" if column else "linear"
        case "spline":
            return f"{short(variable.knots[column + 1])} vs {short(variable.knots[0])}"


def value_text(variable: Variable, value: float) -> str:
    return variable.levels[int(value)] if isinstance(variable, Factor) else short(value)


def _setting_label(fit: Estimates, at: Setting) -> str:
    settings = (f"{fit.outline.title(name)} = {value_text(fit.variables[name], value)}" for name, value in at)
    return ", at " + " and ".join(settings) if at else ""


def coefficient_label(fit: Estimates, coefficient: Coefficient, per: Units | None = None, at: Setting = ()) -> str:
    """With `per`, the label also says what the odds ratio is for; with `at`, where it holds."""
    own = " × ".join(_part_label(fit, part, per) for part in coefficient.parts)
    return (own or ("SD between groups" if coefficient.name == SPREAD else "Intercept")) + _setting_label(fit, at)


def coefficient_labels(fit: Estimates) -> dict[str, str]:
    return {each.name: coefficient_label(fit, each, at=base_setting(fit, each)) for each in fit.coefficients}


@dataclass(frozen=True)
class Line:
    """A coefficient, or in an interaction one of its conditional values."""

    index: int  # in the arrays of the `Coefficients`
    coefficient: Coefficient
    label: str
    odds_ratio: OddsRatio | None
    brief: str  # the label under a heading that names the term


def _brief_label(fit: Estimates, coefficient: Coefficient, per: Units | None, at: Setting) -> str:
    details = [_part_detail(fit, part, per) for part in coefficient.parts]
    if len(details) == 1 and isinstance(variable := fit.variables[coefficient.term[0]], Factor):
        details = [variable.levels[variable.compared[coefficient.parts[0][1]]]]
    return (" × ".join(filter(None, details)) + _setting_label(fit, at)).removeprefix(", ")


def lines(found: Coefficients, per: Units) -> Iterator[Line]:
    """Each coefficient, followed by its conditional values. One that holds where no row is has no odds ratio."""
    fit = found.fit
    conditional: dict[int, dict[Setting, int]] = {}
    for index, each in enumerate(found.conditionals, len(fit.beta)):
        conditional.setdefault(each.place, {})[each.at] = index
    for place, coefficient in enumerate(fit.coefficients[: len(fit.listed_names)]):
        base, others = base_setting(fit, coefficient), conditional.get(place, {})
        label = coefficient_label(fit, coefficient, per, base) + _counts_label(fit, place)
        if base and (base not in others or fit.entangled[place]):
            label, brief = (make(fit, coefficient, None, base) for make in (coefficient_label, _brief_label))
            yield Line(place, coefficient, label, None, brief)
        else:
            brief = _brief_label(fit, coefficient, per, base) + _counts_label(fit, place)
            yield Line(place, coefficient, label, odds_ratio(found, place, per), brief)
            others.pop(base, None)
        for at, index in others.items():
            label, brief = (make(fit, coefficient, per, at) for make in (coefficient_label, _brief_label))
            yield Line(index, coefficient, label, odds_ratio_at(found, index, coefficient, per), brief)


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
    return odds_ratio_at(found, place, found.fit.coefficients[place], per)


def odds_ratio_at(found: Coefficients, index: int, coefficient: Coefficient, per: Units) -> OddsRatio | None:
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


def term_title(fit: Estimates, term: Term) -> str:
    return " × ".join(map(fit.outline.title, term))


def lines_by_term(found: Coefficients, per: Units) -> Iterator[tuple[Term, Factor | None, list[Line]]]:
    """Each term, with its factor if it is a single one."""
    for term, group in groupby(lines(found, per), lambda line: line.coefficient.term):
        variable = found.fit.variables[term[0]] if len(term) == 1 else None
        yield term, variable if isinstance(variable, Factor) else None, list(group)


def effects_of(found: Coefficients, per: Units, name: str) -> list[Line]:
    """The odds ratios of one predictor."""
    return [line for line in lines(found, per) if line.coefficient.term == (name,) and line.odds_ratio]


def effects(found: Coefficients, per: Units, with_references: bool = False) -> Iterator[Effect]:
    for term, factor, group in lines_by_term(found, per):
        heading = term_title(found.fit, term) if factor or group[1:] else ""
        if with_references and factor:
            reference = factor.levels[factor.reference]
            yield Effect(f"{heading}: {reference}", None, group=heading, brief=reference)
        for line in group:
            if line.odds_ratio:
                p = float(found.p[line.index])
                yield Effect(line.label, line.odds_ratio, p, line.coefficient.name, heading, line.brief)


def ratio_heading(confidence: float) -> str:
    return f"Odds ratio ({level(confidence)} CI)"


def lines_of(row: Effect, above: Sequence[Effect], least: float) -> float:
    """About how high it is in a forest plot, with its group's heading if it opens one."""
    opens = bool(row.group) and not (above and above[-1].group == row.group)
    return sum(len(text) // _LETTERS_IN_A_LINE + least for text in (row.brief or row.label, *[row.group] * opens))


def in_pages(rows: Sequence[Effect]) -> list[list[Effect]]:
    """In parts that a forest plot can show on one page each."""
    pages: list[list[Effect]] = [[]]
    used = 0.0
    for each in rows:
        height = lines_of(each, pages[-1], 1.3)
        if pages[-1] and used + height > _LINES_ON_A_PAGE:
            pages, used = [*pages, []], 3
        pages[-1].append(each)
        used += height
    return pages

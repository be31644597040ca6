"""Effects on the probability, averaged over the sample, with delta-method standard errors.

Every interaction has its lower-order terms, so a column that holds a predictor is one of that predictor's
own columns times another column of the design. Setting the predictor to a value in every row is therefore
the same design with other coefficients, and all the questions share their passes over the rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from estimation.data.table import spell_number
from estimation.model.design.blocks import RowBlock
from estimation.model.design.matrix import Basis
from estimation.model.design.variables import Factor, Numeric
from estimation.model.fitted import Fit
from estimation.model.fitting.likelihood import add_up
from estimation.model.imputing.rubin import Pooling, pool_one
from estimation.progress import quietly, report
from estimation.special import expit, logit
from estimation.values import Floats, Indices, Interval


@dataclass(frozen=True)
class Average:
    """All NaN where the data cannot estimate it. At a level with one outcome only, all but the estimate."""

    estimate: float
    se: float
    interval: Interval


@dataclass(frozen=True)
class LevelEffect:
    level: str
    risk: Average  # if every row had this level
    difference: Average | None  # None for the reference
    ratio: Average | None


@dataclass(frozen=True, eq=False)
class AverageEffects:
    fit: Fit
    confidence: float
    slopes: dict[str, Average]
    levels: dict[str, tuple[LevelEffect, ...]]  # the reference first


@dataclass(frozen=True)
class _Links:
    """The design's columns that hold one predictor: which of its own columns each has, and times what."""

    own: Indices
    part: Indices
    partner: Indices

    @classmethod
    def of(cls, fit: Fit, name: str) -> "_Links":
        found = [
            (place, dict(each.parts)[name], fit.encoding.place(tuple(part for part in each.parts if part[0] != name)))
            for place, each in enumerate(fit.encoding.coefficients)
            if name in each.term
        ]
        return cls(*np.array(found).T)

    def moved(self, beta: Floats, working: Floats, rest: float) -> Floats:
        """The coefficients that stand for these values of the predictor's columns. `rest` scales the other terms."""
        moved = rest * beta
        moved[self.own] = 0
        np.add.at(moved, self.partner, beta[self.own] * working[self.part])
        return moved

    def gradient(self, sums: Floats, working: Floats, rest: float) -> Floats:
        """The transpose of `moved`."""
        gradient = rest * sums
        gradient[self.own] = sums[self.partner] * working[self.part]
        return gradient


class Averager:
    """Works on every working column, with 0 as the coefficient of those that were dropped."""

    def __init__(self, fit: Fit, confidence: float) -> None:
        self.fit, self.critical = fit, fit.inference.critical_value(confidence)
        self.design = fit.likelihood.design.on(Basis(np.arange(len(fit.encoding))))
        self.links = {name: _Links.of(fit, name) for name in fit.predictors}
        self.beta, self.null = np.zeros((2, len(fit.encoding)))
        self.beta[fit.rank.basis.kept] = fit.to_kept @ fit.beta
        # A direction in which the coefficients can move without changing the fit; an answer must not move with it.
        shares = np.random.default_rng(0).uniform(1, 2, len(fit.aliased))
        shares[[not set(each.term) <= set(fit.predictors) for each in fit.aliased]] = 0
        self.null[fit.rank.aliased], self.null[fit.rank.basis.kept] = shares, -fit.rank.recipes @ shares

    def shares(self, rows: slice) -> Floats:
        weights, size = self.fit.sample.population_weights, self.fit.sample.observations
        return np.array([1 / size]) if weights is None else weights[rows] / size

    def with_spread(self, gradients: Floats, weights: Floats, by_spread: Floats) -> Floats:
        if self.fit.link.spread:
            gradients[:, -1] = (weights * by_spread).sum(axis=-1)
        return gradients

    def is_estimable(self, name: str, working: Floats, rest: float) -> bool:
        if not self.null.any():
            return True
        moved = self.links[name].moved(self.null, working, rest)[None]
        return all(self.design.map(lambda block, _: bool(np.abs(block.times(moved)).max() < 1e-6)))

    def error(self, gradient: Floats) -> float:
        return float(np.linalg.norm(gradient[self.fit.rank.basis.kept] @ self.fit.to_kept @ self.fit.root))

    def normal(self, estimate: float, gradient: Floats) -> Average:
        error = np.nan if np.isnan(estimate) else self.error(gradient)
        return Average(estimate, error, (estimate - self.critical * error, estimate + self.critical * error))

    def slopes(self, variables: list[Numeric]) -> dict[str, Average]:
        parts = [(each.name, unit) for each in variables for unit in np.eye(len(each.labels))]
        rises = np.array([self.links[name].moved(self.beta, unit, 0) for name, unit in parts])
        starts = np.cumsum([0, *(len(each.labels) for each in variables)])

        def of_block(block: RowBlock, rows: slice) -> tuple[Floats, Floats, Floats]:
            found = self.fit.link.response(block.times(self.beta[None])[0])
            steepness = np.vstack([each.working(self.design.values[each.name][rows], True) for each in variables])
            steepness *= self.shares(rows)
            rates = steepness * block.times(rises)
            gradients = self.with_spread(block.sums(rates * found.bend), rates, found.slope_by_spread)
            return rates @ found.slope, gradients, block.sums(steepness * found.slope)

        slopes, gradients, direct = add_up(self.design.map(of_block, len(parts)))
        for place, (name, unit) in enumerate(parts):
            gradients[place] += self.links[name].gradient(direct[place], unit, 0)
        averages = {}
        for each, start, end in zip(variables, starts, starts[1:], strict=False):
            places = np.linspace(*each.extent, 2 * len(each.labels) - 1)
            known = all(
                self.is_estimable(each.name, rise, 0) for rise in each.working(places, True).T * np.ptp(each.extent)
            )
            averages[each.name] = self.normal(
                slopes[start:end].sum() if known else np.nan, gradients[start:end].sum(axis=0)
            )
        return averages

    def risks(self, settings: list[tuple[str, Floats]]) -> list[tuple[float, Floats]]:
        """The mean probability, and its gradient, with a predictor's columns set to these values in every row."""
        betas = np.array([self.links[name].moved(self.beta, working, 1) for name, working in settings])

        def of_block(block: RowBlock, rows: slice) -> tuple[Floats, Floats]:
            found, shares = self.fit.link.response(block.times(betas)), self.shares(rows)
            sums = self.with_spread(block.sums(found.slope * shares), shares, found.chance_by_spread)
            return (found.chance * shares).sum(axis=1), sums

        risks, sums = add_up(self.design.map(of_block, len(betas)))
        return [
            (
                float(risk) if self.is_estimable(name, working, 1) else np.nan,
                self.links[name].gradient(total, working, 1),
            )
            for (name, working), risk, total in zip(settings, risks, sums, strict=True)
        ]

    def certain_risk(self, name: str, level: str) -> float | None:
        """Of a level with one outcome only; NaN if a level of another predictor is as sure of the opposite."""
        pure = self.fit.limits.levels if self.fit.limits else ()
        own = next((each for each in pure if (each.variable.name, each.level) == (name, level)), None)
        if own is None:
            return None
        is_opposed = any(each.is_event != own.is_event and each.variable.name != name for each in pure)
        return np.nan if is_opposed else float(own.is_event)

    def level(self, name: str, own: tuple[float, Floats], reference: tuple[float, Floats]) -> LevelEffect:
        """Intervals are normal on the logit scale for a risk and on the log scale for a ratio."""
        (risk, gradient), (base, base_gradient) = own, reference
        with np.errstate(divide="ignore", invalid="ignore"):  # a risk may be 0
            on_logit = self.normal(float(logit(risk)), gradient / max(risk * (1 - risk), 1e-300))
            times = float(np.divide(risk, base))
            on_log = self.normal(float(np.log(times)), gradient / risk - base_gradient / base)
        low, high = expit(on_logit.interval)
        adjusted = Average(risk, self.normal(risk, gradient).se, (low, high))
        if own is reference:
            return LevelEffect(name, adjusted, None, None)
        low, high = np.exp(on_log.interval)
        ratio = Average(times, times * on_log.se, (low, high))
        return LevelEffect(name, adjusted, self.normal(risk - base, gradient - base_gradient), ratio)


def average_effects(fit: Fit, confidence: float, only: str | None = None) -> AverageEffects:
    fit.inference.require("probabilities")
    report("Averaging the effects")
    if fit.pooling:
        with quietly():
            return _pooled(
                fit, fit.pooling, [_bare(average_effects(each, confidence, only)) for each in fit.members()], confidence
            )
    averager, numbers = Averager(fit, confidence), []
    settings: dict[str, dict[str, Floats]] = {}
    for name in (each for each in fit.predictors if only in (None, each)):
        variable = fit.variables[name]
        if isinstance(variable, Factor):
            codes = np.array([variable.reference, *variable.compared])
            settings[name] = dict(
                zip((variable.levels[code] for code in codes), variable.working(codes).T, strict=True)
            )
        elif name in fit.sample.flags or (fit.limits and any(each.variable is variable for each in fit.limits.levels)):
            ends = map(spell_number, variable.extent)
            settings[name] = dict(zip(ends, variable.working(np.array(variable.extent)).T, strict=True))
        else:
            numbers.append(variable)
    flat = [(name, working) for name, levels in settings.items() for working in levels.values()]
    risks, effects = iter(averager.risks(flat) if flat else ()), {}
    for name, levels in settings.items():
        own = [next(risks) for _ in levels]
        for place, level in enumerate(levels):
            if (certain := averager.certain_risk(name, level)) is not None:
                own[place] = certain, own[place][1] * np.nan
        effects[name] = tuple(averager.level(level, each, own[0]) for level, each in zip(levels, own, strict=True))
    return AverageEffects(fit, confidence, averager.slopes(numbers) if numbers else {}, effects)


# To a scale, back from it, and the slope of the way back.
_SCALES: dict[str, tuple[Callable[[Any], Any], ...]] = {
    "plain": (np.positive, np.positive, np.ones_like),
    "logit": (logit, expit, lambda value: value * (1 - value)),
    "log": (np.log, np.exp, np.positive),
}
_Bare = tuple[dict[str, Average], dict[str, tuple[LevelEffect, ...]]]


def _bare(found: AverageEffects) -> _Bare:
    """Without the rows, of which one imputation's at a time are enough."""
    return found.slopes, found.levels


def _pooled(fit: Fit, pooling: Pooling, found: list[_Bare], confidence: float) -> AverageEffects:
    def pool(averages: Sequence[Average | None], scale: Literal["plain", "logit", "log"] = "plain") -> Average:
        """On the scale on which its interval is normal."""
        values, errors = np.array([(each.estimate, each.se) for each in averages if each]).T
        if np.isnan(errors).any():
            return Average(float(values.mean()), np.nan, (np.nan, np.nan))
        forth, back, slope = _SCALES[scale]
        centre, error, margin = pool_one(forth(values), errors / slope(values), pooling.complete_freedom, confidence)
        estimate, low, high = map(float, back(centre + np.array([0, -margin, margin])))
        return Average(estimate, error * float(slope(estimate)), (low, high))

    def level(own: Sequence[LevelEffect]) -> LevelEffect:
        risk = pool([each.risk for each in own], "logit")
        if own[0].difference is None:
            return LevelEffect(own[0].level, risk, None, None)
        return LevelEffect(
            own[0].level, risk, pool([each.difference for each in own]), pool([each.ratio for each in own], "log")
        )

    slopes = {name: pool([each[name] for each, _ in found]) for name in found[0][0]}
    levels = {name: tuple(map(level, zip(*(each[name] for _, each in found), strict=True))) for name in found[0][1]}
    return AverageEffects(fit, confidence, slopes, levels)

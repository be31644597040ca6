"""Held maxima of a model with several coefficients, where the objective is close to its quadratic approximation.

All problems share the curvature at the maximum, so none needs matrices of its own (Venzon and Moolgavkar's steps).
They climb the fit's guide, which the true objective corrects. What does not settle is NaN, and is left to the solver.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from estimation.model.fitted import Fit
from estimation.model.fitting.guide import Guide
from estimation.parallel import ordered_map
from estimation.progress import each_reported
from estimation.values import Flags, Floats, Indices

Result = TypeVar("Result")

_FEWEST_COEFFICIENTS = 8
DECREMENT = 1e-9  # twice the gain that may be left, which the quadratic approximation then supplies
_MARGIN = 2
_BATCH_CELLS = 2**17
_MOST_STEPS, _MOST_CORRECTIONS, _AT_A_TIME = 30, 6, 64


def nearby_ends(fit: Fit, combinations: Floats, critical: float) -> Floats:
    """The low and high end of each combination's profile interval."""
    signed = np.stack([-combinations, combinations], axis=1).reshape(-1, len(fit.beta))
    return _settle(fit, signed, critical).reshape(-1, 2) * [-1, 1]


def nearby_drops(fit: Fit, combinations: Floats) -> Floats:
    """How much of the maximum is lost by holding each combination at zero."""
    return _settle(fit, combinations, None)


def _settle(fit: Fit, combinations: Floats, critical: float | None) -> Floats:
    if len(fit.beta) < _FEWEST_COEFFICIENTS or not len(combinations) or (guide := fit.guide) is None:
        return np.full(len(combinations), np.nan)
    parts = np.split(combinations, range(_AT_A_TIME, len(combinations), _AT_A_TIME))
    doing = "Testing" if critical is None else "Finding profile intervals"
    return np.concatenate(
        list(each_reported(doing, lambda part: _Problems(fit, guide, part, critical).answers(), parts))
    )


@dataclass
class _Problems:
    fit: Fit
    guide: Guide
    combinations: Floats
    critical: float | None  # the √(2·drop) that each combination rises to; without one, it is held at zero

    def __post_init__(self) -> None:
        root, count = self.guide.root, len(self.combinations)
        errors = np.linalg.norm(self.combinations @ root, axis=1)
        self._axes = self.combinations @ root / errors[:, None]
        distances = -(self.combinations @ self.fit.beta) / errors if self.critical is None else self.critical
        self._betas = self.fit.beta + (self._axes.T * distances).T @ root.T
        # The guide's drop at β is offset − value − slope·β.
        self._offsets = self.guide.evaluate(self.fit.beta[None])[0].repeat(count)
        self._slopes, self._drops = np.zeros(self._betas.shape), np.zeros(count)

    def answers(self) -> Floats:
        with np.errstate(all="ignore"):
            settled = self._climb_guide(np.arange(len(self._betas)))
            if self.guide.leverages is not None:
                settled = self._corrected(np.flatnonzero(settled))
        found = self._drops if self.critical is None else np.vecdot(self.combinations, self._betas)
        return np.where(settled, found, np.nan)

    def _corrected(self, active: Indices) -> Flags:
        """Make the guide touch the objective where each problem stands, and climb again, until that moves none."""
        objective, placed = self.fit.objective, np.zeros(len(self._betas), dtype=bool)
        settled = placed.copy()
        # At first the guide touches at the maximum. Its error grows faster than the way from there, hence the margin.
        before = 2 * np.abs(self._drops) / _MARGIN**2
        for _ in range(_MOST_CORRECTIONS):
            if not len(active):
                break
            found = self._in_parts(objective.evaluate, active)
            values, scores = (np.concatenate([each[part] for each in found]) for part in (0, 1))
            self._touch(active, values, scores)
            decrements = self._step(active, self.fit.point.value - values, scores)
            # The guide supplies the gain that is left, and errs by the share by which it erred the last time.
            shares = np.sqrt(np.fmin(decrements / before[active], 1))
            before[active] = decrements
            climbed = self._climb_guide(active[decrements < 1])[active]
            settled[active] = climbed & (decrements * shares <= DECREMENT)
            placed[active] = climbed & (decrements * shares**2 <= DECREMENT)
            active = active[climbed & ~placed[active]]
        if len(active := np.flatnonzero(placed & ~settled)):  # only their heights are in doubt, which cost far less
            expected = self._offsets[active]
            self._touch(active, np.concatenate(self._in_parts(objective.values, active)))
            # The height is off by half the share of the last decrement, which checks the share that was assumed.
            is_right = (2 * (self._offsets[active] - expected)) ** 2 <= DECREMENT * before[active]
            settled |= self._climb_guide(active[is_right])
        return settled

    def _in_parts(self, work: Callable[[Floats], Result], active: Indices) -> list[Result]:
        size = min(max(_BATCH_CELLS // len(self.fit.beta) ** 2, 1), (len(active) + 1) // 2)
        return list(ordered_map(work, np.split(self._betas[active], range(size, len(active), size))))

    def _touch(self, active: Indices, values: Floats, scores: Floats | None = None) -> None:
        own_values, own_scores = self.guide.evaluate(betas := self._betas[active])
        if scores is not None:
            self._slopes[active] = scores - own_scores
        self._offsets[active] = self.fit.point.value - values + own_values + np.vecdot(self._slopes[active], betas)

    def _climb_guide(self, active: Indices) -> Flags:
        settled, before = np.zeros(len(self._betas), dtype=bool), np.full(len(active), np.inf)
        for _ in range(_MOST_STEPS):
            if not len(active):
                break
            betas, slopes = self._betas[active], self._slopes[active]
            values, scores = self.guide.evaluate(betas)
            decrements = self._step(active, self._offsets[active] - values - np.vecdot(slopes, betas), scores + slopes)
            settled[active] = decrements <= DECREMENT / 10
            going = ~settled[active] & (decrements < 0.7 * before)
            active, before = active[going], decrements[going]
        return settled

    def _step(self, active: Indices, drops: Floats, scores: Floats) -> Floats:
        """Gives the squared length of each step, in standard errors."""
        axes, gradients = self._axes[active], scores @ self.guide.root
        slopes = np.vecdot(gradients, axes)
        steps = gradients - slopes[:, None] * axes
        self._drops[active] = drops - np.vecdot(steps, steps) / 2
        if self.critical is not None:
            roots = np.sqrt(2 * self._drops[active])
            steps += np.where(slopes < 0, (roots - self.critical) * roots / slopes, np.nan)[:, None] * axes
        self._betas[active] += np.nan_to_num(steps) @ self.guide.root.T
        return np.asarray(np.vecdot(steps, steps))

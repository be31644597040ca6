"""The outcome regressed on the predicted log-odds: as a line, as a shift alone, and as a smooth curve."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.checks.accuracy import Ranking
from estimation.analysis.validation.cases import CERTAIN, Cases
from estimation.model.design.variables import Numeric, quantiles
from estimation.model.fitting.partial import Masked
from estimation.model.fitting.solver import Solution, Stopping, maximise
from estimation.model.fitting.stack import Stack
from estimation.special import expit, logit
from estimation.values import Flags, Floats

_EXACT = Stopping(1e-12, 60, with_curvature=True)
_LOST = 1e5  # a variance that only a climb towards infinity has
_BINS, _POINTS, _EVENTS_FOR_FOUR_KNOTS = 1000, 60, 100


def _regress(columns: Floats, y: Flags, weights: Floats, start: Floats, free: Flags, stopping: Stopping) -> Solution:
    """Estimates that do not exist are NaN."""
    count = len(columns)
    stack = Stack(columns, np.broadcast_to(y, (count, len(y))), weights)
    masked = Masked(stack, np.tile(free, (count, 1)))
    found = maximise(masked, np.tile(start, (count, 1)), np.diag(4 * free / weights.sum()), stopping)
    found.betas[~found.converged | (np.linalg.diagonal(found.inverses).max(axis=1) > _LOST)] = np.nan
    return found


def _line_columns(log_odds: Floats) -> Floats:
    usable = np.abs(log_odds) < CERTAIN
    return np.stack([usable, np.where(usable, log_odds, 0)], axis=1)


def lines(log_odds: Floats, y: Flags, weights: Floats, stopping: Stopping = _EXACT) -> Floats:
    """For each row of log-odds: the intercept and slope together, and then the intercept with the slope held at 1."""
    columns, start = _line_columns(log_odds), np.array([0.0, 1.0])
    both, shift = (_regress(columns, y, weights, start, np.array([True, free]), stopping) for free in (True, False))
    return np.column_stack([both.betas, shift.betas[:, 0]])


def shift_for(cases: Cases, slope: float) -> float:
    """The intercept that, with this slope, predicts as many events as there are."""
    columns, free = _line_columns(cases.log_odds[None]), np.array([True, False])
    return float(_regress(columns, cases.y, cases.weights, np.array([0, slope]), free, _EXACT).betas[0, 0])


def covariance_of(cases: Cases, columns: Floats, log_odds: Floats) -> Floats:
    """Of the coefficients of these columns in a fit with these log-odds: the model's own, or else the sandwich."""
    if not np.isfinite(log_odds).all():
        return np.full((len(columns),) * 2, np.nan)
    chances = expit(log_odds)
    bread = np.linalg.pinv((columns * (cases.weights * chances * (1 - chances))) @ columns.T)
    if cases.is_independent:
        return np.asarray(bread)
    scores = columns * (cases.y - chances)
    centred = scores - np.average(scores, axis=1, weights=cases.weights)[:, None]
    return np.asarray(bread @ cases.covariance(centred) @ bread)


def line_errors(cases: Cases, line: Floats) -> tuple[float, float]:
    """Of the slope, and of the intercept with the slope held at 1."""
    (columns,) = _line_columns(cases.log_odds[None])
    slope = covariance_of(cases, columns, line[:2] @ columns)[1, 1]
    return float(np.sqrt(slope)), float(np.sqrt(covariance_of(cases, columns[:1], line[2] + columns[1])[0, 0]))


@dataclass(frozen=True, eq=False)
class SmoothCurve:
    predicted: Floats
    log_odds: Floats  # of the observed rate
    errors: Floats

    def observed(self, critical: float) -> Floats:
        """Rows: the rate, and the ends of its band."""
        return np.asarray(expit(self.log_odds + np.outer([0, -critical, critical], self.errors)))


def smooth_curve(ranking: Ranking, cases: Cases) -> SmoothCurve | None:
    """A natural spline in the predicted log-odds, with a band as wide as the cases allow. None for a few values."""
    bins, share = ranking.bins(_BINS), ranking.event_share
    usable = np.abs(along := logit(bins.predicted)) < CERTAIN - 1
    along, sizes, events = along[usable], bins.sizes[usable], bins.events[usable]
    if len(along) < 8:
        return None
    count = 4 if min(share, 1 - share) * ranking.size >= _EVENTS_FOR_FOUR_KNOTS else 3
    weights = sizes * (_BINS / sizes.sum())
    low, *knots, high = quantiles(along, np.r_[0.005, np.linspace(0.05, 0.95, count), 0.995], weights)
    if len(knots := sorted(set(knots))) < 2 or knots[-1] - knots[0] < 1e-6:
        return None
    spline = Numeric("", "spline", (low, high), 0.0, 1.0, tuple(knots))

    def columns(log_odds: Floats) -> Floats:
        return np.vstack([np.ones(len(log_odds)), spline.working(log_odds)])

    y, counts = np.repeat([True, False], len(along)), np.r_[events, np.maximum(sizes - events, 0)]
    start, free = np.zeros(len(knots)), np.ones(len(knots), dtype=bool)
    (beta,) = _regress(columns(np.tile(along, 2))[None], y, counts, start, free, _EXACT).betas
    if np.isnan(beta).any():
        return None
    own = columns(cases.log_odds) * (np.abs(cases.log_odds) < CERTAIN)
    covariance, predicted = covariance_of(cases, own, beta @ own), np.linspace(expit(low), expit(high), _POINTS)
    shown = columns(logit(predicted))
    return SmoothCurve(predicted, beta @ shown, np.sqrt(np.abs(np.einsum("ji,jk,ki->i", shown, covariance, shown))))

"""Leverage and Cook's distance of single observations."""

from dataclasses import dataclass

import numpy as np

from estimation.model.design.blocks import RowBlock
from estimation.model.fit import Fit
from estimation.special import expit
from estimation.values import Floats, Indices

_KEPT = 400  # the most influential, the highest in leverage, and a spread of the rest


@dataclass(frozen=True, eq=False)
class Influence:
    """A selection of the sample's rows, by falling Cook's distance. A counted row stands for one of its cases."""

    fit: Fit
    rows: Indices
    leverages: Floats
    distances: Floats
    chances: Floats
    group: tuple[int, float] | None  # with trials: the table row whose whole group moves the fit most, and its distance


def find_influence(fit: Fit) -> Influence:
    covariance = (fit.information_root @ fit.information_root.T)[None]

    def of_block(block: RowBlock, rows: slice) -> Floats:
        log_odds = block.times(fit.beta[None])[0]
        forms, other = block.quadratic_forms(covariance)[0], expit(np.where(fit.sample.y[rows], -log_odds, log_odds))
        leverages = np.minimum(other * (1 - other) * forms, 1)
        # The squared Pearson residual times the leverage, written so that nothing is divided by a vanishing variance.
        distances = other**2 * forms / (len(fit.beta) * np.maximum(1 - leverages, 1e-6) ** 2)
        return np.array([leverages, distances, log_odds])

    leverages, distances, log_odds = np.hstack(list(fit.likelihood.design.map(of_block)))
    group = _most_influential_group(fit, leverages, log_odds) if fit.sample.model.trials else None
    rows = np.arange(len(leverages))
    if len(rows) > 3 * _KEPT:
        tops = [np.argpartition(each, -_KEPT)[-_KEPT:] for each in (leverages, distances)]
        rows = np.unique(np.concatenate([*tops, rows[:: len(rows) // _KEPT]]))
    rows = rows[np.argsort(-distances[rows], kind="stable")]
    return Influence(fit, rows, leverages[rows], distances[rows], expit(log_odds[rows]), group)


def _most_influential_group(fit: Fit, leverages: Floats, log_odds: Floats) -> tuple[int, float]:
    sample, chances = fit.sample, expit(log_odds)
    assert sample.rows is not None and sample.weights is not None
    parts = (leverages, sample.y - chances, chances * (1 - chances))
    leverage, residual, variance = (np.bincount(sample.rows, sample.weights * each) for each in parts)
    distances = (
        residual**2 * leverage / (np.maximum(variance, 1e-300) * len(fit.beta) * np.maximum(1 - leverage, 1e-6) ** 2)
    )
    return int(distances.argmax()), float(distances.max())

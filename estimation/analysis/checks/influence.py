"""Leverage and Cook's distance of single observations."""

from dataclasses import dataclass

import numpy as np

from estimation.model.design.blocks import RowBlock
from estimation.model.fitted import IMPUTATIONS_CHECKED, Fit
from estimation.special import expit
from estimation.values import Floats, Indices

_KEPT = 400  # the most influential, the highest in leverage, and a spread of the rest


@dataclass(frozen=True, eq=False)
class Influence:
    """A selection of the sample's rows, by falling Cook's distance.

    A counted row stands for one of its cases, but a row of trials for all of them, as they may be wrong together.
    """

    fit: Fit
    rows: Indices
    leverages: Floats
    distances: Floats
    chances: Floats
    events: Floats
    sizes: Floats
    largest_single: float  # the distance of any one observation


def find_influence(fit: Fit) -> Influence:
    fit.inference.require("influence")
    leverages, distances, log_odds = np.mean([_of_each_row(each) for each in fit.members(IMPUTATIONS_CHECKED)], axis=0)
    largest = float(distances.max())
    rows, chances, events, sizes = (
        np.arange(len(leverages)),
        expit(log_odds),
        fit.sample.y * 1.0,
        np.ones(len(leverages)),
    )
    if fit.sample.trials:
        assert fit.sample.rows is not None
        _, rows, groups = np.unique(fit.sample.rows, return_index=True, return_inverse=True)
        counts = fit.likelihood.counts(slice(None))
        leverages, events, sizes = (
            np.bincount(groups, counts * each).astype(float) for each in (leverages, events, sizes)
        )
        chances = chances[rows]
        pearson = (events - sizes * chances) ** 2 / np.maximum(sizes * chances * (1 - chances), 1e-300)
        # A row that has a coefficient to itself is fitted exactly, and has no distance.
        distances = np.where(
            leverages < 1 - 1e-6, pearson * leverages / (len(fit.beta) * np.maximum(1 - leverages, 1e-6) ** 2), 0
        )
    kept = np.arange(len(rows))
    if len(kept) > 3 * _KEPT:
        tops = [np.argpartition(each, -_KEPT)[-_KEPT:] for each in (leverages, distances)]
        kept = np.unique(np.concatenate([*tops, kept[:: len(kept) // _KEPT]]))
    kept = kept[np.argsort(-distances[kept], kind="stable")]
    return Influence(
        fit, rows[kept], leverages[kept], distances[kept], chances[kept], events[kept], sizes[kept], largest
    )


def _of_each_row(fit: Fit) -> Floats:
    """Rows: the leverage, Cook's distance and the log-odds."""
    covariance = (fit.information_root @ fit.information_root.T)[None]

    def of_block(block: RowBlock, rows: slice) -> Floats:
        log_odds = block.times(fit.beta[None])[0]
        forms, other = block.quadratic_forms(covariance)[0], expit(np.where(fit.sample.y[rows], -log_odds, log_odds))
        weights = fit.likelihood.counts(rows) if fit.sample.is_weighted else 1
        forms *= weights
        leverages = np.minimum(other * (1 - other) * forms, 1)
        # The squared Pearson residual times the leverage, written so that nothing is divided by a vanishing variance.
        distances = weights * other**2 * forms / (len(fit.beta) * np.maximum(1 - leverages, 1e-6) ** 2)
        return np.array([leverages, distances, log_odds + fit.link.shift])

    return np.hstack(list(fit.likelihood.design.map(of_block)))

"""The AUCs of several models on the same cases, and DeLong's paired test of each two."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from estimation.analysis.compare import Comparison
from estimation.analysis.groups import Measure
from estimation.analysis.validation.new_rows import NewRows, match_rows
from estimation.errors import InputError
from estimation.model.fitted import Fit
from estimation.special import stdtr, stdtrit


@dataclass(frozen=True, eq=False)
class AucTests:
    aucs: dict[str, Measure]
    differences: dict[tuple[str, str], tuple[Measure, float]]  # the first less the second, with its p
    observations: int
    new: NewRows | None
    is_independent: bool


def compare_aucs(current: Fit, comparison: Comparison, new: NewRows | None, confidence: float) -> AucTests:
    fits = {
        each.name: fit
        for each in comparison.models
        if isinstance(fit := each.coefficients.fit, Fit) and fit.inference.offers("ranking")
    }
    if len(fits) < 2:
        raise InputError("Keep a model under Models, and then change it, to compare the two AUCs.")
    table = current.sample.table
    every = match_rows(
        current.sample, list(fits.values()), new or NewRows.among(table, np.ones(len(table), bool))
    ).cases
    first, names = every[0], list(fits)
    aucs = np.array([each.ranking.auc for each in every])
    covariance = first.covariance(np.array([each.auc_influence() for each in every]))
    freedom = min(first.freedom, 1e15) or np.nan
    sides = stdtrit(freedom, (1 + confidence) / 2) * np.array([-1, 1])

    def measure(value: float, variance: float, least: float) -> Measure:
        low, high = (value + sides * np.sqrt(abs(variance))).clip(least, 1)
        return Measure(float(value), (float(low), float(high)))

    differences = {}
    for base, own in combinations(range(len(names)), 2):
        gap, variance = (
            aucs[own] - aucs[base],
            covariance[own, own] + covariance[base, base] - 2 * covariance[own, base],
        )
        p = 2 * stdtr(freedom, -abs(gap) / np.sqrt(variance)) if variance > 1e-18 else np.nan
        differences[names[own], names[base]] = measure(gap, variance, -1), float(p)
    measures = {name: measure(aucs[at], covariance[at, at], 0) for at, name in enumerate(names)}
    return AucTests(measures, differences, first.observations, new, first.is_independent)

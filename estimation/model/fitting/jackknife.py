"""The estimates without each cluster in turn. The refits share their passes over the rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from estimation.data.table import TextColumn
from estimation.errors import InputError
from estimation.model.design.blocks import Products, RowBlock
from estimation.model.fitting.likelihood import Bernoulli, Likelihood, RowTerms, add_up
from estimation.model.fitting.maximum import STEPS_BEFORE_SUSPICION, Point, maximum_likelihood
from estimation.model.fitting.rank import is_well_conditioned
from estimation.model.fitting.solver import Stopping, maximise
from estimation.progress import quietly, report
from estimation.values import Codes, Floats, Indices

# With fewer clusters, one that holds all the events of a group is too much of the evidence to approximate.
_FEWEST_FOR_ONE_STEP = 30
_BATCH_CELLS = 2**22
_STOPPING = Stopping(decrement=1e-13, most_steps=STEPS_BEFORE_SUSPICION)


@dataclass(frozen=True, eq=False)
class _LeftOut(Bernoulli):
    """Each problem has every row but those of its own cluster."""

    whole: Likelihood
    codes: Codes
    absent: Indices

    def total(self, work: Callable[[Products, RowTerms], tuple[Any, ...]], betas: Floats) -> list[Any]:
        def of_block(block: RowBlock, rows: slice) -> tuple[Any, ...]:
            weights = (self.codes[rows] != self.absent[:, None]) * self.whole.counts(rows)
            return work(block, RowTerms(block.times(betas), self.whole.y[rows], weights))

        return add_up(self.whole.design.map(of_block, len(betas)))

    def cheap_curvature(self, problems: int) -> bool:
        return self.whole.cheap_curvature(problems)

    def of_problems(self, problems: Indices) -> "_LeftOut":
        return _LeftOut(self.whole, self.codes, self.absent[problems])


def without_each(
    likelihood: Likelihood, point: Point, root: Floats, clusters: TextColumn
) -> tuple[Floats, tuple[int, ...]]:
    """Also gives the clusters without which the data are separated. For those, one Newton step stands in."""
    count, order = len(clusters.levels), np.argsort(clusters.codes, kind="stable")
    members = np.split(order, np.searchsorted(clusters.codes[order], np.arange(1, count)))
    estimates, stepped = np.empty((count, len(point.beta))), []
    size = max(_BATCH_CELLS // len(point.beta) ** 2, 1)
    for start in range(0, count, size):
        report("Leaving out each cluster", start / count)
        absent = np.arange(start, min(start + size, count))
        own = [_own_share(likelihood, point, root, members[code]) for code in absent]
        scores, shares = map(np.array, zip(*own, strict=True))
        growth = np.linalg.inv(np.eye(len(point.beta)) * (1 + 1e-9) - shares)  # of the covariance, without the cluster
        inverses = root @ growth @ root.T
        starts = point.beta - np.matvec(inverses, scores)
        found = maximise(_LeftOut(likelihood, clusters.codes, absent), starts, inverses, _STOPPING)
        estimates[absent] = found.betas
        # Only a refit that hardly moved is surely a maximum; the others get the full treatment.
        is_near = np.abs(found.betas - point.beta) @ likelihood.design.reach < 10
        for place in np.flatnonzero(~(found.converged & is_near & (np.abs(growth).max(axis=(1, 2)) < 1e4))):
            with quietly():
                beta = _refit(likelihood, point, clusters, int(absent[place]))
            estimates[absent[place]] = starts[place] if beta is None else beta
            if beta is None:
                stepped.append(int(absent[place]))
    return estimates, tuple(stepped)


def _own_share(likelihood: Likelihood, point: Point, root: Floats, rows: Indices) -> tuple[Floats, Floats]:
    """The score of these rows, and their share of the information."""
    if not len(rows):
        return np.zeros(len(root)), np.zeros(root.shape)
    _, scores, information = likelihood.take(rows).evaluate(point.beta[None], curvature=True)
    assert information is not None
    return scores[0], root.T @ information[0] @ root


def _refit(likelihood: Likelihood, point: Point, clusters: TextColumn, code: int) -> Floats | None:
    rest = likelihood.take(np.flatnonzero(clusters.codes != code))
    problem = "a coefficient cannot be estimated"
    if rest.y.all() or not rest.y.any():
        problem = "only one outcome is left"
    elif is_well_conditioned(rest.gram()):
        found = maximum_likelihood(rest, point)
        if isinstance(found, Point):
            return found.beta
        if len(clusters.levels) >= _FEWEST_FOR_ONE_STEP:
            return None
        problem = "the data are separated"
    raise InputError(
        f"With {len(clusters.levels)} clusters, standard errors come from leaving out each cluster in turn "
        f"(the jackknife), but without {clusters.name} = {clusters.levels[code]} {problem}. Remove the "
        "predictors that rest on that one cluster, merge their levels, or use model-based standard errors."
    )

"""Fitting a batch of simulated samples exactly as a user's data would be fitted."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from estimation.analysis.likelihood.held import Peak
from estimation.analysis.likelihood.intervals import intervals_around, profile_intervals
from estimation.analysis.study.world import World
from estimation.errors import InputError
from estimation.model.fit import fit_model
from estimation.model.fitting.firth import PenalisedLikelihood
from estimation.model.fitting.likelihood import Likelihood
from estimation.model.fitting.limits import pure_levels
from estimation.model.fitting.maximum import FIRTH_STOPPING, STEPS_BEFORE_SUSPICION, highest_penalised
from estimation.model.fitting.rank import is_well_conditioned
from estimation.model.fitting.separation import is_separated, proves_overlap
from estimation.model.fitting.solver import Stopping, maximise
from estimation.model.fitting.stack import Stack
from estimation.model.sample.selection import Sample
from estimation.special import logit, ndtri
from estimation.values import Floats, Indices

Method = Literal["auto", "firth"]


class Fate(IntEnum):
    ORDINARY = 0
    SEPARATED = 1
    UNFITTED = 2


@dataclass(frozen=True)
class Replications:
    figures: Floats  # replication, quantity, then (estimate, standard error, low, high); NaN where there is none
    fates: NDArray[np.int8]


class Batch:
    """Samples are fitted together where all is regular, and one by one, by the ordinary route, where not."""

    def __init__(self, world: World, rng: np.random.Generator, count: int, rows: int) -> None:
        self._world = world
        self._rows = world.draw_rows(rng, count * rows).reshape(count, rows)
        matrix = world.pool.likelihood.design.block(self._rows.ravel()).matrix()
        columns = np.ascontiguousarray(matrix.T.reshape(-1, count, rows).transpose(1, 0, 2))
        self._stack = Stack(columns, rng.logistic(size=(count, rows)) < world.log_odds[self._rows])

    def fit(self, quantities: Floats, methods: tuple[Method, ...], confidence: float) -> dict[Method, Replications]:
        count, pool = len(self._rows), self._world.pool
        shares, grams = self._stack.y.mean(axis=1), self._stack.grams(np.ones(self._rows.shape))
        regular = np.flatnonzero((shares > 0) & (shares < 1))
        if not is_well_conditioned(grams[regular]):
            regular = regular[[is_well_conditioned(gram) for gram in grams[regular]]]
        starts = np.zeros((count, len(pool.beta)))
        starts[regular, 0] = logit(shares[regular])
        inverses = np.zeros_like(grams)
        inverses[regular] = np.linalg.inv(grams[regular] * (shares * (1 - shares))[regular, None, None])

        plain = np.full((count, len(quantities), 4), np.nan)
        fates = np.full(count, Fate.UNFITTED, dtype=np.int8)
        if len(regular):
            stopping = Stopping(most_steps=STEPS_BEFORE_SUSPICION, with_curvature=True)
            found = maximise(self._stack.of_problems(regular), starts[regular], inverses[regular], stopping)
            reach = pool.likelihood.design.reach
            proven = found.converged & proves_overlap(found.steps, found.inverses, reach, self._rows.shape[1])
            done = regular[proven]
            estimates, errors = _estimates(quantities, found.betas[proven], found.inverses[proven])
            plain[done], fates[done] = _wald(estimates, errors, confidence), Fate.ORDINARY
            fates[[each for each in regular[~proven] if self._needs_firth(each)]] = Fate.SEPARATED

        penalised = np.full_like(plain, np.nan)
        chosen = np.flatnonzero(fates != Fate.UNFITTED if "firth" in methods else fates == Fate.SEPARATED)
        if len(chosen):
            penalised[chosen] = self._firth(chosen, starts[chosen], inverses[chosen], quantities, confidence)
        results = {}
        for method in methods:
            figures = np.where((fates == Fate.ORDINARY)[:, None, None] & (method == "auto"), plain, penalised)
            own = fates.copy()
            for each in np.flatnonzero(np.isnan(figures[:, 0, 0])):
                figures[each], own[each] = self._alone(int(each), quantities, method, confidence)
            results[method] = Replications(figures, own)
        return results

    def _sample(self, each: int, method: Method) -> Sample:
        return self._world.pool.sample.subset(self._rows[each], self._stack.y[each], None, method)

    def _needs_firth(self, each: int) -> bool:
        """A sample with a level that lacks an outcome may not, and is left to the ordinary route."""
        if pure_levels(self._sample(each, "auto")):
            return False
        design = self._world.pool.likelihood.design.take(self._rows[each])
        return is_separated(Likelihood(design, self._stack.y[each], None))

    def _firth(
        self, chosen: Indices, starts: Floats, inverses: Floats, quantities: Floats, confidence: float
    ) -> Floats:
        stack = self._stack.of_problems(chosen)
        objective = PenalisedLikelihood(stack)
        found = highest_penalised(stack, starts, inverses, FIRTH_STOPPING)
        information = stack.evaluate(found.betas, curvature=True).curvatures
        assert information is not None
        roots = np.linalg.inv(np.linalg.cholesky(information)).mT
        peak = Peak(objective, found.betas, roots, found.values, self._rows.shape[1], penalised=True)
        owners = np.arange(len(chosen)).repeat(len(quantities))
        ends = intervals_around(peak.of_problems(owners), np.tile(quantities, (len(chosen), 1)), confidence)
        figures = np.dstack([*_estimates(quantities, found.betas, roots @ roots.mT), ends.reshape(len(chosen), -1, 2)])
        return np.where(found.converged[:, None, None], figures, np.nan)

    def _alone(self, each: int, quantities: Floats, method: Method, confidence: float) -> tuple[Floats, Fate]:
        pool, figures = self._world.pool, np.full((len(quantities), 4), np.nan)
        try:
            fit = fit_model(self._sample(each, method))
        except InputError:
            return figures, Fate.UNFITTED
        full = np.zeros((len(quantities), len(pool.encoding)))
        full[:, pool.rank.basis.kept] = kept = np.linalg.solve(pool.to_kept.T, quantities.T).T
        full[:, pool.rank.aliased] = kept @ pool.rank.recipes
        rows, known = fit.on_fitted_columns(full)
        figures[known] = _wald(fit.value_of(rows[known]), fit.error_of(rows[known]), confidence)
        if (profiled := known & (fit.firth | np.isinf(figures[:, 0]))).any():
            figures[profiled, 2:] = profile_intervals(fit, rows[profiled], confidence)
        return figures, Fate.SEPARATED if fit.separation else Fate.ORDINARY


def _estimates(quantities: Floats, betas: Floats, covariances: Floats) -> tuple[Floats, Floats]:
    return betas @ quantities.T, np.sqrt(np.vecdot(quantities @ covariances, quantities))


def _wald(estimates: Floats, errors: Floats, confidence: float) -> Floats:
    margins = ndtri((1 + confidence) / 2) * errors
    return np.stack([estimates, errors, estimates - margins, estimates + margins], axis=-1)

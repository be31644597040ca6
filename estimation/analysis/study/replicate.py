"""Fitting a batch of simulated samples exactly as a user's data would be fitted."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from estimation.analysis.coefficients import needs_profile, wald_intervals
from estimation.analysis.likelihood.held import Peak
from estimation.analysis.likelihood.intervals import intervals_around, profile_intervals
from estimation.analysis.study.world import World
from estimation.errors import InputError
from estimation.model.fit import first_route, fit_model
from estimation.model.fitting.firth import PenalisedLikelihood
from estimation.model.fitting.likelihood import Likelihood
from estimation.model.fitting.maximum import (
    FIRTH_STOPPING,
    STEPS_BEFORE_SUSPICION,
    highest_penalised,
    is_ordinary,
    null_starts,
)
from estimation.model.fitting.rank import is_well_conditioned
from estimation.model.fitting.separation import is_separated
from estimation.model.fitting.solver import Stopping, maximise
from estimation.model.fitting.stack import Stack
from estimation.model.inference import LIKELIHOOD
from estimation.model.sample.sample import Sample
from estimation.values import Flags, Floats, Indices, cached

Method = Literal["auto", "firth"]

_MOST_STACKED_CELLS = 500_000  # of a sample; past this the ordinary route, with its pilot and its codes, is quicker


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
        self._y = rng.logistic(size=(count, rows)) < world.log_odds[self._rows]

    @cached
    def _stack(self) -> Stack:
        matrix = self._world.pool.likelihood.design.block(self._rows.ravel()).matrix()
        return Stack(np.ascontiguousarray(matrix.T.reshape(-1, *self._rows.shape).transpose(1, 0, 2)), self._y)

    def fit(self, quantities: Floats, methods: tuple[Method, ...], confidence: float) -> dict[Method, Replications]:
        if self._rows.shape[1] * len(self._world.beta) > _MOST_STACKED_CELLS:
            return {method: self._one_by_one(quantities, method, confidence) for method in methods}
        regular, starts, inverses = self._regular()
        stopping = Stopping(most_steps=STEPS_BEFORE_SUSPICION, with_curvature=True)
        plain = np.full((len(self._rows), len(quantities), 4), np.nan)
        ordinary = np.zeros(len(regular), dtype=bool)
        if len(regular):
            found = maximise(self._stack.of_problems(regular), starts, inverses, stopping)
            ordinary = is_ordinary(found, self._world.pool.likelihood.design.reach, self._rows.shape[1])
            estimates, errors = _estimates(quantities, found.betas[ordinary], found.inverses[ordinary])
            plain[regular[ordinary]] = _figures(estimates, errors, confidence)
        separated = np.array(
            [not is_plain and self._is_separated(each) for each, is_plain in zip(regular, ordinary, strict=True)], bool
        )
        results = {}
        for method in methods:
            figures, fates = plain.copy(), np.full(len(plain), Fate.ORDINARY, dtype=np.int8)
            fates[regular[separated]] = Fate.SEPARATED
            penalised = (
                np.flatnonzero(ordinary | separated) if method == "firth" else self._left_to_firth(regular, separated)
            )
            if len(penalised):
                figures[regular[penalised]] = self._firth(
                    regular[penalised], starts[penalised], inverses[penalised], quantities, confidence
                )
            for each in np.flatnonzero(np.isnan(figures[:, 0, 0])):
                figures[each], fates[each] = self._alone(int(each), quantities, method, confidence)
            results[method] = Replications(figures, fates)
        return results

    def _one_by_one(self, quantities: Floats, method: Method, confidence: float) -> Replications:
        found = [self._alone(each, quantities, method, confidence) for each in range(len(self._rows))]
        return Replications(np.array([each for each, _ in found]), np.array([fate for _, fate in found], np.int8))

    def _regular(self) -> tuple[Indices, Floats, Floats]:
        """The samples that have both outcomes and every coefficient, with their starts."""
        shares, grams = self._y.mean(axis=1), self._stack.grams(np.ones(self._rows.shape))
        regular = np.flatnonzero((shares > 0) & (shares < 1))
        if not is_well_conditioned(grams[regular]):
            regular = regular[[is_well_conditioned(gram) for gram in grams[regular]]]
        return regular, *null_starts(shares[regular], grams[regular], self._world.pool.likelihood.intercept)

    def _left_to_firth(self, regular: Indices, separated: Flags) -> Indices:
        """Among the regular samples. One that takes another route first is fitted alone."""
        places = np.flatnonzero(separated)
        return places[[first_route(self._sample(regular[place], "auto")) == "plain" for place in places]]

    def _sample(self, each: int, method: Method) -> Sample:
        return self._world.pool.sample.subset(self._rows[each], self._y[each], None, method)

    def _is_separated(self, each: int) -> bool:
        design = self._world.pool.likelihood.design.take(self._rows[each])
        return is_separated(Likelihood(design, self._y[each], None))

    def _firth(
        self, chosen: Indices, starts: Floats, inverses: Floats, quantities: Floats, confidence: float
    ) -> Floats:
        stack = self._stack.of_problems(chosen)
        objective = PenalisedLikelihood(stack)
        found = highest_penalised(stack, starts, inverses, FIRTH_STOPPING)
        information = stack.evaluate(found.betas, curvature=True).curvatures
        assert information is not None
        roots = np.linalg.inv(np.linalg.cholesky(information)).mT
        peak = Peak(
            objective,
            found.betas,
            roots,
            found.values,
            self._rows.shape[1],
            True,
            self._world.pool.likelihood.intercept,
        )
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
        values = fit.value_of(rows)
        figures[known] = _figures(values, fit.error_of(rows), confidence)[known]
        if (profiled := known & needs_profile(fit, values)).any():
            figures[profiled, 2:] = profile_intervals(fit, rows[profiled], confidence)
        return figures, Fate.SEPARATED if fit.separation else Fate.ORDINARY


def _estimates(quantities: Floats, betas: Floats, covariances: Floats) -> tuple[Floats, Floats]:
    return betas @ quantities.T, np.sqrt(np.vecdot(quantities @ covariances, quantities))


def _figures(estimates: Floats, errors: Floats, confidence: float) -> Floats:
    ends = wald_intervals(estimates, errors, LIKELIHOOD.critical_value(confidence))
    return np.concatenate([np.stack([estimates, errors], axis=-1), ends], axis=-1)

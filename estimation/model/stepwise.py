"""Removing terms backward by AIC, as R's `step` does, in one sample or in many resamples at once."""

import dataclasses
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from estimation.errors import InputError, Remedy
from estimation.model.fit import fit_model
from estimation.model.fitted import Fit
from estimation.model.fitting.partial import Masked, only_among
from estimation.model.fitting.solver import Objective, Solution, Stopping, maximise
from estimation.model.sample.sample import Sample, Selection
from estimation.model.spec import Model
from estimation.progress import quietly, report
from estimation.values import Flags, Floats, Indices

# Separated data have no maximum, but their likelihood has a limit, and the climb ends this near to it.
_TRIAL, _SETTLED = Stopping(1e-6, 60), Stopping(1e-6, 60, with_curvature=True)
# Each term is refitted unless even this share of its Wald statistic would lose to the best removal so far.
THOROUGH, QUICK = 0.1, 0.6


@dataclass(frozen=True, eq=False)
class Outcome:
    kept: Flags  # problem, term
    betas: Floats  # on the fitted columns
    variances: Floats  # the largest of each problem; infinite if it did not settle
    steps: list[tuple[int, float]]  # of the first problem: each term removed, and the change in AIC


class Backward:
    """The terms of a full fit, and which of them may go."""

    def __init__(self, full: Fit, trust: float, may_remove: bool = True) -> None:
        terms, main = full.terms, full.sample.main if full.sample.model.exposure else None
        self._full, self._trust = full, trust
        self._columns = np.array([[each.term == term for each in full.coefficients] for term in terms], bool)
        self._columns = self._columns.reshape(len(terms), len(full.beta))
        self._above = np.array([[set(term) < set(other) for other in terms] for term in terms], bool)
        self._removable = np.flatnonzero([may_remove and term != (main,) for term in terms])
        self._to_fitted = None if full.rank.basis.mixing is None else np.linalg.inv(full.to_kept)

    def run(self, objective: Objective, starts: Floats | None = None) -> Outcome:
        """`starts` has a row for each of the objective's problems; without it, there is one."""
        full, to_kept = self._full, self._full.to_kept
        if starts is None:
            starts = (full.beta - (full.limits.offset if full.limits else 0))[None]
        root, kept = to_kept @ full.completed_root(1.0), np.ones((len(starts), len(self._columns)), bool)
        going, steps = np.arange(len(starts)), []
        at = self._climb(objective, going, kept, starts @ to_kept.T, root @ root.T, _SETTLED)
        while len(going) and len(self._removable):
            report("Removing terms", 1 - float(kept[going].mean()))
            terms, changes, betas = self._best_removals(objective, going, kept, at)
            going, chosen = going[terms >= 0], terms >= 0
            if not len(going):
                break
            steps += [(int(terms[0]), float(changes[0]))] * int(going[0] == 0)
            kept[going, terms[chosen]] = False
            moved = self._climb(objective, going, kept[going], betas[chosen], at.inverses[going], _SETTLED)
            for name in ("betas", "values", "inverses", "converged"):
                getattr(at, name)[going] = getattr(moved, name)
        variances = np.where(at.converged, np.linalg.diagonal(at.inverses).max(axis=1), np.inf)
        return Outcome(kept, at.betas if self._to_fitted is None else at.betas @ self._to_fitted.T, variances, steps)

    def _climb(
        self, objective: Objective, problems: Indices, kept: Flags, starts: Floats, inverses: Floats, stopping: Stopping
    ) -> Solution:
        free = ~(~kept @ self._columns)
        masked = Masked(objective.of_problems(problems), free, self._to_fitted)
        return maximise(masked, starts * free, only_among(inverses, free), stopping)

    def _best_removals(
        self, objective: Objective, going: Indices, kept: Flags, at: Solution
    ) -> tuple[Indices, Floats, Floats]:
        """For each problem, the term whose removal lowers the AIC most (or −1), by how much, and the new estimates."""
        kept, betas, inverses = kept[going], at.betas[going], at.inverses[going]
        sizes, hopes = self._columns.sum(axis=1), np.full(kept.shape, np.inf)
        for term in self._removable[kept[:, self._removable].any(axis=0)]:
            own = np.flatnonzero(self._columns[term])
            wald = np.vecdot(betas[:, own], np.linalg.solve(inverses[:, own][:, :, own], betas[:, own, None])[..., 0])
            may_go = kept[:, term] & ~(kept & self._above[term]).any(axis=1)
            hopes[may_go, term] = self._trust * wald[may_go] - 2 * sizes[term]
        best, changes, found = np.full(len(going), -1), np.full(len(going), 1e-7), betas.copy()
        while len(trying := np.flatnonzero(hopes.min(axis=1) < changes)):
            terms = hopes[trying].argmin(axis=1)
            hopes[trying, terms] = np.inf
            fewer, gone, known = kept[trying], self._columns[terms], inverses[trying]
            fewer[np.arange(len(trying)), terms] = False
            # The quadratic's maximum and curvature with those coefficients at zero.
            pull = (known * gone[:, None]) @ np.linalg.inv(only_among(known, gone))
            starts, left = betas[trying] - np.matvec(pull, betas[trying]), known - pull @ known
            trial = self._climb(objective, going[trying], fewer, starts, left, _TRIAL)
            change = 2 * (at.values[going[trying]] - trial.values) - 2 * sizes[terms]
            better = change < changes[trying]
            rows = trying[better]
            best[rows], changes[rows], found[rows] = terms[better], change[better], trial.betas[better]
        return best, changes, found


def selected(sample: Sample, trust: float = THOROUGH) -> Sample:
    """With the terms that selection keeps, if the model asks for it. The rows stay the same."""
    if sample.model.select is None or not sample.terms:
        return sample
    with quietly():
        full = fit_model(sample)
    if full.inference.tests == "wald" or sample.model.method == "firth":
        raise InputError(
            f"Predictors are suggested by their AIC. {full.inference.why_not('criteria')}",
            [without_selection(sample.model)],
        )
    found = Backward(full, trust).run(full.unpenalised)
    fewer = sample.with_terms(tuple(term for term, is_kept in zip(sample.terms, found.kept[0], strict=True) if is_kept))
    removed = tuple((sample.terms[term], change) for term, change in found.steps)
    return dataclasses.replace(fewer, model=sample.model, selection=Selection(sample, removed))


def without_selection(model: Model) -> Remedy:
    return Remedy("Keep every ticked predictor", replace(model, select=None))

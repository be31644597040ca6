"""Chained equations: each incomplete column is drawn from the others in turn, until the chains have settled."""

import hashlib
from collections.abc import Container
from dataclasses import dataclass
from functools import partial

import numpy as np

from estimation.data.donors import Donors, DonorStore
from estimation.model.design.variables import Numeric, Values, Variable
from estimation.model.imputing.draws import LevelModel, draw_linear, match
from estimation.model.imputing.equations import Equation, Equations, Inputs
from estimation.parallel import ordered_map
from estimation.progress import checkpoint, report
from estimation.values import Codes, Flags, Floats, Indices

FEWEST_IMPUTATIONS, FEWEST_CHAINS_TO_JUDGE = 20, 10
_SWEEPS = (5, 5, 10, 20)  # each further round is made only if the chains still drift, or are too few to tell
_ROWS_FOR_THREADS = 20_000


@dataclass(frozen=True, eq=False)
class Imputations:
    inputs: Inputs
    key: str
    seed: int
    donors: Donors

    @property
    def times(self) -> int:
        return len(self.donors.rows)

    @property
    def gaps(self) -> dict[str, Indices]:
        return self.inputs.gaps

    @property
    def variables(self) -> dict[str, Variable]:
        return self.inputs.variables

    @property
    def sweeps(self) -> int:
        return int(self.donors.traces.shape[-1])

    @property
    def unsettled(self) -> list[str]:
        return [name for name, drifts in zip(self.gaps, _drifts(self.donors.traces), strict=True) if drifts]

    def drawn(self, name: str) -> Values:
        """Imputation, gap"""
        start = sum(len(self.gaps[other]) for other in list(self.gaps)[: list(self.gaps).index(name)])
        return np.asarray(self.inputs.values[name][self.donors.rows[:, start : start + len(self.gaps[name])]])

    def completed(self, place: int) -> dict[str, Values]:
        """The incomplete columns alone."""
        sources = _sources(self.inputs, self.donors.rows[place])
        return {name: self.inputs.values[name][rows] for name, rows in sources.items()}

    def is_seen(self, name: str) -> Flags:
        seen = np.ones(len(self.inputs.outcome), dtype=bool)
        seen[self.gaps.get(name, slice(0))] = False
        return seen


def rows_with_gaps(gaps: dict[str, Indices], among: Container[str]) -> int:
    return len(np.unique(np.concatenate([np.arange(0), *(own for name, own in gaps.items() if name in among)])))


def impute(inputs: Inputs, times: int, seed: int, store: DonorStore) -> Imputations:
    key = _digest(inputs, times, seed)
    donors = store.get(key, partial(_run_chains, inputs, times, seed))
    gaps, rows = sum(map(len, inputs.gaps.values())), donors.rows
    if (
        rows.shape != (times, gaps)
        or len(donors.traces) != len(inputs.gaps)
        or not 0 <= rows.min() <= rows.max() < len(inputs.outcome)
    ):
        donors = _run_chains(inputs, times, seed)  # those of a damaged project
    return Imputations(inputs, key, seed, donors)


def _digest(inputs: Inputs, times: int, seed: int) -> str:
    """Projects store their imputations under it, so it must stay as it is. Single precision forgives a last digit."""
    names = list(inputs.variables)
    shapes = [
        (each.shape, len(each.knots)) if isinstance(each, Numeric) else None for each in inputs.variables.values()
    ]
    products = [[names.index(name) for name in term] for term in inputs.interactions]
    digest = hashlib.sha256(repr((times, seed, shapes, products, [names.index(name) for name in inputs.gaps])).encode())
    weights = [] if inputs.weights is None else [inputs.weights]
    with np.errstate(over="ignore"):
        for values in (
            *map(inputs.values.__getitem__, names),
            *inputs.gaps.values(),
            inputs.outcome,
            *weights,
            *inputs.groupings,
        ):
            digest.update(values.astype("<f4" if values.dtype.kind == "f" else "<i4").tobytes())
    return digest.hexdigest()[:32]


def _sources(inputs: Inputs, donors: Codes) -> dict[str, Indices]:
    sources, start = {}, 0
    for name, gaps in inputs.gaps.items():
        sources[name] = np.arange(len(inputs.outcome))
        sources[name][gaps] = donors[start : (start := start + len(gaps))]
    return sources


def _run_chains(inputs: Inputs, times: int, seed: int) -> Donors:
    equations, rng = Equations(inputs), np.random.default_rng(seed)
    rows = np.hstack(
        [
            each.seen.astype(np.int32)[rng.integers(len(each.seen), size=(times, len(each.gaps)), dtype=np.int32)]
            for each in equations.each
        ]
    )
    traces = np.zeros((len(inputs.gaps), 2, times, 0))
    # A lone incomplete column depends on nothing that was imputed.
    for stretch, sweeps in enumerate(_SWEEPS if len(inputs.gaps) > 1 else (1,)):
        work, found = partial(_advance, equations, rows, sweeps, (seed, stretch)), []
        for done, trace in enumerate(
            (ordered_map if len(inputs.outcome) > _ROWS_FOR_THREADS else map)(work, range(times))
        ):
            report("Imputing further, until the chains settle" if stretch else "Imputing", (done + 1) / times)
            found.append(trace)
        traces = np.concatenate([traces, np.stack(found, axis=2)], axis=-1)
        if times >= FEWEST_CHAINS_TO_JUDGE and not _drifts(traces).any():
            break
    return Donors(rows, traces)


def _advance(equations: Equations, rows: Codes, sweeps: int, seed: tuple[int, int], chain: int) -> Floats:
    """Moves one chain on, in place. Gives the mean imputed, and how well the equation fits, at each sweep."""
    rng, sources = np.random.default_rng([*seed, chain + 1]), _sources(equations.inputs, rows[chain])
    matrix = np.vstack([equations.columns(range(len(equations.parts)), sources, slice(None)), equations.fixed])
    gram, traces = matrix @ matrix.T, np.zeros((len(equations.each), 2, sweeps))
    models = {each.name: LevelModel(each.indicators, len(each.uses)) for each in equations.each if each.indicators.size}
    for sweep in range(sweeps):
        for place, each in enumerate(equations.each):
            checkpoint()
            wanted = matrix.take(each.gaps, axis=1)
            gram -= wanted @ wanted.T
            if each.levels is None:
                donors, fit = _by_matching(each, matrix, wanted, gram, rng)
            elif model := models.get(each.name):
                levels, fit = model.draw(matrix[each.uses].take(each.seen, axis=1), wanted[each.uses], rng)
                donors = each.levels[levels]
            else:
                donors, fit = each.levels.repeat(len(each.gaps)), 0.0
            sources[each.name][each.gaps] = donors
            wanted[each.holds] = matrix[each.holds[:, None], each.gaps] = equations.columns(
                each.holds, sources, each.gaps
            )
            gram += wanted @ wanted.T
            traces[place, :, sweep] = wanted[each.holds[-1]].mean(), fit
    rows[chain] = np.concatenate([sources[each.name][each.gaps] for each in equations.each])
    return traces


def _by_matching(
    equation: Equation, matrix: Floats, wanted: Floats, gram: Floats, rng: np.random.Generator
) -> tuple[Indices, float]:
    """The rows seen get their mean from the estimates, and the gaps theirs from the draw (type 1 matching)."""
    *betas, variance = draw_linear(gram[equation.uses][:, equation.uses], len(equation.seen), rng)
    estimates, drawn = coefficients = np.zeros((2, len(matrix)))
    coefficients[:, equation.uses[:-1]] = betas
    means, targets, donors = estimates @ matrix, drawn @ wanted, np.empty(len(equation.gaps), np.intp)
    for pool, places in equation.pools:
        # How the pools differ has no parameter to draw, so its uncertainty comes from a bootstrap of the donors.
        seen = pool if len(pool) == len(equation.seen) else pool[rng.integers(len(pool), size=len(pool))]
        donors[places] = seen[match(means[seen], targets[places], rng)]
    return donors, variance


def _drifts(traces: Floats) -> Flags:
    """For each column, whether its chains moved one way over their second half, by enough to matter."""
    if traces.shape[-1] < 3:
        return np.zeros(len(traces), dtype=bool)
    moves, times = traces[..., -1] - traces[..., traces.shape[-1] // 2], traces.shape[2]
    least = np.maximum(4 * moves.std(axis=-1, ddof=1) / np.sqrt(times), 0.5 * traces[..., -1].std(axis=-1, ddof=1))
    return np.asarray((np.abs(moves.mean(axis=-1)) > least + 1e-3).any(axis=1) & (times >= FEWEST_CHAINS_TO_JUDGE))

"""Drawing one column's gaps from the other columns. Parameters are drawn first, each time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from estimation.model.fitting.solver import Evaluation, Stopping, maximise
from estimation.progress import checkpoint
from estimation.values import Floats, Indices

DONORS = 5
# Weak normal priors on the working columns. They keep every draw finite under perfect prediction, and with columns
# that are constant or collinear among the rows seen.
_LINEAR_PRECISION, _LOGISTIC_PRECISION, _OF_THE_INTERCEPT = 0.5, 1 / 2.5**2, 1e-3
_STOPPING = Stopping(decrement=0.5, most_steps=50)  # the last step is still taken, which leaves far less
_PART_CELLS = 2**19


def _priors(width: int, precision: float) -> Floats:
    priors = np.full(width, precision)
    priors[0] = _OF_THE_INTERCEPT
    return priors


def draw_linear(gram: Floats, rows: int, rng: np.random.Generator) -> tuple[Floats, Floats, float]:
    """From X′X with the response last: the estimates, a draw from their posterior, and the residual variance."""
    ridged = gram + np.diag(np.append(_priors(len(gram) - 1, _LINEAR_PRECISION), 0) + 1e-9 * gram.diagonal() + 1e-12)
    root = np.linalg.cholesky(ridged)
    squares, shares = root[-1, -1] ** 2, root[-1, :-1]
    noise = np.sqrt(squares / rng.chisquare(max(rows - len(shares), 1))) * rng.standard_normal(len(shares))
    estimates, drawn = np.linalg.solve(root[:-1, :-1].T, np.array([shares, shares + noise]).T).T
    return estimates, drawn, float(squares / rows)


def match(seen: Floats, wanted: Floats, rng: np.random.Generator) -> Indices:
    """For each wanted mean, the place of one of the five nearest that were seen."""
    order = np.argsort(seen)
    rising, count = seen[order].round(10), min(DONORS, len(seen))
    places = np.searchsorted(rising[:-count] + rising[count:], 2 * wanted) + rng.integers(count, size=len(wanted))
    if (rising[:-count] == rising[count:]).any():
        # Where many rows tie, five of them would stand for all. A bootstrap sample of the tie stands for it instead.
        starts = np.searchsorted(rising, rising[places])
        sizes = np.searchsorted(rising, rising[places], side="right") - starts
        shares = rng.random(len(seen))[starts + rng.integers(sizes)]
        places = np.where(sizes > count, starts + (shares * sizes).astype(np.intp), places)
        order = order[np.lexsort((order, rising))]  # NumPy's order of ties depends on the processor
    return np.asarray(order[places])


@dataclass(frozen=True, eq=False)
class Multinomial:
    """The penalised log-likelihood of several levels, for the one solver. With two it is the logistic one."""

    columns: Floats
    indicators: Floats  # of every level but the first, row

    exact_curvature = True

    def cheap_curvature(self, problems: int) -> bool:
        return False

    def of_problems(self, problems: Indices) -> Self:
        return self

    def values(self, betas: Floats) -> Floats:
        return self.evaluate(betas).values

    def evaluate(self, betas: Floats, curvature: bool = False) -> Evaluation:
        checkpoint()
        beta = betas.reshape(len(self.indicators), -1)
        priors = _priors(beta.shape[1], _LOGISTIC_PRECISION)
        odds = np.minimum(beta @ self.columns, 300)
        value = np.vdot(odds, self.indicators) - (priors * beta**2).sum() / 2
        totals = 1 + np.exp(odds, out=odds).sum(axis=0)
        chances = np.divide(odds, totals, out=odds)
        score = (self.indicators - chances) @ self.columns.T - priors * beta
        information = self._information(chances) + np.diag(np.tile(priors, len(beta))) if curvature else None
        values = np.array([value - np.log(totals).sum()])
        return Evaluation(values, score.reshape(1, -1), None if information is None else information[None])

    def _information(self, chances: Floats) -> Floats:
        if len(chances) == 1:
            scaled = self.columns * np.sqrt(chances * (1 - chances))
            return np.asarray(scaled @ scaled.T)
        width, size = len(self.columns), len(chances) * len(self.columns)
        information = np.zeros((size, size))
        for start in range(0, chances.shape[1], step := _PART_CELLS // size + 1):
            columns = self.columns[:, start : start + step]
            crossed = (chances[:, None, start : start + step] * columns).reshape(size, -1)
            information -= crossed @ crossed.T
            for level, own in enumerate((crossed @ columns.T).reshape(-1, width, width)):
                information[level * width : (level + 1) * width, level * width : (level + 1) * width] += own
        return information


class LevelModel:
    """One chain's model for a categorical column. Each sweep starts from the last one's estimates."""

    def __init__(self, indicators: Floats, width: int) -> None:
        self._indicators, self._sweeps = indicators, 0
        counts = indicators.sum(axis=1)
        self._beta: Floats = np.zeros((len(indicators), width))
        self._beta[:, 0] = np.log(counts / (indicators.shape[1] - counts.sum()))
        self._root: Floats = np.eye(self._beta.size)
        self._inverse: Floats = self._root

    def draw(self, seen: Floats, wanted: Floats, rng: np.random.Generator) -> tuple[Indices, float]:
        """The levels drawn, and the log-likelihood for each row seen."""
        objective, start = Multinomial(seen, self._indicators), self._beta.reshape(1, -1)
        # The curvature hardly moves once the other columns have been imputed, so it is found ever more seldom.
        is_due, self._sweeps = self._sweeps & (self._sweeps - 1) == 0 and self._sweeps != 2, self._sweeps + 1
        if self._sweeps == 1:
            self._refresh(objective, start)
        found = maximise(objective, start, self._inverse, _STOPPING)
        if is_due:
            self._refresh(objective, found.betas)
        self._beta = found.betas.reshape(self._beta.shape)
        drawn = self._beta + (self._root @ rng.standard_normal(self._beta.size)).reshape(self._beta.shape)
        ends = 1 + np.cumsum(np.exp(np.minimum(drawn @ wanted, 300)), axis=0)
        points = rng.random(wanted.shape[1]) * ends[-1]
        return (points > 1) + (points > ends[:-1]).sum(axis=0), float(found.values[0]) / seen.shape[1]

    def _refresh(self, objective: Multinomial, at: Floats) -> None:
        curvatures = objective.evaluate(at, curvature=True).curvatures
        assert curvatures is not None
        self._root = np.linalg.inv(np.linalg.cholesky(curvatures[0] + 1e-10 * np.diag(curvatures[0].diagonal()))).T
        self._inverse = self._root @ self._root.T

"""The exact likelihood of matched sets, given the number of events in each."""

from dataclasses import dataclass, replace

import numpy as np

from estimation.errors import InputError
from estimation.model.design.matrix import Design
from estimation.model.fitting.parts import Share, SumOfParts, require_room
from estimation.model.sample.groups import Groups
from estimation.parallel import ordered_map
from estimation.phrases import quoted
from estimation.special import expit
from estimation.values import Flags, Floats, Indices

_PART_CELLS = 2**18
_LARGEST_RECURSION = 2 * 10**7  # rows × events of one set
_ROWS_WITHOUT_UNDERFLOW = 200  # a chance of 2 to the minus this is still a number


@dataclass(frozen=True, eq=False)
class Sets:
    """Sets of about one size, side by side. Each has its rarer outcome first, and its columns less their first row.

    Where that outcome is the non-event, the signs are turned, which leaves the likelihood as it is.
    """

    columns: Floats  # column, place in the set, set
    rows: Indices  # place in the set, set; −1 fills up a smaller set
    rarer: Indices
    is_turned: Flags

    @property
    def flat(self) -> Floats:
        return self.columns.reshape(len(self.columns), -1)

    @property
    def is_rarer(self) -> Flags:
        return np.arange(len(self.rows))[:, None] < self.rarer

    def predictors(self, beta: Floats) -> Floats:
        predictors = (beta @ self.flat).reshape(self.rows.shape)
        if self.rows[-1].min() < 0:
            predictors[self.rows < 0] = -np.inf
        return predictors


class ConditionalLikelihood(SumOfParts[Sets]):
    @classmethod
    def of(cls, design: Design, y: Flags, groups: Groups) -> "ConditionalLikelihood":
        """Sets with one outcome only say nothing, and are left out."""
        require_room(design)
        sizes, events = groups.sizes, groups.events(y)
        rarer, is_turned = np.minimum(events, sizes - events), 2 * events > sizes
        if (sizes * rarer).max() > _LARGEST_RECURSION:
            raise InputError(
                f"A set of {quoted(groups.column.name)} has {sizes[(sizes * rarer).argmax()]:,} rows, too many for the "
                "exact conditional likelihood. Sets so large do no harm as a categorical predictor."
            )
        order = np.argsort(2 * groups.codes + (y == is_turned[groups.codes]), kind="stable")
        starts = np.cumsum(sizes) - sizes
        kinds = np.where(rarer > 0, 2 * np.ceil(3 * np.log2(sizes)) + (rarer > 1), -1)
        runs = []
        for kind in np.unique(kinds[kinds >= 0]):
            alike = np.flatnonzero(kinds == kind)
            cells = len(alike) * sizes[alike].max() * max(design.width, rarer[alike].max() // 4)
            runs += np.array_split(alike, min(-(-cells // _PART_CELLS), len(alike)))

        def build(chosen: Indices) -> Sets:
            places = np.arange(sizes[chosen].max())[:, None]
            is_real = places < sizes[chosen]
            rows = order[starts[chosen] + places * is_real]
            columns = design.block(rows.ravel()).matrix().T.reshape(design.width, *rows.shape)
            columns -= columns[:, :1].copy()
            if is_turned[chosen].any():
                columns *= 1 - 2 * is_turned[chosen]
            return Sets(columns, np.where(is_real, rows, -1), rarer[chosen], is_turned[chosen])

        return cls(list(ordered_map(build, runs)), design.rows, design.width)

    def on(self, kept: Indices) -> "ConditionalLikelihood":
        parts = [
            replace(each, columns=each.columns[kept]) if len(kept) < len(each.columns) else each for each in self.parts
        ]
        return ConditionalLikelihood(parts, sum(each.rows.size for each in parts), len(kept))

    def of_part(self, part: Sets, beta: Floats, curvature: bool) -> Share:
        value, chances, jointly = _choose(part, beta, curvature)
        score = part.flat @ (part.is_rarer - chances).ravel()
        if not curvature:
            return value, score, None
        weighted = part.columns * chances
        means = weighted.sum(axis=1)
        information = weighted.reshape(part.flat.shape) @ part.flat.T - means @ means.T
        if jointly is not None:
            crossed = jointly.reshape(part.flat.shape) @ part.flat.T
            information += crossed + crossed.T
        return value, score, information

    def chances(self, beta: Floats, y: Flags) -> Floats:
        """That each row is an event, given how many its set has."""
        found = y.astype(float)
        for part in self.parts:
            own, is_real = _choose(part, beta, False)[1], part.rows >= 0
            found[part.rows[is_real]] = np.where(part.is_turned, 1 - own, own)[is_real]
        return found

    def separates(self, direction: Floats) -> bool:
        """Whether in no set an event lies below a non-event along this direction, and in some it lies above."""
        worst, best = 0.0, 0.0
        for part in self.parts:
            own = part.predictors(direction)
            lowest = np.where(part.is_rarer, own, np.inf).min(axis=0)
            worst = max(worst, (np.where(part.is_rarer, -np.inf, own).max(axis=0) - lowest).max())
            best = max(best, np.abs(own[part.rows >= 0]).max())
        return worst < 1e-5 * best


def _choose(sets: Sets, beta: Floats, curvature: bool) -> tuple[float, Floats, Floats | None]:
    """The log-likelihood, and each row's chance to have the rarer outcome.

    For the curvature of sets with several, also each row's Σ x · P(both have it) over the rows before it.
    """
    predictors = sets.predictors(beta)
    if sets.rarer.max() == 1:
        top = predictors.max(axis=0)
        odds = np.exp(np.subtract(predictors, top, out=predictors), out=predictors)
        totals = odds.sum(axis=0)
        return -float((top + np.log(totals)).sum()), np.divide(odds, totals, out=odds), None
    # A constant for each set changes nothing. With it the rows are coins whose total is likely to be the one seen.
    predictors -= _shifts(predictors, sets.rarer)
    heads, tails = expit(predictors), expit(-predictors)
    size, count = predictors.shape
    ending = np.zeros((size + 1, sets.rarer.max() + 1, count))  # that the later rows bring each total so far to it
    ending[size, sets.rarer, np.arange(count)] = 1
    for place in reversed(range(size)):
        np.multiply(ending[place + 1], tails[place], out=ending[place])
        ending[place, :-1] += heads[place] * ending[place + 1, 1:]
    total = np.maximum(ending[0, 0], 1e-300)
    value = -np.logaddexp(0, np.where(sets.is_rarer, -predictors, predictors)).sum() - np.log(total).sum()
    chances, jointly = np.empty((size, count)), np.empty(sets.columns.shape) if curvature else None
    # The chance of each total so far, and then for each column that chance times its sum over the heads.
    so_far = np.zeros((1 + curvature * len(sets.columns), ending.shape[1], count))
    so_far[0, 0] = 1
    for place in range(size):
        raised = so_far[:, :-1] * heads[place]
        found = np.einsum("jms,ms->js", raised, ending[place + 1, 1:]) / total
        chances[place] = found[0]
        if jointly is not None:
            jointly[:, place] = found[1:]
            raised[1:] += sets.columns[:, place, None] * raised[0]
        so_far *= tails[place]
        so_far[:, 1:] += raised
    return float(value), chances, jointly


def _shifts(predictors: Floats, rarer: Indices) -> Floats:
    falling, sets = -np.sort(-predictors, axis=0), np.arange(len(rarer))
    shifts = (falling[rarer - 1, sets] + falling[rarer, sets]) / 2
    for _ in range(8 if len(predictors) > _ROWS_WITHOUT_UNDERFLOW else 0):
        heads = expit(predictors - shifts)
        shifts += np.clip((heads.sum(axis=0) - rarer) / ((heads * (1 - heads)).sum(axis=0) + 1), -2, 2)
    return np.asarray(shifts)

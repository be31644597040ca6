"""The likelihood of groups with a normal random intercept, by adaptive Gauss–Hermite quadrature.

A group's intercept is spread × z, with z standard normal. The spread is the last coefficient. The likelihood is even
in it, so a spread of zero is an ordinary maximum and needs no constraint.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from estimation.model.fitting.likelihood import Likelihood, RowTerms
from estimation.model.fitting.parts import Share, SumOfParts, require_room
from estimation.model.fitting.solver import Evaluation
from estimation.model.sample.groups import Groups
from estimation.parallel import ordered_map
from estimation.values import Flags, Floats, Indices

NODE_COUNTS = (5, 7, 11, 17, 25, 41, 65, 101, 161, 255)
_PART_ROWS = 8192
_MODE_ROUNDS = 60


@dataclass(frozen=True, eq=False)
class Run:
    """Whole groups, one after the other."""

    columns: Floats  # column, row
    y: Flags
    counts: Floats | None
    sizes: Indices
    starts: Indices

    def terms(self, predictors: Floats, intercepts: Floats) -> RowTerms:
        return RowTerms(self.each_row(intercepts) + predictors, self.y, self.counts, self.starts)

    def each_row(self, of_groups: Floats) -> Floats:
        return np.repeat(of_groups, self.sizes, axis=-1)

    def each_group(self, of_rows: Floats) -> Floats:
        return np.add.reduceat(of_rows, self.starts, axis=-1)

    def modes(self, predictors: Floats, spread: float) -> tuple[Floats, Floats]:
        """Each group's likeliest z, and its standard deviation there. Nodes need them only roughly."""
        modes, longest = np.zeros(len(self.sizes)), 2 / max(abs(spread), 1e-9)
        for _ in range(_MODE_ROUNDS):
            terms = self.terms(predictors, spread * modes)
            bends = 1 + spread**2 * self.each_group(terms.variances())
            steps = (spread * self.each_group(terms.residuals()) - modes) / bends
            modes += np.clip(steps, -longest, longest)
            if (steps**2 * bends).max() < 1e-3:
                break
        return modes, bends**-0.5


class MarginalLikelihood(SumOfParts[Run]):
    exact_curvature = False  # the derivatives match the values only as closely as the quadrature is right

    def __init__(self, parts: Sequence[Run], nodes: int) -> None:
        super().__init__(parts, sum(len(each.y) for each in parts), len(parts[0].columns))
        self.nodes = nodes
        places, weights = hermegauss(nodes)
        self._places, self._log_weights = places[:, None], (np.log(weights / weights.sum()) + places**2 / 2)[:, None]

    @classmethod
    def of(cls, likelihood: Likelihood, groups: Groups) -> "MarginalLikelihood":
        require_room(likelihood.design)
        order, ends = np.argsort(groups.codes, kind="stable"), np.cumsum(groups.sizes)
        cuts = np.flatnonzero(np.diff((ends - 1) // _PART_ROWS)) + 1

        def build(chosen: Indices) -> Run:
            sizes = groups.sizes[chosen]
            rows = order[ends[chosen[0]] - sizes[0] : ends[chosen[-1]]]
            counts = None if likelihood.weights is None else likelihood.weights[rows]
            columns = likelihood.design.block(rows).matrix().T
            return Run(columns, likelihood.y[rows], counts, sizes, np.cumsum(sizes) - sizes)

        return cls(list(ordered_map(build, np.split(np.arange(len(groups)), cuts))), NODE_COUNTS[0])

    def with_nodes(self, nodes: int) -> "MarginalLikelihood":
        return MarginalLikelihood(self.parts, nodes)

    def evaluate(self, betas: Floats, curvature: bool = False) -> Evaluation:
        """Away from the maximum the likelihood may bend upwards, which would send Newton's step downhill."""
        values, scores, curvatures = super().evaluate(betas, curvature)
        if curvatures is not None:
            sizes, axes = np.linalg.eigh(curvatures)
            turned = (axes * np.abs(sizes)[:, None]) @ axes.mT
            curvatures = np.where((sizes[:, :1, None] < 0), turned, curvatures)
        return Evaluation(values, scores, curvatures)

    def of_part(self, part: Run, beta: Floats, curvature: bool) -> Share:
        predictors, spread = beta[:-1] @ part.columns, float(beta[-1])
        modes, widths = part.modes(predictors, spread)
        z = modes + widths * self._places  # node, group
        terms = part.terms(predictors, spread * z)
        logs = terms.log_likelihood + self._log_weights - z**2 / 2
        shares = np.exp(logs - (top := logs.max(axis=0)))
        value = float((top + np.log(widths * shares.sum(axis=0))).sum())
        shares /= shares.sum(axis=0)
        residuals, row_shares = terms.residuals(), part.each_row(shares)
        by_spread = z * part.each_group(residuals)
        score = np.append(part.columns @ np.einsum("ki,ki->i", residuals, row_shares), np.vdot(by_spread, shares))
        if not curvature:
            return value, score, None
        # Louis's formula: the information if z were known, less the variance over z of the score.
        variances = np.multiply(terms.variances(), row_shares, out=row_shares)
        information = np.empty((len(beta), len(beta)))
        information[:-1, :-1] = (part.columns * variances.sum(axis=0)) @ part.columns.T
        information[-1, :-1] = information[:-1, -1] = part.columns @ np.einsum("ki,ki->i", variances, part.each_row(z))
        information[-1, -1] = np.vdot(z**2, part.each_group(variances))
        scores = np.array([*(part.each_group(residuals * column) for column in part.columns), by_spread])
        scores = ((scores - (scores * shares).sum(axis=1, keepdims=True)) * np.sqrt(shares)).reshape(len(beta), -1)
        return value, score, information - scores @ scores.T

    def rough_spread(self, beta: Floats) -> float:
        """By moments, from how much the groups' residuals vary under coefficients that ignore the groups."""
        excess = scale = 0.0
        for part in self.parts:
            terms = part.terms(beta @ part.columns, np.zeros(len(part.sizes)))
            gaps, variances = part.each_group(terms.residuals()), part.each_group(terms.variances())
            weights = 1 / (1 + variances / 2) ** 2
            excess += float(weights @ (gaps**2 - variances))
            scale += float(weights @ variances**2)
        return float(np.sqrt(np.clip(excess / scale, 0.02, 9)))

    def group_effects(self, beta: Floats) -> Floats:
        """Rows: each group's likeliest intercept given its rows, and the standard deviation of that."""
        return np.asarray(beta[-1] * np.hstack([part.modes(beta[:-1] @ part.columns, beta[-1]) for part in self.parts]))

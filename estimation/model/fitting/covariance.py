"""The covariance of the estimates: from the model, the sandwich, the cluster jackknife or a survey's design."""

from dataclasses import dataclass

import numpy as np

from estimation.data.table import TextColumn
from estimation.errors import InputError
from estimation.model.design.matrix import Design
from estimation.model.fitting.dispersion import Dispersion
from estimation.model.fitting.jackknife import without_each
from estimation.model.fitting.likelihood import Likelihood, add_up
from estimation.model.fitting.maximum import Point
from estimation.model.inference import Inference, robust_inference
from estimation.model.sample.survey import SurveyDesign
from estimation.parallel import ordered_map
from estimation.phrases import quoted
from estimation.values import Codes, Floats, Indices

FEWEST_CLUSTERS_FOR_SANDWICH = 200


@dataclass(frozen=True)
class Covariance:
    root: Floats  # V = root root′, on the fitted columns
    inference: Inference
    stepped: tuple[int, ...] = ()  # clusters whose jackknife refit is one Newton step, as it has no maximum


def upper_root(covariance: Floats) -> Floats:
    """The upper triangular root. Unlike the lower one it gives the same draws however columns are centred."""
    try:
        return np.ascontiguousarray(np.linalg.cholesky(covariance[::-1, ::-1])[::-1, ::-1], dtype=float)
    except np.linalg.LinAlgError:
        raise InputError(
            "The data say too little about some coefficients to give standard errors. Try fewer predictors."
        ) from None


def robust_covariance(
    likelihood: Likelihood, point: Point, root: Floats, clusters: TextColumn | None, observations: int, is_unasked: bool
) -> Covariance:
    """`root` is that of the model's own covariance."""
    if clusters is None:
        meat = _meat(likelihood.design, _residuals(likelihood, point) / np.sqrt(likelihood.counts(slice(None))), None)
        inference = robust_inference("robust", "robust standard errors")
        return Covariance(_rooted(root, root.T @ meat @ root, observations), inference)
    count = len(clusters.levels)
    if count < 2:
        raise InputError(f"Clustered standard errors need two clusters or more; {quoted(clusters.name)} has one.")
    errors = f"standard errors clustered by {clusters.name} ({count:,} clusters)"
    if count >= FEWEST_CLUSTERS_FOR_SANDWICH:
        meat = _meat(likelihood.design, _residuals(likelihood, point), clusters.codes)
        return Covariance(
            _rooted(root, root.T @ meat @ root, count), robust_inference("cluster", errors, count, None, is_unasked)
        )
    estimates, stepped = without_each(likelihood, point, root, clusters)
    spread = np.linalg.solve(root, (estimates - estimates.mean(axis=0)).T) * (count - 1) / count
    inference = robust_inference("jackknife", f"jackknife {errors}", count, count - 1, is_unasked)
    return Covariance(_rooted(root, spread @ spread.T, count), inference, stepped)


def survey_root(likelihood: Likelihood, point: Point, root: Floats, survey: SurveyDesign) -> Floats:
    """From the variation of the clusters' scores about their stratum's mean. A cluster with no row used has a zero.

    The scores add up to zero, so a stratum's only cluster is centred at the overall mean by leaving it as it is.
    """
    residuals, drawn = _residuals(likelihood, point), survey.drawn
    spare = np.maximum(drawn - 1, 1)
    meat = _meat(likelihood.design, residuals * np.sqrt(drawn / spare)[survey.strata], survey.clusters)
    if len(drawn) > 1:
        meat -= _meat(likelihood.design, residuals * np.sqrt((drawn > 1) / spare)[survey.strata], survey.strata)
    return _rooted(root, root.T @ meat @ root)


def scaled_covariance(root: Floats, dispersion: Dispersion) -> Covariance:
    """For a coefficient that rests on one row, which can only be assumed to vary as the others do."""
    errors = "standard errors scaled for the variation between rows (quasi-binomial)"
    inference = robust_inference("scaled", errors, freedom=dispersion.df, is_unasked=True)
    return Covariance(root * np.sqrt(dispersion.ratio), inference)


def _rooted(root: Floats, middle: Floats, count: float = np.inf) -> Floats:
    """A root of root · middle · root′ × count/(count − 1). With few clusters `middle` is singular."""
    sizes, axes = np.linalg.eigh(middle / (1 - 1 / count))
    return np.asarray(root @ (axes * np.sqrt(np.maximum(sizes, 0))) @ axes.T)


def _residuals(likelihood: Likelihood, point: Point) -> Floats:
    parts = likelihood.design.map(lambda block, rows: likelihood.row_terms(block, rows, point.beta[None]).residuals())
    return np.hstack([part[0] for part in parts])


def _meat(design: Design, residuals: Floats, clusters: Codes | Indices | None) -> Floats:
    """Σ u u′, with u the sum of residual · x over a cluster, or that of a row."""
    if clusters is None:
        return np.asarray(add_up(design.map(lambda block, rows: (block.grams(residuals[None, rows] ** 2)[0],)))[0])
    # NumPy sorts short integers by counting.
    order = np.argsort(clusters.astype(np.min_scalar_type(clusters.max())), kind="stable")

    def cluster_scores(run: slice) -> tuple[int, int, Floats]:
        rows = order[run]
        columns, codes = design.block(rows).matrix().T, clusters[rows]
        starts = np.flatnonzero(np.diff(codes, prepend=-1))
        return (
            codes[0],
            codes[-1],
            np.add.reduceat(np.multiply(columns, residuals[rows], out=columns), starts, axis=1).T,
        )

    meat = np.zeros((design.width, design.width))
    open_code, open_score = -1, np.zeros(design.width)  # a cluster may go on in the next run
    for first, last, scores in ordered_map(cluster_scores, design.runs(design.width // 4 + 1)):
        if first == open_code:
            scores[0] += open_score
        else:
            meat += np.outer(open_score, open_score)
        meat += scores[:-1].T @ scores[:-1]
        open_code, open_score = last, scores[-1]
    return meat + np.outer(open_score, open_score)

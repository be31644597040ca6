"""Fits whose likelihood is one of groups of rows: matched sets, and a random intercept."""

import dataclasses
from itertools import pairwise

import numpy as np

from estimation.errors import InputError, Remedy
from estimation.model.design.encoding import Encoding
from estimation.model.design.matrix import Design
from estimation.model.edits import remove_terms
from estimation.model.fitted import Fit
from estimation.model.fitting.conditional import ConditionalLikelihood
from estimation.model.fitting.covariance import upper_root
from estimation.model.fitting.likelihood import Likelihood
from estimation.model.fitting.marginal import NODE_COUNTS, MarginalLikelihood
from estimation.model.fitting.maximum import Point, is_ordinary
from estimation.model.fitting.rank import Rank, rank_of, with_one_more
from estimation.model.fitting.solver import Solution, Stopping, maximise
from estimation.model.inference import CONDITIONAL, RANDOM_INTERCEPT
from estimation.model.link import Link
from estimation.model.sample.sample import Sample
from estimation.phrases import listed, quoted
from estimation.progress import report
from estimation.values import Floats

_STEPS_BEFORE_SUSPICION = 24
_LARGEST_SPREAD = 30
# More nodes may move no estimate by more than this many standard errors, and the log-likelihood by no more either.
_SETTLED = 1e-4


def fit_matched(sample: Sample) -> Fit:
    assert sample.groups
    encoding = Encoding(sample.variables, sample.terms, has_intercept=False)
    design, name = Design(encoding, sample.values, len(sample.y)), quoted(sample.groups.column.name)
    objective = ConditionalLikelihood.of(design, sample.y, sample.groups)
    if not objective.parts:
        raise InputError(f"No set of {name} has both an event and a non-event, so there is nothing to compare.")
    _, scores, information = objective.evaluate(np.zeros((1, len(encoding))), curvature=True)
    assert information is not None
    rank = rank_of(information[0])
    if not len(rank.basis.kept):
        raise InputError(
            f"No predictor differs within the sets of {name} that have both outcomes. What the sets were matched on "
            "cannot be estimated. Tick a predictor that does differ."
        )
    design, objective, inverse = design.on(rank.basis), objective.on(rank.basis.kept), np.linalg.inv(rank.gram)
    first = scores[:, rank.basis.kept] @ inverse
    first /= max(1, np.abs(first).max())
    found = maximise(objective, first, inverse, Stopping(1e-13, _STEPS_BEFORE_SUSPICION, with_curvature=True))
    if not is_ordinary(found, 2 * design.reach, len(sample.y))[0]:
        _refuse_separation(sample, encoding, rank, objective, found.path[-1] - found.path[max(len(found.path) - 3, 0)])
        found = maximise(objective, found.betas, found.inverses, Stopping(1e-13, with_curvature=True))
        if not is_ordinary(found, 2 * design.reach, len(sample.y))[0]:
            raise InputError("The fit did not settle, as when the sets are all but separated. Try fewer predictors.")
    point = Point(found.betas[0], found.inverses[0], float(found.values[0]), (0 * first[0], *found.path))
    root = upper_root(point.inverse)
    return Fit(
        outline=sample,
        encoding=encoding,
        rank=rank,
        beta=point.beta,
        root=root,
        inference=CONDITIONAL,
        likelihood=Likelihood(design, sample.y, None),
        objective=objective,
        point=point,
        information_root=root,
        log_likelihood=point.value,
    )


def _refuse_separation(
    sample: Sample, encoding: Encoding, rank: Rank, objective: ConditionalLikelihood, heading: Floats
) -> None:
    """A single column is blamed if it can be; otherwise those along which the climb was heading."""
    axes = np.eye(len(heading))
    alone = [axis for axis in axes if objective.separates(axis) or objective.separates(-axis)]
    if not alone and not objective.separates(heading):
        return
    moving = np.sum(alone, axis=0) > 0 if alone else np.abs(heading) > 1e-3 * np.abs(heading).max()
    blamed = [encoding.coefficients[place] for place in rank.basis.kept[moving]]
    terms = list(dict.fromkeys(each.term for each in blamed))
    raise InputError(
        f"The sets are separated by {listed([quoted(each.name) for each in blamed])}: wherever the events of a set "
        "differ from its other rows in this, they differ in the same direction. The odds ratio would be 0 or "
        "infinite, so no estimate is shown. Merge rare levels, or leave the predictor out.",
        [Remedy(f"Leave out {' × '.join(term)}", remove_terms(sample.model, [term])) for term in terms[:2]],
    )


def with_random_intercept(plain: Fit) -> Fit:
    """Climbs on from the fit that ignores the groups, in the directions that it has not taken to infinity."""
    sample, groups = plain.sample, plain.sample.groups
    assert groups
    _check_groups(sample)
    objective = MarginalLikelihood.of(plain.likelihood, groups)
    spread, far = objective.rough_spread(plain.beta), plain.limits.offset if plain.limits else 0
    # Averaging over the groups flattens the coefficients by about this factor (Zeger, Liang and Albert 1988).
    start = np.append(far + (plain.beta - far) * np.sqrt(1 + 0.346 * spread**2), spread)
    free = np.pad(plain.information_root, (0, 1))
    free[-1, -1] = 1 / np.sqrt(len(groups))
    objective, found = _climb(objective, start, free)
    beta = found.betas[0]
    beta[-1] = abs(beta[-1])
    if found.values[0] < plain.log_likelihood + 1e-8:
        beta = np.append(plain.beta, 0.0)
    values, _, curvatures = objective.evaluate(beta[None], curvature=True)
    assert curvatures is not None
    root = free @ upper_root(np.linalg.inv(free.T @ curvatures[0] @ free))
    if (wider := _enough_for_profiles(objective, beta, root)) is not objective:
        objective, values = wider, wider.values(beta[None])
    encoding, rank = Encoding(sample.variables, sample.terms, has_spread=True), with_one_more(plain.rank)
    limits = plain.limits and dataclasses.replace(
        plain.limits, directions=np.pad(plain.limits.directions, ((0, 0), (0, 1)))
    )
    return dataclasses.replace(
        plain,
        encoding=encoding,
        rank=rank,
        beta=beta,
        root=root,
        inference=RANDOM_INTERCEPT,
        link=Link(spread=float(beta[-1])),
        limits=limits,
        rest=None,
        likelihood=Likelihood(Design(encoding, sample.values, len(sample.y)).on(rank.basis), sample.y, sample.weights),
        objective=objective,
        point=Point(beta, root @ root.T, float(values[0]), tuple(found.path)),
        information_root=root,
        log_likelihood=float(values[0]),
    )


def _enough_for_profiles(objective: MarginalLikelihood, beta: Floats, root: Floats) -> MarginalLikelihood:
    """Intervals and surfaces reach a wider spread than the estimate's, and a wider spread needs more nodes."""
    error = float(np.linalg.norm(root[-1]))
    if error < 0.05 * beta[-1]:
        return objective
    wide = beta + root @ root[-1] / error**2 * min(4 * error, 2 + beta[-1])
    wide[-1] = max(wide[-1], beta[-1] + 0.5)
    value = objective.values(wide[None])[0]
    for nodes in (each for each in NODE_COUNTS[:-3] if each > objective.nodes):
        finer = objective.with_nodes(nodes)
        if abs(value - (value := finer.values(wide[None])[0])) < 10 * _SETTLED:
            break
        objective = finer
    return objective


def _check_groups(sample: Sample) -> None:
    assert sample.groups
    groups, name = sample.groups, quoted(sample.groups.column.name)
    if len(groups) < 3:
        raise InputError(f"A random intercept needs three groups or more, and {name} has {len(groups)}.")
    events = groups.events(sample.y)
    if not ((events > 0) & (events < groups.sizes)).any():
        raise InputError(
            f"No group of {name} has both an event and a non-event, so the spread between groups has no finite "
            "estimate. Use one row for each group, or clustered errors."
        )


def _climb(objective: MarginalLikelihood, start: Floats, free: Floats) -> tuple[MarginalLikelihood, Solution]:
    """With more nodes each time, until the next number would change nothing."""
    path: list[Floats] = []
    found = None
    for nodes, more in pairwise(NODE_COUNTS):
        report(f"Fitting the random intercept with {nodes} nodes")
        objective = objective.with_nodes(nodes)
        # Too few nodes blur the top, which is not worth a long search.
        found = maximise(objective, start[None], np.eye(free.shape[1]), Stopping(1e-8, 12 + nodes), free[None])
        start, path = found.betas[0], path + found.path[bool(path) :]
        if abs(start[-1]) > _LARGEST_SPREAD:
            start = start / abs(start[-1]) * 5
            continue
        values, scores, _ = objective.with_nodes(more).evaluate(start[None])
        slope = scores[0] @ free
        is_settled = max(abs(values[0] - found.values[0]), np.sqrt(abs(slope @ found.inverses[0] @ slope))) < _SETTLED
        if found.converged[0] and is_settled:
            found.path = path
            return objective, found
    raise InputError(
        "The groups differ so much that the random intercept cannot be estimated: nearly all have one outcome only, "
        "or a predictor foretells the outcome within them. Use clustered errors."
    )

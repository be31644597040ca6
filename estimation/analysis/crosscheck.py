"""The same log-likelihood handed to SciPy's general optimisers, which know nothing of its derivatives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from estimation.analysis.proportion import log_likelihood
from estimation.errors import InputError
from estimation.model.fit import fit_model
from estimation.model.fitted import has_both_outcomes
from estimation.model.inference import LIKELIHOOD, Inference, chosen_inference
from estimation.model.sample.sample import Sample
from estimation.progress import report
from estimation.values import Floats

_MOST_COEFFICIENTS = 60  # the numerical Hessian takes twice the square of this many evaluations
_MOST_GROUPED_ROWS = 10_000
_MOST_FOR_SIMPLEX = 5  # Nelder–Mead stalls in more dimensions


@dataclass(frozen=True)
class Answer:
    method: str
    estimates: Floats
    standard_errors: Floats
    maximum: float
    evaluations: int | None


@dataclass(frozen=True)
class CrossCheck:
    names: tuple[str, ...]
    ours: Answer
    others: tuple[Answer, ...]
    inference: Inference = LIKELIHOOD

    @property
    def largest_gap(self) -> float:
        """Between our estimates and any other, in standard errors."""
        errors = np.where(self.ours.standard_errors > 0, self.ours.standard_errors, 1)
        return max(float(np.max(np.abs(each.estimates - self.ours.estimates) / errors)) for each in self.others)


def cross_check(sample: Sample) -> CrossCheck:
    chosen_inference(sample.model).require("cross_check")
    return _check_regression(sample) if sample.terms or sample.groups else _check_proportion(sample)


def _check_proportion(sample: Sample) -> CrossCheck:
    from scipy.optimize import minimize_scalar

    share, size = sample.event_share, sample.observations
    events = share * size
    found = minimize_scalar(
        lambda chance: -float(log_likelihood(events, size, chance)),
        bounds=(0, 1),
        method="bounded",
        options={"xatol": 1e-12},
    )
    error = np.array([np.nan])
    if has_both_outcomes(sample):
        step = np.array([[1e-3 * min(found.x, 1 - found.x)]])
        curvature = _curvature(lambda points: log_likelihood(events, size, points[:, 0]), np.array([found.x]), step)
        error = step[0] / np.sqrt(curvature[0])
    exact_error = np.array([np.sqrt(share * (1 - share) / size)])
    ours = Answer("Closed form", np.array([share]), exact_error, float(log_likelihood(events, size, share)), None)
    search = Answer("Bounded search", np.array([found.x]), error, -float(found.fun), found.nfev)
    return CrossCheck(("Proportion",), ours, (search,))


def _check_regression(sample: Sample) -> CrossCheck:
    from scipy.optimize import minimize

    whole = fit_model(sample.as_independent())
    if whole.limits and whole.rest is None:
        raise InputError("No general optimiser can follow a coefficient to infinity.")
    fit = whole.rest or whole
    shown = [place for place, name in enumerate(fit.names) if name in whole.finite_names]
    if not shown:
        raise InputError("Every coefficient is infinite, so there is nothing to cross-check.")
    to_raw = fit.to_raw[shown]
    count = len(fit.beta)
    if count > _MOST_COEFFICIENTS:
        raise InputError(
            f"General optimisers are too slow for {count:,} coefficients; the cross-check takes up to "
            f"{_MOST_COEFFICIENTS}."
        )
    evaluations = 0

    def loss(points: Floats) -> Floats:
        nonlocal evaluations
        evaluations += len(points)
        return np.asarray(np.minimum(-fit.objective.values(points) / sample.observations, 1e100))

    def single_loss(beta: Floats) -> float:
        return float(loss(beta[None])[0])

    def loss_and_slope(beta: Floats) -> tuple[float, Floats]:
        steps = 1e-5 * np.eye(count)
        values = loss(np.vstack([beta, beta + steps, beta - steps]))
        return float(values[0]), (values[1 : count + 1] - values[count + 1 :]) / 2e-5

    def answer(method: str, beta: Floats) -> Answer:
        # A first, rough Hessian gives axes one standard error long, along which the second is accurate.
        root = 1e-3 * np.eye(count)
        if fit.encoding.has_spread:
            beta[-1] = abs(beta[-1])
        for length in (0.02, 1.0):
            sizes, axes = np.linalg.eigh(_curvature(fit.unpenalised.values, beta, root))
            root = length * root @ axes / np.sqrt(np.maximum(sizes, 1e-300))
        errors = np.linalg.norm(to_raw @ root, axis=1)
        return Answer(method, to_raw @ beta, errors, float(fit.unpenalised.values(beta[None])[0]), evaluations)

    report("Cross-checking with BFGS")
    zero = np.zeros(count)
    zero[-1] = fit.encoding.has_spread  # at a spread of 0 the likelihood is level
    others = [answer("BFGS", minimize(loss_and_slope, zero, jac=True, method="BFGS", options={"gtol": 1e-10}).x)]
    if count <= _MOST_FOR_SIMPLEX and len(sample.y) <= (_MOST_GROUPED_ROWS if sample.groups else np.inf):
        report("Cross-checking with Nelder–Mead")
        evaluations = 0
        options: Any = {"xatol": 1e-7, "fatol": 1e-13, "maxfev": 5000, "initial_simplex": np.eye(count + 1, count, -1)}
        found = minimize(
            single_loss,
            zero,
            method="Nelder-Mead",
            options=options,
        )
        others.append(answer("Nelder–Mead", found.x))
    errors = np.linalg.norm(to_raw @ fit.information_root, axis=1)
    ours = Answer("Newton", fit.estimates[shown], errors, fit.log_likelihood, len(fit.point.path))
    return CrossCheck(tuple(fit.names[place] for place in shown), ours, tuple(others), fit.inference)


def _curvature(function: Callable[[Floats], Floats], point: Floats, steps: Floats) -> Floats:
    """Minus the central second differences along the columns of `steps`."""
    count = len(point)
    curvature = np.empty((count, count))
    for place in range(count):
        own, others = steps[:, place], steps[:, : place + 1].T
        corners = np.vstack([point + a * own + b * others for a in (1, -1) for b in (1, -1)])
        row = -np.array([1, -1, -1, 1]) @ function(corners).reshape(4, -1) / 4
        curvature[place, : place + 1] = curvature[: place + 1, place] = row
    return curvature

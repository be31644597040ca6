"""One scenario against another: the difference of their probabilities, and their ratio."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from estimation.analysis.draws import even_draws, percentile_interval
from estimation.analysis.predictions import Estimate, Predictions
from estimation.data.table import NumberColumn, Table
from estimation.special import expit
from estimation.values import Choice, Floats, Interval

ContrastKind = Literal["difference", "risk_ratio"]


class Against(Choice, frozen=True):
    """The contrast that the histogram shows, of the current scenario with another."""

    kind: ContrastKind
    scenario: int = 0


@dataclass(frozen=True, eq=False)
class Contrast:
    """One scenario against another."""

    estimate: float
    se_delta: float
    draws: Floats
    simulated: Interval
    interval: Interval  # what `simulated` tends to with ever more draws


def difference(predictions: Predictions, first: Estimate, second: Estimate) -> Contrast:
    """The second's probability less the first's."""
    fit = predictions.draws.fit
    error = fit.error_of(second.chance_gradient - first.chance_gradient)
    return _contrast(predictions, first, second, lambda base, own: own - base, float(error))


def risk_ratio(predictions: Predictions, first: Estimate, second: Estimate) -> Contrast:
    """The second's probability over the first's."""

    def ratio(base: Floats, own: Floats) -> Floats:
        return own / np.maximum(base, 1e-300)

    log_gradient = (1 - second.probability) * second.gradient - (1 - first.probability) * first.gradient
    error = predictions.draws.fit.error_of(log_gradient)
    return _contrast(
        predictions,
        first,
        second,
        ratio,
        float(error) * float(second.probability) / max(float(first.probability), 1e-300),
    )


def _contrast(
    predictions: Predictions,
    first: Estimate,
    second: Estimate,
    compare: Callable[[Floats, Floats], Floats],
    error: float,
) -> Contrast:
    fit, confidence, rows = predictions.draws.fit, predictions.confidence, np.array([first.gradient, second.gradient])
    log_odds = np.array([first.log_odds, second.log_odds])
    root = np.linalg.qr((rows @ fit.root).T).R.T
    freedom = max(round(float(fit.pooling.freedom_of(rows[1] - rows[0]))), 1) if fit.pooling else fit.inference.freedom
    even = log_odds[:, None] + root @ even_draws(freedom)[: root.shape[1]]
    draws, estimate = compare(first.draws, second.draws), float(compare(*expit(log_odds)))
    simulated, interval = (percentile_interval(each, confidence) for each in (draws, compare(*expit(even))))
    return Contrast(estimate, error, draws, simulated, interval)


def chosen_contrast(predictions: Predictions, own: int, against: Against | None) -> Contrast | None:
    """None if none is chosen, or either scenario has no estimate."""
    if against is None:
        return None
    first, second = (predictions.each[place].estimate for place in (against.scenario, own))
    compare = difference if against.kind == "difference" else risk_ratio
    return compare(predictions, first, second) if first and second else None


def against_the_first(predictions: Predictions) -> list[tuple[Contrast, Contrast] | None]:
    """The difference and the risk ratio of each later scenario; None where either cannot be estimated."""
    first, *others = (each.estimate for each in predictions.each)
    return [
        (difference(predictions, first, other), risk_ratio(predictions, first, other)) if first and other else None
        for other in others
    ]


def draws_table(predictions: Predictions, names: Sequence[str]) -> Table:
    """Each draw's coefficients, its probability in each scenario, and each scenario against the first."""
    fit = predictions.draws.fit
    columns = dict(zip(fit.names, predictions.draws.along(fit.to_raw), strict=True))
    for name, each, pair in zip(names, predictions.each, [None, *against_the_first(predictions)], strict=True):
        if each.estimate:
            columns[f"Probability: {name}"] = each.estimate.draws
        for title, contrast in zip(("Difference", "Risk ratio"), pair or (), strict=False):
            columns[f"{title}: {name} vs {names[0]}"] = contrast.draws
    return Table(tuple(NumberColumn(name, values) for name, values in columns.items()))

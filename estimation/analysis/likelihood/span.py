"""Whether a model can reproduce given linear predictors: those of the truth, or of a smaller model."""

from collections.abc import Callable

import numpy as np

from estimation.data.dataset import Dataset
from estimation.data.table import TextColumn, spell_number
from estimation.model.design.blocks import RowBlock
from estimation.model.fitted import Fit
from estimation.model.fitting.likelihood import add_up
from estimation.model.sample.sample import Sample
from estimation.special import expit
from estimation.values import Floats


def express(fit: Fit, targets: Callable[[slice], Floats]) -> Floats | None:
    """Coefficients that give each row of `targets` exactly on the fit's sample, or None if there are none."""
    if fit.sample.groups:
        return None
    likelihood, design = fit.likelihood, fit.likelihood.design
    crossed = add_up(design.map(lambda block, rows: (block.sums(targets(rows) * likelihood.counts(rows)),)))[0]
    betas = np.asarray(np.linalg.solve(likelihood.gram(), crossed.T).T)

    def matches(block: RowBlock, rows: slice) -> bool:
        return bool(np.allclose(block.times(betas), targets(rows), rtol=1e-6, atol=1e-6))

    return betas if all(design.map(matches)) else None


def true_chance(dataset: Dataset, sample: Sample) -> float | None:
    """Of simulated data, if it is the same in every row. It needs no fit, which a run of heads would not have."""
    log_odds = _true_log_odds(dataset, sample)
    return float(expit(log_odds[0])) if log_odds is not None and np.allclose(log_odds, log_odds[0]) else None


def true_coefficients(dataset: Dataset, fit: Fit) -> Floats | None:
    """The truth on the fitted columns, if the data were simulated and this model can hold it."""
    log_odds = _true_log_odds(dataset, fit.sample)
    betas = None if log_odds is None else express(fit, lambda rows: log_odds[None, rows])
    return None if betas is None else betas[0]


def _true_log_odds(dataset: Dataset, sample: Sample) -> Floats | None:
    if dataset.true_log_odds is None or sample.outcome != dataset.true_event[0] or sample.event is None:
        return None
    outcome, event = sample.table.column(sample.outcome), sample.event
    if isinstance(outcome, TextColumn) and dataset.true_event[1] == "1" and event in outcome.numbers:
        event = spell_number(outcome.numbers[event])  # a renamed level keeps its code
    log_odds = dataset.true_log_odds if event == dataset.true_event[1] else -dataset.true_log_odds
    return log_odds if sample.rows is None else log_odds[sample.rows]

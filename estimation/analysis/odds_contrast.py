"""The odds ratio between two scenarios, which is all that a design without probabilities can say of them."""

import numpy as np

from estimation.analysis.contrasts import Contrast
from estimation.analysis.draws import Draws, percentile_interval
from estimation.model.design.matrix import Design


def odds_contrast(draws: Draws, base: dict[str, float], own: dict[str, float], confidence: float) -> Contrast | None:
    """None if the data cannot estimate it."""
    fit = draws.fit
    with np.errstate(all="ignore"):  # a scenario may ask for the logarithm of zero
        rows = Design(fit.encoding, {name: np.array([base[name], own[name]]) for name in own}, 2).block(slice(None))
        difference = np.diff(rows.matrix(), axis=0)
        (row,), (is_estimable,) = fit.on_fitted_columns(difference)
        # What the sets were matched on has no coefficient, so scenarios that differ in it cannot be compared.
        if not (is_estimable and np.isfinite(row).all()) or fit.ends(row) != 0:
            return None
        log_ratio, error = float(row @ fit.beta), float(fit.error_of(row))
        low, high = np.exp(np.clip(log_ratio + fit.margin_of(row, confidence) * np.array([-1, 1]), -99, 99))
        ratios, estimate = np.exp(np.clip(draws.betas @ row, -99, 99)), float(np.exp(np.clip(log_ratio, -99, 99)))
    return Contrast(estimate, estimate * error, ratios, percentile_interval(ratios, confidence), (low, high))

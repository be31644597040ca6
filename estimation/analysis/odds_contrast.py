"""The odds ratio between two scenarios, and along a curve."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from estimation.analysis.contrasts import Contrast
from estimation.analysis.curves import curve_values
from estimation.analysis.draws import Draws, percentile_interval
from estimation.analysis.predictions import Predictions
from estimation.model.design.matrix import Design
from estimation.model.design.variables import Numeric
from estimation.values import Floats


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
        ratios, estimate = (
            np.exp(np.clip(draws.along(row[None])[0], -99, 99)),
            float(np.exp(np.clip(log_ratio, -99, 99))),
        )
    return Contrast(estimate, estimate * error, ratios, percentile_interval(ratios, confidence), (low, high))


@dataclass(frozen=True, eq=False)
class RatioCurve:
    against: float
    values: Floats
    ratios: Floats  # rows: the estimate, and the ends of its interval


def ratio_curves(predictions: Predictions, scenario: int, against: Mapping[str, float]) -> dict[str, RatioCurve]:
    """Of each spline and quadratic, with the predictors that it interacts with as in the scenario."""
    fit, at, curves = predictions.draws.fit, predictions.each[scenario].values, {}
    for name in fit.predictors:
        variable = fit.variables[name]
        if isinstance(variable, Numeric) and variable.shape in ("spline", "quadratic"):
            base = float(np.clip(against.get(name, predictions.draws.typical[name]), *variable.extent))
            values = np.union1d(curve_values(fit, name), base)
            held = {other: np.full(len(values), value) for other, value in at.items()}
            with np.errstate(all="ignore"):  # a scenario may ask for the logarithm of zero
                full = Design(fit.encoding, held | {name: values}, len(values)).block(slice(None)).matrix()
                rows, is_estimable = fit.on_fitted_columns(full - full[values == base])
                logs = fit.value_of(rows) + np.outer([0, -1, 1], fit.margin_of(rows, predictions.confidence))
            curves[name] = RatioCurve(base, values, np.where(is_estimable, np.exp(np.clip(logs, -99, 99)), np.nan))
    return curves

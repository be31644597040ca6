"""The probability against a predictor, averaged over the sample with every row set to each value in turn."""

from dataclasses import replace

import numpy as np

from estimation.analysis.curves import curve_values, is_discrete
from estimation.analysis.effects import Averager
from estimation.model.fitted import IMPUTATIONS_CHECKED, Fit
from estimation.progress import each_reported
from estimation.special import expit, logit
from estimation.values import Floats

_POINTS = 17


def averaged_curves(fit: Fit, confidence: float, first: int, count: int) -> dict[str, Floats]:
    """Rows: the values, the mean probability, and the ends of its interval. A lone predictor needs none."""
    fit.inference.require("probabilities")
    first = first if first < len(fit.predictors) else 0
    names = fit.predictors[first : first + count] if len(fit.predictors) > 1 else ()
    members = [replace(each, beta=fit.beta, root=fit.root) for each in fit.members(IMPUTATIONS_CHECKED)]
    averagers = [Averager(each, confidence) for each in members]

    def curve(name: str) -> Floats:
        values = curve_values(fit, name)
        values = values if is_discrete(fit, name) else np.linspace(values[0], values[-1], _POINTS)
        settings = [(name, working) for working in fit.variables[name].working(values).T]
        found = [[(risk, each.error(gradient)) for risk, gradient in each.risks(settings)] for each in averagers]
        risks, errors = np.mean(found, axis=0).T
        margins = averagers[0].critical * errors / np.maximum(risks * (1 - risks), 1e-300)
        return np.vstack([values, risks, expit(logit(risks) + np.outer([-1, 1], np.minimum(margins, 50)))])

    return dict(zip(names, each_reported("Averaging the curves", curve, names), strict=True))

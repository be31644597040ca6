"""How many clusters or sampling units each coefficient really rests on (Carter, Schnepel and Steigerwald 2017)."""

import numpy as np

from estimation.model.design.blocks import RowBlock
from estimation.model.design.encoding import INTERCEPT
from estimation.model.fitted import Fit
from estimation.values import Floats

_MOST_COEFFICIENTS, _FEW_UNITS = 40, 12


def too_few_units(fit: Fit) -> dict[str, float]:
    """Unequal weights or clusters can leave a coefficient far fewer than the degrees of freedom suggest."""
    least = min(_FEW_UNITS, (fit.inference.freedom or fit.inference.clusters) * (0.7 if fit.sample.survey else 0.4))
    counts = effective_clusters(fit).items()
    return {name: count for name, count in counts if count < least and (name != INTERCEPT or not fit.terms)}


def effective_clusters(fit: Fit) -> dict[str, float]:
    """(Σ γ)² / Σ γ², with γ a unit's expected share of the variance. Empty for independent rows."""
    own = fit.first_imputation or fit
    if own.inference.covariance not in ("survey", "cluster", "jackknife"):
        return {}
    places = [own.place(name) for name in own.finite_names[:_MOST_COEFFICIENTS]]
    if not places:
        return {}
    pulls = own.to_raw[places] @ own.information_root @ own.information_root.T

    def of_block(block: RowBlock, rows: slice) -> Floats:
        variances = own.likelihood.row_terms(block, rows, own.beta[None]).variances()
        return np.asarray(block.times(pulls) ** 2 * variances * own.likelihood.counts(rows))

    shares = np.hstack(list(own.likelihood.design.map(of_block, len(places))))
    if (units := own.sample.units) is not None:
        shares = np.array([np.bincount(units, each) for each in shares], float)
    counts = shares.sum(axis=1) ** 2 / (shares**2).sum(axis=1)
    return {own.names[place]: float(count) for place, count in zip(places, counts, strict=True)}

"""How many of a survey's sampling units each coefficient really rests on (Carter, Schnepel and Steigerwald 2017)."""

import numpy as np

from estimation.model.design.blocks import RowBlock
from estimation.model.fitted import Fit
from estimation.values import Floats

_MOST_COEFFICIENTS = 40


def effective_clusters(fit: Fit) -> dict[str, float]:
    """(Σ γ)² / Σ γ², with γ a unit's expected share of the variance. Empty for any other design."""
    own = fit.first_imputation or fit
    if (survey := own.sample.survey) is None:
        return {}
    places = [own.place(name) for name in own.finite_names[:_MOST_COEFFICIENTS]]
    if not places:
        return {}
    pulls = own.to_raw[places] @ own.information_root @ own.information_root.T

    def of_block(block: RowBlock, rows: slice) -> Floats:
        variances = own.likelihood.row_terms(block, rows, own.beta[None]).variances()
        return np.asarray(block.times(pulls) ** 2 * variances * own.likelihood.counts(rows))

    shares = np.hstack(list(own.likelihood.design.map(of_block, len(places))))
    if survey.clusters is not None:
        shares = np.array([np.bincount(survey.clusters, each) for each in shares], float)
    counts = shares.sum(axis=1) ** 2 / (shares**2).sum(axis=1)
    return {own.names[place]: float(count) for place, count in zip(places, counts, strict=True)}

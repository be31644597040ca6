"""Generalised variance inflation factors (Fox and Monette 1992)."""

from dataclasses import dataclass

import numpy as np

from estimation.model.fitted import Fit
from estimation.model.spec import Term

_HUGE_ERROR = 1e4  # for an infinite one; the factors are then within 10⁻⁸ of their limits


@dataclass(frozen=True)
class Inflation:
    vif: float
    df: int
    in_interaction: bool

    @property
    def error_multiple(self) -> float:
        """How many times larger the standard errors are than with unrelated predictors."""
        return float(self.vif ** (1 / (2 * self.df)))


def variance_inflation(fit: Fit) -> dict[Term, Inflation]:
    """det V₁₁ · det (V⁻¹)₁₁ for each term's block of the slopes' covariance V."""
    root = np.linalg.qr((fit.to_raw @ fit.completed_root(_HUGE_ERROR))[fit.slopes].T).R.T
    root = root / np.linalg.norm(root, axis=1, keepdims=True)
    inverse, found = np.linalg.inv(root), {}
    interacting = {name for term in fit.terms if len(term) > 1 for name in term}
    for term in fit.terms:
        if places := [at for at, place in enumerate(fit.slopes) if fit.coefficients[place].term == term]:
            sizes = np.concatenate([np.linalg.svdvals(root[places]), np.linalg.svdvals(inverse[:, places])])
            vif = float(np.exp(min(2 * np.log(sizes).sum(), 700)))
            found[term] = Inflation(vif, len(places), not interacting.isdisjoint(term))
    return found

"""How the uncertainty of a fit is known: its reference distribution, its tests, what it rules out, and its words.

The constructors at the end are the one table of what works together. Window, reports and command line all read it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import erfc, sqrt
from statistics import NormalDist
from typing import Literal

import numpy as np

from estimation import special
from estimation.model.spec import Model
from estimation.values import Floats

CovarianceKind = Literal["model", "robust", "cluster", "jackknife", "scaled"]
Feature = Literal[
    "profiles",  # profile intervals, bounds and curves, and the surface's regions
    "wald_intervals",
    "deviances",
    "criteria",  # AIC and BIC
    "independent_checks",  # DeLong's interval and the Hosmer–Lemeshow test
    "firth",
    "robust_errors",
]


@dataclass(frozen=True)
class Words:
    method: str = "maximum likelihood"
    tag: str = ""  # marks a figure that could be taken for the usual one
    remark: str = ""  # the same for a whole table
    objective: str = "likelihood"
    test: str = "likelihood-ratio"
    profile: str = "profile-likelihood"
    errors: str = ""  # the standard errors, if they are not the model's own
    normal_caveat: str = ""  # on intervals that come from the normal approximation all the same

    def tagged(self, text: str) -> str:
        return f"{text} ({self.tag})" if self.tag else text

    @property
    def with_errors(self) -> str:
        return f", with {self.errors}" if self.errors else ""

    @property
    def with_caveat(self) -> str:
        return f", {self.normal_caveat}" if self.normal_caveat else ""


@dataclass(frozen=True)
class Inference:
    method: Literal["ml", "firth"] = "ml"
    covariance: CovarianceKind = "model"
    tests: Literal["likelihood_ratio", "penalised", "wald"] = "likelihood_ratio"
    freedom: int | None = None  # of the t and F distributions that replace the normal and χ², where they do
    clusters: int = 0
    is_unasked: bool = False  # the data called for it, and the user did not
    unavailable: Mapping[Feature, str] = field(default_factory=dict)  # each with the reason
    words: Words = Words()

    def offers(self, feature: Feature) -> bool:
        return feature not in self.unavailable

    def why_not(self, feature: Feature) -> str:
        return self.unavailable.get(feature, "")

    def uses_profiles(self, wanted: bool) -> bool:
        """A wish that the user's own choice of errors rules out still counts, so that it can be refused in words."""
        if not self.offers("wald_intervals"):
            return True
        return wanted and (self.offers("profiles") or not self.is_unasked)

    # The standard library has the normal curve. Loading SciPy's would add 0.15 s to a plain run of 0.3 s.

    def critical_value(self, confidence: float) -> float:
        share = (1 + confidence) / 2
        return float(NormalDist().inv_cdf(share) if self.freedom is None else special.stdtrit(self.freedom, share))

    def p_values(self, statistics: Floats) -> Floats:
        if self.freedom is None:
            return np.array([erfc(abs(z) / sqrt(2)) for z in statistics])
        return np.asarray(2 * special.stdtr(self.freedom, -np.abs(statistics)))

    def joint_p(self, chi2: float, df: int) -> float:
        if self.freedom is None:
            return float(special.chdtrc(df, chi2))
        return float(special.fdtrc(df, self.freedom, chi2 / df))

    def squared_radius(self, confidence: float) -> float:
        """Of the Wald region for two coefficients, in standard errors."""
        if self.freedom is None:
            return -2 * float(np.log1p(-confidence))
        return 2 * float(special.fdtri(2, self.freedom, confidence))

    def noise(self, rng: np.random.Generator, count: int, width: int) -> Floats:
        """Draws from the reference distribution, one a row."""
        noise = rng.standard_normal((count, width))
        if self.freedom:
            noise /= np.sqrt(rng.chisquare(self.freedom, (count, 1)) / self.freedom)
        return noise


LIKELIHOOD = Inference()

PENALISED = Inference(
    method="firth",
    tests="penalised",
    unavailable={
        "wald_intervals": "Wald intervals are a poor guide under Firth’s method.",
        "criteria": "A Firth fit has no AIC or BIC; a test against one holds both models to the larger one’s penalty.",
        "robust_errors": "Firth’s method cannot be used with robust or clustered errors.",
    },
    words=Words(
        method="Firth’s penalised likelihood",
        tag="Firth",
        remark="Firth’s method",
        objective="penalised likelihood",
        test="penalised likelihood-ratio",
        profile="penalised profile-likelihood",
        normal_caveat="only rough under Firth’s method",
    ),
)


def robust_inference(
    kind: CovarianceKind, errors: str, clusters: int = 0, freedom: int | None = None, is_unasked: bool = False
) -> Inference:
    """The likelihood is then only a device for finding the estimates, and nothing else rests on it."""
    no_likelihood = "The likelihood does not hold with robust or clustered standard errors."
    unavailable: dict[Feature, str] = {
        "profiles": no_likelihood,
        "deviances": no_likelihood,
        "criteria": "AIC, BIC and likelihood-ratio tests do not hold with robust or clustered standard errors.",
    }
    if not is_unasked:
        unavailable["firth"] = "Robust or clustered standard errors cannot be used with Firth’s method."
    if kind != "robust":
        unavailable["independent_checks"] = "DeLong’s interval and the Hosmer–Lemeshow test need independent rows."
    return Inference("ml", kind, "wald", freedom, clusters, is_unasked, unavailable, Words(test="Wald", errors=errors))


def chosen_inference(model: Model) -> Inference:
    """As far as it follows from the choices alone, before any fit."""
    if model.asks_robust:
        return robust_inference("robust", "robust standard errors")
    return PENALISED if model.method == "firth" else LIKELIHOOD

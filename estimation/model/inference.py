"""How the uncertainty of a fit is known: its reference distribution, its tests, what it rules out, and its words.

The constructors at the end are the one table of what works together. Window, reports and command line all read it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import erfc, sqrt
from statistics import NormalDist
from typing import Literal

import numpy as np
from msgspec import structs

from estimation import special
from estimation.errors import InputError, Remedy
from estimation.model.spec import Model
from estimation.phrases import quoted
from estimation.values import Floats

CovarianceKind = Literal["model", "robust", "cluster", "jackknife", "scaled", "survey"]
Feature = Literal[
    "profiles",  # profile intervals, bounds and curves, and the surface's regions
    "wald_intervals",
    "deviances",
    "criteria",  # AIC and BIC
    "independent_checks",  # DeLong's interval and the Hosmer–Lemeshow test
    "firth",
    "robust_errors",
    "probabilities",
    "ranking",  # the AUC, which needs no probabilities but must compare any two rows
    "influence",
    "simulation",  # studies, and data like the fit's
    "lessons",
    "python_script",
    "cross_check",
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
    kind: str = "logistic regression"
    chances: str = ""  # whom a probability is for, where that needs saying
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
    method: Literal["ml", "firth", "conditional", "random_intercept"] = "ml"
    covariance: CovarianceKind = "model"
    tests: Literal["likelihood_ratio", "penalised", "wald"] = "likelihood_ratio"
    freedom: int | None = None  # of the t and F distributions that replace the normal and χ², where they do
    clusters: int = 0
    is_pooled: bool = False  # the rest then tells of each imputation's fit
    is_unasked: bool = False  # the data called for it, and the user did not
    unavailable: Mapping[Feature, str] = field(default_factory=dict)  # each with the reason
    words: Words = Words()

    @property
    def has_t(self) -> bool:
        return self.is_pooled or self.freedom is not None

    def offers(self, feature: Feature) -> bool:
        return feature not in self.unavailable

    def why_not(self, feature: Feature) -> str:
        return self.unavailable.get(feature, "")

    def require(self, feature: Feature) -> None:
        if reason := self.why_not(feature):
            raise InputError(reason)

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

    def f_form(self, df: int) -> tuple[float, float]:
        """What turns Wald's χ² on `df` degrees of freedom into F, and the second degrees of freedom of that F."""
        assert self.freedom
        left = self.freedom - df + 1 if self.covariance == "survey" else self.freedom
        return (left / (self.freedom * df), left) if left > 0 else (np.nan, np.nan)

    def without(self, reason: str, *features: Feature) -> "Inference":
        return replace(self, unavailable={**dict.fromkeys(features, reason), **self.unavailable})

    def squared_radius(self, confidence: float) -> float:
        """Of the Wald region for two coefficients, in standard errors."""
        if self.freedom is None:
            return -2 * float(np.log1p(-confidence))
        factor, freedom = self.f_form(2)
        return float(special.fdtri(2, freedom, confidence)) / factor

    def noise(self, rng: np.random.Generator, count: int, width: int) -> Floats:
        """Draws from the reference distribution, one a row."""
        noise = rng.standard_normal((count, width))
        if self.freedom:
            noise /= np.sqrt(rng.chisquare(self.freedom, (count, 1)) / self.freedom)
        return noise


_NEEDS_INDEPENDENCE = "DeLong’s interval and the Hosmer–Lemeshow test need independent rows."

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
        unavailable["independent_checks"] = _NEEDS_INDEPENDENCE
    return Inference(
        "ml",
        kind,
        "wald",
        freedom,
        clusters,
        False,
        is_unasked,
        unavailable,
        Words(
            remark="clustered errors" if clusters and not is_unasked else "robust errors", test="Wald", errors=errors
        ),
    )


def _beyond_single_rows(inference: Inference, design: str) -> Inference:
    return (
        inference.without(f"Firth’s method cannot be used with {design}.", "firth")
        .without(f"Robust or clustered errors cannot be used with {design}.", "robust_errors")
        .without(f"Simulations draw independent rows, so they cannot stand for {design}.", "simulation")
        .without(f"The lessons show independent rows, so they do not apply to {design}.", "lessons")
        .without(f"The Python script cannot fit {design}. The R script can.", "python_script")
    )


def survey_inference(freedom: int | None = None) -> Inference:
    errors = "linearised survey standard errors" + (f" on {freedom:,} degrees of freedom" if freedom else "")
    words = Words(
        method="weighted pseudo-maximum likelihood",
        remark="survey-weighted",
        objective="weighted likelihood",
        test="adjusted Wald",
        errors=errors,
        kind="survey-weighted logistic regression",
        chances="weighted to the population",
    )
    inference = Inference("ml", "survey", "wald", freedom, words=words)
    return (
        _beyond_single_rows(inference, "a survey sample")
        .without("A survey sample has no true likelihood.", "profiles", "deviances")
        .without("AIC, BIC and likelihood-ratio tests do not hold for a survey sample.", "criteria")
        .without(_NEEDS_INDEPENDENCE, "independent_checks")
    )


_CONDITIONAL_WORDS = Words(
    method="exact conditional maximum likelihood",
    remark="within matched sets",
    objective="conditional likelihood",
    kind="conditional logistic regression",
)
CONDITIONAL = (
    _beyond_single_rows(Inference("conditional", words=_CONDITIONAL_WORDS), "matched sets")
    .without("Matched sets give odds ratios, but no probabilities.", "probabilities", "ranking")
    .without("A row of a matched set has no influence apart from its set.", "influence")
    .without("A conditional likelihood has no deviance of single rows.", "deviances")
    .without(_NEEDS_INDEPENDENCE, "independent_checks")
)

_MIXED_WORDS = Words(
    remark="random intercept",
    objective="marginal likelihood",
    kind="mixed-effects logistic regression",
    chances="averaged over groups",
)
RANDOM_INTERCEPT = (
    _beyond_single_rows(Inference("random_intercept", words=_MIXED_WORDS), "a random intercept")
    .without("Leverage and Cook’s distance need independent rows.", "influence")
    .without("A marginal likelihood has no deviance of single rows.", "deviances")
    .without(_NEEDS_INDEPENDENCE, "independent_checks")
)


def pooled_inference(each: Inference) -> Inference:
    errors = ", ".join(filter(None, [each.words.errors or "standard errors", "pooled by Rubin’s rules"]))
    remark = ", ".join(filter(None, [each.words.remark, "imputed"]))
    words = replace(each.words, remark=remark, test="D1 Wald", errors=errors.replace("errors, pooled", "errors pooled"))
    unavailable: dict[Feature, str] = {key: why for key, why in each.unavailable.items() if key != "wald_intervals"}
    return (
        replace(each, tests="wald", is_pooled=True, unavailable=unavailable, words=words)
        .without("Pooled estimates have no one likelihood.", "profiles", "deviances", "lessons", "cross_check")
        .without("AIC, BIC and likelihood-ratio tests do not hold for pooled estimates.", "criteria")
        .without("Simulations draw complete rows. Use complete rows to run one.", "simulation")
        .without("The Python script cannot impute. The R script can.", "python_script")
    )


def as_sampled(inference: Inference, model: Model) -> Inference:
    """Sampling by the outcome leaves the odds ratios alone, and changes every probability."""
    if model.sampled_by_outcome is None:
        return inference
    inference = inference.without(
        "Simulations and lessons take rows as they come, not as sampled by their outcome.", "simulation", "lessons"
    )
    remark = ", ".join(filter(None, [inference.words.remark, "sampled by outcome"]))
    inference = replace(inference, words=replace(inference.words, remark=remark))
    if model.prevalence is None:
        reason = "Rows were sampled by their outcome, so there are no probabilities unless you give the prevalence."
        return inference.without(reason, "probabilities")
    words = replace(inference.words, chances=f"corrected to a prevalence of {100 * model.prevalence:.6g}%")
    reason = "DeLong’s interval and the Hosmer–Lemeshow test do not hold for rows weighted to a prevalence."
    return replace(inference, words=words).without(reason, "independent_checks")


def chosen_inference(model: Model) -> Inference:
    """As far as it follows from the choices alone, before any fit."""
    if model.survey is not None:
        inference = survey_inference()
    elif model.matched is not None:
        inference = CONDITIONAL
    elif model.random_intercept is not None:
        inference = RANDOM_INTERCEPT
    elif model.asks_robust:
        inference = robust_inference("robust", "robust standard errors")
    else:
        inference = PENALISED if model.method == "firth" else LIKELIHOOD
    if model.cluster:
        inference = inference.without(
            "Simulations draw independent rows, so they cannot stand for clusters.", "simulation"
        )
    if model.select:
        inference = inference.without(
            "A simulation cannot repeat the selection. Turn that off to run one.", "simulation"
        )
    return as_sampled(pooled_inference(inference) if model.impute else inference, model)


def check_choices(model: Model) -> None:
    """Refuse choices that do not work together."""
    if model.impute and not model.can_impute:
        raise InputError(
            "Imputation needs one row for each case, and cannot be used with matched sets or a random intercept.",
            [Remedy("Use complete rows", structs.replace(model, impute=None))],
        )
    designs = [key for key in ("survey", "matched", "random_intercept") if getattr(model, key) is not None]
    others = {
        "covariance": model.covariance not in ("auto", "model") or (model.survey and model.covariance == "model"),
        "sampled_by_outcome": model.sampled_by_outcome is not None and model.matched is None,
        "weights": model.weights is not None and model.random_intercept is None,
        "trials": model.trials is not None and model.random_intercept is None,
    }
    if designs and (clashing := designs[1:] + [key for key, is_set in others.items() if is_set]):
        raise InputError(f"{quoted(designs[0])} cannot be used together with {quoted(clashing[0])}. Remove one.")

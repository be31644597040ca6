"""Results in a sentence."""

from estimation.analysis.caution import Second
from estimation.analysis.coefficients import fit_statistics
from estimation.analysis.contrasts import Contrast
from estimation.analysis.predictions import Prediction, Predictions
from estimation.analysis.surface import Surface
from estimation.analysis.term_tests import FTest, Test
from estimation.data.table import Table
from estimation.model.design.variables import Numeric
from estimation.model.estimates import Estimates
from estimation.model.fitted import Fit
from estimation.model.fitting.dispersion import Dispersion
from estimation.model.sample.outline import Outline
from estimation.phrases import capitalised, counted, listed, noun
from estimation.report.event import chance_phrase
from estimation.report.numbers import level, number, p_phrase, percent, points, short, span
from estimation.values import Interval


def sample_line(sample: Outline) -> str:
    return f"{capitalised(chance_phrase(sample))} · {counts_line(sample)}"


def counts_line(sample: Outline) -> str:
    rows = f"{sample.rows_used:,} of {counted(sample.rows_offered, 'row')}"
    parts = [f"{rows} after filtering" if sample.is_filtered else rows]
    if sample.is_counted:
        parts.append(counted(sample.observations, "observation"))
    return " · ".join([*parts, counted(sample.events, "event")])


def fit_heading(fit: Estimates) -> str:
    return " · ".join(filter(None, [sample_line(fit.outline), fit.inference.words.remark]))


def dispersion_phrase(found: Dispersion) -> str:
    return (
        f"the {noun('rows')} vary {number(found.ratio, 1)} times as much as the binomial distribution allows "
        f"(Pearson’s χ²({found.df}) = {number(found.chi2, 1)}, {p_phrase(found.p)})"
    )


def second_phrase(second: Second | None) -> str:
    """To follow the usual interval or test."""
    if second is None:
        return ""
    what = {
        "counts": "the small counts",
        "groups": "the few groups",
        "units": "the few units that carry it",
        "dispersion": f"the variation between {noun('rows')}",
    }
    return f", but {p_phrase(second.p)} allowing for {what[second.reason]}"


def test_phrase(fit: Estimates, test: Test) -> str:
    if test.p != test.p:
        return (
            "cannot be tested with so few clusters"
            if (fit.inference.clusters or fit.inference.covariance == "survey") and not fit.limits
            else "could not be tested"
        )
    return statistic_phrase(test)


def statistic_phrase(test: Test) -> str:
    if isinstance(test, FTest):
        return f"F({test.df}, {test.f_df:,.0f}) = {number(test.f, 2)}, {p_phrase(test.p)}"
    return f"χ²({test.df}) = {number(test.chi2, 2)}, {p_phrase(test.p)}"


def fit_line(fit: Fit, against_null: Test | None) -> str:
    statistics, inference, parts = fit_statistics(fit), fit.inference, []
    if inference.offers("deviances"):
        penalty = " (without the penalty)" if inference.tests == "penalised" else ""
        parts += [
            f"Log-likelihood {number(fit.log_likelihood, 2)}{penalty}",
            f"Null deviance {number(statistics.null_deviance, 2)} on {statistics.null_df:,} df",
            f"Residual deviance {number(statistics.deviance, 2)} on {statistics.residual_df:,} df",
        ]
    elif inference.offers("profiles"):
        parts.append(f"Log-likelihood {number(fit.log_likelihood, 2)}")
    if inference.offers("criteria"):
        parts += [f"AIC {number(statistics.aic, 2)}", f"BIC {number(statistics.bic, 2)}"]
    if against_null:
        parts.append(f"Against no predictors ({inference.words.test} test): {test_phrase(fit, against_null)}")
    return " · ".join(parts)


def prediction_sentence(fit: Estimates, prediction: Prediction, confidence: float, profile: Interval | None) -> str:
    """Under Firth's method the draws are a poor guide, so only the profile interval is ever quoted."""
    if prediction.certainty and profile:
        bound = (
            f"at least {percent(profile[0])}" if prediction.certainty.probability else f"at most {percent(profile[1])}"
        )
        return f"{prediction.reason} The {chance_phrase(fit.outline)} is {bound} ({level(confidence)} profile bound)."
    if prediction.estimate is None:
        return prediction.reason
    whose = f", {fit.inference.words.chances}," if fit.inference.words.chances else ""
    start = f"The {chance_phrase(fit.outline)}{whose} is {percent(prediction.estimate.probability)}"
    if profile:
        kind = ", ".join(filter(None, [f"{fit.inference.words.profile} interval", fit.inference.words.remark]))
        return f"{start} ({level(confidence)} {kind}: {span(*map(percent, profile))})."
    if not fit.inference.offers("wald_intervals"):
        return f"{start} ({fit.inference.words.remark}; the interval follows)."
    return f"{start} ({level(confidence)} interval {span(*map(percent, prediction.estimate.interval))})."


def outside_sentence(fit: Estimates, prediction: Prediction) -> str:
    phrases = [
        f"{name} (the data run from {short(variable.extent[0])} to {short(variable.extent[1])})"
        for name in prediction.outside
        if isinstance(variable := fit.variables[name], Numeric)
    ]
    return f"Outside the data, so this is an extrapolation: {listed(phrases, most=3)}." if phrases else ""


def draws_sentence(prediction: Prediction) -> str:
    if (estimate := prediction.estimate) is None:
        return ""
    simulated, delta = (number(100 * error, 2) for error in (estimate.se_simulated, estimate.se_delta))
    return f"Standard error {simulated} points from {len(estimate.draws):,} draws; {delta} by the delta method."


def contrast_sentence(found: Predictions, contrast: Contrast, name: str, base: str, is_ratio: bool) -> str:
    fit = found.draws.fit
    if is_ratio:
        size, ends = (
            f"{number(contrast.estimate, 2)} times that",
            (number(end, 2) for end in contrast.interval),
        )
    else:
        side = "lower" if contrast.estimate < 0 else "higher"
        size = f"{number(100 * abs(contrast.estimate), 1)} percentage points {side} than"
        ends = (points(end) for end in contrast.interval)
    interval = f"{level(found.confidence)} interval {span(*ends)}{fit.inference.words.with_caveat}"
    return f"In {name}, the {chance_phrase(fit.outline)} is {size} in {base} ({interval})."


def scoring_sentence(scored: Table) -> str:
    """The last four columns of scored rows are the probability, its interval and the note."""
    blank = int(scored.columns[-4].missing().sum())
    if not blank:
        return f"It has a probability for {'its one row' if len(scored) == 1 else f'all {len(scored):,} rows'}."
    verb = "has" if blank == 1 else "have"
    return f"{blank:,} of {counted(len(scored), 'row')} {verb} no probability; the last column says why."


def surface_caption(surface: Surface) -> str:
    if surface.fit.pooling:
        return "Pooled estimates have no one likelihood; this is their normal approximation."
    if not surface.fit.inference.offers("profiles"):
        return "Only the ellipse is a confidence region."
    if len(surface.fit.beta) == 2:
        return "How well each pair of coefficients explains the data."
    if surface.kind == "slice":
        return "Other coefficients fixed: contours are not confidence regions."
    return "Other coefficients refitted at each point (profile)."


def observed_note(fit: Estimates) -> str:
    unadjusted = ", not adjusted for the other predictors" if len(fit.predictors) > 1 else ""
    averaged = " Unless curves are split, dashes or diamonds are averaged over the sample." * bool(unadjusted)
    if fit.link.recalibration != (0, 1):
        averaged = f" Probabilities are {fit.inference.words.chances}."
    return f"Rings are the observed proportions{unadjusted}.{averaged}"

"""Methods and results in words, ready to paste. The same results always give the same words."""

from collections.abc import Sequence

import numpy as np

from estimation.analysis.coefficients import Coefficients
from estimation.analysis.effects import Average, AverageEffects, LevelEffect
from estimation.analysis.main_effect import MainEffect
from estimation.analysis.proportion import Proportion
from estimation.analysis.term_tests import Test
from estimation.model.design.variables import Factor, Numeric
from estimation.model.fitted import Fit
from estimation.model.fitting.separation import describe
from estimation.model.inference import Words
from estimation.model.sample.sample import Sample
from estimation.model.spec import Term
from estimation.phrases import counted, listed
from estimation.report.choosing import selection_sentence
from estimation.report.designs import design_sentences
from estimation.report.event import chance_phrase, event_phrase
from estimation.report.labels import OddsRatio, Units, lines, odds_ratio, rise_phrase, slope_unit
from estimation.report.main_effect import adjustments, comparisons, needed_to_treat
from estimation.report.model_tables import AFTER_SELECTION, INTERVAL_NAMES
from estimation.report.numbers import level, number, p_phrase, percent, points, ratio, short, span
from estimation.report.sentences import dispersion_phrase, test_phrase

_SAMPLING = "assumes that rows were not sampled according to their outcome, as they are in a case–control study"
_MOST_CONDITIONALS = 6


def _sample_sentence(sample: Sample, rows_read: int) -> str:
    filtered, dropped = rows_read - len(sample.table), sample.rows_incomplete
    causes = {"filtered out": filtered, "left out for missing values": dropped, **sample.set_aside}
    text = f"The analysis used {sample.rows_used:,} of {counted(rows_read, 'row')}"
    if losses := [f"{count:,} {cause}" for cause, count in causes.items() if count]:
        text += f" ({listed(losses)})"
    if sample.is_counted:
        text += f", standing for {counted(sample.observations, 'observation')}"
    return f"{text}, with {counted(sample.events, 'event')} ({event_phrase(sample)})."


def proportion_paragraph(found: Proportion, fit: Fit | None, rows_read: int) -> str:
    name, ends = next(iter(found.intervals.items()))
    kind, words = "Wilson interval", fit.inference.words if fit else Words()
    if name != "wilson":
        kind = f"interval, {INTERVAL_NAMES[name][0].lower()}{words.with_errors},"
    whose = f", {words.chances}," if words.chances else ""
    sentences = [
        _sample_sentence(found.sample, rows_read),
        *(design_sentences(fit) if fit else []),
        f"The estimated {chance_phrase(found.sample)}{whose} was {percent(found.estimate)} "
        f"({level(found.confidence)} {kind} {span(*map(percent, ends))}).",
        f"The design effect was {number(found.design_effect, 2)}." if found.sample.survey else f"This {_SAMPLING}.",
    ]
    return " ".join(sentences)


def model_paragraph(
    fit: Fit,
    found: Coefficients,
    effects: AverageEffects | None,
    tests: dict[Term, Test],
    per: Units,
    rows_read: int,
    imputed: Sequence[str] = (),
    main: MainEffect | None = None,
) -> list[str]:
    """Three paragraphs: methods, results, and what they do not say."""
    results, model = _Results(fit, found, effects, tests, per), fit.sample.model
    names = [main.name] if main else fit.predictors
    sentences = _crude_sentences(main, per) if main else []
    sentences += [results.interaction(term) for term in tests if len(term) > 1 and not set(term).isdisjoint(names)]
    if main and main.adjusted:
        sentences.append(f"The following is adjusted for {adjustments(main)}.")
    sentences += [sentence for name in names for sentence in (*results.overall(name), *results.predictor(name))]
    if main and fit.sample.is_randomised and len(own := comparisons(main, per)) == 1 and main.counts:
        needed = needed_to_treat(own[0].adjusted or own[0].crude, found.confidence)
        sentences += [f"The number needed to treat, for one event more or fewer, was {needed}."] * bool(needed)
    adjusted = "Each result is adjusted for the other predictors. " if len(fit.predictors) > 1 and not main else ""
    limits = f"{adjusted}These are associations, and do not show cause."
    if main and fit.sample.is_randomised:
        limits = f"As {fit.sample.title(main.name)} was assigned at random, these results estimate its effect."
    if effects and model.survey is None and model.sampled_by_outcome is None:
        limits += f" Every chance given here {_SAMPLING}."
    return [" ".join([_methods(fit, found, rows_read), *imputed]), " ".join(sentences), limits]


def _crude_sentences(main: MainEffect, per: Units) -> list[str]:
    title, own = main.fit.sample.title(main.name), comparisons(main, per)
    counts = [f"{each.counts[0].text} with {title} = {each.level}" for each in own if each.counts]
    if counts and own[0].counts:
        counts.append(f"{own[0].counts[1].text} with {title} = {own[0].reference}")
    ratios = [
        f"{each.crude.odds_ratio}{f' for {each.level}' * (len(own) > 1)}"
        for each in own
        if each.crude.odds_ratio and each.adjusted
    ]
    return [
        *[f"The event occurred in {listed(counts, most=len(counts))}."] * bool(counts),
        *[f"The crude odds ratio was {listed(ratios, most=len(ratios))}."] * bool(ratios),
    ]


def _methods(fit: Fit, found: Coefficients, rows_read: int) -> str:
    sample, words = fit.sample, fit.inference.words

    def with_shape(name: str) -> str:
        variable, title = sample.variables[name], sample.title(name)
        if isinstance(variable, Factor) or variable.shape == "linear":
            return title
        spline = f"a natural cubic spline with {len(variable.knots) - 1} degrees of freedom"
        shape = {"log": "its logarithm", "quadratic": "a quadratic", "spline": spline}[variable.shape]
        return f"{title} (as {shape})"

    terms = [with_shape(name) for name in sample.variables]
    terms += [f"the interaction of {listed([sample.title(n) for n in term])}" for term in sample.terms if len(term) > 1]
    sentences = [
        f"The {chance_phrase(sample)} was modelled by {words.kind} on "
        f"{listed(terms, most=len(terms)) or 'no predictor'}, fitted by {words.method}.",
        _sample_sentence(sample, rows_read),
        *design_sentences(fit),
    ]
    if sample.selection:
        sentences += [selection_sentence(sample), AFTER_SELECTION]
    if fit.limits:
        pure = listed([str(each) for each in fit.limits.levels], most=10)
        bound = ", with a one-sided profile-likelihood bound" if fit.inference.offers("profiles") else ""
        sentences.append(f"A level with one outcome only has an odds ratio of 0 or infinity{bound}: {pure}.")
    elif fit.separation:
        sentences.append(f"Firth’s method was needed because the data were separated: {describe(fit.separation)}")
    if dropped := [sample.title(name) for name in sample.variables if name not in fit.predictors]:
        why = "the same within each matched set" if sample.model.matched else "constant or redundant"
        sentences.append(f"Dropped as {why}: {listed(dropped, most=len(dropped))}.")
    kind, test = (words.profile, words.test) if found.all_profiled else ("Wald", "Wald")
    sentences.append(
        f"Odds ratios have {level(found.confidence)} {kind} confidence intervals (CI) and "
        f"{test} p-values{words.with_errors}."
    )
    if fit.dispersion and fit.inference.is_unasked:
        sentences.append(f"Robust errors were used because {dispersion_phrase(fit.dispersion)}.")
    if fit.inference.offers("probabilities"):
        whose = f" and {words.chances}" if words.chances else ""
        sentences.append(
            f"Chances are averaged over the sample{whose}, with delta-method intervals{words.with_caveat}."
        )
    return " ".join(sentences)


class _Results:
    def __init__(
        self, fit: Fit, found: Coefficients, effects: AverageEffects | None, tests: dict[Term, Test], per: Units
    ) -> None:
        self._found, self._effects, self._tests, self._per = found, effects, tests, per
        self._fit = fit
        self._ci = f"{level(found.confidence)} CI"

    def interaction(self, term: Term) -> str:
        first, *others = (self._fit.sample.title(name) for name in term)
        evidence = "was evidence" if self._tests[term].p < 1 - self._found.confidence else "was no clear evidence"
        return f"There {evidence} that the association with {first} depends on {listed(others)} ({self._test(term)})."

    def overall(self, name: str) -> list[str]:
        """Of a factor's levels together, which comes before any one of them."""
        test, fit = self._tests.get((name,)), self._fit
        is_alone = not any(name in term and len(term) > 1 for term in fit.terms)
        if not (test and test.df > 1 and not np.isnan(test.p) and isinstance(fit.variables[name], Factor) and is_alone):
            return []
        evidence = "evidence" if test.p < 1 - self._found.confidence else "no clear evidence"
        return [
            f"Overall, there was {evidence} that the odds differed by {fit.sample.title(name)} ({self._test((name,))})."
        ]

    def predictor(self, name: str) -> list[str]:
        fit, title = self._fit, self._fit.sample.title(name)
        variable = fit.variables[name]
        interacts = any(name in each.term and len(each.term) > 1 for each in fit.coefficients)
        places = {each.parts[0][1]: at for at, each in enumerate(fit.coefficients) if each.term == (name,)}
        if self._effects is None:
            return self._odds_only(name, interacts)
        if name in self._effects.levels:
            reference, *others = self._effects.levels[name]
            sentences = [f"{title} is part of an interaction{self._conditional(name)}."] if interacts else []
            for column, other in enumerate(others):
                subject = f"{title} = {other.level}, compared with {reference.level},"
                if small := [
                    each
                    for each in fit.outweighed
                    if each.variable is variable and each.level in (other.level, reference.level)
                ]:
                    sentences.append(f"{small[0]}, too few for a comparison.")
                    continue
                chances = self._chances(other, reference)
                odds = None if interacts or column not in places else odds_ratio(self._found, places[column], {})
                lead = f"{subject} {self._association(odds, places[column])};" if odds else f"For {subject}"
                sentences.append(f"{lead} {chances}.")
            return sentences
        assert isinstance(variable, Numeric)
        slope = self._slope(self._effects.slopes[name], slope_unit(variable, self._per))
        if interacts:
            return [f"{title} is part of an interaction{self._conditional(name)}; {slope}."]
        if small := [each for each in fit.outweighed if each.variable is variable]:
            return [f"{small[0]}, too few for a comparison."]
        if 0 not in places or fit.entangled[places[0]]:
            return [f"The data cannot tell the association with {title} apart from that with the other predictors."]
        odds = odds_ratio(self._found, places[0], self._per) if variable.shape in ("linear", "log") else None
        if odds is None:
            return [f"{title} entered as a curve, so it has no single odds ratio ({self._test((name,))}); {slope}."]
        rise = rise_phrase(variable, self._per)
        return [f"Each {rise} {title} {self._association(odds, places[0])}; {slope}."]

    def _odds_only(self, name: str, interacts: bool) -> list[str]:
        title = self._fit.sample.title(name)
        own = [each for each in lines(self._found, self._per) if each.coefficient.term == (name,)]
        if interacts:
            return [f"{title} is part of an interaction{self._conditional(name)}."]
        if not any(each.odds_ratio for each in own):
            return [f"{title} has no single odds ratio ({self._test((name,))})."]
        variable = self._fit.variables[name]
        is_amount = isinstance(variable, Numeric) and variable.shape != "spline" and name not in self._fit.sample.flags
        subject = (
            f"Each {rise_phrase(variable, self._per)} {title}" if is_amount and isinstance(variable, Numeric) else ""
        )
        return [
            f"{subject or each.label} {self._association(each.odds_ratio, each.index)}."
            for each in own
            if each.odds_ratio
        ]

    def _conditional(self, name: str) -> str:
        own = [each for each in lines(self._found, self._per) if each.coefficient.term == (name,) and each.odds_ratio]
        if not 0 < len(own) <= _MOST_CONDITIONALS:
            return ", so it has no single odds ratio"
        return f", with these odds ratios ({self._ci}): " + "; ".join(
            f"{each.label}, {each.odds_ratio}" for each in own
        )

    def _test(self, term: Term) -> str:
        if term not in self._tests:
            return "it cannot be tested apart from the other predictors"
        return f"{self._fit.inference.words.test} test: {test_phrase(self._fit, self._tests[term])}"

    def _association(self, odds: OddsRatio, place: int) -> str:
        low, high = odds.interval
        verdict = "was associated with " + ("higher" if low > 1 else "lower") + " odds"
        is_cause = self._fit.sample.is_randomised
        if is_cause:
            verdict = ("raised" if low > 1 else "lowered") + " the odds"
        if not (low > 1 or high < 1):
            verdict = "had no clear effect on the odds" if is_cause else "had no clear association with the odds"
        estimate, interval = odds.texts()
        if interval and odds.estimate in (0, np.inf):
            bound = ratio(high if odds.estimate == 0 else low)
            side = "at most" if odds.estimate == 0 else "at least"
            return f"had an odds ratio known only to be {side} {bound} ({level(self._found.confidence)} bound)"
        if not interval:
            return f"had an odds ratio of {estimate}, for which there is no interval"
        return f"{verdict} (odds ratio {estimate}, {self._ci} {interval}, {p_phrase(self._found.p[place])})"

    def _slope(self, slope: Average, unit: float) -> str:
        if np.isnan(slope.estimate):
            return "the data cannot estimate its average effect on the chance"
        ends = span(*(points(unit * end) for end in slope.interval))
        per = "unit" if unit == 1 else f"{short(unit)} units"
        return f"on average the chance differed by {points(unit * slope.estimate)} percentage points per {per} ({ends})"

    def _chances(self, own: LevelEffect, reference: LevelEffect) -> str:
        assert own.difference and own.ratio
        if np.isnan(own.difference.estimate):
            return "the data cannot estimate the average chances"
        chances = f"the average chance was {percent(own.risk.estimate)} against {percent(reference.risk.estimate)}"
        if np.isnan(own.difference.se):
            return chances
        return (
            f"{chances} "
            f"(difference {points(own.difference.estimate)} percentage points, "
            f"{span(*map(points, own.difference.interval))}; "
            f"risk ratio {number(own.ratio.estimate, 2)}, {span(*(number(end, 2) for end in own.ratio.interval))})"
        )

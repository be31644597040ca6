"""The results in words, about the leading predictor first. The same results always give the same words."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from estimation.analysis.caution import Cautions, Second
from estimation.analysis.coefficients import Coefficients
from estimation.analysis.effects import Average, AverageEffects, LevelEffect
from estimation.analysis.main_effect import MainEffect
from estimation.analysis.proportion import Proportion
from estimation.analysis.term_tests import Test, has_too_few_clusters
from estimation.model.design.variables import Factor, Numeric
from estimation.model.fitted import Fit
from estimation.model.sample.sample import Sample
from estimation.model.spec import Term
from estimation.phrases import WORDING, capitalised, counted, listed, noun, quoted
from estimation.report.event import chance_phrase, event_words, in_prose
from estimation.report.flow import flow_sentence
from estimation.report.groups import difference_cell, ratio_cell
from estimation.report.labels import OddsRatio, Units, lines, rise_phrase, slope_unit, unit_of
from estimation.report.main_effect import Measures, comparisons, needed_to_treat
from estimation.report.numbers import level, number, p_phrase, percent, points, ratio, short, span
from estimation.report.sentences import second_phrase, test_phrase

_MOST_CONDITIONALS, _MOST_LEVELS_IN_WORDS = 6, 5
_PREDICTORS_IN_A_PARAGRAPH, _MOST_IN_WORDS = 3, 12


def sample_sentences(sample: Sample) -> Iterator[str]:
    yield flow_sentence(sample)
    share = (
        ""
        if sample.model.matched or sample.model.sampled_by_outcome is not None
        else f" ({percent(sample.event_share)}{', weighted' * sample.is_weighted})"
    )
    among = f"They stood for {counted(sample.observations, 'observation')}. " * sample.is_counted
    yield f"{among}There {'was' if sample.events == 1 else 'were'} {counted(sample.events, 'event')}{share}."


def proportion_sentences(found: Proportion, fit: Fit | None) -> Iterator[str]:
    whose = f", {fit.inference.words.chances}," if fit and fit.inference.words.chances else ""
    ends = span(*map(percent, next(iter(found.intervals.values()))))
    yield (
        f"The estimated {chance_phrase(found.sample)}{whose} was "
        f"{percent(found.estimate)} ({level(found.confidence)} CI {ends})."
    )
    if found.sample.survey:
        yield f"The design effect was {number(found.design_effect, 2)}."


def cause_sentences(fit: Fit | None) -> Iterator[str]:
    if fit is None or not fit.predictors:
        return
    if (tests := sum(len(term) > 1 for term in fit.term_sizes)) > 1:
        yield f"The tests of {tests} interactions are not corrected for their number."
    if (main := fit.sample.main) and fit.sample.is_randomised and main in fit.predictors:
        yield f"As {in_prose(fit.sample, main)} was assigned at random, its results estimate its effect."
    else:
        yield "These are associations, and do not show cause."


def findings_in_brief(fit: Fit, found: Coefficients, tests: dict[Term, Test], cautions: Cautions) -> Iterator[str]:
    """With no main predictor: the verdict on each one that has its own, and which way it goes."""
    odds, verdicts = f"odds of {event_words(fit.sample)}", defaultdict[str, list[str]](list)
    interacting = {name for term in fit.term_sizes if len(term) > 1 for name in term}
    for name in (each for each in fit.predictors if each not in interacting):
        test, title, variable = tests.get((name,)), in_prose(fit.sample, name), fit.variables[name]
        place, *more = (place for place, each in enumerate(fit.coefficients) if each.term == (name,))
        is_doubtful = any(each.variable is variable for each in fit.doubtful)
        if not test or is_doubtful or has_too_few_clusters(fit, test):
            continue
        # A lone coefficient is judged as its interval is, which the picture shows.
        if np.isnan(p := test.p if more else found.p[place]):
            continue
        if p >= 1 - found.confidence or cautions.overturning([(name,)], p, found.confidence):
            verdicts["There was no clear association with"].append(title)
        elif more or fit.entangled[place]:
            verdicts[f"The {odds} differed by"].append(title)
        else:
            if isinstance(variable, Factor):
                own = variable.levels[variable.compared[fit.coefficients[place].parts[0][1]]]
                title = title if own.casefold() == "yes" else f"{title} {quoted(own)}"
            elif name not in fit.sample.flags:
                title = f"higher {title}"
            verdicts[f"The {odds} were {'higher' if found.estimates[place] > 0 else 'lower'} with"].append(title)
    for opening in sorted(verdicts, key=lambda text: (text.startswith("There"), " differed " in text, text)):
        yield f"{opening} {listed(verdicts[opening], most=_MOST_IN_WORDS)}."


class Findings:
    def __init__(
        self,
        fit: Fit,
        found: Coefficients,
        effects: AverageEffects | None,
        tests: dict[Term, Test],
        cautions: Cautions,
        per: Units,
    ) -> None:
        self._cautions = cautions
        self._fit, self._found, self._effects, self._tests, self._per = fit, found, effects, tests, per
        self._ci, self._odds = f"{level(found.confidence)} CI", f"odds of {event_words(fit.sample)}"
        self._lines = list(lines(found, per))
        self.leading = fit.leading if fit.leading in fit.predictors else next(iter(fit.predictors), None)

    def of_the_leading(self, main: MainEffect | None) -> Iterator[str]:
        """Paragraphs."""
        if self.leading is None:
            yield "No predictor was left in the model."
            return
        crude = " ".join(self._crude(main)) if main else ""
        is_alone = bool(main and main.groups and not main.adjusted)
        lead = ["These figures are adjusted for the other predictors."] * (len(self._fit.predictors) > 1)
        is_one_pair = is_alone and main and len(comparisons(main, self._per)) == 1
        rest = [] if is_one_pair else [*self._predictor(self.leading, in_full=not is_alone), *lead]
        if main and self._fit.sample.is_randomised and len(own := comparisons(main, self._per)) == 1 and main.counts:
            measures = own[0].adjusted or own[0].crude
            if (needed := needed_to_treat(measures, main.confidence)) and measures.difference:
                side = "more" if measures.difference.estimate > 0 else "fewer"
                rest.append(f"The number needed to treat, for one event {side}, was {needed}.")
        yield from filter(None, [f"{crude} {' '.join(rest)}"] if is_alone else [crude, " ".join(rest)])

    def of_the_others(self) -> Iterator[str]:
        others = [name for name in self._fit.predictors if name != self.leading]
        for start in range(0, min(len(others), _MOST_IN_WORDS), _PREDICTORS_IN_A_PARAGRAPH):
            yield " ".join(
                each
                for name in others[start : start + _PREDICTORS_IN_A_PARAGRAPH]
                for each in self._predictor(name, in_full=False)
            )
        if len(others) > _MOST_IN_WORDS:
            yield f"The table has the other {counted(len(others) - _MOST_IN_WORDS, 'predictor')}."

    def _name(self, name: str) -> str:
        return in_prose(self._fit.sample, name)

    def _opening(self, name: str) -> str:
        """A column's own name keeps its letter case."""
        text = self._name(name)
        return quoted(text) if text == self._fit.sample.title(name) == name and text[0].islower() else capitalised(text)

    def _crude(self, main: MainEffect) -> Iterator[str]:
        own, title, sample = comparisons(main, self._per), self._name(main.name), main.fit.sample
        if len(own) > _MOST_LEVELS_IN_WORDS:
            return
        if own and (base := own[0].counts):
            places = [f"where it was {quoted(name)}" for name in (*(each.level for each in own), own[0].reference)]
            places[0] = places[0].replace("it", title, 1)
            places = [f"with {title}", "without"] if main.name in sample.flags else places
            cells = [*(each.counts[0] for each in own if each.counts), base[1]]
            weighted = "%, weighted)" if sample.population_weights is not sample.counts else "%)"
            parts = [
                f"{cell.text.replace('/', ' of ').replace('%)', weighted)} {where}"
                for cell, where in zip(cells, places, strict=True)
            ]
            parts[0] = re.sub(r" of [\d,]+", lambda size: f"{size[0]} {noun('observations')}", parts[0], count=1)
            has_gaps = sample.imputations and main.name in sample.imputations.gaps
            event = WORDING.get().event or "the event"
            lead = f"Where the value was known, {event}" if has_gaps else capitalised(event)
            yield f"{lead} occurred in {listed(parts, most=len(parts))}."
        for each in own:
            which, crude = f" for {quoted(each.level)}" * (len(own) > 1), each.crude
            if each.adjusted and crude.odds_ratio:
                estimate, ends = crude.odds_ratio.texts()
                lead = "Allowing for the groups alone, the" if sample.model.random_intercept else "The crude"
                yield f"{lead} odds ratio{which} was {estimate}" + f" ({self._ci} {ends})" * bool(ends) + "."
            elif main.groups and (gap := difference_cell(crude.difference).text):
                times = ratio_cell(crude.risk_ratio).text
                gap = re.sub(r" \(|$", lambda end: " percentage points" + f" ({self._ci} " * bool(end[0]), gap, count=1)
                yield (
                    f"{'Allowing for the groups, the' if sample.groups else 'The'} risk difference{which} was "
                    f"{gap}" + f", and the risk ratio {times}" * bool(times) + "."
                )
            if len(own) == 1 and main.groups and not main.adjusted:
                yield from self._pair(crude, main.groups.second)

    def _pair(self, found: Measures, second: Second | None) -> Iterator[str]:
        """Two groups have one test, the headline's, so the odds ratio gets no verdict of its own."""
        if found.odds_ratio:
            estimate, ends = found.odds_ratio.texts()
            yield f"The odds ratio was {estimate}" + f" ({self._ci} {ends})" * bool(ends) + "."
        if found.difference and not np.isnan(found.p):
            is_clear = not np.prod(found.difference.interval) <= 0 and found.p < 1 - self._found.confidence
            evidence = "evidence" if is_clear and not second else "no clear evidence"
            yield f"There was {evidence} of a difference ({p_phrase(found.p)}{second_phrase(second)})."

    def _predictor(self, name: str, in_full: bool) -> Iterator[str]:
        fit, variable = self._fit, self._fit.variables[name]
        own = [each for each in self._lines if each.coefficient.term == (name,)]
        above = [term for term in fit.term_sizes if name in term and len(term) > 1]
        for term in above:
            if term in self._tests and name == next(each for each in (self.leading, *fit.predictors) if each in term):
                partners = listed([self._name(each) for each in term if each != name])
                yield self._verdict(term, f"the association with {self._name(name)} depends on {partners}")
        if above:
            yield f"{self._opening(name)} is part of an interaction{self._conditional(name)}."
        elif small := [
            each for each in fit.outweighed if each.variable is variable and not isinstance(variable, Factor)
        ]:
            yield f"{small[0]}, too few for a comparison."
            return
        elif not isinstance(variable, Factor) and variable.shape in ("spline", "quadratic"):
            yield f"{self._opening(name)} entered as a curve, so it has no single odds ratio."
            yield self._verdict((name,), f"the {self._odds} varied with it")
        elif not isinstance(variable, Factor):
            if not (own and own[0].odds_ratio):
                yield (
                    f"The data cannot tell the association with {self._name(name)} apart from that with "
                    "the other predictors."
                )
                return
            is_flag = name in fit.sample.flags and unit_of(variable, self._per) == 1
            subject = self._opening(name) if is_flag else f"Each {rise_phrase(variable, self._per)} {self._name(name)}"
            yield f"{subject} {self._association(own[0].odds_ratio, own[0].index, name)}."
        else:
            yield from self._levels(variable)
        if in_full and self._effects:
            yield from self._on_the_chance(name)

    def _levels(self, factor: Factor) -> Iterator[str]:
        name, title, base = factor.name, self._name(factor.name), quoted(factor.levels[factor.reference])
        if len(factor.levels) > 2:
            yield self._verdict((name,), f"the {self._odds} differed by {title}")
        if len(factor.levels) > _MOST_LEVELS_IN_WORDS:
            return
        parts, own = [], [each for each in self._lines if each.coefficient.term == (name,)]
        for line in own:
            if line.odds_ratio:
                label = quoted(factor.levels[factor.compared[line.coefficient.parts[0][1]]])
                parts.append((label, line.odds_ratio, line.index))
        if len(factor.levels) == 2 and parts:
            yield f"For {title}, {parts[0][0]} as against {base} {self._association(*parts[0][1:], name)}."
        elif parts:
            yield (
                f"Against {base}, the odds ratio ({self._ci}) was "
                f"{listed([f'{odds} for {label}' for label, odds, _ in parts])}."
            )
        for each in self._fit.outweighed:
            if each.variable is factor:
                yield f"{each}, too few for a comparison."

    def _on_the_chance(self, name: str) -> Iterator[str]:
        assert self._effects
        if isinstance(variable := self._fit.variables[name], Numeric) and name in self._effects.slopes:
            yield self._slope(self._effects.slopes[name], slope_unit(variable, self._per))
        elif len(levels := self._effects.levels[name]) <= _MOST_LEVELS_IN_WORDS and not any(
            each.variable is variable for each in self._fit.outweighed
        ):
            if len(levels) == 2:
                yield self._chances(name, levels[1], levels[0])
            elif not any(np.isnan(each.risk.estimate) for each in levels):
                chances = [f"{percent(each.risk.estimate)} for {quoted(each.level)}" for each in levels]
                yield f"The average chance was {listed(chances)}."

    def _verdict(self, term: Term, claim: str) -> str:
        test = self._tests.get(term)
        if test is None or np.isnan(test.p) or has_too_few_clusters(self._fit, test):
            return f"It could not be tested reliably whether {claim}."
        second = self._cautions.overturning([term], test.p, self._found.confidence)
        evidence = "evidence" if test.p < 1 - self._found.confidence and not second else "no clear evidence"
        return (
            f"There was {evidence} that {claim} ({self._fit.inference.words.test} test: "
            f"{test_phrase(self._fit, test)}{second_phrase(second)})."
        )

    def _conditional(self, name: str) -> str:
        own = [each for each in self._lines if each.coefficient.term == (name,) and each.odds_ratio]
        if not 0 < len(own) <= _MOST_CONDITIONALS:
            return ", so it has no single odds ratio"
        return f", with these odds ratios ({self._ci}): " + "; ".join(
            f"{each.brief}, {each.odds_ratio}" for each in own
        )

    def _association(self, odds: OddsRatio, place: int, name: str) -> str:
        (low, high), (estimate, interval) = odds.interval, odds.texts()
        if interval and odds.estimate in (0, np.inf):
            bound = f"at most {ratio(high)}" if odds.estimate == 0 else f"at least {ratio(low)}"
            return f"had an odds ratio known only to be {bound} ({level(self._found.confidence)} bound)"
        if not interval:
            return f"had an odds ratio of {estimate}, for which there is no interval"
        is_cause, what = (
            self._fit.sample.is_randomised and name == self._fit.sample.main,
            self._odds if name == self.leading else "odds",
        )
        p = self._found.p[place]
        second = self._cautions.overturning([(name,)], p, self._found.confidence)
        if second or not (low > 1 or high < 1):
            verdict = f"had no clear effect on the {what}" if is_cause else f"had no clear association with the {what}"
        elif is_cause:
            verdict = f"{'raised' if low > 1 else 'lowered'} the {what}"
        else:
            verdict = f"was associated with {'higher' if low > 1 else 'lower'} {what}"
        return f"{verdict} (odds ratio {estimate}, {self._ci} {interval}, {p_phrase(p)}{second_phrase(second)})"

    def _slope(self, slope: Average, unit: float) -> str:
        if np.isnan(slope.estimate):
            return "The data cannot estimate its average effect on the chance."
        ends = span(*(points(unit * end) for end in slope.interval))
        return (
            f"On average, a rise of {short(unit)} went with {points(unit * slope.estimate)} percentage points in the "
            f"chance ({ends})."
        )

    def _chances(self, name: str, own: LevelEffect, reference: LevelEffect) -> str:
        assert own.difference and own.ratio
        if np.isnan(own.difference.estimate):
            return "The data cannot estimate the average chances."
        sides = (
            ("with it", "without")
            if name in self._fit.sample.flags
            else (f"for {quoted(own.level)}", f"for {quoted(reference.level)}")
        )
        text = (
            f"The average chance was {percent(own.risk.estimate)} {sides[0]} "
            f"and {percent(reference.risk.estimate)} {sides[1]}"
        )
        if np.isnan(own.difference.se):
            return f"{text}."
        return (
            f"{text}: a difference of {points(own.difference.estimate)} percentage points "
            f"({span(*map(points, own.difference.interval))}), and a risk ratio of {number(own.ratio.estimate, 2)} "
            f"({span(*(number(end, 2) for end in own.ratio.interval))})."
        )

"""Efron and Harrell's bootstrap: how much better a model does on the rows that it was made from than on others.

The whole making, with any selection, is repeated in each resample. Its model is measured there and on the real rows,
and the mean difference is taken off what the real model shows.
"""

import dataclasses
from dataclasses import dataclass
from functools import partial

import numpy as np

from estimation.analysis.checks.accuracy import Accuracy, Ranking
from estimation.analysis.predictions import log_odds_at
from estimation.analysis.validation.calibration import lines, shift_for
from estimation.analysis.validation.cases import CERTAIN, Cases
from estimation.analysis.validation.judgement import MEASURES, THRESHOLDS, Judgement, apparent_values, measured, named
from estimation.errors import InputError
from estimation.model.fit import fit_model
from estimation.model.fitted import IMPUTATIONS_CHECKED, Fit
from estimation.model.fitting.partial import Reweighted
from estimation.model.fitting.solver import Stopping
from estimation.model.sample.groups import Groups, close_codes
from estimation.model.sample.sample import Sample
from estimation.model.spec import Term
from estimation.model.stepwise import QUICK, Backward, selected
from estimation.parallel import ordered_map
from estimation.progress import quietly, report
from estimation.values import Flags, Floats, Indices

USUAL_SAMPLES = 500
_BATCH_CELLS, _MOST_IN_A_BATCH = 2**17, 50
_ORDINARY_VARIANCE = 1e3  # on working columns; a resample that is separated or lacks a level has far more
# A weak model's slope is a ratio with a divisor near zero, and the mean of such ratios never settles.
_SLOPE, _WILD_SLOPES = MEASURES.index("slope"), 0.3
_ROUGH = Stopping(1e-2, 40)  # the last step is still taken, which leaves an error far below the bootstrap's own


@dataclass(frozen=True, eq=False)
class Resampled:
    tried: int
    kept: Flags  # each sample that could be fitted, term
    terms: tuple[Term, ...]
    separated: int
    thresholds: Floats
    optimism: Floats  # of each of MEASURES, and then of the rates at the thresholds

    @property
    def stays(self) -> dict[Term, float]:
        return dict(zip(self.terms, self.kept.mean(axis=0).tolist(), strict=True))


class Resampler:
    """Draws whole clusters, sets or groups, within strata; rows sampled by their outcome, within it."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._units = None if sample.units is None else close_codes(sample.units)
        strata = np.zeros(len(sample.y), np.intp) if sample.survey is None else sample.survey.strata
        if self._units is not None:
            strata = strata[np.unique(self._units, return_index=True)[1]]
        elif sample.model.sampled_by_outcome is not None:
            strata = sample.y.astype(np.intp)
        order = np.argsort(strata, kind="stable")
        self._members, self._size = np.split(order, np.flatnonzero(np.diff(strata[order])) + 1), len(strata)

    def times(self, rng: np.random.Generator, count: int) -> Floats:
        """For each resample, what each row's weight is multiplied by."""
        counts, times = self._sample.counts if self._units is None else None, np.empty((count, self._size))
        for members in self._members:
            if counts is None:
                # Rao and Wu's one fewer, without which a survey's strata of two clusters would vary half as much.
                size = max(len(members) - (self._sample.survey is not None), 1)
                drawn = rng.integers(len(members), size=(count, size))
                own = np.array([np.bincount(each, minlength=len(members)) for each in drawn]) * (len(members) / size)
            else:
                total = counts[members].sum()
                own = rng.multinomial(int(total), counts[members] / total, count) / counts[members]
            times[:, slice(None) if len(self._members) == 1 else members] = own
        return times if self._units is None else times[:, self._units]


def _drawn_sample(sample: Sample, times: Floats) -> Sample:
    """A group that is drawn twice counts as two groups."""
    method = sample.model.method
    if sample.groups is None:
        rows = np.flatnonzero(times)
        weights = times if sample.weights is None else times * sample.weights
        return sample.subset(rows, sample.y[rows], weights[rows] if sample.survey else weights[rows].round(), method)
    repeats = times.astype(np.intp)
    rows = np.arange(len(times)).repeat(repeats)
    copies = np.arange(len(rows)) - (np.cumsum(repeats) - repeats)[rows]
    drawn = sample.subset(rows, sample.y[rows], None if sample.weights is None else sample.weights[rows], method)
    codes = close_codes(sample.groups.codes[rows] * repeats.max() + copies)
    return dataclasses.replace(drawn, groups=Groups(sample.groups.column.take(rows), codes))


def predicted_by(fit: Fit, sample: Sample, rows: Indices | slice = slice(None)) -> Floats:
    """NaN where the fit cannot tell."""
    values = {name: sample.values[name][rows] for name in fit.variables}
    return log_odds_at(fit, values, len(sample.y[rows]))[0].clip(-CERTAIN, CERTAIN)


class _Rounds:
    def __init__(self, fit: Fit, thresholds: Floats) -> None:
        self._full = fit_model(fit.sample.selection.full) if fit.sample.selection else fit
        self._is_selected, self._thresholds = fit.sample.is_selected, thresholds
        self._members = list(self._full.members(IMPUTATIONS_CHECKED))
        self._resampler, self._has_ranks = Resampler(self._full.sample), fit.inference.offers("ranking")
        self._weights = fit.sample.population_weights

    def batch(self, seed: int, numbered: tuple[int, int]) -> list[tuple[Flags, bool, Floats]]:
        """For each resample that can be fitted: its terms, whether it was separated, and its optimism."""
        number, count = numbered
        fit = self._members[number % len(self._members)]
        times = self._resampler.times(np.random.default_rng([seed, number]), count)
        kept, found = np.ones((count, len(fit.terms)), dtype=bool), dict[int, tuple[Flags, bool, Floats]]()
        is_plain = fit.sample.groups is None and (
            self._is_selected or not (fit.separation or fit.inference.method == "firth")
        )
        if is_plain:
            own = fit.likelihood.weights
            objective = Reweighted(fit.likelihood, times if own is None else times * own)
            start = fit.beta - (fit.limits.offset if fit.limits else 0)
            outcome = Backward(fit, QUICK, self._is_selected).run(objective, np.tile(start, (count, 1)))
            kept, ordinary = outcome.kept, np.flatnonzero(outcome.variances < _ORDINARY_VARIANCE)
            if len(ordinary):
                blocks = fit.likelihood.design.map(lambda block, _: block.times(outcome.betas[ordinary]), count)
                log_odds = (np.hstack(list(blocks)) + fit.link.shift).clip(-CERTAIN, CERTAIN)
                gaps = self._optimism(
                    log_odds, fit.sample.y, times[ordinary], self._weights, is_plain=self._weights is own
                )
                found = {place: (kept[place], False, gap) for place, gap in zip(ordinary.tolist(), gaps, strict=True)}
        for place in range(count):
            if place not in found and (each := self._one(fit, times[place], kept[place] if is_plain else None)):
                found[place] = each
        return list(found.values())

    def _one(self, full: Fit, times: Floats, kept: Flags | None) -> tuple[Flags, bool, Floats] | None:
        """By the same route as the real rows, whatever trouble the resample has."""
        sample, drawn = full.sample, _drawn_sample(full.sample, times)
        try:
            if kept is not None:
                drawn = drawn.with_terms(tuple(term for term, stays in zip(full.terms, kept, strict=True) if stays))
            fit = fit_model(selected(drawn, QUICK))
        except InputError:
            return None
        gap = np.zeros(0)
        if self._has_ranks:
            known = np.isfinite(log_odds := predicted_by(fit, sample))
            weights = None if self._weights is None else self._weights[known]
            (gap,) = self._optimism(log_odds[None, known], sample.y[known], times[None, known], weights, is_plain=False)
        return np.array([term in fit.terms for term in full.terms], dtype=bool), bool(fit.separation), gap

    def _optimism(self, log_odds: Floats, y: Flags, times: Floats, weights: Floats | None, is_plain: bool) -> Floats:
        """Maximum likelihood is calibrated on its own rows, so a plain fit needs no line there."""
        counts, gaps = np.ones(len(y)) if weights is None else weights, []
        for own, multiples, line in zip(log_odds, times, lines(log_odds, y, counts, _ROUGH), strict=True):
            drawn = multiples if weights is None else multiples * weights
            first = np.array([0.0, 1.0, 0.0]) if is_plain else lines(own[None], y, drawn, _ROUGH)[0]
            trained, tested = Ranking.of_each(own, y, [drawn, weights])
            with np.errstate(invalid="ignore", divide="ignore"):
                rates = trained.rates_at(self._thresholds) - tested.rates_at(self._thresholds)
                gaps.append(np.concatenate([measured(trained, first) - measured(tested, line), rates.ravel()]))
        return np.array(gaps)


def resample(fit: Fit, count: int, seed: int) -> Resampled:
    thresholds = Cases.of(fit).ranking.thresholds(THRESHOLDS)
    with quietly():
        rounds = _Rounds(fit, thresholds)
    size = 2 if fit.sample.groups else int(np.clip(_BATCH_CELLS // len(fit.sample.y), 1, _MOST_IN_A_BATCH))
    batches, found = list(enumerate(min(size, count - start) for start in range(0, count, size))), []
    report("Bootstrapping", 0)
    for done, each in enumerate(ordered_map(partial(rounds.batch, seed), batches), 1):
        report("Bootstrapping", done / len(batches))
        found += each
    if 2 * len(found) < count:
        raise InputError(
            f"Only {len(found):,} of {count:,} bootstrap samples could be fitted. There are too few events, "
            "non-events or clusters for this model."
        )
    kept, separated, gaps = map(np.array, zip(*found, strict=True))
    known = np.isfinite(gaps).sum(axis=0)
    optimism = np.where(2 * known >= len(gaps), np.where(np.isfinite(gaps), gaps, 0).sum(axis=0), np.nan) / known.clip(
        1
    )
    if gaps.size and np.isfinite(optimism[_SLOPE]) and np.nanstd(gaps[:, _SLOPE]) > _WILD_SLOPES:
        optimism[_SLOPE] = np.nanmedian(gaps[:, _SLOPE])
    terms = fit.sample.before_selection.terms
    return Resampled(count, kept, terms, int(separated.sum()), thresholds, optimism)


def corrected(accuracy: Accuracy, found: Resampled) -> Judgement:
    cases, count = Cases.of(accuracy.fit), len(MEASURES)
    apparent = apparent_values(accuracy, cases)
    values = named(np.array(list(apparent.values())) - found.optimism[:count])
    slope, rates = float(np.minimum(values["slope"], 1)), np.nan_to_num(found.optimism[count:]).reshape(2, -1)
    return Judgement(
        accuracy=accuracy,
        way="bootstrap",
        apparent=apparent,
        values=values,
        ranking=accuracy.ranking.lowered(found.thresholds, rates),
        cases=cases,
        recalibration=(shift_for(cases, slope), slope) if slope > 0 else None,
        rounds=(len(found.kept), found.tried),
        separated=found.separated,
    ).completed()

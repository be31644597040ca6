"""The proportion in each level of a column, unadjusted, and the levels against each other."""

import dataclasses
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from estimation.analysis.caution import Second, cautions
from estimation.analysis.effects import Average, average_effects
from estimation.analysis.group_tests import counts_p, fisher_p, holm, koopman_interval, newcombe_interval, pearson_test
from estimation.analysis.observed import tally
from estimation.analysis.predictions import spell_value
from estimation.analysis.proportion import wilson_interval
from estimation.analysis.term_tests import Test, has_too_few_clusters, joint_test
from estimation.data.levels import as_categories, count_distinct
from estimation.data.preparing.questions import require_settled
from estimation.data.table import Table, TextColumn
from estimation.errors import InputError
from estimation.model.edits import set_reference, with_only
from estimation.model.fit import fit_model
from estimation.model.fitted import Fit
from estimation.model.inference import LIKELIHOOD, PENALISED, Inference, chosen_inference
from estimation.model.sample.sample import Sample
from estimation.model.sample.selection import select_sample
from estimation.phrases import quoted
from estimation.values import Choice, Interval

MOST_LEVELS, MOST_FOR_PAIRS, MOST_SPLITS = 50, 20, 8


class GroupsChoice(Choice, frozen=True):
    by: str | None = None  # None: the main predictor, or else the first with levels
    split: str | None = None
    pairs: bool = False


@dataclass(frozen=True)
class Measure:
    estimate: float
    interval: Interval


@dataclass(frozen=True)
class Share:
    level: str
    events: int
    observations: int
    estimate: float
    interval: Interval


@dataclass(frozen=True)
class Pair:
    levels: tuple[str, str]  # the first against the second
    difference: Measure
    risk_ratio: Measure
    p: float
    holm_p: float = np.nan


@dataclass(frozen=True, eq=False)
class Groups:
    sample: Sample
    name: str
    confidence: float
    shares: tuple[Share, ...]  # the reference first
    against_reference: tuple[Pair, ...]
    test: Test | None
    inference: Inference | None = None  # None where the rows are independent, and the classical formulas hold
    fisher_p: float | None = None
    least_expected: float = np.inf
    small_sample_p: float = np.nan  # Pearson's, or with a small expected count one that does not need large counts
    second: Second | None = None  # a more cautious test, where it overturns the verdict
    is_rough: bool = False  # the intervals may be too narrow
    has_too_few_clusters: bool = False
    pairs: tuple[Pair, ...] = ()
    split: str | None = None
    splits: tuple[tuple[str, tuple[Share, ...]], ...] = ()


def compare_groups(sample: Sample, choice: GroupsChoice | None, confidence: float) -> Groups:
    chosen_inference(sample.model).require("probabilities")
    choice = choice or GroupsChoice()
    by = choice.by or next(
        (name for name in (sample.main, *sample.variables) if name and sample.is_discrete(name)), None
    )
    if by is None:
        raise InputError("Choose a column whose levels are the groups.")
    name = sample.table.column(by).name
    alone = _alone(sample, name)
    judged = _judged_as(sample, bool(alone.imputations))
    found = _groups(alone, judged, confidence)
    if choice.pairs and 2 < len(found.shares) <= MOST_FOR_PAIRS:
        found = dataclasses.replace(found, pairs=_every_pair(found, judged))
    if choice.split and (split := sample.table.column(choice.split).name) != name:
        found = dataclasses.replace(found, split=split, splits=_splits(sample, found, split, judged))
    return found


def _judged_as(sample: Sample, is_imputed: bool) -> Sample | None:
    """The sample whose kind of errors the groups get; None for independent rows."""
    model = sample.model if is_imputed else replace(sample.fitted_model, impute=None)
    if chosen_inference(replace(model, select=None)) not in (LIKELIHOOD, PENALISED):
        return sample
    with suppress(InputError):
        if sample.trials and (fit := fit_model(sample)).inference.is_unasked:
            return fit.sample
    return None


def _alone(sample: Sample, name: str, table: Table | None = None) -> Sample:
    table = table or sample.table
    if count_distinct(table.column(name), MOST_LEVELS) > MOST_LEVELS:
        raise InputError(f"{quoted(name)} has more than {MOST_LEVELS} values. Cut it into bands, or group its levels.")
    if sample.is_discrete(name):
        return sample.with_terms(((name,),))
    table = dataclasses.replace(table, confirmed=table.confirmed | {(name, "not_matched")})
    return select_sample(table, with_only(sample.model, name), sample.gappy_columns, sample.seed)


def _groups(alone: Sample, judged: Sample | None, confidence: float) -> Groups:
    ((name, variable),) = alone.variables.items()
    counts, places = tally(alone, name), [int(each) for each in alone.landmarks(name)]
    if len(places) < 2:
        raise InputError(f"{quoted(name)} has one value only in the rows used, so there are no groups to compare.")
    cells = np.array([counts.events, counts.sizes]).T[places]
    shares = tuple(
        Share(
            spell_value(variable, place),
            int(events),
            int(size),
            events / size,
            wilson_interval(events, size, confidence),
        )
        for place, (events, size) in zip(places, cells.tolist(), strict=True)
    )
    if judged:
        return _by_the_design(fit_model(alone.with_covariance_of(judged)), shares, confidence)
    outcomes = np.column_stack([cells[:, 0], cells[:, 1] - cells[:, 0]])
    (test, least), exact = pearson_test(outcomes), fisher_p(outcomes) if len(shares) == 2 else None
    pairs, p = tuple(_pair(each, shares[0], confidence) for each in shares[1:]), counts_p(outcomes)
    found = Groups(alone, name, confidence, shares, pairs, test if test.df else None, None, exact, least, p)
    with suppress(InputError):
        if alone.trials and test.df:
            return _with_second(found, fit_model(alone), p)
    return found


def _with_second(found: Groups, fit: Fit, p: float) -> Groups:
    own = cautions(fit)
    is_rough = any(each.reason != "counts" for each in own.seconds.values())
    return dataclasses.replace(found, second=own.overturning(fit.terms, p, found.confidence), is_rough=is_rough)


def _pair(own: Share, base: Share, confidence: float) -> Pair:
    first, second = cells = np.array([(each.events, each.observations) for each in (own, base)], float)
    ratio = own.estimate / base.estimate if base.events else np.inf if own.events else np.nan
    return Pair(
        (own.level, base.level),
        Measure(own.estimate - base.estimate, newcombe_interval(first, second, confidence)),
        Measure(ratio, koopman_interval(first, second, confidence)),
        counts_p(np.column_stack([cells[:, 0], cells[:, 1] - cells[:, 0]])),
    )


def _by_the_design(fit: Fit, counted: tuple[Share, ...], confidence: float) -> Groups:
    (name,) = fit.variables
    effects = average_effects(fit, confidence).levels[name]
    shares = tuple(
        dataclasses.replace(own, estimate=each.risk.estimate, interval=each.risk.interval)
        for own, each in zip(counted, effects, strict=True)
    )
    pairs = tuple(
        Pair((own.level, shares[0].level), _measure(effect.difference), _measure(effect.ratio), float(p))
        for own, effect, p in zip(shares[1:], effects[1:], fit.p_of(fit.to_raw[fit.slopes]), strict=True)
    )
    test = joint_test(fit, frozenset(fit.terms))
    if test and len(pairs) == 1:
        pairs = (dataclasses.replace(pairs[0], p=test.p),)
    found = Groups(fit.sample, name, confidence, shares, pairs, test, fit.inference)
    if test and has_too_few_clusters(fit, test):
        return dataclasses.replace(found, has_too_few_clusters=True)
    return _with_second(found, fit, test.p) if test else found


def _measure(found: Average | None) -> Measure:
    return Measure(found.estimate, found.interval) if found else Measure(np.nan, (np.nan, np.nan))


def _every_pair(found: Groups, judged: Sample | None) -> tuple[Pair, ...]:
    levels = [each.level for each in found.shares]
    if judged is None:
        pairs = [_pair(own, base, found.confidence) for base, own in combinations(found.shares, 2)]
    else:
        known: dict[tuple[str, str], Pair] = {}
        for base in levels[:-1]:
            model = set_reference(with_only(judged.model, found.name), found.name, base)
            alone = select_sample(judged.table, model, judged.gappy_columns, judged.seed)
            own = found if base == levels[0] else _groups(alone, judged, found.confidence)
            known |= {each.levels: each for each in own.against_reference}
        pairs = [known[own, base] for base, own in combinations(levels, 2)]
    adjusted = holm(np.array([each.p for each in pairs]))
    return tuple(dataclasses.replace(each, holm_p=float(p)) for each, p in zip(pairs, adjusted, strict=True))


def _splits(
    sample: Sample, found: Groups, split: str, judged: Sample | None
) -> tuple[tuple[str, tuple[Share, ...]], ...]:
    """The cells of the two columns are the levels of a third."""
    table = sample.table
    require_settled(table, table.column(split))
    first, second = as_categories(table.column(found.name)), as_categories(table.column(split))
    if len(second.levels) > MOST_SPLITS:
        raise InputError(f"{quoted(split)} has more than {MOST_SPLITS} values, too many to split the chart by.")
    codes = np.where(first.missing() | second.missing(), -1, second.codes * len(first.levels) + first.codes)
    name = f"{found.name} within {split}"
    cells = TextColumn(name, codes.astype(np.int32), tuple(map(str, range(len(first.levels) * len(second.levels)))))
    crossed = dataclasses.replace(table, columns=(*table.columns, cells))
    shares: dict[str, list[Share]] = {}
    for each in sorted(
        _groups(_alone(sample, name, crossed), judged, found.confidence).shares, key=lambda each: int(each.level)
    ):
        outer, inner = divmod(int(each.level), len(first.levels))
        shares.setdefault(second.levels[outer], []).append(dataclasses.replace(each, level=first.levels[inner]))
    return tuple((level, tuple(own)) for level, own in shares.items())

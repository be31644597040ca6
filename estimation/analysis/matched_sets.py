"""What the matched sets are made of and, for pairs with one two-valued predictor, McNemar's test."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.predictions import spell_value
from estimation.model.design.variables import Factor, is_two_valued
from estimation.model.sample.sample import Sample
from estimation.special import betainc, chdtrc
from estimation.values import Flags


@dataclass(frozen=True)
class Pairs:
    predictor: str
    levels: tuple[str, str]  # the reference first
    counts: tuple[tuple[int, int], tuple[int, int]]  # by the event's level, then by the non-event's
    chi2: float  # without a correction for continuity
    p: float
    exact_p: float


@dataclass(frozen=True)
class MatchedSets:
    sets: int
    uninformative: int  # with one outcome only
    kinds: tuple[tuple[int, int, int], ...]  # events, non-events, and the number of such sets; the commonest first
    pairs: Pairs | None


def describe_sets(sample: Sample) -> MatchedSets:
    assert sample.groups
    sizes, events = sample.groups.sizes, sample.groups.events(sample.y)
    is_informative, stride = (events > 0) & (events < sizes), sizes.max() + 1
    codes, counts = np.unique(events * stride + sizes - events, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    kinds = tuple((int(codes[at] // stride), int(codes[at] % stride), int(counts[at])) for at in order)
    are_pairs = is_informative.any() and (sizes[is_informative] == 2).all() and len(sample.variables) == 1
    pairs = _pairs(sample, is_informative[sample.groups.codes]) if are_pairs else None
    return MatchedSets(len(sizes), int((~is_informative).sum()), kinds, pairs)


def _pairs(sample: Sample, in_pair: Flags) -> Pairs | None:
    assert sample.groups
    ((name, variable),), codes = sample.variables.items(), sample.groups.codes
    if len(variable.levels) != 2 if isinstance(variable, Factor) else not is_two_valued(variable, sample.values[name]):
        return None
    reference, other = sample.landmarks(name)
    cells = np.bincount(codes[in_pair], ((sample.values[name] == other) * (1 + sample.y))[in_pair])
    (neither, control_only), (case_only, both) = (
        np.bincount(cells[np.unique(codes[in_pair])].astype(int), minlength=4).reshape(2, 2).tolist()
    )
    fewer, discordant = min(case_only, control_only), case_only + control_only
    chi2 = (case_only - control_only) ** 2 / discordant if discordant else np.nan
    exact = min(2 * float(betainc(discordant - fewer, fewer + 1, 0.5)), 1) if discordant else np.nan
    levels = spell_value(variable, reference), spell_value(variable, other)
    return Pairs(name, levels, ((neither, control_only), (case_only, both)), chi2, float(chdtrc(1, chi2)), exact)

"""The imputed values of each column beside those that were seen, and how its chains moved."""

from dataclasses import dataclass

import numpy as np

from estimation.analysis.predictions import spell_value
from estimation.model.design.variables import Factor, is_two_valued
from estimation.model.sample.sample import Sample
from estimation.values import Floats

_BINS, _CHAINS_SHOWN = 20, 10


@dataclass(frozen=True, eq=False)
class ImputedColumn:
    name: str
    gaps: int
    levels: tuple[str, ...]  # none for a number
    edges: Floats  # of a number's bins
    shares: Floats  # rows: of the values seen, and of those imputed
    moments: Floats  # the same rows: the mean and the standard deviation
    trace: Floats  # chain, sweep: the mean imputed, or the share of one level
    is_settled: bool

    @property
    def method(self) -> str:
        return "multinomial" if len(self.levels) > 2 else "logistic" if self.levels else "predictive mean matching"


def imputed_columns(sample: Sample) -> dict[str, ImputedColumn]:
    if (found := sample.imputations) is None:
        return {}
    unsettled = found.unsettled

    def describe(name: str, trace: Floats) -> ImputedColumn:
        variable = found.variables[name]
        both = found.inputs.values[name][found.is_seen(name)], found.drawn(name).ravel()
        moments = np.array([(each.mean(), each.std(ddof=min(len(each) - 1, 1))) for each in both])
        if isinstance(variable, Factor) or variable.is_constant or is_two_valued(variable, both[0]):
            values, edges = np.unique(both[0]), np.zeros(0)
            levels = tuple(spell_value(variable, value) for value in values)
            counts = [np.bincount(np.searchsorted(values, each), minlength=len(values)) for each in both]
        else:
            levels, edges = (), np.linspace(*variable.extent, _BINS + 1)
            counts = [np.histogram(each, edges)[0] for each in both]
        if not isinstance(variable, Factor):
            trace = variable.centre + variable.scale * trace
        shares = np.array([each / each.sum() for each in counts])
        return ImputedColumn(name, len(found.gaps[name]), levels, edges, shares, moments, trace, name not in unsettled)

    return {
        name: describe(name, own[0, :_CHAINS_SHOWN]) for name, own in zip(found.gaps, found.donors.traces, strict=True)
    }

"""What happened to the data on the way to a fit, what was done about it, and what to try."""

from collections.abc import Mapping

import numpy as np

from estimation.analysis.describe import ColumnFacts
from estimation.data.table import Table
from estimation.errors import Notice, Remedy, counted, listed, quoted
from estimation.model.covariance import FEWEST_CLUSTERS_FOR_SANDWICH
from estimation.model.edits import set_reference
from estimation.model.fit import Fit
from estimation.model.sample import Sample
from estimation.model.separation import describe
from estimation.model.variables import Factor, Numeric
from estimation.report.labels import coefficient_label

_MOST_CODES = 6


class Concern(Notice):
    """A notice that calls for a decision, where others only inform."""


def reading_notices(table: Table) -> list[Notice]:
    return [Notice(" ".join(table.notes))] if table.notes else []


def sample_notices(sample: Sample) -> list[Notice]:
    notices = list(sample.notices)
    if dropped := len(sample.table) - sample.rows_used:
        by_column = listed([f"{name} in {count:,}" for name, count in sample.missing.items()], most=10)
        were = "was" if dropped == 1 else "were"
        notices.insert(0, Notice(f"{counted(dropped, 'row')} {were} left out for missing values: {by_column}."))
    return notices


def code_notices(sample: Sample, facts: Mapping[str, ColumnFacts]) -> list[Notice]:
    """Numbers that run 1, 2, 3 often stand for groups, and a slope across groups means nothing."""
    notices = []
    for name, variable in sample.variables.items():
        levels = facts[name].levels or ()
        is_line = isinstance(variable, Numeric) and variable.shape == "linear" and facts[name].kind == "number"
        if is_line and 3 <= len(levels) <= _MOST_CODES and set(levels) == set(map(str, range(1, len(levels) + 1))):
            text = (
                f"{quoted(name)} holds only 1 to {len(levels)} and is fitted as a number. Are these codes for groups?"
            )
            notices.append(Notice(text, (Remedy("Treat as categories", set_reference(sample.model, name, None)),)))
    return notices


def fit_notices(fit: Fit) -> list[Notice]:
    concerns = []
    if fit.separation:
        concerns.append(
            f"The data are separated: {describe(fit.separation)} Ordinary estimates would be infinite, so these "
            "come from Firth’s penalised likelihood. Report them as such, and check that no predictor merely "
            "restates the outcome."
        )
    if fit.entangled.any():
        names = [quoted(coefficient_label(fit.sample, fit.coefficients[at])) for at in np.flatnonzero(fit.entangled)]
        concerns.append(
            f"Some combinations of the predictors never occur, so the data cannot make these comparisons: "
            f"{listed(names, most=3)}. Their estimates take in other effects and have no odds ratio. Predictions "
            "still hold. Merge levels, choose other reference levels, or leave out a term."
        )
    texts = _dropped(fit)
    if fit.covariance.kind == "jackknife":
        texts.append(
            f"With {fit.covariance.clusters} clusters, fewer than {FEWEST_CLUSTERS_FOR_SANDWICH}, the usual formula "
            "gives intervals that are too narrow. Standard errors come from leaving out each cluster in turn "
            f"(the jackknife), and intervals use t on {fit.covariance.degrees_of_freedom} degrees of freedom."
        )
    return [*map(Concern, concerns), *map(Notice, texts)]


def _dropped(fit: Fit) -> list[str]:
    sample = fit.sample
    constant = [
        name
        for name, each in sample.variables.items()
        if (len(each.levels) == 1 if isinstance(each, Factor) else each.extent[0] == each.extent[1])
    ]
    texts = [f"{quoted(name)} is the same in every row used, so it was dropped." for name in constant]
    empty, redundant, absorbed = [], [], []
    for place, coefficient in enumerate(fit.aliased):
        label = quoted(coefficient_label(sample, coefficient))
        if set(constant).isdisjoint(coefficient.term):
            recipe = zip(fit.coefficients[1:], fit.rank.recipes[1:, place], strict=True)
            sources = dict.fromkeys(quoted(" × ".join(each.term)) for each, share in recipe if abs(share) > 1e-6)
            if sources and place in fit.unfilled:
                absorbed.append(label)
            elif sources:
                redundant.append(f"{label} (it follows from {listed(list(sources), most=4)})")
            else:
                empty.append(label)
    if empty:
        texts.append(f"Dropped because no row has that combination: {listed(empty)}. Merging levels would fill it.")
    if absorbed:
        texts.append(f"Dropped because the other coefficients already cover it: {listed(absorbed)}.")
    if redundant:
        texts.append(f"Dropped as redundant: {listed(redundant)}. To keep it, leave out what it follows from.")
    return texts

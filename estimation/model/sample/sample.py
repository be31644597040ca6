"""The rows and values that a model is fitted to.

Whatever the file holds, the sample is one kind of thing: rows that are an event or not, each with a count or a weight.
"""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec.structs import replace

from estimation.data.levels import as_categories
from estimation.data.table import Column, NumberColumn, Table, TextColumn
from estimation.errors import Notice
from estimation.model.design.variables import (
    Factor,
    Values,
    Variable,
    is_two_valued,
    quantiles,
)
from estimation.model.edits import remove_terms
from estimation.model.imputing.chains import Imputations, rows_with_gaps
from estimation.model.sample.groups import Groups, close_codes
from estimation.model.sample.survey import SurveyDesign
from estimation.model.spec import Model, Term, main_of
from estimation.parallel import map_columns
from estimation.values import Flags, Floats, Indices


@dataclass(frozen=True, eq=False)
class Selection:
    full: "Sample"  # the same rows, with every term that was offered
    removed: tuple[tuple[Term, float], ...]  # in order, each with the change in AIC


@dataclass(frozen=True, eq=False)
class Sample:
    model: Model
    table: Table
    outcome: str
    event: str | None  # None when the outcome counts events out of trials
    event_choices: tuple[str, ...]
    terms: tuple[Term, ...]
    variables: dict[str, Variable]
    values: dict[str, Values]
    y: Flags
    weights: Floats | None
    clusters: TextColumn | None  # for clustered errors
    rows: Indices | None  # the table row behind each sample row; None when they are the same
    rows_used: int
    missing: dict[str, int]  # cells missing in each of the model's columns that cost rows
    notices: tuple[Notice, ...]
    possible_codes: dict[str, int]  # straight lines through a few whole numbers, and how many
    is_weighted: bool = False  # the weights are a survey's, with a mean of 1, and count no cases
    survey: SurveyDesign | None = None
    groups: Groups | None = None  # the matched sets, or those of a random intercept
    set_aside: Mapping[str, int] = field(default_factory=dict)  # complete rows that are not used, by the reason
    imputations: Imputations | None = None  # `values` then hold the first of them
    seed: int = 1  # of any imputations
    selection: Selection | None = None  # `model` then still has the terms that were removed

    @property
    def is_selected(self) -> bool:
        return self.selection is not None

    @property
    def before_selection(self) -> "Sample":
        return self.selection.full if self.selection else self

    @property
    def fitted_model(self) -> Model:
        """Without the terms that selection removed, and without selecting again."""
        return (
            replace(remove_terms(self.model, [term for term, _ in self.selection.removed]), select=None)
            if self.selection
            else self.model
        )

    @property
    def trials(self) -> str | None:
        return self.model.trials

    @property
    def rows_offered(self) -> int:
        return len(self.table)

    @property
    def is_filtered(self) -> bool:
        return self.table.source_rows is not None

    @property
    def rows_incomplete(self) -> int:
        """Those left out for missing values."""
        return self.rows_offered - self.rows_used - sum(self.set_aside.values())

    @cached_property
    def rows_imputed(self) -> int:
        """Those with a gap in a predictor."""
        return rows_with_gaps(self.imputations.gaps, self.variables) if self.imputations else 0

    @property
    def counts(self) -> Floats | None:
        """The cases that each row stands for, unless it is always one."""
        return None if self.is_weighted else self.weights

    @property
    def is_counted(self) -> bool:
        return self.counts is not None

    @cached_property
    def observations(self) -> int:
        return len(self.y) if self.counts is None else int(self.counts.sum())

    @cached_property
    def events(self) -> int:
        return int(np.count_nonzero(self.y) if self.counts is None else self.counts[self.y].sum())

    @cached_property
    def event_share(self) -> float:
        """With any weights."""
        return float(np.average(self.y, weights=self.weights)) if self.is_weighted else self.events / self.observations

    @cached_property
    def population_weights(self) -> Floats | None:
        """For averages and shares. Rows sampled by their outcome are weighted to the prevalence."""
        if (prevalence := self.model.prevalence) is None or not 0 < self.event_share < 1:
            return self.weights
        factors = np.where(self.y, prevalence / self.event_share, (1 - prevalence) / (1 - self.event_share))
        return factors if self.weights is None else factors * self.weights

    @cached_property
    def units(self) -> Indices | None:
        """What resampling must keep whole, as a code for each row; None if the rows are independent."""
        if self.survey and self.survey.clusters is not None:
            return close_codes(self.survey.clusters)
        return self.groups.codes if self.groups else self.clusters.codes.astype(np.intp) if self.clusters else None

    @cached_property
    def flags(self) -> frozenset[str]:
        return frozenset(
            name
            for name, variable in self.variables.items()
            if not isinstance(variable, Factor)
            and variable.extent == (0, 1)
            and np.count_nonzero(self.values[name]) == np.count_nonzero(self.values[name] == 1)
        )

    @cached_property
    def typical(self) -> dict[str, float]:
        def middle(name: str) -> float:
            values = self.values[name]
            if isinstance(self.variables[name], Factor):
                return int(np.bincount(values, self.weights).argmax())
            return float(quantiles(values, np.array([0.5]), self.weights, between=name not in self.flags)[0])

        return dict(zip(self.variables, map_columns(middle, list(self.variables), len(self.y)), strict=True))

    @property
    def main(self) -> str | None:
        return (name := main_of(self.fitted_model)) and self.table.column(name).name

    @property
    def is_randomised(self) -> bool:
        return self.model.randomised and self.model.exposure is not None

    def is_discrete(self, name: str) -> bool:
        return isinstance(self.variables.get(name), Factor) or name in self.flags

    def title(self, name: str) -> str:
        return self.table.title(name)

    def landmarks(self, name: str) -> list[float]:
        variable, values = self.variables[name], self.values[name]
        if isinstance(variable, Factor):
            return [variable.reference, *variable.compared]
        if is_two_valued(variable, values):
            return list(variable.extent)
        quartiles = np.unique(quantiles(values, np.array([0.25, 0.5, 0.75]), self.weights, between=False))
        if len(quartiles) == 1 and (rest := values != quartiles[0]).any():
            # Most rows share one value, so the others are shown by their median.
            weights = None if self.weights is None else self.weights[rest]
            quartiles = np.union1d(quartiles, quantiles(values[rest], np.array([0.5]), weights, between=False))
        return list(quartiles.tolist())

    @cached_property
    def gappy_columns(self) -> list[Column]:
        return [self.table.column(name) for name in self.missing]

    def with_covariance_of(self, other: "Sample") -> "Sample":
        """For a model that must be judged as the other one is, whatever it would choose by itself."""
        covariance = other.model.covariance
        if covariance == "auto" and other.survey is None:
            covariance = "model" if other.clusters is None else "robust"
        clusters = row_clusters(self.table, self.rows) if other.clusters and not self.clusters else self.clusters
        return dataclasses.replace(self, model=replace(self.model, covariance=covariance), clusters=clusters)

    def units_by_level(self, name: str) -> Indices | None:
        """How many groups each level has, if the predictor is the same throughout each group."""
        if self.units is None or name not in self.values:
            return None
        one_of_each = np.empty(self.units.max() + 1)
        one_of_each[self.units] = self.values[name]
        if len(one_of_each) >= self.rows_used or (one_of_each[self.units] != self.values[name]).any():
            return None
        return np.unique(one_of_each, return_counts=True)[1]

    def completed(self, place: int) -> "Sample":
        """One imputed set, as a sample like any other."""
        assert self.imputations
        filled = self.imputations.completed(place)
        values = {name: filled.get(name, own) for name, own in self.values.items()}
        return dataclasses.replace(self, model=replace(self.model, impute=None), values=values, imputations=None)

    def with_terms(self, terms: tuple[Term, ...]) -> "Sample":
        """Some of the terms, on the same rows and imputations."""
        model = replace(
            remove_terms(self.fitted_model, [term for term in self.terms if term not in terms]), select=None
        )
        kept = [name for name in self.variables if (name,) in terms]
        variables, values = {name: self.variables[name] for name in kept}, {name: self.values[name] for name in kept}
        codes = {name: count for name, count in self.possible_codes.items() if name in variables}
        fewer = dataclasses.replace(
            self, model=model, terms=terms, variables=variables, values=values, possible_codes=codes, selection=None
        )
        return fewer.completed(0) if self.imputations and self.imputations.gaps.keys().isdisjoint(kept) else fewer

    def as_independent(self) -> "Sample":
        """With errors that come from the likelihood alone."""
        model = replace(self.model, covariance="model", survey=None)
        return dataclasses.replace(self, model=model, clusters=None, survey=None)

    def subset(self, rows: Indices, y: Flags, weights: Floats | None, method: Literal["auto", "firth"]) -> "Sample":
        """Some of the rows, coded as they are here and with errors from the likelihood alone, for refitting."""
        return dataclasses.replace(
            self,
            model=replace(self.model, covariance="model", method=method, survey=None),
            survey=None,
            groups=self.groups and self.groups.take(rows),
            values={name: values[rows] for name, values in self.values.items()},
            y=y,
            weights=weights,
            clusters=None,
            rows=rows if self.rows is None else self.rows[rows],
        )

    def table_row(self, row: int) -> int:
        return int(row if self.rows is None else self.rows[row])


def row_clusters(table: Table, rows: Indices | None) -> TextColumn:
    """Each row of the file as a cluster of its own trials."""
    numbers = 1.0 + table.rows_as_read()
    return as_categories(NumberColumn("row", numbers if rows is None else numbers[rows]))

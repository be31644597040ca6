"""Coefficients, their covariance, their encoding and their inference: all that a table or a prediction needs.

Nothing here leads to rows or to a likelihood, so estimates can also be pooled from several fits.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from estimation.errors import InputError
from estimation.model.design.encoding import Coefficient, Encoding
from estimation.model.design.variables import Factor, Variable
from estimation.model.fitting.limits import Limits, PureLevel
from estimation.model.fitting.rank import Rank
from estimation.model.imputing.rubin import Pooling
from estimation.model.inference import Inference
from estimation.model.link import Link
from estimation.model.sample.outline import Outline
from estimation.model.spec import Term
from estimation.phrases import quoted
from estimation.special import stdtr, stdtrit
from estimation.values import Flags, Floats, Indices


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimates:
    """Vectors and matrices are on the fitted (working) columns; `to_raw` leads to the user's units."""

    outline: Outline
    encoding: Encoding
    rank: Rank
    beta: Floats
    root: Floats  # the covariance is root · root′
    inference: Inference
    link: Link = Link()  # noqa: RUF009  (it is frozen)
    pooling: Pooling | None = None
    # With levels that have one outcome only, `beta` stands far out along their directions, which the root lacks.
    limits: Limits | None = None
    doubtful: tuple[PureLevel, ...] = ()  # such levels, where Firth's penalty counts for more than their rows
    outweighed: tuple[PureLevel, ...] = ()  # the same, unless the user chose that method; they get no odds ratio

    @property
    def variables(self) -> dict[str, Variable]:
        return self.encoding.variables

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.encoding.terms

    @cached_property
    def slopes(self) -> Indices:
        """The places of all the coefficients but the intercept, which a model need not have."""
        return np.flatnonzero([bool(each.parts) for each in self.coefficients])

    @cached_property
    def coefficients(self) -> tuple[Coefficient, ...]:
        return tuple(self.encoding.coefficients[place] for place in self.rank.basis.kept)

    @cached_property
    def term_sizes(self) -> Counter[Term]:
        """How many coefficients each term has kept."""
        return Counter(each.term for each in self.coefficients if each.parts)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(coefficient.name for coefficient in self.coefficients)

    @property
    def listed_names(self) -> tuple[str, ...]:
        """Without the spread of a random intercept, which has its own place."""
        return self.names[: len(self.names) - self.encoding.has_spread]

    @cached_property
    def aliased(self) -> tuple[Coefficient, ...]:
        return tuple(self.encoding.coefficients[place] for place in self.rank.aliased)

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """The columns that kept a coefficient."""
        present = {name for coefficient in self.coefficients for name in coefficient.term}
        return tuple(name for name in self.variables if name in present)

    @property
    def leading(self) -> str | None:
        """What the answer is about: the main predictor, or else the first."""
        return self.outline.main or next(iter(self.predictors), None)

    @cached_property
    def unfilled(self) -> Indices:
        """Which of the aliased columns belong to terms that stay in the model, such as an empty cell."""
        terms = {each.term for each in self.coefficients}

        def has_cells(term: Term) -> bool:
            return any(isinstance(self.variables[name], Factor) for name in term) or len(term) > 1

        # An interaction that lost its only column to an empty cell has changed the meaning of its parts.
        stays = [
            has_cells(each.term)
            and (each.term in terms or (len(each.term) > 1 and set(each.term) <= set(self.predictors)))
            for each in self.aliased
        ]
        return np.flatnonzero(stays)

    @cached_property
    def entangled(self) -> Flags:
        """The coefficients that have absorbed such a column, and so no longer compare what their names say."""
        return np.asarray((np.abs(self.rank.recipes[:, self.unfilled]) > 1e-6).any(axis=1))

    @cached_property
    def to_kept(self) -> Floats:
        """From coefficients of the fitted columns to those of the kept working columns."""
        mixing = self.rank.basis.mixing
        return np.eye(len(self.beta)) if mixing is None else mixing

    @cached_property
    def to_raw(self) -> Floats:
        kept, raw = self.rank.basis.kept, self.encoding.raw_from_working()
        from_raw = raw[np.ix_(kept, kept)] + self.rank.recipes @ raw[np.ix_(self.rank.aliased, kept)]
        return np.asarray(np.linalg.solve(np.triu(from_raw), self.to_kept))

    @cached_property
    def estimates(self) -> Floats:
        return self.value_of(self.to_raw)

    @cached_property
    def standard_errors(self) -> Floats:
        return self.error_of(self.to_raw)

    @cached_property
    def finite_names(self) -> tuple[str, ...]:
        return tuple(name for name, value in zip(self.names, self.estimates, strict=True) if np.isfinite(value))

    def ends(self, combinations: Floats) -> Floats:
        """0 where a combination of the coefficients is finite; otherwise the infinity that it goes to, or NaN."""
        return self.limits.ends(combinations) if self.limits else np.zeros(combinations.shape[:-1])

    def value_of(self, combinations: Floats) -> Floats:
        return np.asarray(combinations @ self.beta + self.ends(combinations))

    def error_of(self, combinations: Floats) -> Floats:
        """The standard errors of these combinations, or of anything that has them as its gradients."""
        return np.where(self.ends(combinations) == 0, np.linalg.norm(combinations @ self.root, axis=-1), np.nan)

    def margin_of(self, combinations: Floats, confidence: float) -> Floats:
        """Half the width of each one's Wald interval."""
        if self.pooling is None:
            return self.inference.critical_value(confidence) * self.error_of(combinations)
        return np.asarray(
            stdtrit(self.pooling.freedom_of(combinations), (1 + confidence) / 2) * self.error_of(combinations)
        )

    def p_of(self, combinations: Floats) -> Floats:
        """Wald's, for each being zero."""
        statistics = self.value_of(combinations) / self.error_of(combinations)
        if self.pooling is None:
            return self.inference.p_values(statistics)
        return np.asarray(2 * stdtr(self.pooling.freedom_of(combinations), -np.abs(statistics)))

    def log_odds_of(self, rows: Floats) -> tuple[Floats, Floats]:
        """The log-odds of the probability at these rows of the design, and their gradients."""
        predictors = rows @ self.beta
        return self.link.log_odds(predictors), self.link.gradients(rows, predictors)

    def on_fitted_columns(self, full: Floats, ignored: frozenset[str] = frozenset()) -> tuple[Floats, Flags]:
        """Rows over every working column as rows over the fitted ones, and whether the data can estimate each.

        They can where a row obeys the same redundancies as the data. Redundant columns of `ignored`
        predictors are taken to follow from the others.
        """
        kept, mixing = full[:, self.rank.basis.kept], self.rank.basis.mixing
        checked = [place for place, each in enumerate(self.aliased) if ignored.isdisjoint(each.term)]
        recipes = self.rank.recipes[:, checked]
        gaps = np.abs(full[:, self.rank.aliased[checked]] - kept @ recipes)
        estimable = (gaps <= 1e-6 * np.abs(full).max(axis=1, keepdims=True)).all(axis=1)
        return kept if mixing is None else kept @ mixing, estimable

    def place(self, name: str) -> int:
        if name not in self.names:
            dropped = any(each.name == name for each in self.aliased)
            reason = "was dropped as redundant" if dropped else "is not in the model"
            raise InputError(f"The coefficient {quoted(name)} {reason}.")
        return self.names.index(name)

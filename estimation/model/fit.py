"""Fitting a model to a sample: the one way in, for the window and the command line alike."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from estimation.errors import InputError, Remedy
from estimation.model.design.encoding import Coefficient, Encoding
from estimation.model.design.matrix import Design
from estimation.model.design.variables import Factor
from estimation.model.fitting.covariance import Covariance, robust_covariance, upper_root
from estimation.model.fitting.dispersion import Dispersion, excess_dispersion
from estimation.model.fitting.firth import PenalisedLikelihood
from estimation.model.fitting.likelihood import Likelihood
from estimation.model.fitting.limits import FAR, Limits, PureLevel, outweighed_levels, pure_levels, rows_in
from estimation.model.fitting.maximum import Point, firth_estimate, maximum_likelihood, null_start
from estimation.model.fitting.pilot import draw_pilot
from estimation.model.fitting.rank import Rank, find_rank
from estimation.model.fitting.separation import PureCells, Separation, describe
from estimation.model.sample.selection import Sample, row_clusters
from estimation.model.spec import Term
from estimation.phrases import listed, quoted
from estimation.progress import report
from estimation.values import Flags, Floats, Indices


@dataclass(frozen=True, eq=False)
class Fit:
    """Vectors and matrices are on the fitted (working) columns; `to_raw` leads to the user's units."""

    sample: Sample
    likelihood: Likelihood
    rank: Rank
    firth: bool
    separation: Separation
    point: Point
    information_root: Floats  # of the inverse Fisher information
    covariance: Covariance
    log_likelihood: float  # without Firth's penalty
    dispersion: Dispersion | None = None  # of trials, if they vary too much
    # With levels that have one outcome only, `beta` stands far out and the roots lack those directions.
    limits: Limits | None = None
    rest: "Fit | None" = None  # of the rows outside those levels
    outweighed: tuple[PureLevel, ...] = ()  # such levels, where other separation has called for Firth's method

    @property
    def beta(self) -> Floats:
        return self.point.beta

    @property
    def encoding(self) -> Encoding:
        return self.likelihood.design.encoding

    @property
    def objective(self) -> Likelihood | PenalisedLikelihood:
        """What was maximised."""
        return PenalisedLikelihood(self.likelihood) if self.firth else self.likelihood

    @property
    def is_robust(self) -> bool:
        """Then the likelihood is only a device for finding the estimates, and no inference rests on it."""
        return self.covariance.kind != "model"

    @cached_property
    def coefficients(self) -> tuple[Coefficient, ...]:
        return tuple(self.encoding.coefficients[place] for place in self.rank.basis.kept)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(coefficient.name for coefficient in self.coefficients)

    @cached_property
    def aliased(self) -> tuple[Coefficient, ...]:
        return tuple(self.encoding.coefficients[place] for place in self.rank.aliased)

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """The columns that kept a coefficient."""
        present = {name for coefficient in self.coefficients for name in coefficient.term}
        return tuple(name for name in self.sample.variables if name in present)

    @cached_property
    def unfilled(self) -> Indices:
        """Which of the aliased columns belong to terms that stay in the model, such as an empty cell."""
        terms = {each.term for each in self.coefficients}
        variables = self.sample.variables

        def has_cells(term: Term) -> bool:
            return any(isinstance(variables[name], Factor) for name in term) or len(term) > 1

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
        return np.where(self.ends(combinations) == 0, self.covariance.standard_errors(combinations), np.nan)

    def uses_profile(self, wanted: bool) -> bool:
        """Robust errors that the data called for overrule the wish; those that the user chose refuse it later."""
        return self.firth or (wanted and not (self.is_robust and self.dispersion))

    def completed_root(self, length: float) -> Floats:
        """The square root of the inverse information, with this length in place of an infinite one."""
        if self.limits is None:
            return self.information_root
        axes = np.linalg.svd(self.limits.directions).Vh[: len(self.beta) - self.information_root.shape[1]]
        return np.hstack([self.information_root, length * axes.T])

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


def null_log_likelihood(sample: Sample) -> float:
    counts = np.array([sample.events, sample.observations - sample.events], float)
    return float(counts @ np.log(counts / sample.observations))


def has_both_outcomes(sample: Sample) -> bool:
    return 0 < sample.events < sample.observations


def fit_model(sample: Sample) -> Fit:
    _check_fittable(sample)
    report("Fitting")
    likelihood, pilot, rank = _set_up(sample)
    levels = pure_levels(sample) if sample.model.method == "auto" else ()
    fit = _at_limit(sample, likelihood, rank, levels) if levels else None
    return _with_covariance(fit or _finite_fit(sample, likelihood, pilot, rank))


def _check_fittable(sample: Sample) -> None:
    if not has_both_outcomes(sample) and not sample.terms:
        raise InputError(
            f"{'Every' if sample.events else 'No'} observation is an event, so the estimate lies at the end of the "
            "scale. Its standard error is zero there, and draws from a normal curve would all be the same. "
            "The Wilson interval still holds."
        )
    if not has_both_outcomes(sample):
        raise InputError(
            f"The outcome {quoted(sample.outcome)} is the same in all {sample.observations:,} observations used, "
            "so there is nothing for predictors to explain."
        )
    if sample.model.asks_robust and sample.model.method == "firth":
        raise InputError(
            "Robust or clustered standard errors cannot be used with Firth’s method. Choose one of the two.",
            [_use_model_errors(sample)],
        )


def _use_model_errors(sample: Sample) -> Remedy:
    return Remedy("Use model-based standard errors", replace(sample.model, covariance="model"))


def _set_up(sample: Sample) -> tuple[Likelihood, Likelihood | None, Rank]:
    """The likelihood and its pilot, on the columns that are not redundant."""
    design = Design(Encoding(sample.variables, sample.terms), sample.values, len(sample.y))
    likelihood = Likelihood(design, sample.y, sample.weights)
    pilot = draw_pilot(likelihood)
    rank = find_rank(likelihood, pilot)
    return likelihood.on(rank.basis), pilot and pilot.on(rank.basis), rank


def _start(sample: Sample, rank: Rank) -> Point:
    return null_start(sample.events / sample.observations, rank.gram)


def _plain_fit(sample: Sample, likelihood: Likelihood, rank: Rank, point: Point) -> Fit:
    root = upper_root(point.inverse)
    return Fit(sample, likelihood, rank, False, (), point, root, Covariance("model", root), point.value)


def _finite_fit(sample: Sample, likelihood: Likelihood, pilot: Likelihood | None, rank: Rank) -> Fit:
    """By maximum likelihood; or by Firth's method where that is chosen, or the data are separated."""
    start = _start(sample, rank)
    found = maximum_likelihood(likelihood, start, pilot)
    if isinstance(found, Point) and sample.model.method == "auto":
        return _plain_fit(sample, likelihood, rank, found)
    separation = () if isinstance(found, Point) else found
    if sample.model.asks_robust:
        raise InputError(
            f"The data are separated: {describe(separation)} That calls for Firth’s method, which cannot be used "
            "with robust or clustered standard errors.",
            [_use_model_errors(sample)],
        )
    # On large data the ordinary estimates, where they exist, are the nearest start.
    if isinstance(found, Point) and not likelihood.cheap_curvature(1):
        start, pilot = found, None
    point = firth_estimate(likelihood, start, pilot)
    values, _, information = likelihood.evaluate(point.beta[None], curvature=True)
    assert information is not None
    root = upper_root(np.linalg.inv(information[0]))
    fit = Fit(sample, likelihood, rank, True, separation, point, root, Covariance("model", root), float(values[0]))
    return dataclasses.replace(fit, outweighed=outweighed_levels(sample)) if sample.model.method == "auto" else fit


def _at_limit(sample: Sample, likelihood: Likelihood, rank: Rank, levels: tuple[PureLevel, ...]) -> Fit | None:
    """Maximum likelihood with these levels at infinity. None unless the other rows settle everything else."""
    pure = rows_in(sample, levels)
    rows = np.flatnonzero(~pure)
    others = sample.subset(rows, sample.y[rows], None if sample.weights is None else sample.weights[rows], "auto")
    if not has_both_outcomes(others):
        return None
    their_likelihood, pilot, their_rank = _set_up(others)
    directions = rank.from_working(np.array([each.direction(likelihood.design.encoding) for each in levels]).T).T
    if np.linalg.matrix_rank(directions, 1e-7) != len(rank.basis.kept) - len(their_rank.basis.kept):
        return None
    found = maximum_likelihood(their_likelihood, _start(others, their_rank), pilot)
    if not isinstance(found, Point):
        return None
    rest = _plain_fit(others, their_likelihood, their_rank, found)
    lift = _lift(rest, rank)
    reach = FAR + float(np.abs(likelihood.design.take(np.flatnonzero(pure)).times(lift @ rest.beta)).max())
    limits, root = Limits(levels, pure, directions, reach), lift @ rest.information_root
    path = tuple(lift @ each + limits.offset for each in found.path)
    point = Point(lift @ found.beta + limits.offset, root @ root.T, found.value, path)
    cells: dict[tuple[str, bool], list[tuple[str, ...]]] = {}
    for each in levels:
        cells.setdefault((each.variable.name, each.is_event), []).append((each.level,))
    separation = tuple(PureCells((name,), tuple(own), is_event) for (name, is_event), own in cells.items())
    covariance = Covariance("model", root)
    return Fit(sample, likelihood, rank, False, separation, point, root, covariance, found.value, None, limits, rest)


def _lift(rest: Fit, rank: Rank) -> Floats:
    """From the coefficients of the fit to the other rows to those of the whole."""
    working = np.zeros((len(rest.encoding), len(rest.beta)))
    working[rest.rank.basis.kept] = rest.to_kept
    return rank.from_working(working)


def _with_covariance(fit: Fit) -> Fit:
    """Robust errors where they are chosen, or where trials vary too much and nothing else is."""
    sample, model, core = fit.sample, fit.sample.model, fit.rest or fit
    if model.trials is not None and not model.asks_robust:
        dispersion = excess_dispersion(core.sample, core.likelihood.design.times(core.beta), len(core.beta))
        fit = dataclasses.replace(fit, dispersion=dispersion)
        if dispersion and dispersion.is_decisive and model.covariance == "auto" and not fit.firth:
            sample = dataclasses.replace(sample, clusters=row_clusters(sample.table, sample.rows))
    if not model.asks_robust and sample.clusters is None:
        return fit
    clusters = sample.clusters
    if clusters and fit.limits:
        clusters = clusters.take(np.flatnonzero(~fit.limits.rows))
    try:
        covariance = robust_covariance(
            core.likelihood, core.point, core.information_root, clusters, sample.observations
        )
    except InputError as error:
        if fit.dispersion is None:
            raise InputError(str(error), [_use_model_errors(sample)]) from None
        # Some coefficient rests on one row, which can only be assumed to vary as the others do.
        scaled = core.information_root * np.sqrt(fit.dispersion.chi2 / fit.dispersion.df)
        covariance = Covariance("scaled", scaled, freedom=fit.dispersion.df)
    if fit.rest:
        covariance = dataclasses.replace(covariance, root=_lift(fit.rest, fit.rank) @ covariance.root)
    fit = dataclasses.replace(fit, sample=sample, covariance=covariance)
    _require_spread(fit, _use_model_errors(sample))
    return fit


def _require_spread(fit: Fit, remedy: Remedy) -> None:
    """Where a cluster is fitted exactly, its residuals cancel and the sandwich reports no uncertainty at all."""
    flat = fit.standard_errors < 1e-6 * np.linalg.norm(fit.to_raw @ fit.information_root, axis=1)
    if flat.any():
        names = listed([quoted(fit.names[place]) for place in np.flatnonzero(flat)], most=3)
        raise InputError(
            f"Clustered standard errors cannot be found for {names}, because each rests on single clusters that "
            "the model fits exactly. Remove the predictor that tells the clusters apart, or use model-based errors.",
            [remedy],
        )

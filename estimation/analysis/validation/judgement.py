"""What to expect of a model on new cases. Every way of judging it gives this one kind of result."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from estimation.analysis.checks.accuracy import Accuracy, Bins, Ranking
from estimation.analysis.proportion import wilson_interval
from estimation.analysis.validation.calibration import SmoothCurve, lines, smooth_curve
from estimation.analysis.validation.cases import Cases
from estimation.errors import InputError
from estimation.model.fitted import Fit
from estimation.special import ndtri, stdtrit
from estimation.values import Floats, Interval

Way = Literal["cross_validation", "bootstrap", "held_out", "file"]
MEASURES = ("auc", "brier", "slope", "intercept", "observed_over_expected")
THRESHOLDS = 100  # at which the optimism of a classification is measured


@dataclass(frozen=True, eq=False, kw_only=True)
class Judgement:
    accuracy: Accuracy  # on the rows that were fitted
    way: Way
    apparent: dict[str, float]  # each of MEASURES on those rows
    values: dict[str, float]
    ranking: Ranking  # of new rows; or of the fitted ones, with their outcomes moved to take out the optimism
    cases: Cases  # the new rows, or the fitted ones: how wide an interval is depends on them
    errors: dict[str, float] = field(default_factory=dict)  # on new rows; of a ratio, its logarithm's
    recalibration: tuple[float, float] | None = None  # the intercept and slope that would mend the log-odds
    roc: Floats | None = None
    curve: SmoothCurve | None = None
    deciles: Bins | None = None
    residual_bins: Bins | None = None
    design_effects: tuple[Floats, dict[str, Floats]] | None = None
    title: str = ""  # of the other file
    rounds: tuple[int, int] = (0, 0)  # folds and repeats; or bootstrap samples fitted and tried
    separated: int = 0  # bootstrap samples
    unscored: dict[str, int] = field(default_factory=dict)  # rows, by the reason
    extrapolated: int = 0
    remarks: tuple[str, ...] = ()

    @property
    def fit(self) -> Fit:
        return self.accuracy.fit

    @property
    def is_on_new_rows(self) -> bool:
        return self.way in ("held_out", "file")

    @property
    def has_bands(self) -> bool:
        """Imputed rows are less certain than they look."""
        return self.cases.freedom > 0 and (self.is_on_new_rows or not self.fit.pooling)

    @property
    def independent_cases(self) -> float:
        """About how many would be as exact."""
        worth = (
            np.nanmax([1e-300, *np.median(list(self.design_effects[1].values()), axis=1)]) if self.design_effects else 1
        )
        return float(min(self.ranking.size / worth, self.cases.observations))

    def critical_value(self, confidence: float) -> float:
        share, freedom = (1 + confidence) / 2, self.cases.freedom
        return float(stdtrit(freedom, share)) if 0 < freedom < np.inf else float(ndtri(share))

    def interval(self, measure: str, confidence: float) -> Interval:
        value, margins = self.values[measure], self.critical_value(confidence) * np.array([-1, 1])
        margins *= self.errors.get(measure) or np.nan
        ends = value * np.exp(margins.clip(-50, 50)) if measure == "observed_over_expected" else value + margins
        low, high = ends.clip(0, 1) if measure in ("auc", "brier") else ends
        return float(low), float(high)

    def rate_intervals(self, threshold: float, confidence: float) -> dict[str, Interval]:
        """Wilson's, on the number of independent cases that would be as exact."""
        found, widening = {}, (self.critical_value(confidence) / ndtri((1 + confidence) / 2)) ** 2
        for name, (right, wrong) in self.ranking.confusion(threshold).pairs().items():
            worth = widening
            if self.design_effects:
                worth *= np.interp(threshold, self.design_effects[0], self.design_effects[1][name])
            is_known = self.has_bands and right + wrong > 1e-9 and np.isfinite(worth)
            found[name] = (
                wilson_interval(right / worth, (right + wrong) / worth, confidence) if is_known else (np.nan, np.nan)
            )
        return found

    def completed(self) -> "Judgement":
        """With all that takes time, so that the window's thread need not."""
        ranking, has_chances = self.ranking, self.fit.inference.offers("probabilities")
        return replace(
            self,
            roc=ranking.roc if self.roc is None else self.roc,
            deciles=ranking.bins(10),
            residual_bins=ranking.residual_bins(self.cases.observations) if self.is_on_new_rows else None,
            curve=smooth_curve(ranking, self.cases) if has_chances else None,
            design_effects=self.cases.design_effects() if has_chances and not self.cases.is_independent else None,
        )


def measured(ranking: Ranking, line: Floats) -> Floats:
    """Each of MEASURES."""
    expected = (ranking.events + ranking.others) @ ranking.chances
    return np.array([ranking.auc, ranking.brier, line[1], line[2], ranking.events.sum() / expected])


def named(values: Floats) -> dict[str, float]:
    return dict(zip(MEASURES, values.tolist(), strict=True))


def line_of(cases: Cases) -> Floats:
    return np.asarray(lines(cases.log_odds[None], cases.y, cases.weights)[0])


def apparent_values(accuracy: Accuracy, cases: Cases) -> dict[str, float]:
    return named(measured(accuracy.ranking, line_of(cases))) | {"auc": accuracy.auc}


def recalibrated(judged: Judgement) -> Fit:
    """The fit with its probabilities mended. Its coefficients and odds ratios stay."""
    fit = judged.fit
    fit.inference.require("probabilities")
    if judged.recalibration is None:
        raise InputError(
            "The probabilities cannot be recalibrated, as the model has no finite slope above zero. "
            "Turn that off under Checks ▸ Calibration."
        )
    how = f"shrunk by a factor of {judged.recalibration[1]:.2f}"
    if judged.is_on_new_rows:
        how = f"recalibrated to {judged.title or 'the rows held out'}"
    words = replace(fit.inference.words, chances=" and ".join(filter(None, [fit.inference.words.chances, how])))
    link = replace(fit.link, recalibration=judged.recalibration)
    return replace(fit, link=link, inference=replace(fit.inference, words=words))

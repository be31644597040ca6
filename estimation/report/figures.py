"""What each kind of figure shows. The window's plots draw them, on the screen and for reports."""

from collections.abc import Sequence
from dataclasses import dataclass

from estimation.analysis.between_groups import GroupEffects
from estimation.analysis.checks.accuracy import Accuracy, Confusion
from estimation.analysis.checks.imputed import ImputedColumn
from estimation.analysis.checks.influence import Influence
from estimation.analysis.checks.linearity import Linearity
from estimation.analysis.curves import Curve, Curves
from estimation.analysis.groups import Groups
from estimation.analysis.observed import Tally
from estimation.analysis.odds_contrast import RatioCurve
from estimation.analysis.profile_curve import ProfileCurve
from estimation.analysis.study.coverage import ExactCoverage
from estimation.analysis.study.power import PowerCurve
from estimation.analysis.study.replicate import Method
from estimation.analysis.study.run import Performance
from estimation.analysis.surface import Surface
from estimation.analysis.validation.judgement import Judgement
from estimation.analysis.validation.usefulness import NetBenefit
from estimation.report.labels import Effect
from estimation.values import Floats, Interval


@dataclass(frozen=True, eq=False)
class Figure:
    name: str
    caption: str


@dataclass(frozen=True, eq=False)
class ForestFigure(Figure):
    effects: Sequence[Effect]
    axis: str
    heading: str  # of the column of odds ratios


@dataclass(frozen=True, eq=False)
class Overlays:
    ellipse: bool = False
    path: bool = False
    draws: Floats | None = None


@dataclass(frozen=True, eq=False)
class SurfaceFigure(Figure):
    surface: Surface
    confidence: float
    truth: Floats | None
    overlays: Overlays = Overlays()


@dataclass(frozen=True, eq=False)
class CurveFigure(Figure):
    curve: ProfileCurve
    axis: str
    confidence: float
    truth: float | None
    objective: str = "likelihood"
    as_logarithm: bool = True
    ends: Interval | None = None  # of an axis that stays as it is whatever the data


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    place: int  # decides the colour
    draws: Floats
    estimate: float
    interval: Interval | None
    truth: float | None = None


@dataclass(frozen=True, eq=False)
class DrawsFigure(Figure):
    series: Sequence[Series]
    axis: str
    interval_name: str
    in_percent: bool = True  # the values are shares, and are drawn out of 100
    null: float | None = None
    lead: tuple[str, str] = ("", "")  # the current estimate and its interval, where they need no sentence


@dataclass(frozen=True, eq=False)
class EffectFigure(Figure):
    curve: Curve
    among: Curves
    observed: Tally | None
    averaged: Floats | None = None  # rows: the values, the mean probability, and the ends of its interval


@dataclass(frozen=True, eq=False)
class RocFigure(Figure):
    accuracy: Accuracy
    judged: Judgement | None
    confusion: Confusion | None  # None without probabilities


@dataclass(frozen=True, eq=False)
class CalibrationFigure(Figure):
    predicted: Floats
    observed: Floats
    intervals: Floats | None  # None unless the rows are independent
    points_name: str
    curve: Floats | None = None  # rows: the predicted probability, the observed rate, and the ends of its band
    curve_name: str = ""


@dataclass(frozen=True, eq=False)
class ResidualsFigure(Figure):
    predicted: Floats
    residuals: Floats
    band: Floats | None


@dataclass(frozen=True, eq=False)
class LinearityFigure(Figure):
    found: Linearity
    axis: str


@dataclass(frozen=True, eq=False)
class InfluenceFigure(Figure):
    found: Influence


@dataclass(frozen=True, eq=False)
class SamplingFigure(Figure):
    by_method: dict[Method, Performance]
    axis: str


@dataclass(frozen=True, eq=False)
class IntervalsFigure(Figure):
    by_method: dict[Method, Performance]
    axis: str


@dataclass(frozen=True, eq=False)
class PowerFigure(Figure):
    curve: PowerCurve


@dataclass(frozen=True, eq=False)
class CoverageFigure(Figure):
    found: ExactCoverage
    interval: str


@dataclass(frozen=True, eq=False)
class CaterpillarFigure(Figure):
    found: GroupEffects
    axis: str


@dataclass(frozen=True, eq=False)
class ImputedFigure(Figure):
    column: ImputedColumn
    axis: str


@dataclass(frozen=True, eq=False)
class ChainsFigure(ImputedFigure):
    pass


@dataclass(frozen=True, eq=False)
class GroupsFigure(Figure):
    found: Groups
    axis: str


@dataclass(frozen=True, eq=False)
class RatioCurveFigure(Figure):
    curve: RatioCurve
    axis: str
    interval_name: str


@dataclass(frozen=True, eq=False)
class GainsFigure(Figure):
    lines: dict[str, Floats]  # rows: the share of the cases that is taken, and of the events found


@dataclass(frozen=True, eq=False)
class LiftFigure(GainsFigure):
    pass


@dataclass(frozen=True, eq=False)
class BenefitFigure(Figure):
    lines: dict[str, NetBenefit]


@dataclass(frozen=True, eq=False)
class BarsFigure(Figure):
    bars: dict[str, float]
    axis: str


@dataclass(frozen=True, eq=False)
class FlowFigure(Figure):
    stages: tuple[tuple[str, str], ...]  # each box, with what is taken out after it
    groups: tuple[str, ...] = ()  # into which the last one divides

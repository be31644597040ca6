"""Which function draws each kind of figure."""

from collections.abc import Callable
from typing import Any, TypeVar

from estimation.report import figures
from estimation.report.figures import Figure
from gui.drawing import checks, effects, forest, groups, histogram, imputed, likelihood, study, usefulness
from gui.drawing.canvas import Canvas

Kind = TypeVar("Kind", bound=Figure)


def _drawing(
    kind: type[Kind], draw: Callable[[Canvas, Kind], None]
) -> tuple[type[Figure], Callable[[Canvas, Any], None]]:
    """The type checker sees here that the figure and the drawing belong together."""
    return kind, draw


_DRAWINGS = dict(
    [
        _drawing(figures.ForestFigure, forest.draw_forest),
        _drawing(figures.SurfaceFigure, likelihood.draw_surface),
        _drawing(figures.CurveFigure, likelihood.draw_curve),
        _drawing(figures.DrawsFigure, histogram.draw_draws),
        _drawing(figures.EffectFigure, effects.draw_effect),
        _drawing(figures.InfluenceFigure, checks.draw_influence),
        _drawing(figures.RocFigure, checks.draw_roc),
        _drawing(figures.CalibrationFigure, checks.draw_calibration),
        _drawing(figures.ResidualsFigure, checks.draw_residuals),
        _drawing(figures.LinearityFigure, checks.draw_linearity),
        _drawing(figures.CaterpillarFigure, checks.draw_caterpillar),
        _drawing(figures.ImputedFigure, imputed.draw_imputed),
        _drawing(figures.ChainsFigure, imputed.draw_chains),
        _drawing(figures.GroupsFigure, groups.draw_groups),
        _drawing(figures.RatioCurveFigure, groups.draw_ratio_curve),
        _drawing(figures.GainsFigure, usefulness.draw_gains),
        _drawing(figures.LiftFigure, usefulness.draw_lift),
        _drawing(figures.BenefitFigure, usefulness.draw_benefit),
        _drawing(figures.BarsFigure, usefulness.draw_bars),
        _drawing(figures.SamplingFigure, study.draw_sampling_distribution),
        _drawing(figures.IntervalsFigure, study.draw_intervals),
        _drawing(figures.PowerFigure, study.draw_power),
        _drawing(figures.CoverageFigure, study.draw_coverage),
    ]
)


def draw(canvas: Canvas, figure: Figure) -> None:
    _DRAWINGS[type(figure)](canvas, figure)

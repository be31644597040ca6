"""Which plot draws each kind of figure, on the screen and for a report."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from estimation.report import figures
from estimation.report.figures import Figure
from gui.plots import checks, groups, imputed, study, usefulness
from gui.plots.effects import EffectPlot
from gui.plots.forest import ForestPlot
from gui.plots.histogram import HistogramPlot
from gui.plots.likelihood import LikelihoodPlot
from gui.plots.plot import Plot
from gui.theme import PRINT

Kind = TypeVar("Kind", bound=Figure)
Canvas = TypeVar("Canvas", bound=Plot)
Size = tuple[int, int]

_WIDE, _SMALL = (560, 330), (440, 270)


@dataclass(frozen=True)
class _Drawing:
    make: Callable[[], Plot]
    draw: Callable[[Any, Any], None]
    size: Size  # on a page


def _drawing(
    kind: type[Kind], make: Callable[[], Canvas], draw: Callable[[Canvas, Kind], None], size: Size = _WIDE
) -> tuple[type[Figure], _Drawing]:
    """The type checker sees here that the figure, the plot and the drawing belong together."""
    return kind, _Drawing(make, draw, size)


_plain, _histogram = partial(Plot, ""), partial(HistogramPlot, "")
_DRAWINGS = dict(
    [
        _drawing(figures.ForestFigure, ForestPlot, ForestPlot.show_effects, (620, 0)),
        _drawing(figures.SurfaceFigure, LikelihoodPlot, LikelihoodPlot.show_surface),
        _drawing(figures.CurveFigure, LikelihoodPlot, LikelihoodPlot.show_curve),
        _drawing(figures.DrawsFigure, _histogram, HistogramPlot.show_draws),
        _drawing(figures.EffectFigure, EffectPlot, partial(EffectPlot.show_curve, with_key=True), (440, 230)),
        _drawing(figures.RocFigure, _plain, checks.draw_roc, (400, 360)),
        _drawing(figures.CalibrationFigure, _plain, checks.draw_calibration, _SMALL),
        _drawing(figures.ResidualsFigure, _plain, checks.draw_residuals, _SMALL),
        _drawing(figures.LinearityFigure, _plain, checks.draw_linearity, _SMALL),
        _drawing(figures.CaterpillarFigure, _plain, checks.draw_caterpillar),
        _drawing(figures.ImputedFigure, _plain, imputed.draw_imputed, _SMALL),
        _drawing(figures.ChainsFigure, _plain, imputed.draw_chains, _SMALL),
        _drawing(figures.GroupsFigure, _plain, groups.draw_groups),
        _drawing(figures.RatioCurveFigure, _plain, groups.draw_ratio_curve, _SMALL),
        _drawing(figures.GainsFigure, _plain, usefulness.draw_gains, _SMALL),
        _drawing(figures.LiftFigure, _plain, usefulness.draw_lift, _SMALL),
        _drawing(figures.BenefitFigure, _plain, usefulness.draw_benefit),
        _drawing(figures.BarsFigure, _plain, usefulness.draw_bars),
        _drawing(figures.InfluenceFigure, checks.InfluencePlot, checks.InfluencePlot.show_influence, _SMALL),
        _drawing(figures.SamplingFigure, _histogram, study.draw_sampling_distribution),
        _drawing(figures.IntervalsFigure, _plain, study.draw_intervals),
        _drawing(figures.PowerFigure, _plain, study.draw_power),
        _drawing(figures.CoverageFigure, _plain, study.draw_coverage, (440, 200)),
    ]
)


def plot_for(kind: type[Figure]) -> Plot:
    return _DRAWINGS[kind].make()


def draw(plot: Plot, figure: Figure) -> None:
    """The plot must be one made for this kind of figure."""
    plot.setAccessibleName(figure.name)
    _DRAWINGS[type(figure)].draw(plot, figure)


def render(figure: Figure) -> QImage:
    """On white. Only the window's thread may call this."""
    plot, stand, (width, height) = plot_for(type(figure)), QWidget(), _DRAWINGS[type(figure)].size
    stand.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    plot.setParent(stand)
    plot.fixed_colours = PRINT
    plot.begin("", "")
    plot.resize(width, height)
    stand.show()  # only a shown widget lays out its contents
    draw(plot, figure)
    image = plot.image()
    stand.hide()
    stand.deleteLater()
    return image

"""A report's figures, drawn by the window's own plots on white."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from estimation.report.document import Figure, FigureKind
from gui.plots import checks, study
from gui.plots.effects import EffectPlot
from gui.plots.forest import ForestPlot
from gui.plots.histogram import HistogramPlot
from gui.plots.likelihood import LikelihoodPlot, Overlays
from gui.plots.plot import Plot
from gui.theme import PRINT

_WIDE, _SMALL = (560, 330), (440, 270)
_KINDS: dict[FigureKind, tuple[Callable[[], Plot], Callable[..., None], tuple[int, int]]] = {
    "forest": (ForestPlot, ForestPlot.show_effects, (620, 0)),
    "surface": (
        LikelihoodPlot,
        lambda plot, surface, level, truth: plot.show_surface(surface, level, Overlays(truth=truth)),
        _WIDE,
    ),
    "curve": (LikelihoodPlot, LikelihoodPlot.show_curve, _WIDE),
    "draws": (lambda: HistogramPlot("Draws"), HistogramPlot.show_predictions, _WIDE),
    "effect": (EffectPlot, lambda plot, *arguments: plot.show_curve(*arguments, with_key=True), (440, 230)),
    "roc": (lambda: Plot("ROC curve"), checks.draw_roc, (400, 360)),
    "calibration": (lambda: Plot("Calibration"), checks.draw_calibration, _SMALL),
    "residuals": (lambda: Plot("Residuals"), checks.draw_residuals, _SMALL),
    "influence": (checks.InfluencePlot, checks.InfluencePlot.show_influence, _SMALL),
    "sampling": (lambda: HistogramPlot("Estimates"), study.draw_sampling_distribution, _WIDE),
    "intervals": (lambda: Plot("Intervals"), study.draw_intervals, _WIDE),
}


def render(figure: Figure) -> QImage:
    """Only the window's thread may call this."""
    make, draw, (width, height) = _KINDS[figure.kind]
    plot, stand = make(), QWidget()
    stand.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    plot.setParent(stand)
    plot.fixed_colours = PRINT
    plot.begin("", "")
    plot.resize(width, height)
    stand.show()  # only a shown widget lays out its contents
    draw(plot, *figure.arguments)
    image = plot.image()
    stand.hide()
    stand.deleteLater()
    return image

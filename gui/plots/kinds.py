"""The plot that shows each kind of figure in the window."""

from collections.abc import Callable

from PySide6.QtGui import QPainter, QPaintEvent

from estimation.report import figures
from estimation.report.figures import Figure, FlowFigure
from gui.paper.flow import flow_page
from gui.plots.effects import EffectPlot
from gui.plots.forest import ForestPlot
from gui.plots.influence import InfluencePlot
from gui.plots.likelihood import LikelihoodPlot
from gui.plots.plot import Plot


class DiagramPlot(Plot):
    """A diagram has no axes, and is drawn as for a page."""

    def __init__(self) -> None:
        super().__init__("Diagram")
        self.canvas.hide()

    def show_figure(self, figure: Figure) -> None:
        self.figure = figure
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if isinstance(self.figure, FlowFigure):
            page = flow_page(self.figure, self.width(), self.fontInfo().pixelSize(), self.colours)
            with QPainter(self) as painter:
                page.paint(painter, min(self.height() / page.height, 1))


_PLOTS: dict[type[Figure], Callable[[], Plot]] = {
    figures.ForestFigure: ForestPlot,
    figures.SurfaceFigure: LikelihoodPlot,
    figures.CurveFigure: LikelihoodPlot,
    figures.EffectFigure: EffectPlot,
    figures.InfluenceFigure: InfluencePlot,
    figures.FlowFigure: DiagramPlot,
}


def plot_for(kind: type[Figure]) -> Plot:
    return _PLOTS[kind]() if kind in _PLOTS else Plot("")

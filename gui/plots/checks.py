"""The plots that check a model. Each draws a summary, so the number of rows does not matter."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal

from estimation.analysis.checks.accuracy import Accuracy, Bins
from estimation.analysis.checks.influence import Influence
from estimation.analysis.checks.linearity import Linearity
from estimation.analysis.checks.validation import Validation
from estimation.values import Floats
from gui.plots.plot import DASHED, DOTTED, Plot
from gui.theme import faded, mixed

_CLICK_RADIUS = 12


def draw_roc(plot: Plot, found: Accuracy, validation: Validation | None, threshold: float) -> None:
    plot.begin("False alarms (1 − specificity)", "Events found (sensitivity)", "%", "%")
    shades, rates = plot.colours, found.ranking.confusion(threshold).rates()
    plot.line([0, 100], [0, 100], shades.muted, 1, DOTTED)
    plot.line(100 * found.ranking.roc[0], 100 * found.ranking.roc[1], shades.accent, 2)
    plot.key("━", shades.accent, "these data")
    if validation:
        plot.line(100 * validation.roc[0], 100 * validation.roc[1], shades.second, 1.4, DASHED)
        plot.key("╍", shades.second, "cross-validated")
    plot.points([100 - 100 * rates["specificity"]], [100 * rates["sensitivity"]], shades.ink, size=10)
    plot.key("●", shades.ink, "threshold")
    plot.finish((0, 100), (0, 100), padding=0.02)


def draw_calibration(plot: Plot, found: Accuracy, validation: Validation | None, confidence: float) -> None:
    plot.begin("Predicted probability", "Observed rate", "%", "%")
    shades, bins = plot.colours, found.deciles
    ends, (predicted, observed) = 100 * bins.observed_intervals(confidence), _rates(bins)
    top = max(ends.max(), predicted.max())
    plot.line([0, 100], [0, 100], shades.muted, 1, DOTTED)
    plot.line(predicted.repeat(2), ends.T.ravel(), faded(shades.accent, 0.5), 1.6, pairs=True)
    plot.points(predicted, observed, shades.accent, size=9)
    plot.key("●", shades.accent, "these data")
    if validation:
        plot.points(*_rates(validation.deciles), shades.second, size=9, symbol="d")
        plot.key("◆", shades.second, "cross-validated")
        top = max(top, np.max(_rates(validation.deciles)))
    plot.finish((0, top), (0, top))


def _rates(bins: Bins) -> tuple[Floats, Floats]:
    return 100 * bins.expected / bins.sizes, 100 * bins.events / bins.sizes


def draw_residuals(plot: Plot, found: Accuracy) -> None:
    plot.begin("Predicted probability", "Observed less predicted", "%")
    shades, bins = plot.colours, found.residual_bins
    (predicted, observed), band = _rates(bins), 200 * np.sqrt(bins.variances) / bins.sizes
    plot.area(predicted, -band, band, shades.ink, 0.08)
    plot.rule(0, shades.muted, vertical=False, style=DOTTED)
    plot.points(predicted, observed - predicted, shades.accent, size=7)
    plot.key("●", shades.accent, "binned residuals, in points")
    plot.key("■", mixed(shades.paper, shades.ink, 0.15), "± 2 SE")
    reach = max(band.max(), np.abs(observed - predicted).max())
    plot.finish((predicted.min(), predicted.max()), (-reach, reach), padding=0.05)


def draw_linearity(plot: Plot, found: Linearity, title: str) -> None:
    plot.begin(title, "Log-odds off the model")
    shades, ends = plot.colours, found.departures + np.outer([-2, 2], found.errors)
    plot.rule(0, shades.muted, vertical=False, style=DOTTED)
    plot.line(found.values.repeat(2), ends.T.ravel(), faded(shades.accent, 0.5), 1.6, pairs=True)
    plot.points(found.values, found.departures, shades.accent, size=9)
    plot.key("●", shades.accent, "groups of rows, ± 2 SE")
    reach = min(np.abs(ends).max(initial=0.01), 6)
    across = (found.values.min(), found.values.max()) if len(found.values) > 1 else found.variable.extent
    plot.finish(across, (-reach, reach), padding=0.05)


class InfluencePlot(Plot):
    row_clicked = Signal(object)  # the row of the sample

    def __init__(self) -> None:
        super().__init__("Influence of each row")
        self._found: Influence | None = None
        self.canvas.scene().sigMouseClicked.connect(self._find_row)

    def show_influence(self, found: Influence) -> None:
        self._found, sample = found, found.fit.sample
        self.begin("Leverage", "Cook’s distance")
        shades, events = self.colours, sample.y[found.rows]
        for chosen, colour, symbol, mark, name in (
            (events, shades.second, "d", "◆", "event"),
            (~events, shades.accent, "o", "●", "no event"),
        ):
            self.points(found.leverages[chosen], found.distances[chosen], faded(colour, 0.7), size=7, symbol=symbol)
            self.key(mark, colour, name)
        number = sample.table.row_number(sample.table_row(found.rows[0]))
        self.text(found.leverages[0], found.distances[0], f"row {number:,}", shades.muted, (1.1, 0.5))
        self.finish((0, found.leverages.max()), (0, found.distances.max()), padding=0.05)

    def _find_row(self, click: Any) -> None:
        if (
            self._found
            and click.button() == Qt.MouseButton.LeftButton
            and (place := self.data_position(click.scenePos()))
        ):
            width, height = self.item.vb.viewPixelSize()
            pixels = np.hypot((self._found.leverages - place[0]) / width, (self._found.distances - place[1]) / height)
            if pixels.min() < _CLICK_RADIUS:
                self.row_clicked.emit(int(self._found.rows[pixels.argmin()]))

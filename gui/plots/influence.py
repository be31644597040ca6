"""The plot of each row's influence, in which a click finds the row."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal

from estimation.report.figures import InfluenceFigure
from gui.plots.plot import Plot

_CLICK_RADIUS = 12


class InfluencePlot(Plot):
    row_clicked = Signal(object)  # the row of the sample

    def __init__(self) -> None:
        super().__init__("Influence of each row")
        self.canvas.scene().sigMouseClicked.connect(self._find_row)

    def _find_row(self, click: Any) -> None:
        place = self.data_position(click.scenePos()) if click.button() == Qt.MouseButton.LeftButton else None
        if place and isinstance(self.figure, InfluenceFigure):
            found, (width, height) = self.figure.found, self.item.vb.viewPixelSize()
            pixels = np.hypot((found.leverages - place[0]) / width, (found.distances - place[1]) / height)
            if pixels.min() < _CLICK_RADIUS:
                self.row_clicked.emit(int(found.rows[pixels.argmin()]))

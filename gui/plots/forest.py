"""The plot of odds ratios, which is as tall as its rows need."""

from collections.abc import Mapping, Sequence

import numpy as np

from estimation.values import Floats, Interval
from gui.drawing.canvas import RowKind
from gui.plots.plot import Plot
from gui.widgets.result_cells import INDENT
from gui.widgets.text import wrapped

_MOST_LINES = 4


class ForestPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Forest plot")
        self.setObjectName("forest-plot")
        self.item.showAxis("right")

    def name_rows(
        self, names: Sequence[str], kinds: Sequence[RowKind] = (), columns: Mapping[str, Sequence[str]] | None = None
    ) -> tuple[Floats, Interval]:
        """The last column stands at the right, and any other follows the names."""
        metrics, (*others, last) = self.fontMetrics(), (columns or {}).values()
        room = max(16 * metrics.height(), self.width() * 2 // 5)
        labels = [
            wrapped(" · ".join(filter(None, texts)), metrics, room, _MOST_LINES)
            for texts in zip(names, *others, strict=True)
        ]
        sizes = np.array([len(lines) + 0.25 for lines in labels])
        middles = sizes / 2 - np.cumsum(sizes)
        self.item.getAxis("left").indents = {
            "\n".join(lines): INDENT * (kind == "member") for lines, kind in zip(labels, kinds, strict=True)
        }
        self.setMinimumHeight(round((sizes.sum() + 3.5) * metrics.lineSpacing()))
        self.setMaximumHeight(2 * self.minimumHeight())
        for side, texts in (("left", labels), ("right", [[text] for text in last])):
            self.list_along(side, middles, texts, INDENT)
            self.item.getAxis(side).setPen(self.colours.paper)
            self.item.getAxis(side).setTextPen(self.colours.ink)
        return middles, (-sizes.sum() - 0.1, 0.1)

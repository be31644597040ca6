"""Where the titles of axes stand."""

import pytest

from gui.plots.plot import Plot


@pytest.mark.parametrize("side", ["left", "bottom"])
def test_an_axis_title_stays_centred_when_its_text_changes(qtbot, side):
    plot = Plot("A plot")
    qtbot.addWidget(plot)
    plot.resize(400, 300)
    plot.show()
    axis = plot.item.getAxis(side)
    for title in ("age", "passenger class: second", "sex"):
        plot.begin(title, title)
        plot.finish((0, 1), (0, 1))
        plot.grab()
        offset = axis.label.mapRectToParent(axis.label.boundingRect()).center() - axis.rect().center()
        assert abs(offset.y() if side == "left" else offset.x()) <= 1

"""Gains, lift, net benefit, and bars of what drives a prediction."""

import numpy as np

from estimation.report.figures import BarsFigure, BenefitFigure, GainsFigure
from estimation.values import Floats
from gui.drawing.canvas import DASHED, DOTTED, SOLID, Canvas

_TAKEN = "Cases taken, from the highest probability"
_LEAST_TAKEN = 0.02  # the lift of fewer is mostly noise


def _draw_lines(plot: Canvas, lines: dict[str, Floats]) -> None:
    """The first is the one that was asked for."""
    looks = ((plot.colours.second, SOLID, "━"), (plot.colours.accent, DASHED, "╍"))
    for (name, (along, values)), (colour, style, mark) in zip(lines.items(), looks, strict=False):
        plot.line(100 * along, values, colour, 2 if style == SOLID else 1.4, style)
        plot.key(mark, colour, name)


def draw_gains(plot: Canvas, figure: GainsFigure) -> None:
    plot.begin(_TAKEN, "Events found", "%", "%")
    plot.line([0, 100], [0, 100], plot.colours.muted, 1, DOTTED)
    _draw_lines(plot, {name: each * [[1], [100]] for name, each in figure.lines.items()})
    plot.key("┄", plot.colours.muted, "at random")
    plot.finish((0, 100), (0, 100), padding=0.02)


def draw_lift(plot: Canvas, figure: GainsFigure) -> None:
    plot.begin(_TAKEN, "Lift", "%")
    taken = np.linspace(_LEAST_TAKEN, 1, 99)
    lines = {name: np.array([taken, np.interp(taken, *each) / taken]) for name, each in figure.lines.items()}
    plot.rule(1, plot.colours.muted, vertical=False, style=DOTTED)
    _draw_lines(plot, lines)
    plot.key("┄", plot.colours.muted, "at random")
    plot.finish((0, 100), (0, max(each[1].max() for each in lines.values())), padding=0.04)


def draw_benefit(plot: Canvas, figure: BenefitFigure) -> None:
    plot.begin("Threshold probability", "Net benefit per 100 cases", "%")
    first, shades = next(iter(figure.lines.values())), plot.colours
    _draw_lines(plot, {name: np.array([each.thresholds, 100 * each.model]) for name, each in figure.lines.items()})
    plot.line(100 * first.thresholds, 100 * first.everyone, shades.ink, 1.4, DOTTED)
    plot.key("┄", shades.ink, "act on everyone")
    plot.rule(0, shades.muted, vertical=False)
    plot.key("─", shades.muted, "on no one")
    top = 100 * max(first.everyone.max(), first.model.max(), 1e-4)
    plot.finish((0, 100 * first.thresholds[-1]), (-0.2 * top, 1.05 * top))


def draw_bars(plot: Canvas, figure: BarsFigure) -> None:
    plot.begin(figure.axis, "")
    if plot.is_page:
        plot.key("▇", plot.colours.accent, "mean distance from the average")
    for place, size in enumerate(figure.bars.values()):
        plot.area([0, size], -place - 0.32, -place + 0.32, plot.colours.accent, 0.9)
    plot.name_rows(list(figure.bars))
    plot.finish((0, 1.04 * max(figure.bars.values()) or 1), (0.5 - len(figure.bars), 0.5), padding=0.005)

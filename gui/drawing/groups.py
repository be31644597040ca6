"""The proportion in each group, and the odds ratio along a curve."""

import numpy as np

from estimation.report.event import level_words
from estimation.report.figures import GroupsFigure, RatioCurveFigure
from estimation.report.numbers import level, short
from gui.drawing.canvas import DOTTED, Canvas, look_of


def draw_groups(plot: Canvas, figure: GroupsFigure) -> None:
    """On its side, so that long names have room."""
    found, shades = figure.found, plot.colours
    plot.begin(figure.axis, found.sample.title(found.name) * plot.is_page, "%")
    places, series = {each.level: -at for at, each in enumerate(found.shares)}, found.splits or (("", found.shares),)
    plot.name_rows(level_words(found.sample.title(found.name), list(places)))
    top = 0.0
    for number, (name, shares) in enumerate(series):
        colour, _, symbol, _, mark = look_of(shades, number)
        heights = np.array([places.get(each.level, np.nan) for each in shares]) - 0.7 * (
            number - (len(series) - 1) / 2
        ) / len(series)
        values = 100 * np.array([(each.estimate, *each.interval) for each in shares])
        plot.line(values[:, 1:].ravel(), heights.repeat(2), colour, 2, pairs=True)
        plot.points(values[:, 0], heights, colour, size=10, symbol=symbol)
        top = max(top, float(np.nanmax(values, initial=0)))
        if found.split:
            plot.key(mark, colour, name if number else f"{found.sample.title(found.split)}: {name}")
    if plot.is_page and not found.split:
        plot.key("━●", shades.accent, f"proportion, with its {level(found.confidence)} interval")
    plot.finish((0, min(1.05 * top, 100) or 100), (0.5 - len(places), 0.5), padding=0.02)


def draw_ratio_curve(plot: Canvas, figure: RatioCurveFigure) -> None:
    curve, shades = figure.curve, plot.colours
    plot.begin(figure.axis, f"Odds ratio against {short(curve.against)}")
    known = np.isfinite(curve.ratios).all(axis=0)
    values, powers = curve.values[known], np.log10(curve.ratios[:, known])
    low, high = (
        max(powers.min(initial=-0.05), powers[0].min(initial=0) - 2),
        min(powers.max(initial=0.05), powers[0].max(initial=0) + 2),
    )
    low, high = plot.as_powers("left", (low, high))
    plot.rule(0, shades.muted, vertical=False, style=DOTTED)
    plot.area(values, powers[1], powers[2], shades.accent, 0.16)
    plot.line(values, powers[0], shades.accent, 2)
    plot.points([curve.against], [0], shades.ink, size=8)
    plot.key("━", shades.accent, f"odds ratio, with its {figure.interval_name}")
    plot.key("●", shades.ink, "reference")
    plot.finish((curve.values[0], curve.values[-1]), (low, high))

"""The plots that check a model. Each draws a summary, so the number of rows does not matter."""

import numpy as np

from estimation.report.figures import (
    CalibrationFigure,
    CaterpillarFigure,
    InfluenceFigure,
    LinearityFigure,
    ResidualsFigure,
    RocFigure,
)
from estimation.report.validation import WAY_NAMES
from gui.drawing.canvas import DASHED, DOTTED, Canvas
from gui.theme import faded, mixed


def draw_roc(plot: Canvas, figure: RocFigure) -> None:
    plot.begin("False alarms (1 − specificity)", "Events found (sensitivity)", "%", "%")
    shades, roc = plot.colours, 100 * figure.accuracy.ranking.roc
    plot.line([0, 100], [0, 100], shades.muted, 1, DOTTED)
    plot.line(roc[0], roc[1], shades.accent, 2)
    plot.key("━", shades.accent, "these data")
    if (judged := figure.judged) and judged.roc is not None:
        plot.line(100 * judged.roc[0], 100 * judged.roc[1], shades.second, 1.8, DASHED)
        plot.key("╍", shades.second, WAY_NAMES[judged.way].lower())
    if figure.confusion:
        rates = figure.confusion.rates()
        plot.points([100 - 100 * rates["specificity"]], [100 * rates["sensitivity"]], shades.ink, size=10)
        plot.key("●", shades.ink, "threshold")
    plot.finish((0, 100), (0, 100), padding=0.02)


def draw_calibration(plot: Canvas, figure: CalibrationFigure) -> None:
    plot.begin("Predicted probability", "Observed rate", "%", "%")
    shades, predicted = plot.colours, 100 * figure.predicted
    ends = 100 * (np.array([figure.observed] * 2) if figure.intervals is None else figure.intervals)
    top = max(ends.max(), predicted.max())
    plot.line([0, 100], [0, 100], shades.muted, 1, DOTTED)
    plot.line(predicted.repeat(2), ends.T.ravel(), faded(shades.accent, 0.5), 1.6, pairs=True)
    plot.points(predicted, 100 * figure.observed, shades.accent, size=9)
    plot.key("●", shades.accent, figure.points_name)
    if figure.curve is not None:
        along, rate, low, high = 100 * figure.curve
        if np.isfinite(low).all():
            plot.area(along, low, high, shades.second, 0.14)
        plot.line(along, rate, shades.second, 1.8, DASHED)
        plot.key("╍", shades.second, figure.curve_name)
        top = max(top, along.max(), rate.max())
    if plot.is_page:
        plot.key("┄", shades.muted, "ideal")
    plot.finish((0, top), (0, top))


def draw_residuals(plot: Canvas, figure: ResidualsFigure) -> None:
    plot.begin("Predicted probability", "Observed less predicted, in points", "%")
    shades, predicted, residuals, band = (
        plot.colours,
        100 * figure.predicted,
        100 * figure.residuals,
        100 * (np.zeros(1) if figure.band is None else figure.band),
    )
    plot.area(predicted, -band, band, shades.ink, 0.08)
    plot.rule(0, shades.muted, vertical=False, style=DOTTED)
    plot.points(predicted, residuals, shades.accent, size=7)
    plot.key("●", shades.accent, "binned residuals")
    if figure.band is not None:
        plot.key("▇", mixed(shades.paper, shades.ink, 0.15), "± 2 SE")
    reach = max(band.max(), np.abs(residuals).max())
    plot.finish((predicted.min(), predicted.max()), (-reach, reach), padding=0.05)


def draw_linearity(plot: Canvas, figure: LinearityFigure) -> None:
    plot.begin(figure.axis, "Log-odds off the model")
    found = figure.found
    shades, ends = plot.colours, found.departures + np.outer([-2, 2], np.nan_to_num(found.errors))
    plot.rule(0, shades.muted, vertical=False, style=DOTTED)
    plot.line(found.values.repeat(2), ends.T.ravel(), faded(shades.accent, 0.5), 1.6, pairs=True)
    plot.points(found.values, found.departures, shades.accent, size=9)
    plot.key("●", shades.accent, "groups of rows" + ", ± 2 SE" * bool(np.isfinite(found.errors).any()))
    reach = min(np.abs(ends).max(initial=0.01), 6)
    across = (found.values.min(), found.values.max()) if len(found.values) > 1 else found.variable.extent
    plot.finish(across, (-reach, reach), padding=0.05)


def draw_caterpillar(plot: Canvas, figure: CaterpillarFigure) -> None:
    found, shades = figure.found, plot.colours
    ends, count = found.effects + np.outer([-1, 1], found.margins), len(found.names)
    are_named = plot.room_for(found.names) == "below"
    plot.begin(figure.axis if are_named else f"Rank of each {figure.axis}, from the lowest", "Log-odds off the average")
    if are_named:
        plot.ticks("bottom", list(zip(found.ranks, found.names, strict=True)))
    plot.rule(0, shades.muted, vertical=False, style=DOTTED)
    plot.line(found.ranks.repeat(2), ends.T.ravel(), faded(shades.accent, 0.5), 1.6 if count < 80 else 1, pairs=True)
    plot.points(found.ranks, found.effects, shades.accent, size=8 if count < 80 else 4)
    plot.key("●", shades.accent, "a group, with its interval")
    for place, anchor in () if are_named else ((0, (0, 0)), (-1, (1, 1))):
        plot.text(found.ranks[place], ends[place, place], found.names[place], shades.muted, anchor)
    reach = 1.1 * max(np.abs(ends).max(), 0.1)
    plot.finish((0.5, found.ranks[-1] + 0.5), (-reach, reach))


def draw_influence(plot: Canvas, figure: InfluenceFigure) -> None:
    found, sample = figure.found, figure.found.fit.sample
    plot.begin("Leverage", "Cook’s distance")
    shades, events = plot.colours, found.events > found.sizes * found.chances
    above, below = ("more events than predicted", "fewer") if sample.trials else ("event", "no event")
    for chosen, colour, symbol, mark, name in (
        (events, shades.second, "d", "◆", above),
        (~events, shades.accent, "o", "●", below),
    ):
        plot.points(found.leverages[chosen], found.distances[chosen], faded(colour, 0.7), size=7, symbol=symbol)
        plot.key(mark, colour, name)
    number = sample.table.row_number(sample.table_row(found.rows[0]))
    plot.text(found.leverages[0], found.distances[0], f"row {number:,}", shades.muted, (1.1, 0.5))
    plot.finish((0, found.leverages.max()), (0, found.distances.max()), padding=0.05)

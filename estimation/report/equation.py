"""The equation, the points score and the drivers, as tables and sentences."""

import numpy as np

from estimation.analysis.handover.equation import Equation, Piece
from estimation.analysis.handover.points import PointsScore
from estimation.analysis.predictions import spell_value
from estimation.data.table import spell_number
from estimation.model.design.variables import Factor
from estimation.model.fitted import Fit
from estimation.report.event import chance_phrase
from estimation.report.labels import value_text
from estimation.report.numbers import MINUS, number, percent
from estimation.report.table import Cell, Heading, ResultTable, RowLook, figure, whole

_MOST_TERMS_IN_A_LINE = 40


def _digits(value: float) -> str:
    """A spline's terms nearly cancel, so they need many."""
    return (
        f"{value:.9g}" if abs(value) < 1e-12 else np.format_float_positional(value, 9, fractional=False, trim="-")
    ).replace("-", MINUS)


def piece_text(fit: Fit, piece: Piece) -> str:
    title = fit.sample.title(piece.name)
    match piece.kind:
        case "level":
            return f"[{title} = {spell_value(fit.variables[piece.name], piece.at)}]"
        case "cube":
            return f"max({title} {'+' if piece.at < 0 else MINUS} {spell_number(abs(piece.at))}, 0)³"
        case _:
            return {"value": title, "square": f"{title}²", "log": f"ln({title})"}[piece.kind]


def term_text(fit: Fit, pieces: tuple[Piece, ...]) -> str:
    return " × ".join(piece_text(fit, each) for each in pieces) or "Constant"


def link_sentence(found: Equation) -> str:
    fit, (intercept, slope) = found.fit, found.recalibration
    whose = f", {fit.inference.words.chances}," if fit.inference.words.chances else ""
    if not fit.link.spread:
        return f"The {chance_phrase(fit.sample)}{whose} is 1 / (1 + exp(−L)), where L is the sum of the terms."
    text = (
        f"The {chance_phrase(fit.sample)}{whose} is the mean of 1 / (1 + exp(−L − u)), where L is the sum of the terms "
        f"and u is normal with a standard deviation of {_digits(fit.link.spread)}."
    )
    return text + f" Its log-odds are then multiplied by {_digits(slope)}, and {_digits(intercept)} is added." * (
        slope != 1
    )


def equation_line(found: Equation) -> str:
    """Empty where the table alone must do."""
    if len(found.terms) > _MOST_TERMS_IN_A_LINE:
        return ""
    terms = (
        f"{MINUS if value < 0 else '+'} {_digits(abs(value))}" + f" × {term_text(found.fit, pieces)}" * bool(pieces)
        for pieces, value in found.terms.items()
    )
    return f"L = {' '.join(terms).removeprefix('+ ')}".replace(f"= {MINUS} ", f"= {MINUS}", 1)


def equation_table(found: Equation) -> ResultTable:
    rows = tuple((Cell(term_text(found.fit, pieces)), figure(value, _digits)) for pieces, value in found.terms.items())
    has_levels = any(isinstance(each, Factor) for each in found.variables)
    notes = ("What stands in square brackets is 1 if it is true, and otherwise 0.",) * has_levels
    return ResultTable(
        "The model’s equation", (Heading("Term", numeric=False), Heading("Multiplied by")), rows, notes, name="Equation"
    )


def part_title(fit: Fit, part: tuple[str, ...]) -> str:
    return " with ".join(map(fit.sample.title, part))


def points_tables(fit: Fit, found: PointsScore) -> tuple[ResultTable, ResultTable]:
    rows, looks = [], []
    for part, lines in found.lines.items():
        rows.append((Cell(title := part_title(fit, part)), Cell()))
        looks.append(RowLook("heading"))
        for values, points in lines:
            rows.append(
                (Cell(text := ", ".join(map(value_text, map(fit.variables.__getitem__, part), values))), whole(points))
            )
            looks.append(RowLook("member", f"{title}: {text}"))
    note = (
        "Take the points of each predictor, reading between the lines for a number, and add them up. "
        f"A point is {number(found.log_odds_a_point)} on the log-odds scale, and rounding makes "
        "the score a little rougher than the equation."
    )
    totals = tuple((whole(total), figure(chance, percent)) for total, chance in found.totals.T)
    whose = (f"Probabilities are {fit.inference.words.chances}.",) * bool(fit.inference.words.chances)
    return (
        ResultTable(
            "Points score",
            (Heading("Predictor", numeric=False), Heading("Points")),
            tuple(rows),
            (note,),
            looks=tuple(looks),
        ),
        ResultTable(
            "The probability for each total of points",
            (Heading("Total points"), Heading("Probability")),
            totals,
            whose,
            name="Totals",
        ),
    )

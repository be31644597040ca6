"""The tables of scenarios and of average effects."""

from collections.abc import Callable, Sequence

import numpy as np

from estimation.analysis.contrasts import Contrast
from estimation.analysis.effects import Average, AverageEffects
from estimation.analysis.predictions import Predictions
from estimation.model.design.variables import Numeric
from estimation.phrases import noun
from estimation.report.event import chance_phrase
from estimation.report.labels import Units, slope_unit, value_text
from estimation.report.numbers import level, number, percent, short, signed, span
from estimation.report.sentences import fit_heading, outside_sentence
from estimation.report.table import Cell, Heading, ResultTable, RowLook, between, compound, figure
from estimation.values import Interval


def _ratio(value: float) -> str:
    return number(value, 2)


def _estimated(found: Contrast, style: Callable[[float], str], unit: float) -> Cell:
    estimate, low, high = (unit * value for value in (found.estimate, *found.interval))
    return compound(f"{style(estimate)} ({span(style(low), style(high))})", estimate=estimate, low=low, high=high)


def effects_table(found: AverageEffects, per: Units) -> ResultTable:
    fit, confidence = found.fit, level(found.confidence)

    def cells(average: Average | None, style: Callable[[float], str], unit: float = 1) -> tuple[Cell, Cell]:
        if average is None:
            return Cell(), Cell()
        return figure(unit * average.estimate, style), between(
            (unit * average.interval[0], unit * average.interval[1]), style
        )

    outweighed = {(each.variable.name, each.level) for each in fit.outweighed}
    rows: list[tuple[Cell, ...]] = []
    looks: list[RowLook] = []

    def add(look: RowLook, *own: Cell) -> None:
        rows.append((*own, *[Cell()] * (7 - len(own))))
        looks.append(look)

    for name in fit.predictors:
        variable, title = fit.variables[name], fit.sample.title(name)
        if name in found.slopes and isinstance(variable, Numeric):
            unit, is_known = slope_unit(variable, per), all(name != each for each, _ in outweighed)
            change = cells(found.slopes[name] if is_known else None, signed, 100 * unit)
            label = (
                f"{title}, per {'unit' if unit == 1 else short(unit)}"
                if is_known
                else f"{title} (too few {noun('rows')})"
            )
            add(RowLook(), Cell(label), Cell(), Cell(), *change)
        if name in found.levels:
            add(RowLook("heading"), Cell(title))
        for each in found.levels.get(name, ()):
            is_few = (name, each.level) in outweighed
            label = each.level + (f" (too few {noun('rows')})" if is_few else "" if each.difference else " (reference)")
            figures = (*cells(each.risk, percent), *cells(each.difference, signed, 100), *cells(each.ratio, _ratio))
            add(RowLook("member", f"{title}: {label}"), Cell(label), *(() if is_few else figures))
    interval = Heading(f"{confidence} CI")
    headings = (
        Heading("Predictor", numeric=False),
        Heading("Adjusted risk", f"The mean predicted probability if every {noun('row')} had this level"),
        interval,
        Heading("Difference (points)", "In percentage points, from the reference; for a number, the average slope"),
        interval,
        Heading("Risk ratio", "The adjusted risk divided by that of the reference"),
        interval,
    )
    notes = [
        f"Averages over the {noun('rows')} used, with the other predictors as they are in each {noun('row')}. "
        f"Delta-method intervals{fit.inference.words.with_caveat}{fit.inference.words.with_errors}."
    ]
    if fit.inference.words.chances:
        notes.append(f"Probabilities are {fit.inference.words.chances}.")
    averages = [*found.slopes.values(), *(each.risk for levels in found.levels.values() for each in levels)]
    if any(np.isnan(each.estimate) for each in averages):
        notes.append("A blank average needs a combination of predictors that the data lack.")
    if fit.limits:
        notes.append("A level with one outcome only has no such interval.")
    return ResultTable(
        fit_heading(fit),
        headings,
        tuple(rows),
        (" ".join(notes),),
        name="Average effects",
        looks=tuple(looks),
        caption=f"Average effects on the {chance_phrase(fit.outline)}",
    )


def scenario_table(
    found: Predictions,
    names: Sequence[str],
    profiles: Sequence[Interval | None],
    pairs: Sequence[tuple[Contrast, Contrast] | None],
) -> ResultTable:
    fit, confidence = found.draws.fit, level(found.confidence)
    variables, estimates = fit.variables, [each.estimate or each.certainty for each in found.each]
    rows = [
        (
            Cell(fit.outline.title(name)),
            *(Cell(value_text(variables[name], each.values[name])) for each in found.each),
        )
        for name in fit.predictors
    ]
    intervals = [
        profile or (each.estimate and each.estimate.interval)
        for profile, each in zip(profiles, found.each, strict=True)
    ]
    rows.append((Cell("Probability"), *(figure(each.probability, percent) if each else Cell() for each in estimates)))
    rows.append((Cell(f"{confidence} interval"), *(between(ends, percent) if ends else Cell() for ends in intervals)))
    if any(pairs):
        for place, (title, style, unit) in enumerate((("Difference (points)", signed, 100), ("Risk ratio", _ratio, 1))):
            cells = (_estimated(pair[place], style, unit) if pair else Cell() for pair in pairs)
            rows.append((Cell(f"{title} vs {names[0]}"), Cell(), *cells))
    notes = ["Intervals rest on the normal approximation to the coefficients."]
    if any(profiles):
        which = "probabilities" if all(profiles) else "probabilities of 0 or 1"
        notes = [f"Intervals of {which} are from the profile likelihood; others rest on the normal approximation."]
    notes += [f"Probabilities are {fit.inference.words.chances}."] * bool(fit.inference.words.chances)
    for name, each in zip(names, found.each, strict=True):
        notes += [f"{name}: {text}" for text in (each.reason, outside_sentence(fit, each)) if text]
    headings = (Heading("", numeric=False), *map(Heading, names))
    return ResultTable(
        fit_heading(fit),
        headings,
        tuple(rows),
        tuple(notes),
        name="Scenarios",
        caption=f"The {chance_phrase(fit.outline)} in each scenario",
    )

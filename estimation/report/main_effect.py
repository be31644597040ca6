"""The main predictor's effect, crude and adjusted, as figures, a table and sentences."""

import math
from dataclasses import dataclass

from estimation.analysis.coefficients import Coefficients
from estimation.analysis.conditional import partners_of
from estimation.analysis.effects import Average, AverageEffects
from estimation.analysis.groups import Measure
from estimation.analysis.main_effect import MainEffect
from estimation.analysis.predictions import spell_value
from estimation.model.design.variables import Factor, Numeric
from estimation.model.sample.sample import Sample
from estimation.phrases import listed
from estimation.report.event import event_words, in_prose
from estimation.report.groups import difference_cell, ratio_cell
from estimation.report.labels import OddsRatio, Units, effects_of, rise_phrase, slope_unit
from estimation.report.model_tables import AFTER_SELECTION, P_HEADING, interval_note
from estimation.report.numbers import level, p_value, percent, short
from estimation.report.table import Cell, Heading, ResultTable, RowLook, compound, figure

MOST_COMPARISONS = 12


@dataclass(frozen=True)
class Measures:
    odds_ratio: OddsRatio | None = None
    p: float = math.nan
    risk_ratio: Measure | None = None
    difference: Measure | None = None


@dataclass(frozen=True)
class Comparison:
    level: str  # of a number, the rise
    reference: str
    counts: tuple[Cell, Cell] | None
    crude: Measures
    adjusted: Measures | None


def comparisons(found: MainEffect, per: Units) -> list[Comparison]:
    variable = found.fit.variables[found.name]
    if found.counts is None:
        assert isinstance(variable, Numeric)
        unit = slope_unit(variable, per)

        def of_number(coefficients: Coefficients | None, effects: AverageEffects | None) -> Measures:
            slope = effects.slopes.get(found.name) if effects else None
            return Measures(*_odds(coefficients, per, found.name, 0), None, _measure(slope, unit))

        adjusted = of_number(found.adjusted, found.adjusted_effects) if found.adjusted else None
        return [Comparison(rise_phrase(variable, per), "", None, of_number(found.crude, found.crude_effects), adjusted)]
    per = {}  # two levels are compared, whatever unit was chosen for the table
    base, *others = map(int, found.fit.sample.landmarks(found.name))
    rows = []
    for column, code in enumerate(others[:MOST_COMPARISONS]):
        pair = found.groups and found.groups.against_reference[column]
        odds, p = _odds(found.crude, per, found.name, column)
        crude = Measures(odds, pair.p, pair.risk_ratio, pair.difference) if pair else Measures(odds, p)
        effect = found.adjusted_effects and found.adjusted_effects.levels[found.name][column + 1]
        risks = (_measure(effect.ratio), _measure(effect.difference)) if effect else (None, None)
        adjusted = Measures(*_odds(found.adjusted, per, found.name, column), *risks) if found.adjusted else None
        counts = _counts(found, code), _counts(found, base)
        rows.append(Comparison(spell_value(variable, code), spell_value(variable, base), counts, crude, adjusted))
    return rows


def _measure(average: Average | None, unit: float = 1) -> Measure | None:
    if average is None:
        return None
    return Measure(unit * average.estimate, (unit * average.interval[0], unit * average.interval[1]))


def _odds(found: Coefficients | None, per: Units, name: str, column: int) -> tuple[OddsRatio | None, float]:
    """None for a curve, and where it depends on another predictor."""
    variable = found and found.fit.variables[name]
    for line in effects_of(found, per, name) if found and getattr(variable, "shape", "") != "spline" else ():
        if found and line.coefficient.parts[0][1] == column and not partners_of(found.fit, line.coefficient):
            return line.odds_ratio, float(found.p[line.index])
    return None, math.nan


def _counts(found: MainEffect, code: int) -> Cell:
    assert found.counts
    events, size = found.counts.events[code], found.counts.sizes[code]
    share = ""
    if found.groups and size:  # beside counts of what was seen, an imputed share would not add up
        share = f" ({percent(found.counts.shares[code])})"
    return compound(f"{events:,.0f}/{size:,.0f}{share}", events=events, N=size)


def needed_to_treat(found: Measures, confidence: float) -> str:
    """Only for a clear difference: otherwise its interval runs through infinity."""
    difference = found.difference
    if difference is None or not difference.interval[0] * difference.interval[1] > 0 or found.p >= 1 - confidence:
        return ""
    count, *ends = (math.ceil(round(1 / abs(each), 9)) for each in (difference.estimate, *difference.interval))
    return f"{count:,} ({min(ends):,} to {max(ends):,})"


def main_table(found: MainEffect, per: Units) -> ResultTable:
    fit, title, rows = found.fit, found.fit.sample.title(found.name), []
    variable, has_levels = fit.variables[found.name], found.counts is not None
    for each in comparisons(found, per):
        name = (
            f"{each.level} vs {each.reference}"
            if isinstance(variable, Factor)
            else title
            if has_levels
            else f"Each {each.level} {title}"
        )
        for kind, own in (("crude", each.crude), ("adjusted", each.adjusted)):
            if own:
                rows.append(
                    (
                        Cell(f"{name}, {kind}" if each.adjusted else name),
                        *(each.counts if each.counts and kind == "crude" else (Cell(), Cell())),
                        own.odds_ratio.cell() if own.odds_ratio else Cell(),
                        ratio_cell(own.risk_ratio),
                        difference_cell(own.difference),
                        Cell(needed_to_treat(own, found.confidence) if has_levels and not fit.doubtful else ""),
                        figure(own.p, p_value),
                    )
                )
    per_unit = f" per {short(slope_unit(variable, per))}" if isinstance(variable, Numeric) and not has_levels else ""
    headings = (
        Heading(title if isinstance(variable, Factor) else "Main predictor", numeric=False),
        Heading("Events/N"),
        Heading("In the reference", "Events out of N at the reference level, or where the predictor is 0"),
        Heading("Odds ratio"),
        Heading("Risk ratio"),
        Heading(f"Difference{per_unit}, points", "In percentage points"),
        Heading("NNT", "The number needed to treat: for one event more or fewer, where the difference is clear"),
        P_HEADING,
    )
    table = ResultTable(
        f"The effect of {title}" if fit.sample.is_randomised else f"The association with {title}",
        headings,
        tuple(rows),
        (_note(found),),
        name="Main predictor",
    )
    return table.only([at for at in range(len(headings)) if not at or any(row[at].text for row in rows)])


def upright_main_table(found: MainEffect, per: Units) -> ResultTable:
    """For a page: a line for each measure, with the crude and the adjusted figure side by side."""
    sample, every, rows, looks = found.fit.sample, comparisons(found, per), [], []
    title, variable, interval = (
        sample.title(found.name),
        found.fit.variables[found.name],
        f"({level(found.confidence)} CI)",
    )
    per_unit = "" if found.counts or not isinstance(variable, Numeric) else f" per {short(slope_unit(variable, per))}"
    for each in every:
        own, is_member = [each.crude, *filter(None, [each.adjusted])], len(every) > 1
        names = (
            (each.level, each.reference)
            if isinstance(variable, Factor)
            else (f"with {in_prose(sample, found.name)}", "without")
        )
        measures = {
            **{f"Events/N, {name}": [cell] for name, cell in zip(names, each.counts or (), strict=False)},
            f"Odds ratio {interval}" + f" for each {each.level} it" * (found.counts is None): [
                side.odds_ratio.cell() if side.odds_ratio else Cell() for side in own
            ],
            f"Risk ratio {interval}": [ratio_cell(side.risk_ratio) for side in own],
            f"Risk difference{per_unit}, in points {interval}": [difference_cell(side.difference) for side in own],
            f"Number needed to treat {interval}": [
                Cell(needed_to_treat(side, found.confidence) * (sample.is_randomised and bool(found.counts)))
                for side in own
            ],
            "p": [figure(side.p, p_value) for side in own],
        }
        if is_member:
            rows.append((Cell(f"{each.level} against {each.reference}"), *[Cell()] * len(own)))
            looks.append(RowLook("heading"))
        for label, cells in measures.items():
            if any(cell.text for cell in cells):
                rows.append((Cell(label), *cells, *[Cell()] * (len(own) - len(cells))))
                looks.append(RowLook("member", f"{each.level}: {label}") if is_member else RowLook())
    columns = ("Crude", "Adjusted") if found.adjusted else ("Estimate",)
    caption = relation_title(sample, found.name)
    return ResultTable(
        title,
        (Heading("Measure", numeric=False), *map(Heading, columns)),
        tuple(rows),
        (_note(found),),
        name="Main predictor",
        looks=tuple(looks),
        caption=caption,
    )


def adjustments(found: MainEffect) -> str:
    names = [in_prose(found.fit.sample, name) for name in found.fit.predictors if name != found.name]
    return listed(names, most=len(names))


def _note(found: MainEffect) -> str:
    shown = found.adjusted or found.crude
    assert shown
    parts = [f"Adjusted for {adjustments(found)}."] * bool(found.adjusted)
    parts.append(f"In brackets, {level(shown.confidence)} intervals. Odds ratios: {interval_note(shown)}")
    if found.groups and found.groups.inference is None:
        exact = " or, where a count is small, Fisher’s" * (found.groups.least_expected < 5)
        parts.append(f"Crude risks have score intervals, and the crude p is from Pearson’s test{exact}.")
    parts += [AFTER_SELECTION] * found.fit.sample.is_selected
    if found.counts and (
        found.fit.sample.imputations or found.fit.sample.population_weights is not found.fit.sample.counts
    ):
        parts.append(
            "Events/N are as seen"
            + (
                "."
                if found.fit.sample.imputations and not found.fit.sample.is_weighted
                else "; their percentages are weighted."
            )
        )
    if found.adjusted_effects:
        parts.append("Adjusted risks are averaged over the sample.")
    if any(found.name in term and len(term) > 1 for term in found.fit.terms):
        parts.append("In an interaction, it has no single adjusted odds ratio.")
    if found.counts and len(found.counts.sizes) > MOST_COMPARISONS + 1:
        parts.append(f"Only the first {MOST_COMPARISONS} levels are compared here.")
    return " ".join(parts)


def relation_title(sample: Sample, name: str) -> str:
    relation = "The effect of {} on {}" if sample.is_randomised else "The association of {} with {}"
    return relation.format(in_prose(sample, name), event_words(sample))

"""The two tables of results that journals print: medicine's odds ratios, and the social sciences' coefficients."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from estimation.analysis.coefficients import Coefficients, fit_statistics
from estimation.analysis.compare import Compared, Comparison, CrudeAndAdjusted
from estimation.analysis.conditional import partners_of
from estimation.analysis.observed import Tally
from estimation.model.design.encoding import INTERCEPT
from estimation.model.design.variables import Numeric
from estimation.model.estimates import Estimates
from estimation.model.fitted import Fit, null_log_likelihood
from estimation.model.spec import Term
from estimation.phrases import capitalised, counted, listed, noun
from estimation.report.compare_tables import filter_words, interval_notes, method_words, model_title
from estimation.report.event import event_words
from estimation.report.labels import Line, Units, coefficient_labels, lines, lines_by_term, term_title, unit_of
from estimation.report.model_tables import P_HEADING, counts_notes, reading_notes
from estimation.report.numbers import level, number, p_value, percent, short
from estimation.report.sentences import sample_line
from estimation.report.table import Cell, Heading, ResultTable, RowLook, compound, figure, whole

_Row = tuple[tuple[Cell, ...], RowLook]
_STARS = (0.05, 0.01, 0.001)


def _leading_first(fit: Estimates, term: Term) -> tuple[bool, bool]:
    return len(term) > 1, fit.outline.main not in term


def _plain_label(fit: Estimates, line: Line, per: Units) -> str:
    variable = fit.variables[line.coefficient.term[0]]
    if len(line.coefficient.term) > 1 or not isinstance(variable, Numeric) or partners_of(fit, line.coefficient):
        return line.label
    title, unit = fit.outline.title(variable.name), unit_of(variable, per)
    if variable.shape == "log":
        return f"{title}, per {'doubling' if unit == 2 else f'{short(unit)}-fold rise'}"
    is_amount = variable.shape == "linear" and variable.name not in fit.outline.flags
    return f"{title}, per {short(unit)}" if is_amount and unit != 1 and line.odds_ratio else line.label


def medical_table(found: CrudeAndAdjusted, per: Units, counts: Mapping[str, Tally]) -> ResultTable:
    fit, interval = found.adjusted.fit, f"({level(found.adjusted.confidence)} CI)"
    crude = {each.coefficient.name: (alone, each) for alone in found.crude for each in lines(alone, per)}

    def ratio(source: Coefficients, line: Line) -> tuple[Cell, Cell]:
        return (line.odds_ratio.cell(), figure(source.p[line.index], p_value)) if line.odds_ratio else (Cell(), Cell())

    def events(name: str, code: int) -> Cell:
        if name not in counts or not (size := counts[name].sizes[code]):
            return Cell()
        seen, share = counts[name].events[code], counts[name].shares[code]
        return compound(
            f"{seen:,.0f}/{size:,.0f}" + f" ({percent(share)})" * fit.inference.offers("probabilities"),
            events=seen,
            N=size,
        )

    def rows() -> Iterator[_Row]:
        blank = Cell()
        for term, factor, group in sorted(
            lines_by_term(found.adjusted, per), key=lambda each: _leading_first(fit, each[0])
        ):
            if not term:
                continue
            title, interacts = term_title(fit, term), bool(partners_of(fit, group[0].coefficient))
            is_grouped = bool(factor or group[1:] or interacts)
            if is_grouped:
                yield (Cell(title), *[blank] * 5), RowLook("heading")
            if factor:
                name, same = factor.levels[factor.reference], Cell("1 (reference)")
                cells = (Cell(name), events(factor.name, factor.reference), same, blank, same, blank)
                yield cells, RowLook("member", f"{title}: {name} (reference)")
            for line in group:
                code = factor.compared[line.coefficient.parts[0][1]] if factor else 1
                seen, alone = events(term[0], code) if len(term) == 1 else blank, crude.pop(line.coefficient.name, None)
                first = ratio(*alone) if alone else (blank, blank)
                if alone and interacts:  # the crude one is everyone's, so it gets a line of its own
                    yield (
                        (Cell(alone[1].brief or "Overall"), seen, *first, blank, blank),
                        RowLook("member", alone[1].label),
                    )
                if interacts:
                    seen, first = blank, (blank, blank)
                if line.odds_ratio or not interacts:
                    label = line.brief or line.label if is_grouped else _plain_label(fit, line, per)
                    look = RowLook("member" if is_grouped else "plain", line.label)
                    yield (Cell(label), seen, *first, *ratio(found.adjusted, line)), look

    made, is_adjusted = list(rows()), len(fit.predictors) > 1
    headings = (
        Heading("Predictor", numeric=False),
        Heading("Events/N"),
        Heading(f"Crude odds ratio {interval}", "From a model with this predictor alone"),
        P_HEADING,
        Heading(
            f"{'Adjusted odds' if is_adjusted else 'Odds'} ratio {interval}", "From the model with all the predictors"
        ),
        P_HEADING,
    )
    named = [
        ("Adjusted", found.adjusted),
        *((f"crude {listed(list(each.fit.variables))}", each) for each in found.crude),
    ]
    basis = f"{counted(fit.outline.observations, 'observation')} with {counted(fit.outline.events, 'event')}."
    basis += " Crude: each predictor alone. Adjusted: all together." * is_adjusted
    notes = " ".join([basis, *interval_notes(named), *reading_notes(fit), *counts_notes(fit, bool(counts))])
    table = ResultTable(
        sample_line(fit.outline),
        headings,
        tuple(cells for cells, _ in made),
        (notes,),
        name="Crude and adjusted odds ratios",
        looks=tuple(look for _, look in made),
        caption=f"{'Crude and adjusted odds' if is_adjusted else 'Odds'} ratios of {event_words(fit.outline)}",
    )
    return table.only([0, *[1] * any(cells[1].text for cells, _ in made), *[2, 3] * is_adjusted, 4, 5])


def _coefficient_rows(models: tuple[Compared, ...]) -> Iterator[_Row]:
    """Levels stand under their predictor, unless the models compare them with different references."""
    every = [each.coefficients for each in models]
    labels = [
        {
            label: at
            for at, label in enumerate(list(coefficient_labels(each.fit).values())[: len(each.fit.listed_names)])
        }
        for each in every
    ]
    by_term: dict[str, dict[str, tuple[str, str]]] = {}
    for found, own in zip(every, labels, strict=True):
        briefs = {line.index: (line.brief, factor) for _, factor, group in lines_by_term(found, {}) for line in group}
        for label, place in own.items():
            coefficient, (brief, factor) = found.fit.coefficients[place], briefs[place]
            title = "Constant" if coefficient.name == INTERCEPT else term_title(found.fit, coefficient.term)
            reference = f" (reference: {factor.levels[factor.reference]})" if factor else ""
            by_term.setdefault(title + reference, {})[label] = (
                brief if factor else label if coefficient.parts else title,
                reference,
            )
    for title in sorted(by_term, key=lambda title: (title == "Constant", " × " in title)):
        is_grouped = any(reference for _, reference in by_term[title].values())
        if is_grouped:
            yield (Cell(title), *[Cell()] * len(models)), RowLook("heading")
        for label, (text, _) in by_term[title].items():
            first, second = [Cell(text)], [Cell()]
            for found, own in zip(every, labels, strict=True):
                at = own.get(label)
                stars = "" if at is None else "*" * sum(found.p[at] < each for each in _STARS)
                first.append(
                    Cell()
                    if at is None
                    else compound(number(found.estimates[at]) + stars, estimate=found.estimates[at])
                )
                error = np.nan if at is None else found.errors[at]
                second.append(compound(f"({number(error)})" * bool(np.isfinite(error)), SE=error))
            yield tuple(first), RowLook("member" if is_grouped else "plain", label)
            yield tuple(second), RowLook("under", f"{label}, standard error")


def social_table(comparison: Comparison) -> ResultTable:
    models, rows = comparison.models, list(_coefficient_rows(comparison.models))

    def add(label: str, cell: Callable[[Fit, Compared], Cell]) -> None:
        cells = [cell(fit, each) for each in models if isinstance(fit := each.coefficients.fit, Fit)]
        if any(each.text for each in cells):
            rows.append(((Cell(label), *cells), RowLook(is_ruled=rows[-1][1].kind == "under")))

    def statistic(value: float, is_offered: bool, decimals: int = 1) -> Cell:
        return figure(value, lambda each: number(each, decimals)) if is_offered else Cell()

    add(noun("Observations"), lambda fit, _: whole(fit.outline.observations))
    add("Events", lambda fit, _: whole(fit.outline.events))
    add("SD between groups", lambda fit, _: statistic(fit.link.spread or 0, fit.link.spread is not None, 3))
    add("Log-likelihood", lambda fit, _: statistic(fit.log_likelihood, fit.inference.offers("profiles")))

    def criterion(name: str, _: Fit, each: Compared) -> Cell:
        fit = each.on_common_rows
        return statistic(getattr(fit_statistics(fit), name), fit.inference.offers("criteria")) if fit else Cell()

    add("AIC", partial(criterion, "aic"))
    add("BIC", partial(criterion, "bic"))
    add(
        "McFadden’s R²",
        lambda fit, _: statistic(
            1 - fit.log_likelihood / null_log_likelihood(fit.sample), not (fit.sample.groups or fit.pooling), 3
        ),
    )
    if len({each.filters for each in models}) > 1:
        add("Filter", lambda fit, each: Cell(filter_words(fit.sample.table, each.filters) or "None"))
    methods = {method_words(each.coefficients.fit.inference.words) for each in models}
    if len(methods) > 1:
        add("Method", lambda fit, _: Cell(method_words(fit.inference.words)))
    fits = [each.coefficients.fit for each in models]
    errors = {fit.inference.words.errors or "standard errors" for fit in fits}
    notes = [
        "Coefficients on the log-odds scale, each for a rise of 1, with "
        f"{errors.pop() if len(errors) == 1 else 'standard errors'} in brackets.",
        "* p < 0.05, ** p < 0.01, *** p < 0.001.",
        *[f"Fitted by {fits[0].inference.words.method}."] * (len(methods) == 1),
        *[f"AIC and BIC are from refits to the {noun('observations')} common to the models that have them."]
        * (len({fit.outline.observations for fit in fits if fit.inference.offers("criteria")}) > 1),
        *dict.fromkeys(note for fit in fits for note in reading_notes(fit, has_ratios=False)),
        *comparison.left_out,
    ]
    names = [model_title(each.name) for each in models] if models[1:] else ["Coefficient"]
    return ResultTable(
        sample_line(fits[0].outline),
        (Heading("Predictor", numeric=False), *map(Heading, names)),
        tuple(cells for cells, _ in rows),
        (" ".join(notes),),
        name="Coefficients side by side",
        looks=tuple(look for _, look in rows),
        caption=f"{capitalised(fits[-1].inference.words.kind)} of {event_words(fits[0].outline)}",
    )

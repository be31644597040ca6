"""The tables that set models side by side."""

from collections.abc import Callable

from estimation.analysis.coefficients import Coefficients, fit_statistics
from estimation.analysis.compare import Compared, Comparison, CrudeAndAdjusted
from estimation.analysis.conditional import partners_of
from estimation.model.design.variables import Numeric
from estimation.model.estimates import Estimates
from estimation.model.inference import Words
from estimation.phrases import capitalised, listed
from estimation.report.event import chance_phrase
from estimation.report.labels import Effect, Units, effects, effects_of, unit_of
from estimation.report.model_tables import P_HEADING, interval_note, reading_notes
from estimation.report.numbers import level, number, p_value
from estimation.report.sentences import sample_line, test_phrase
from estimation.report.table import Cell, Heading, ResultTable, figure, whole


def _interval_notes(named: list[tuple[str, Coefficients]]) -> list[str]:
    """Which interval each fit has; said once where all have the same."""
    by_note: dict[str, list[str]] = {}
    for name, found in named:
        by_note.setdefault(interval_note(found), []).append(name)
    return [note if len(by_note) == 1 else f"{listed(names)}: {note}" for note, names in by_note.items()]


def _method(words: Words) -> str:
    return words.tag or capitalised(words.remark or words.method)


def _straight_units(fit: Estimates, per: Units) -> Units:
    numbers = (each for each in fit.variables.values() if isinstance(each, Numeric))
    return {each.name: unit_of(each, per) for each in numbers if each.shape == "linear"}


def comparison_table(comparison: Comparison, per: Units) -> ResultTable:
    models = comparison.models
    if not models:
        return ResultTable("No model could be fitted", (), (), comparison.left_out, name="Models side by side")
    # Models on other rows could each round their units differently.
    own_units = [_straight_units(model.coefficients.fit, per) for model in models]
    shared = {name: unit for units in own_units for name, unit in units.items()}
    odds = [
        {
            each.label: each.cell()
            for each in effects(model.coefficients, {**per, **{name: shared[name] for name in own}})
        }
        for model, own in zip(models, own_units, strict=True)
    ]
    labels = dict.fromkeys(label for column in odds for label in column)
    rows = [(Cell(label), *(column.get(label, Cell()) for column in odds)) for label in labels]

    def add(label: str, cell: Callable[[Compared], Cell]) -> None:
        cells = [cell(model) for model in models]
        if any(each.text for each in cells):
            rows.append((Cell(label), *cells))

    def criterion(name: str) -> Callable[[Compared], Cell]:
        def cell(model: Compared) -> Cell:
            fit = model.on_common_rows
            if fit is None or not fit.inference.offers("criteria"):
                return Cell()
            return figure(getattr(fit_statistics(fit), name), lambda v: number(v, 1))

        return cell

    def test(model: Compared) -> Cell:
        if model.test is None:
            return Cell()
        rows = "" if same_rows else f", on {model.rows_tested:,} rows"
        return Cell(test_phrase(model.coefficients.fit, model.test) + rows)

    same_rows = all(model.on_common_rows in (None, model.coefficients.fit) for model in models)
    common = max((model.on_common_rows.sample.rows_used for model in models if model.on_common_rows), default=0)
    basis = "lower is better" if same_rows else f"on {common:,} common rows"
    if len({model.filters for model in models}) > 1:
        add(
            "Filter",
            lambda model: Cell(
                "; ".join(str(each).removeprefix("Keep rows where ") for each in model.filters) or "None"
            ),
        )
    add("Rows used", lambda model: whole(model.coefficients.fit.outline.rows_used))
    add("Events", lambda model: whole(model.coefficients.fit.outline.events))
    add("Coefficients", lambda model: whole(len(model.coefficients.fit.listed_names)))
    add("Method", lambda model: Cell(_method(model.coefficients.fit.inference.words)))
    add(f"AIC ({basis})", criterion("aic"))
    add(f"BIC ({basis})", criterion("bic"))
    add("Nested with", lambda model: Cell(model.against or ""))
    add("Likelihood-ratio test", test)

    first = models[0].coefficients
    notes = [
        f"Odds ratios with {level(first.confidence)} intervals, each model on its own rows.",
        *_interval_notes([(model.name, model.coefficients) for model in models]),
        *dict.fromkeys(note for model in models for note in reading_notes(model.coefficients.fit)),
    ]
    if not same_rows:
        notes.append(
            "Fits can be compared only on the same rows. So for AIC and BIC (lower is better) the models were "
            "refitted to the rows that all can use, and for a test to those that its two models can use."
        )
    if len({model.filters for model in models}) > 1:
        notes.append("Only models with the current filters have an AIC and a BIC, as others are fits to other rows.")
    notes += filter(None, dict.fromkeys(model.coefficients.fit.inference.why_not("criteria") for model in models))
    headings = (Heading("Predictor", numeric=False), *(Heading(model.name) for model in models))
    return ResultTable(
        capitalised(chance_phrase(first.fit.outline)),
        headings,
        tuple(rows),
        (*comparison.left_out, *notes),
        name="Models side by side",
    )


def main_effects(comparison: Comparison, per: Units, main: str) -> list[Effect]:
    """The main predictor's odds ratios in each model that has it, all in the same unit."""
    models = [each for each in comparison.models if main in each.coefficients.fit.predictors]
    units = {**per, **(_straight_units(models[-1].coefficients.fit, per) if models else {})}
    rows = [
        (line, f"{each.name} (n = {each.coefficients.fit.outline.observations:,})")
        for each in models
        for line in effects_of(each.coefficients, units, main)
    ]
    labels = list(dict.fromkeys(line.label for line, _ in rows))
    return [
        Effect(name, line.odds_ratio, coefficient=line.coefficient.name, group=line.label, brief=name)
        for line, name in sorted(rows, key=lambda row: labels.index(row[0].label))
    ]


def crude_table(found: CrudeAndAdjusted, per: Units) -> ResultTable:
    fit, confidence = found.adjusted.fit, level(found.adjusted.confidence)
    crude = {each.coefficient: each for alone in found.crude for each in effects(alone, per)}
    interacting = {each.name for each in fit.coefficients if partners_of(fit, each)}

    def cells(effect: Effect | None) -> tuple[Cell, Cell]:
        return (effect.cell(), figure(effect.p, p_value)) if effect else (Cell(), Cell())

    rows = []
    for adjusted in effects(found.adjusted, per):
        alone = crude.pop(adjusted.coefficient, None)
        if alone and adjusted.coefficient in interacting:  # the crude one is everyone's, so it gets a row of its own
            rows.append((Cell(alone.label), *cells(alone), *cells(None)))
            alone = None
        rows.append((Cell(adjusted.label), *cells(alone), *cells(adjusted)))
    headings = (
        Heading("Predictor", numeric=False),
        Heading(f"Crude odds ratio ({confidence} CI)", "From a model with this predictor alone"),
        P_HEADING,
        Heading(f"Adjusted odds ratio ({confidence} CI)", "From the model with all the predictors"),
        P_HEADING,
    )
    notes = [
        f"Crude: each predictor alone. Adjusted: all together. Both use the same {fit.outline.rows_used:,} rows.",
        *reading_notes(fit),
    ]
    named = [
        ("Adjusted", found.adjusted),
        *((f"crude {listed(list(each.fit.variables))}", each) for each in found.crude),
    ]
    notes[1:1] = _interval_notes(named)
    return ResultTable(
        sample_line(fit.outline), headings, tuple(rows), tuple(notes), name="Crude and adjusted odds ratios"
    )

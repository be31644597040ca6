"""The tables that set models side by side."""

from collections.abc import Callable

from estimation.analysis.coefficients import Coefficients, fit_statistics
from estimation.analysis.compare import Compared, Comparison, CrudeAndAdjusted
from estimation.errors import listed
from estimation.report.labels import Units, effects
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


def comparison_table(comparison: Comparison, per: Units) -> ResultTable:
    models = comparison.models
    if not models:
        return ResultTable("No model could be fitted to the shared rows", (), (), comparison.left_out)
    odds = [{each.label: each.cell() for each in effects(model.coefficients, per)} for model in models]
    labels = dict.fromkeys(label for column in odds for label in column)
    rows = [(Cell(label), *(column.get(label, Cell()) for column in odds)) for label in labels]

    def add(label: str, cell: Callable[[Compared], Cell]) -> None:
        cells = [cell(model) for model in models]
        if any(each.text for each in cells):
            rows.append((Cell(label), *cells))

    def criterion(name: str) -> Callable[[Compared], Cell]:
        def cell(model: Compared) -> Cell:
            fit = model.coefficients.fit
            return Cell() if fit.is_robust else figure(getattr(fit_statistics(fit), name), lambda v: number(v, 1))

        return cell

    add("Coefficients", lambda model: whole(len(model.coefficients.fit.beta)))
    add("Method", lambda model: Cell("Firth" if model.coefficients.fit.firth else "Maximum likelihood"))
    add("AIC (lower is better)", criterion("aic"))
    add("BIC (lower is better)", criterion("bic"))
    add("Nested with", lambda model: Cell(model.against or ""))
    add(
        "Likelihood-ratio test",
        lambda model: Cell(test_phrase(model.coefficients.fit, model.test) if model.test else ""),
    )

    first = models[0].coefficients
    notes = [
        f"Odds ratios with {level(first.confidence)} intervals. Every model was refitted to the same "
        f"{first.fit.sample.rows_used:,} rows, those complete in all their columns.",
        *_interval_notes([(model.name, model.coefficients) for model in models]),
        *dict.fromkeys(note for model in models for note in reading_notes(model.coefficients.fit)),
    ]
    if any(model.coefficients.fit.firth for model in models):
        notes.append("A Firth fit has no AIC or BIC; a test against one holds both models to the larger one’s penalty.")
    if any(model.coefficients.fit.is_robust for model in models):
        notes.append("AIC, BIC and likelihood-ratio tests do not hold with robust or clustered standard errors.")
    headings = (Heading("Predictor", numeric=False), *(Heading(model.name) for model in models))
    return ResultTable(sample_line(first.fit.sample), headings, tuple(rows), (*comparison.left_out, *notes))


def crude_table(found: CrudeAndAdjusted, per: Units) -> ResultTable:
    fit, confidence = found.adjusted.fit, level(found.adjusted.confidence)
    crude = {each.label: each for alone in found.crude for each in effects(alone, per)}
    rows = []
    for adjusted in effects(found.adjusted, per):
        alone = crude.get(adjusted.label)
        first = (alone.cell(), figure(alone.p, p_value)) if alone else (Cell(), Cell())
        rows.append((Cell(adjusted.label), *first, adjusted.cell(), figure(adjusted.p, p_value)))
    headings = (
        Heading("Predictor", numeric=False),
        Heading(f"Crude odds ratio ({confidence} CI)", "From a model with this predictor alone"),
        P_HEADING,
        Heading(f"Adjusted odds ratio ({confidence} CI)", "From the model with all the predictors"),
        P_HEADING,
    )
    notes = [
        f"Crude: each predictor alone. Adjusted: all together. Both use the same {fit.sample.rows_used:,} rows.",
        *reading_notes(fit),
    ]
    named = [
        ("Adjusted", found.adjusted),
        *((f"crude {listed(list(each.fit.sample.variables))}", each) for each in found.crude),
    ]
    notes[1:1] = _interval_notes(named)
    return ResultTable(sample_line(fit.sample), headings, tuple(rows), tuple(notes))

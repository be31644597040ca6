"""The tables that set models side by side."""

from collections.abc import Callable, Sequence

from estimation.analysis.coefficients import Coefficients, fit_statistics
from estimation.analysis.compare import CURRENT, Compared, Comparison
from estimation.data.preparing.steps import Filter
from estimation.data.table import Table
from estimation.model.design.variables import Numeric
from estimation.model.estimates import Estimates
from estimation.model.inference import Words
from estimation.phrases import WORDING, capitalised, listed, noun
from estimation.report.event import chance_phrase, event_words
from estimation.report.flow import criterion_words
from estimation.report.labels import Effect, Units, effects, effects_of, unit_of
from estimation.report.model_tables import interval_note, reading_notes
from estimation.report.numbers import level, number
from estimation.report.sentences import test_phrase
from estimation.report.table import Cell, Heading, ResultTable, RowLook, figure, whole


def interval_notes(named: list[tuple[str, Coefficients]]) -> list[str]:
    """Which interval each fit has; said once where all have the same."""
    by_note: dict[str, list[str]] = {}
    for name, found in named:
        by_note.setdefault(interval_note(found), []).append(name)
    return [note if len(by_note) == 1 else f"{listed(names)}: {note}" for note, names in by_note.items()]


def model_title(name: str) -> str:
    """“Current” means nothing to the reader of a report."""
    return "Main model" if name == CURRENT and WORDING.get().is_for_a_report else name


def method_words(words: Words) -> str:
    return words.tag or capitalised(words.remark or words.method)


def _straight_units(fit: Estimates, per: Units) -> Units:
    numbers = (each for each in fit.variables.values() if isinstance(each, Numeric))
    return {each.name: unit_of(each, per) for each in numbers if each.shape == "linear"}


def filter_words(table: Table, filters: Sequence[Filter]) -> str:
    return "; ".join(criterion_words(table.title, each) for each in filters)


def comparison_table(comparison: Comparison, per: Units, table: Table) -> ResultTable:
    models = comparison.models
    if not models:
        return ResultTable("No model could be fitted", (), (), comparison.left_out, name="Models side by side")
    # Models on other rows could each round their units differently.
    own_units = [_straight_units(model.coefficients.fit, per) for model in models]
    shared = {name: unit for units in own_units for name, unit in units.items()}
    columns = [
        {
            (each.group, each.label): each
            for each in effects(model.coefficients, {**per, **{name: shared[name] for name in own}})
        }
        for model, own in zip(models, own_units, strict=True)
    ]
    keys = {key: each for column in columns for key, each in column.items()}
    groups = list(dict.fromkeys(group or label for group, label in keys))
    rows: list[tuple[tuple[Cell, ...], str]] = []
    looks: list[RowLook] = []
    for key in sorted(keys, key=lambda key: groups.index(key[0] or key[1])):
        group, label = key
        if group and not (looks and looks[-1].kind == "member" and rows[-1][1] == group):
            rows.append(((Cell(group), *[Cell()] * len(models)), group))
            looks.append(RowLook("heading"))
        cells = (column[key].cell() if key in column else Cell() for column in columns)
        rows.append(((Cell(keys[key].short_label.removeprefix(f"{group}: ")), *cells), group))
        looks.append(RowLook("member" if group else "plain", label))
    lines, first_of_the_foot = [cells for cells, _ in rows], len(rows)

    def add(label: str, cell: Callable[[Compared], Cell]) -> None:
        cells = [cell(model) for model in models]
        if any(each.text for each in cells):
            looks.append(RowLook(is_ruled=len(lines) == first_of_the_foot))
            lines.append((Cell(label), *cells))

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
        rows = "" if same_rows else f", on {model.rows_tested:,} {noun('rows')}"
        return Cell(test_phrase(model.coefficients.fit, model.test) + rows)

    same_rows = all(model.on_common_rows in (None, model.coefficients.fit) for model in models)
    common = max((model.on_common_rows.sample.rows_used for model in models if model.on_common_rows), default=0)
    basis = "lower is better" if same_rows else f"on {common:,} common {noun('rows')}"
    if len({model.filters for model in models}) > 1:
        add("Filter", lambda model: Cell(filter_words(table, model.filters) or "None"))
    add(f"{noun('Rows')} used", lambda model: whole(model.coefficients.fit.outline.rows_used))
    add("Events", lambda model: whole(model.coefficients.fit.outline.events))
    add("Coefficients", lambda model: whole(len(model.coefficients.fit.listed_names)))
    add("Method", lambda model: Cell(method_words(model.coefficients.fit.inference.words)))
    add(f"AIC ({basis})", criterion("aic"))
    add(f"BIC ({basis})", criterion("bic"))
    add("Nested with", lambda model: Cell(model_title(model.against or "")))
    add("Likelihood-ratio test", test)

    first = models[0].coefficients
    notes = [
        f"Odds ratios with {level(first.confidence)} intervals.",
        *interval_notes([(model_title(model.name), model.coefficients) for model in models]),
        *dict.fromkeys(note for model in models for note in reading_notes(model.coefficients.fit)),
    ]
    if not same_rows:
        notes.append(
            f"AIC and BIC (lower is better) are from refits to the {noun('rows')} common to all the models, and each "
            "test from refits to those common to its two."
        )
    if len({model.filters for model in models}) > 1:
        notes.append(
            f"Only models with the filters of the {model_title(CURRENT).lower()} have an AIC and a BIC, as others are "
            f"fits to other {noun('rows')}."
        )
    notes += filter(None, dict.fromkeys(model.coefficients.fit.inference.why_not("criteria") for model in models))
    headings = (Heading("Predictor", numeric=False), *(Heading(model_title(model.name)) for model in models))
    return ResultTable(
        capitalised(chance_phrase(first.fit.outline)),
        headings,
        tuple(lines),
        (*comparison.left_out, " ".join(notes)),
        name="Models side by side",
        looks=tuple(looks),
        caption=f"Odds ratios of {event_words(first.fit.outline)} in each model",
    )


def main_effects(comparison: Comparison, per: Units, main: str) -> list[Effect]:
    """The main predictor's odds ratios in each model that has it, all in the same unit."""
    models = [each for each in comparison.models if main in each.coefficients.fit.predictors]
    units = {**per, **(_straight_units(models[-1].coefficients.fit, per) if models else {})}
    rows = [
        (line, f"{model_title(each.name)} (n = {each.coefficients.fit.outline.observations:,})")
        for each in models
        for line in effects_of(each.coefficients, units, main)
    ]
    labels = list(dict.fromkeys(line.label for line, _ in rows))
    return [
        Effect(name, line.odds_ratio, coefficient=line.coefficient.name, group=line.label, brief=name)
        for line, name in sorted(rows, key=lambda row: labels.index(row[0].label))
    ]

"""Gathering an analysis's results into one document, for any of the writers."""

import platform
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy
import scipy

from estimation import VERSION
from estimation.analysis.curves import effect_curves
from estimation.analysis.study.run import PROBABILITY
from estimation.errors import InputError
from estimation.model.fit import has_both_outcomes
from estimation.phrases import capitalised
from estimation.project import edits, stages
from estimation.project.analysis import Analysis, SectionName
from estimation.project.stage import Results, Stage
from estimation.report import checks, compare_tables, data_tables, effect_tables, model_tables, sentences, study
from estimation.report.document import Block, Document, Figure, Section
from estimation.report.labels import chance_phrase, effects, title_of
from estimation.report.notices import fit_notices, reading_notices, sample_notices
from estimation.report.numbers import level

SECTION_TITLES: dict[SectionName, str] = {
    "paragraph": "Methods and results",
    "sample": "Sample",
    "table_one": "Table 1",
    "coefficients": "Estimates",
    "comparison": "Comparison of models",
    "plots": "Plots",
    "scenarios": "Scenarios",
    "effects": "Effects on the probability",
    "checks": "Checks of the model",
    "study": "Simulation study",
    "versions": "Versions and seed",
}
_NEED_PREDICTORS = {"table_one", "comparison", "scenarios", "effects", "checks"}
_MOST_CURVES = 12
_FOREST_ROWS = 36


def possible_sections(analysis: Analysis) -> list[SectionName]:
    has_terms = bool(analysis.model and analysis.model.terms)
    return [name for name in SECTION_TITLES if has_terms or name not in _NEED_PREDICTORS]


def chosen_sections(analysis: Analysis) -> list[SectionName]:
    """By default everything, except a study that was never set up."""
    default = [name for name in SECTION_TITLES if name != "study" or analysis.study]
    return [name for name in possible_sections(analysis) if name in (analysis.report or default)]


def build_document(analysis: Analysis, results: Results) -> Document:
    builder, sections = _Builder(analysis, results), []
    results.get(stages.FIT if builder.sample.terms else stages.PROPORTION, analysis)
    for name in chosen_sections(analysis):
        blocks: list[Block] = []
        try:
            blocks.extend(builder.sections[name]())
        except InputError as error:
            blocks.append(f"Not available: {error}")
        if blocks:
            sections.append(Section(SECTION_TITLES[name], tuple(blocks)))
    title = capitalised(chance_phrase(builder.sample))
    return Document(
        title, f"{'Logistic regression' if builder.sample.terms else 'Proportion'} · {analysis.title}", tuple(sections)
    )


class _Builder:
    def __init__(self, analysis: Analysis, results: Results) -> None:
        self._analysis, self._results = analysis, results
        self.sample = results.get(stages.SAMPLE, analysis)
        self._names = [name for name, _ in edits.named_scenarios(analysis)][: None if self.sample.terms else 1]
        self.sections: dict[SectionName, Callable[[], Iterator[Block]]] = {
            "paragraph": self._paragraph,
            "sample": self._account,
            "table_one": lambda: iter([data_tables.table_one(self._get(stages.TABLE_ONE))]),
            "coefficients": self._coefficients,
            "comparison": self._comparison,
            "plots": self._plots,
            "scenarios": self._scenarios,
            "effects": self._effects,
            "checks": self._checks,
            "study": self._study,
            "versions": self._versions,
        }

    def _get(self, stage: Stage[Any]) -> Any:
        return self._results.get(stage, self._analysis)

    def _paragraph(self) -> Iterator[Block]:
        yield from self._get(stages.PARAGRAPH if self.sample.terms else stages.PROPORTION_PARAGRAPH).split("\n\n")

    def _account(self) -> Iterator[Block]:
        yield data_tables.account_table(self._get(stages.DATASET).rows_read, self.sample)
        yield from (each.text for each in (*reading_notices(self.sample.table), *sample_notices(self.sample)))
        if steps := [f"({number}) {step}." for number, step in enumerate(self._analysis.prepare, 1)]:
            yield f"The data were prepared in these steps: {' '.join(steps)}"

    def _coefficients(self) -> Iterator[Block]:
        if not self.sample.terms:
            fit = self._get(stages.FIT) if has_both_outcomes(self.sample) else None
            yield model_tables.proportion_table(self._get(stages.PROPORTION), fit)
            return
        fit = self._get(stages.FIT)
        yield from (notice.text for notice in fit_notices(fit))
        found, test = self._get(stages.COEFFICIENTS), self._get(stages.NULL_TEST)
        yield model_tables.coefficient_table(found, self._analysis.per, test, self._get(stages.TRUTH))
        yield model_tables.term_table(fit, self._get(stages.TERM_TESTS))

    def _comparison(self) -> Iterator[Block]:
        if self._analysis.kept:
            yield compare_tables.comparison_table(self._get(stages.COMPARISON), self._analysis.per)
        if len(self._get(stages.FIT).predictors) > 1:
            yield compare_tables.crude_table(self._get(stages.CRUDE), self._analysis.per)

    def _plots(self) -> Iterator[Block]:
        confidence = self._analysis.confidence
        if not self.sample.terms:
            title = capitalised(chance_phrase(self.sample))
            yield Figure(
                "curve",
                "The likelihood of each possible chance.",
                (self._get(stages.PROPORTION_CURVE), title, confidence),
            )
        else:
            found = self._get(stages.COEFFICIENTS)
            rows = list(effects(found, self._analysis.per, with_references=True))
            for start in range(0, len(rows), _FOREST_ROWS):
                caption = f"Odds ratios. {model_tables.interval_note(found)}"
                yield Figure(
                    "forest",
                    caption,
                    (rows[start : start + _FOREST_ROWS], f"Odds ratio with its {level(confidence)} interval"),
                )
            if len(found.fit.finite_names) > 1:
                surface = self._get(stages.SURFACE)
                caption = f"The likelihood surface. {sentences.surface_caption(surface)}"
                yield Figure("surface", caption, (surface, confidence, self._get(stages.TRUTH)))
        if has_both_outcomes(self.sample):
            arguments = (
                self._get(stages.PREDICTIONS),
                self._names,
                self._get(stages.PREDICTION_PROFILES),
                self._get(stages.TRUTH),
            )
            yield Figure("draws", "Draws of the predicted probability.", arguments)

    def _scenarios(self) -> Iterator[Block]:
        yield effect_tables.scenario_table(
            self._get(stages.PREDICTIONS), self._names, self._get(stages.PREDICTION_PROFILES)
        )

    def _effects(self) -> Iterator[Block]:
        analysis, fit, rugs = self._analysis, self._get(stages.FIT), self._get(stages.RUGS)
        yield effect_tables.effects_table(self._get(stages.EFFECTS), analysis.per)
        if names := fit.predictors[:_MOST_CURVES]:
            split_by = analysis.split_by if analysis.split_by in rugs else None
            curves = effect_curves(self._get(stages.PREDICTIONS), analysis.scenario_place, rugs, names, split_by)
            for curve in curves:
                caption = (
                    f"Probability against {title_of(fit.sample, curve.name)}, with the other predictors as in "
                    f"{self._names[analysis.scenario_place]} and {level(analysis.confidence)} normal intervals."
                )
                yield Figure("effect", caption, (fit, curve, curves, split_by))

    def _checks(self) -> Iterator[Block]:
        fit, accuracy, confidence = self._get(stages.FIT), self._get(stages.ACCURACY), self._analysis.confidence
        threshold = checks.threshold_of(accuracy.ranking, self._analysis.threshold)
        try:
            validation = self._get(stages.VALIDATION)
        except InputError as error:
            validation = None
            yield str(error)

        def said(check: checks.Check, most_rows: int | None = None) -> Iterator[Block]:
            yield " ".join(notice.text for notice in check.findings)
            if check.table.rows:
                yield replace(check.table, rows=check.table.rows[:most_rows])

        yield from said(checks.discrimination(accuracy, validation, confidence))
        yield checks.confusion_table(accuracy.ranking, threshold)
        yield Figure("roc", "ROC curve.", (accuracy, validation, threshold))
        yield from said(checks.calibration(accuracy, validation))
        yield Figure("calibration", "Calibration.", (accuracy, validation, confidence))
        yield Figure("residuals", "Binned residuals.", (accuracy,))
        yield from said(checks.linearity(fit, self._get(stages.LINEARITY)))
        yield from said(checks.influence(self._get(stages.INFLUENCE)), most_rows=5)
        yield Figure("influence", "Influence of each row.", (self._get(stages.INFLUENCE),))
        yield from said(checks.information(fit, self._get(stages.INFLATION)))

    def _study(self) -> Iterator[Block]:
        result, choices = self._get(stages.STUDY), stages.study_of(self._analysis)
        focus = PROBABILITY if choices.focus == PROBABILITY else choices.coefficient(result.world.pool)
        title, by_method = study.quantity_labels(result.world.pool)[focus], result.performances.get(focus, {})
        yield study.study_sentence(result, focus)
        yield study.study_table(result)
        yield Figure("sampling", "The sampling distribution of the estimate.", (by_method, title))
        yield Figure("intervals", "Intervals against the truth.", (by_method, title))

    def _versions(self) -> Iterator[Block]:
        analysis = self._analysis
        seeds = [f"{analysis.seed} for the {analysis.draws:,} draws and cross-validation"]
        for what, owner in (
            ("the simulated data", analysis.like or analysis.data.simulate),
            ("the study", analysis.study),
        ):
            seeds += [f"{owner.seed} for {what}"] if owner else []
        yield (
            f"LogitLab {VERSION}, with Python {platform.python_version()}, NumPy {numpy.__version__} and "
            f"SciPy {scipy.__version__}. Seed: {'; '.join(seeds)}."
        )

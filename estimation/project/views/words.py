"""Methods and results in words."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.model.inference import chosen_inference
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report.designs import spread_sentence
from estimation.report.document import Shown
from estimation.report.missing import imputation_sentences
from estimation.report.paragraph import model_paragraph, proportion_paragraph
from estimation.report.validation import method_sentence, performance_sentence, unscored_sentences


class Words(View):
    title, place, section, key, needs_predictors = "In words", "effects", "paragraph", "paragraph", False

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        model = known.analysis.model
        spread = [stages.SPREAD_INTERVAL] if model and model.random_intercept else []
        if model is None or not model.terms:
            return [stages.PROPORTION, *spread]
        effects: list[Stage[Any]] = [stages.EFFECTS] if chosen_inference(model).offers("probabilities") else []
        if known.analysis.validation and chosen_inference(model).offers("ranking"):
            effects += [stages.VALIDATION]
        return [stages.COEFFICIENTS, stages.TERM_TESTS, stages.IMPUTED, stages.MAIN, *effects, *spread]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.FIT]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.per,)

    def blocks(self, known: Known) -> Iterator[Shown]:
        needed, rows_read = self.needs(known), known.get(stages.DATASET).rows_read
        if known.analysis.is_proportion:
            paragraphs = [proportion_paragraph(known.get(stages.PROPORTION), known.so_far(stages.FIT), rows_read)]
        else:
            effects = known.get(stages.EFFECTS) if stages.EFFECTS in needed else None
            fit, found, tests = known.get(stages.FIT), known.get(stages.COEFFICIENTS), known.get(stages.TERM_TESTS)
            paragraphs = model_paragraph(
                fit,
                found,
                effects,
                tests,
                known.analysis.per,
                rows_read,
                imputation_sentences(fit, known.get(stages.IMPUTED)),
                known.get(stages.MAIN),
            )
        if stages.SPREAD_INTERVAL in needed:
            spread = known.get(stages.SPREAD_INTERVAL)
            paragraphs.insert(2, spread_sentence(known.get(stages.FIT), spread, known.analysis.confidence))
        if stages.VALIDATION in needed:
            judged = known.get(stages.VALIDATION)
            found_there = performance_sentence(judged, known.analysis.confidence)
            paragraphs.insert(2, " ".join([method_sentence(judged), *unscored_sentences(judged), found_there]))
        yield from filter(None, paragraphs)

    def add_json(self, known: Known, output: Json) -> None:
        output["paragraph"] = list(self.blocks(known))

"""Methods and results in words."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from estimation.errors import Notice
from estimation.model.inference import chosen_inference
from estimation.phrases import listed, noun, quoted
from estimation.project import stages
from estimation.project.analysis import Analysis, SectionName
from estimation.project.stage import Stage
from estimation.project.views.notes import limits
from estimation.project.views.view import Json, Known, View
from estimation.report import methods, results, validation
from estimation.report.compare_tables import main_effects
from estimation.report.designs import spread_sentence
from estimation.report.document import Shown, Subheading
from estimation.report.groups import subgroup_sentences
from estimation.report.missing import imputation_sentences

_SAMPLING = (
    "Every chance given here assumes that rows were not sampled according to their outcome, as they are in a "
    "case–control study. If they were, say so under Rows."
)
_MOST_ANALYSES_IN_WORDS = 6


def _under(heading: str, *paragraphs: Iterable[str], cites: tuple[SectionName, ...] = ()) -> Iterator[Shown]:
    if texts := list(filter(None, (" ".join(each) for each in paragraphs))):
        yield Subheading(heading, cites=cites)
        yield from texts


def _is_judged(analysis: Analysis) -> bool:
    return bool(analysis.validation and analysis.model and chosen_inference(analysis.model).offers("ranking"))


class Words(View):
    title, place, section, key, needs_predictors = "In words", "effects", "paragraph", "paragraph", False
    in_paper = True

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        analysis, model = known.analysis, known.analysis.model
        spread = [stages.SPREAD_INTERVAL] if model and model.random_intercept else []
        if model is None or not model.terms:
            return [stages.PROPORTION, *spread]
        effects = [stages.EFFECTS] if chosen_inference(model).offers("probabilities") else []
        judged = [stages.VALIDATION] if _is_judged(analysis) else []
        return [
            stages.COEFFICIENTS,
            stages.TERM_TESTS,
            stages.CAUTIONS,
            stages.IMPUTED,
            stages.MAIN,
            *effects,
            *spread,
            *judged,
        ]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        analysis = known.analysis
        if analysis.is_proportion:
            return [stages.FIT, stages.FEW_UNITS]
        more: list[Stage[Any]] = [stages.FIT, stages.FEW_UNITS, stages.LEVEL_COUNTS]
        more += [stages.OVERALL] * bool(analysis.model and analysis.model.survey)
        return more + [stages.SUBGROUPS] * bool(analysis.subgroups) + [stages.COMPARISON] * _has_others(analysis)

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.per, analysis.validation)

    def blocks(self, known: Known) -> Iterator[Shown]:
        yield Subheading("Methods", 1)
        yield from self._methods(known)
        yield Subheading("Results", 1)
        yield from self._results(known)
        model = known.get(stages.SAMPLE).model
        if known.on_screen and not (model.survey or model.matched) and model.sampled_by_outcome is None:
            yield Notice("", (), _SAMPLING)

    def _methods(self, known: Known) -> Iterator[Shown]:
        analysis, sample, fit, needed = (
            known.analysis,
            known.get(stages.SAMPLE),
            known.so_far(stages.FIT),
            self.needs(known),
        )
        yield from _under("Data", methods.data_sentences(sample, analysis.prepare))
        yield from _under("Design", methods.design_paragraph(fit) if fit else ())
        if analysis.is_proportion or fit is None:
            yield from _under("Analysis", [methods.proportion_method(known.get(stages.PROPORTION), fit)])
            imputed = []
        else:
            found, main = known.get(stages.COEFFICIENTS), known.get(stages.MAIN)
            subgroups = known.so_far(stages.SUBGROUPS) if analysis.subgroups else None
            others = known.so_far(stages.COMPARISON) if _has_others(analysis) else None
            yield from _under(
                "Analysis",
                methods.model_sentences(fit),
                [
                    *methods.interval_sentences(fit, found, bool(main and main.groups and not main.groups.inference)),
                    *methods.second_test_sentences(known.get(stages.CAUTIONS)),
                ],
                [methods.subgroup_method(sample, subgroups)] if subgroups and subgroups.each else (),
                methods.further_analyses(sample, others) if others else (),
            )
            imputed = imputation_sentences(fit, known.get(stages.IMPUTED))
        yield from _under(
            "Missing values", [*methods.missing_sentences(sample, analysis.prepare), *imputed[:1]], imputed[1:]
        )
        if stages.VALIDATION in needed:
            judged = known.get(stages.VALIDATION)
            mended = [
                "The model was then recalibrated by the intercept and slope found."
            ] * analysis.judging.recalibrate
            yield from _under(
                "Validation",
                [validation.method_sentence(judged), *validation.unscored_sentences(judged), *judged.remarks, *mended],
            )
        yield from _under("Software", [methods.SOFTWARE])

    def _results(self, known: Known) -> Iterator[Shown]:
        analysis, sample, fit, needed = (
            known.analysis,
            known.get(stages.SAMPLE),
            known.so_far(stages.FIT),
            self.needs(known),
        )
        overall = known.so_far(stages.OVERALL) if sample.survey and not analysis.is_proportion else None
        yield from _under(
            noun("Rows") if analysis.cases_are else "Sample",
            [*results.sample_sentences(sample), *(results.proportion_sentences(overall, fit) if overall else ())],
            cites=("sample", "table_one"),
        )
        if analysis.is_proportion or fit is None:
            yield from _under("Estimate", results.proportion_sentences(known.get(stages.PROPORTION), fit))
        else:
            effects = known.get(stages.EFFECTS) if stages.EFFECTS in needed else None
            found = results.Findings(
                fit,
                known.get(stages.COEFFICIENTS),
                effects,
                known.get(stages.TERM_TESTS),
                known.get(stages.CAUTIONS),
                analysis.per,
            )
            heading = sample.title(found.leading) if found.leading else "Predictors"
            yield from _under(
                heading, *([each] for each in found.of_the_leading(known.get(stages.MAIN))), cites=("coefficients",)
            )
            if sample.model.exposure is None:
                yield from _under("Other predictors", *([each] for each in found.of_the_others()), cites=("plots",))
            if analysis.subgroups and (subgroups := known.so_far(stages.SUBGROUPS)):
                yield from _under(
                    "Subgroups",
                    subgroup_sentences(subgroups, with_left_out=False),
                    cites=("groups",),
                )
            yield from _under("Sensitivity", _sensitivity(known), cites=("comparison",))
        if fit and stages.SPREAD_INTERVAL in needed:
            yield from _under(
                "Between groups", [spread_sentence(fit, known.get(stages.SPREAD_INTERVAL), analysis.confidence)]
            )
        if stages.VALIDATION in needed:
            judged = known.get(stages.VALIDATION)
            mended = [validation.recalibration_sentence(judged)] * analysis.judging.recalibrate
            yield from _under(
                "Performance",
                [validation.performance_sentence(judged, analysis.confidence), *mended],
                cites=("checks",),
            )
        yield from _under("Limits", [*limits(known), *results.cause_sentences(fit)])

    def add_json(self, known: Known, output: Json) -> None:
        output["paragraph"] = [each for each in self.blocks(known) if isinstance(each, str)]


def _has_others(analysis: Analysis) -> bool:
    return bool(analysis.model and analysis.model.exposure and (analysis.kept or analysis.model.impute))


def _sensitivity(known: Known) -> list[str]:
    comparison = known.so_far(stages.COMPARISON) if _has_others(known.analysis) else None
    effects = main_effects(comparison, known.analysis.per, known.get(stages.SAMPLE).main or "") if comparison else []
    if len({each.group for each in effects}) != 1 or not 1 < len(effects) <= _MOST_ANALYSES_IN_WORDS:
        return []
    parts = [f"{each.odds_ratio} in {quoted(each.label.rpartition(' (n = ')[0])}" for each in effects]
    return [f"Across the analyses, the odds ratio was {listed(parts)}."]

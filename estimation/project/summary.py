"""One page, for someone who will read no further: the answer, a picture, and what they rest on."""

from collections.abc import Iterator
from dataclasses import replace

from estimation.analysis.term_tests import leading_terms
from estimation.phrases import capitalised, counted, listed
from estimation.project import stages
from estimation.project.views.answer import Answer
from estimation.project.views.notes import limits
from estimation.project.views.view import Known
from estimation.report import results, usefulness, validation
from estimation.report.document import Block, Subheading
from estimation.report.event import chance_phrase, event_words, in_prose, level_words
from estimation.report.figures import ForestFigure, GroupsFigure
from estimation.report.groups import subgroup_sentences
from estimation.report.labels import Effect, effects, lines_of, ratio_heading
from estimation.report.main_effect import upright_main_table
from estimation.report.methods import inclusion_sentences
from estimation.report.model_tables import AFTER_SELECTION
from estimation.report.numbers import level, percent

_MOST_LINES, _MOST_GROUPS, _MOST_CONCERNS = 16, 6, 2


def summary_blocks(known: Known) -> Iterator[Block]:
    analysis, sample, fit = known.analysis, known.get(stages.SAMPLE), known.so_far(stages.FIT)
    yield Subheading("The finding")
    found = [str(next(Answer().blocks(known)))]
    main = known.get(stages.MAIN) if sample.terms else None
    if main and main.adjusted and main.groups and len(shares := main.groups.shares) == 2 and not sample.groups:
        levels = level_words(sample.title(main.name), [each.level for each in shares])
        parts = [f"{percent(each.estimate)} ({name})" for each, name in zip(shares, levels, strict=True)]
        found.append(f"Before adjustment, the {chance_phrase(sample)} was {parts[1]} against {parts[0]}.")
    if fit and sample.terms and not sample.main and (tests := known.so_far(stages.TERM_TESTS)):
        each = list(results.findings_in_brief(fit, known.get(stages.COEFFICIENTS), tests, known.get(stages.CAUTIONS)))
        is_in_interaction = any(len(term) > 1 for term in leading_terms(fit))
        found = found + each if is_in_interaction or not each else each
    if analysis.subgroups and (subgroups := known.so_far(stages.SUBGROUPS)):
        found += subgroup_sentences(subgroups, with_left_out=False)
    yield " ".join(found)
    if sample.terms and analysis.validation and (judged := known.so_far(stages.VALIDATION)):
        gains = [usefulness.gains_sentence(judged)] if judged.fit.inference.offers("probabilities") else []
        yield " ".join([validation.performance_sentence(judged, analysis.confidence), *gains])
    if sample.terms:
        yield from _pictured(known)
    yield Subheading("What it rests on")
    basis = [*inclusion_sentences(sample, analysis.prepare), *results.sample_sentences(sample)]
    if others := [in_prose(sample, name) for name in (fit.predictors if fit else ()) if fit and name != fit.leading]:
        adjusted = f"The finding is adjusted for {listed(others, most=8)}."
        basis.append(adjusted if sample.main else "Each predictor is adjusted for the others.")
    if fit and (whose := fit.inference.words.chances):
        basis.append(f"Chances are {whose}.")
    basis += [f"Missing values of {counted(sample.rows_imputed, 'row')} were imputed."] * bool(sample.rows_imputed)
    basis.append(f"A {level(analysis.confidence)} interval (CI) holds the values that the data are consistent with.")
    yield " ".join(basis)
    caveats = [*[AFTER_SELECTION] * sample.is_selected, *limits(known)[:_MOST_CONCERNS], *results.cause_sentences(fit)]
    yield from [" ".join(caveats)] * bool(caveats)


def _pictured(known: Known) -> Iterator[Block]:
    sample, per, main = known.get(stages.SAMPLE), known.analysis.per, known.get(stages.MAIN)
    if main and main.groups and len(main.groups.shares) <= _MOST_GROUPS:
        name, note = (
            f"Observed proportions by {in_prose(sample, main.name)}",
            f"Unadjusted, with {level(main.confidence)} intervals.",
        )
        yield GroupsFigure(name, note, main.groups, capitalised(chance_phrase(sample)))
        if len(main.groups.shares) == 2:
            yield upright_main_table(main, per)
        return
    found, rows, lines = known.get(stages.COEFFICIENTS), list[Effect](), 0.0
    every = list(effects(found, per))
    leading = {each.name for each in found.fit.coefficients if found.fit.leading in each.term}
    for each in sorted(every, key=lambda each: each.coefficient not in leading):
        lines += lines_of(each, rows, 1)
        if lines > _MOST_LINES or (sample.model.exposure and each.coefficient not in leading):
            break
        rows.append(replace(each, brief=each.label.removeprefix(f"{each.group}: ")))
    if rows:
        note = "Above 1 the event is more likely, and below 1 less." + f" These are {len(rows)} of {len(every):,}." * (
            len(rows) < len(every)
        )
        yield ForestFigure(
            f"Odds ratios of {event_words(sample)}", note, rows, "Odds ratio", ratio_heading(found.confidence)
        )

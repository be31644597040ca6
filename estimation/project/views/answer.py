"""The headline: the answer in a sentence, and what it rests on."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.analysis.term_tests import needs_joint_test
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.coefficients import best_coefficients, profile_stages
from estimation.project.views.view import Json, Known, View
from estimation.report import headline
from estimation.report.document import Shown
from estimation.report.sentences import counts_line


class Answer(View):
    title, place, section, key, needs_predictors = "Answer", "answer", "coefficients", "answer", False

    def is_reported(self, analysis: Analysis) -> bool:
        return False  # a report has it in its results, or at the top of its summary

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.PROPORTION] if known.analysis.is_proportion else [stages.WALD, stages.CAUTIONS]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        fit = None if known.analysis.is_proportion else known.so_far(stages.FIT)
        if fit is None or needs_joint_test(fit):
            return [stages.LEADING_TEST] if fit else []
        is_lone = len(fit.variables) == 1 and fit.sample.is_discrete(fit.sample.main or "")
        return [*profile_stages(known), *[stages.MAIN] * is_lone]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.per,)

    def blocks(self, known: Known) -> Iterator[Shown]:
        if known.analysis.is_proportion:
            proportion = known.get(stages.PROPORTION)
            yield headline.proportion_headline(proportion)
            yield counts_line(proportion.sample)
            return
        # A verdict must not be shown and then taken back when the better interval comes.
        is_waiting = any(known.so_far(each) is None and not known.has_failed(each) for each in self.later(known))
        found = best_coefficients(known)
        if is_waiting and known.on_screen:
            yield "Working out the answer…"
        else:
            main = known.so_far(stages.MAIN) if stages.MAIN in self.later(known) else None
            of_groups = main and main.groups and headline.two_groups_headline(main.groups)
            test, cautions = known.so_far(stages.LEADING_TEST), known.get(stages.CAUTIONS)
            yield of_groups or headline.model_headline(found, known.analysis.per, test, cautions)
        yield headline.basis_line(found.fit)

    def add_json(self, known: Known, output: Json) -> None:
        output["answer"] = list(self.blocks(known))

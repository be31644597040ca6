"""What the views share that follow the choice of rows to judge the model on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from estimation.analysis.validation.judgement import Judgement
from estimation.errors import Notice
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.other_file import without_filters
from estimation.project.stage import Stage
from estimation.project.views.view import Known, View
from estimation.report.validation import new_rows_notice


class JudgedView(View):
    place, section = "checks", "checks"

    def is_in_paper(self, analysis: Analysis) -> bool:
        return analysis.validation is not None

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        """Figures of the fitted rows must not stand in for those that were asked for."""
        return [stages.VALIDATION if known.analysis.validation else stages.ACCURACY]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.VALIDATION]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.confidence, analysis.threshold, analysis.validation)


def judgement(known: Known) -> Judgement | None:
    return known.get(stages.VALIDATION) if known.analysis.validation else known.so_far(stages.VALIDATION)


def about_new_rows(known: Known, judged: Judgement | None) -> Iterator[Notice]:
    if judged and judged.is_on_new_rows:
        new = known.get(stages.NEW_ROWS)
        is_filtered = new and not judged.unscored.keys().isdisjoint(new.excluded)
        yield replace(new_rows_notice(judged), remedies=(without_filters(known.analysis.judging),) * bool(is_filtered))

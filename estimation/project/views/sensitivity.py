"""The main predictor in every kept analysis, as one forest plot."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.model.spec import main_of
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import compare_tables
from estimation.report.document import Shown
from estimation.report.figures import ForestFigure
from estimation.report.labels import Effect, ratio_heading


class Sensitivity(View):
    title, help = "Sensitivity", "The main predictor’s odds ratio in each kept model"
    place, section, key = "compare", "comparison", "sensitivity"
    in_paper = True

    def why_not(self, analysis: Analysis) -> str:
        return "" if main_of(analysis.model) else "Choose a main predictor from the menu beside a ticked one."

    def is_reported(self, analysis: Analysis) -> bool:
        return super().is_reported(analysis) and bool(analysis.kept or (analysis.model and analysis.model.impute))

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.COMPARISON]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.per,)

    def blocks(self, known: Known) -> Iterator[Shown]:
        yield from known.get(stages.COMPARISON).left_out if known.on_screen else ()
        if not (effects := _effects(known)):
            yield "The main predictor has no odds ratio to plot."
            return
        heading = ratio_heading(known.analysis.confidence)
        yield ForestFigure("The odds ratio in each analysis", "", effects, "Odds ratio", heading)

    def add_json(self, known: Known, output: Json) -> None:
        entries = output.setdefault("sensitivity", {})
        for each in _effects(known):
            entries.setdefault(each.label.rpartition(" (n = ")[0], {})[each.group] = each.odds_ratio


def _effects(known: Known) -> list[Effect]:
    return compare_tables.main_effects(
        known.get(stages.COMPARISON), known.analysis.per, known.get(stages.SAMPLE).main or ""
    )

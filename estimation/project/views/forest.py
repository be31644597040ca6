"""The odds ratios as a forest plot."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.coefficients import best_coefficients, profile_stages
from estimation.project.views.view import Json, Known, View
from estimation.report import model_tables
from estimation.report.document import Shown
from estimation.report.figures import (
    ForestFigure,
)
from estimation.report.labels import effects
from estimation.report.numbers import level

_ROWS_ON_A_PAGE = 36


class Forest(View):
    title, help = "Forest plot", "The odds ratios as a picture"
    place, section, key = "estimates", "plots", "odds_ratios"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.WALD]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        return profile_stages(known)

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.per,)

    def blocks(self, known: Known) -> Iterator[Shown]:
        found = best_coefficients(known)
        rows = list(effects(found, known.analysis.per, with_references=True))
        axis = found.fit.inference.words.tagged(f"Odds ratio with its {level(found.confidence)} interval")
        caption = " ".join(["Odds ratios.", model_tables.interval_note(found), *model_tables.reading_notes(found.fit)])
        size = max(len(rows), 1) if known.on_screen else _ROWS_ON_A_PAGE
        for start in range(0, len(rows), size):
            yield ForestFigure(self.title, caption, rows[start : start + size], axis)

    def add_json(self, known: Known, output: Json) -> None:
        output["odds_ratios"] = [
            {
                "label": each.label,
                "estimate": each.odds_ratio.estimate,
                "interval": each.odds_ratio.interval,
                "p": each.p,
            }
            for each in effects(best_coefficients(known), known.analysis.per)
            if each.odds_ratio
        ]

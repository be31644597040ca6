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
from estimation.report.event import event_words
from estimation.report.figures import (
    ForestFigure,
)
from estimation.report.labels import effects, in_pages, ratio_heading


class Forest(View):
    title, help = "Forest plot", "The odds ratios as a picture"
    place, section, key = "estimates", "plots", "odds_ratios"

    def is_in_paper(self, analysis: Analysis) -> bool:
        return not (analysis.model and analysis.model.exposure)

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.WALD]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        return profile_stages(known)

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.per,)

    def blocks(self, known: Known) -> Iterator[Shown]:
        found = best_coefficients(known)
        rows = list(effects(found, known.analysis.per, with_references=True))
        axis, words = found.fit.inference.words.tagged("Odds ratio"), event_words(found.fit.outline)
        adjusted = ["Each is adjusted for the other predictors."] * (len(found.fit.predictors) > 1)
        caption = " ".join([*adjusted, model_tables.interval_note(found), *model_tables.reading_notes(found.fit)])
        for place, part in enumerate([rows] if known.on_screen else in_pages(rows)):
            name = f"Odds ratios of {words}" + f", part {place + 1}" * bool(place)
            yield from [ForestFigure(name, caption, part, axis, ratio_heading(found.confidence))] * bool(part)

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

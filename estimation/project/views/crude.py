"""Each predictor's odds ratio alone and with the others."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.model.design.encoding import INTERCEPT
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.coefficients import coefficients_json
from estimation.project.views.view import Json, Known, View
from estimation.report.document import Shown
from estimation.report.journal_tables import medical_table


class Crude(View):
    title, place, section, key = "Crude and adjusted", "compare", "coefficients", "crude"
    in_paper = comes_last_in_tab = True

    def is_reported(self, analysis: Analysis) -> bool:
        return super().is_reported(analysis) and analysis.table_style == "medical"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.CRUDE, stages.LEVEL_COUNTS]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.per,)

    def blocks(self, known: Known) -> Iterator[Shown]:
        yield medical_table(known.get(stages.CRUDE), known.analysis.per, known.get(stages.LEVEL_COUNTS))

    def add_json(self, known: Known, output: Json) -> None:
        entries = (coefficients_json(each) for each in known.get(stages.CRUDE).crude)
        output["crude"] = {name: entry for own in entries for name, entry in own.items() if name != INTERCEPT}

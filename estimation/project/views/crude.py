"""Each predictor's odds ratio alone and with the others."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.model.design.encoding import INTERCEPT
from estimation.model.spec import expand_terms
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.coefficients import coefficients_json
from estimation.project.views.view import Json, Known, View
from estimation.report import compare_tables
from estimation.report.document import Shown


class Crude(View):
    title, place, section, key = "Crude and adjusted", "compare", "comparison", "crude"

    def is_reported(self, analysis: Analysis) -> bool:
        return analysis.model is not None and len(expand_terms(analysis.model)) > 1

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.CRUDE]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.per,)

    def blocks(self, known: Known) -> Iterator[Shown]:
        yield compare_tables.crude_table(known.get(stages.CRUDE), known.analysis.per)

    def add_json(self, known: Known, output: Json) -> None:
        entries = (coefficients_json(each) for each in known.get(stages.CRUDE).crude)
        output["crude"] = {name: entry for own in entries for name, entry in own.items() if name != INTERCEPT}

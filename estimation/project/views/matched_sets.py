"""The matched sets by their make-up, and the discordant pairs."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report.designs import pairs_table, sets_table
from estimation.report.document import Shown


class MatchedSets(View):
    title, help = "Sets", "The matched sets; for pairs, the discordant ones and McNemar’s test"
    place, section, needs_predictors = "estimates", "coefficients", False
    in_paper = True

    def is_present(self, analysis: Analysis) -> bool:
        return bool(analysis.model and analysis.model.matched)

    def is_printed(self, analysis: Analysis) -> bool:
        return self.is_present(analysis)

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.MATCHED_SETS]

    def blocks(self, known: Known) -> Iterator[Shown]:
        found = known.get(stages.MATCHED_SETS)
        if found.pairs:
            yield pairs_table(known.get(stages.SAMPLE), found.pairs)
        if not (found.pairs and known.on_screen):
            yield sets_table(found)

    def add_json(self, known: Known, output: Json) -> None:
        output["matched"] = known.get(stages.MATCHED_SETS)

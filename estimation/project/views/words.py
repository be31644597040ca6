"""Methods and results in words."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report.document import Shown


class Words(View):
    title, place, section, key, needs_predictors = "In words", "effects", "paragraph", "paragraph", False

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.PROPORTION_PARAGRAPH if known.analysis.is_proportion else stages.PARAGRAPH]

    def blocks(self, known: Known) -> Iterator[Shown]:
        (stage,) = self.needs(known)
        yield from known.get(stage).split("\n\n")

    def add_json(self, known: Known, output: Json) -> None:
        output["paragraph"] = list(self.blocks(known))

"""The fit beside those of general optimisers."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import model_tables
from estimation.report.document import Shown


class CrossCheck(View):
    title, help = "Cross-check", "The same likelihood maximised by general optimisers, to confirm the fit"
    place, section, key, needs_predictors = "estimates", "cross_check", "cross_check", False
    feature = "cross_check"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.CROSS_CHECK]

    def blocks(self, known: Known) -> Iterator[Shown]:
        yield model_tables.cross_check_table(known.get(stages.CROSS_CHECK), self.heading(known))

    def add_json(self, known: Known, output: Json) -> None:
        check = known.get(stages.CROSS_CHECK)
        output["cross_check"] = {
            "names": check.names,
            "answers": [check.ours, *check.others],
            "largest_gap": check.largest_gap,
        }

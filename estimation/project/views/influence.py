"""The rows that move the estimates most."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from estimation.project import stages
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import checks
from estimation.report.document import Shown
from estimation.report.figures import (
    InfluenceFigure,
)

_ROWS_IN_REPORTS = 5


class Influence(View):
    title, place, section, key = "Influence", "checks", "checks", "diagnostics"
    feature = "influence"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.INFLUENCE]

    def blocks(self, known: Known) -> Iterator[Shown]:
        check = checks.influence(known.get(stages.INFLUENCE))
        yield from check.findings
        yield check.table if known.on_screen else replace(check.table, rows=check.table.rows[:_ROWS_IN_REPORTS])
        yield InfluenceFigure("Influence of each row", "", known.get(stages.INFLUENCE))

    def add_json(self, known: Known, output: Json) -> None:
        output.setdefault("diagnostics", {})["largest_cooks_distance"] = known.get(stages.INFLUENCE).largest_single

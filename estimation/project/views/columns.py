"""Each column's type, missing values and summary."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import data_tables
from estimation.report.document import Shown


class Columns(View):
    title, place, section, key, needs_predictors = "Columns", "data", "columns", "columns", False

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.SUMMARIES, stages.COLUMNS]

    def blocks(self, known: Known) -> Iterator[Shown]:
        yield data_tables.columns_table(known.get(stages.COLUMNS), known.get(stages.SUMMARIES))

    def add_json(self, known: Known, output: Json) -> None:
        facts = known.get(stages.COLUMNS)
        output["columns"] = {
            name: {
                "kind": facts[name].kind,
                "missing": each.missing,
                "spread": each.spread,
                "commonest": dict(each.commonest),
            }
            for name, each in known.get(stages.SUMMARIES).items()
        }

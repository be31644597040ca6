"""The model's predictors, described overall and by outcome."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import data_tables
from estimation.report.document import Shown


class TableOne(View):
    title, place, section, key = "Table 1", "data", "table_one", "table_one"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.TABLE_ONE]

    def blocks(self, known: Known) -> Iterator[Shown]:
        yield data_tables.table_one(known.get(stages.TABLE_ONE))

    def add_json(self, known: Known, output: Json) -> None:
        def by_group(values: Sequence[object]) -> Json:
            return dict(zip(("all", "events", "non_events"), values, strict=True))

        output["table_one"] = {
            each.name: by_group(each.spreads)
            if each.spreads
            else {"levels": {name: by_group(counts) for name, counts in each.level_counts}}
            for each in known.get(stages.TABLE_ONE).rows
        }

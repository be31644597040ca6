"""Columns described overall and in groups of the rows used."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report.document import Shown
from estimation.report.table_one import table_one


class TableOne(View):
    title, place, section, key = "Table 1", "data", "table_one", "table_one"
    needs_predictors = False
    in_paper = True

    def is_reported(self, analysis: Analysis) -> bool:
        return not analysis.is_proportion or bool(analysis.table_one and analysis.table_one.columns)

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.TABLE_ONE]

    def blocks(self, known: Known) -> Iterator[Shown]:
        found = known.get(stages.TABLE_ONE)
        yield table_one(found) if found.rows else "Tick a predictor, or choose under Columns, to describe it here."

    def add_json(self, known: Known, output: Json) -> None:
        found = known.get(stages.TABLE_ONE)
        names = (
            "all",
            *(
                ("events", "non_events")
                if found.is_by_outcome
                else (f"{found.grouping.name}[{each}]" for each in found.grouping.levels)
            ),
        )

        def by_group(values: Sequence[object]) -> Json:
            return dict(zip(names, values, strict=True))

        output["table_one"] = {
            each.name: (
                by_group(each.spreads)
                if each.spreads
                else {"levels": {name: by_group(counts) for name, counts in each.level_counts}}
            )
            | {"missing": by_group(each.missing), "smd": each.difference, "p": each.p}
            for each in found.rows
        }

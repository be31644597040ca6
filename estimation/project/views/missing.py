"""The missing values, their patterns, and the rows that they cost beside those that are complete."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report.document import Shown
from estimation.report.missing import costs_table, patterns_table
from estimation.report.table_one import table_one


class Missing(View):
    title, help = "Missing", "What each column of the model lacks, alone and together with others"
    place, section, key, needs_predictors = "data", "sample", "missing", False

    def has_content(self, known: Known) -> bool:
        costs = known.so_far(stages.COSTS)
        return costs is None or bool(costs.in_model)

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.PATTERNS]

    def blocks(self, known: Known) -> Iterator[Shown]:
        costs, table = known.get(stages.COSTS), known.get(stages.TABLE)
        if costs.in_model:
            yield costs_table(costs, table.title)
        if len(costs.in_model) > 1:
            yield patterns_table(known.get(stages.PATTERNS), costs.rows, table.title)

    def add_json(self, known: Known, output: Json) -> None:
        costs = known.get(stages.COSTS)
        output.setdefault("missing", {}).update(
            complete=costs.complete,
            columns={name: {"missing": gaps, "alone": alone} for name, (gaps, alone) in costs.in_model.items()},
            would_cost=costs.others,
            patterns=[{"lacking": names, "rows": count} for names, count in known.get(stages.PATTERNS).each],
        )


class LeftOut(Missing):
    title, help = "Incomplete rows", "How the rows with a missing value differ from the complete ones"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.LEFT_OUT]

    def blocks(self, known: Known) -> Iterator[Shown]:
        if found := known.get(stages.LEFT_OUT):
            yield table_one(found, "Complete and incomplete rows")

    def add_json(self, known: Known, output: Json) -> None:
        found = known.get(stages.LEFT_OUT)
        output.setdefault("missing", {})["smd"] = {each.name: each.difference for each in found.rows} if found else {}

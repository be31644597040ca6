"""Overlap among the predictors, and whether there are events enough for them."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import checks
from estimation.report.document import Shown


class Overlap(View):
    title, place, section, key = "Overlap and size", "checks", "checks", "diagnostics"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.INFLATION]

    def blocks(self, known: Known) -> Iterator[Shown]:
        check = checks.information(known.get(stages.FIT), known.get(stages.INFLATION))
        yield from check.findings
        yield check.table

    def add_json(self, known: Known, output: Json) -> None:
        factors = {":".join(term): each.vif for term, each in known.get(stages.INFLATION).items()}
        output.setdefault("diagnostics", {})["vif"] = factors

"""Overlap among the predictors, and whether there are events enough for them."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.analysis.checks.size import needed_size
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
        fit, found = known.get(stages.FIT), [check]
        is_wanted = known.on_screen or known.analysis.validation or fit.sample.is_selected
        if is_wanted and fit.slopes.size and fit.inference.offers("probabilities"):
            found.append(checks.size_check(fit, needed_size(fit)))
        for each in found:
            yield from each.findings
            yield each.table

    def add_json(self, known: Known, output: Json) -> None:
        factors = {":".join(term): each.vif for term, each in known.get(stages.INFLATION).items()}
        output.setdefault("diagnostics", {})["vif"] = factors
        if (fit := known.get(stages.FIT)).slopes.size and fit.inference.offers("probabilities"):
            output["diagnostics"]["observations_needed"] = needed_size(fit).observations

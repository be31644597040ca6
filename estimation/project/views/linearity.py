"""Whether each number's effect has the shape that the model gives it."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.phrases import noun
from estimation.project import stages
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import checks
from estimation.report.document import Shown
from estimation.report.figures import (
    LinearityFigure,
)


class Linearity(View):
    title, place, section, key = "Linearity", "checks", "checks", "diagnostics"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.LINEARITY]

    def blocks(self, known: Known) -> Iterator[Shown]:
        fit, found = known.get(stages.FIT), known.get(stages.LINEARITY)
        check, first = checks.linearity(fit, found), checks.least_straight(found)
        yield from check.findings
        if not found:
            return
        yield check.table
        # The least straight comes first. The window offers the others.
        for name in dict.fromkeys([first, *found]) if known.on_screen else [first]:
            title = fit.outline.title(name)
            yield LinearityFigure(
                f"The shape of {title}",
                f"How far groups of {noun('rows')} lie from the model along {title}.",
                found[name],
                title,
            )

    def add_json(self, known: Known, output: Json) -> None:
        tests = {name: each.test for name, each in known.get(stages.LINEARITY).items()}
        output.setdefault("diagnostics", {})["linearity"] = tests

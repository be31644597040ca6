"""Power against the number of rows."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.errors import Notice
from estimation.project import stages
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import study
from estimation.report.document import Shown
from estimation.report.figures import (
    PowerFigure,
)
from estimation.report.numbers import level


class Power(View):
    title, place, section, key, needs_predictors = "How many rows?", "study", "study", "power", False
    feature = "simulation"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.POWER]

    def heading(self, known: Known) -> str:
        return f"Power of the {level(known.analysis.confidence)} interval to leave out zero"

    def blocks(self, known: Known) -> Iterator[Shown]:
        curve = known.get(stages.POWER)
        yield Notice(study.power_sentence(curve, study.quantity_labels(known.get(stages.WORLD).pool)[curve.name]))
        yield PowerFigure("Power against sample size", "", curve)

    def add_json(self, known: Known, output: Json) -> None:
        curve = known.get(stages.POWER)
        output["power"] = {
            "coefficient": curve.name,
            "target": curve.target,
            "rows": curve.sizes,
            "power": curve.powers,
            "rows_needed": curve.needed,
        }

"""The probability against each predictor."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.model.design.variables import Factor
from estimation.project import stages
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report.document import Shown
from estimation.report.event import in_prose
from estimation.report.figures import (
    EffectFigure,
)
from estimation.report.numbers import level


class Curves(View):
    title, place, section, key = "Curves", "effects", "effects", "curves"
    feature = "probabilities"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.SOME_CURVES if known.on_screen else stages.FIRST_CURVES]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        averaged = stages.SOME_AVERAGED if known.on_screen else stages.FIRST_AVERAGED
        return [stages.OBSERVED, averaged]

    def blocks(self, known: Known) -> Iterator[Shown]:
        (stage,), analysis = self.needs(known), known.analysis
        found, observed = known.get(stage), known.so_far(stages.OBSERVED) or {}
        is_apart = found.split_by or analysis.judging.recalibrate  # the averages are of the model as it was fitted
        averaged = {} if is_apart else known.so_far(self.later(known)[1]) or {}
        for curve in found.each:
            others = f"The other predictors are as in {analysis.scenario_name(analysis.scenario_place)}. " * (
                len(found.fit.predictors) > 1
            )
            caption = (
                f"{others}With {level(analysis.confidence)} normal intervals{found.fit.inference.words.with_caveat}."
            )
            caption += f" Probabilities are {whose}." if (whose := found.fit.inference.words.chances) else ""
            yield EffectFigure(
                f"The probability against {in_prose(found.fit.outline, curve.name)}",
                caption,
                curve,
                found,
                observed.get(curve.name),
                averaged.get(curve.name),
            )

    def add_json(self, known: Known, output: Json) -> None:
        found, averaged = known.get(stages.FIRST_CURVES), known.get(stages.FIRST_AVERAGED)

        def spelled(name: str | None, value: float | None) -> str | float | None:
            variable = found.fit.variables.get(name or "")
            return variable.levels[int(value)] if isinstance(variable, Factor) and value is not None else value

        output["curves"] = {
            curve.name: {
                "values": [spelled(curve.name, value) for value in curve.values],
                "lines": [
                    {
                        "split": spelled(found.split_by, line.split_value),
                        "probability": line.chances[0],
                        "interval": line.chances[1:].T,
                    }
                    for line in curve.lines
                ],
                "averaged": None
                if (own := averaged.get(curve.name)) is None
                else {"values": own[0], "probability": own[1], "interval": own[2:].T},
            }
            for curve in found.each
        }

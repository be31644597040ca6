"""Effects on the probability, averaged over the sample."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import effect_tables
from estimation.report.document import Shown


class AverageEffects(View):
    title, place, section, key = "Average effects", "effects", "effects", "effects"
    feature = "probabilities"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.EFFECTS]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.per,)

    def blocks(self, known: Known) -> Iterator[Shown]:
        yield effect_tables.effects_table(known.get(stages.EFFECTS), known.analysis.per)

    def add_json(self, known: Known, output: Json) -> None:
        found = known.get(stages.EFFECTS)
        changes = output["effects"] = {}
        risks = output["adjusted_risks"] = {}
        for name in found.fit.predictors:
            if name in found.slopes:
                changes[name] = found.slopes[name]
            for each in found.levels.get(name, ()):
                key = f"{name}[{each.level}]"
                risks[key] = {"risk": each.risk, "risk_ratio": each.ratio}
                if each.difference:
                    changes[name if name in found.fit.outline.flags else key] = each.difference

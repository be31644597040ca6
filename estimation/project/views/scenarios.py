"""The scenarios side by side, each against the first."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.histogram import prediction_profile_stages, prediction_profiles, scenario_names
from estimation.project.views.view import Json, Known, View
from estimation.report import effect_tables
from estimation.report.document import Shown


class Scenarios(View):
    title, help = "Scenarios", "The scenarios side by side"
    place, section, key = "effects", "scenarios", "differences"
    feature = "probabilities"

    def is_in_paper(self, analysis: Analysis) -> bool:
        return len(analysis.scenarios) > 1

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.PREDICTIONS, stages.CONTRASTS]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        return prediction_profile_stages(known)

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.scenario_names,)

    def blocks(self, known: Known) -> Iterator[Shown]:
        found, names = known.get(stages.PREDICTIONS), scenario_names(known.analysis)
        yield effect_tables.scenario_table(found, names, prediction_profiles(known), known.get(stages.CONTRASTS))

    def add_json(self, known: Known, output: Json) -> None:
        for entry, pair in zip(output.get("scenarios", [])[1:], known.get(stages.CONTRASTS), strict=True):
            for key, found in zip(("difference", "risk_ratio"), pair or (None, None), strict=True):
                entry[key] = {
                    name: found and getattr(found, name) for name in ("estimate", "se_delta", "simulated", "interval")
                }

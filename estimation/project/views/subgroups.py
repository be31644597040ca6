"""The main predictor within subgroups."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.analysis.subgroups import Subgroup
from estimation.errors import InputError
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import groups
from estimation.report.document import Shown
from estimation.report.figures import ForestFigure
from estimation.report.numbers import level


class Subgroups(View):
    title, help = "Subgroups", "The main predictor’s odds ratio within the levels of other columns"
    place, section = "effects", "groups"

    def is_printed(self, analysis: Analysis) -> bool:
        return bool(analysis.subgroups)

    def is_reported(self, analysis: Analysis) -> bool:
        return super().is_reported(analysis) and self.is_printed(analysis)

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.SUBGROUPS, stages.COEFFICIENTS]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.per,)

    def blocks(self, known: Known) -> Iterator[Shown]:
        found, overall, per = known.get(stages.SUBGROUPS), known.get(stages.COEFFICIENTS), known.analysis.per
        yield (
            " ".join(groups.subgroup_sentences(found, overall.confidence)) or "Tick the columns to divide the rows by."
        )
        if found.each:
            table = groups.subgroups_table(found, overall, per)
            yield table
            axis = f"Odds ratio with its {level(overall.confidence)} interval"
            caption = f"{table.title}, with events out of N. {groups.subgroups_note(found)}"
            yield ForestFigure("Subgroups", caption, groups.subgroup_effects(found, overall, per), axis)

    def add_json(self, known: Known, output: Json) -> None:
        found = known.get(stages.SUBGROUPS)
        for reason in found.left_out.values():
            raise InputError(reason)
        output["subgroups"] = {
            each.name: {
                "p": each.test and each.test.p,
                "levels": {name: _entry(each, code) for code, name in enumerate(each.levels)},
            }
            for each in found.each
        }


def _entry(subgroup: Subgroup, level: int) -> Json:
    found, (events, observations) = subgroup.found, subgroup.counts[level].sum(axis=0)
    own: Json = {
        found.fit.names[found.conditionals[at - len(found.fit.beta)].place]: {
            "estimate": found.estimates[at],
            "se": found.errors[at],
            "interval": found.intervals[at],
        }
        for at in subgroup.places(level)
    }
    first = next(iter(own.values()), dict.fromkeys(("estimate", "se", "interval")))
    return {**first, "events": int(events), "observations": int(observations), "coefficients": own}

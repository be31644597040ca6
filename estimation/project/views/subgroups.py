"""The main predictor within subgroups."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.analysis.subgroups import Subgroup
from estimation.errors import InputError
from estimation.phrases import capitalised
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View, wants_detail
from estimation.report import groups
from estimation.report.document import Shown
from estimation.report.figures import ForestFigure
from estimation.report.labels import in_pages, ratio_heading


class Subgroups(View):
    title, help = "Subgroups", "The main predictor’s odds ratio within the levels of other columns"
    place, section = "effects", "groups"
    in_paper = True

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
        if known.on_screen:  # a report has this among its results
            yield " ".join(groups.subgroup_sentences(found)) or "Tick the columns to divide by."
        if found.each:
            table = groups.subgroups_table(found, overall, per)
            yield from [table] * wants_detail(known)
            effects, heading = groups.subgroup_effects(found, overall, per), ratio_heading(overall.confidence)
            caption = f"Events/N are for the level compared, then for the reference. {groups.subgroups_note(found)}"
            for place, part in enumerate([effects] if known.on_screen else in_pages(effects)):
                name = capitalised(table.title) + f", part {place + 1}" * bool(place)
                yield from [ForestFigure(name, caption, part, "Odds ratio", heading)] * bool(part)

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

"""The spread of a random intercept, and each group's effect."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.analysis.between_groups import MOST_GROUPS_SHOWN, intraclass_correlation
from estimation.model.fitting.marginal import MarginalLikelihood
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report.designs import spread_sentence
from estimation.report.document import Shown
from estimation.report.figures import CaterpillarFigure
from estimation.report.numbers import level


class BetweenGroups(View):
    title, help = "Between groups", "How much the groups differ, and where each lies"
    place, section, key, needs_predictors = "effects", "coefficients", "group_effects", False

    def is_present(self, analysis: Analysis) -> bool:
        return bool(analysis.model and analysis.model.random_intercept)

    def is_printed(self, analysis: Analysis) -> bool:
        return self.is_present(analysis)

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.GROUP_EFFECTS]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.SPREAD_INTERVAL]

    def blocks(self, known: Known) -> Iterator[Shown]:
        fit, found, confidence = known.get(stages.FIT), known.get(stages.GROUP_EFFECTS), known.analysis.confidence
        yield spread_sentence(fit, known.so_far(stages.SPREAD_INTERVAL), confidence)
        caption = f"Each group’s likeliest effect on the log-odds, with its {level(confidence)} interval."
        if found.ranks[-1] > MOST_GROUPS_SHOWN:
            caption += f" {MOST_GROUPS_SHOWN} of {found.ranks[-1]:,} groups are drawn, from the lowest to the highest."
        yield CaterpillarFigure(
            "Effect of each group", caption, found, fit.sample.title(fit.sample.model.random_intercept or "")
        )

    def add_json(self, known: Known, output: Json) -> None:
        fit = known.get(stages.FIT)
        assert fit.sample.groups and fit.link.spread is not None and isinstance(fit.objective, MarginalLikelihood)
        output["random_intercept"] = {
            "sd": fit.link.spread,
            "icc": intraclass_correlation(fit.link.spread),
            "groups": len(fit.sample.groups),
            "nodes": fit.objective.nodes,
        }
        if self.key in known.analysis.compute or stages.wants_profile(known.analysis):
            found, each = known.get(stages.SPREAD_INTERVAL), known.get(stages.GROUP_EFFECTS)
            effects = dict(zip(each.names, each.effects, strict=True))
            output["random_intercept"] |= {"profile": found.ends, "p": found.p, "effects": effects}

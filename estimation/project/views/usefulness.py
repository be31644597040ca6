"""Gains and lift, and the decision curve."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.analysis.checks.accuracy import Ranking
from estimation.analysis.validation.judgement import Judgement
from estimation.analysis.validation.usefulness import NetBenefit, decision_thresholds, gains
from estimation.phrases import noun
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.judged import JudgedView
from estimation.project.views.view import Json, Known, wants_detail
from estimation.report import usefulness
from estimation.report.document import Shown
from estimation.report.figures import BenefitFigure, GainsFigure, LiftFigure
from estimation.report.validation import WAY_NAMES, where_judged


def _rankings(judged: Judgement) -> dict[str, Ranking]:
    """Rows with another share of events do not belong on the same axes."""
    own = {WAY_NAMES[judged.way].lower(): judged.ranking}
    return own if judged.is_on_new_rows else own | {"these data": judged.accuracy.ranking}


class Gains(JudgedView):
    title, help, key = (
        "Gains",
        "How many of the events lie among the highest probabilities: gains, lift and deciles",
        "gains",
    )
    feature = "probabilities"

    def is_reported(self, analysis: Analysis) -> bool:
        return super().is_reported(analysis) and (self.is_printed(analysis) or analysis.validation is not None)

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.VALIDATION]

    def blocks(self, known: Known) -> Iterator[Shown]:
        judged = known.get(stages.VALIDATION)
        lines, where = {name: gains(each) for name, each in _rankings(judged).items()}, where_judged(judged)
        yield usefulness.gains_sentence(judged)
        yield GainsFigure(
            "Gains",
            f"The share of the events among the {noun('cases')} with the highest probabilities, {where}.",
            lines,
        )
        if wants_detail(known):
            yield LiftFigure(
                "Lift", f"The rate of events among those {noun('cases')} over that among all, {where}.", lines
            )
        yield usefulness.deciles_table(judged)

    def add_json(self, known: Known, output: Json) -> None:
        bins = known.get(stages.VALIDATION).deciles
        assert bins
        output["gains"] = {"cases": bins.sizes[::-1], "events": bins.events[::-1], "predicted": bins.predicted[::-1]}


class DecisionCurve(Gains):
    title, help, key = "Decision curve", "The net benefit of acting on the model, at each threshold", "decision_curve"

    def blocks(self, known: Known) -> Iterator[Shown]:
        judged = known.get(stages.VALIDATION)
        thresholds = decision_thresholds(judged.ranking)
        lines = {name: NetBenefit.of(each, thresholds) for name, each in _rankings(judged).items()}
        own = next(iter(lines.values()))
        yield usefulness.benefit_sentence(judged, own)
        yield BenefitFigure("Decision curve", f"Net benefit at each threshold, {where_judged(judged)}.", lines)
        yield usefulness.benefit_table(judged, own)

    def add_json(self, known: Known, output: Json) -> None:
        ranking = known.get(stages.VALIDATION).ranking
        output["decision_curve"] = NetBenefit.of(ranking, decision_thresholds(ranking))

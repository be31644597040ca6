"""The model for those who will use it: its equation, a points score, and what drives it."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.phrases import noun
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import equation
from estimation.report.document import Shown
from estimation.report.figures import BarsFigure

_MOST_BARS = 20


class Equation(View):
    title, help = "Equation", "The whole model as arithmetic"
    place, section, key, feature = "handover", "equation", "equation", "probabilities"

    def is_in_paper(self, analysis: Analysis) -> bool:
        return analysis.validation is not None

    def is_printed(self, analysis: Analysis) -> bool:
        return super().is_printed(analysis) and not analysis.is_proportion

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.EQUATION]

    def blocks(self, known: Known) -> Iterator[Shown]:
        found = known.get(stages.EQUATION)
        yield from filter(None, [equation.link_sentence(found), equation.equation_line(found)])
        yield equation.equation_table(found)

    def add_json(self, known: Known, output: Json) -> None:
        found = known.get(stages.EQUATION)
        output["equation"] = [{"pieces": pieces, "factor": factor} for pieces, factor in found.terms.items()]


class Points(Equation):
    title, help, key = "Points", "A score to add up by hand", "points"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.POINTS]

    def blocks(self, known: Known) -> Iterator[Shown]:
        yield from equation.points_tables(known.get(stages.EQUATION).fit, known.get(stages.POINTS))

    def add_json(self, known: Known, output: Json) -> None:
        found = known.get(stages.POINTS)
        output["points"] = {
            "lines": {":".join(part): each for part, each in found.lines.items()},
            "totals": found.totals.T,
        }


class Drivers(Equation):
    title, help, key = "Drivers", "How much each predictor moves the predictions", "drivers"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.DRIVERS]

    def blocks(self, known: Known) -> Iterator[Shown]:
        fit, found = known.get(stages.EQUATION).fit, known.get(stages.DRIVERS)
        if not found:
            yield "The model has no predictor left."
            return
        bars = {equation.part_title(fit, part): size for part, size in list(found.items())[:_MOST_BARS]}
        caption = (
            f"How far each predictor moves a {noun('case')}’s log-odds from the average, on average over the fitted "
            f"{noun('rows')}."
        )
        caption += f" These are the first {_MOST_BARS} of {len(found):,}." * (len(found) > _MOST_BARS)
        yield from [f"{caption} It says nothing of cause."] * known.on_screen
        yield BarsFigure("What drives the prediction", caption, bars, "Mean shift in the log-odds")

    def add_json(self, known: Known, output: Json) -> None:
        output["drivers"] = {":".join(part): size for part, size in known.get(stages.DRIVERS).items()}

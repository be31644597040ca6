"""The odds ratio along each spline or quadratic."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.model.spec import Shaped, parts_of
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report.document import Shown
from estimation.report.event import in_prose
from estimation.report.figures import RatioCurveFigure
from estimation.report.numbers import level, short


class RatioCurves(View):
    title, help = "Odds ratio curve", "For a spline or a quadratic, the odds ratio against one value"
    place, section, key = "effects", "effects", "ratio_curves"
    in_paper = True

    def is_present(self, analysis: Analysis) -> bool:
        parts = (part for term in (analysis.model.terms if analysis.model else ()) for part in parts_of(term))
        return any(isinstance(part, Shaped) and part.shape in ("spline", "quadratic") for part in parts)

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.RATIO_CURVES]

    def blocks(self, known: Known) -> Iterator[Shown]:
        fit, interval = known.get(stages.FIT), f"{level(known.analysis.confidence)} interval"
        for name, curve in known.get(stages.RATIO_CURVES).items():
            title, interacts = fit.sample.title(name), any(name in term and len(term) > 1 for term in fit.terms)
            caption = f"The odds ratio for {title} against {short(curve.against)}, with its {interval}"
            caption += f"{fit.inference.words.with_caveat}."
            caption += " The predictors that it interacts with are as in the scenario." * interacts
            yield RatioCurveFigure(
                f"The odds ratio along {in_prose(fit.sample, name)}", caption, curve, title, interval
            )

    def add_json(self, known: Known, output: Json) -> None:
        output["ratio_curves"] = {
            name: {
                "against": each.against,
                "values": each.values,
                "odds_ratio": each.ratios[0],
                "interval": each.ratios[1:].T,
            }
            for name, each in known.get(stages.RATIO_CURVES).items()
        }

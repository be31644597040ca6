"""How estimates and intervals behave over many simulated samples."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.analysis.study.run import PROBABILITY, Performance
from estimation.errors import Notice
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import study
from estimation.report.document import Shown
from estimation.report.figures import (
    IntervalsFigure,
    SamplingFigure,
)


class Trust(View):
    title, place, section, needs_predictors = "Can I trust the intervals?", "study", "study", False
    feature = "simulation"

    def is_printed(self, analysis: Analysis) -> bool:
        return analysis.study is not None

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.STUDY]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (stages.study_of(analysis).focus,)

    def heading(self, known: Known) -> str:
        result = known.so_far(stages.STUDY)
        return study.study_title(result) if result else "Simulation study"

    def blocks(self, known: Known) -> Iterator[Shown]:
        result, choices = known.get(stages.STUDY), stages.study_of(known.analysis)
        focus = PROBABILITY if choices.focus == PROBABILITY else choices.coefficient(result.world.pool)
        axis, by_method = study.quantity_labels(result.world.pool)[focus], result.performances.get(focus, {})
        yield Notice(study.study_sentence(result, focus))
        yield study.study_table(result)
        yield SamplingFigure("Sampling distribution", "The sampling distribution of the estimate.", by_method, axis)
        yield IntervalsFigure("Intervals against the truth", "", by_method, axis)

    def add_json(self, known: Known, output: Json) -> None:
        if output.get("covariance", "model") != "model":
            output["notices"].append("The study draws independent rows, and uses model-based standard errors.")
        result = known.get(stages.STUDY)
        output["study"] = {}
        output["study_replications"] = {"done": result.done, "separated": result.separated, "unfitted": result.unfitted}
        for name, by_method in result.performances.items():
            for suffix, each in zip(("", "_firth"), by_method.values(), strict=False):
                if name == PROBABILITY:
                    output[f"study_probability{suffix}"] = _entry(each)
                else:
                    output.setdefault(f"study{suffix}", {})[name] = _entry(each)


def _entry(found: Performance) -> Json:
    measures = {key: getattr(found, key) for key in ("bias", "sd", "mean_se", "coverage", "power")}
    return {key: measure and measure.value for key, measure in measures.items()} | {
        "monte_carlo_error": {key: measure and measure.error for key, measure in measures.items()},
        "truth": found.truth,
        "replications": len(found.figures) + found.infinite,
        "infinite": found.infinite,
    }

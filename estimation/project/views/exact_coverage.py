"""How often each of a proportion's intervals holds the truth."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.errors import Notice
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import model_tables, study
from estimation.report.document import Shown
from estimation.report.figures import (
    CoverageFigure,
)


class ExactCoverage(View):
    title, help = "Exact coverage", "The four intervals of a single proportion"
    place, section, key = "study", "study", "exact_coverage"
    feature = "simulation"

    def why_not(self, analysis: Analysis) -> str:
        return (
            self.ruled_out(analysis)
            if analysis.is_proportion
            else "Exact coverage is of a single proportion, with no predictors."
        )

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.EXACT_COVERAGE]

    def heading(self, known: Known) -> str:
        return "Exact coverage of a proportion’s intervals"

    def blocks(self, known: Known) -> Iterator[Shown]:
        found = known.get(stages.EXACT_COVERAGE)
        yield Notice(study.coverage_sentence(found))
        for interval in found.coverages:
            name = f"Exact coverage: {model_tables.INTERVAL_NAMES[interval][0]}"
            yield CoverageFigure(name, "", found, interval)

    def add_json(self, known: Known, output: Json) -> None:
        output["exact_coverage"] = known.get(stages.EXACT_COVERAGE)

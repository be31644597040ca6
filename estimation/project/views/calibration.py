"""How well the probabilities match the rates that were seen."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import checks
from estimation.report.document import Shown
from estimation.report.figures import (
    CalibrationFigure,
    ResidualsFigure,
)


class Calibration(View):
    title, place, section, key = "Calibration", "checks", "checks", "diagnostics"
    feature = "probabilities"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.ACCURACY]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.VALIDATION]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.confidence,)

    def blocks(self, known: Known) -> Iterator[Shown]:
        found, validation = known.get(stages.ACCURACY), known.so_far(stages.VALIDATION)
        check, deciles, bins = checks.calibration(found, validation), found.deciles, found.residual_bins
        validated = (validation.deciles.predicted, validation.deciles.observed) if validation else None
        is_independent = found.has_bands
        ends = deciles.observed_intervals(known.analysis.confidence) if is_independent else None
        yield from check.findings
        yield CalibrationFigure(
            "Calibration plot", "Calibration.", deciles.predicted, deciles.observed, ends, validated
        )
        yield ResidualsFigure(
            "Binned residuals",
            "Binned residuals.",
            bins.predicted,
            bins.observed - bins.predicted,
            2 * bins.errors if is_independent else None,
        )
        yield check.table

    def add_json(self, known: Known, output: Json) -> None:
        found, validation = known.get(stages.ACCURACY), known.so_far(stages.VALIDATION)
        output.setdefault("diagnostics", {}).update(
            brier=found.ranking.brier,
            brier_validated=validation and validation.brier,
            mcfadden=found.mcfadden,
            nagelkerke=found.nagelkerke,
            tjur=found.ranking.tjur,
            hosmer_lemeshow=found.hosmer_lemeshow,
        )

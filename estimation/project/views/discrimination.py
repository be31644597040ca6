"""How well the probabilities tell events from non-events."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import checks
from estimation.report.document import Shown
from estimation.report.figures import (
    RocFigure,
)


class Discrimination(View):
    title, place, section, key = "Discrimination", "checks", "checks", "diagnostics"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.ACCURACY]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.VALIDATION]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.confidence, analysis.threshold)

    def blocks(self, known: Known) -> Iterator[Shown]:
        found, validation = known.get(stages.ACCURACY), known.so_far(stages.VALIDATION)
        check = checks.discrimination(found, validation, known.analysis.confidence)
        confusion = found.ranking.confusion(checks.threshold_of(found.ranking, known.analysis.threshold))
        yield from check.findings
        yield check.table
        yield checks.confusion_table(confusion)
        yield RocFigure("ROC curve", "ROC curve.", found, validation, confusion)

    def add_json(self, known: Known, output: Json) -> None:
        ranking, validation = known.get(stages.ACCURACY).ranking, known.so_far(stages.VALIDATION)
        confusion = ranking.confusion(checks.threshold_of(ranking, known.analysis.threshold))
        output.setdefault("diagnostics", {}).update(
            auc=ranking.auc_and_error[0],
            auc_interval=ranking.auc_interval(known.analysis.confidence),
            auc_validated=validation and validation.auc,
            classification={"threshold": confusion.threshold, **confusion.rates()},
        )

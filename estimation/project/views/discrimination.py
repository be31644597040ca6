"""How well the probabilities tell events from non-events."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.analysis.checks.accuracy import Confusion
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
    feature = "ranking"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.ACCURACY]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.VALIDATION]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.confidence, analysis.threshold)

    def blocks(self, known: Known) -> Iterator[Shown]:
        found, validation = known.get(stages.ACCURACY), known.so_far(stages.VALIDATION)
        check = checks.discrimination(found, validation, known.analysis.confidence)
        confusion = _confusion(known)
        yield from check.findings
        yield check.table
        if confusion:
            yield checks.confusion_table(confusion, bool(found.fit.inference.words.chances or found.fit.pooling))
        yield RocFigure("ROC curve", "ROC curve.", found, validation, confusion)

    def add_json(self, known: Known, output: Json) -> None:
        found, validation = known.get(stages.ACCURACY), known.so_far(stages.VALIDATION)
        confusion, is_independent = _confusion(known), known.get(stages.FIT).inference.offers("independent_checks")
        output.setdefault("diagnostics", {}).update(
            auc=found.auc,
            auc_interval=found.auc_interval(known.analysis.confidence) if is_independent else None,
            auc_validated=validation and validation.auc,
            classification=confusion and {"threshold": confusion.threshold, **confusion.rates()},
        )


def _confusion(known: Known) -> Confusion | None:
    found = known.get(stages.ACCURACY)
    if not found.fit.inference.offers("probabilities"):
        return None
    return found.ranking.confusion(checks.threshold_of(found.ranking, known.analysis.threshold))

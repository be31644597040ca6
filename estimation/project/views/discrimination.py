"""How well the probabilities tell events from non-events."""

from collections.abc import Iterator

from estimation.analysis.validation.judgement import Judgement
from estimation.phrases import noun
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.views.judged import JudgedView, about_new_rows, judgement
from estimation.project.views.view import Json, Known
from estimation.report import validation
from estimation.report.document import Shown
from estimation.report.figures import RocFigure


class Discrimination(JudgedView):
    title, key, feature = "Discrimination", "diagnostics", "ranking"

    def is_printed(self, analysis: Analysis) -> bool:
        return super().is_printed(analysis) or analysis.validation is not None

    def blocks(self, known: Known) -> Iterator[Shown]:
        found, judged, confidence = known.get(stages.ACCURACY), judgement(known), known.analysis.confidence
        check, threshold, confusion = validation.discrimination(found, judged, confidence), _threshold(known), None
        yield from (*about_new_rows(known, judged), *check.findings)
        yield check.table
        if threshold is not None:
            yield validation.rates_table(found, judged, threshold, confidence)
            ranking, where, as_shares = (
                found.ranking,
                "These data",
                bool(found.fit.inference.words.chances or found.fit.pooling),
            )
            if judged and judged.is_on_new_rows:
                ranking, where, as_shares = (
                    judged.ranking,
                    validation.WAY_NAMES[judged.way],
                    bool((judged.cases.weights % 1).any()),
                )
            yield validation.confusion_table(confusion := ranking.confusion(threshold), where, as_shares)
        also = f", and {validation.where_judged(judged)}" if judged else ""
        yield RocFigure("ROC curve", f"The ROC curve on the fitted {noun('rows')}{also}.", found, judged, confusion)

    def add_json(self, known: Known, output: Json) -> None:
        found, judged, threshold = known.get(stages.ACCURACY), judgement(known), _threshold(known)
        is_independent = found.fit.inference.offers("independent_checks")
        output.setdefault("diagnostics", {}).update(
            auc=found.auc,
            auc_interval=found.auc_interval(known.analysis.confidence) if is_independent else None,
            auc_validated=judged and judged.values["auc"],
            classification=None
            if threshold is None
            else {"threshold": threshold, **found.ranking.confusion(threshold).rates()},
        )
        if judged:
            output["validation"] = _validation(judged, threshold, known.analysis.confidence)
            output["notices"] += [*validation.unscored_sentences(judged), *judged.remarks] * judged.is_on_new_rows


def _validation(judged: Judgement, threshold: float | None, confidence: float) -> Json:
    measures = judged.values if threshold is not None else {"auc": judged.values["auc"]}
    entry: Json = {"way": judged.way, **measures, "unscored": judged.unscored}
    if judged.is_on_new_rows:
        intervals = {name: judged.interval(name, confidence) for name in measures}
        entry |= {"observations": judged.cases.observations, "events": judged.cases.events, "intervals": intervals}
    if threshold is not None:
        rates, ends = judged.ranking.confusion(threshold).rates(), judged.rate_intervals(threshold, confidence)
        entry["classification"] = {name: {"estimate": rates[name], "interval": ends[name]} for name in rates}
        entry["recalibration"] = judged.recalibration
    return entry


def _threshold(known: Known) -> float | None:
    found = known.get(stages.ACCURACY)
    if not found.fit.inference.offers("probabilities"):
        return None
    return validation.threshold_of(found.ranking, known.analysis.threshold)

"""How well the probabilities match the rates that were seen."""

import dataclasses
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from estimation.analysis.validation.bootstrap import USUAL_SAMPLES
from estimation.analysis.validation.judgement import Judgement
from estimation.errors import Notice, Remedy
from estimation.phrases import noun
from estimation.project import stages
from estimation.project.analysis import Analysis, Judging
from estimation.project.views.judged import JudgedView, judgement
from estimation.project.views.view import Json, Known, wants_detail
from estimation.report import validation
from estimation.report.document import Shown
from estimation.report.figures import CalibrationFigure, ResidualsFigure
from estimation.report.numbers import level


class Calibration(JudgedView):
    title, key, feature = "Calibration", "diagnostics", "probabilities"

    def blocks(self, known: Known) -> Iterator[Shown]:
        found, judged, confidence = known.get(stages.ACCURACY), judgement(known), known.analysis.confidence
        check = validation.calibration(found, judged, confidence)
        deciles, bins, has_bands, name = found.deciles, found.residual_bins, found.has_bands, "these data"
        if judged and judged.is_on_new_rows and judged.deciles and judged.residual_bins:
            deciles, bins, has_bands = judged.deciles, judged.residual_bins, judged.cases.is_independent
            name = validation.WAY_NAMES[judged.way].lower()
        yield from _slope_notices(known.analysis, judged) if judged else ()
        yield from check.findings
        ends = deciles.observed_intervals(confidence) if has_bands else None
        caption, curve, curve_name = (
            f"Observed against predicted rates, in tenths of the {noun('cases')} ({name}).",
            None,
            "",
        )
        if judged and judged.curve:
            critical = judged.critical_value(confidence) if judged.has_bands else np.nan
            curve = np.vstack([judged.curve.predicted, judged.curve.observed(critical)])
            curve[1], curve_name = judged.curve.observed(0)[0], f"smooth, {validation.WAY_NAMES[judged.way].lower()}"
            band = f", with its pointwise {level(confidence)} band" * judged.has_bands
            caption += f" The curve is a spline, {validation.where_judged(judged)}{band}."
        yield CalibrationFigure(
            "Calibration plot", caption, deciles.predicted, deciles.observed, ends, f"tenths, {name}", curve, curve_name
        )
        band_width = 2 * bins.errors if has_bands else None
        if wants_detail(known):
            caption = f"Observed less predicted rates, in groups by the predicted probability ({name})."
            yield ResidualsFigure(
                "Binned residuals", caption, bins.predicted, bins.observed - bins.predicted, band_width
            )
        yield check.table

    def add_json(self, known: Known, output: Json) -> None:
        found, judged = known.get(stages.ACCURACY), judgement(known)
        output.setdefault("diagnostics", {}).update(
            brier=found.ranking.brier,
            brier_validated=judged and judged.values["brier"],
            mcfadden=found.mcfadden,
            nagelkerke=found.nagelkerke,
            tjur=found.ranking.tjur,
            hosmer_lemeshow=found.hosmer_lemeshow,
        )


def _slope_notices(analysis: Analysis, judged: Judgement) -> Iterator[Notice]:
    notice, judging = validation.slope_finding(judged, analysis.confidence), analysis.judging
    offer = Remedy(
        "Update the intercept and slope" if judged.is_on_new_rows else "Shrink the predictions",
        replace(judging, recalibrate=True),
    )
    if notice:
        can_mend = (
            judged.recalibration and not judging.recalibrate and (judged.is_on_new_rows or judged.values["slope"] < 1)
        )
        offers = (offer,) * bool(can_mend)
        if isinstance(judging.hold_out, float):  # they come from the same population, so there is nothing to update to
            advice = "A random share can be unlucky: another seed gives other figures. The bootstrap is steadier."
            notice, offers = dataclasses.replace(notice, advice=advice), ()
        if analysis.validation is None and validation.is_overfitted(judged):
            offers = (Remedy("Find a shrinkage factor", Judging(bootstrap=USUAL_SAMPLES)),)
        yield dataclasses.replace(notice, remedies=offers)
    if judging.recalibrate:
        undo = Remedy("Use the model as fitted", replace(judging, recalibrate=False))
        advice = "The odds ratios, the average effects and these checks are of the model as it was fitted."
        yield Notice(validation.recalibration_sentence(judged), (undo,), advice)

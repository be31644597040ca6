"""What the user should know before reading the estimates: the sample, the method, and anything amiss."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.errors import Concern, Notice
from estimation.model.fitted import Fit
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import checks
from estimation.report.designs import few_units
from estimation.report.document import Shown
from estimation.report.notices import fit_notices, repeat_concerns, sample_notices, thin_references


class Notes(View):
    title, place, section, needs_predictors = "Notes", "notes", "coefficients", False

    def is_printed(self, analysis: Analysis) -> bool:
        return True

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.SAMPLE]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        of_terms = [] if known.analysis.is_proportion else [stages.INFLATION, stages.LEVEL_COUNTS]
        return [stages.FIT, stages.FEW_UNITS, *of_terms]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.judging.recalibrate,)

    def blocks(self, known: Known) -> Iterator[Shown]:
        sample, fit = known.get(stages.SAMPLE), known.so_far(stages.FIT)
        if known.on_screen:  # a report has these with its account of the sample
            yield from sample_notices(sample)
        if known.analysis.judging.recalibrate:
            yield Notice(
                "Predicted probabilities are recalibrated; the odds ratios are not.", (), "See Checks ▸ Calibration."
            )
        if fit:
            yield from notices_of_fit(known, fit)
            if sample.terms and (inflation := known.so_far(stages.INFLATION)):
                yield from checks.near_copies(fit, inflation)

    def add_json(self, known: Known, output: Json) -> None:
        sample = known.get(stages.SAMPLE)
        output["notices"] += [*sample.table.notes, *(each.on_screen for each in sample_notices(sample))]
        if fit := known.so_far(stages.FIT):
            output["notices"] += [each.on_screen for each in notices_of_fit(known, fit)]


def notices_of_fit(known: Known, fit: Fit) -> list[Notice]:
    counts = known.so_far(stages.LEVEL_COUNTS) if fit.terms else None
    return [
        *fit_notices(fit),
        *few_units(fit, known.so_far(stages.FEW_UNITS) or {}),
        *thin_references(fit, counts or {}),
    ]


def limits(known: Known) -> list[str]:
    """What a reader of the results must be told."""
    fit = known.so_far(stages.FIT)
    notices = [*repeat_concerns(known.get(stages.SAMPLE)), *(notices_of_fit(known, fit) if fit else ())]
    return [each.text for each in notices if isinstance(each, Concern)]

"""What the user should know before reading the estimates: the sample, the method, and anything amiss."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import checks
from estimation.report.document import Shown
from estimation.report.notices import fit_notices, sample_notices


class Notes(View):
    title, place, section, needs_predictors = "Notes", "notes", "coefficients", False

    def is_printed(self, analysis: Analysis) -> bool:
        return True

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.SAMPLE]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.FIT] if known.analysis.is_proportion else [stages.FIT, stages.INFLATION]

    def blocks(self, known: Known) -> Iterator[Shown]:
        sample, fit = known.get(stages.SAMPLE), known.so_far(stages.FIT)
        if known.on_screen:  # a report has these with its account of the sample
            yield from sample_notices(sample)
        if fit:
            yield from fit_notices(fit)
            if sample.terms and (inflation := known.so_far(stages.INFLATION)):
                yield from checks.near_copies(fit, inflation)

    def add_json(self, known: Known, output: Json) -> None:
        sample = known.get(stages.SAMPLE)
        output["notices"] += [*sample.table.notes, *(each.text for each in sample_notices(sample))]
        if fit := known.so_far(stages.FIT):
            output["notices"] += [each.text for each in fit_notices(fit)]

"""The rows that were read, filtered out, left out and used."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View, wants_detail
from estimation.report import data_tables
from estimation.report.document import Shown
from estimation.report.flow import flow_figure
from estimation.report.notices import reading_notices, sample_notices


class Account(View):
    title, place, section, needs_predictors = "Sample", "data", "sample", False
    in_paper = True

    def is_printed(self, analysis: Analysis) -> bool:
        return True

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.SAMPLE, stages.LEVEL_COUNTS]

    def blocks(self, known: Known) -> Iterator[Shown]:
        sample = known.get(stages.SAMPLE)
        flow = flow_figure(sample, known.analysis.prepare, known.get(stages.LEVEL_COUNTS).get(sample.main or ""))
        if known.on_screen or flow.stages[1:] or flow.groups:  # one box tells less than the sentence
            yield flow
        if wants_detail(known):
            yield data_tables.account_table(known.get(stages.DATASET).rows_read, sample)
        if not known.on_screen and known.analysis.report_kind == "record":  # the window has these in other places
            yield from (*reading_notices(sample.table), *sample_notices(sample))
            if steps := [f"({number}) {step}." for number, step in enumerate(known.analysis.prepare, 1)]:
                yield f"The data were prepared in these steps: {' '.join(steps)}"

    def add_json(self, known: Known, output: Json) -> None:
        sample, rows_read = known.get(stages.SAMPLE), known.get(stages.DATASET).rows_read
        output |= {
            "rows_read": rows_read,
            "rows_filtered_out": rows_read - sample.rows_offered,
            "rows_used": sample.rows_used,
            "observations": sample.observations,
            "event": sample.event,
            "events": sample.events,
        }

"""The main predictor, crude and adjusted."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.model.spec import main_of
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report.document import Shown
from estimation.report.main_effect import comparisons, main_table, upright_main_table


class MainEffect(View):
    title, place, section, key = "Main predictor", "main", "coefficients", "main"
    in_paper = True

    def is_present(self, analysis: Analysis) -> bool:
        return main_of(analysis.model) is not None

    def has_content(self, known: Known) -> bool:
        """A lone number has nothing that the coefficients do not show."""
        sample = known.so_far(stages.SAMPLE)
        return sample is None or len(sample.variables) > 1 or sample.is_discrete(sample.main or "")

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.MAIN]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.per,)

    def blocks(self, known: Known) -> Iterator[Shown]:
        if self.has_content(known) and (found := known.get(stages.MAIN)):
            yield (main_table if known.on_screen else upright_main_table)(found, known.analysis.per)

    def add_json(self, known: Known, output: Json) -> None:
        found = known.get(stages.MAIN)
        rows = comparisons(found, known.analysis.per) if found else []
        output["main"] = [{"level": each.level, "crude": each.crude, "adjusted": each.adjusted} for each in rows]

"""One test for each term."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import model_tables
from estimation.report.document import Shown


class TermTests(View):
    title, help = "Term tests", "One p-value for each predictor, however many levels it has"
    place, section, key = "estimates", "coefficients", "term_tests"

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.TERM_TESTS]

    def blocks(self, known: Known) -> Iterator[Shown]:
        yield model_tables.term_table(known.get(stages.FIT), known.get(stages.TERM_TESTS))

    def add_json(self, known: Known, output: Json) -> None:
        output["term_tests"] = {":".join(term): test for term, test in known.get(stages.TERM_TESTS).items()}

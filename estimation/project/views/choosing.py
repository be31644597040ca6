"""The candidates, the selection among them, and the AUCs of kept models."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from estimation.analysis.checks.size import needed_size
from estimation.errors import Concern
from estimation.phrases import listed, quoted
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import choosing
from estimation.report.checks import size_check
from estimation.report.document import Shown


class Candidates(View):
    title, help = "Candidates", "Every column that could be a predictor, and what it would add"
    place, section, key, needs_predictors = "compare", "comparison", "candidates", False

    def is_reported(self, analysis: Analysis) -> bool:
        return self.is_printed(analysis)

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.CANDIDATES]

    def blocks(self, known: Known) -> Iterator[Shown]:
        found = known.get(stages.CANDIDATES)
        if names := [quoted(found.fit.sample.title(each.name)) for each in found.each if each.restates]:
            advice = "If it is known only after the outcome, it cannot predict it."
            yield Concern(f"All but restating the outcome: {listed(names)}.", (), advice)
        if found.fit.slopes.size and found.fit.inference.offers("probabilities"):
            yield from size_check(found.fit, needed_size(found.fit)).findings
        yield choosing.candidates_table(found)

    def add_json(self, known: Known, output: Json) -> None:
        output["candidates"] = {each.name: asdict(each) for each in known.get(stages.CANDIDATES).each}


class Selection(View):
    title, help = "Selection", "The terms that were removed, and how often each stays in bootstrap samples"
    place, section = "compare", "comparison"
    in_paper = True

    def is_present(self, analysis: Analysis) -> bool:
        return bool(analysis.model and analysis.model.select and analysis.model.terms)

    def is_printed(self, analysis: Analysis) -> bool:
        return self.is_present(analysis)

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.FIT]

    def later(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.RESAMPLED]

    def blocks(self, known: Known) -> Iterator[Shown]:
        sample = known.get(stages.SAMPLE)
        yield from [choosing.selection_sentence(sample)] * known.on_screen
        yield choosing.selection_table(sample, known.so_far(stages.RESAMPLED))

    def add_json(self, known: Known, output: Json) -> None:
        output["selected"] = [":".join(term) for term in known.get(stages.SAMPLE).terms]
        if known.analysis.judging.bootstrap:
            output["stays"] = {":".join(term): share for term, share in known.get(stages.RESAMPLED).stays.items()}


class Aucs(View):
    title, help = "AUCs", "The kept models’ AUCs against each other, on the rows chosen under Checks"
    place, section, key, feature = "compare", "comparison", "auc_tests", "ranking"
    in_paper = True

    def is_present(self, analysis: Analysis) -> bool:
        return bool(analysis.kept)

    def is_reported(self, analysis: Analysis) -> bool:
        return super().is_reported(analysis) and (self.is_printed(analysis) or analysis.validation is not None)

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.AUC_TESTS]

    def blocks(self, known: Known) -> Iterator[Shown]:
        yield from choosing.auc_tables(known.get(stages.AUC_TESTS), known.analysis.confidence)

    def add_json(self, known: Known, output: Json) -> None:
        found = known.get(stages.AUC_TESTS)
        pairs = [{"models": names, **asdict(gap), "p": p} for names, (gap, p) in found.differences.items()]
        output["auc_tests"] = {"aucs": found.aucs, "differences": pairs, "observations": found.observations}

"""Kept models beside the current one."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.analysis.coefficients import fit_statistics
from estimation.analysis.compare import Compared
from estimation.phrases import capitalised
from estimation.project import stages
from estimation.project.analysis import Analysis, SectionName
from estimation.project.stage import Stage
from estimation.project.views.coefficients import coefficients_json
from estimation.project.views.view import Json, Known, View
from estimation.report import compare_tables
from estimation.report.document import Shown
from estimation.report.event import chance_phrase
from estimation.report.journal_tables import social_table


class Models(View):
    title, place, section, key, needs_predictors = "Models", "compare", "comparison", "comparison", False
    in_paper = True

    def is_reported(self, analysis: Analysis) -> bool:
        has_others = bool(analysis.kept or (analysis.model and analysis.model.impute))
        return has_others or (analysis.table_style == "social" and not analysis.is_proportion)

    def section_in(self, analysis: Analysis) -> SectionName:
        return "coefficients" if analysis.table_style == "social" else self.section

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.COMPARISON]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.per, analysis.table_style)

    def heading(self, known: Known) -> str:
        sample = known.so_far(stages.SAMPLE)
        return capitalised(chance_phrase(sample)) if sample else super().heading(known)

    def blocks(self, known: Known) -> Iterator[Shown]:
        found = known.get(stages.COMPARISON)
        if known.analysis.table_style == "social" and found.models:
            yield social_table(found)
        else:
            yield compare_tables.comparison_table(found, known.analysis.per, known.get(stages.SAMPLE).table)

    def add_json(self, known: Known, output: Json) -> None:
        found = known.get(stages.COMPARISON)
        output["notices"] += found.left_out
        output["comparison"] = {each.name: _entry(each) for each in found.models}


def _entry(model: Compared) -> Json:
    common = model.on_common_rows
    statistics = fit_statistics(common) if common and common.inference.offers("criteria") else None
    return {
        "rows_used": model.coefficients.fit.outline.rows_used,
        "coefficients": coefficients_json(model.coefficients),
        "common_rows": common and common.sample.rows_used,
        "aic": statistics and statistics.aic,
        "bic": statistics and statistics.bic,
        "against": model.against,
        "test": model.test,
    }

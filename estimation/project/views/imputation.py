"""Whether the imputations can be trusted: their values, their chains, and the information that is missing."""

from collections.abc import Iterator, Sequence
from typing import Any

from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report.document import Shown
from estimation.report.figures import ChainsFigure, ImputedFigure
from estimation.report.missing import imputed_sentence, information_table

_COLUMNS_IN_REPORTS = 6


class Imputation(View):
    title, place, section = "Imputation", "checks", "checks"

    def is_present(self, analysis: Analysis) -> bool:
        return bool(analysis.model and analysis.model.impute)

    def is_printed(self, analysis: Analysis) -> bool:
        return self.is_present(analysis)

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.IMPUTED, stages.FIT]

    def reads(self, analysis: Analysis) -> tuple[object, ...]:
        return (analysis.imputed_shown,)

    def blocks(self, known: Known) -> Iterator[Shown]:
        fit, found = known.get(stages.FIT), known.get(stages.IMPUTED)
        if not found:
            yield "No predictor has a missing value, so nothing was imputed."
            return
        names = sorted(
            found, key=lambda name: (name != known.analysis.imputed_shown, found[name].is_settled, -found[name].gaps)
        )
        for name in names[: 1 if known.on_screen else _COLUMNS_IN_REPORTS]:
            column, title = found[name], fit.sample.title(name)
            yield imputed_sentence(fit.sample, column)
            yield ImputedFigure(f"Seen and imputed values of {title}", "", column, title)
            if column.trace.shape[1] > 1:
                yield ChainsFigure(
                    f"The chains of {title}",
                    "The imputed values at each iteration, in the first chains.",
                    column,
                    title,
                )
        yield information_table(fit)

    def add_json(self, known: Known, output: Json) -> None:
        fit = known.so_far(stages.FIT)
        if fit is None or fit.pooling is None or (found := fit.sample.imputations) is None:
            return
        gaps = {name: len(each) for name, each in found.gaps.items()}
        output["imputation"] = {
            "times": found.times,
            "sweeps": found.sweeps,
            "unsettled": found.unsettled,
            "gaps": gaps,
        }
        measures = {
            "df": fit.pooling.freedom_of(fit.to_raw),
            "missing_information": fit.pooling.missing_information(fit.to_raw),
            "monte_carlo_error": fit.pooling.monte_carlo_errors(fit.to_raw),
        }
        output["imputation"] |= {key: dict(zip(fit.names, values, strict=True)) for key, values in measures.items()}

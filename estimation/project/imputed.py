"""The imputations that a saved project must hold, so that no later release can change its numbers."""

from contextlib import suppress
from dataclasses import replace

from estimation.analysis.subgroups import subgroup_model
from estimation.data.donors import Donors
from estimation.data.table import Table
from estimation.errors import InputError
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Model
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Results


def donors_of(analysis: Analysis, results: Results) -> dict[str, Donors]:
    found: dict[str, Donors] = {}

    def keep(table: Table | InputError, model: Model | None, subgroup: str | None = None) -> None:
        with suppress(InputError):  # unfinished work is saved as it stands
            if model and model.impute and isinstance(table, Table):
                model = model if subgroup is None else subgroup_model(table, model, subgroup)
                table = replace(table, held_out=results.get(stages.FITTED_TABLE, analysis).held_out)
                if imputations := select_sample(table, model, seed=analysis.seed).imputations:
                    found[imputations.key] = imputations.donors

    if any(each and each.impute for each in (analysis.model, *(kept.model for kept in analysis.kept))):
        with suppress(InputError):
            table, own = results.get(stages.FITTED_TABLE, analysis), results.get(stages.OWN_ROWS, analysis)
            for subgroup in (None, *analysis.subgroups):
                keep(table, analysis.model, subgroup)
            for each in analysis.kept:
                keep(own[each.name][0] if each.name in own else table, each.model)
    return found

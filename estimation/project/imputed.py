"""The imputations that a saved project must hold, so that no later release can change its numbers."""

from contextlib import suppress

from estimation.data.donors import Donors
from estimation.errors import InputError
from estimation.model.sample.selection import select_sample
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Results


def donors_of(analysis: Analysis, results: Results) -> dict[str, Donors]:
    found: dict[str, Donors] = {}
    for model in (analysis.model, *(each.model for each in analysis.kept)):
        with suppress(InputError):  # unfinished work is saved as it stands
            if model and model.impute:
                sample = select_sample(results.get(stages.TABLE, analysis), model, seed=analysis.seed)
                found |= {sample.imputations.key: sample.imputations.donors} if sample.imputations else {}
    return found

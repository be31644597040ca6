"""What each result is computed from."""

from pathlib import Path

from estimation.analysis.coefficients import infer_coefficients, wald_coefficients
from estimation.analysis.compare import compare_models, crude_and_adjusted
from estimation.analysis.crosscheck import cross_check
from estimation.analysis.describe import describe_columns, describe_sample, summarise_columns
from estimation.analysis.draws import draw_coefficients
from estimation.analysis.predictions import predict, prediction_profiles
from estimation.analysis.profile import profile_curve
from estimation.analysis.proportion import estimate_proportion, likelihood_curve
from estimation.analysis.span import true_coefficients
from estimation.analysis.surface import SurfaceChoice, likelihood_surface
from estimation.analysis.term_tests import null_test, term_tests
from estimation.data.prepare import prepare
from estimation.data.simulate import Dataset, simulate
from estimation.data.sorting import row_order
from estimation.data.table import Table
from estimation.errors import InputError
from estimation.model.fit import fit_model
from estimation.model.sample import Sample, select_sample
from estimation.model.spec import Model
from estimation.project.analysis import Analysis, DataSource
from estimation.project.stage import Stage


def load(source: DataSource) -> Dataset:
    if source.simulate:
        return simulate(source.simulate)
    from estimation.data.reading.files import read_file, read_pasted  # the readers' libraries load slowly

    return Dataset(read_file(Path(source.path), source) if source.path else read_pasted(source.pasted or "", source))


def _select(table: Table, model: Model | None) -> Sample:
    if model is None:
        raise InputError("Choose an outcome: a column with two values, such as yes and no.")
    return select_sample(table, model)


def wants_profile(analysis: Analysis) -> bool:
    return "profile_intervals" in analysis.compute


def _confidence(analysis: Analysis) -> tuple[float]:
    return (analysis.confidence,)


DATASET = Stage("read", load, reads=lambda a: (a.data,))
TABLE = Stage("read", lambda dataset, steps: prepare(dataset.table, steps), (DATASET,), lambda a: (a.prepare,))
COLUMNS = Stage("columns", describe_columns, (TABLE,))
SUMMARIES = Stage("columns", summarise_columns, (TABLE,))
ROW_ORDER = Stage("columns", row_order, (TABLE,), lambda a: (a.sort,))
SAMPLE = Stage("fit", _select, (TABLE,), lambda a: (a.model,))
TABLE_ONE = Stage("table_one", describe_sample, (SAMPLE,))
FIT = Stage("fit", fit_model, (SAMPLE,))
TRUTH = Stage("truth", true_coefficients, (DATASET, FIT))
CROSS_CHECK = Stage("cross_check", cross_check, (SAMPLE,))

PROPORTION = Stage("fit", estimate_proportion, (SAMPLE,), _confidence)
PROPORTION_CURVE = Stage("surface", likelihood_curve, (PROPORTION,))

WALD = Stage("fit", wald_coefficients, (FIT,), _confidence)
COEFFICIENTS = Stage(
    "profile_intervals", infer_coefficients, (FIT,), lambda a: (a.confidence, wants_profile(a)), slow=True
)
NULL_TEST = Stage("null_test", null_test, (FIT,), slow=True)
TERM_TESTS = Stage("term_tests", term_tests, (FIT,))
COMPARISON = Stage("compare", compare_models, (FIT,), lambda a: (a.kept, a.confidence, wants_profile(a)))
CRUDE = Stage("compare", crude_and_adjusted, (COEFFICIENTS,))

SURFACE = Stage(
    "surface", likelihood_surface, (FIT,), lambda a: (a.surface or SurfaceChoice(), a.confidence), slow=True
)
PROFILE_CURVE = Stage("surface", profile_curve, (FIT,), lambda a: (a.profile_of, a.confidence), slow=True)

DRAWS = Stage("scenarios", draw_coefficients, (FIT,), lambda a: (a.draws, a.seed))
PREDICTIONS = Stage("scenarios", predict, (DRAWS,), lambda a: (a.scenarios or ({},), a.confidence), instant=True)
PREDICTION_PROFILES = Stage("profile_intervals", prediction_profiles, (PREDICTIONS,), slow=True)

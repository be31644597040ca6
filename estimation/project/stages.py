"""What each result is computed from."""

from msgspec.structs import replace

from estimation.analysis.averaged_curves import averaged_curves
from estimation.analysis.between_groups import group_effects, spread_interval
from estimation.analysis.candidates import list_candidates
from estimation.analysis.caution import cautions
from estimation.analysis.checks.accuracy import assess_accuracy
from estimation.analysis.checks.collinearity import variance_inflation
from estimation.analysis.checks.effective_clusters import too_few_units
from estimation.analysis.checks.imputed import imputed_columns
from estimation.analysis.checks.influence import find_influence
from estimation.analysis.checks.linearity import check_linearity
from estimation.analysis.coefficients import infer_coefficients, wald_coefficients
from estimation.analysis.compare import compare_models, crude_and_adjusted
from estimation.analysis.contrasts import against_the_first, chosen_contrast
from estimation.analysis.crosscheck import cross_check
from estimation.analysis.curves import effect_curves, rugs
from estimation.analysis.describe import describe_columns, summarise_columns
from estimation.analysis.draws import draw_coefficients
from estimation.analysis.effects import average_effects
from estimation.analysis.groups import compare_groups
from estimation.analysis.handover.equation import equation_of
from estimation.analysis.handover.points import drivers, points_score
from estimation.analysis.likelihood.span import true_chance, true_coefficients
from estimation.analysis.main_effect import main_effect
from estimation.analysis.matched_sets import describe_sets
from estimation.analysis.method.ground import model_ground, proportion_ground
from estimation.analysis.missing import complete_against_incomplete, missing_costs, missing_patterns
from estimation.analysis.observed import level_tallies, observed_shares
from estimation.analysis.odds_contrast import ratio_curves
from estimation.analysis.predictions import predict, prediction_profiles
from estimation.analysis.profile_curve import profile_curve
from estimation.analysis.proportion import estimate_proportion, likelihood_curve, overall_proportion
from estimation.analysis.study.coverage import exact_coverage
from estimation.analysis.study.power import power_curve
from estimation.analysis.study.run import Study, run_study
from estimation.analysis.study.world import World
from estimation.analysis.subgroups import subgroup_effects
from estimation.analysis.surface import SurfaceChoice, likelihood_surface, profile_axis
from estimation.analysis.table_one import describe_sample
from estimation.analysis.term_tests import leading_test, null_test, term_tests
from estimation.analysis.validation.auc_tests import compare_aucs
from estimation.analysis.validation.bootstrap import USUAL_SAMPLES, corrected, resample
from estimation.analysis.validation.cross import cross_validate
from estimation.analysis.validation.judgement import recalibrated
from estimation.analysis.validation.new_rows import NewRows, judge_on
from estimation.data.sorting import row_order
from estimation.data.table import Table
from estimation.errors import InputError
from estimation.model.fit import fit_model
from estimation.model.sample.hold_out import unit_columns, with_hold_out
from estimation.model.sample.sample import Sample
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Model, expand_terms
from estimation.model.stepwise import selected
from estimation.project import other_file, sources
from estimation.project.analysis import PROFILES, Analysis
from estimation.project.kept import filters_of, own_rows
from estimation.project.project import Project
from estimation.project.stage import Results, Stage


def _select(table: Table, model: Model | None, seed: int) -> Sample:
    if model is None:
        raise InputError("Choose an outcome: a column with two values, such as yes and no.")
    return selected(select_sample(table, model, seed=seed))


def supply(results: Results, project: Project) -> None:
    """A project's data are never read from their files again."""
    results.put(SOURCE, project.analysis, project.source)
    if project.other:
        results.put(OTHER, project.analysis, project.other)


def _hold_out(analysis: Analysis) -> tuple[object, ...]:
    rule, model = analysis.judging.hold_out, analysis.model
    return rule, unit_columns(model), bool(model and model.weights), analysis.seed


def wants_profile(analysis: Analysis) -> bool:
    return PROFILES in analysis.compute


def _confidence(analysis: Analysis) -> tuple[float]:
    return (analysis.confidence,)


SOURCE = Stage("read", sources.load, reads=lambda a: (a.data,))
PREPARED = Stage("read", sources.prepared, (SOURCE,), lambda a: (a.prepare,))
ORIGIN = Stage("read", sources.origin, (PREPARED,), lambda a: (a.like,))
DATASET = Stage("read", sources.analysed, (PREPARED, ORIGIN), lambda a: (a.like,))
TABLE = Stage("read", lambda dataset: dataset.table, (DATASET,), instant=True)
COLUMNS = Stage("columns", describe_columns, (TABLE,))
SUMMARIES = Stage("columns", summarise_columns, (TABLE,))
ROW_ORDER = Stage("columns", row_order, (TABLE,), lambda a: (a.sort,))
FITTED_TABLE = Stage("fit", with_hold_out, (TABLE,), _hold_out, instead=lambda a: None if a.judging.hold_out else TABLE)
SAMPLE = Stage("fit", _select, (FITTED_TABLE,), lambda a: (a.model, a.seed if a.model and a.model.impute else 1))
COSTS = Stage("missing", missing_costs, (TABLE,), lambda a: (a.model,))
PATTERNS = Stage("missing", missing_patterns, (TABLE, COSTS))
LEFT_OUT = Stage("missing", complete_against_incomplete, (SAMPLE,))
IMPUTED = Stage("imputation", imputed_columns, (SAMPLE,))
TABLE_ONE = Stage("table_one", describe_sample, (SAMPLE,), lambda a: (a.table_one,))
FIT = Stage("fit", fit_model, (SAMPLE,))
TRUTH = Stage("truth", true_coefficients, (DATASET, FIT))
TRUE_CHANCE = Stage("truth", true_chance, (DATASET, SAMPLE))
CROSS_CHECK = Stage("cross_check", cross_check, (SAMPLE,))

PROPORTION = Stage("fit", estimate_proportion, (SAMPLE,), _confidence)
OVERALL = Stage("fit", overall_proportion, (SAMPLE,), _confidence)
PROPORTION_CURVE = Stage("surface", likelihood_curve, (PROPORTION,))

WALD = Stage("fit", wald_coefficients, (FIT,), _confidence)
COEFFICIENTS = Stage(
    "profile_intervals",
    infer_coefficients,
    (FIT,),
    lambda a: (a.confidence, wants_profile(a)),
    slow=True,
    stands_in_early=False,
)
NULL_TEST = Stage("null_test", null_test, (FIT,), slow=True)
LEADING_TEST = Stage("term_tests", leading_test, (FIT,))
LEVEL_COUNTS = Stage("counts", level_tallies, (SAMPLE,))
MATCHED_SETS = Stage("fit", describe_sets, (SAMPLE,))
SPREAD_INTERVAL = Stage("random_intercept", spread_interval, (FIT,), _confidence, slow=True)
GROUP_EFFECTS = Stage("random_intercept", group_effects, (FIT,), _confidence)
CAUTIONS = Stage("term_tests", cautions, (FIT,))
TERM_TESTS = Stage("term_tests", term_tests, (FIT,))
OWN_ROWS = Stage("compare", own_rows, (SOURCE,), lambda a: (a.prepare, () if a.like else a.kept))
COMPARISON = Stage(
    "compare",
    compare_models,
    (FIT, OWN_ROWS),
    lambda a: (a.kept, filters_of(a.prepare), a.confidence, wants_profile(a)),
)
MAIN = Stage("main", main_effect, (FIT, COEFFICIENTS))
GROUPS = Stage("groups", compare_groups, (SAMPLE,), lambda a: (a.groups, a.confidence))
SUBGROUPS = Stage("subgroups", subgroup_effects, (FIT,), lambda a: (a.subgroups, a.confidence, wants_profile(a)))
CRUDE = Stage("compare", crude_and_adjusted, (FIT, COEFFICIENTS))

SURFACE = Stage(
    "surface", likelihood_surface, (FIT,), lambda a: (a.surface or SurfaceChoice(), a.confidence), slow=True
)
PROFILE_CURVE = Stage(
    "surface",
    lambda fit, name, confidence: profile_curve(fit, profile_axis(fit, name) or "", confidence),
    (FIT,),
    lambda a: (a.profile_of, a.confidence),
    slow=True,
)

ACCURACY = Stage("diagnostics", assess_accuracy, (FIT,))
OTHER = Stage("validation", sources.load_other, reads=lambda a: (a.judging.source,))
_HELD_OUT = Stage("validation", lambda table: NewRows.among(table, table.held_out(table)), (FITTED_TABLE,))
_NO_ROWS = Stage("validation", lambda: None, instant=True)
NEW_ROWS: Stage[NewRows | None] = Stage(
    "validation",
    other_file.rows_of_file,
    (SOURCE, OTHER),
    lambda a: (a.prepare, replace(a.judging, recalibrate=False)),
    instead=lambda a: None if a.judging.path else _HELD_OUT if a.judging.hold_out else _NO_ROWS,
)
RESAMPLED = Stage("validation", resample, (FIT,), lambda a: (a.judging.bootstrap or USUAL_SAMPLES, a.seed), slow=True)
_CORRECTED = Stage("validation", corrected, (ACCURACY, RESAMPLED), slow=True)
_ON_NEW_ROWS = Stage("validation", judge_on, (ACCURACY, NEW_ROWS))
VALIDATION = Stage(
    "diagnostics",
    cross_validate,
    (ACCURACY,),
    lambda a: (a.seed,),
    slow=True,
    instead=lambda a: _CORRECTED if a.judging.bootstrap else _ON_NEW_ROWS if a.validation else None,
)
AUC_TESTS = Stage("compare", compare_aucs, (FIT, COMPARISON, NEW_ROWS), _confidence)
CANDIDATES = Stage("candidates", list_candidates, (FIT, COLUMNS))
PREDICTOR = Stage(
    "scenarios", recalibrated, (VALIDATION,), instant=True, instead=lambda a: None if a.judging.recalibrate else FIT
)
EQUATION = Stage("equation", equation_of, (PREDICTOR,))
POINTS = Stage("equation", lambda equation: points_score(equation.fit), (EQUATION,))
DRIVERS = Stage("equation", lambda equation: drivers(equation.fit), (EQUATION,))
DRAWS = Stage("scenarios", draw_coefficients, (PREDICTOR,), lambda a: (a.draws, a.seed))
PREDICTIONS = Stage(
    "scenarios", predict, (DRAWS,), lambda a: (a.scenarios or ({},), a.confidence), instant=True, draws_again=True
)
CONTRASTS = Stage("differences", against_the_first, (PREDICTIONS,))
CONTRAST = Stage(
    "differences",
    chosen_contrast,
    (PREDICTIONS,),
    lambda a: (a.scenario_place, a.contrast),
    instant=True,
    draws_again=True,
)
PREDICTION_PROFILES = Stage(
    "profile_intervals", prediction_profiles, (FIT, PREDICTIONS), lambda a: (wants_profile(a),), slow=True
)

GROUND = Stage("method", model_ground, (FIT, PREDICTIONS), lambda a: (a.scenario_place, a.surface or SurfaceChoice()))
PROPORTION_GROUND = Stage("method", proportion_ground, (PROPORTION,))

EFFECTS = Stage("effects", average_effects, (FIT,), _confidence)
OBSERVED = Stage("effects", observed_shares, (SAMPLE,))
RUGS = Stage("effects", rugs, (FIT,))
CURVES_ON_SCREEN, CURVES_IN_REPORTS = 6, 12
SOME_CURVES = Stage(
    "effects",
    effect_curves,
    (PREDICTIONS, RUGS),
    lambda a: (a.scenario_place, a.split_by, a.first_curve, CURVES_ON_SCREEN),
    instant=True,
)
FIRST_CURVES = Stage(
    "effects", effect_curves, (PREDICTIONS, RUGS), lambda a: (a.scenario_place, a.split_by, 0, CURVES_IN_REPORTS)
)

SOME_AVERAGED = Stage(
    "effects", averaged_curves, (FIT,), lambda a: (a.confidence, a.first_curve, CURVES_ON_SCREEN), slow=True
)
FIRST_AVERAGED = Stage(
    "effects",
    averaged_curves,
    (FIT,),
    lambda a: (a.confidence, 0, CURVES_IN_REPORTS),
    instead=lambda a: (
        SOME_AVERAGED if a.model and not a.first_curve and len(expand_terms(a.model)) <= CURVES_ON_SCREEN else None
    ),
)
RATIO_CURVES = Stage(
    "effects", ratio_curves, (PREDICTIONS,), lambda a: (a.scenario_place, a.ratio_against), instant=True
)

LINEARITY = Stage("diagnostics", check_linearity, (FIT,), slow=True)
INFLUENCE = Stage("diagnostics", find_influence, (FIT,))
FEW_UNITS = Stage("diagnostics", too_few_units, (FIT,))
INFLATION = Stage("diagnostics", variance_inflation, (FIT,))


def study_of(analysis: Analysis) -> Study:
    return analysis.study or Study()


def _run_choices(analysis: Analysis) -> Study:
    """The study's choices less those that change only what is shown."""
    return replace(study_of(analysis), focus=None, power=Study().power)


BASE_WORLD = Stage("study", sources.world, (DATASET, ORIGIN), lambda a: (a.data.simulate, a.prepare, a.model))
WORLD = Stage("study", World.changed, (BASE_WORLD,), lambda a: (study_of(a).truth,))
STUDY_ROWS = Stage("study", lambda sample, rows: rows or sample.observations, (SAMPLE,), lambda a: (study_of(a).rows,))
STUDY = Stage(
    "study",
    run_study,
    (WORLD, STUDY_ROWS),
    lambda a: (_run_choices(a), (*a.scenarios, {})[a.scenario_place], a.confidence),
    slow=True,
)
POWER = Stage(
    "power",
    power_curve,
    (WORLD,),
    lambda a: (replace(study_of(a), rows=None, with_firth=False), a.confidence),
    slow=True,
)
EXACT_COVERAGE = Stage("study", exact_coverage, (STUDY_ROWS,), _confidence)

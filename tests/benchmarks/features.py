"""LogitLab's own time for every feature, at three sizes and on awkward data. No peer: this finds the slow spots."""

import numpy as np
import pandas as pd
from workloads import full_model, make_frame, results_for, separated

from estimation.analysis.compare import KeptFilter, KeptModel
from estimation.analysis.groups import GroupsChoice
from estimation.analysis.table_one import TableOneChoice
from estimation.data.preparing.steps import Condition, Filter
from estimation.model.edits import set_shape
from estimation.model.spec import Shaped
from estimation.project import stages

FEATURES = {
    "columns": stages.COLUMNS,
    "fit": stages.FIT,
    "draws": stages.DRAWS,
    "surface": stages.SURFACE,
    "profiles": stages.COEFFICIENTS,
    "term tests": stages.TERM_TESTS,
    "effects": stages.EFFECTS,
    "AUC": stages.ACCURACY,
    "cross-validation": stages.VALIDATION,
    "influence": stages.INFLUENCE,
    "linearity": stages.LINEARITY,
    "Table 1": stages.TABLE_ONE,
}
QUESTIONS = {
    "fit": stages.FIT,
    "main predictor": stages.MAIN,
    "groups, split, every pair": stages.GROUPS,
    "three subgroups": stages.SUBGROUPS,
    "Table 1 with tests": stages.TABLE_ONE,
    "two kept filters": stages.COMPARISON,
    "averaged curves": stages.SOME_AVERAGED,
    "odds ratio curve": stages.RATIO_CURVES,
}


def shapes(rows):
    """Each shape's name, data and terms; None for every column."""
    plain = make_frame(rows, 10, seed=2)
    yield "plain", plain, None
    yield "sorted", plain.sort_values(["y", "x0"], ignore_index=True), None
    yield "rare events", make_frame(rows, 10, seed=3, intercept=max(-7, np.log(30 / rows))), None
    yield "correlated 0.99", make_frame(rows, 10, seed=4, correlation=0.99), None
    sizes = np.random.default_rng(5).zipf(1.6, rows).clip(1, min(rows // 20, 60)) - 1
    yield "rare levels", plain.iloc[:, :6].assign(g=pd.Categorical([f"L{size:02}" for size in sizes])), None
    pairs = (("f0", "f1"), ("x0", "f0"), ("x1", "f1"), ("x0", "x1"), ("x2", "x3"))
    yield "interactions", make_frame(rows, 4, (3, 5), seed=6), pairs
    yield "only factors", make_frame(rows, 0, (2, 4, 10), seed=7), None
    yield "separated", separated(plain), None


def time_stages(features, analysis, results):
    for stage in features.values():
        known = set(results.latest)
        results.get(stage, analysis)
        yield sum(result.seconds for each, result in results.latest.items() if each not in known)


def time_features(frame, terms):
    model = full_model(frame) if terms is None else full_model(frame, terms=terms)
    return time_stages(FEATURES, *results_for(frame, model=model, compute=("profile_intervals",)))


def time_questions(rows):
    frame = make_frame(rows, 6, (2, 3, 4, 5), seed=8)
    model = set_shape(full_model(frame, exposure="f0"), Shaped("x0", "spline"))
    filters = (Filter((Condition("x1", test, (0,)),)) for test in "<>")
    choices = {
        "groups": GroupsChoice("f3", "f0", pairs=True),
        "subgroups": ("f1", "f2", "f3"),
        "table_one": TableOneChoice(medians=("x1",), tests=True),
        "kept": tuple(KeptModel(str(each), model, (KeptFilter(each),)) for each in filters),
    }
    return time_stages(QUESTIONS, *results_for(frame, model=model, **choices))


def print_table(features, lines):
    print("| Milliseconds |", " | ".join(features), "|\n" + "|---" * (len(features) + 1) + "|")
    for name, times in lines:
        print(f"| {name} |", " | ".join(f"{1000 * seconds:,.0f}" for seconds in times), "|", flush=True)
    print()


def main(sizes=(200, 20_000, 1_000_000)):
    list(time_features(separated(make_frame(300, 3)), None))  # loads the libraries
    list(time_questions(300))
    print_table(QUESTIONS, ((f"{rows:,}", time_questions(rows)) for rows in sizes))
    cases = ((f"{rows:,} {name}", frame, terms) for rows in sizes for name, frame, terms in shapes(rows))
    print_table(FEATURES, ((name, time_features(frame, terms)) for name, frame, terms in cases))

"""Surveys, matched sets and a random intercept, beside R."""

import tempfile
from pathlib import Path

import numpy as np
from inference import in_r
from numpy.testing import assert_allclose
from workloads import full_model, make_frame, report, time_stages

from estimation.model.spec import Survey
from estimation.project import stages


def surveyed(rows):
    rng = np.random.default_rng(2)
    clusters = rng.integers(400, size=rows) + 0.0
    frame = make_frame(rows, 10)
    model = full_model(frame, survey=Survey("w", "stratum", "cluster"))
    return frame.assign(w=rng.lognormal(size=rows), stratum=clusters // 8, cluster=clusters), model


def matched(rows):
    frame, rng = make_frame(rows, 10), np.random.default_rng(2)
    keys = frame.iloc[:, 1:].to_numpy() @ rng.normal(0, 0.3, 10) + rng.gumbel(size=rows)
    is_case = keys == keys.reshape(-1, 5).max(axis=1).repeat(5)
    return frame.assign(y=1.0 * is_case, g=np.arange(rows) // 5 + 0.0), full_model(frame, matched="g")


def grouped(rows):
    frame, rng = make_frame(rows, 8), np.random.default_rng(2)
    groups = rng.integers(rows // 50, size=rows)
    log_odds = -0.5 + frame.iloc[:, 1:].to_numpy() @ rng.normal(0, 0.3, 8) + rng.normal(0, 0.8, rows // 50)[groups]
    return frame.assign(y=1.0 * (rng.logistic(size=rows) < log_odds), g=groups + 0.0), full_model(
        frame, random_intercept="g"
    )


SURVEY = "svydesign(~cluster, strata = ~stratum, weights = ~w, data = d)"
MIXED = "(update(f, ~ . + (1 | g)), d, family = binomial)"
WORK = [
    (
        "Survey: 200,000 × 10, 400 clusters",
        surveyed,
        200_000,
        {"survey": f"SE(svyglm(f, {SURVEY}, family = quasibinomial))"},
    ),
    (
        "40,000 matched sets of five × 10",
        matched,
        200_000,
        {"survival": "sqrt(diag(vcov(clogit(update(f, ~ . + strata(g)), d))))"},
    ),
    (
        "Random intercept: 50,000 × 8, 1,000 groups",
        grouped,
        50_000,
        {"glmmTMB": f"sqrt(diag(vcov(glmmTMB{MIXED})$cond))"},
    ),
]


def main():
    for title, make, rows, peers in WORK:
        frame, model = make(rows)
        ours, found = time_stages(frame, [stages.WALD], model=model)
        with tempfile.TemporaryDirectory() as folder:
            frame.to_csv(path := Path(folder, "data.csv"), index=False)
            theirs = {package: in_r(path, package, code, model.terms) for package, code in peers.items()}
        theirs = {package: each for package, each in theirs.items() if each is not None}
        for each in theirs.values():
            assert_allclose(found.errors[: len(each) - 1], each[1:], rtol=1e-2 if model.random_intercept else 1e-4)
        fastest = min(theirs, key=lambda package: theirs[package][0], default=None)
        report(title, ours, f"R, {fastest}" if fastest else "R: skipped", theirs[fastest][0] if fastest else None)
        frame, model = make(1_000_000)
        report("The same at a million rows", time_stages(frame, [stages.WALD], model=model)[0])

"""Each kind of inference on 20,000 × 10, beside its peer in R or Python."""

import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose
from scipy.special import expit
from workloads import (
    RUNS,
    Timing,
    best_peer_time,
    best_time,
    full_model,
    is_installed,
    make_frame,
    report,
    separated,
    time_stages,
)

from estimation.analysis.compare import KeptModel
from estimation.analysis.study.run import Study
from estimation.data.simulate import Predictor, Simulation
from estimation.model.spec import Cluster, Model, Shaped
from estimation.project import stages
from estimation.project.analysis import Analysis, DataSource
from estimation.project.stage import Results

NAMES = [f"x{place}" for place in range(10)]
FIT = [stages.FIT]


def in_r(path, package, expression, terms=NAMES):
    """The best time of the expression, with the data in `d` and their fit in `m`, and its numbers."""
    code = f"""suppressMessages(library({package})); d <- read.csv("{path.as_posix()}"); f <- y ~ {" + ".join(terms)}
        m <- glm(f, binomial, d); times <- c()
        while (length(times) < {RUNS} && sum(times) < 4)
            times <- c(times, system.time(r <- suppressMessages({expression}))[[3]])
        cat(pmax(times, 0.001), "|", format(r, digits = 12))"""
    ended = shutil.which("Rscript") and subprocess.run(["Rscript", "-e", code], capture_output=True, text=True)
    if not ended or ended.returncode:
        return None
    times, numbers = (list(map(float, part.split())) for part in ended.stdout.split("|"))
    return [Timing(times), *numbers]


def beside_r(frame):
    plain, profile = frame[["y", *NAMES]], {"compute": ("profile_intervals",)}
    spline = Model("y", terms=(Shaped("x0", "spline", 4), *NAMES[1:]))

    def errors(found):
        return found.fit.standard_errors

    cases = [
        (
            "Profile intervals",
            [stages.COEFFICIENTS],
            FIT,
            profile,
            lambda found: found.profile.T,
            "stats",
            "confint(m)",
        ),
        (
            "Firth with profile intervals",
            [stages.COEFFICIENTS],
            [],
            {"model": full_model(plain, method="firth")},
            lambda found: found.profile[:, 0],
            "logistf",
            "logistf(f, d)$ci.lower",
        ),
        (
            "Term tests",
            [stages.TERM_TESTS],
            FIT,
            {},
            lambda found: [each.chi2 for each in found.values()],
            "car",
            "Anova(m)[[1]]",
        ),
        (
            "Average effects",
            [stages.EFFECTS],
            FIT,
            {},
            lambda found: [each.se for each in found.slopes.values()],
            "marginaleffects",
            "avg_slopes(m)$std.error",
        ),
        (
            "Fit with weights",
            [stages.WALD],
            [],
            {"model": full_model(plain, weights="n")},
            errors,
            "stats",
            "sqrt(diag(vcov(glm(f, binomial, d, weights = n))))",
        ),
        (
            "Fit with a spline",
            FIT,
            [],
            {"model": spline},
            lambda fit: [fit.log_likelihood],
            "splines",
            "logLik(glm(update(f, ~ . - x0 + ns(x0, 4)), binomial, d))",
        ),
        (
            "Fit with robust errors",
            [stages.WALD],
            [],
            {"model": full_model(plain, covariance="robust")},
            errors,
            "sandwich",
            'sqrt(diag(vcovCL(glm(f, binomial, d), type = "HC0")))',
        ),
        (
            "Fit with 500 clusters",
            [stages.WALD],
            [],
            {"model": full_model(plain, covariance=Cluster("many"))},
            errors,
            "sandwich",
            'sqrt(diag(vcovCL(glm(f, binomial, d), cluster = d$many, type = "HC0")))',
        ),
        (
            "Fit with 12 clusters (jackknife)",
            [stages.WALD],
            [],
            {"model": full_model(plain, covariance=Cluster("few"))},
            errors,
            "sandwich",
            "sqrt(diag(vcovJK(glm(f, binomial, d), cluster = d$few)))",
        ),
        (
            "Crude and adjusted odds ratios",
            [stages.CRUDE],
            FIT,
            {},
            lambda found: [each.fit.estimates[1] for each in found.crude],
            "stats",
            'sapply(all.vars(f)[-1], function(x) coef(glm(reformulate(x, "y"), binomial, d))[[2]])',
        ),
        (
            "Fit with trials",
            [stages.WALD],
            [],
            {"model": full_model(plain, trials="n")},
            errors,
            "stats",
            "sqrt(diag(vcov(glm(update(f, cbind(y, n - y) ~ .), binomial, d))))",
        ),
        (
            "Comparing two models",
            [stages.COMPARISON],
            FIT,
            {"kept": (KeptModel("half", Model("y", terms=tuple(NAMES[:5]))),)},
            lambda found: [found.models[1].test.chi2],
            "stats",
            'anova(glm(reformulate(paste0("x", 0:4), "y"), binomial, d), glm(f, binomial, d))$Deviance[2]',
        ),
        (
            "AUC with its interval",
            [stages.ACCURACY],
            FIT,
            {},
            lambda found: found.auc_interval(0.95),
            "pROC",
            "ci.auc(d$y, fitted(m), quiet = TRUE)[c(1, 3)]",
        ),
    ]
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "data.csv"), index=False)
        for work, wanted, known, choices, figures, package, expression in cases:
            seconds, found = time_stages(frame, wanted, known, **{"model": full_model(plain), **choices})
            if (theirs := in_r(path, package, expression)) is None:
                report(work, seconds, f"R with {package} is not installed; skipped")
                continue
            assert_allclose(np.ravel(figures(found)), theirs[1:], rtol=2e-3, atol=1e-5, err_msg=work)
            report(work, seconds, f"R, {package}", theirs[0])


def beside_firthmodels(frame):
    work = "Firth with profile intervals"
    if is_installed("firthmodels", work):
        from firthmodels import FirthLogisticRegression, detect_separation

        matrix, y = frame[NAMES].to_numpy(), frame["y"].to_numpy()

        def theirs():
            return FirthLogisticRegression().fit(matrix, y).lrt().conf_int(method="pl")

        plain = frame[["y", *NAMES]]
        seconds, found = time_stages(plain, [stages.COEFFICIENTS], model=full_model(plain, method="firth"))
        their_seconds, ends = best_peer_time(theirs)
        assert_allclose(np.roll(ends, 1, axis=0), found.profile, atol=1e-4)
        report(f"{work} and tests", seconds, "firthmodels", their_seconds)

        flagged = separated(plain)
        seconds, fit = time_stages(flagged, FIT)
        their_seconds, verdict = best_time(lambda: detect_separation(flagged.iloc[:, 1:].to_numpy(), y))
        assert fit.separation and verdict.separation
        report("Deciding separation, then fitting", seconds, "firthmodels, deciding alone", their_seconds)


def study_beside_statsmodels():
    work, count = "Study of 2,000 samples of 100 rows", 2000
    if not is_installed("statsmodels", work):
        return
    from statsmodels.discrete.discrete_model import Logit

    def theirs():
        rng, covered = np.random.default_rng(1), 0
        for _ in range(count):
            matrix = np.column_stack([np.ones(100), rng.normal(size=(100, 2))])
            y = rng.random(100) < expit(matrix @ [0, 0.5, 1])
            fit = Logit(y, matrix, check_rank=False, hasconst=True).fit(disp=0)
            covered += abs(fit.params[1] - 0.5) < 1.96 * fit.bse[1]
        return covered / count

    simulation = Simulation(predictors=(Predictor("x1", coefficient=0.5), Predictor("x2", coefficient=1)))
    analysis = Analysis(DataSource(simulate=simulation), Model("y", terms=("x1", "x2")), study=Study(count))
    seconds, result = best_time(lambda: Results().get(stages.STUDY, analysis))
    with warnings.catch_warnings(action="ignore"):
        their_seconds, coverage = best_peer_time(theirs)
    assert abs(result.performances["x1"]["auto"].coverage.value - coverage) < 0.025
    report(work, seconds, "a loop over statsmodels", their_seconds)


def main():
    rows = np.arange(20_000)
    frame = make_frame(20_000, 10).assign(n=rows % 4 + 1.0, many=rows % 500 + 0.0, few=rows % 12 + 0.0)
    beside_r(frame)
    beside_firthmodels(frame)
    study_beside_statsmodels()

"""From a loaded table to standard errors, beside glum, scikit-learn and statsmodels."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
from workloads import (
    in_turns,
    is_installed,
    make_frame,
    on_threads,
    report,
    results_for,
    separated,
    stage_work,
    time_stages,
    timed,
)

from estimation.parallel import THREADS
from estimation.project import stages

WORKLOADS = {
    "tall: 1,000,000 × 20": lambda: make_frame(1_000_000, 20),
    "mixed: 500,000 × 8 + factors of 3, 8, 25, 100": lambda: make_frame(500_000, 8, (3, 8, 25, 100)),
    "wide: 50,000 × 300": lambda: make_frame(50_000, 300),
}


def with_glum(frame):
    import tabmat
    from glum import GeneralizedLinearRegressor

    matrix = tabmat.from_df(frame.iloc[:, 1:], drop_first=True)
    model = GeneralizedLinearRegressor(family="binomial", alpha=0, drop_first=True, gradient_tol=1e-6)
    model.fit(matrix, frame["y"].to_numpy())
    chances = model.predict(matrix)
    weights = chances * (1 - chances)
    middle = matrix.sandwich(weights)
    edge = matrix.transpose_matvec(weights)
    information = np.block([[np.array([[weights.sum()]]), edge[None]], [edge[:, None], middle]])
    return np.r_[model.intercept_, model.coef_], np.sqrt(np.linalg.inv(information).diagonal())


def dummies(frame):
    return pd.get_dummies(frame.iloc[:, 1:], drop_first=True).to_numpy(float)


def with_scikit_learn(frame, solver):
    from sklearn.linear_model import LogisticRegression

    matrix = dummies(frame)
    model = LogisticRegression(C=np.inf, solver=solver, tol=1e-6, max_iter=1000).fit(matrix, frame["y"].to_numpy())
    roots = np.sqrt(model.predict_proba(matrix).prod(axis=1))
    scaled = matrix * roots[:, None]
    edge = roots @ scaled
    information = np.block([[np.array([[roots @ roots]]), edge[None]], [edge[:, None], scaled.T @ scaled]])
    return np.r_[model.intercept_, model.coef_[0]], np.sqrt(np.linalg.inv(information).diagonal())


def with_statsmodels(frame):
    from statsmodels.discrete.discrete_model import Logit

    matrix = np.column_stack([np.ones(len(frame)), dummies(frame)])
    result = Logit(frame["y"].to_numpy(), matrix, check_rank=False, hasconst=True).fit(disp=0, tol=1e-6)
    return result.params, result.bse


PEERS = {
    "glum": ("glum", with_glum),
    "scikit-learn, L-BFGS": ("sklearn", lambda frame: with_scikit_learn(frame, "lbfgs")),
    "scikit-learn, Newton": ("sklearn", lambda frame: with_scikit_learn(frame, "newton-cholesky")),
    "statsmodels": ("statsmodels", with_statsmodels),
}


def fastest_peer(work, frame, fit):
    """Its name, and a run on its better number of threads. Each must agree with us to 0.05 standard errors."""
    trials = []
    for peer, (module, run) in PEERS.items():
        if is_installed(module, work):
            on_threads(1, partial(run, frame[:5000]))
            for threads in (1, THREADS):
                seconds, (estimates, errors) = on_threads(threads, partial(run, frame))
                trials.append((seconds, peer, threads))
                if seconds > 4 * min(trials)[0]:  # no more threads can make it the fastest
                    break
            assert np.abs((estimates - fit.estimates) / fit.standard_errors).max() < 0.05, peer
            assert np.abs(errors / fit.standard_errors - 1).max() < 1e-3, peer
    _, peer, threads = min(trials)
    return peer, lambda: on_threads(threads, partial(PEERS[peer][1], frame))[0]


def ours(frame, *wanted):
    return lambda: timed(*stage_work(frame, wanted))[0]


def main():
    for name, make in WORKLOADS.items():
        frame = make()
        peer, theirs = fastest_peer(name, frame, timed(*stage_work(frame, [stages.FIT]))[1])
        seconds, their_seconds = in_turns(ours(frame, stages.WALD), theirs)
        report(f"Fit, {name}", seconds, peer, their_seconds)
        if name.startswith("tall"):
            together, their_seconds = in_turns(ours(frame, stages.WALD, stages.SURFACE, stages.PREDICTIONS), theirs)
            report("Fit, profile surface and draws, tall", together, f"{peer}, fit alone", their_seconds)
            firth, fit = time_stages(separated(frame), [stages.FIT])
            assert fit.separation
            report("Separated data, tall, to Firth’s estimates", firth, "our ordinary fit", seconds)
            analysis, results = results_for(frame)
            tracemalloc.start()
            results.get(stages.WALD, analysis)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            report("Peak memory of a fit, tall", f"{peak / 1e6:.0f} MB", f"the table takes {8e-6 * frame.size:.0f} MB")

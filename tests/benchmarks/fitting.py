"""From a loaded table to standard errors, beside glum, scikit-learn and statsmodels."""

import importlib.util
import warnings

import numpy as np
import pandas as pd
from workloads import as_table, best_peer_time, best_time, full_model, make_frame

from estimation.model.fit import fit_model
from estimation.model.sample import select_sample

WORKLOADS = {
    "tall: 1,000,000 × 20": lambda: make_frame(1_000_000, 20),
    "mixed: 500,000 × 8 + factors of 3, 8, 25, 100": lambda: make_frame(500_000, 8, (3, 8, 25, 100)),
    "wide: 50,000 × 300": lambda: make_frame(50_000, 300),
}


def ours(table, model):
    fit = fit_model(select_sample(table, model))
    return fit.estimates, fit.standard_errors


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
    "scikit-learn, Newton": ("sklearn", lambda frame: with_scikit_learn(frame, "newton-cholesky")),
    "scikit-learn, L-BFGS": ("sklearn", lambda frame: with_scikit_learn(frame, "lbfgs")),
    "statsmodels": ("statsmodels", with_statsmodels),
}


def compare(name, frame):
    seconds, (estimates, errors) = best_time(ours, lambda: (as_table(frame), full_model(frame)))
    print(f"{name}: LogitLab {seconds:.3f} s")
    for peer, (module, work) in PEERS.items():
        if not importlib.util.find_spec(module):
            print(f"  {peer}: not installed, skipped")
            continue
        with warnings.catch_warnings(action="ignore"):
            theirs, (their_estimates, their_errors) = best_peer_time(lambda work=work: work(frame))
        gap = max(np.abs((their_estimates - estimates) / errors).max(), np.abs(their_errors / errors - 1).max())
        assert gap < 0.05, f"{peer} disagrees by {gap} standard errors"
        print(f"  {peer}: {theirs:.3f} s, {theirs / seconds:.1f}× ours; answers within {gap:.0e} SE")


def main():
    for name, make in WORKLOADS.items():
        compare(name, make())


if __name__ == "__main__":
    main()

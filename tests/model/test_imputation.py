"""Multiple imputation: by simulation, and its pooling against the formulas and R's mice."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from builders import fit, run, run_file, table, write_csv
from msgspec.structs import replace
from scipy import stats
from scipy.special import expit

from estimation.analysis.checks.accuracy import assess_accuracy
from estimation.analysis.coefficients import wald_coefficients
from estimation.analysis.effects import average_effects
from estimation.analysis.missing import complete_against_incomplete, missing_costs, missing_patterns
from estimation.analysis.term_tests import term_tests
from estimation.errors import InputError
from estimation.model.fit import fit_model
from estimation.model.imputing import chains
from estimation.model.imputing.draws import Multinomial, match
from estimation.model.imputing.rubin import Pooling
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Cluster, Impute, Model, Shaped, Survey

R = json.loads((Path(__file__).parents[1] / "reference" / "pooling.json").read_text())


def cohort(seed, rows=600, product=0.0, square=0.0):
    """Gaps that depend on the outcome and on z together, which biases the complete rows."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=rows)
    x, g = (
        0.5 * z + rng.normal(size=rows),
        np.array(list("abc"), object)[(z + rng.logistic(size=rows) > [[-0.6], [0.8]]).sum(axis=0)],
    )
    t = (rng.random(rows) < 0.5) * 1.0
    y = rng.random(rows) < expit(-0.3 + 0.6 * x + 0.5 * z + 0.7 * (g == "b") + product * x * t + square * x**2)
    chance = expit(-1.2 + 1.6 * y * z - 0.8 * ~y * z)
    x[rng.random(rows) < chance], g[rng.random(rows) < 0.6 * chance] = np.nan, None
    return {"y": y, "x": x, "z": z, "g": g, "t": t}


def intervals(seeds, terms, truth, impute, **world):
    found = [wald_coefficients(fit(cohort(seed, **world), terms, impute=impute), 0.95) for seed in range(seeds)]
    places = [found[0].fit.place(name) for name in truth]
    errors = np.array([each.estimates[places] for each in found]) - list(truth.values())
    covered = [np.prod(each.wald[places].T - list(truth.values()), axis=0) < 0 for each in found]
    return errors.mean(axis=0), np.mean(covered, axis=0)


def test_no_bias_and_honest_intervals_where_complete_rows_fail():
    truth = {"x": 0.6, "z": 0.5, "g[b]": 0.7}
    bias, coverage = intervals(150, ["x", "z", "g"], truth, None)
    assert bias[1] < -0.5 and coverage[1] < 0.1
    bias, coverage = intervals(150, ["x", "z", "g"], truth, Impute(5))
    assert bias == pytest.approx([0] * 3, abs=0.05) and coverage == pytest.approx([0.95] * 3, abs=0.05)


@pytest.mark.parametrize(
    ("terms", "truth", "world"),
    [
        ([("x", "t"), "z", "g"], {"x:t": 0.8}, {"product": 0.8}),
        ([Shaped("x", "quadratic"), "z", "g"], {"x^2": -0.4}, {"square": -0.4}),
    ],
)
def test_an_interaction_or_a_curve_is_not_pulled_toward_zero(terms, truth, world):
    bias, coverage = intervals(60, terms, truth, Impute(4), rows=1500, **world)
    assert abs(bias[0]) < 0.08 * abs(*truth.values()) and coverage[0] > 0.87


def test_pooling_is_that_of_mice():
    pooling = Pooling(np.array(R["betas"]), np.linalg.cholesky(R["covariances"]), R["complete"])
    axes = np.eye(4)
    assert np.diag(pooling.within + pooling.between) == pytest.approx(R["t"])
    assert pooling.freedom_of(axes) == pytest.approx(R["df"]) and pooling.missing_information(axes) == pytest.approx(
        R["fmi"]
    )
    assert pooling.joint_test(axes[2:], 1e15) == pytest.approx(R["d1"])


@pytest.mark.parametrize("choices", [{}, {"covariance": Cluster("c")}, {"survey": Survey("u", None, "c")}])
def test_every_figure_is_pooled_from_the_completed_sets(choices):
    data = cohort(1) | {"c": np.arange(600) // 15, "u": 1 + np.arange(600) % 3}
    found = fit(data, ["x", "z", "g"], impute=Impute(6), **choices)
    each = [fit_model(found.sample.completed(place)) for place in range(6)]

    def pooled(estimates, errors):
        return np.mean(estimates, axis=0), np.sqrt(
            np.mean(np.square(errors), axis=0) + np.var(estimates, axis=0, ddof=1) * 7 / 6
        )

    estimates, errors = pooled([own.estimates for own in each], [own.standard_errors for own in each])
    shown, freedom = wald_coefficients(found, 0.9), found.pooling.freedom_of(found.to_raw)
    assert shown.wald[:, 1] == pytest.approx(estimates + stats.t.ppf(0.95, freedom) * errors)
    assert (freedom < (39 if choices else 595)).all() and term_tests(found)["x",].p == pytest.approx(shown.p[1])
    slopes, slope = [average_effects(own, 0.95).slopes["x"] for own in each], average_effects(found, 0.95).slopes["x"]
    assert (slope.estimate, slope.se) == pytest.approx(
        pooled([own.estimate for own in slopes], [own.se for own in slopes])
    )
    assert assess_accuracy(found).auc == pytest.approx(np.mean([assess_accuracy(own).auc for own in each]))


def test_the_default_number_follows_the_incomplete_rows_and_seen_values_stay():
    data = cohort(2)
    data["y"] = np.where(np.arange(600) < 30, np.nan, data["y"])
    sample = fit(data, ["x", "g"], impute=Impute(auxiliary=("z",))).sample
    is_incomplete = (np.isnan(data["x"]) | np.equal(data["g"], None))[30:]
    assert sample.rows_used == 570 and sample.imputations.times == round(100 * is_incomplete.mean()) > 20
    filled, is_seen = sample.completed(3).values["x"], ~np.isnan(data["x"][30:])
    assert (filled[is_seen] == data["x"][30:][is_seen]).all() and np.isin(filled, data["x"]).all()


def test_only_a_change_that_matters_draws_anew(monkeypatch):
    data, model, runs = table(**cohort(3)), Model("y", terms=("x", "z", "g"), impute=Impute(3)), []
    monkeypatch.setattr(chains, "_run_chains", lambda *given, run=chains._run_chains: runs.append(1) or run(*given))
    first = select_sample(data, model)
    same = select_sample(data, replace(model, terms=("g", "z", "x"), event="0", categorical={"g": "c"}, method="firth"))
    assert len(runs) == 1 and (same.values["x"] == first.values["x"]).all()
    assert (select_sample(table(**cohort(3)), model).values["x"] == first.values["x"]).all()
    assert (select_sample(data, model, seed=2).values["x"] != first.values["x"]).any()


def test_a_project_holds_its_imputations(tmp_path, monkeypatch):
    columns = {name: ["" if each is None or each != each else each for each in own] for name, own in cohort(4).items()}
    analysis = {
        "data": write_csv(tmp_path / "a.csv", columns),
        "model": {"outcome": "y", "terms": ["x", "g"], "impute": {"times": 4}},
    }
    before = run(tmp_path, analysis, "--save", tmp_path / "a.logitlab")
    monkeypatch.setattr(chains, "_run_chains", pytest.fail)
    assert (
        run_file(tmp_path / "a.logitlab")["coefficients"] == before["coefficients"] and before["covariance"] == "pooled"
    )
    assert sum(name.startswith("imputed-") for name in zipfile.ZipFile(tmp_path / "a.logitlab").namelist()) == 1


@pytest.mark.parametrize("seed", range(8))
def test_awkward_columns_do_not_break_it(seed):
    data, rng = cohort(seed, 120), np.random.default_rng(seed)

    def gappy(values):
        return np.where(rng.random(120) < 0.2, None if values.dtype.kind in "UO" else np.nan, values)

    data |= {
        "same": gappy(np.ones(120)),
        "twice": gappy(2 * data["z"]),
        "rare": gappy(np.where(np.arange(120) < 2, "odd", np.where(data["t"], "u", "v"))),
        "telling": gappy(data["y"] * (data["z"] > 0) * 1.0),
    }
    found = fit(data, ["x", "z", "g", "same", "rare", "telling"], impute=Impute(5, ("twice", "t")))
    assert (
        found.inference.method == "firth"
        and np.isfinite(found.standard_errors).all()
        and "same" not in found.predictors
    )


def test_a_slow_chain_runs_on_until_it_settles():
    rng = np.random.default_rng(0)
    a = rng.normal(size=1000)
    data = {"y": rng.random(1000) < expit(a), "a": a, "b": a + 0.1 * rng.normal(size=1000)}
    data["a"], data["b"] = (
        np.where(np.arange(1000) < 450, np.nan, a),
        np.where(np.arange(1000) >= 550, np.nan, data["b"]),
    )
    assert fit(data, ["a", "b"], impute=Impute(20)).sample.imputations.sweeps > 5
    assert fit(cohort(1), ["x", "g"], impute=Impute(20)).sample.imputations.sweeps == 5


def test_donors_are_among_the_five_nearest_and_ties_share_alike():
    rng = np.random.default_rng(0)
    seen, wanted = rng.normal(size=200), rng.normal(size=3000) * 2
    ranks = np.abs(seen - wanted[:, None]).argsort().argsort()[np.arange(3000), match(seen, wanted, rng)]
    assert np.bincount(ranks) / 3000 == pytest.approx([0.2] * 5, abs=0.03)
    donors = match(np.repeat([0.0, 1.0], 100), np.zeros(2000), rng)
    assert donors.max() < 100 and 50 < len(set(donors)) < 75  # a bootstrap sample holds 63%


def test_the_multinomial_derivatives():
    rng = np.random.default_rng(0)
    objective = Multinomial(
        np.vstack([np.ones(50), rng.normal(size=(2, 50))]), np.equal.outer([1, 2, 3], rng.integers(4, size=50)) * 1.0
    )
    at = rng.normal(size=(1, 9))
    _, score, curvature = objective.evaluate(at, curvature=True)
    for place, step in enumerate(1e-5 * np.eye(9)):
        up, down = objective.evaluate(at + step), objective.evaluate(at - step)
        assert (up.values - down.values) / 2e-5 == pytest.approx(score[:, place], abs=1e-6)
        assert (down.scores - up.scores) / 2e-5 == pytest.approx(curvature[:, place], abs=1e-6)


def test_what_cannot_be_imputed_is_refused():
    with pytest.raises(InputError, match="one row for each case"):
        fit(cohort(1), ["x"], impute=Impute(), weights="t")
    with pytest.raises(InputError, match="fewer than 5 values"):
        fit(cohort(1) | {"x": np.r_[1, 2, np.full(598, np.nan)]}, ["x"], impute=Impute())


def test_costs_and_patterns():
    gap = np.nan
    data = table(y=[0, 1, 0, 1, 1, 0], a=[gap, gap, 1, 2, 3, 4], b=[gap, 1, gap, 2, 5, 3], c=[gap, 1, 1, gap, 2, 3])
    model = Model("y", terms=("a", "b"))
    costs = missing_costs(data, model)
    assert (costs.complete, costs.in_model, costs.others) == (3, {"a": (2, 1), "b": (2, 1)}, {"c": 1})
    assert dict(missing_patterns(data, costs).each) == {(): 3, ("a",): 1, ("b",): 1, ("a", "b"): 1}
    outcome = complete_against_incomplete(select_sample(data, model)).rows[0]
    assert dict(outcome.level_counts)["1"] == (3, 2, 1)

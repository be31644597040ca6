import numpy as np
import pytest
from builders import fit, is_firth, plain_objective, random_columns, raw_design
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from scipy.special import logit

from estimation.errors import InputError
from estimation.model.fitting.separation import Combination, describe


def separated_by_plain_program(matrix, y):
    """Stiemke's alternative: the data overlap if positive weights make the signed rows sum to zero."""
    signed = matrix * np.where(y, 1, -1)[:, None]
    return linprog(np.zeros(len(y)), A_eq=signed.T, b_eq=np.zeros(matrix.shape[1]), bounds=(1, None)).status == 2


def small_table(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(8, 40))
    a, b = rng.integers(0, 4, (2, rows))
    x, g = rng.normal(size=rows).round(1), rng.choice(list("pqr"), rows)
    y = rng.logistic(size=rows) < rng.choice([0.3, 1, 3]) * (a - b + x)
    y[:2] = True, False
    terms = [["a", "b"], ["a", "b", "x"], ["x", "g"], ["a", "b", "x", "g"], [("a", "g")]][seed % 5]
    return {"y": y, "a": a, "b": b, "x": x, "g": g}, terms


def test_verdict_equals_a_plain_linear_program():
    verdicts = []
    for seed in range(150):
        columns, terms = small_table(seed)
        found = fit(columns, terms)
        verdicts.append(bool(found.separation))
        assert verdicts[-1] == separated_by_plain_program(raw_design(found).round(9), columns["y"]), seed
        assert (is_firth(found) or found.limits is not None) == verdicts[-1]
    assert 30 < sum(verdicts) < 120


def test_firth_estimates_are_a_maximum_of_the_penalised_likelihood():
    for seed in range(30):
        columns, terms = small_table(seed)
        found = fit(columns, terms, method="firth")
        objective = plain_objective(raw_design(found), columns["y"], firth=True)
        for step in 1e-4 * np.diag(found.standard_errors):
            above, here, below = (objective(found.estimates + side * step) for side in (1, 0, -1))
            assert abs(above - below) < 1e-8 and here > max(above, below), seed


def test_firth_adds_a_half_to_each_cell_of_a_table():
    found = fit({"y": [1, 0, 0], "g": ["a", "a", "b"], "n": [7, 5, 9]}, ["g"], weights="n")
    first, second = logit(7.5 / 13), logit(0.5 / 10)
    assert_allclose(found.estimates, [first, second - first], rtol=1e-7)
    assert describe(found.separation) == "the event never occurs for g = b."


def test_a_threshold_is_named():
    found = fit({"y": [0, 0, 0, 1, 1, 1], "x": [1, 2, 3, 3, 4, 5]}, ["x"])
    assert describe(found.separation) == (
        "the event always occurs when x is above 3 and never occurs when x is below 3."
    )


def test_a_cell_of_an_interaction_is_named():
    columns = random_columns(1)
    columns["y"][(columns["g"] == "a") & (columns["h"] == "v")] = True
    assert describe(fit(columns, ["x", ("g", "h")]).separation) == "the event always occurs for g = a with h = v."


@pytest.mark.parametrize("rows", [200, 40_000])
def test_only_the_predictors_that_separate_together_are_named(rows):
    columns = random_columns(2, rows)
    columns["y"] = columns["x"] > columns["z"] - 1
    found = fit(columns, ["g", "x", "h", "z"])
    assert found.separation == (Combination((("x",), ("z",))),)
    assert np.isfinite(found.standard_errors).all()


def test_one_row_decides_in_a_large_sample():
    columns = random_columns(3, 40_000)
    columns["g"][-1], columns["y"][-1] = "r", False
    assert describe(fit(columns, ["x", "g"]).separation) == "the event never occurs for g = r."
    columns["y"] = columns["x"] > 0
    columns["y"][np.argsort(np.abs(columns["x"]))[:2]] ^= True
    columns["y"][np.argmax(columns["x"] > 0.01)] = False
    assert not fit(columns, ["x"]).separation


def test_rare_events_and_tiny_units_are_not_separation():
    columns = random_columns(4, 5000)
    columns["y"] = np.arange(5000) < 4
    found = fit(columns | {"x": columns["x"] * 1e-9}, ["x", "z"])
    assert not found.separation and abs(found.estimates[1]) > 1e6


@pytest.mark.parametrize(("method", "words"), [("auto", "separated.*Robust"), ("firth", "Robust.*Firth")])
def test_robust_errors_are_refused_with_firth(method, words):
    with pytest.raises(InputError, match=words) as refusal:
        fit({"y": [0, 0, 1, 1], "x": [1, 2, 3, 4]}, ["x"], covariance="robust", method=method)
    assert refusal.value.remedies[0].change.covariance == "model"


def test_the_higher_of_two_penalised_peaks_is_the_estimate():
    x = np.r_[-40, -0.5, -0.4, -0.3, -0.2, -0.1, 0.1, 0.2, 0.3, 0.4, 0.5, 35]
    found = fit({"y": x > 0, "x": x}, ["x"])
    objective = plain_objective(raw_design(found), x > 0, firth=True)
    along = np.array([objective([found.estimates[0], slope]) for slope in np.geomspace(0.005, 50, 400)])
    assert np.count_nonzero(np.diff(np.sign(np.diff(along))) < 0) == 2
    assert objective(found.estimates) >= along.max() - 1e-9


def test_a_combination_is_named_beside_a_level():
    columns = random_columns(5)
    columns["y"] = columns["x"] > columns["z"] - 1
    columns["g"][np.flatnonzero(columns["y"])[:5]] = "r"
    assert [type(cause).__name__ for cause in fit(columns, ["g", "x", "z"]).separation] == ["PureCells", "Combination"]

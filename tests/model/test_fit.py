"""The fit against R, against statements that must hold of any fit, and across its fast paths."""

import numpy as np
import pytest
from builders import EXAMPLES, fit, plain_objective, random_columns, raw_design, table
from numpy.testing import assert_allclose
from scipy.special import expit

from estimation import parallel
from estimation.data.reading.files import read_file
from estimation.data.reading.options import ImportOptions
from estimation.errors import InputError
from estimation.model.design import coded
from estimation.model.design import matrix as design
from estimation.model.fit import fit_model
from estimation.model.fitting import pilot
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Model, Shaped
from estimation.progress import Cancelled, Monitor, monitored

TERMS = ["x", "z", "g", "h", ("x", "g"), ("g", "h")]
SEEDS = range(5)


def assert_same_fit(first, second, tolerance=1e-7):
    assert first.names == second.names
    assert_allclose((first.estimates - second.estimates) / first.standard_errors, 0, atol=tolerance)
    assert_allclose(first.standard_errors, second.standard_errors, rtol=tolerance)
    assert first.log_likelihood == pytest.approx(second.log_likelihood, rel=1e-10)


def test_shuttle_matches_r():
    # glm(Fail ~ Temperature, binomial) in R 4.5
    data = read_file(EXAMPLES / "shuttle.csv", ImportOptions())
    found = fit_model(select_sample(data, Model("Fail", terms=("Temperature",))))
    assert_allclose(found.estimates, [15.0429016, -0.2321627], rtol=1e-6)
    assert_allclose(found.standard_errors, [7.378636, 0.1082365], rtol=1e-6)
    assert found.sample.missing == {"Fail": 1}


@pytest.mark.parametrize("seed", SEEDS)
def test_score_is_zero_and_covariance_inverts_the_information(seed):
    columns = random_columns(seed)
    found = fit(columns, ["x", Shaped("z", "quadratic"), "g", ("x", "g")])
    x, z, b, c = columns["x"], columns["z"], columns["g"] == "b", columns["g"] == "c"
    matrix = np.column_stack([np.ones(300), x, z, z * z, b, c, x * b, x * c])
    assert found.names == ("(Intercept)", "x", "z", "z^2", "g[b]", "g[c]", "x:g[b]", "x:g[c]")
    chances = expit(matrix @ found.estimates)
    assert_allclose(matrix.T @ (columns["y"] - chances), 0, atol=1e-9)
    covariance = np.linalg.inv((matrix.T * chances * (1 - chances)) @ matrix)
    assert_allclose(found.standard_errors, np.sqrt(covariance.diagonal()), rtol=1e-7)


@pytest.mark.parametrize("method", ["auto", "firth"])
def test_score_is_the_derivative_of_the_value(method):
    found = fit(random_columns(1), TERMS, method=method)
    beta = found.beta + np.random.default_rng(0).normal(0, 0.2, len(found.beta))
    steps = 1e-5 * np.eye(len(beta))
    numerical = (found.objective.values(beta + steps) - found.objective.values(beta - steps)) / 2e-5
    assert_allclose(found.objective.evaluate(beta[None]).scores[0], numerical, atol=1e-6)


@pytest.mark.parametrize("method", ["auto", "firth"])
@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e7), (-3e4, 1.7e12)])
def test_units_and_offsets_change_nothing(scale, offset, method):
    columns = random_columns(2)
    terms = [Shaped("x", "quadratic"), "z", "g", ("x", "h")]
    plain = fit(columns, terms, method=method)
    moved = fit(columns | {"x": columns["x"] * scale + offset}, terms, method=method)
    assert moved.names == plain.names
    assert moved.log_likelihood == pytest.approx(plain.log_likelihood, rel=1e-8)
    place = plain.place("x^2:h[v]")
    assert moved.estimates[place] * scale**2 == pytest.approx(plain.estimates[place], rel=1e-6)
    assert moved.standard_errors[place] * scale**2 == pytest.approx(plain.standard_errors[place], rel=1e-6)


@pytest.mark.parametrize("seed", SEEDS)
def test_row_order_and_reference_level_change_nothing(seed):
    columns = random_columns(seed)
    order = np.random.default_rng(seed).permutation(300)
    first = fit(columns, TERMS)
    assert_same_fit(first, fit({name: values[order] for name, values in columns.items()}, TERMS))
    other = fit(columns, TERMS, categorical={"g": "c", "h": "v"})
    assert_allclose(raw_design(other) @ other.estimates, raw_design(first) @ first.estimates, atol=1e-8)


@pytest.mark.parametrize("method", ["auto", "firth"])
def test_coded_threaded_blocks_equal_one_dense_matrix(monkeypatch, method):
    columns = random_columns(3, rows=1500, levels="abcdef")
    columns["k"], terms = np.arange(1500) % 7, ["k", *TERMS]
    options = {"method": method, "categorical": {"g": "c", "k": None}}
    dense = fit(columns, terms, **options)
    for name in ("_KEPT_CELLS", "_SMALL_CELLS"):
        monkeypatch.setattr(design, name, 0)
    monkeypatch.setattr(design.Design, "runs", lambda self, problems=1: [slice(0, 700), slice(700, 1500)])
    counted = fit(columns, terms, **options)
    assert counted.likelihood.design.block(slice(None)).coded
    assert_same_fit(dense, counted)
    assert_allclose(raw_design(counted), raw_design(dense), atol=1e-10)
    monkeypatch.setattr(coded, "_SPARSE_PROBLEMS", 0)
    monkeypatch.setattr(coded, "_SPARSE_CELLS", 0)
    assert_same_fit(dense, fit(columns, terms, **options))


@pytest.fixture(scope="module")
def large():
    """Sorted by outcome, with a rare level and a rare flag that a careless subset would miss."""
    columns = random_columns(4, rows=60_000)
    columns["g"][:7] = "r"
    columns["flag"] = np.isin(np.arange(60_000), range(20, 29))
    columns["y"][[0, 20]], columns["y"][[1, 21]] = True, False
    order = np.argsort(columns["y"], kind="stable")
    return {name: values[order] for name, values in columns.items()}


@pytest.mark.parametrize("method", ["auto", "firth"])
def test_a_start_from_part_of_the_rows_gives_the_same_answer(monkeypatch, large, method):
    terms = ["x", "z", "g", "h", "flag", ("x", "h")]
    quick = fit(large, terms, method=method)
    assert pilot.draw_pilot(quick.likelihood) is not None
    monkeypatch.setattr(pilot, "_FEWEST_ROWS", 10**9)
    assert_same_fit(quick, fit(large, terms, method=method), tolerance=2e-6)


def test_the_number_of_threads_changes_no_digit(monkeypatch, large):
    threaded = fit(large, ["x", "z", "g"])
    assert len(threaded.likelihood.design.runs()) > 1
    monkeypatch.setattr(parallel, "_pool", parallel.ThreadPoolExecutor(1))
    assert fit(large, ["x", "z", "g"]).standard_errors.tolist() == threaded.standard_errors.tolist()


def test_a_cancelled_fit_stops(large):
    monitor = Monitor(lambda stage, fraction: monitor.cancel())
    with monitored(monitor), pytest.raises(Cancelled):
        fit(large, ["x"])


@pytest.mark.parametrize("size", [1e3, 1e9, 1e13])
def test_a_wild_value_on_the_right_side_changes_nothing(size):
    columns = random_columns(5)
    wild = {name: np.append(values, values[0]) for name, values in columns.items()}
    wild["x"][-1], wild["y"][-1] = size, True
    found = fit(wild, ["x", "z"])
    assert not found.separation
    assert_same_fit(fit(columns, ["x", "z"]), found, tolerance=1e-6)


def test_log_likelihood_does_not_overflow():
    found = fit(random_columns(6), ["x"])
    beta = np.array([0, -5000.0])
    exact = plain_objective(found.likelihood.design.block(slice(None)).matrix(), found.sample.y)(beta)
    assert found.likelihood.values(beta[None])[0] == pytest.approx(exact, rel=1e-12)


class TestRedundantColumns:
    def test_the_later_one_goes(self):
        columns = random_columns(7)
        extra = {"total": columns["x"] + 2 * columns["z"] + 5, "same": np.full(300, 3.3), "one": ["k"] * 300}
        found = fit(columns | extra, ["x", "same", "z", "total", "one", "g"])
        assert [each.name for each in found.aliased] == ["same", "total"]
        assert_same_fit(found, fit(columns, ["x", "z", "g"]))

    def test_rounding_under_a_large_offset_is_not_information(self):
        columns = random_columns(7)
        start, length = 1.7e9 + columns["x"], columns["z"]
        found = fit(columns | {"x": start, "end": start + length}, ["x", "z", "end"])
        assert [each.name for each in found.aliased] == ["end"]

    def test_an_interaction_outlives_its_redundant_part(self):
        columns = random_columns(7)
        found = fit(columns | {"twice": 2 * columns["x"] + 1}, ["x", ("twice", "h")])
        assert found.names == ("(Intercept)", "x", "h[v]", "twice:h[v]")
        v = columns["h"] == "v"
        expected = np.column_stack([np.ones(300), columns["x"], v, (2 * columns["x"] + 1) * v])
        assert_allclose(raw_design(found), expected, atol=1e-9)

    @pytest.mark.parametrize("gap", [1e-3, 1e-5, 1e-7])
    def test_nearly_equal_columns_keep_their_accuracy(self, gap):
        columns = random_columns(8)
        apart, close = (
            fit(columns, ["x", "z"]),
            fit(columns | {"z": columns["x"] + gap * columns["z"]}, ["x", "z"]),
        )
        assert not close.aliased and not close.separation
        assert close.estimates[2] * gap == pytest.approx(apart.estimates[2], rel=1e-6)
        assert close.standard_errors[2] * gap == pytest.approx(apart.standard_errors[2], rel=1e-6)


def test_too_many_coefficients_are_refused_before_fitting():
    labels = np.arange(5000) % 50
    data = table(y=np.arange(5000) % 2, a=labels, b=labels[::-1])
    with pytest.raises(InputError, match=r"2,500 coefficients.*limit is 2,000"):
        fit_model(select_sample(data, Model("y", terms=(("a", "b"),), categorical={"a": None, "b": None})))


def test_wild_values_that_a_subset_would_miss(monkeypatch):
    columns = random_columns(9, rows=30_000)
    columns["x"][[11, 20_011]], columns["y"][[11, 20_011]] = 123_456_789, [False, True]
    quick = fit(columns, ["x", "z"])
    monkeypatch.setattr(pilot, "_FEWEST_ROWS", 10**9)
    assert_same_fit(quick, fit(columns, ["x", "z"]), tolerance=1e-5)

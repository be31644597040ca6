import numpy as np
import pytest
from builders import fit, random_columns, table

from estimation.errors import InputError
from estimation.model.design.variables import quantiles
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Cluster, Model, Shaped


@pytest.mark.parametrize(
    ("values", "event"),
    [
        ([0, 1], "1"),
        ([1, 2], "2"),
        (["no", "yes"], "yes"),
        (["FALSE", "TRUE"], "TRUE"),
        (["case", "control"], "case"),
        (["Employed", "Not employed"], "Employed"),
        (["employed", "employed", "unemployed"], "unemployed"),
        (["Healthy", "Healthy", "Disease"], "Disease"),
        (["Good", "Bad", "Good"], "Bad"),
        (["1=Yes", "1=Yes", "2=No"], "1=Yes"),
        (["0 - Survived", "1 - Lost", "1 - Lost"], "1 - Lost"),
        (["Died", "Died", "Survived"], "Died"),
        (["F", "M", "M"], "F"),
        (["F", "T", "T"], "T"),
        (["+", "+", "-"], "+"),
        (["Admitted", "Rejected"], "Admitted"),
        (["4", "4", "2"], "4"),
        (["no", "no"], "yes"),
        ([1, 1], "1"),
    ],
)
def test_the_default_event(values, event):
    assert select_sample(table(y=values), Model("y")).event == event


def test_levels_are_built_after_rows_are_dropped():
    data = table(y=[0, 1, 0, 1, 1, 0], g=["a", "b", "b", "c", "c", None], x=[np.nan, 1, 2, 3, 4, np.nan])
    sample = select_sample(data, Model("Y", terms=("G", "x")))
    assert (sample.variables["g"].levels, sample.missing, sample.rows_used) == (("b", "c"), {"g": 1, "x": 2}, 4)


def test_an_interaction_brings_its_lower_order_terms():
    found = fit(random_columns(0), [("h", "x", "z")])
    assert found.names[1:] == ("h[v]", "x", "z", "h[v]:x", "h[v]:z", "x:z", "h[v]:x:z")


@pytest.mark.parametrize(
    ("terms", "options", "words"),
    [
        (["name"], {}, "“name”.*looks like an ID"),
        (["patient_id"], {}, "“patient_id”.*looks like an ID"),
        (["y"], {}, "is the outcome"),
        (["x"], {"event": "maybe"}, "“maybe” is not a value"),
        (["g"], {"categorical": {"g": "q"}}, "“q” does not occur"),
        ([Shaped("x", "log")], {}, "logarithm of “x”.*row"),
        (["z", Shaped("z", "log")], {}, "two shapes"),
        ([Shaped("g", "spline")], {}, "only a number"),
        ([("x", "x")], {}, "quadratic"),
        (["x"], {"weights": "z"}, "whole numbers.*row 1.*Survey"),
        (["x"], {"weights": "signed"}, "negative: see “-1” in row 1"),
        (["x"], {"trials": "n"}, "more events than there are trials.*row"),
        (["gaps"], {}, "No row is complete"),
        (["g"], {"covariance": Cluster("g")}, "without g = a a coefficient cannot be estimated"),
    ],
)
def test_refusals_name_the_cause(terms, options, words):
    rows = np.arange(300)
    extra = {"name": [f"p{row}" for row in rows], "patient_id": rows, "n": rows % 3, "signed": rows - 1}
    with pytest.raises(InputError, match=words):
        fit(random_columns(0) | extra | {"gaps": rows * np.nan}, terms, **options)


def test_distinct_years_are_not_an_id():
    assert fit(random_columns(0) | {"year": np.arange(1700, 2000)}, ["year"]).names == ("(Intercept)", "year")


def test_a_third_outcome_in_rows_that_are_not_used_does_no_harm():
    data = table(y=[0, 1, 2, 2], x=[1, 2, np.nan, 3], n=[1, 1, 1, 0])
    assert select_sample(data, Model("y", terms=("x",), weights="n")).event_choices == ("0", "1")


def test_clusters_that_are_fitted_exactly_are_refused():
    rows = np.arange(2000)
    with pytest.raises(InputError, match="rests on single clusters"):
        fit({"y": rows % 3 == 0, "c": rows % 200}, ["c"], categorical={"c": None}, covariance=Cluster("c"))


@pytest.mark.parametrize("seed", range(10))
def test_quantiles_with_fractional_weights_stay_among_the_values(seed):
    values, weights = np.random.default_rng(seed).lognormal(size=(2, 1000))
    for scale in (weights.mean(), 3 * weights.sum()):
        found = quantiles(values, np.linspace(0, 1, 9), weights / scale, between=False)
        assert np.isin(found, values).all() and (np.diff(found) >= 0).all()

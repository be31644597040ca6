"""The lessons' figures, the observed shares and the headline, against identities and brute force."""

import numpy as np
import pytest
from builders import run, write_csv
from scipy.optimize import minimize
from scipy.special import expit

from estimation.analysis.method.climbs import ARRIVED, bounded_search, climb
from estimation.analysis.method.curvature import measure_curvature
from estimation.analysis.method.landscape import CoefficientLandscape
from estimation.analysis.observed import tally
from estimation.analysis.term_tests import leading_test
from estimation.data.preparing.steps import Levels
from estimation.data.simulate import Simulation
from estimation.data.table import NumberColumn, Table
from estimation.model.fit import fit_model
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Model
from estimation.project import stages
from estimation.project.analysis import Analysis, DataSource
from estimation.project.counts import typed_count
from estimation.project.stage import Results


def sample_of(columns, **choices):
    table = Table(tuple(NumberColumn(name, np.asarray(values, float)) for name, values in columns.items()))
    return select_sample(table, Model("y", terms=tuple(name for name in columns if name not in "yn"), **choices))


def drawn(seed, rows=150):
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, rows))
    return {"y": random.random(rows) < expit(a - 0.5 * b), "a": 50 + 10 * a, "b": b + 0.5 * a, "c": c}


@pytest.mark.parametrize("seed", range(3))
def test_a_point_is_the_best_that_the_other_coefficients_allow(seed):
    columns = drawn(seed)
    fit = fit_model(sample_of(columns))
    landscape = CoefficientLandscape(fit, [1, 2])
    place = landscape.peak + landscape.errors * [2, -1.5]

    def loss(rest):
        log_odds = rest[0] + place[0] * (columns["a"] - 50) + place[1] * columns["b"] + rest[1] * columns["c"]
        return np.logaddexp(0, np.where(columns["y"], -log_odds, log_odds)).sum()

    trial = landscape.at(place)
    assert fit.log_likelihood - trial.drop == pytest.approx(-minimize(loss, [0, 0]).fun, abs=1e-6)
    gradient, curvature = landscape.slopes(trial)
    for axis, step in enumerate(np.diag(1e-2 * landscape.errors)):
        above, below = landscape.at(place + step), landscape.at(place - step)
        assert gradient[axis] == pytest.approx((below.drop - above.drop) / (2 * step[axis]), rel=1e-4)
        change = landscape.slopes(below)[0] - landscape.slopes(above)[0]
        assert curvature[axis] == pytest.approx(change / (2 * step[axis]), rel=1e-3)


@pytest.mark.parametrize("climber", ["newton", "bfgs", "nelder_mead"])
@pytest.mark.parametrize("seed", range(4))
def test_every_climb_rises_to_the_estimate(climber, seed):
    fit = fit_model(sample_of(drawn(seed)))
    landscape = CoefficientLandscape(fit, [seed % 2, 2])
    start = landscape.peak + landscape.errors * np.random.default_rng(seed).uniform(-3.5, 3.5, 2)
    drops = [each.trial.drop for each in climb(landscape, start, climber)]
    assert drops == sorted(drops, reverse=True) and drops[-1] < ARRIVED < drops[0]


@pytest.mark.parametrize("events, total", [(7, 10), (0, 12), (12, 12), (3, 1_000_000), (415, 1000)])
def test_the_bounded_search_never_loses_the_peak(events, total):
    ground = Results().get(stages.PROPORTION_GROUND, typed_count(f"{events} of {total}"))
    steps = bounded_search(ground.landscape, ground.ends)
    assert all(each.bracket[0] <= events / total <= each.bracket[1] for each in steps)
    assert steps[-1].trial.drop < ARRIVED and len(ground.scenes[0].dots) == min(total, 400)


def test_the_curvature_is_one_over_the_squared_standard_error():
    fit = fit_model(sample_of(drawn(5)))
    for place, error in enumerate(fit.standard_errors):
        assert measure_curvature(CoefficientLandscape(fit, [place])).error == pytest.approx(error, rel=1e-4)
    line = Results().get(stages.PROPORTION_GROUND, typed_count("7 of 10")).line
    assert measure_curvature(line).curvature == pytest.approx(7 / 0.7**2 + 3 / 0.3**2, rel=1e-3)


def test_bins_keep_equal_values_together_and_counts_equal_repeated_rows():
    random = np.random.default_rng(1)
    y, x, n = random.random(90) < 0.4, random.integers(0, 30, 90), random.integers(1, 6, 90)
    counted = tally(sample_of({"y": y, "x": x, "n": n}, weights="n"), "x")
    y, x = y.repeat(n), x.repeat(n)
    ends = np.cumsum(counted.sizes).astype(int)[:-1]
    order = np.argsort(x)
    assert len(ends) > 5 and (x[order][ends] > x[order][ends - 1]).all()
    assert counted.events.tolist() == [part.sum() for part in np.split(y[order], ends)]
    assert counted.places == pytest.approx([part.mean() for part in np.split(x[order], ends)])


def answer(tmp_path, columns, label=None, **model):
    steps = [{"step": "label", "column": "y", "label": label}] if label else []
    analysis = {"data": write_csv(tmp_path / "a.csv", columns), "prepare": steps, "model": {"outcome": "y", **model}}
    return run(tmp_path, analysis | {"compute": ["answer", "term_tests"]})


@pytest.mark.parametrize(
    "values, event, label, words",
    [
        ((1, 0), 1, "Low birth weight", "low birth weight was 75.0%"),
        ((1, 0), 0, "Low birth weight", "“no” for low birth weight was 25.0%"),
        ((1, 2), 1, "Low birth weight", "“1” for low birth weight was 75.0%"),
        ((1, 0), 1, "Alive or dead", "“1” for alive or dead was 75.0%"),
        (("Yes", "No"), "Yes", "Did you vote?", "a yes to “Did you vote?” was 75.0%"),
        (("Died", "Lived"), "Died", "ICU outcome", "“Died” for ICU outcome was 75.0%"),
    ],
)
def test_the_headline_names_the_event_that_is_modelled(tmp_path, values, event, label, words):
    columns = {"y": [*values, *values], "arm": ["new", "new", "control", "control"], "n": [30, 10, 20, 40]}
    sentence, basis = answer(tmp_path, columns, label, event=event, terms=["arm"], weights="n")["answer"]
    assert sentence.startswith(f"The chance of {words} where “arm” is “new” and ")
    assert basis.startswith("4 of 4 rows · 100 observations")


@pytest.mark.parametrize("factor, unit", [(1, "1"), (2000, "10,000"), (0.001, "0.01")])
def test_a_number_gets_a_round_unit(tmp_path, factor, unit):
    columns = drawn(1, 400)
    found = answer(tmp_path, {"y": columns["y"] * 1, "a": columns["a"] * factor}, terms=["a"])
    ratio = np.exp(found["coefficients"]["a"]["estimate"] * float(unit.replace(",", "")))
    assert f"were {ratio:.2f} times as high for each rise of {unit} in “a”" in found["answer"][0]


@pytest.mark.parametrize(
    "terms, tested, words",
    [
        ([{"column": "a", "shape": "spline"}, "b"], "a", "is evidence that the odds of “y” vary with “a”"),
        (["a", "c", ["a", "c"]], "a:c", "no clear evidence that the association of “a” with the odds of “y” depends"),
        (["c", "a"], None, "No clear association: the odds"),
    ],
)
def test_the_headline_claims_only_what_the_test_bears_out(tmp_path, terms, tested, words):
    columns = drawn(1, 400)
    found = answer(tmp_path, columns | {"y": columns["y"] * 1}, terms=terms)
    p = found["term_tests"][tested or "c"]["p"]
    assert words in found["answer"][0] and (p < 0.05) == words.startswith("is evidence")
    assert not tested or ("p < 0.001" if p < 0.001 else f"p = {p:.3f}") in found["answer"][0]


@pytest.mark.parametrize("doses, method", [([0, 1, 2], "auto"), ([0, 1, 2], "firth"), ([0, 1, 1], "firth")])
def test_a_few_rows_without_events_are_never_called_harm(tmp_path, doses, method):
    columns = {"y": [5, 0, 0], "n": [10_000, 3, 2], "x": doses}
    analysis = {"data": write_csv(tmp_path / "a.csv", columns), "compute": ["answer", "paragraph", "odds_ratios"]}
    found = run(tmp_path, analysis | {"model": {"outcome": "y", "trials": "n", "terms": ["x"], "method": method}})
    assert found["coefficients"]["x"]["estimate"] > 0
    assert ("too few rows" if doses[2] == 2 else "No clear difference: the chance of “y” was 0.0% with") in found[
        "answer"
    ][0]
    if method == "auto":
        assert not found["odds_ratios"] and "x above 0 has 0 events in 5, too few" in " ".join(found["paragraph"])


def test_all_interactions_of_the_first_predictor_are_tested_together(tmp_path):
    columns = drawn(2, 400)
    columns["y"] = (np.random.default_rng(0).random(400) < expit(columns["c"] * columns["b"])) * 1
    whole = answer(tmp_path, columns, terms=[["c", "a"], ["c", "b"]])
    plain = answer(tmp_path, columns, terms=["c", "a", "b"])
    assert whole["answer"][0].startswith("There is evidence") and "on “a” or “b” (p < 0.001)" in whole["answer"][0]
    fit = fit_model(select_sample(sample_of(columns).table, Model("y", terms=(("c", "a"), ("c", "b")))))
    assert (leading_test(fit).chi2, leading_test(fit).df) == pytest.approx((plain["deviance"] - whole["deviance"], 2))


def test_few_clusters_get_no_verdict_on_many_levels(tmp_path):
    site = np.arange(400) % 10
    columns = {"y": drawn(1, 400)["y"] * 1, "site": site, "kind": np.array(list("ABCDE"))[site // 2]}
    found = answer(tmp_path, columns, terms=["kind"], covariance={"cluster": "site"})
    assert found["answer"][0] == "10 groups are too few for one reliable test of “kind”."


def test_a_value_that_most_rows_share_has_a_bin_to_itself():
    found = tally(sample_of({"y": np.arange(200) % 3 == 0, "x": [1] * 10 + [2] * 190}), "x")
    assert found.places.tolist() == [1, 2] and found.sizes.tolist() == [10, 190]


def test_newton_finds_a_narrow_ridge_from_far_beside_it():
    columns = drawn(3)
    landscape = CoefficientLandscape(fit_model(sample_of({"y": columns["y"], "a": columns["a"] / 10 + 2000})), [0, 1])
    for offset in np.random.default_rng(0).uniform(-3.5, 3.5, (10, 2)):
        assert climb(landscape, landscape.peak + landscape.errors * offset, "newton")[-1].trial.drop < ARRIVED


def test_the_truth_follows_a_renamed_outcome():
    rename = Levels("y", {"0": "tails", "1": "heads"})
    coin = Analysis(DataSource(simulate=Simulation(intercept=1)), Model("y", "heads"), (rename,))
    assert Results().get(stages.TRUE_CHANCE, coin) == pytest.approx(expit(1))

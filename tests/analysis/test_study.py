import numpy as np
import pytest
from builders import births, fit, random_columns, run, write_csv
from numpy.testing import assert_allclose
from scipy import stats

from estimation import parallel
from estimation.analysis.coefficients import infer_coefficients
from estimation.analysis.proportion import binomial_intervals
from estimation.analysis.study.coverage import exact_coverage
from estimation.analysis.study.power import power_curve
from estimation.analysis.study.replicate import Batch, Fate
from estimation.analysis.study.run import Study, run_study
from estimation.analysis.study.world import Truth, World
from estimation.data.simulate import Pair, Predictor, Simulation, simulate
from estimation.errors import InputError
from estimation.model.fit import fit_model

TWO_SLOPES = {
    "data": {"simulate": {"predictors": [{"name": "x1", "coefficient": 0.5}, {"name": "x2", "coefficient": 1}]}},
    "model": {"outcome": "y", "terms": ["x1", "x2"]},
    "study": {"replications": 6000, "seed": 1},
}


def test_agrees_with_thirty_thousand_replications_in_r(tmp_path):
    found = run(tmp_path, TWO_SLOPES)["study"]["x1"]
    for name, value in {"bias": 0.028, "sd": 0.255, "mean_se": 0.248, "coverage": 0.954, "power": 0.581}.items():
        assert found[name] == pytest.approx(value, abs=3.3 * found["monte_carlo_error"][name] + 0.0005)


def test_the_number_of_threads_changes_nothing(tmp_path, monkeypatch):
    threaded = run(tmp_path, TWO_SLOPES)["study"]
    monkeypatch.setattr(parallel, "_pool", parallel.ThreadPoolExecutor(1, parallel._THREAD_NAME))
    assert run(tmp_path, TWO_SLOPES)["study"] == threaded


def test_a_model_without_the_truth_is_refused(tmp_path):
    assert "cannot express the truth" in run(tmp_path, TWO_SLOPES | {"model": {"outcome": "y", "terms": ["x1"]}})


@pytest.mark.parametrize("method", ["auto", "firth"])
def test_each_replication_equals_an_ordinary_fit(method):
    pool = fit(random_columns(0), ["x", "h"])
    batch = Batch(World(pool, 2 * pool.beta), np.random.default_rng(1), 40, 12)
    found = batch.fit(pool.to_raw, (method,), 0.95)[method]
    assert {Fate.ORDINARY, Fate.SEPARATED} <= set(found.fates)
    for rows, y, figures, fate in zip(batch._rows, batch._stack.y, found.figures, found.fates, strict=True):
        alone = infer_coefficients(fit_model(pool.sample.subset(rows, y, None, method)), 0.95, False)
        assert (fate == Fate.SEPARATED) == bool(alone.fit.separation)
        assert_allclose(figures, np.c_[alone.fit.estimates, alone.fit.standard_errors, alone.intervals], rtol=1e-4)


def test_no_replication_is_dropped_in_silence():
    pool = births(terms=("race",))
    result = run_study(World(pool, pool.beta), 6, Study(150), {}, 0.95)
    assert result.done == 150 and result.separated > 50 and result.unfitted > 5
    counts = [len(each["auto"].figures) for each in result.performances.values()]
    assert min(counts) < max(counts) <= 150 - result.unfitted  # a level can be absent from a sample


def test_edited_coefficients_keep_the_event_rate():
    pool = births()
    edited = World(pool, pool.beta).changed(Truth({"lwt": 0.05}))
    assert_allclose((pool.to_raw @ edited.beta)[1:], np.r_[pool.estimates[1], 0.05, pool.estimates[3:]])
    assert edited.event_rate == pytest.approx(59 / 189)
    assert edited.changed(Truth(event_rate=0.05)).event_rate == pytest.approx(0.05)


def test_the_rows_needed_give_the_power():
    pool = births(terms=("smoke",))
    world = World(pool, pool.beta)
    needed = power_curve(world, Study(1500), 0.95).needed
    power = run_study(world, round(needed.value), Study(3000, seed=2), {}, 0.95).performances["smoke"]["auto"].power
    assert power.value == pytest.approx(0.8, abs=0.035) and needed.error < 0.06 * needed.value
    with pytest.raises(InputError, match="truly zero"):
        power_curve(world.changed(Truth({"smoke": 0})), Study(), 0.95)


@pytest.mark.parametrize("rows", [1, 7, 60])
def test_exact_coverage_is_the_sum_over_every_count(rows):
    found, counts = exact_coverage(rows, 0.95), np.arange(rows + 1.0)
    chances = found.chances[:, None]
    for name, (low, high) in binomial_intervals(counts, rows, 0.95).items():
        total = (stats.binom.pmf(counts, rows, chances) * ((low <= chances) & (chances <= high))).sum(axis=1)
        assert_allclose(found.coverages[name], total, atol=1e-10)
    assert found.coverages["exact"].min() >= 0.95


def test_the_simulator_gives_what_was_asked():
    predictors = (
        Predictor("a", coefficient=1, mean=5, sd=2),
        Predictor("b", coefficient=-0.5),
        Predictor("u", "uniform", low=2, high=4),
        Predictor("f", "binary", 0.7, probability=0.2),
        Predictor("c", "categorical", (0.3, -0.3)),
    )
    pairs = {"correlations": (Pair(("a", "b"), 0.6),), "interactions": (Pair(("b", "f"), 0.8),)}
    data = simulate(Simulation(60_000, 3, 0, predictors, event_rate=0.1, **pairs)).table
    columns = {name: data.column(name).values for name in "yabuf"}
    assert_allclose([columns[name].mean() for name in "yauf"], [0.1, 5, 3, 0.2], rtol=0.03)
    assert np.corrcoef(columns["a"], columns["b"])[0, 1] == pytest.approx(0.6, abs=0.01)
    found = fit(columns | {"c": data.column("c").codes}, [*"abufc", ("b", "f")], categorical={"c": None})
    assert (abs(found.estimates[1:] - [1, -0.5, 0, 0.7, 0.3, -0.3, 0.8]) < 3.5 * found.standard_errors[1:]).all()
    with pytest.raises(InputError, match="cannot all hold"):
        simulate(Simulation(predictors=predictors, correlations=(Pair(("a", "b"), 0.9), Pair(("a", "u"), -0.9))))


def test_a_study_of_trials_fits_its_awkward_samples_one_by_one(tmp_path):
    columns = {"y": [1, 4, 1, 3], "n": [9, 8, 2, 9], "g": list("abca")}
    model = {"outcome": "y", "trials": "n", "terms": ["g"]}
    analysis = {"data": write_csv(tmp_path / "a.csv", columns), "model": model}
    assert "g[c]" in str(run(tmp_path, analysis | {"study": {"replications": 60}})["study"])

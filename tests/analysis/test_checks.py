"""Discrimination, calibration, linearity, influence, overlap and cross-validation."""

from dataclasses import astuple

import numpy as np
import pytest
from builders import births, cross_validated, fit, random_columns, raw_design
from numpy.testing import assert_allclose
from reference.cases import LEVEL, WANTED, computed, figures
from scipy import stats
from scipy.linalg import null_space
from scipy.special import expit

from estimation.analysis.checks.accuracy import Ranking, assess_accuracy
from estimation.analysis.checks.collinearity import variance_inflation
from estimation.analysis.checks.influence import find_influence
from estimation.analysis.checks.linearity import check_linearity
from estimation.analysis.validation.cross import held_out_counts
from estimation.model.spec import Cluster, Shaped
from estimation.project.views import Calibration, Discrimination, Influence
from estimation.report.figures import CalibrationFigure, InfluenceFigure, ResidualsFigure, RocFigure

IN_R = WANTED["accuracy"]


def test_brier_score_pseudo_r_squared_and_hosmer_lemeshow():
    found = assess_accuracy(births())
    assert_allclose([found.ranking.brier, found.ranking.tjur], [IN_R["brier"], IN_R["tjur"]])
    assert_allclose([found.mcfadden, found.nagelkerke], [IN_R["mcfadden"], IN_R["nagelkerke"]])
    assert_allclose([found.hosmer_lemeshow.df, found.hosmer_lemeshow.p], [8, IN_R["hosmer_lemeshow_p"]])


def test_the_roc_curve_and_the_classification_at_a_threshold():
    (figure,), wanted = figures(Discrimination, RocFigure, computed(threshold=0.4)), IN_R["at_four_tenths"]
    assert_allclose(figure.accuracy.ranking.roc, IN_R["roc"], atol=1e-10)
    assert_allclose(figure.accuracy.auc_interval(LEVEL), IN_R["auc_interval"])
    assert astuple(figure.confusion) == (0.4, *(wanted[key] for key in ("tp", "fp", "fn", "tn")))
    rates = {key: wanted[key] for key in ("sensitivity", "specificity", "ppv", "npv")}
    assert figure.confusion.rates() == pytest.approx(rates)


def test_the_usual_threshold_is_the_share_of_events():
    (figure,) = figures(Discrimination, RocFigure, computed())
    assert figure.confusion.threshold == pytest.approx(59 / 189, abs=0.005)


def test_a_probability_at_the_threshold_predicts_the_event():
    ranking = Ranking.of(np.array([-1.0, 0, 0, 1]), np.array([False, True, False, True]), None)
    assert astuple(ranking.confusion(0.5)) == (0.5, 2, 1, 0, 1)


def test_the_calibration_plot_and_the_binned_residuals():
    known, deciles, bins = computed(), IN_R["deciles"], IN_R["residual_bins"]
    plot, residuals = figures(Calibration, CalibrationFigure | ResidualsFigure, known)
    assert_allclose([plot.predicted, plot.observed], [deciles["predicted"], deciles["observed"]])
    assert_allclose(plot.intervals, deciles["intervals"], atol=1e-10)
    assert_allclose(residuals.predicted, bins["predicted"])
    assert_allclose(residuals.residuals, np.subtract(bins["observed"], bins["predicted"]), atol=1e-9)
    assert_allclose(residuals.band / 2, bins["error"])


def test_the_linearity_plot_and_its_test():
    found = check_linearity(births())["lwt"]
    for name, wanted in WANTED["linearity"].items():
        assert_allclose(getattr(found, name), wanted, rtol=1e-6)
    assert_allclose(astuple(found.test), WANTED["tests"]["spline"], rtol=1e-6)


@pytest.mark.parametrize("covariance", ["robust", Cluster("c")], ids=str)
def test_with_robust_errors_a_line_is_tested_by_walds_test_of_the_spline(covariance):
    columns = random_columns(3) | {"c": np.arange(300) % 12}
    found = check_linearity(fit(columns, ["x"], covariance=covariance))["x"].test
    spline = fit(columns, [Shaped("x", "spline")], covariance=covariance)
    rises = np.array(spline.variables["x"].knots[1:]) - spline.variables["x"].knots[0]
    bends = null_space(rises[None]).T @ spline.to_raw[1:]  # zero if the knots lie on a line
    values, root = bends @ spline.beta, bends @ spline.root
    chi2 = values @ np.linalg.solve(root @ root.T, values)
    p = stats.chi2(2).sf(chi2) if covariance == "robust" else stats.f(2, 11).sf(chi2 / 2)
    assert_allclose(astuple(found)[:3], [chi2, 2, p], rtol=1e-6)


def test_the_linearity_plot_bends_the_way_the_truth_does():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, 20_000)
    found = check_linearity(fit({"y": rng.logistic(size=len(x)) < 0.3 * x**2 - 0.4, "x": x}, ["x"]))["x"]
    assert (np.abs(found.departures - (0.3 * found.values**2 - 0.4)) < 4 * found.errors).all()


def test_every_rows_influence():
    (figure,) = figures(Influence, InfluenceFigure, computed())
    found = figure.found
    assert sorted(found.rows) == list(range(189)) and (np.diff(found.distances) <= 0).all()
    for name, wanted in WANTED["influence"].items():
        assert_allclose(getattr(found, name), np.array(wanted)[found.rows], rtol=1e-6)
    assert found.largest_single == pytest.approx(max(WANTED["influence"]["distances"]))


def test_the_influence_of_rows_of_trials():
    wanted = WANTED["trials"]
    found = find_influence(fit(wanted["data"], ["x"], trials="n"))
    order = np.argsort(found.rows)
    assert_allclose([found.leverages[order], found.distances[order]], [wanted["leverages"], wanted["distances"]], 1e-6)
    assert_allclose([found.events[order], found.sizes[order]], [wanted["data"]["y"], wanted["data"]["n"]])


def test_on_many_rows_and_levels_the_most_influential_rows_are_kept():
    columns = random_columns(0, 12_000, "abcdefgh") | {"h": np.array(list("pqrstuv"))[np.arange(12_000) % 7]}
    fitted = fit(columns, ["x", "g", "h"])
    matrix, found = raw_design(fitted), find_influence(fitted)
    chances = expit(matrix @ fitted.estimates)
    variances = chances * (1 - chances)
    leverages = (np.linalg.qr(matrix * np.sqrt(variances)[:, None]).Q ** 2).sum(axis=1)
    distances = (columns["y"] - chances) ** 2 / variances * leverages / (1 - leverages) ** 2 / matrix.shape[1]
    assert_allclose(found.leverages, leverages[found.rows], rtol=1e-6)
    assert_allclose(found.distances[:50], np.sort(distances)[::-1][:50], rtol=1e-6)


def test_how_much_overlap_widens_the_standard_errors():
    found = variance_inflation(births()).values()
    assert_allclose([each.error_multiple for each in found], WANTED["error_multiples"])


@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"covariance": Cluster("c")}], ids=str)
def test_cross_validation_equals_refitting_and_counting_pairs(options):
    columns, rows = random_columns(1, 200), np.arange(200)
    columns |= {"x": columns["x"].round(), "w": 1 + 6 * (rows % 3 == 0), "c": rows % 20}  # rounded, so as to tie
    fitted, rng = fit(columns, ["x"], **options), np.random.default_rng(7)
    found, y, right, pairs, held_out = cross_validated(fitted, 7), columns["y"], 0, 0, []
    counts = columns["w"] if "weights" in options else np.ones(200)
    groups = columns["c"] if "covariance" in options else rows
    for _ in range(found.rounds[1]):
        split = held_out_counts(fitted.sample, rng)
        assert len(split) == found.rounds[0] == 10 and (np.sum(split, axis=0) == counts).all()
        for held in split:
            intercept, slope = fit(columns | {"w": counts - held}, ["x"], weights="w").estimates
            chances = expit(intercept + slope * columns["x"])
            both = np.outer(held * y, held * ~y) * np.not_equal.outer(groups, groups)
            right += np.sum(both * (1 + np.sign(np.subtract.outer(chances, chances))) / 2)
            pairs += both.sum()
            held_out.append([held @ (y - chances) ** 2, held @ chances, held[y].sum(), held.sum()])
    squares, expected, events, size = np.sum(held_out, axis=0)
    measures = [found.values[name] for name in ("auc", "brier", "observed_over_expected")]
    assert_allclose(measures, [right / pairs, squares / size, events / expected], rtol=1e-6)
    if "covariance" not in options:  # the curve, unlike the AUC, also counts pairs within a cluster
        assert np.trapezoid(*found.roc[::-1]) == pytest.approx(found.values["auc"], abs=0.005)


@pytest.mark.parametrize("seed", range(3))
def test_the_area_under_the_validated_curve_is_the_auc_however_uneven_the_folds(seed):
    found = cross_validated(fit(random_columns(seed, 25) | {"w": 1 + np.arange(25) % 2}, ["x"], weights="w"), 1)
    assert np.trapezoid(*found.roc[::-1]) == pytest.approx(found.values["auc"], abs=0.003)


def test_cross_validation_counts_the_rows_that_no_other_fold_can_predict():
    columns = random_columns(2, 100)
    columns["g"][0] = "z"
    found = cross_validated(fit(columns, ["x", "g"]), 1)
    assert found.rounds[1] > 1 and sum(found.unscored.values()) == 1

import os
import subprocess
import sys

import numpy as np
import pytest
from builders import EXAMPLES, numbers_in, random_columns, run, run_file, write_csv

from estimation import VERSION

BIRTHS = {"data": {"path": str(EXAMPLES / "births.csv")}, "model": {"outcome": "low", "terms": ["age", "smoke"]}}
EVERYTHING = {
    "scenarios": [{}, {"x": 1, "g": "b"}],
    "surface": {"x": "x", "y": "g[b]", "points": 5, "x_range": [0.3, 1], "y_range": [0, 1]},
    "compute": ["profile_intervals", "term_tests", "differences", "effects", "diagnostics"],
}
TERMS = [["x", "g"], {"column": "z", "shape": "spline", "df": 3}]


def test_a_run_imports_no_qt_and_prints_only_what_is_asked():
    code = "import sys, main; main.main(sys.argv[1:]); sys.exit('PySide6' in sys.modules)"
    command = [sys.executable, "-c", code, "run", EXAMPLES / "titanic.json"]
    output = subprocess.run(command, cwd=EXAMPLES.parent.parent, capture_output=True, check=True).stdout
    assert b'"coefficients"' in output and b'"surface"' not in output and b'"scenarios"' not in output


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"colour": "red"}, "no key named “colour”"),
        ({"model": {"outcome": "low", "link": "probit"}}, "“link” at “model”"),
        ({"model": None}, "needs a “model”"),
        ({"confidence": 95}, "confidence"),
        ({"compute": ["magic"]}, "magic"),
        ({"data": {}}, "exactly one"),
        ({"data": {"path": "absent.csv"}}, "absent.csv"),
        ({"scenarios": [{"height": 1}]}, "“height”"),
        ({"scenarios": [{"age": "old"}]}, "needs a number"),
        ({"surface": {"x": "age", "y": "lwt"}}, "“lwt” is not in the model"),
        ({"surface": {"x": "age", "y": "age"}}, "two different"),
    ],
)
def test_bad_input_gets_one_plain_message(tmp_path, change, words):
    message = run(tmp_path, BIRTHS | change)
    assert words in message and message.count("\n") == 1


def test_other_files_and_names_are_refused(tmp_path):
    assert "not an analysis file" in run_file(EXAMPLES / "births.csv")
    assert "must end in" in run(tmp_path, BIRTHS, "--report", tmp_path / "report.odt")
    assert "could not be written" in run(tmp_path, BIRTHS, "--save", tmp_path / "absent" / "a.logitlab")


def test_no_events_is_a_proportion_with_null_where_nothing_is_finite(tmp_path):
    output = run(
        tmp_path, {"data": write_csv(tmp_path / "a.csv", {"y": [0] * 10}), "model": {"outcome": "y", "event": 1}}
    )
    assert output["proportion"]["exact"] == [0, pytest.approx(1 - 0.025**0.1)]
    assert output["coefficients"]["(Intercept)"]["estimate"] is None


@pytest.mark.parametrize(
    "options", [{}, {"method": "firth"}, {"covariance": "robust"}, {"covariance": {"cluster": "c"}}]
)
@pytest.mark.parametrize("seed", range(2))
def test_weights_equal_the_rows_written_out(tmp_path, seed, options):
    columns = random_columns(seed, 120) | {"c": np.arange(120) % (9 + 40 * seed)}
    counts = np.random.default_rng(seed).integers(0, 5, 120)
    asked = EVERYTHING | ({"compute": EVERYTHING["compute"][1:]} if "covariance" in options else {})
    model = {"outcome": "y", "terms": TERMS, **options}
    written = write_csv(tmp_path / "a.csv", {name: values.repeat(counts) for name, values in columns.items()})
    counted = write_csv(tmp_path / "b.csv", columns | {"n": counts})
    first = run(tmp_path, asked | {"data": written, "model": model})
    second = run(tmp_path, asked | {"data": counted, "model": model | {"weights": "n"}})
    assert second["rows_used"] == 120 and len(numbers_in(first)) > 150
    assert numbers_in(second) == pytest.approx(numbers_in(first), rel=1e-5, abs=1e-7)


@pytest.mark.parametrize("robust", [False, True])
def test_trials_equal_the_rows_written_out(tmp_path, robust):
    columns, rng = random_columns(3, 60), np.random.default_rng(3)
    trials = rng.integers(0, 7, 60)
    events = rng.binomial(trials, np.where(columns["y"], 0.7, 0.3))
    rows = np.arange(60).repeat(trials)
    y = np.concatenate([np.arange(count) < hits for count, hits in zip(trials, events, strict=True)])
    written = write_csv(
        tmp_path / "a.csv", {name: values[rows] for name, values in columns.items()} | {"y": y, "c": rows}
    )
    counted = write_csv(tmp_path / "b.csv", columns | {"y": events, "n": trials})
    asked, model = EVERYTHING | {"compute": EVERYTHING["compute"][robust:]}, {"outcome": "y", "terms": TERMS}
    first = run(
        tmp_path, asked | {"data": written, "model": model | {"covariance": {"cluster": "c"} if robust else "model"}}
    )
    second = run(
        tmp_path,
        asked | {"data": counted, "model": model | {"trials": "n", "covariance": "robust" if robust else "model"}},
    )
    assert numbers_in(second) == pytest.approx(numbers_in(first), rel=1e-5, abs=1e-7)


def test_true_and_false_name_levels(tmp_path):
    columns = random_columns(0) | {"t": np.arange(300) % 3 == 0}
    model = {"outcome": "y", "event": True, "terms": ["t"], "categorical": {"t": True}}
    output = run(
        tmp_path, {"data": write_csv(tmp_path / "a.csv", columns), "model": model, "scenarios": [{"t": False}]}
    )
    assert output["scenarios"][0]["probability"] == pytest.approx(columns["y"][~columns["t"]].mean())
    assert "t[False]" in output["coefficients"]


def in_a_process(code, **environment):
    command = [sys.executable, "-c", f"import main; {code}"]
    return subprocess.run(command, cwd=EXAMPLES.parents[1], env=os.environ | environment, capture_output=True)


def test_the_version_is_printed():
    assert in_a_process("main.main(['--version'])").stdout.split() == [b"LogitLab", VERSION.encode()]


def test_a_redirected_message_keeps_a_name_in_any_script():
    ended = in_a_process(f"main.main(['run', {'Łąka 数据.json'!a}])", PYTHONIOENCODING="cp1252")
    assert "Łąka 数据.json" in ended.stderr.decode()


def test_scipys_own_blas_is_held_to_one_thread():
    code = "main.main(['run', 'none']); import scipy.linalg, threadpoolctl as t; "
    code += "print(*{each['num_threads'] for each in t.threadpool_info()})"
    assert in_a_process(code, OPENBLAS_NUM_THREADS="2").stdout.split() == [b"1"] * (sys.platform != "darwin")


@pytest.mark.skipif(os.name != "nt", reason="only Windows locks a file that is open")
def test_a_report_that_is_open_elsewhere_is_named_as_such(tmp_path):
    with (tmp_path / "a.R").open("w"):
        assert "open in another program" in run_file(EXAMPLES / "births.json", "--script", tmp_path / "a.R")

"""The equation, the points and both calculators give the product's own probabilities."""

import csv
import json
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from builders import fit, random_columns, table
from numpy.testing import assert_allclose
from PySide6.QtQml import QJSEngine
from scipy.special import expit

from estimation.analysis.handover.equation import equation_of
from estimation.analysis.handover.points import drivers, points_score
from estimation.analysis.scoring import score
from estimation.errors import InputError
from estimation.model.spec import ByOutcome, Shaped
from estimation.phrases import Wording
from estimation.report.writers.calculators.files import write_calculator

LEVELS = {"a": "=1+1", "b": '</script><b>"x', "c": "01"}
CASES = {"x": [-4.0, 0.3, 5], "z": [0.2, 1.1, 7.5], "g": list(LEVELS.values()), "=h": ["u", "v", "u"]}
TERMS = [(Shaped("x", "spline", 4), "=h"), Shaped("z", "log"), "g"]
MODELS = {
    "shapes": (TERMS, {}),
    "prevalence": ([Shaped("x", "quadratic"), ("z", "g"), "=h"], {"sampled_by_outcome": ByOutcome(0.03)}),
    "groups": (TERMS, {"random_intercept": "c"}),
}


def fitted(terms, options):
    columns = random_columns(1, 800) | {"c": np.arange(800) // 20}
    columns["y"] |= columns["c"] % 5 == 0
    found = fit(columns | {"g": [LEVELS[each] for each in columns["g"]], "=h": columns["h"]}, terms, **options)
    return replace(found, link=replace(found.link, recalibration=(0.2, 0.9)))


@pytest.fixture(params=MODELS, scope="module")
def model(request):
    found = fitted(*MODELS[request.param])
    return found, expit(score(found, table(**CASES)).log_odds)


def test_the_web_page(model, tmp_path, qapp):
    (found, wanted), engine = model, QJSEngine()
    write_calculator(equation_of(found), Wording(), tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    data, arithmetic, _ = re.findall(r"<script.*?>(.*?)</script>", page, re.S)
    assert "<b>" not in page and "://" not in page
    fields = json.loads(data)["fields"]
    for case, chance in enumerate(wanted):
        values = [
            each["levels"].index(CASES[each["title"]][case]) if each["levels"] else CASES[each["title"]][case]
            for each in fields
        ]
        assert engine.evaluate(f"{arithmetic}; chance({data}, {values})").toNumber() == pytest.approx(chance, rel=1e-8)


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_the_workbook_recalculated_in_libreoffice(model, tmp_path):
    found, wanted = model
    write_calculator(equation_of(found), Wording(), tmp_path / "a.xlsx")
    for case in range(4):
        book = openpyxl.load_workbook(tmp_path / "a.xlsx")
        assert [each.data_type for each in book["Levels"]["A"]] == ["s"] * 5
        book["Calculator"]["B4"].number_format = "0.000000000000"
        for name, entry in book["Calculator"].iter_rows(min_row=6, max_col=2):
            entry.value = "unknown" if case == 3 and name.value == "g" else CASES[name.value][case % 3]
            entry.data_type = "s" if isinstance(entry.value, str) else "n"
        book.save(tmp_path / f"{case}.xlsx")
    command = [
        "soffice",
        f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}",
        "--headless",
        "--convert-to",
        "csv",
    ]
    subprocess.run([*command, *(f"{case}.xlsx" for case in range(4))], cwd=tmp_path, check=True, capture_output=True)
    answers = [
        list(csv.reader((tmp_path / f"{case}.csv").read_text("latin-1").splitlines()))[3][1] for case in range(4)
    ]
    assert_allclose(np.array(answers[:3], float), wanted, atol=1e-9)
    assert answers[3] == "Check the values"


def test_points_add_up_to_the_probability(model):
    found, rng = model[0], np.random.default_rng(1)
    points = points_score(found)
    assert max(number for lines in points.lines.values() for _, number in lines) == 100
    for _ in range(20):
        chosen = {part: lines[rng.integers(len(lines))] for part, lines in points.lines.items()}
        values = {name: value for part, (own, _) in chosen.items() for name, value in zip(part, own, strict=True)}
        case = {
            name: [found.variables[name].levels[value] if name in ("g", "=h") else value]
            for name, value in values.items()
        }
        from_points = np.interp(sum(number for _, number in chosen.values()), *points.totals)
        assert from_points == pytest.approx(expit(score(found, table(**case)).log_odds[0]), abs=0.04)


def test_a_straight_line_drives_by_its_slope_times_its_mean_deviation():
    columns = random_columns(2)
    found = fit(columns, ["x", "z"])
    wanted = {
        (name,): abs(found.estimates[found.place(name)]) * np.abs(columns[name] - columns[name].mean()).mean()
        for name in "xz"
    }
    assert drivers(found) == pytest.approx(wanted)


def test_a_level_without_events_is_not_handed_over():
    columns = random_columns(1)
    with pytest.raises(InputError, match="One outcome only"):
        equation_of(fit(columns | {"y": columns["y"] & (columns["g"] != "c")}, ["x", "g"]))

"""Each kind of file is read back, and its numbers compared with the JSON of the same run."""

import csv
import html
import re
import shutil
import subprocess
import sys

import docx
import numpy as np
import openpyxl
import pypdf
import pytest
from builders import EXAMPLES, random_columns, run, run_file, table, write_csv
from numpy.testing import assert_allclose

from estimation.report.numbers import number
from estimation.report.writers.data import save_table

AWKWARD = ["=1+1", "<b>x</b>", "R&D", 'a"b', "Łąka\\n"]
NAME = '=x"); stop("<i>'


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    columns, rows = random_columns(0, 400, "abcde"), np.arange(400)
    columns["g"] = np.array(AWKWARD)[np.unique(columns["g"], return_inverse=True)[1]]
    columns["h"][columns["g"] == "R&D"] = "u"
    extra = {
        NAME: columns.pop("x"),
        "count": rows % 3 + 1,
        "few": rows % 11,
        "many": rows % 200,
        "if": columns["z"] * 2,
    }
    others, events = np.flatnonzero(~columns["y"]), np.flatnonzero(columns["y"])
    extra |= {
        "rare": np.where(np.isin(rows, others[:3]), "c", np.where(rows % 2, "a", "b")),
        "lone": np.isin(rows, [*others[:9], events[0]]) * 1,
        "forty": rows % 40,
        "single": (rows == 0) * 1,
        "tries": rows * 0 + 30,
        "hits": rows * 7 % 23 + 2,
    }
    data = write_csv(tmp_path_factory.mktemp("data") / "data.csv", columns | extra)
    return {"data": data, "model": {"outcome": "y", "terms": [NAME, "g", "z"], "categorical": {"g": "R&D"}}}


@pytest.fixture(scope="module")
def reports(analysis, tmp_path_factory, qapp):
    folder = tmp_path_factory.mktemp("reports")
    options = [part for suffix in ("docx", "html", "pdf", "xlsx") for part in ("--report", folder / f"report.{suffix}")]
    more = {"study": {"replications": 50}, "scenarios": [{}, {"z": 2}], "split_by": "g"}
    kept = {"kept": [{"name": "<u>", "model": {"outcome": "y", "terms": ["z"]}}]}
    return folder, list(run(folder, analysis | more | kept, *options)["coefficients"].values())


def test_word(reports):
    file = docx.Document(reports[0] / "report.docx")
    grid = next(each for each in file.tables if each.cell(0, 1).text == "Estimate")
    intercept, *slopes = (number(each["estimate"]) for each in reports[1])
    assert [cell.text for cell in grid.column_cells(1) if cell.text[-1:].isdigit()] == [*slopes, intercept]
    labels = " ".join(cell.text for cell in grid.column_cells(0))
    assert all(text in labels for text in (NAME, *AWKWARD)) and len(file.inline_shapes) == 14
    assert len([each for each in file.paragraphs if each.style.name == "Heading 1"]) == 12


def test_web_page(reports):
    page = (reports[0] / "report.html").read_text("utf-8")
    assert all(f">{number(each['se'])}</td>" in page for each in reports[1])
    assert all(html.escape(text) in page for text in (NAME, *AWKWARD)) and "<i>" not in page and "<u>" not in page
    assert set(re.findall(r'(?:src|href)="(\w+):', page)) == {"data"}


def test_pdf(reports):
    pages = pypdf.PdfReader(reports[0] / "report.pdf").pages
    text = "".join("".join(page.extract_text().split()) for page in pages)
    assert all(number(each["estimate"]) + number(each["se"]) in text for each in reports[1])
    assert "<b>x</b>" in text and "Versionsandseed" in text


def test_excel_has_numbers_at_full_precision_and_no_formula(reports):
    book = openpyxl.load_workbook(reports[0] / "report.xlsx")
    rows = list(book["Estimates"].values)
    top = next(place for place, row in enumerate(rows) if row[1] == "Estimate")
    numbers = [row for row in rows[top + 1 :] if row[1] is not None][: len(reports[1])]
    for row, each in zip(numbers, [*reports[1][1:], reports[1][0]], strict=True):
        assert_allclose(row[1:7], [each["estimate"], each["se"], each["z"], each["p"], *each["wald"]], rtol=1e-14)
    assert rows[top + 1][0] == NAME
    assert not [cell for sheet in book for row in sheet.rows for cell in row if cell.data_type == "f"]


def test_a_proportion_has_a_report(tmp_path, qapp):
    low = run_file(EXAMPLES / "coin.json", "--report", tmp_path / "a.html")["proportion"]["wilson"][0]
    assert f"CI {100 * low:.1f}% to" in (tmp_path / "a.html").read_text("utf-8")


SHAPES = [{"column": NAME, "shape": "spline"}, {"column": "z", "shape": "log"}, ["z", "h"]]
MODELS = {
    "plain": {},
    "proportion": {"terms": []},
    "shapes": {"terms": SHAPES, "weights": "count"},
    "redundant": {"terms": [{"column": "z", "shape": "quadratic"}, "if", ["g", "h"]], "categorical": {"g": "=1+1"}},
    "firth": {"method": "firth", "weights": "count"},
    "robust": {"covariance": "robust", "weights": "count"},
    "cluster": {"covariance": {"cluster": "many"}},
    "limit": {"terms": [NAME, "rare"]},
    "stepped": {"terms": [NAME, "lone"], "covariance": {"cluster": "forty"}},
    "scaled": {"outcome": "hits", "trials": "tries", "terms": [NAME, "single"]},
    "jackknife": {"covariance": {"cluster": "few"}},
}
R_PACKAGES = {"firth": "logistf", **dict.fromkeys(("robust", "cluster", "jackknife", "stepped"), "sandwich")}


@pytest.mark.parametrize("suffix", [".py", ".R"])
@pytest.mark.parametrize("kind", MODELS)
def test_scripts_repeat_the_fit(analysis, tmp_path, kind, suffix):
    command = [sys.executable, "-X", "utf8"] if suffix == ".py" else [shutil.which("Rscript")]
    package = R_PACKAGES.get(kind, "stats")
    if suffix == ".R" and (
        not command[0] or subprocess.run([*command, "-e", f"library({package})"], capture_output=True).returncode
    ):
        pytest.skip(f"needs R with {package}")
    script = tmp_path / f"my fit{suffix}"
    found = run(tmp_path, analysis | {"model": analysis["model"] | MODELS[kind]}, "--script", script)["coefficients"]
    printed = subprocess.run([*command, script], capture_output=True, encoding="utf-8", check=True).stdout
    numbers = np.array([float(word) for word in printed.split() if re.fullmatch(r"-?\d\.\d{4,}(e.\d+)?", word)])
    assert len(numbers) > 4
    for each in (each for each in found.values() if each["estimate"] is not None):
        wanted = [each["se"], *each["wald"]] if kind != "firth" else each["profile"] if suffix == ".R" else [each["se"]]
        assert all(np.abs(numbers - value).min() < 1e-4 * each["se"] for value in (each["estimate"], *wanted))


def test_saved_rows_stay_text(tmp_path):
    data = table(**{"=name": ["=1+1", "007", None], "id": [1.7e12 + 1, np.nan, -3]})
    save_table(data, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [["'=name", "id"], ["'=1+1", "1700000000001"], ["007", ""], ["", "-3"]]
    save_table(data, tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][:3]] == [("=name", "s"), ("=1+1", "s"), ("007", "s")]

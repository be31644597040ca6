"""Saved rows come back as they were, or the save is refused in plain words."""

import csv
import re
import shutil
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
from builders import EXAMPLES, fit, random_columns, table
from numpy.testing import assert_allclose

from estimation.data.reading.files import read_file, read_pasted
from estimation.data.reading.options import ImportOptions
from estimation.errors import InputError
from estimation.project.analysis import Analysis, DataSource
from estimation.project.other_file import score_file
from estimation.project.sources import load
from estimation.report.writers.data import save_table
from estimation.report.writers.scripts.files import write_script

SIGNS = ["+", "-", "+/-", "-ve", "@home", "=x", "'+", "''+", "'tis", "-5", "<r>a</r>"]


def cells(column):
    return [column.cell(row) for row in range(len(column))]


def no_formula_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return not [cell for row in csv.reader(file) for cell in row if re.match(r"\s*([=+@]|-(?!\d))", cell)]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("levels", [SIGNS, ["+", "-"], ["'+", "'-"]])
def test_levels_and_names_come_back(tmp_path, suffix, levels):
    data = table(**{levels[0]: levels * 3, levels[1]: np.arange(3 * len(levels)) % 2})
    save_table(data, tmp_path / f"a{suffix}")
    again = read_file(tmp_path / f"a{suffix}", ImportOptions(header_row=1))
    assert again.names == data.names and cells(again.columns[0]) == levels * 3
    assert suffix == ".xlsx" or no_formula_in(tmp_path / "a.csv")


def test_stray_cells_come_back(tmp_path):
    data = read_pasted("x,y\n-1e-30,a\n2.5,b\n-,a\n4,b\n", ImportOptions())
    save_table(data, tmp_path / "a.csv")
    assert cells(read_file(tmp_path / "a.csv", ImportOptions()).columns[0]) == ["-1e-30", "2.5", "-", "4"]


def test_a_file_keeps_apostrophes_of_its_own():
    assert cells(read_pasted("g,y\n+,1\n'+,0\n", ImportOptions()).columns[0]) == ["+", "'+"]


def test_a_saved_file_can_be_scored(tmp_path):
    columns = random_columns(0, levels="+-")
    columns["=x"] = columns.pop("x")
    found, source = fit(columns, ["g", "=x"]), DataSource(path=str(tmp_path / "a.csv"))
    save_table(table(**columns), tmp_path / "a.csv")
    chances = score_file(found, Analysis(source), table(**columns), load(source).table).column("Probability").values
    assert chances.mean() == pytest.approx(columns["y"].mean())


@pytest.mark.parametrize("suffix", [".py", ".R"])
@pytest.mark.parametrize(
    "levels", [SIGNS, ["a\rb", "a\nb", "a\0b", "ab"], ["NA", "\\u0000", 'a"b', "Ł,😀", "01", "1"]], ids=range(3)
)
def test_scripts_give_the_fit_for_any_levels(tmp_path, suffix, levels):
    if not (program := sys.executable if suffix == ".py" else shutil.which("Rscript")):
        pytest.skip("needs R")
    found = fit(random_columns(1, 600, levels), ["g"])
    write_script(found, 0.95, tmp_path / f"fit{suffix}")
    options = ["-X", "utf8"] * (suffix == ".py")
    printed = subprocess.run([program, *options, tmp_path / f"fit{suffix}"], capture_output=True, check=True).stdout
    numbers = np.array([float(word) for word in re.findall(rb"-?\d\.\d{4,}(?:e.\d+)?", printed)])
    assert_allclose([np.abs(numbers - each).min() for each in found.estimates], 0, atol=1e-6)
    assert no_formula_in(tmp_path / "fit-data.csv")


@pytest.mark.parametrize("text", ["x" * 32_768, "😀" * 16_384], ids=["letters", "pairs"])
def test_excel_never_cuts_text(tmp_path, text):
    for data in (table(note=["a", text]), table(**{text: [1, 2]})):
        with pytest.raises(InputError, match="holds 32,767 characters"):
            save_table(data, tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())
    save_table(table(note=[text[1:]]), tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"].value == text[1:]


def test_excel_shows_times_of_day(tmp_path):
    data = read_pasted("day,moment\n2024-01-31,2024-01-31 10:30:05\n2024-02-01,2024-02-01\n", ImportOptions())
    save_table(data, tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [cell.number_format for cell in sheet[2]] == ["yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"]


def limited(limit, size, code, *arguments):
    start = f"import resource, sys; resource.setrlimit(resource.{limit}, ({size}, {size}))\n"
    command = [sys.executable, "-B", "-c", start + code, *arguments]
    return subprocess.run(command, cwd=EXAMPLES.parent.parent, capture_output=True, text=True, timeout=120)


RUN = "import main; sys.exit(main.main(sys.argv[1:]))"
SAVE = """
import pathlib, numpy
from estimation.data.table import NumberColumn, Table
from estimation.errors import InputError
from estimation.report.writers.data import save_table
try:
    save_table(Table((NumberColumn("x", numpy.arange(float(sys.argv[2]))),)), pathlib.Path(sys.argv[1]))
except InputError as error:
    sys.exit(str(error))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("name", ["few.xlsx", "many.xlsx", "report.xlsx", "report.docx"])
def test_a_full_disk_gets_one_plain_line(tmp_path, name):
    if name.startswith("report"):
        ended = limited("RLIMIT_FSIZE", 3000, RUN, "run", EXAMPLES / "coin.json", "--report", tmp_path / name)
    else:
        ended = limited("RLIMIT_FSIZE", 3000, SAVE, tmp_path / name, "2" if name == "few.xlsx" else "5000")
    assert "too large" in ended.stderr and "Traceback" not in ended.stderr and not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on addresses")
@pytest.mark.parametrize("megabytes", [430, 620, 680, 740, 820])
def test_a_report_ends_under_a_cap_on_memory(tmp_path, megabytes):
    ended = limited(
        "RLIMIT_AS", megabytes * 10**6, RUN, "run", EXAMPLES / "births.json", "--report", tmp_path / "a.docx"
    )
    assert (ended.returncode, (tmp_path / "a.docx").exists()) in ((0, True), (2, False)), ended.stderr
    assert "Traceback" not in ended.stderr and (not ended.returncode or "memory" in ended.stderr)

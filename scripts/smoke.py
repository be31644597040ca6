"""Try an installed or bundled LogitLab from outside the checkout, on the paths that load a library or a resource late.

Usage: smoke.py PROGRAM
"""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd
import pypdf
import pyreadstat
import xlsxwriter

ROOT = Path(__file__).resolve().parent.parent
BIRTHS = ROOT / "resources" / "examples" / "births.csv"
MODEL = {"outcome": "low", "terms": ["age", "smoke"]}
# From statsmodels, on the same rows.
SMOKING_ESTIMATE = 0.69185
WINDOW_SECONDS = 8


def try_application(program: Path) -> None:
    shipped = find_shipped_files(program)
    with tempfile.TemporaryDirectory(prefix="LogitLab trial ") as folder:
        trial = Trial(program, Path(folder))
        for example in sorted((shipped / "resources" / "examples").glob("*.json")):
            require(trial.run(example)["rows_used"] > 0, f"the example {example.stem} runs")
        try_readers(trial)
        try_methods(trial)
        try_writers(trial)
        trial.open_window(shipped / "resources" / "examples" / "births.json")


def require(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {claim}")
    print(f"ok: {claim}", flush=True)


def find_shipped_files(program: Path) -> Path:
    """The folder that holds the program's resources and manual, which must be all that the checkout has."""
    places = [program.parent / "_internal", program.parent.parent / "Resources"]
    places += program.parent.parent.glob("[Ll]ib/**/site-packages")
    shipped = next((place for place in places if (place / "resources").is_dir()), program.parent)
    files = [file for folder in ("resources", "docs") for file in (ROOT / folder).rglob("*.*")]
    wanted = [file.relative_to(ROOT) for file in files if file.suffix not in (".py", ".pyc")]
    absent = [str(file) for file in wanted if not (shipped / file).is_file()]
    require(not absent, " ".join([f"all {len(wanted)} files of the resources and the manual are shipped", *absent]))
    return shipped


class Trial:
    """Runs the program in an empty folder, with no Python on the path and none of the user's settings."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder
        hidden = ("PYTHON", "VIRTUAL_ENV", "QT_", "XDG_", "DISPLAY", "WAYLAND_DISPLAY")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
        self.environment |= dict.fromkeys(("PATH", "HOME", "APPDATA", "LOCALAPPDATA"), str(folder))

    def analysis(self, data: str, model: dict[str, Any] = MODEL, **more: Any) -> Path:
        file = self.folder / "analysis.json"
        file.write_text(json.dumps({"data": {"path": data}, "model": model, **more}), encoding="utf-8")
        return file

    def run(self, *arguments: str | Path) -> Any:
        command = [self.program, "run", *arguments]
        done = subprocess.run(command, cwd=self.folder, env=self.environment, stdout=subprocess.PIPE, timeout=300)
        if done.returncode:
            sys.exit(f"FAILED with status {done.returncode}: {' '.join(map(str, command))}")
        return json.loads(done.stdout)

    def open_window(self, file: Path) -> None:
        environment = self.environment | {"QT_QPA_PLATFORM": "offscreen"}
        with subprocess.Popen([self.program, file], cwd=self.folder, env=environment, stderr=subprocess.PIPE) as window:
            try:
                complaints = window.communicate(timeout=WINDOW_SECONDS)[1]
                stayed_open = False
            except subprocess.TimeoutExpired:
                window.kill()
                complaints = window.communicate()[1]
                stayed_open = True
        sys.stderr.write(complaints.decode(errors="replace"))
        require(stayed_open and b"Traceback" not in complaints, "the window opens on an example and raises nothing")


def has_known_answer(results: Any) -> bool:
    return bool(abs(results["coefficients"]["smoke"]["estimate"] - SMOKING_ESTIMATE) < 1e-4)


def try_readers(trial: Trial) -> None:
    births = pd.read_csv(BIRTHS)
    births["seen"] = pd.date_range("1986-01-01", periods=len(births))
    births.to_csv(trial.folder / "births.csv", index=False, date_format="%d %b %Y")
    births.to_parquet(trial.folder / "births.parquet")
    pyreadstat.write_sav(births, str(trial.folder / "births.sav"))
    pyreadstat.write_dta(births, str(trial.folder / "births.dta"))
    with xlsxwriter.Workbook(trial.folder / "births.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        for place, name in enumerate(births):
            sheet.write_column(0, place, [name, *births[name].tolist()])
    for kind in ("csv", "parquet", "sav", "dta", "xlsx"):
        require(has_known_answer(trial.run(trial.analysis(f"births.{kind}"))), f"a .{kind} file gives the known fit")


def try_methods(trial: Trial) -> None:
    spline = {"outcome": "low", "terms": [{"column": "lwt", "shape": "spline", "df": 3}, "smoke"]}
    extras = ["profile_intervals", "term_tests", "effects", "diagnostics"]
    results = trial.run(trial.analysis("births.csv", spline, compute=extras))
    require(results["term_tests"]["lwt"]["df"] == 3, "a spline is fitted, tested and checked")

    # Low birth weight is defined by the weight, so the weight separates it.
    results = trial.run(trial.analysis("births.csv", {"outcome": "low", "terms": ["bwt"]}))
    require(results["separated"], "separation is found")

    rows = (f"{int(row % 7 < 3)},site {row % 60},group {row % 11},{row % 13}\n" for row in range(200_000))
    (trial.folder / "sites.csv").write_text("y,site,group,x\n" + "".join(rows), encoding="utf-8")
    results = trial.run(trial.analysis("sites.csv", {"outcome": "y", "terms": ["site", "group", "x"]}))
    require(len(results["coefficients"]) == 71, "a model with many levels is fitted")


def try_writers(trial: Trial) -> None:
    analysis = trial.analysis("births.csv")
    trial.run(analysis, "--save", "saved.logitlab")
    require(has_known_answer(trial.run("saved.logitlab")), "a saved project gives the known fit")
    for option, name, mark in [
        ("--report", "report.docx", b"word/media/"),
        ("--report", "report.xlsx", b"xl/worksheets/"),
        ("--report", "report.html", b"data:image/"),
        ("--report", "report.pdf", b"/Font"),
        ("--script", "fit.R", b"glm("),
        ("--script", "fit.py", b"import "),
    ]:
        trial.run(analysis, option, name)
        file = trial.folder / name
        is_whole = file.suffix not in (".docx", ".xlsx") or zipfile.is_zipfile(file)
        require(is_whole and mark in file.read_bytes(), f"{option} writes {name}")
    # Without fonts, Qt draws a square for each letter and reports nothing.
    words = pypdf.PdfReader(trial.folder / "report.pdf").pages[0].extract_text().split()
    require({"Methods", "logistic", "regression,"} <= set(words), "the PDF has words in it")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try_application(Path(sys.argv[1]).absolute())

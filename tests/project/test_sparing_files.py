"""What a save must leave alone, and what it must leave out."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from builders import EXAMPLES, run, run_file

from estimation.project.analysis import Analysis, DataSource, write_analysis
from estimation.project.archive import read_project

MODEL = {"outcome": "low", "terms": ["age"]}
BIRTHS = {"data": {"path": str(EXAMPLES / "births.csv")}, "model": MODEL}
ROWS = (EXAMPLES / "births.csv").read_bytes()


def births_at(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(ROWS)
    return {"data": {"path": str(path)}, "model": MODEL}


@pytest.mark.parametrize("is_source", [True, False])
def test_the_data_of_a_script_take_a_free_name(tmp_path, is_source):
    own = births_at(tmp_path / "fit-data.csv")
    for script in ("fit.py", "fit.R", "fit.py"):
        run(tmp_path, own if is_source else BIRTHS, "--script", tmp_path / script)
        assert '"fit-data-2.csv"' in (tmp_path / script).read_text()
    assert (tmp_path / "fit-data.csv").read_bytes() == ROWS
    assert {each.name for each in tmp_path.glob("*.csv")} == {"fit-data.csv", "fit-data-2.csv"}


def test_the_data_of_a_script_do_not_stand_in_for_a_source_that_is_gone(tmp_path):
    run(tmp_path, births_at(tmp_path / "fit-data.csv"), "--save", tmp_path / "a.logitlab")
    (tmp_path / "fit-data.csv").unlink()
    run_file(tmp_path / "a.logitlab", "--script", tmp_path / "fit.R")
    assert [each.name for each in tmp_path.glob("*.csv")] == ["fit-data-2.csv"]


def test_the_file_that_is_run_is_not_replaced(tmp_path):
    path = tmp_path / "choices.py"
    path.write_text(json.dumps(BIRTHS))
    assert "is being run" in run_file(path, "--script", path) and json.loads(path.read_text()) == BIRTHS


@pytest.mark.parametrize(("option", "name"), [("--save", "a.logitlab"), ("--script", "a.R"), ("--report", "a.html")])
def test_a_read_only_file_is_not_replaced(tmp_path, option, name):
    (tmp_path / name).write_text("mine")
    (tmp_path / name).chmod(0o444)
    assert "is read-only" in run(tmp_path, BIRTHS, option, tmp_path / name)
    assert (tmp_path / name).read_text() == "mine" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(("place", "stored"), [("work/raw", "raw/b.csv"), ("secret", "b.csv"), (".", "b.csv")])
def test_a_project_names_no_folder_outside_its_own(tmp_path, place, stored):
    analysis, project = births_at(tmp_path / place / "b.csv"), tmp_path / "work" / "a.logitlab"
    project.parent.mkdir(exist_ok=True)
    run(tmp_path, analysis, "--save", project)
    with zipfile.ZipFile(project) as archive:
        assert json.loads(archive.read("analysis.json"))["data"] == {"path": stored}
    moved = shutil.move(project.parent, tmp_path / "moved")
    assert read_project(moved / "a.logitlab").analysis.data.path == str(moved / stored)


def test_choices_alone_leave_out_pasted_data(tmp_path):
    write_analysis(Analysis(DataSource(pasted="name,y\nAda,1\n")), tmp_path / "a.json")
    assert "Ada" not in (tmp_path / "a.json").read_text()
    assert "but not the data" in run_file(tmp_path / "a.json")


def test_the_next_save_removes_the_draft_of_a_killed_one(tmp_path):
    code = (
        "import sys, pathlib; from estimation.files import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    )
    command, pipe = [sys.executable, "-c", code, tmp_path / "a.csv"], subprocess.PIPE
    with subprocess.Popen(command, cwd=EXAMPLES.parent.parent, stdin=pipe, stdout=pipe) as writer:
        writer.stdout.readline()
        run(tmp_path, BIRTHS, "--save", tmp_path / "a.logitlab")
        assert len(list(tmp_path.glob(".*.part"))) == 1  # still in use
        writer.kill()
    (tmp_path / ".mine.part").touch()
    os.utime(tmp_path / ".mine.part", (0, 0))
    run(tmp_path, BIRTHS, "--save", tmp_path / "a.logitlab")
    assert [each.name for each in tmp_path.glob(".*.part")] == [".mine.part"]

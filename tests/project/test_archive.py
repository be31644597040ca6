import errno
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from builders import EXAMPLES, numbers_in, run_file
from msgspec.structs import replace

from estimation.data.dataset import Dataset
from estimation.data.table import Table, TextColumn
from estimation.errors import InputError
from estimation.model.spec import Model
from estimation.project.analysis import Analysis, DataSource
from estimation.project.archive import read_project, write_project
from estimation.project.project import Project
from estimation.project.sources import load_project

VERSION_1 = Path(__file__).with_name("version-1.logitlab")
TEXT = (
    "n,t,d,s\n1.50,North,2024-01-31,1\n2.50,north,,2\n,NA,1960-02-01 "
    "10:30,x\n1.50,Łąka,2024-03-01,4\n2.50,=1+1,2024-03-02,5\n"
)


def test_a_version_1_project_gives_the_numbers_it_was_saved_with():
    expected = json.loads(VERSION_1.with_suffix(".json").read_text("utf-8"))
    found = numbers_in(run_file(VERSION_1))
    assert {path: found[path] for path in numbers_in(expected)} == pytest.approx(numbers_in(expected), rel=1e-6)
    analysis = read_project(VERSION_1).analysis
    assert (len(analysis.prepare), analysis.kept[0].name, analysis.scenario_names) == (
        15,
        "Age alone",
        ("Young", "Old"),
    )


def test_a_version_1_project_keeps_the_event_and_the_references_that_it_left_to_the_defaults(tmp_path):
    path = VERSION_1.with_stem("version-1-defaults")
    analysis = read_project(path).analysis
    assert (analysis.model.event, analysis.model.categorical) == ("Healthy", {"site": "A", "dose": "1"})
    assert (analysis.kept[0].model.event, analysis.kept[0].model.categorical) == ("Healthy", {"site": "A"})
    write_project(
        Project(replace(analysis, model=replace(analysis.model, method="firth")), read_project(path).source),
        tmp_path / "a.logitlab",
    )
    # What version 0.1.0 printed, when a level without events meant Firth's method.
    assert run_file(tmp_path / "a.logitlab")["coefficients"]["site[B]"]["estimate"] == pytest.approx(-1.275745956)


def test_a_files_codes_for_its_levels_come_back(tmp_path):
    column = TextColumn("y", np.array([0, 1, 1], np.int32), ("Kept", "Lost"), numbers={"Kept": 0.0, "Lost": 1.0})
    analysis = Analysis(DataSource(pasted="y"), Model("y"))
    write_project(Project(analysis, Dataset(Table((column,)), 3)), tmp_path / "a.logitlab")
    assert run_file(tmp_path / "a.logitlab")["event"] == "Lost"


def test_every_kind_of_column_comes_back(tmp_path):
    project = load_project(Analysis(DataSource(pasted=TEXT)))
    write_project(project, tmp_path / "a.logitlab")
    again = read_project(tmp_path / "a.logitlab")
    assert again.analysis == project.analysis
    for old, new in zip(project.source.table.columns, again.source.table.columns, strict=True):
        assert type(old) is type(new) and [old.cell(row) for row in range(5)] == [new.cell(row) for row in range(5)]
    text = again.source.table.column("t")
    assert text.lookalikes and text.na_cells.tolist() == [False, False, True, False, False]


def test_simulated_data_and_their_truth_are_stored(tmp_path):
    first = run_file(EXAMPLES / "two-predictors.json", "--save", tmp_path / "a.logitlab")
    assert numbers_in(run_file(tmp_path / "a.logitlab")) == numbers_in(first)
    source = read_project(tmp_path / "a.logitlab").source
    assert source.true_log_odds == pytest.approx(source.table.column("x1").values + source.table.column("x2").values)


def rewritten(folder, name, change):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(folder / "new.logitlab", "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return folder / "new.logitlab"


def test_a_newer_version_is_named(tmp_path):
    newer = rewritten(tmp_path, "manifest.json", lambda _: '{"format": "logitlab-project", "version": 3, "more": 1}')
    assert "newer version" in run_file(newer)


def test_damage_gives_a_project_or_a_plain_refusal(tmp_path):
    rng, refused = np.random.default_rng(0), 0

    def spoil(content):
        content = bytearray(content)
        for place in rng.integers(len(content), size=rng.integers(1, 4)):
            content[place] = rng.choice(list(b'019-"[]\x00\xff'))
        return bytes(content[: rng.integers(len(content))] if rng.random() < 0.15 else content)

    for attempt in range(300):
        member = ["analysis.json", "table.json", "data.parquet", "manifest.json", None][attempt % 5]
        path = rewritten(tmp_path, member, spoil)
        if member is None:
            path.write_bytes(spoil(path.read_bytes()))
        try:
            table = read_project(path).source.table
            assert all(isinstance(column.cell(len(table) - 1), str) for column in table.columns)
        except InputError:
            refused += 1
    assert refused > 150


def test_a_full_disk_leaves_the_previous_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "a.logitlab"
    path.write_bytes(VERSION_1.read_bytes())
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in run_file(EXAMPLES / "titanic.json", "--save", path)
    assert path.read_bytes() == VERSION_1.read_bytes() and list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("reaction", ["SIG_DFL", "SIG_IGN"], ids=["killed", "write fails"])
def test_a_save_that_stops_half_way_leaves_the_previous_file_whole(tmp_path, reaction):
    path = tmp_path / "a.logitlab"
    path.write_bytes(VERSION_1.read_bytes())
    code = (
        f"import resource, signal, sys, main; signal.signal(signal.SIGXFSZ, signal.{reaction});"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000));"
        "sys.exit(main.main(sys.argv[1:]))"
    )
    command = [sys.executable, "-B", "-c", code, "run", EXAMPLES / "titanic.json", "--save", path]
    ended = subprocess.run(command, cwd=EXAMPLES.parent.parent, capture_output=True, text=True)
    assert ended.returncode < 0 if reaction == "SIG_DFL" else ended.returncode == 2 and "Traceback" not in ended.stderr
    assert path.read_bytes() == VERSION_1.read_bytes()

import sys
import threading

import pytest
import xlsxwriter

from estimation import memory
from estimation.data.reading import files, limits
from estimation.errors import InputError
from estimation.progress import Cancelled, Monitor, monitored

LONG = "a,b\n" + "".join(f"{number}.5,x\n" for number in range(5000))


@pytest.mark.parametrize(
    ("limit", "word"), [("MOST_ROWS", "rows"), ("MOST_COLUMNS", "columns"), ("MOST_BYTES", "takes")]
)
def test_past_a_limit(read, monkeypatch, limit, word):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match=word):
        read(LONG)


def test_too_little_memory(read, small_parts, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 1000)
    with pytest.raises(InputError, match="memory"):
        read(LONG)


@pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")
def test_a_control_group_caps_the_memory(tmp_path, monkeypatch):
    (tmp_path / "outer" / "inner").mkdir(parents=True)
    (tmp_path / "own").write_text("0::/outer/inner\n")
    for name, text in {"max": "5000", "current": "3000", "stat": "inactive_file 500\n"}.items():
        (tmp_path / "outer" / f"memory.{name}").write_text(text)
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    assert memory.available_memory() == 2500


def test_a_small_workbook_that_spans_a_vast_sheet_is_refused(tmp_path, read):
    with xlsxwriter.Workbook(path := tmp_path / "vast.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match="memory"):
        read(path.read_bytes(), "copy.xlsx")


def test_progress_rises(read, small_parts):
    fractions = []
    with monitored(Monitor(lambda stage, fraction: fractions.append(fraction))):
        read(LONG)
    assert len(fractions) > 3
    assert fractions == sorted(fractions)
    assert 0 < fractions[0] < fractions[-1] <= 1


def test_cancel_does_not_wait_for_a_library_call(read, monkeypatch):
    monitor, released = Monitor(), threading.Event()

    def long_call(*_):
        monitor.cancel()
        released.wait()

    monkeypatch.setattr(files, "read_grid", long_call)
    try:
        with monitored(monitor), pytest.raises(Cancelled):
            read(LONG)
    finally:
        released.set()

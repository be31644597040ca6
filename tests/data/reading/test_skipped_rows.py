"""Rows that are labelled like totals, and bringing back any row that was skipped."""

import json

import openpyxl
import pytest

from estimation.data.reading.files import preview, read_file
from estimation.data.reading.options import ImportOptions, spell_lines, typed_lines
from estimation.errors import InputError
from main import main

HEADER = "name,ill,age\n"
BODY = "Ann,0,6\nBen,1,7\nCy,0,2\nDi,1,5\nEd,0,3\nFlo,1,9\n"
NUMBERED = "id,ill,age\n1,0,6\n2,1,7\n3,0,2\n4,1,5\n5,0,3\n6,1,9\n"
LONG = "name,weight,height\n" + "".join(f"P{at},{at}.5,{at * 7 % 400}\n" for at in range(400))


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        ("Max,0,5", "does not hold the maxima"),
        ("Min,1,4", "does not hold the minima"),
        ("Average,1,8", "does not hold the means"),
        ("Count,0,6", "does not hold the counts"),
        ("Total,1,4", "does not hold the sums"),
        ("Total,3,99", "does not hold the sums"),
        ("Sum,,", "does not hold the sums"),
        ("Max,1,9", "only by chance"),
        ("Min,0,2", "only by chance"),
        ("Average,1,5", "only by chance"),
    ],
)
def test_a_label_alone_drops_no_row(read, ending, reason):
    table = read(f"{HEADER}{BODY}{ending}\n")
    assert table.column("name").cell(6) == ending.partition(",")[0]
    (note,) = table.notes
    assert "line 8" in note and reason in note


@pytest.mark.parametrize(
    "ending",
    [
        "Total,3,32",
        "TOTAL:,,32",
        "Mean,0.5,5.33",
        'Average,"0,50","5,3"',
        "Median,0.5,5.5",
        "SD,0.548,2.58",
        "Count,6,6",
        "\nMax,1,9",
        "Min,0,2\nMax,1,9\nMean,0.5,5.3",
        "Total,3,32\nSD,0.5,2.36",
        "Total,40",
    ],
)
def test_a_row_that_is_no_data_goes(read, contents, ending):
    table = read(f"{HEADER}{BODY}{ending}\n")
    assert contents(table) == contents(read(HEADER + BODY))
    assert "Rows to keep" in table.notes[-1]


def test_totals_may_have_a_rate_beside_them(read):
    assert len(read("dose,dead,n,rate\nlow,1,10,10%\nmid,4,10,40%\nhigh,8,20,40%\nTotal,13,40,32.5%\n")) == 3


@pytest.mark.parametrize(("ending", "rows"), [("Total,3,32", 6), ("Total,3,99", 7)])
def test_a_remark_filled_down_to_the_total_does_not_hide_it(read, ending, rows):
    table = read(HEADER.replace("\n", ",remark\n") + f"{BODY}{ending}\n".replace("\n", ",checked\n"))
    assert len(table) == rows and "line 8" in table.notes[0]


@pytest.mark.parametrize(("ending", "rows"), [("Total,3,99", 6), ("Max,1,9", 6), ("Max,0,5", 7)])
def test_a_label_among_numbers(read, ending, rows):
    assert len(read(f"{NUMBERED}{ending}\n")) == rows


@pytest.mark.parametrize("ending", ["Max,0,5\nTotal,3,37", "Max,1,9\nTotal,4,41"])
def test_a_total_counts_the_child_above_it(read, ending):
    names = read(f"{HEADER}{BODY}{ending}\n").column("name")
    assert (len(names), names.cell(6)) == (7, "Max")


@pytest.mark.parametrize(
    ("ending", "rows"),
    [("Total,80000,79800", 400), ("Max,399.5,399", 400), ("Total,12.5,170", 401), ("Max,399.5,170", 401)],
)
def test_every_row_of_a_long_file_is_counted(read, small_parts, ending, rows):
    assert len(read(f"{LONG}{ending}\n")) == rows


@pytest.mark.parametrize(
    ("text", "line", "name"),
    [
        (HEADER + "Who?,Ill?,How old?\n" + BODY, 2, "Who?"),
        (HEADER + BODY + "Total,3,32\n", 8, "Total"),
        (HEADER + BODY + "All,3,32\n", 8, "All"),
        (HEADER + BODY + "\nSource: the clinic\n", 9, "Source: the clinic"),
        (LONG.replace("\n", "\nWho?,kg,cm\n", 1), 2, "Who?"),
        (LONG + "All,80000,79800\n", 402, "All"),
        (LONG + "Source: the clinic\n", 402, "Source: the clinic"),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_any_skipped_row_comes_back_as_its_note_says(read, small_parts, text, line, name):
    without, restored = read(text), read(text, keep_rows=(line,))
    assert f"enter {line} under “Rows to keep”" in " ".join(without.notes)
    assert len(restored) == len(without) + 1 and name in restored.column("name").levels
    assert f"as the import options ask: line {line} " in restored.notes[0]


@pytest.mark.parametrize(("line", "name", "others"), [(2, "Who?", "9-10"), (9, "All", "2; 10"), (10, "By: us", "2; 9")])
def test_only_the_rows_that_are_named_come_back(read, line, name, others):
    table = read(f"{HEADER}Who?,Ill?,How old?\n{BODY}All,3,32\nBy: us\n", keep_rows=(line,))
    assert len(table) == 7 and name in table.column("name").levels
    assert f"enter {others} under" in " ".join(table.notes)


def test_keeping_a_row_that_was_not_skipped_is_remarked_on(read, small_parts):
    table = read("Trial\n" + HEADER + BODY, keep_rows=(1, 4, 99))
    assert len(table) == 6 and "names 1; 4; 99, where no row" in table.notes[-1]
    assert preview(LONG + "Source: us\n", ImportOptions(keep_rows=(402,))).table.notes == ()
    with pytest.raises(InputError, match="Line 8 "):
        read(f"{HEADER}{BODY}Gus,1\n{BODY}", keep_rows=(8,))


def test_a_sheet_is_judged_alike(tmp_path):
    book = openpyxl.Workbook()
    for row in (["name", "age"], ["Ann", 6], ["Ben", 7], ["Max", 3], ["Mean", 16 / 3]):
        book.active.append(row)
    book.save(path := tmp_path / "children.xlsx")
    assert read_file(path, ImportOptions()).column("name").levels == ("Ann", "Ben", "Max")
    assert len(read_file(path, ImportOptions(keep_rows=(5,)))) == 4


def test_the_command_line_keeps_rows(tmp_path, capsys):
    data = {"pasted": HEADER + BODY + "Gus,,32\n", "keep_rows": [8]}
    (path := tmp_path / "analysis.json").write_text(json.dumps({"data": data, "model": {"outcome": "ill"}}))
    assert main(["run", str(path)]) == 0
    assert json.loads(capsys.readouterr().out)["rows_read"] == 7


def test_rows_are_typed_as_numbers_and_runs():
    assert typed_lines(" 9 – 11, 2;2 14") == (2, 9, 10, 11, 14)
    assert spell_lines((2, 9, 10, 11, 14)) == "2; 9-11; 14"


@pytest.mark.parametrize("text", ["Total", "0", "-3", "9-2", "2.5", "1-999999999"])
def test_what_names_no_rows_is_refused(text):
    with pytest.raises(InputError, match="Rows to keep"):
        typed_lines(text)

"""Files as other tools export them."""

import gzip
import struct
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from estimation.data.dataset import Dataset
from estimation.data.preparing.prepare import prepare
from estimation.data.preparing.steps import AsNumbers, Rename
from estimation.data.reading.files import read_file
from estimation.data.reading.formats.package_dates import stored_dates
from estimation.data.reading.options import ImportOptions
from estimation.errors import InputError
from estimation.model.sample.selection import select_sample
from estimation.model.spec import Model
from estimation.project.analysis import Analysis, DataSource
from estimation.project.archive import read_project, write_project
from estimation.project.project import Project

FRAME = pd.DataFrame({"Y": [1.0, 0, 1, 0], "X": [24.9, 5.7, np.nan, 0.1], "G": ["a", "b", "b", "a"]})


def read(path, **options):
    return read_file(path, ImportOptions(**options))


def read_text(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    return read(tmp_path / "a.csv")


def cells(table):
    return {each.name: [each.cell(row) for row in range(len(table))] for each in table.columns}


def zipped(path, **members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name.replace("_", "."), text)


WRITERS = {
    "a.xpt": lambda path: pyreadstat.write_xport(FRAME, path),
    "a.por": lambda path: pyreadstat.write_por(FRAME, path),
    "a.dta": lambda path: FRAME.astype({"X": "float32"}).to_stata(path, write_index=False),
    "a.parquet": lambda path: FRAME.astype({"X": "float32"}).to_parquet(path),
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(FRAME.to_csv(index=False).encode())),
    "a.zip": lambda path: zipped(path, data_csv=FRAME.to_csv(index=False), readme_txt="About the data"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_numbers_that_were_meant(tmp_path, name):
    WRITERS[name](tmp_path / name)
    table = read(tmp_path / name)
    assert table.column("X").values[[0, 1, 3]] == pytest.approx([24.9, 5.7, 0.1], rel=1e-12)
    assert cells(table)["G"] == FRAME["G"].tolist() and table.column("X").missing_count == 1


@pytest.mark.parametrize(
    "name, words", [("a.rds", "write.csv"), ("a.omv", "jamovi"), ("a.jasp", "JASP"), ("a.zip", "“b.csv”")]
)
def test_other_files_are_named_for_what_they_are(tmp_path, name, words):
    zipped(tmp_path / name, a_csv="y\n1\n", b_csv="y\n0\n")
    with pytest.raises(InputError, match=words):
        read(tmp_path / name)


@pytest.mark.parametrize(
    "unit, display",
    [("td", "%tdDD/NN/CCYY"), ("tc", "%tc"), ("tm", "%tm"), ("tq", "%tq"), ("th", "%th"), ("tw", "%tw")],
)
def test_statas_dates_are_those_that_pandas_wrote(tmp_path, unit, display):
    days = pd.to_datetime(["1955-01-01", "2024-07-01" if unit != "tw" else "2024-01-15"])
    pd.DataFrame({"d": days}).to_stata(tmp_path / "a.dta", convert_dates={"d": unit}, write_index=False)
    numbers = pd.read_stata(tmp_path / "a.dta", convert_dates=False)["d"].to_numpy(float)
    assert (stored_dates(numbers, "Stata", display) == days).all() and (
        read(tmp_path / "a.dta").column("d").values == days
    ).all()


def test_spss_dates_durations_and_a_mistyped_year(tmp_path):
    july = (np.datetime64("2024-07-01") - np.datetime64("1582-10-14")) / np.timedelta64(1, "s")
    frame = pd.DataFrame({"month": [july, july], "day": [july, 9e11], "stay": [30 * 3600.0, 60]})
    pyreadstat.write_sav(
        frame, tmp_path / "a.sav", variable_format={"month": "MOYR8", "day": "DATE11", "stay": "TIME8"}
    )
    table = read(tmp_path / "a.sav")
    assert cells(table) == {"month": ["2024-07-01"] * 2, "day": ["2024-07-01", ""], "stay": ["108000", "60"]}
    assert "“day” lie outside" in " ".join(table.notes)


def test_a_labelled_item_can_be_read_as_its_codes(tmp_path):
    labels = {"q": {1: "Never", 2: "Sometimes", 5: "Always"}}
    pyreadstat.write_sav(pd.DataFrame({"q": [5.0, 1, 2]}), tmp_path / "a.sav", variable_value_labels=labels)
    assert prepare(read(tmp_path / "a.sav"), [AsNumbers("q")]).column("q").values.tolist() == [5, 1, 2]


def test_the_weight_of_an_spss_file_is_asked_about_even_after_saving(tmp_path):
    frame = pd.DataFrame({"note": ["nine long"] * 6, "y": [1.0, 0] * 3, "w": [12.0, 30, 7, 1, 1, 4], "x": range(6)})
    pyreadstat.write_sav(frame, tmp_path / "a.sav")
    assert read(tmp_path / "a.sav").weighted_by is None
    content = bytearray((tmp_path / "a.sav").read_bytes())
    struct.pack_into("<i", content, 76, 4)  # the text takes two cells
    (tmp_path / "a.sav").write_bytes(content)
    project = Project(Analysis(DataSource(path=str(tmp_path / "a.sav"))), Dataset(read(tmp_path / "a.sav"), 6))
    write_project(project, tmp_path / "a.logitlab")
    table = prepare(read_project(tmp_path / "a.logitlab").source.table, [Rename("w", "people")])
    with pytest.raises(InputError, match="“people” as its weight") as asked:
        select_sample(table, Model("y"))
    assert select_sample(table, asked.value.remedies[0].change).observations == 55


@pytest.mark.parametrize("mark", [".", "#N/A", "\\N", "NULL"])
def test_marks_for_missing_are_no_levels(tmp_path, mark):
    table = read_text(tmp_path, f"y,x,g\n1,2.5,a\n0,{mark},b\n1,3.5,{mark}\n0,1.5,a\n")
    assert table.column("g").levels == ("a", "b") and table.column("x").stray is None


def test_tick_all_answers_are_not_decimals(tmp_path):
    table = read_text(tmp_path, 'y,x,g,d\n1,2.5,"1,3","1,3"\n0,4.5,2,"7,2"\n1,3.5,"2,3","2,3"\n')
    assert table.column("g").levels == ("1,3", "2", "2,3") and table.column("d").values.tolist() == [1.3, 7.2, 2.3]


def test_stray_quotes_do_not_swallow_rows(tmp_path):
    rows = [f"{at % 2},{at}.5,{chr(34) if at in (3, 9) else 'ok'}\n" for at in range(14)]
    with pytest.raises(InputError, match="stray quote in row 4"):
        read_text(tmp_path, "y,x,note\n" + "".join(rows))


def test_survey_tools_and_r(tmp_path):
    ids = ",".join(['"{""ImportId"":""x""}"'] * 3)
    table = read_text(tmp_path, f"Progress,Q1,Q2\nProgress,Would you return?,Age\n{ids}\n100,Yes,30\n100,No,41\n")
    assert [each.label for each in table.columns] == ["", "Would you return?", "Age"] and cells(table)["Q2"] == [
        "30",
        "41",
    ]
    table = read_text(tmp_path, "Respondent ID,Age?,Which?,\n,Open-Ended Response,App,Site\n11,30,App,\n12,41,,Site\n")
    assert table.names == ("Respondent ID", "Age?", "Which? – App", "Which? – Site") and len(table) == 2
    assert cells(read_text(tmp_path, "y,x\n1,0,2.5\n2,1,3.5\n5,1,4.5\n"))["y"] == ["0", "1", "1"]


@pytest.mark.parametrize("text", ["id,y\n1,0,a\n2,1,b\n3,1,c\n", "age,x\n31,2,5\n42,3,5\n53,4,25\n"])
def test_an_extra_cell_that_may_be_data_is_not_taken_for_a_row_name(tmp_path, text):
    with pytest.raises(InputError, match="has 3 cells"):
        read_text(tmp_path, text)


def test_subtotals_are_skipped_only_if_they_add_up(tmp_path):
    text = "site,n,k\nA,10,2\nA,20,3\nA Total,{},5\nB,7,1\nB,8,6\nB Total,15,7\nC,9,1\nC,9,2\nC Total,{},3\nD,5,1\n"
    assert cells(read_text(tmp_path, text.format(30, 18)))["site"] == list("AABBCCD")
    assert len(read_text(tmp_path, text.format(31, 18))) == 10
    with pytest.raises(InputError, match="do not add up"):
        read_text(tmp_path, text.format(30, 19))


def test_merged_cells_and_an_overstated_extent(tmp_path):
    book = openpyxl.Workbook()
    for row, values in enumerate([("site", "y"), ("North", 1), (None, 0), ("South", 1), (None, 1), (None, 0)], 2):
        for column, value in enumerate(values, 2):
            book.active.cell(row, column, value)
    book.active.merge_cells("B3:B4")
    book.active.merge_cells("B5:B6")
    book.save(tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'ref="B2:C7"', b'ref="A1:XFD1048576"'))
    for name in ("a.xlsx", "b.xlsx"):
        assert cells(read(tmp_path / name))["site"] == ["North", "North", "South", "South", ""]


@pytest.mark.parametrize("is_calculated", [False, True])
def test_formulas_need_their_results(tmp_path, is_calculated):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "twice"])
        for row in range(1, 6):
            sheet.write_number(row, 0, row - 1)
            sheet.write_formula(row, 1, f"=2*A{row + 1}", None, 2 * (row - 1) * is_calculated)
    if is_calculated:
        assert read(tmp_path / "a.xlsx").column("twice").values.tolist() == [0, 2, 4, 6, 8]
    else:
        with pytest.raises(InputError, match="column B were never calculated"):
            read(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    "text",
    [
        '"ill" "dose" "town"\n"1" 0 1.5 "New  York"\n"2" 1 NA "Leeds"\n"3" 1 12 "Leeds"\n',
        '"ill" "dose" "town"\n"Ann" 0 1.5 "New  York"\n"Ben" 1 NA "Leeds"\n"Cy" 1 12 "Leeds"\n',
        '  ill   dose  town \n    0    1,5  "New  York"\n    1     NA  Leeds  \n\n    1 12  Leeds\n',
    ],
)
def test_cells_parted_by_spaces(read, contents, text):
    found = contents(read(text, "data.txt"))
    assert (found["ill"], found["dose"], found["town"][0]) == ([0, 1, 1], [1.5, None, 12], "New  York")


@pytest.mark.parametrize(
    "text", ["Full name\nAnn Lee\nBen Ode\nCy Po\n", "Follow up\n3 months\n2 years\n", "Net pay\n1 200\n2 400\n"]
)
def test_the_words_of_one_column_stay_together(read, text):
    assert len(read(text).columns) == 1


def test_spaces_with_titles_escaped_quotes_and_ragged_rows(read, contents):
    assert contents(read('"ill" "sbp"\n1 140\n2 120\n1 155\n'))["sbp"] == [140, 120, 155]
    assert contents(read("Title\ny x\n1 2.5\n0 3.5\n1 4.5\n"))["x"] == [2.5, 3.5, 4.5]
    assert contents(read('"y" "size"\n1 "5\\" pipe"\n0 "a b"\n'))["size"] == ['5" pipe', "a b"]
    with pytest.raises(InputError, match="Line 3"):
        read("y x g\n1 2 a\n0 3 a b\n1 4 c\n0 5 c\n")


def test_a_long_file_of_lined_up_cells(read, contents, small_parts):
    lines = [f"{row:6} {row % 2:3}  {row / 8:9}" for row in range(1, 900)]
    assert contents(read("\n".join(["n y x", *lines])))["x"] == [row / 8 for row in range(1, 900)]


@pytest.mark.parametrize("last", [5, 130, 400, 401, 899])
def test_chosen_first_and_last_rows(read, contents, small_parts, last):
    lines = ["n,y", "junk,that,does,not,fit", *(f"{line},{line % 2}" for line in range(3, 900)), "a,second,table"]
    found = read("\n".join(lines), header_row=1, first_row=4, last_row=last)
    assert contents(found)["n"] == list(range(4, last + 1))
    assert "line 2" in found.notes[0] and f"line {last + 1} " in found.notes[1]


def test_chosen_rows_overrule_the_guesses(read, contents):
    text = "name,age\n(text),(years)\nAnn,6\nBen,7\nCy,2\nTotal,15\n"
    assert len(read(text)) == 3 and len(read(text, first_row=2, last_row=6)) == 5
    with pytest.raises(InputError, match="must come before"):
        read(text, first_row=4, last_row=3)


@pytest.mark.parametrize(
    "levels",
    [
        ["<=20", "20-50", ">50"],
        ["<20", "20–29", "30+", "Unknown"],
        ["Under $5,000", "$5,000 to $19,999", "$20,000 to $99,999", "$100,000 or more", "Prefer not to say"],
        ["5 or less", "5", "over 5"],
        ["-10 to -5", "-5 to 0", "0,5 to 1", "1,25 to 2"],
        ["(-Inf,0]", "(0,9.5]", "(9.5,10]", "(10, Inf]"],
        ["less than 6 months", "6-11 months", "1-2 years", "more than 2 years"],
        ["<10k", "10-20k", "20-50k", "50k+"],
        ["Less than $10,000", "$500k-$1M", "$1 million or more"],
        ["<30 min", "30-60 min", "1-2 hours", ">2 hours"],
        ["0-6 days", "7-27 days", "Less than a year", "1-4 years", "5+"],
        ["<1.125", "1.125-1.5", "1.5-2", ">2"],
        ["(1e-05,0.0001]", "(0.0001,0.5]", "(0.5,1]"],
        ["Age <30", "Age 30-50", "Age >50"],
        ["1 = every year", "2 = every month", "3 = every week"],
        ["1 100mg", "2 200mg", "3 placebo"],
        ["1.1 Intro", "1.9 Results", "1.10 End"],
        ["0.5-0.999", "1.000-1.499", "1.5-1.999", "2.0+"],
    ],
)
def test_ranges_sort_by_their_numbers(read, levels):
    text = "\n".join(["y;band", *(f"{row % 2};{level}" for row, level in enumerate(sorted(levels * 2)))])
    assert list(read(text).column("band").levels) == levels

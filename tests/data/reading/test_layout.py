import pytest

from estimation.data.reading.files import preview, read_pasted
from estimation.data.reading.options import ImportOptions
from estimation.errors import ImportOptionsError, InputError

HEADER = "site,age,dose\n"
BODY = "north,31,1.5\nsouth,45,2.25\nnorth,52,0.5\nsouth,28,3.0\nnorth,60,2.0\nsouth,39,1.0\n"
CLEAN = {
    "site": ["north", "south"] * 3,
    "age": [31, 45, 52, 28, 60, 39],
    "dose": [1.5, 2.25, 0.5, 3, 2, 1],
}


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("Trial results\n\n" + HEADER + BODY, "Trial results"),
        ("Trial results,,\n,,\n" + HEADER + BODY, "Trial results"),
        ("Trial, second wave\n" + HEADER + BODY, "second wave"),
        ("Exported,2024-01-31\nRows,6\n\n" + HEADER + BODY, "Exported"),
        ("Exported,2024-01-31,\nRows,6,\n" + HEADER + BODY, "Exported"),
        ("# made by a, b, c\n" + HEADER + BODY, "made by"),
        (",Measures,\n" + HEADER + BODY, "Measures"),
        ("Place,Measures,\n" + HEADER + BODY, "Measures"),
        ("Place,Measures,Measures\n" + HEADER + BODY, "Measures"),
        (HEADER + ",years,mg\n" + BODY, "years"),
        (HEADER + ",-,-\n" + BODY, "units"),
        (HEADER + ",,(mg)\n" + BODY, "mg"),
        (HEADER + "Where?,How old?,How much?\n" + BODY, "How old"),
        (HEADER + BODY + "Total,255,10.25\n", "Total"),
        (HEADER + BODY + "Yhteensä,255,10.25\n", "totals"),
        (HEADER + BODY + ",255,10.25\n", "totals"),
        (HEADER + BODY + "\nSource: the clinic\n", "Source"),
        (HEADER + BODY + "Total,,10.25\n,,\nAges are in years,,\n", "Ages"),
        (HEADER + BODY.replace("2.25\n", "2.25\n\n  \n,,\n"), "3 empty rows"),
        (HEADER + BODY.replace("2.25\n", "2.25,\n"), "line 3"),
        ((HEADER + BODY).replace("site,", "site,,").replace("th,", "th,,"), "1 empty column"),
    ],
)
def test_what_surrounds_the_table_is_skipped_and_stated(read, contents, text, stated):
    table = read(text)
    assert contents(table) == CLEAN
    assert stated in " ".join(table.notes)
    assert table.column("site").levels == ("north", "south")


@pytest.mark.parametrize(
    "text",
    [
        HEADER + BODY.replace("\n", ",\n"),
        HEADER.replace("\n", ",\n") + BODY,
        (HEADER + BODY).replace("\n", ",,\n") + ",,,,\n\n",
        "sep=|\n" + (HEADER + BODY).replace(",", "|"),
        "\ufeff" + (HEADER + BODY).replace(",", "\xa0, ").replace("north", ' "north" '),
        (HEADER + BODY).replace("\n", "\r").rstrip(),
    ],
)
def test_harmless_differences_need_no_note(read, contents, text):
    table = read(text)
    assert (contents(table), table.notes) == (CLEAN, ())


@pytest.mark.parametrize("row", ["?,unknown,1.0", "east,old,1.0", "east,,", ",,1.0", "north,n/a,n/a", "north,,"])
def test_an_odd_first_or_last_row_is_kept(read, row):
    assert len(read(f"{HEADER}{row}\n{BODY}")) == 7
    assert len(read(f"{HEADER}{BODY}{row}\n")) == 7


def test_a_level_called_total_is_data(read):
    assert len(read("repair,age\nTotal,50\nPartial,61\nTotal,44\nPartial,70\nTotal,58\n")) == 5


@pytest.mark.parametrize("row", ["north,31", "north,3,1,1.5", "north,Smith, J,1.5", "stopped for lunch"])
@pytest.mark.parametrize("repeats", [1, 300])
def test_a_row_that_does_not_fit_is_reported_by_line(read, small_parts, row, repeats):
    with pytest.raises(InputError, match=f"Line {6 * repeats + 4} "):
        read(HEADER + '"two\nlines",1,1\n' + BODY * repeats + row + "\n" + BODY * repeats)


def test_a_file_cut_short_in_its_last_row_is_reported(read):
    with pytest.raises(InputError, match="Line 8 "):
        read(HEADER + BODY + "north,4")


def test_a_header_with_too_few_names_is_not_shifted(read):
    with pytest.raises(InputError, match="Line 2 "):
        read("age,dose\n" + BODY)


def test_blank_and_repeated_names(read):
    table = read(",q,q,q (2)\n1,2,3,4\n5,6,7,8\n")
    assert table.names == ("Column 1", "q", "q (3)", "q (2)")
    assert len(table.notes) == 2


def test_group_names_complete_the_header(read):
    table = read("id,Pain,,Mood,\n,pre,post,pre,post\n1,2,3,4,5\n2,7,8,9,1\n3,1,1,2,2\n")
    assert table.names == ("id", "Pain pre", "Pain post", "Mood pre", "Mood post")


def test_a_file_with_no_header_asks(read, contents):
    with pytest.raises(ImportOptionsError, match="header row"):
        read(BODY)
    assert list(contents(read(BODY, header_row=0)).values()) == list(CLEAN.values())
    assert read("country,2023,2024\nPeru,1,2\nChad,3,4\n", header_row=1).names == ("country", "2023", "2024")


def test_one_column_keeps_its_decimal_commas(read, contents):
    assert contents(read("dose\n1,5\n2,25\n3\n")) == {"dose": [1.5, 2.25, 3]}


def test_stray_quotes_lose_no_rows_in_silence(read):
    assert len(read(HEADER + '"north,31,1.5\n5\' 10",2,2\n'.replace('10",', '10" tall,') + BODY)) == 8
    assert "row 7 " in read(HEADER + BODY + '",31,1.5\n",45,2.5\n' + BODY).notes[0]


@pytest.mark.parametrize("text", ["", " \n\n", HEADER, ",,\n,,\n"])
def test_no_data(read, text):
    with pytest.raises(InputError, match=r"empty|no rows"):
        read(text)


def test_pasted_text_and_its_preview(contents):
    text = "Trial\n" + (HEADER + BODY * 50).replace(",", "\t").replace(".", ",")
    shown = preview(text, ImportOptions(encoding="utf-16"))
    assert shown.options == ImportOptions(encoding="utf-16", separator="\t", decimal=",", header_row=2)
    assert len(shown.table) == 100
    assert contents(read_pasted(text, shown.options)) == {name: 50 * cells for name, cells in CLEAN.items()}


def test_a_footer_is_found_above_any_number_of_empty_rows(read, small_parts):
    table = read(HEADER + BODY * 100 + "Total,,1025\nSource: us,,\n" + ",,\n" * 5000)
    assert (len(table), table.column("site").levels) == (600, ("north", "south"))


def test_a_last_row_that_equals_the_sums_by_chance_is_kept(read):
    assert len(read("id,change\n1,1\n2,-2\n3,-1\n4,1\n,-1\n")) == 5


def test_commas_in_titles_and_numbers_do_not_outvote_semicolons(read):
    assert read("Trial, wave 2\nLeeds, May\nage;dose\n31;1,5\n45;2,5\n52;0,5\n").names == ("age", "dose")

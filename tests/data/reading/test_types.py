import numpy as np
import pytest

from estimation.data.reading.types.dates import DATE_FORMATS, parse_dates
from estimation.data.reading.types.numbers import parse_numbers
from estimation.data.table import DateColumn, NumberColumn, TextColumn
from estimation.errors import ImportOptionsError


@pytest.fixture
def column(read):
    def column(cells, **options):
        return read("key;x\n" + "".join(f"k;{cell}\n" for cell in cells), header_row=1, **options).column("x")

    return column


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *[
            ("1,234.5", 1234.5),
            ("1 234.5", 1234.5),
            ("1\u202f234", 1234),
            ("1'234", 1234),
            ("12,34,567", 1234567),
        ],
        *[("-1.5E-3", -0.0015), ("+.5", 0.5), ("5.", 5), (" 7 ", 7), ("−2", -2), ("１２.５", 12.5)],
        *[
            ("$1,200", 1200),
            ("-$5", -5),
            ("$-5", -5),
            ("5 €", 5),
            ("12.5%", 12.5),
            ("(3.5)", -3.5),
            ("3-", -3),
        ],
        *[(text, np.nan) for text in ("", "1,23", "0,435", "1.2.3", "10²", "inf", "nan", "1e999", "0x10", "3-4")],
    ],
)
def test_parse_numbers(text, number):
    np.testing.assert_equal(parse_numbers([text], "."), [number])
    np.testing.assert_equal(parse_numbers([text.translate(str.maketrans(".,", ",.")), "x1"], ","), [number, np.nan])


def test_ambiguous_numbers_ask_unless_something_settles_them(read, column):
    for cells in (["1,234", "5,678", "12"], ["1.234", "5.678"]):
        with pytest.raises(ImportOptionsError, match=r"1\.234 or 1234|1234 or 1\.234"):
            column(cells)
    assert column(["1,234", "5,678"], decimal=",").values[0] == 1.234
    assert column(["1,234", "0,435"]).values[0] == 1.234
    assert column(["1,234", "1,234,567"]).values[0] == 1234
    table = read("a;b\n1.234;0,5\n5.678;1,5\n")
    assert table.column("a").values[0] == 1234
    assert "1234" in table.notes[0]


def test_missing_and_stray_cells_among_numbers(column):
    x = column(["1", "NA", "n/a", ".", "#DIV/0!", "NaN", "", "two", "inf", "2", "3", "999.0"], missing=("999",))
    assert x.values[~x.missing()].tolist() == [1, 2, 3]
    assert (x.stray.levels, np.flatnonzero(x.stray.codes >= 0).tolist()) == (("two", "inf"), [7, 8])


@pytest.mark.parametrize(
    ("cells", "stray"),
    [
        (["$5", "$6", "7", "€8"], ("€8",)),
        (["5%", "6%", "7%", "0", "0.08"], ("0.08",)),
        (["1,5", "2,5", "3,5", "4.5", "1.250"], ("4.5", "1.250")),
    ],
)
def test_numbers_in_another_style_are_stray(column, cells, stray):
    assert column(cells).stray.levels == stray


def test_codes_stay_text(column):
    assert column(["12", "007", "8"]).levels == ("007", "8", "12")
    assert len(column(["90071992547409931", "90071992547409932"]).levels) == 2


def test_numbers_keep_their_commonest_spelling(column):
    assert column(["1,0", "1", "1,0", "2,5", "3"]).spellings == {1: "1,0", 2.5: "2,5"}


def test_levels(column):
    x = column(["b10", "None", "B2", "null", "NA", "", "cafe\u0301", "café", "a\xa0b", "-"], missing=("-",))
    assert x.levels == ("a b", "B2", "b10", "café", "None", "null")
    assert (np.flatnonzero(x.na_cells).tolist(), x.missing_count, x.lookalikes) == ([4], 3, ())


def test_answers_merge_and_other_lookalikes_wait(column):
    assert column(["yes", "Yes", "Yes", "NO", "no", "NO"]).levels == ("NO", "Yes")
    x = column(["North", "north", "North.", "Ｎorth", "South"])
    assert x.lookalikes == (("North", "North.", "north", "Ｎorth"),)


@pytest.mark.parametrize(
    ("usual", "late", "kind", "expected"),
    [
        ("{}", "007", TextColumn, "007"),
        ("{}", "2,5", NumberColumn, "2.5"),
        ("{}.5", "oops", NumberColumn, "oops"),
        ("{}.5", "-inf", NumberColumn, "-inf"),
        ("{}.5", "1,000.5", NumberColumn, "1000.5"),
        ("{},5", "2.5", NumberColumn, "2.5"),
    ],
)
def test_a_late_cell_counts_towards_the_type(column, small_parts, usual, late, kind, expected):
    cells = [usual.format(number) for number in range(1, 3000)]
    x = column([*cells[:2000], late, *cells[2000:]])
    assert isinstance(x, kind)
    assert (len(x), x.cell(2000), x.cell(0)) == (3000, expected, cells[0].replace(",", "."))


def test_numbers_followed_by_mostly_words_keep_their_text(column, small_parts):
    x = column([f"{number}.50" for number in range(500)] + ["word"] * 1000)
    assert x.levels[:2] == ("0.50", "1.50")


def test_iso_dates(column):
    x = column(["2024-01-31", "2024-02-01 10:30", "2024-02-01T10:30:15.9+02:00", "NA"])
    assert isinstance(x, DateColumn)
    assert [x.cell(row) for row in range(4)] == [
        "2024-01-31",
        "2024-02-01 10:30:00",
        "2024-02-01 08:30:15",
        "",
    ]


def test_other_dates_are_never_guessed(read):
    for text in ("01/02/2024\n03/04/2024\n", "2024-01-31\n2024-01-30\n2024-02-30\n"):
        table = read("day\n" + text)
        assert isinstance(table.column("day"), TextColumn)
        assert "dates" in table.notes[0]


@pytest.mark.parametrize(("example", "date_format"), DATE_FORMATS.items())
def test_each_date_format_reads_its_example(example, date_format):
    dates = parse_dates([example.partition(" (")[0], "today", ""], date_format)
    assert dates.dtype == "datetime64[s]"
    assert dates.astype(str).tolist() == ["2024-01-31T00:00:00", "NaT", "NaT"]


def test_dates_with_a_time_or_a_day_that_does_not_exist():
    dates = parse_dates(["1/2/2024 1:05 PM", "30/02/2024", "1/2/24"], "%d/%m/%Y")
    assert dates.astype(str).tolist() == ["2024-02-01T13:05:00", "NaT", "NaT"]

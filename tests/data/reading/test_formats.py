import datetime
import decimal
import functools
import random
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlwt

from estimation.data.reading.files import preview, read_file, sheet_names
from estimation.data.reading.options import ImportOptions
from estimation.errors import ImportOptionsError, InputError

DEFAULTS = ImportOptions()
TABLE = {"site": ["north", "süd", "north"], "dose": [1.234, None, 2.345], "code": ["007", "012", "007"]}
ROWS = [list(TABLE), *map(list, zip(*TABLE.values(), strict=True))]


def write_xlsx(path: Path, **sheets: list[list]) -> None:
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in (sheets or {"Data": ROWS}).items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def write_ods(path: Path) -> None:
    def cell(value) -> str:
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        kind = "" if value is None else f' office:value-type="float" office:value="{value}"'
        return f"<table:table-cell{kind}/>"

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def write_xls(path: Path) -> None:
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for (row, column), value in np.ndenumerate(np.array(ROWS, object)):
        sheet.write(row, column, value)
    book.save(path)


def write_xlsb(path: Path) -> None:
    def record(kind: int, body: bytes = b"") -> bytes:
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def wide(text: str) -> bytes:
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    sheet = record(129) + record(148, struct.pack("<4I", 0, 3, 0, 2)) + record(145)
    for number, row in enumerate(ROWS):
        sheet += record(0, struct.pack("<I21x", number))
        for place, value in enumerate(row):
            if isinstance(value, str):
                sheet += record(6, struct.pack("<I4x", place) + wide(value))
            elif value is not None:
                sheet += record(5, struct.pack("<I4xd", place, value))
    entry = record(156, struct.pack("<II", 0, 1) + wide("rId1") + wide("Data"))
    link = '<Relationships><Relationship Id="rId1" Type="{}" Target="{}"/></Relationships>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", link.format(kinds + "officeDocument", "xl/workbook.bin"))
        archive.writestr("xl/_rels/workbook.bin.rels", link.format(kinds + "worksheet", "worksheets/sheet1.bin"))
        archive.writestr("xl/workbook.bin", record(131) + record(143) + entry + record(144) + record(132))
        archive.writestr("xl/worksheets/sheet1.bin", sheet + record(146) + record(130))


WRITERS = {
    "xlsx": write_xlsx,
    "xls": write_xls,
    "xlsb": write_xlsb,
    "ods": write_ods,
    "sav": lambda path: pyreadstat.write_sav(pd.DataFrame(TABLE), path),
    "zsav": lambda path: pyreadstat.write_sav(pd.DataFrame(TABLE), path, compress=True),
    "dta": lambda path: pyreadstat.write_dta(pd.DataFrame(TABLE), path),
    "old.dta": lambda path: pd.DataFrame(TABLE).to_stata(path, write_index=False, version=114),
    "parquet": lambda path: pq.write_table(pa.table(TABLE), path),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_table(tmp_path, contents, suffix):
    WRITERS[suffix](path := tmp_path / f"данные.{suffix}")
    assert contents(read_file(path, DEFAULTS)) == contents(preview(path, DEFAULTS).table) == TABLE


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_damaged_file_gives_a_table_or_a_message(tmp_path, read, suffix):
    WRITERS[suffix](path := tmp_path / f"whole.{suffix}")
    whole, rng, messages = path.read_bytes(), random.Random(1), []
    for _ in range(20):
        content = bytearray(whole[: rng.choice([len(whole), rng.randrange(1, len(whole))])])
        content[rng.randrange(len(content))] = rng.randrange(256)
        try:
            assert len(read(bytes(content), f"damaged.{suffix}")) > 0
        except InputError as error:
            messages.append(str(error))
    assert any("damaged" in message for message in messages)


def test_the_content_decides_the_format(tmp_path, read, contents):
    write_xlsx(path := tmp_path / "book.xlsx")
    assert contents(read(path.read_bytes(), "book.csv")) == TABLE
    assert read("a\tb\n1\t2\n", "export.xls").names == ("a", "b")


def test_a_sheet_follows_the_rules_of_a_text_file(tmp_path, contents):
    day = datetime.datetime(2024, 1, 31, 9, 30)
    rows = [
        [],
        [None, "Visits"],
        [None, "ok", "day", "dose", "room"],
        [None, True, day, 1.234, 12],
        [None, False, day.date(), "2,5", "A"],
        [None, True, None, "#DIV/0!", "B"],
        [None, "Total", None, 3.734],
    ]
    write_xlsx(path := tmp_path / "book.xlsx", Cover=[["Our study"]], Visits=rows, Spare=[])
    assert contents(read_file(path, DEFAULTS)) == {
        "ok": ["TRUE", "FALSE", "TRUE"],
        "day": ["2024-01-31 09:30:00", "2024-01-31", None],
        "dose": [1.234, 2.5, None],
        "room": ["12", "A", "B"],
    }
    shown = preview(path, DEFAULTS)
    assert (shown.options.sheet, shown.options.header_row) == ("Visits", 3)
    assert shown.sheets == sheet_names(path) == ("Cover", "Visits", "Spare")
    for sheet in ("Spare", "Other"):
        with pytest.raises(ImportOptionsError, match=sheet):
            read_file(path, ImportOptions(sheet=sheet))


def test_a_long_sheet_keeps_every_row(tmp_path, monkeypatch):
    monkeypatch.setattr("estimation.data.reading.formats.workbooks._CELLS_IN_PART", 1)
    write_xlsx(path := tmp_path / "long.xlsx", Data=[[], [], ["a", "b"], *([n, "x"] for n in range(700))])
    assert read_file(path, DEFAULTS).column("a").values.tolist() == list(range(700))


def test_spss_labels_and_missing_codes(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"pain": [3.0, 1, 9, 2], "age": [30.0, 999, 41, 98], "day": [datetime.date(2024, 1, 31)] * 4}),
        path := tmp_path / "survey.sav",
        column_labels={"pain": "Pain today"},
        variable_value_labels={
            "pain": {1: "none", 2: "mild", 3: "bad", 9: "refused"},
            "age": {98: "98 or more"},
        },
        missing_ranges={"pain": [9], "age": [999]},
    )
    table = read_file(path, DEFAULTS)
    pain, age, day = table.columns
    assert (pain.label, pain.levels, pain.codes.tolist()) == (
        "Pain today",
        ("none", "mild", "bad"),
        [2, 0, -1, 1],
    )
    np.testing.assert_equal(age.values, [30, np.nan, 41, 98])
    assert day.values[0] == np.datetime64("2024-01-31")
    assert "“age”" in table.notes[0]


def test_stata_labels_and_missing_codes(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"smokes": [1, 0, "a", 1]}),
        path := tmp_path / "survey.dta",
        variable_value_labels={"smokes": {0: "never", 1: "daily", "a": "refused"}},
        missing_user_values={"smokes": ["a"]},
    )
    smokes = read_file(path, DEFAULTS).column("smokes")
    assert (smokes.levels, smokes.codes.tolist()) == (("never", "daily"), [1, 0, -1, 1])


def test_parquet_types(tmp_path, contents):
    columns = {
        "flag": [True, None],
        "day": [datetime.date(2024, 1, 31), None],
        "price": [decimal.Decimal("1.10"), None],
        "ratio": [np.inf, 2.0],
        "id": [2**60, 2**60 + 1],
        "size": pa.DictionaryArray.from_arrays([1, 0], ["small", "large"], ordered=True),
        "tags": [["a"], []],
    }
    pq.write_table(pa.table(columns), path := tmp_path / "data.parquet")
    table = read_file(path, DEFAULTS)
    assert contents(table) == {
        "flag": ["true", None],
        "day": ["2024-01-31", None],
        "price": [1.1, None],
        "ratio": [None, 2],
        "id": [str(2**60), str(2**60 + 1)],
        "size": ["large", "small"],
    }
    assert (table.column("size").levels, table.column("ratio").stray.levels) == (("small", "large"), ("inf",))
    assert "“tags”" in table.notes[0]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(read, encoding):
    content = "Größe,Preis\n1,5 €\n2,6 €\n".encode(encoding)
    for wrong in (None, "no such thing", "hex"):
        with pytest.raises(ImportOptionsError, match="encoding"):
            read(content, encoding=wrong)
    assert read(content, encoding=encoding).names == ("Größe", "Preis")


def test_paths_that_are_not_data_files(tmp_path, read):
    for path, cause in (
        (tmp_path, "folder"),
        (tmp_path / "gone.csv", "not exist"),
        (Path("a\0b"), "not exist"),
    ):
        with pytest.raises(InputError, match=cause):
            read_file(path, DEFAULTS)
    with pytest.raises(InputError, match="compressed"):
        read(b"BZh91AY", "data.csv.bz2")


def test_a_csv_does_not_import_pandas(tmp_path):
    (path := tmp_path / "data.csv").write_text("a,b,c\n" + "1.5,é,2024-01-31\n,y,\n" * 20_000, "utf-8")
    program = (
        "import sys, pathlib; from estimation.data.reading import files, options;"
        "files.read_file(pathlib.Path(sys.argv[1]), options.ImportOptions());"
        "sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, path], cwd=Path(__file__).parents[3]).returncode == 0


@pytest.mark.parametrize("write", [pyreadstat.write_dta, functools.partial(pyreadstat.write_sav, row_compress=True)])
def test_a_labelled_file_read_in_several_passes_keeps_every_row(tmp_path, monkeypatch, contents, write):
    monkeypatch.setattr("estimation.data.reading.formats.packages._CELLS_IN_PASS", 20)
    table = {"n": [None] * 30 + [float(n) for n in range(70)], "word": ["a", "b"] * 50}
    write(pd.DataFrame(table), path := tmp_path / "survey")
    assert contents(read_file(path, DEFAULTS)) == table

"""What the user can say about how a file is to be read."""

from typing import Literal

from estimation.values import Choice

DecimalMark = Literal[".", ","]

FILE_KINDS: dict[str, tuple[str, ...]] = {
    "Text": (".csv", ".tsv", ".tab", ".txt", ".psv", ".dat"),
    "Excel": (".xlsx", ".xlsm", ".xlsb", ".xls"),
    "OpenDocument": (".ods",),
    "SPSS": (".sav", ".zsav"),
    "Stata": (".dta",),
    "Parquet": (".parquet", ".pq"),
}


class ImportOptions(Choice, frozen=True):
    """An option left as None is decided from the file; the encoding is then UTF-8."""

    encoding: str | None = None
    separator: str | None = None
    decimal: DecimalMark | None = None
    header_row: int | None = None  # the line or sheet row, from 1; 0 if there is no header
    sheet: str | None = None
    missing: tuple[str, ...] = ()  # more words to read as missing

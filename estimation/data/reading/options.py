"""What the user can say about how a file is to be read."""

import re
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta

from estimation.errors import InputError
from estimation.phrases import quoted
from estimation.values import Choice

DecimalMark = Literal[".", ","]
_LONGEST_RUN = 1000  # far more rows than are ever skipped together

FILE_KINDS: dict[str, tuple[str, ...]] = {
    "Text": (".csv", ".tsv", ".tab", ".txt", ".psv", ".dat"),
    "Excel": (".xlsx", ".xlsm", ".xlsb", ".xls"),
    "OpenDocument": (".ods",),
    "SPSS": (".sav", ".zsav", ".por"),
    "Stata": (".dta",),
    "SAS": (".sas7bdat", ".xpt"),
    "Compressed": (".zip", ".gz"),
    "Parquet": (".parquet", ".pq"),
}


class ImportOptions(Choice, frozen=True):
    """An option left as None is decided from the file; the encoding is then UTF-8."""

    encoding: str | None = None
    separator: str | None = None
    decimal: DecimalMark | None = None
    header_row: int | None = None  # the line or sheet row, from 1; 0 if there is no header
    first_row: Annotated[int, Meta(ge=1)] | None = None  # of the data, counted like the header row
    last_row: Annotated[int, Meta(ge=1)] | None = None
    sheet: str | None = None
    missing: tuple[str, ...] = ()  # more words to read as missing
    keep_rows: tuple[Annotated[int, Meta(ge=1)], ...] = ()  # lines or sheet rows to read as data, not to skip


def spell_lines(lines: Iterable[int]) -> str:
    """As they are typed in the import options: 2; 190-195."""
    known = set(lines)
    starts = sorted(line for line in known if line - 1 not in known)
    ends = sorted(line for line in known if line + 1 not in known)
    return "; ".join(str(start) if start == end else f"{start}-{end}" for start, end in zip(starts, ends, strict=True))


def typed_lines(text: str) -> tuple[int, ...]:
    lines: set[int] = set()
    for part in re.findall(r"[^;,\s]+", re.sub(r"\s*[-–]\s*", "-", text)):
        run = re.fullmatch(r"([1-9][0-9]{0,8})(?:-([0-9]{1,9}))?", part)
        numbers = range(int(run[1]), int(run[2] or run[1]) + 1) if run else ()
        if not 0 < len(numbers) <= _LONGEST_RUN:
            raise InputError(
                f"Rows to keep: {quoted(part)} is not the number of a row, or a short run such as 190-195."
            )
        lines.update(numbers)
    return tuple(sorted(lines))

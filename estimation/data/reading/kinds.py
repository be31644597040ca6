"""What kind of file it is, and the one table in a compressed file."""

import gzip
import io
import zipfile
from pathlib import PurePosixPath
from typing import IO, BinaryIO

from estimation import memory
from estimation.data.reading import limits
from estimation.data.reading.options import FILE_KINDS
from estimation.errors import InputError
from estimation.phrases import listed, quoted
from estimation.progress import checkpoint

_ZIP, _GZIP, _PIECE = b"PK\x03\x04", b"\x1f\x8b", 2**24
# A file's first bytes say more than its name: exports often call a text file .xls, or a workbook .csv.
_SIGNATURES = {
    "workbook": (_ZIP, b"\xd0\xcf\x11\xe0"),
    "SPSS": (b"$FL2", b"$FL3"),
    "Stata": (b"<stata_dta>",),
    "SAS": (bytes(12) + b"\xc2\xea\x81\x60",),
    "SAS transport": (b"HEADER RECORD*******LIB",),
    "Parquet": (b"PAR1\x15",),
    "R": (b"RDX2\n", b"RDX3\n", b"X\n\0\0\0"),
    "compressed": (_GZIP, b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd"),
    "document": (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"<?xml", b"<html", b"<!DOCTYPE", b"{\\rtf"),
}
_BY_NAME = {".rds": "R", ".rda": "R", ".rdata": "R", ".omv": "jamovi", ".jasp": "JASP"}
_WITHOUT_SIGNATURE = {
    ".por": "SPSS portable",
    ".sav": "SPSS",
    ".zsav": "SPSS",
    ".dta": "Stata",
    ".parquet": "Parquet",
    ".pq": "Parquet",
}
_REFUSALS = {
    "R": "is an R file. In R, save its table with write.csv(), and open that.",
    "jamovi": "is a jamovi file. In jamovi, choose Export from the main menu, save as CSV or SPSS, and open that.",
    "JASP": "is a JASP file. In JASP, choose Export Data from the main menu, and open the CSV file.",
    "compressed": "is compressed in a way that cannot be read here. Unpack it, and open the file inside.",
    "document": (
        "is a document, a picture or a web page, not a data file. "
        "Save its table as CSV or as a workbook, or copy the table and paste it."
    ),
}


def identified(name: str, stream: BinaryIO) -> tuple[BinaryIO, str]:
    """The data, unpacked if they are in a zip or gz file, and their kind."""
    if _suffix(name) not in _BY_NAME:
        if _opening(stream).startswith(_GZIP):
            with gzip.GzipFile(fileobj=stream) as packed:
                name, stream = name.removesuffix(".gz"), _unpacked(packed)
        elif _suffix(name) == ".zip" and zipfile.is_zipfile(stream):
            name, stream = _only_table(name, stream)
    opening = _opening(stream)
    kind = next((kind for kind, signatures in _SIGNATURES.items() if opening.startswith(signatures)), "text")
    if kind == "text" and opening:
        # Older Stata files have no signature, and a damaged file may have lost its own.
        kind = _WITHOUT_SIGNATURE.get(_suffix(name), kind)
    if refusal := _REFUSALS.get(_BY_NAME.get(_suffix(name), kind)):
        raise InputError(f"{quoted(name)} {refusal}")
    return stream, kind


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _opening(stream: BinaryIO) -> bytes:
    stream.seek(0)
    opening = stream.read(32)
    stream.seek(0)
    return opening


def _only_table(name: str, stream: BinaryIO) -> tuple[str, BinaryIO]:
    """Beside a table, a .txt file is taken for its description."""
    suffixes = {suffix for kind, each in FILE_KINDS.items() if kind != "Compressed" for suffix in each}
    with zipfile.ZipFile(stream) as archive:
        members = [
            each
            for each in archive.infolist()
            if _suffix(each.filename) in suffixes and not PurePosixPath(each.filename).name.startswith(".")
        ]
        members = [each for each in members if _suffix(each.filename) != ".txt"] or members
        if len(members) != 1:
            found = listed([quoted(each.filename) for each in members]) or "no data file"
            raise InputError(f"{quoted(name)} holds {found}. Unpack it, and open the file that you need.")
        if members[0].flag_bits & 1:
            raise InputError(f"{quoted(name)} is protected by a password. Unpack it, and open the file inside.")
        limits.check_size(members[0].file_size, "Unpacked, the file")
        with archive.open(members[0]) as packed:
            return PurePosixPath(members[0].filename).name, _unpacked(packed)


def _unpacked(packed: IO[bytes] | gzip.GzipFile) -> BinaryIO:
    """In memory, so that no copy of the data is left on the disk."""
    content = io.BytesIO()
    while piece := packed.read(_PIECE):
        checkpoint()
        content.write(piece)
        limits.check_size(content.tell(), "Unpacked, the file")
        memory.check_memory(content.tell() / 4 + _PIECE, "Unpack the file first, which needs less.")
    return content

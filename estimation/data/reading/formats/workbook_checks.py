"""What must be known of a workbook before, or besides, what the library says of it."""

import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import BinaryIO
from xml.etree import ElementTree

from estimation import memory
from estimation.data.reading import limits
from estimation.errors import InputError
from estimation.phrases import listed
from estimation.progress import checkpoint

_CELL_BYTES = 32  # a sheet is held as a full rectangle, empty cells included
_BELIEVABLE_CELLS = 10**7
_PIECE, _OVERLAP = 2**22, 2**14
_SMALLER_WORKBOOK = (
    "Save the sheet as CSV, which needs far less, or delete the rows and columns that lie beyond the table."
)
_DIMENSION = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'<c [^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>/]*>')
_FORMULA = re.compile(rb'<c r="([A-Z]{1,3})\d+"[^>/]*><f(?: [^>]*)?(?:/>|>[^<]*</f>)(?:<v>([^<]*)</v>)?')


def check_room(stream: BinaryIO) -> None:
    """Before anything is unpacked, since the workbook library ends the process if memory runs out."""
    if not zipfile.is_zipfile(stream):
        memory.check_memory(10 * stream.seek(0, 2), _SMALLER_WORKBOOK)
        return
    with zipfile.ZipFile(stream) as archive:
        members = [member.filename for member in archive.infolist() if member.filename.endswith((".xml", ".bin"))]
        unpacked = sum(archive.getinfo(member).file_size for member in members)
        limits.check_size(unpacked, "Unpacked, the workbook")
        memory.check_memory(2 * unpacked, _SMALLER_WORKBOOK)
        cells = max((_extent(archive, member) for member in members), default=0)
    memory.check_memory(2 * unpacked + _CELL_BYTES * cells, _SMALLER_WORKBOOK)


def is_locked(stream: BinaryIO) -> bool:
    stream.seek(0)
    return "EncryptedPackage".encode("utf-16-le") in stream.read()


def check_calculated(stream: BinaryIO, sheet: str) -> None:
    """A program that writes formulas leaves 0 or nothing as their results, and asks for them to be worked out."""
    if not zipfile.is_zipfile(stream):
        return
    with zipfile.ZipFile(stream) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        if not any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr")):
            return
        formulas: Counter[bytes] = Counter()
        for piece in _pieces(archive, _member_of(archive, book, sheet)):
            for letters, result in _FORMULA.findall(piece) if b"<f" in piece else ():
                if result not in (b"", b"0"):
                    return
                formulas[letters] += 1
    if columns := [letters.decode() for letters, count in formulas.items() if count > 2]:  # a few may be totals
        raise InputError(
            f"The formulas in {'columns' if columns[1:] else 'column'} {listed(columns)} were never calculated, so "
            "their values are not in the file. Open the workbook in Excel or LibreOffice, recalculate it, and save it."
        )


def _member_of(archive: zipfile.ZipFile, book: ElementTree.Element, sheet: str) -> str:
    entry = next(each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == sheet)
    key = next(value for name, value in entry.attrib.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == key)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _extent(archive: zipfile.ZipFile, member: str) -> int:
    """The cells up to the last row and column. Some programs state the largest possible sheet, so that is checked."""
    with archive.open(member) as content:
        corner = _DIMENSION.search(content.read(2048))
    stated = _column_number(corner[1]) * int(corner[2]) if corner else 0
    if stated < _BELIEVABLE_CELLS or _CELL_BYTES * stated < memory.available_memory() / 2:
        return stated
    width = height = 0
    for piece in _pieces(archive, member):
        cells = _FILLED_CELL.findall(piece)
        width = max([width, *map(_column_number, {letters for letters, _ in cells})])
        height = max([height, *(int(row) for _, row in cells[-1:])])
    return width * height or stated


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _pieces(archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    """Each ends before a cell, so that none is split."""
    rest = b""
    with archive.open(member) as content:
        while piece := content.read(_PIECE):
            checkpoint()
            whole = rest + piece
            cut = whole.rfind(b"<c ", -_OVERLAP)
            rest = whole[cut:] if cut >= 0 else b""
            yield whole[: len(whole) - len(rest)]
    yield rest

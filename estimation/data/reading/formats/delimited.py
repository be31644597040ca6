"""Cut a text file into parts that end where rows end, so that several threads can parse them."""

import io
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import csv

from estimation.data.reading import arrays
from estimation.data.reading.arrays import Texts
from estimation.data.reading.formats.splitting import SEPARATORS, find_separator, single_spaced, split_records
from estimation.data.reading.layout.source import Part, Row, Source
from estimation.data.reading.options import DecimalMark, ImportOptions
from estimation.data.reading.types.missing import USUAL_NO_NUMBER
from estimation.errors import ImportOptionsError, InputError
from estimation.phrases import quoted

_EDGE = 2**15  # the least size, in characters, of the first and last parts
_PART = 2**22
_LONGEST_ROW = 2**24
_HINT = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_USUAL_ENCODINGS = "Choose its encoding in the import options; Windows-1252 and UTF-16 are the usual ones."


def open_text(stream: BinaryIO, options: ImportOptions) -> Source:
    encoding = options.encoding or "utf-8"
    size = stream.seek(0, io.SEEK_END)
    try:
        text = io.TextIOWrapper(stream, encoding)  # also turns every kind of line end into \n
    except (LookupError, ValueError) as error:
        raise ImportOptionsError(f"There is no text encoding named {quoted(encoding)}.") from error
    text.seek(0)
    opening = _read_lines(text, _EDGE).removeprefix("\ufeff")
    if size < _EDGE and not opening.strip(arrays.PADDING + "".join(SEPARATORS)):
        raise InputError("The file is empty.")
    if opening.count("\0") > len(opening) / 4 or "\0" in opening.partition("\n")[0].rstrip("\0"):
        raise ImportOptionsError(
            f"The file is not text in the {encoding.upper()} encoding. If it is a text file, choose its "
            "encoding in the import options; UTF-16 is the likeliest."
        )
    hint = _HINT.match(opening)
    separator = options.separator or (hint[1] if hint else find_separator(opening))
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0' or separator.isalnum():
        raise ImportOptionsError(
            f"{quoted(separator)} cannot be the separator. Choose a comma, a semicolon, a tab, a bar or a space."
        )
    row_length = len(opening) // max(1, opening.count("\n"))
    parts = partial(_parts, text, stream, size, separator, row_length)
    return Source(parts, _estimated_lines(stream, size), "line", separator)


def _estimated_lines(stream: BinaryIO, size: int) -> int:
    """From samples all through the file, whose rows may well grow longer or shorter."""
    line_ends = sampled = 0
    for start in range(0, size, max(_EDGE, size // 32)):
        stream.seek(start)
        sample = stream.read(_EDGE)
        line_ends += max(sample.count(b"\n"), sample.count(b"\r"))
        sampled += len(sample)
    return int(1.05 * (line_ends + 1) * size / sampled)


def _read_lines(text: io.TextIOWrapper, size: int) -> str:
    """At least `size` characters, up to a line end; fewer only at the end of the file."""
    try:
        lines = text.read(size)
        rest = text.readline(_LONGEST_ROW) if lines and not lines.endswith("\n") else ""
    except UnicodeError as error:
        near = ""
        if isinstance(error, UnicodeDecodeError):
            around = error.object[max(0, error.start - 12) : error.end + 12].decode("ascii", "replace")
            near = f" (near {quoted(''.join(filter(str.isprintable, ' '.join(around.split()))))})"
        raise ImportOptionsError(
            f"The file is not in the {text.encoding.upper()} encoding{near}. {_USUAL_ENCODINGS}"
        ) from error
    if len(rest) == _LONGEST_ROW:
        raise InputError(f"The file is not a table: it has a line of more than {_LONGEST_ROW:,} characters.")
    if lines and not (rest or lines).endswith("\n"):
        rest += "\n"
    return lines + rest


def _parts(text: io.TextIOWrapper, stream: BinaryIO, size: int, separator: str, row_length: int) -> Iterator[Part]:
    # Each part costs a little for each column, so long rows need large parts.
    edge = min(max(_EDGE, 150 * row_length), max(_PART // 8, 14 * row_length), _PART)
    usual = min(max(_PART, 2000 * row_length), 8 * _PART, max(_PART, size // 8))
    text.seek(0)
    tidied = single_spaced if separator == " " else str
    waiting, line = tidied(_read_lines(text, edge).removeprefix("\ufeff")), 1
    if hint := _HINT.match(waiting):
        waiting, line = waiting[hint.end() :], 2
    characters = len(waiting)
    while True:
        position = stream.tell()
        # Stop short of the end, to leave a short last part that holds all of any footer.
        most = int(0.9 * (size - position) * characters / position) - edge
        following = _read_lines(text, max(edge, min(usual, most)))
        characters += len(following)
        is_last, following = len(following) < edge, tidied(following)
        if is_last:
            content = _without_padding(waiting + following, separator).encode(errors="replace")
            yield Part(partial(_rows, content, separator, line), 1, True, np.inf)
            return
        if not following.lstrip(separator + "\n "):
            # A spreadsheet may pad its export with thousands of empty rows, which must not hide a footer.
            waiting += following
            continue
        content, unfinished, is_regular = _whole_rows(waiting, separator)
        if content:
            rows = partial(_rows, content, separator, line)
            columns, cells = partial(_columns, content, separator), partial(_cells, content, separator)
            # `bytes.count` would add 50 ms, a tenth, to reading a million rows.
            line += int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
            part = Part(rows, position / size, False, line)
            yield replace(part, columns=columns, cells=cells) if is_regular else part
        waiting = unfinished + following


def _without_padding(lines: str, separator: str) -> str:
    return lines[: lines.find("\n", len(lines.rstrip(separator + "\n "))) + 1]


def _whole_rows(lines: str, separator: str) -> tuple[bytes, str, bool]:
    """The whole rows in UTF-8, any unfinished row after them, and whether all quotes follow the CSV rules."""
    content = lines.encode(errors="replace")
    if b'"' not in content:
        return content, "", True
    data = np.frombuffer(content, np.uint8)
    quotes = np.flatnonzero(data == ord('"'))
    if not np.isin(data[quotes - 1], list(f"{separator}\n \t\xa0=".encode())).any():
        return content, "", True  # none opens a cell, so all are ordinary characters, such as inch marks
    outside = np.concatenate([data[quotes[::2] - 1], data[quotes[1::2] + 1]])
    is_regular = bool(((outside == ord(separator)) | (outside == ord("\n")) | (outside == ord('"'))).all())
    if is_regular and len(quotes) % 2 == 0:
        return content, "", True
    if is_regular and len(lines) < 3 * _LONGEST_ROW:
        line_ends = np.flatnonzero(data == ord("\n"))
        row_ends = line_ends[np.searchsorted(quotes, line_ends) % 2 == 0]
        end = int(row_ends[-1]) + 1 if len(row_ends) else 0
        return content[:end], content[end:].decode(), True
    records = split_records(lines, separator, 1, complete=len(lines) >= 3 * _LONGEST_ROW)
    end = max((place for _, place in records), default=0)
    return lines[:end].encode(errors="replace"), lines[end:], False


def _rows(content: bytes, separator: str, line: int) -> list[Row]:
    return [row for row, _ in split_records(content.decode(), separator, line)]


def _columns(
    content: bytes, separator: str, width: int, numeric: Collection[int], mark: DecimalMark
) -> list[Texts] | None:
    kinds = {str(place): pa.float64() if place in numeric else arrays.TEXT for place in range(width)}
    has_quotes = b'"' in content  # without them the parser has less to look for
    try:
        table = csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(column_names=list(kinds), use_threads=False, block_size=len(content) + 1),
            csv.ParseOptions(
                delimiter=separator,
                quote_char='"' if has_quotes else False,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
            ),
            csv.ConvertOptions(column_types=kinds, null_values=USUAL_NO_NUMBER, decimal_point=mark, check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    return [arrays.joined(column.chunks) for column in table.columns]


def _cells(content: bytes, separator: str, width: int) -> Texts | None:
    """Parsed as one column, with a line for each cell."""
    data = np.frombuffer(content, np.uint8)
    is_end, is_gap = data == ord("\n"), data == ord(separator)
    if b'"' in content:
        is_outside = ~np.logical_xor.accumulate(data == ord('"'))
        is_end, is_gap = is_end & is_outside, is_gap & is_outside
    ends, gaps = np.flatnonzero(is_end), np.flatnonzero(is_gap)
    if (np.diff(np.searchsorted(gaps, ends), prepend=0) != width - 1).any():
        return None
    lines = data.copy()
    lines[gaps] = ord("\n")
    found = _columns(lines.tobytes(), separator, 1, (), ".")
    return found[0] if found and len(found[0]) == width * len(ends) else None

"""What every Excel workbook needs: text that stays whole, and a plain failure when the disk is full."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from estimation.errors import InputError
from estimation.phrases import quoted

_LONGEST_TEXT = 32_767


class _Packed(io.BytesIO):
    def close(self) -> None:
        """After a failure XlsxWriter leaves its archive open, which writes here once more when it is collected."""


@contextmanager
def workbook(stream: BinaryIO, row_by_row: bool = False) -> Iterator[Any]:
    """A workbook that is written row by row waits in the folder for temporary files, not in memory."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    packed = _Packed()
    if row_by_row:
        try:
            with TemporaryDirectory(prefix="logitlab-", ignore_cleanup_errors=True) as folder:
                book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
                try:
                    yield book
                    book.close()
                finally:
                    for sheet in book.worksheets():
                        with suppress(OSError):
                            sheet.row_data_fh.close()
        except (OSError, FileCreateError) as error:
            cause = error if isinstance(error, OSError) else error.args[0]
            raise InputError(
                f"The workbook could not be put together in the folder for temporary files: {cause.strerror or cause}. "
                "Make room there, or save as CSV."
            ) from None
    else:
        book = xlsxwriter.Workbook(packed, {"in_memory": True})
        yield book
        book.close()
    stream.write(packed.getbuffer())


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    if len(text) > _LONGEST_TEXT // 2 and (length := len(text.encode("utf-16-le", "replace")) // 2) > _LONGEST_TEXT:
        raise InputError(
            f"An Excel cell holds {_LONGEST_TEXT:,} characters, and the text {quoted(text[:30] + '…')} in row "
            f"{row + 1:,}, column {column + 1:,} of the sheet has {length:,}. Save as another kind of file."
        )
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)

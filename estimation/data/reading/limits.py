"""How much can be read, and a quick refusal of anything more."""

from estimation.data.table import MOST_ROWS
from estimation.errors import InputError
from estimation.memory import amount

MOST_BYTES = 4 * 10**9
MOST_COLUMNS = 20_000


def check_size(size: int, subject: str = "The file") -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{subject} takes {amount(size)}, and the limit is {amount(MOST_BYTES)}. "
            "Save a copy with fewer rows or only the columns that you need."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, most, noun in ((rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")):
        if count > most:
            raise InputError(
                f"The data have more than {most:,} {noun}, which is the limit. Save a copy with fewer {noun}."
            )

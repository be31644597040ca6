"""A table together with what is known of where it came from."""

from dataclasses import dataclass

from estimation.data.table import Table
from estimation.values import Floats

SIMULATED_OUTCOME = "y"


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    rows_read: int
    true_log_odds: Floats | None = None  # known only for simulated data
    true_event: tuple[str, str] = (SIMULATED_OUTCOME, "1")  # the column and value that they are the log-odds of

    def prepared(self, table: Table) -> "Dataset":
        known, rows = self.true_log_odds, table.source_rows
        return Dataset(table, self.rows_read, known if known is None or rows is None else known[rows], self.true_event)

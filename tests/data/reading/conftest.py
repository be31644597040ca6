from collections.abc import Callable
from pathlib import Path

import pytest

from estimation.data.reading.files import read_file
from estimation.data.reading.formats import delimited
from estimation.data.reading.options import ImportOptions
from estimation.data.table import NumberColumn, Table


@pytest.fixture
def read(tmp_path: Path) -> Callable[..., Table]:
    """Save text or bytes as a file and open it."""

    def read(content: str | bytes, name: str = "data.csv", **options) -> Table:
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, ImportOptions(**options))

    return read


@pytest.fixture
def contents() -> Callable[[Table], dict[str, list]]:
    """A table as plain lists: numbers as floats, the rest as text, and None for missing."""

    def contents(table: Table) -> dict[str, list]:
        return {
            column.name: [
                None if missing else column.values[row] if isinstance(column, NumberColumn) else column.cell(row)
                for row, missing in enumerate(column.missing())
            ]
            for column in table.columns
        }

    return contents


@pytest.fixture
def small_parts(monkeypatch: pytest.MonkeyPatch) -> None:
    """Send a file of a few hundred rows down the path of a large one."""
    monkeypatch.setattr(delimited, "_EDGE", 600)
    monkeypatch.setattr(delimited, "_PART", 1500)

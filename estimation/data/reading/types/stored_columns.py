"""Make a table out of columns that a file stores with their types, as SPSS, Stata and Parquet do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from estimation.data.reading.options import ImportOptions
from estimation.data.reading.types.collecting import Cells
from estimation.data.reading.types.typist import Draft, Typist, distinct_names
from estimation.data.table import Column, Table
from estimation.errors import InputError
from estimation.progress import report


@dataclass(frozen=True)
class Stored:
    name: str
    content: Cells | Column  # cells are typed as a text file's would be; a column only lacks its name
    label: str = ""


def stored_table(stored: Sequence[Stored], options: ImportOptions, notes: Sequence[str]) -> Table:
    if not stored or not len(stored[0].content):
        raise InputError("The file has no rows of data.")
    names, name_notes = distinct_names(dict(enumerate(column.name for column in stored)))
    contents = [Draft(c.content, options) if isinstance(c.content, Cells) else c.content for c in stored]
    typist = Typist.of([content for content in contents if isinstance(content, Draft)], options)
    columns: list[Column] = []
    for name, content, original in zip(names, contents, stored, strict=True):
        report("Reading", 0.9 + 0.1 * len(columns) / len(names))
        column = typist.column(name, content) if isinstance(content, Draft) else content
        columns.append(replace(column, name=name, label=original.label))
    return Table(tuple(columns), (*notes, *name_notes, *typist.notes))

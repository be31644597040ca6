"""Writing a script and its data."""

import keyword
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from estimation.data.table import Column, NumberColumn, Table, TextColumn
from estimation.errors import InputError
from estimation.files import replacing
from estimation.model.fit import Fit
from estimation.model.variables import Factor
from estimation.report.writers.data import write_csv
from estimation.report.writers.scripts.python import python_lines
from estimation.report.writers.scripts.r import r_lines

SCRIPT_KINDS = {"R script": ".R", "Python script": ".py"}
_RESERVED = {
    *keyword.kwlist,
    *("event", "count", "cluster", "function", "next", "repeat", "TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"),
    *("NA_integer_", "NA_real_", "NA_complex_", "NA_character_"),
}


def data_path(script: Path) -> Path:
    return script.with_name(f"{script.stem}-data.csv")


def write_script(fit: Fit, confidence: float, path: Path) -> None:
    if path.suffix.lower() not in (".r", ".py"):
        raise InputError("The name of a script must end in .R or .py.")
    names = _plain_names(fit.predictors)
    lines = r_lines if path.suffix.lower() == ".r" else python_lines
    with replacing(data_path(path)) as data, replacing(path) as script:
        write_csv(_rows(fit, names), data, mark=False)
        script.write("\n".join([*lines(fit, names, data_path(path).name, confidence), ""]).encode())


def _plain_names(columns: Iterable[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for column in columns:
        letters = unicodedata.normalize("NFKD", column).encode("ascii", "ignore").decode()
        name = re.sub(r"\W+", "_", letters).strip("_")[:40]
        name = name if name[:1].isalpha() else f"x{name}"
        while name in _RESERVED or name in names.values():
            name += "_"
        names[column] = name
    return names


def _rows(fit: Fit, names: dict[str, str]) -> Table:
    sample = fit.sample
    columns: list[Column] = [NumberColumn("event", sample.y.astype(float))]
    for column, name in names.items():
        variable, values = sample.variables[column], sample.values[column]
        columns.append(
            TextColumn(name, values, variable.levels) if isinstance(variable, Factor) else NumberColumn(name, values)
        )
    if sample.weights is not None:
        columns.append(NumberColumn("count", sample.weights))
    if sample.clusters is not None:
        columns.append(NumberColumn("cluster", sample.clusters.codes + 1.0))
    return Table(tuple(columns))

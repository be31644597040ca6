"""Writing a script and its data."""

import keyword
import re
import unicodedata
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from estimation.data.table import Column, NumberColumn, Table, TextColumn
from estimation.errors import InputError
from estimation.files import replacing, write_new
from estimation.model.design.variables import Factor
from estimation.model.fitted import Fit
from estimation.model.sample.survey import SurveyDesign
from estimation.report.writers.data import write_csv
from estimation.report.writers.scripts.python import python_lines
from estimation.report.writers.scripts.r import r_lines
from estimation.report.writers.scripts.text import stored_levels

SCRIPT_KINDS = {"R script": ".R", "Python script": ".py"}
_RESERVED = {
    *keyword.kwlist,
    *(
        "event",
        "count",
        "cluster",
        "weight",
        "stratum",
        "used",
        "group",
        "function",
        "next",
        "repeat",
        "TRUE",
        "FALSE",
        "NULL",
        "Inf",
        "NaN",
        "NA",
    ),
    *("NA_integer_", "NA_real_", "NA_complex_", "NA_character_"),
}


def write_script(fit: Fit, confidence: float, path: Path, source: str | None = None) -> Path:
    """Returns the data file, which replaces nothing and never takes the name of the `source`."""
    if path.suffix.lower() not in (".r", ".py"):
        raise InputError("The name of a script must end in .R or .py.")
    if path.suffix.lower() == ".py":
        fit.inference.require("python_script")
    imputed = fit.sample.imputations
    names = _plain_names(dict.fromkeys([*fit.predictors, *(imputed.variables if imputed else ())]))
    lines = r_lines if path.suffix.lower() == ".r" else python_lines
    with replacing(path) as script:
        write_rows = partial(write_csv, _rows(fit, names), mark=False)
        data = write_new(path.with_name(f"{path.stem}-data.csv"), write_rows, [source] if source else [])
        script.write("\n".join([*lines(fit, names, data.name, confidence), ""]).encode())
    return data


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
        source = sample.imputations.inputs if sample.imputations else sample
        variable, values = source.variables[column], source.values[column]
        if sample.imputations:
            values = np.where(
                sample.imputations.is_seen(column), values, -1 if isinstance(variable, Factor) else np.nan
            )
        columns.append(
            TextColumn(name, values, stored_levels(variable))
            if isinstance(variable, Factor)
            else NumberColumn(name, values)
        )
    if sample.weights is not None:
        columns.append(NumberColumn("weight" if sample.is_weighted else "count", sample.weights))
    if sample.groups:
        columns.append(NumberColumn("group", sample.groups.codes + 1.0))
    if sample.clusters is not None:
        columns.append(NumberColumn("cluster", sample.clusters.codes + 1.0))
    return Table(tuple(_with_design(columns, sample.survey) if sample.survey else columns))


def _with_design(columns: list[Column], survey: SurveyDesign) -> list[Column]:
    """Each cluster that has no row used gets a copy of the first row, as it counts in the design all the same."""
    rows = len(survey.strata)
    clusters = np.arange(rows) if survey.clusters is None else survey.clusters
    present = np.bincount(survey.strata[np.unique(clusters, return_index=True)[1]], minlength=len(survey.drawn))
    absent = np.arange(len(survey.drawn)).repeat(survey.drawn - present)
    return [
        *(column.take(np.pad(np.arange(rows), (0, len(absent)))) for column in columns),
        NumberColumn("stratum", np.r_[survey.strata, absent] + 1.0),
        NumberColumn("cluster", np.r_[clusters, clusters.max() + 1 + np.arange(len(absent))] + 1.0),
        NumberColumn("used", np.pad(np.ones(rows), (0, len(absent)))),
    ]

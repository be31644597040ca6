"""Saving a calculator."""

from pathlib import Path

from estimation.analysis.handover.equation import Equation
from estimation.files import replacing
from estimation.phrases import Wording, worded
from estimation.report.writers.calculators.form import form_of
from estimation.report.writers.calculators.page import write_page
from estimation.report.writers.calculators.sheet import write_sheet

CALCULATOR_KINDS = {"Excel workbook": ".xlsx", "Web page": ".html"}


def write_calculator(equation: Equation, wording: Wording, path: Path) -> None:
    with worded(wording), replacing(path) as stream:
        (write_sheet if path.suffix.lower() == ".xlsx" else write_page)(form_of(equation), stream)

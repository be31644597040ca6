"""Gathering an analysis's views into one document, for any of the writers."""

import platform
from collections.abc import Iterator

import numpy
import scipy

from estimation import VERSION
from estimation.errors import InputError, Notice
from estimation.phrases import capitalised
from estimation.project import stages
from estimation.project.analysis import Analysis, SectionName
from estimation.project.stage import Results
from estimation.project.views import VIEWS
from estimation.project.views.view import Computed
from estimation.report.document import Block, Document, Section
from estimation.report.event import chance_phrase

SECTION_TITLES: dict[SectionName, str] = {
    "paragraph": "Methods and results",
    "sample": "Sample",
    "columns": "Columns",
    "table_one": "Table 1",
    "groups": "Groups and subgroups",
    "coefficients": "Estimates",
    "cross_check": "Cross-check",
    "comparison": "Comparison of models",
    "plots": "Plots",
    "scenarios": "Scenarios",
    "effects": "Effects on the probability",
    "checks": "Checks of the model",
    "equation": "The equation and a points score",
    "study": "Simulation study",
    "versions": "Versions and seed",
}
_ONLY_ON_REQUEST = ("columns", "cross_check", "equation", "study")


def possible_sections(analysis: Analysis) -> list[SectionName]:
    filled = {view.section for view in VIEWS if view.is_reported(analysis)}
    return [name for name in SECTION_TITLES if name in filled or name == "versions"]


def chosen_sections(analysis: Analysis) -> list[SectionName]:
    """By default the usual ones, and a study if one was set up."""
    default = [name for name in SECTION_TITLES if name not in _ONLY_ON_REQUEST or (name == "study" and analysis.study)]
    return [name for name in possible_sections(analysis) if name in (analysis.report or default)]


def build_document(analysis: Analysis, results: Results) -> Document:
    known = Computed(analysis, results)
    known.get(stages.PROPORTION if analysis.is_proportion else stages.FIT)
    sections = (Section(SECTION_TITLES[name], tuple(_blocks(name, known))) for name in chosen_sections(analysis))
    kind = "Proportion" if analysis.is_proportion else capitalised(known.get(stages.FIT).inference.words.kind)
    title = capitalised(chance_phrase(known.get(stages.SAMPLE)))
    return Document(title, f"{kind} · {analysis.title}", tuple(each for each in sections if each.blocks))


def _blocks(section: SectionName, known: Computed) -> Iterator[Block]:
    if section == "versions":
        yield _versions(known.analysis)
    for view in VIEWS:
        if view.section == section and view.is_reported(known.analysis):
            try:
                yield from (each.text if isinstance(each, Notice) else each for each in view.blocks(known))
            except InputError as error:
                yield f"{view.title}: not available. {error}"


def _versions(analysis: Analysis) -> str:
    seeds = [f"{analysis.seed} for the {analysis.draws:,} draws and any resampling"]
    owners = {"the simulated data": analysis.like or analysis.data.simulate, "the study": analysis.study}
    seeds += [f"{owner.seed} for {what}" for what, owner in owners.items() if owner]
    return (
        f"LogitLab {VERSION}, with Python {platform.python_version()}, NumPy {numpy.__version__} and "
        f"SciPy {scipy.__version__}. Seed: {'; '.join(seeds)}."
    )

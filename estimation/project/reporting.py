"""Gathering an analysis's views into one document, for any of the writers."""

import platform
from collections.abc import Iterator
from dataclasses import replace

import numpy
import scipy

from estimation import VERSION
from estimation.errors import InputError, Notice
from estimation.model.sample.sample import Sample
from estimation.phrases import capitalised, worded
from estimation.project import stages
from estimation.project.analysis import Analysis, SectionName
from estimation.project.stage import Results
from estimation.project.summary import summary_blocks
from estimation.project.views import VIEWS
from estimation.project.views.view import Computed, View
from estimation.report.document import Block, Document, Section, Subheading, numbered
from estimation.report.event import chance_phrase, event_words
from estimation.report.figures import Figure
from estimation.report.looks import ReportChoice
from estimation.report.main_effect import relation_title
from estimation.report.table import ResultTable

SECTION_TITLES: dict[SectionName, str] = {
    "paragraph": "Methods and results",
    "sample": "Sample",
    "columns": "Columns",
    "table_one": "Characteristics",
    "coefficients": "Estimates",
    "groups": "Groups and subgroups",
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


def _views(analysis: Analysis) -> list[View]:
    is_record = analysis.report_kind == "record"
    return [view for view in VIEWS if (is_record or view.is_in_paper(analysis)) and view.is_reported(analysis)]


def possible_sections(analysis: Analysis) -> list[SectionName]:
    if analysis.report_kind == "summary":
        return []
    filled = {view.section_in(analysis) for view in _views(analysis)}
    return [
        name for name in SECTION_TITLES if name in filled or (name == "versions" and analysis.report_kind == "record")
    ]


def chosen_sections(analysis: Analysis) -> list[SectionName]:
    """By default the usual ones, and a study or a prediction model if one was set up."""
    wanted = {"study": analysis.study, "equation": analysis.validation}
    default = [name for name in SECTION_TITLES if name not in _ONLY_ON_REQUEST or wanted.get(name)]
    return [name for name in possible_sections(analysis) if name in (analysis.report or default)]


def usual_title(sample: Sample, is_judged: bool) -> str:
    event, main = event_words(sample), sample.main
    if not sample.terms:
        return f"The {chance_phrase(sample)}"
    if main and (sample.model.exposure or not is_judged):
        return relation_title(sample, main)
    return f"Predicting {event}" if is_judged else f"What is associated with {event}"


def build_document(analysis: Analysis, results: Results) -> Document:
    with worded(replace(analysis.wording, is_for_a_report=True)):
        known, omitted, look = Computed(analysis, results), list[str](), analysis.report_look or ReportChoice()
        known.get(stages.PROPORTION if analysis.is_proportion else stages.FIT)
        sections = [Section("", tuple(summary_blocks(known)))] if look.kind == "summary" else []
        blocks: dict[str, list[Block]] = {
            name: list(_blocks(name, known, omitted)) for name in chosen_sections(analysis)
        }
        if look.kind == "paper" and "paragraph" in blocks:
            blocks["paragraph"] = list(_with_citations(blocks))
        for name in chosen_sections(analysis):
            sections += _split(SECTION_TITLES[name], blocks[name])
        kind = "Proportion" if analysis.is_proportion else capitalised(known.get(stages.FIT).inference.words.kind)
        title = look.title.strip() or usual_title(known.get(stages.SAMPLE), analysis.validation is not None)
    subtitle = f"{kind} · {analysis.title}" * (look.kind == "record")
    return Document(
        title,
        subtitle,
        tuple(sections),
        look.page,
        analysis.figure_style.black_and_white,
        analysis.figure_texts,
        tuple(omitted),
    )


def _with_citations(blocks: dict[str, list[Block]]) -> Iterator[Block]:
    """The first paragraph under a heading names its tables and figures."""
    numbers, cites = numbered([each for own in blocks.values() for each in own]), tuple[str, ...]()
    for block in blocks["paragraph"]:
        parts = []
        for word, kind in (("Table", ResultTable), ("Figure", Figure)):
            own = [numbers[id(each)] for name in cites for each in blocks.get(name, ()) if isinstance(each, kind)]
            if own:
                parts.append(
                    f"{word}s {own[0]} {'to' if own[2:] else 'and'} {own[-1]}" if own[1:] else f"{word} {own[0]}"
                )
        yield f"{block} See {', and '.join(parts)}." if parts and isinstance(block, str) else block
        cites = block.cites if isinstance(block, Subheading) else ()


def _split(title: str, blocks: list[Block]) -> list[Section]:
    parts: list[tuple[str, list[Block]]] = [(title, [])]
    for block in blocks:
        if isinstance(block, Subheading) and block.level == 1:
            parts.append((block.text, []))
        else:
            parts[-1][1].append(block)
    return [Section(title, tuple(own)) for title, own in parts if own]


def _blocks(section: SectionName, known: Computed, omitted: list[str]) -> Iterator[Block]:
    """A paper has its sentences under Results, and only tables and figures after that."""
    analysis = known.analysis
    has_words = analysis.report_kind == "record" or section in ("paragraph", "equation")
    if section == "versions":
        yield _versions(analysis)
    for view in _views(analysis):
        if view.section_in(analysis) == section:
            try:
                blocks = [each.text if isinstance(each, Notice) else each for each in view.blocks(known)]
            except InputError as error:
                omitted.append(f"{view.title}: not available. {error}")
                blocks = [omitted[-1]] if analysis.report_kind == "record" else []
            yield from (each for each in blocks if not isinstance(each, str) or (each and has_words))


def _versions(analysis: Analysis) -> str:
    seeds = [f"{analysis.seed} for the {analysis.draws:,} draws and any resampling"]
    owners = {"the simulated data": analysis.like or analysis.data.simulate, "the study": analysis.study}
    seeds += [f"{owner.seed} for {what}" for what, owner in owners.items() if owner]
    return (
        f"LogitLab {VERSION}, with Python {platform.python_version()}, NumPy {numpy.__version__} and "
        f"SciPy {scipy.__version__}. Seed: {'; '.join(seeds)}."
    )

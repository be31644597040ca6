"""Figures and reports as they stand on paper."""

import itertools
import json
import re
import xml.etree.ElementTree as ET
import zipfile

import docx
import numpy as np
import pypdf
import pytest
from builders import EXAMPLES
from msgspec.structs import replace
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage

from estimation.project.analysis import decode_analysis
from estimation.project.reporting import build_document
from estimation.project.stage import Results
from estimation.report import figures
from estimation.report.document import Document, Section
from estimation.report.layout import decimal_insets, lines_of, usual_width
from estimation.report.looks import FigureStyle, FigureTexts, ReportChoice
from estimation.report.table import Cell, Heading, ResultTable
from gui.exporting import write_report
from gui.paper.document import Typesetter
from gui.paper.figures import drawn_sheet, figure_page, save_figure

pytestmark = pytest.mark.usefixtures("qapp")

LABELS = {
    "low": "Did the baby weigh less than 2,500 grams when it was weighed at birth?",
    "age": "How old was the mother, in completed years, on the day of her first visit to the clinic?",
    "smoke": "Did the mother smoke on most days at any time during this pregnancy?",
    "race": "Which of these groups did the mother say best describes her?",
}
PREPARE = [
    {"step": "filter", "conditions": [{"column": "age", "test": ">=", "values": [16]}]},
    {"step": "missing", "column": "lwt", "values": [120]},
    {"step": "levels", "column": "race", "rename": {"other": "Any other group, or more than one, or none given"}},
    *({"step": "label", "column": column, "label": label} for column, label in LABELS.items()),
]
TERMS = ["smoke", "race", "age", "lwt"]
BIRTHS = {"data": {"path": str(EXAMPLES / "births.csv")}, "prepare": PREPARE, "surface": {"points": 7}}
TRIAL = BIRTHS | {
    "model": {"outcome": "low", "terms": TERMS, "exposure": "smoke"},
    "subgroups": ["race"],
    "kept": [{"name": "Smoking alone", "model": {"outcome": "low", "terms": ["smoke"]}}],
    "cases_are": "mothers",
    "event_is": "low birth weight",
}
ANALYSES = {
    "trial": TRIAL,
    "imputed": BIRTHS
    | {
        "model": {
            "outcome": "low",
            "terms": ["race", {"column": "age", "shape": "spline"}, "lwt"],
            "impute": {"times": 2},
        },
        "scenarios": [{}, {"lwt": 200}],
        "split_by": "race",
    },
    "judged": BIRTHS
    | {"model": {"outcome": "low", "terms": TERMS}, "validation": {"bootstrap": 20}, "study": {"replications": 20}},
    "proportion": BIRTHS
    | {"model": {"outcome": "low"}, "surface": None, "groups": {"by": "race"}, "study": {"replications": 20}},
}


def analysis_of(choices):
    return decode_analysis(json.dumps(choices), EXAMPLES / "a.json")


def document_of(choices, kind="paper"):
    return build_document(replace(analysis_of(choices), report_look=ReportChoice(kind)), Results())


def blocks_of(document, kind):
    return [block for section in document.sections for block in section.blocks if isinstance(block, kind)]


def assert_labels_fit(page, what):
    paper = QRectF(0, 0, page.width, page.height).adjusted(-0.01, -0.01, 0.01, 0.01)
    assert page.labels and [each.text for each in page.labels if not paper.contains(each.box)] == [], what
    boxes = [(each.text, each.box.adjusted(0.05, 0.05, -0.05, -0.05)) for each in page.labels]
    assert [(a, b) for (a, one), (b, other) in itertools.combinations(boxes, 2) if one.intersects(other)] == [], what


@pytest.fixture(scope="module")
def records():
    return [document_of(each, "record") for each in ANALYSES.values()]


@pytest.mark.parametrize(
    "style",
    [FigureStyle(85, None, 8, True), FigureStyle(), FigureStyle(300, 160, 18), FigureStyle(70, 40, 10)],
    ids=["one column", "two columns", "slide", "cramped"],
)
def test_no_label_of_a_figure_is_cut_or_overlaps(records, style):
    every = [figure for document in records for figure in document.figures()]
    assert len({type(each) for each in every}) >= len(figures.Figure.__subclasses__()) - 2
    for figure in every:
        page = figure_page(figure, style, FigureTexts(title=LABELS["low"]))
        assert_labels_fit(page, figure.name)
        written, sheet = (
            "".join("".join(each.text.split()) for each in page.labels),
            drawn_sheet(figure, style, FigureTexts()),
        )
        assert "…" not in written
        if sheet:
            assert sheet.keys and sheet.titles["bottom"], figure.name
            whole = [*sheet.titles.values(), *(text for *_, text in sheet.keys)]
            assert all("".join(text.split()) in written for text in whole), figure.name


def test_no_text_of_a_report_is_cut_and_each_caption_is_its_own(records):
    for document in records:
        for number, page in enumerate(Typesetter(document).pages(), 1):
            assert page.labels[-1].text == str(number)
            assert_labels_fit(page, document.title)
        for kind in (ResultTable, figures.Figure):
            captions = [document.caption_parts(each)[2] for each in blocks_of(document, kind)]
            assert all(captions) and len(set(captions)) == len(captions)


@pytest.mark.parametrize("name", ANALYSES)
def test_a_summary_is_one_page(name):
    assert len(Typesetter(document_of(ANALYSES[name], "summary")).pages()) == 1


def test_a_paper_has_the_users_words_and_none_of_our_advice():
    document = document_of(TRIAL)
    tables = blocks_of(document, ResultTable)
    text = " ".join(
        [*blocks_of(document, str), *(each for table in tables for each in (table.own_caption, *table.notes))]
    )
    assert document.title.endswith("with low birth weight") and "Of 189 mothers, 6 were excluded" in text
    assert not re.search(r"\b(rows?|observations?|cases?|you|your|choose|click|current)\b", text, re.I)
    assert all(words in text for words in ("is at least 16", "complete records", "LogitLab", "Subgroups by"))
    (subgroups,) = (each for each in document.figures() if "within subgroups" in each.name)
    (sentence,) = (each for each in blocks_of(document, str) if "differs by" in each)
    assert sentence.endswith(f"See {document.caption(subgroups).partition('.')[0]}.")


def test_an_interval_that_a_typed_range_cuts_gets_an_arrow(records):
    forest = blocks_of(records[0], figures.ForestFigure)[-1]
    for ends, is_cut in (((0.01, 100), False), ((0.5, 4.5), True)):
        sheet = drawn_sheet(forest, FigureStyle(), FigureTexts(x_range=ends))
        assert ("off the scale" in [text for *_, text in sheet.keys]) == is_cut


def test_the_flow_diagram_adds_up():
    (flow,) = blocks_of(document_of(TRIAL), figures.FlowFigure)
    counts = [int(text.split()[0]) for stage in flow.stages for text in stage if text]
    data = np.genfromtxt(EXAMPLES / "births.csv", delimiter=",", names=True)
    young, gaps = data["age"] < 16, (data["age"] >= 16) & (data["lwt"] == 120)
    assert counts == [189, young.sum(), (~young).sum(), gaps.sum(), (~young & ~gaps).sum()]
    assert "is at least 16" in flow.stages[0][1]
    assert sum(int(each.split("\n")[1].split()[0]) for each in flow.groups) == counts[-1]


def test_both_styles_of_table_hold_the_published_fit():
    plain = {"data": BIRTHS["data"], "model": {"outcome": "low", "terms": ["smoke"]}}

    def rows(style):
        table = blocks_of(document_of(plain | {"table_style": style, "report": ["coefficients"]}), ResultTable)[-1]
        return [[cell.text for cell in row] for row in table.rows]

    # Hosmer and Lemeshow's table: 30 of 74 smokers, and 29 of 115 others.
    assert rows("medical") == [["smoke", "30/74 (40.5%)", "2.02 (1.08 to 3.78)", "0.028"]]
    assert rows("social")[:7] == [
        *(["smoke", "0.704*"], ["", "(0.320)"], ["Constant", "−1.087***"], ["", "(0.215)"]),
        *(["Observations", "189"], ["Events", "59"], ["Log-likelihood", "−114.9"]),
    ]


@pytest.mark.parametrize("suffix", [".png", ".tif", ".svg", ".pdf"])
def test_a_saved_figure_has_its_size_and_is_on_white(records, tmp_path, suffix):
    path, forest = tmp_path / f"a{suffix}", blocks_of(records[0], figures.ForestFigure)[-1]
    save_figure(forest, FigureStyle(127, 127, 8, True, 200), FigureTexts(x_title="<b>R&D"), path)
    if suffix == ".svg":
        assert "<b>R&D" in "".join(ET.parse(path).getroot().itertext())
    elif suffix == ".pdf":
        (page,) = pypdf.PdfReader(path).pages
        assert page.mediabox.width == 360 and "<b>R&D" in "".join(page.extract_text().split())
    else:
        image = QImage(str(path))
        assert (image.width(), image.dotsPerMeterX(), image.pixelColor(0, 0).name()) == (1000, 7874, "#ffffff")
        assert image.allGray()


def test_word_has_fields_and_a_wide_long_table_turns_the_page_and_repeats_its_header(tmp_path):
    headings = (Heading("Name", numeric=False), *(Heading(f"Model {each}") for each in range(6)))
    wide = ResultTable("Wide", headings, ((Cell("A name"), *[Cell("10.00 (10.00 to 100.00)")] * 6),) * 60)
    document = Document("Title", "", (Section("One", ("Text", wide)),), "Letter")
    for suffix in ("docx", "pdf"):
        write_report(document, tmp_path / f"a.{suffix}")
    sections = docx.Document(tmp_path / "a.docx").sections
    assert [(each.page_width.pt, each.page_height.pt) for each in sections] == [(612, 792), (792, 612)]
    with zipfile.ZipFile(tmp_path / "a.docx") as file:
        text = "".join(file.read(name).decode() for name in file.namelist() if name.endswith(".xml"))
    assert all(each in text for each in ("SEQ Table", '" PAGE "', "<w:tblHeader/>", '"Caption"'))
    _, *turned = pypdf.PdfReader(tmp_path / "a.pdf").pages
    assert turned[1:] and all(
        each.mediabox.width == 792 and "NameModel" in "".join(each.extract_text().split()) for each in turned
    )


def test_decimal_points_line_up():
    texts = ("0.047***", "(0.010)", "−12.5", "1,204.25*")
    table = ResultTable("", (Heading("x"),), tuple((Cell(each),) for each in texts))
    places = [
        inset + usual_width(text[text.index(".") :])
        for inset, text in zip(decimal_insets(table, 0, usual_width), texts, strict=True)
    ]
    assert places == pytest.approx([places[0]] * 4)


@pytest.mark.parametrize("seed", range(5))
def test_lines_fit_and_lose_nothing(seed):
    rng = np.random.default_rng(seed)
    text, width = "".join(rng.choice(list("abcW-/ 1%"), 300)), rng.uniform(2, 30)
    lines = lines_of(text, usual_width, width)
    assert "".join("".join(lines).split()) == "".join(text.split()) and max(map(usual_width, lines)) <= width + 1e-6

"""Every view is in the window, in reports and on the command line."""

import json
from typing import get_args

import pytest
from builders import EXAMPLES, run
from msgspec.structs import replace

from estimation.project.analysis import SectionName, decode_analysis
from estimation.project.output import to_json
from estimation.project.reporting import build_document
from estimation.project.stage import Results
from estimation.project.views import VIEWS
from estimation.project.views.view import Computed

KEPT = [{"name": "Age", "model": {"outcome": "low", "terms": ["age"]}}]
BASE = {
    "data": {"path": str(EXAMPLES / "births.csv")},
    "scenarios": [{}, {"smoke": 1}],
    "surface": {"points": 5},
    "profile_of": "smoke",
    "study": {"replications": 20},
    "kept": KEPT,
    "subgroups": ["race"],
    "compute": sorted({view.key for view in VIEWS} - {""}),
    "report": get_args(SectionName),
}
REGRESSION = BASE | {"model": {"outcome": "low", "terms": ["age", "smoke"], "exposure": "smoke"}}
PROPORTION = BASE | {"model": {"outcome": "low"}, "scenarios": [{}], "surface": None, "profile_of": None}
PROPORTION |= {"subgroups": [], "groups": {"by": "race"}}
OF_DESIGNS = [REGRESSION | {"model": REGRESSION["model"] | {key: "ftv"}} for key in ("matched", "random_intercept")]
GAPS = [{"step": "missing", "column": "age", "values": [20]}]
OF_DESIGNS.append(REGRESSION | {"model": REGRESSION["model"] | {"impute": {"times": 2}}, "prepare": GAPS})
OF_DESIGNS.append(REGRESSION | {"model": {"outcome": "low", "terms": ["smoke", {"column": "age", "shape": "spline"}]}})
OF_DESIGNS.append(REGRESSION | {"model": REGRESSION["model"] | {"select": "backward"}, "validation": {"bootstrap": 20}})


@pytest.fixture(scope="module")
def computed():
    both = (decode_analysis(json.dumps(each), EXAMPLES / "a.json") for each in (REGRESSION, PROPORTION, *OF_DESIGNS))
    return [Computed(analysis, Results()) for analysis in both]


@pytest.mark.parametrize("view", VIEWS, ids=lambda view: view.title)
def test_a_view_has_json_and_blocks(view, computed):
    known = next(each for each in computed if not view.why_not(each.analysis) and view.has_content(each))
    before = {"notices": [], "scenarios": [{}, {}]}
    output = json.loads(json.dumps(before))
    if view.place == "notes":  # these need something to remark on
        known = Computed(
            replace(known.analysis, model=replace(known.analysis.model, terms=("race",), exposure=None)), Results()
        )
        known.on_screen = True
    view.add_json(known, output)
    assert view.is_printed(known.analysis) and json.loads(to_json(output)) != before
    assert (view.is_reported(known.analysis) or view.place == "answer") and list(view.blocks(known))


def test_a_report_holds_what_used_to_be_on_the_screen_alone(computed):
    documents = [build_document(each.analysis, Results()) for each in computed[:2]]
    names = {figure.name for document in documents for figure in document.figures()}
    assert {"Power against sample size", "Exact coverage: Wilson", "Likelihood curve", "Likelihood surface"} < names
    blocks = [block for document in documents for section in document.sections for block in section.blocks]
    assert "Cross-check" in {getattr(block, "name", "") for block in blocks}
    assert not [block for block in blocks if isinstance(block, str) and "not available" in block]


def test_the_command_line_prints_the_same_figures_by_every_route(tmp_path):
    output = run(tmp_path, REGRESSION | {"table_one": {"by": "low"}})
    alone = run(tmp_path, {"data": BASE["data"], "model": KEPT[0]["model"]})
    assert output["crude"]["age"] == output["comparison"]["Age"]["coefficients"]["age"] == alone["coefficients"]["age"]
    assert output["comparison"]["Current model"]["test"] == pytest.approx(output["term_tests"]["smoke"])
    assert output["table_one"]["smoke"]["levels"]["1"] == {"all": 74, "events": 30, "non_events": 44}
    assert output["curves"]["smoke"]["lines"][0]["probability"] == pytest.approx(
        [each["probability"] for each in output["scenarios"]]
    )
    assert output["profile_curve"]["estimate"] == output["coefficients"]["smoke"]["estimate"]

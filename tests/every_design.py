"""An analysis of the births under each design, with something for every view to show."""

import json
from typing import get_args

from builders import EXAMPLES

from estimation.project.analysis import SectionName
from estimation.project.views import VIEWS

DESIGNS = {
    "survey": {"survey": {"weights": "lwt", "strata": "race", "cluster": "family"}},
    "unweighted survey": {"survey": {"strata": "race"}},
    "matched": {"matched": "family"},
    "random intercept": {"random_intercept": "family"},
    "clustered": {"covariance": {"cluster": "family"}},
    "imputed": {"impute": {"times": 3, "auxiliary": ["bwt"]}},
    "imputed survey": {"impute": {"times": 3}, "survey": {"weights": "lwt", "strata": "race", "cluster": "family"}},
    "imputed clusters": {"impute": {"times": 3}, "covariance": {"cluster": "family"}},
    "by outcome": {"sampled_by_outcome": {}},
    "with a prevalence": {"sampled_by_outcome": {"prevalence": 0.07}},
}
TERMS = [[], ["smoke"], [["gaps", "smoke"], "ftv", {"column": "lwt2", "shape": "spline"}]]


def analysis_of(design, terms):
    model = {"outcome": "low", "terms": terms, "categorical": {"ftv": None}} | DESIGNS[design]
    if "impute" in model and terms == ["smoke"]:
        model["terms"] = ["smoke", "gaps"]
    main = {"exposure": "smoke"} if terms else {}
    return {
        "subgroups": ["ui"] if terms else [],
        "validation": {"hold_out": 0.2} if len(terms) == 1 else {"bootstrap": 10},
        "groups": {"by": "race", "split": "smoke", "pairs": True},
        "data": {"path": str(EXAMPLES / "births.csv")},
        "prepare": [
            {"step": "formula", "into": "family", "formula": "ROUND((age * 7 + lwt) / 4) + 0.5"},
            {"step": "formula", "into": "lwt2", "formula": "lwt"},
            {"step": "formula", "into": "gaps", "formula": 'IF(AND(bwt > 2400, bwt < 2700), "", age / 10)'},
            {"step": "filter", "conditions": [{"column": "age", "test": ">", "values": [15]}]},
        ],
        "model": model | main,
        "scenarios": [{}, {"smoke": 0}] if terms else [{}],
        "study": {"replications": 20},
        "kept": [
            {"name": "Plain", "model": {"outcome": "low", "terms": ["age"]}},
            {"name": "Less", "model": model | {"terms": ["smoke"]}},
        ],
        "compute": sorted(
            {view.key for view in VIEWS}
            - {"", "power", "cross_check", "exact_coverage", "equation", "points", "drivers"}
        ),
        "report": get_args(SectionName),
    }


def write_design(folder, design):
    path = folder / f"{design}.json"
    path.write_text(json.dumps(analysis_of(design, TERMS[2]) | {"compute": [], "report": []}))
    return path

"""The analyses behind the “figures” of values.json, and what the views make of them."""

import json

from builders import EXAMPLES, R

from estimation.project.analysis import decode_analysis
from estimation.project.stage import Results
from estimation.project.views import VIEWS
from estimation.project.views.view import Computed

WANTED = R["figures"]
LEVEL = 0.9
MODEL = {"outcome": "low", "terms": ["age", "lwt", "race", "smoke", ["age", "smoke"]], "categorical": {"race": None}}
SCENARIOS = [{"age": 20, "lwt": 150, "race": "1", "smoke": 0}, {"age": 30, "lwt": 100, "race": "2", "smoke": 1}]
BIRTHS = {"data": {"path": str(EXAMPLES / "births.csv")}, "model": MODEL, "confidence": LEVEL, "scenarios": SCENARIOS}


def computed(**choices):
    """The analysis of births that R repeats, with these choices changed."""
    return Computed(decode_analysis(json.dumps(BIRTHS | choices), EXAMPLES / "a.json"), Results())


def blocks(view, known):
    return list(next(each for each in VIEWS if isinstance(each, view)).blocks(known))


def figures(view, kind, known):
    return [block for block in blocks(view, known) if isinstance(block, kind)]

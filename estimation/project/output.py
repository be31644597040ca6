"""The results as the JSON that `logitlab run` prints."""

import json

import msgspec

from estimation.errors import InputError
from estimation.model.fitted import has_both_outcomes
from estimation.phrases import listed, quoted, worded
from estimation.project import stages
from estimation.project.analysis import PROFILES, Analysis
from estimation.project.stage import Results
from estimation.project.views import VIEWS
from estimation.project.views.view import Computed, Json


def run_analysis(analysis: Analysis, results: Results) -> Json:
    with worded(analysis.wording):
        return _run(analysis, results)


def _run(analysis: Analysis, results: Results) -> Json:
    if analysis.model is None:
        raise InputError("The analysis needs a “model” with an “outcome”.")
    keys = list(dict.fromkeys([PROFILES, *(view.key for view in VIEWS if view.key)]))
    if unknown := [key for key in analysis.compute if key not in keys]:
        raise InputError(f"“compute” has the unknown value {quoted(unknown[0])}. It takes {listed(keys, most=99)}.")
    known = Computed(analysis, results)
    sample = known.get(stages.SAMPLE)
    # A proportion, or a study of rare events, goes ahead even if the sample has one outcome only and so no fit.
    lacks_fit = not has_both_outcomes(sample) and bool(
        not sample.terms or "groups" in analysis.compute or (analysis.study and analysis.data.simulate)
    )
    output: Json = {"notices": []}
    for view in VIEWS:
        try:
            if view.is_printed(analysis) and (reason := view.ruled_out(analysis)):
                output["notices"].append(f"{view.title}: not available. {reason}")
            elif view.is_printed(analysis):
                view.add_json(known, output)
        except InputError as error:
            if not (lacks_fit and error is results.error(stages.FIT, analysis)):
                raise
    seconds: dict[str, float] = {}
    for stage, result in results.latest.items():
        seconds[stage.name] = seconds.get(stage.name, 0) + result.seconds
    return output | {"seconds": seconds}


def to_json(output: Json) -> bytes:
    """Strict JSON, in which a number that is not finite is null; in ASCII, so that no terminal garbles it."""
    strict = msgspec.json.encode(output, enc_hook=lambda value: value.tolist())
    return json.dumps(json.loads(strict), indent=2).encode()

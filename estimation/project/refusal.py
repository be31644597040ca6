"""A refusal for the command line, where a question's one-click answers must be typed into the analysis file."""

import msgspec

from estimation.data.preparing.steps import StepEdit
from estimation.errors import InputError, Remedy
from estimation.model.spec import Model
from estimation.project.analysis import Judging


def spelled_out(error: InputError, model: Model | None) -> str:
    answers = [f"{remedy.label}: {typed}." for remedy in error.remedies if (typed := _as_typed(remedy, model))]
    return " ".join([str(error), *answers])


def _as_typed(remedy: Remedy, model: Model | None) -> str:
    change = remedy.change
    if isinstance(change, Model):
        changes = {key: new for key, new in msgspec.structs.asdict(change).items() if new != getattr(model, key, None)}
        return f"set {_json(changes)[1:-1]} in “model”"
    if isinstance(change, Judging):
        return 'set "filters": false in “validation”'
    assert isinstance(change, StepEdit)
    if not change.insert:
        return ""
    where = "to “prepare”" if change.position is None else f"before step {change.position + 1}"
    if change.remove:
        where = f"in place of step {(change.position or 0) + 1}"
    trials = f', and set "trials": {_json(change.trials)}' if change.trials else ""
    return f"add {', '.join(map(_json, change.insert))} {where}{trials}"


def _json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()

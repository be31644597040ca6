"""What the scripts of both languages are made from."""

import json
import re

from estimation import VERSION
from estimation.model.fit import Fit
from estimation.model.variables import Numeric


def literal(text: str) -> str:
    """A string that R and Python both read, in ASCII so that no locale can garble it."""
    escaped = json.dumps(text, ensure_ascii=False).replace("\\u0000", "")
    return re.sub(r"[^ -~]", lambda m: f"\\u{ord(m[0]):04x}" if ord(m[0]) < 0x10000 else f"\\U{ord(m[0]):08x}", escaped)


def header(fit: Fit) -> list[str]:
    lines = [f"# Repeats a fit made with LogitLab {VERSION}. The data file holds the rows used, as prepared."]
    counts = ["# Each row stands for `count` observations."] * (fit.sample.weights is not None)
    return [*lines, "# `event` is 1 where the outcome is the event.", *counts]


def has_spline(fit: Fit) -> bool:
    return any(
        isinstance(each := fit.sample.variables[name], Numeric) and each.shape == "spline" for name in fit.predictors
    )

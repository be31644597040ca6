"""What the scripts of both languages are made from."""

import json
import re

from estimation import VERSION
from estimation.data.reading.apostrophes import inert
from estimation.model.design.variables import Factor, Numeric
from estimation.model.fitted import Fit


def literal(text: str) -> str:
    """A string that R and Python both read, in ASCII so that no locale can garble it."""
    escaped = json.dumps(text.replace("\0", "␀"), ensure_ascii=False)  # a string in R cannot hold a null
    return re.sub(r"[^ -~]", lambda m: f"\\u{ord(m[0]):04x}" if ord(m[0]) < 0x10000 else f"\\U{ord(m[0]):08x}", escaped)


def stored_levels(factor: Factor) -> tuple[str, ...]:
    """As the data file has them: numbered, if any could act as a formula or be altered by a reader of CSV."""
    if all(level and level.isprintable() and level == inert(level.strip()) for level in factor.levels):
        return factor.levels
    return tuple(str(place + 1) for place in range(len(factor.levels)))


def header(fit: Fit) -> list[str]:
    lines = [f"# Repeats a fit made with LogitLab {VERSION}. The data file holds the rows used, as prepared."]
    counts = ["# Each row stands for `count` observations."] if fit.sample.is_counted else []
    if fit.sample.model.sampled_by_outcome is not None:
        counts.append("# Rows were sampled by their outcome, so the intercept is not the population's.")
    if fit.sample.is_selected:
        counts.append("# These are the terms that backward selection kept, so the intervals are too narrow.")
    if fit.limits:
        counts.append("# A level has one outcome only. Its huge estimate stands for infinity; ignore its error and p.")
    return [*lines, "# `event` is 1 where the outcome is the event.", *counts]


def has_spline(fit: Fit) -> bool:
    return any(isinstance(each := fit.variables[name], Numeric) and each.shape == "spline" for name in fit.predictors)


def dispersion_ratio(fit: Fit) -> float:
    return fit.dispersion.ratio if fit.dispersion else 1.0
